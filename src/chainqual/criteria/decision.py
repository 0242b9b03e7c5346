"""Is the outcome of each success rule safe from Monte Carlo error, and from rounding?"""

from collections.abc import Iterable, Iterator, Sequence

from chainqual.criteria.base.criterion import SWITCHED_OFF, Criterion, Run, Scope, Threshold
from chainqual.criteria.base.statistic import HEADROOM
from chainqual.findings import Finding, Note, Status
from chainqual.formatting import count, percent, probability, round_up
from chainqual.quantities.decision import CONFIDENCE, Decision, ess_for_half_width
from chainqual.quantities.quantity import Quantity

_CAUTION = 4  # on the draws needed: the true probability may be half as far from the threshold


class Resolved(Criterion):
    name = key = "decision"
    label, position, scope, of_precision = "Decision resolved", 40, Scope.RULE, True
    on_pooled_values = True
    remark = "each success rule must be safe from Monte Carlo error"
    headline = "The decision on {} is not resolved."

    def requirement(self, limit: float) -> str:
        return "Required, within a tolerance"

    def judge(self, run: Run) -> Iterator[Finding]:
        for quantity in run.quantities:
            for decision in quantity.decisions:
                on = quantity.limits[self.name]
                status = decision.status if on else Status.NOT_APPLICABLE
                reason = in_words(decision, quantity) if on else SWITCHED_OFF
                threshold = decision.rule.threshold
                yield self.on_quantity(quantity, status, reason, decision.probability, threshold)

    def advice(self, failed: Sequence[Finding], run: Run) -> Iterable[str]:
        if any(decision.hangs_on_ties for decision in _open(failed, run)):
            yield (
                "Store the draws with more digits, so that none lies on the margin of a rule. If "
                "such ties are real, as in a count or a spike at zero, add ties_are_real = true "
                "to the rule."
            )

    def draws_needed(self, failed: Sequence[Finding], run: Run) -> float:
        lengths = (
            min(_CAUTION * decision.draws_needed, _draws_that_settle(decision))
            for decision in _open(failed, run)
            if decision.draws_needed
        )
        return max(lengths, default=0)

    def last_resort(self, failed: Sequence[Finding], run: Run, advised: float) -> Iterable[str]:
        lengths = [_draws_that_settle(d) for d in _open(failed, run) if d.draws_needed]
        if (draws := round_up(max(lengths, default=0))) > advised:
            yield (
                f"If a decision is then still open, {count(draws, 'draw')} per chain will meet the "
                "criterion however near its probability is to the threshold."
            )

    def notes(self, findings: Sequence[Finding], run: Run) -> Iterator[Note]:
        """An unresolved decision that no criterion fails must still be seen."""
        for quantity in run.quantities:
            for decision in quantity.decisions:
                if decision.at_threshold or not (quantity.limits[self.name] or decision.resolved):
                    yield Note("decision", in_words(decision, quantity))


class Tolerance(Threshold, Resolved):
    """A success rule may widen it, which lets an open decision pass."""

    label = "Tolerance of a decision"


class Ties(Resolved):
    """A success rule may take the draws on its margin as exact."""

    label = "Check for rounding at a margin"


def in_words(decision: Decision, quantity: Quantity) -> str:
    event, threshold = f"P({decision.estimand} {decision.rule.when})", decision.rule.threshold
    if decision.status is Status.NOT_ASSESSABLE:
        return f"The Monte Carlo error of {event} is undefined: {quantity.why_undefined}."
    if decision.hangs_on_ties:
        low, high = (probability(value, threshold) for value in decision.tie_range)
        return (
            f"{event} is {low} without the draws that lie exactly on the margin, and {high} with "
            f"them. The threshold of {threshold} is between the two, so rounding of the draws "
            "could have changed the trial's decision."
        )
    estimate, lower, upper = (
        probability(value, threshold) for value in (decision.probability, *decision.interval)
    )
    if decision.contrary_draws == 0:
        estimate = f"{decision.probability:.0f} in these draws"
    facts = (
        f"{event} is {estimate}. Its {percent(CONFIDENCE)} Monte Carlo interval, {lower} to "
        f"{upper}, {'excludes' if decision.resolved else 'includes'} the threshold of {threshold}"
    )
    if decision.resolved:
        return f"{facts}."
    if decision.at_threshold:
        return (
            f"{facts} although it is as narrow as required: the probability is "
            "indistinguishable from the threshold, and another seed could change the decision."
        )
    return f"{facts}, so another seed could change the trial's decision."


def _open(failed: Sequence[Finding], run: Run) -> list[Decision]:
    quantities = dict.fromkeys(map(run.quantity, failed))
    return [d for q in quantities for d in q.decisions if d.status is Status.NOT_MET]


def _draws_that_settle(decision: Decision) -> float:
    """From here an interval that holds the threshold is within the tolerance."""
    rule = decision.rule
    widest = min(0.5, min(rule.threshold, 1 - rule.threshold) + rule.half_width_tolerance)
    return HEADROOM * decision.draws_for(ess_for_half_width(widest, rule.half_width_tolerance))


CRITERIA = [Resolved()]
TOLERANCE, TIES = Tolerance(), Ties()
