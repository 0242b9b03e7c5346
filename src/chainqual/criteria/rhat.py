"""Rank-normalized split R-hat: do the chains, and their halves, agree?"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from chainqual.criteria.base.chance import chance_explains_rhat, draws_that_settle, ess_that_settles
from chainqual.criteria.base.criterion import Run, or_false
from chainqual.criteria.base.statistic import VEHTARI, StatisticCriterion
from chainqual.findings import Finding, Problem, Status
from chainqual.formatting import exact
from chainqual.quantities.disagreement import USUAL_RHAT_LIMIT, Pattern
from chainqual.quantities.quantity import Quantity
from chainqual.schema import Number

_UNEQUAL = (
    "Check that all chains share one model and data set, and look for several modes: for {} they "
    "differ by more than slow mixing explains."
)
_ADVICE = {
    Pattern.SEPARATE_REGIONS: (
        "Look for several modes: each chain of {} is steady, but they are in different places, "
        "which a longer run is unlikely to cure. If labels can swap, as in a mixture, constrain "
        "their order."
    ),
    Pattern.DRIFT: "Lengthen the warm-up: the draws of {} are still drifting.",
    Pattern.LOCATION: _UNEQUAL,
    Pattern.SPREAD: _UNEQUAL,
}
_FOR_ONE_CHAIN = "Lengthen the warm-up: the draws of {} change between the halves of the chain."
_FROZEN = (
    "Find out why the sampler does not update {}: each chain keeps one value, and they differ. "
    "A longer run will not cure that."
)


class Rhat(StatisticCriterion):
    name, key, label, position = "rhat", "rhat_max", "R-hat", 10
    default, decimals, basis = USUAL_RHAT_LIMIT, 3, VEHTARI
    setting = or_false(Annotated[Number, Field(gt=1)])
    meaning = "R-hat, which is 1 when chains and their halves agree, is above its limit."

    def judge_quantity(self, quantity: Quantity, run: Run) -> Finding:
        finding = super().judge_quantity(quantity, run)
        if finding.status is Status.NOT_MET and chance_explains_rhat(quantity, len(run.quantities)):
            reason = f"{finding.reason} The excess is marginal: it can arise by chance."
            return replace(finding, reason=reason, marginal=True)
        return finding

    def problems(self, failed: Sequence[Finding], run: Run) -> Iterable[Problem]:
        clear = [finding for finding in failed if not finding.marginal]
        worst, alone = (clear or failed)[0], len(run.chains) == 1
        value = "infinity" if worst.observed == math.inf else self.shown(worst)
        limit, compared = exact(worst.limit or 0), "halves of the chain" if alone else "chains"
        if clear:
            headline = f"The {compared} disagree about {run.subjects(clear)}."
            detail = (
                f"R-hat, which is close to 1 when they agree, reaches {value} for "
                f"{run.subject(worst)}; the limit is {limit}."
            )
        else:
            headline = f"R-hat is marginally too high for {run.subjects(failed)}."
            detail = (
                f"It is 1 when the {compared} agree, and reaches {value}; the limit is {limit}. "
                "An excess this small can arise by chance in a run of this length, but the "
                "criterion is not met."
            )
        yield Problem(Status.NOT_MET, headline, detail)

    def advice(self, failed: Sequence[Finding], run: Run) -> Iterable[str]:
        """On the highest R-hat that is clearly failing. The others often only follow it."""
        clear = [finding for finding in failed if not finding.marginal]
        if not clear:
            return
        quantity = run.quantity(max(clear, key=lambda finding: finding.observed or 0))
        if quantity.disagreement is None:
            if math.isinf(quantity.statistics[self.name]):
                yield _FROZEN.format(quantity.mention)
        elif step := _ADVICE.get(quantity.disagreement.pattern):
            yield (_FOR_ONE_CHAIN if quantity.chains == 1 else step).format(quantity.mention)

    def draws_needed(self, failed: Sequence[Finding], run: Run) -> float:
        worst = run.quantity(max(failed, key=lambda finding: finding.observed or 0))
        pattern = worst.disagreement and worst.disagreement.pattern
        # The ESS of chains in separate regions does not grow with their length.
        if pattern is Pattern.SEPARATE_REGIONS or math.isinf(worst.statistics[self.name]):
            return math.inf
        return max(draws_that_settle(run.quantity(f), len(run.quantities)) for f in failed)

    def ample_ess(self, limit: float, chains: int, quantities: int) -> float:
        return ess_that_settles(limit, chains, quantities)

    def relative(self, observed: float, limit: float) -> float:
        return (observed - 1) / (limit - 1)


CRITERIA = [Rhat()]
