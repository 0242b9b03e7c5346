"""The sentence that goes with each finding."""

from enum import StrEnum

from chainqual.assessment.decisions import CONFIDENCE, Decision
from chainqual.assessment.findings import Criterion, Status
from chainqual.assessment.quantities import Quantity
from chainqual.diagnostics import MIN_DRAWS_ESS
from chainqual.formatting import against, count, exact, percent, probability

LABELS = {
    Criterion.RHAT: "R-hat",
    Criterion.ESS_BULK: "Bulk MCMC ESS",
    Criterion.ESS_TAIL: "Tail MCMC ESS",
    Criterion.MCSE: "MCSE of the mean / SD",
    Criterion.CHAINS: "Number of chains",
    Criterion.QUANTITIES: "Quantities assessed",
    Criterion.DIVERGENCES: "Divergent transitions",
    Criterion.EBFMI: "E-BFMI",
    Criterion.DUPLICATE_CHAINS: "Duplicated chains",
    Criterion.LEFTOVER_WARMUP: "Leftover warm-up",
    Criterion.STUCK_CHAIN: "Stuck chain",
    Criterion.CHAIN_SHAPE: "Chain of another shape",
    Criterion.DECISION: "Decision resolved",
}
_DECIMALS = {Criterion.RHAT: 3, Criterion.MCSE: 3, Criterion.EBFMI: 2}

SWITCHED_OFF = "The plan switches this criterion off."
DECLARED_CONSTANT = "Constant, as the plan declares."
NOT_HAMILTONIAN = "The input holds no Hamiltonian statistics, and no such sampler is stated."
NOTHING_JUDGED = (
    "No quantity was assessed: each is excluded, declared constant or withheld, or has its "
    "criteria switched off."
)


class Obstacle(StrEnum):
    """Why a statistic is undefined."""

    NON_FINITE = "some draws are missing, infinite or not a number"
    CONSTANT = "all draws are equal, which a fixed value and a frozen sampler both give"
    SHORT = f"each chain needs at least {MIN_DRAWS_ESS} draws"
    SPARSE = "too few draws differ from the rest"


def obstacle(quantity: Quantity) -> Obstacle:
    if not quantity.finite:
        return Obstacle.NON_FINITE
    if quantity.draws < MIN_DRAWS_ESS:
        return Obstacle.SHORT
    return Obstacle.CONSTANT if quantity.constant else Obstacle.SPARSE


def shown(criterion: Criterion, observed: float | None, limit: float | None) -> str:
    """An observed value, with the digits that it needs beside its limit."""
    return against(observed, limit, _DECIMALS.get(criterion, 0))


def undefined(quantity: Quantity) -> str:
    if quantity.finite:
        return str(obstacle(quantity))
    chain, draw = quantity.first_non_finite()
    return f"{Obstacle.NON_FINITE} (first at chain {chain}, draw {draw})"


def for_quantity(
    quantity: Quantity, criterion: Criterion, status: Status, limit: float | None, marginal: bool
) -> str:
    if limit is None:
        return SWITCHED_OFF
    if status is Status.NOT_ASSESSABLE:
        return f"{LABELS[criterion]} is undefined: {undefined(quantity)}."
    sentence = _comparison(criterion, status, quantity.statistics[criterion], limit)
    return f"{sentence} This is marginal: chance can explain it." if marginal else sentence


def for_sampler(
    criterion: Criterion, status: Status, observed: float | None, limit: float | None
) -> str:
    if limit is None:
        return SWITCHED_OFF
    if observed is None:
        missing = "divergences" if criterion is Criterion.DIVERGENCES else "energy (for E-BFMI)"
        return f"The sampler is Hamiltonian, but its record of {missing} is not in the input."
    if status is Status.NOT_ASSESSABLE:
        return "E-BFMI is undefined: the chain's energy is constant or not finite."
    if criterion is Criterion.DIVERGENCES:
        return f"{count(observed, 'transition')} diverged; the limit is {exact(limit)}."
    return _comparison(criterion, status, observed, limit)


def for_decision(quantity: Quantity, decision: Decision, status: Status) -> str:
    if status is Status.NOT_APPLICABLE:
        return SWITCHED_OFF
    event = f"P({decision.estimand} {decision.rule.when})"
    if status is Status.NOT_ASSESSABLE:
        return f"The Monte Carlo error of {event} is undefined: {undefined(quantity)}."
    threshold = decision.rule.threshold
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
            f"{facts} although it is as narrow as required: the probability can't be told from "
            "the threshold, and another seed could change the decision."
        )
    return f"{facts}, so another seed could change the trial's decision."


def one_chain(status: Status) -> str:
    if status is Status.MET:
        return "There is one chain, as planned. R-hat compares its two halves."
    return (
        "There is only one chain, and no plan specifies that. R-hat compares its two halves, "
        "which can't show whether another start would give another answer."
    )


def _comparison(criterion: Criterion, status: Status, observed: float, limit: float) -> str:
    if criterion.is_minimum:
        relation = "at or above the minimum" if status is Status.MET else "below the minimum"
    else:
        relation = "within the limit" if status is Status.MET else "above the limit"
    value = shown(criterion, observed, limit).replace("Inf", "infinite")
    return f"{LABELS[criterion]} is {value}, {relation} of {exact(limit)}."
