"""The Monte Carlo error of an estimand's mean, as a share of its posterior SD."""

from collections.abc import Sequence

from chainqual.criteria.base.criterion import Run, Scope
from chainqual.criteria.base.statistic import ESS_MARGIN, HEADROOM, StatisticCriterion
from chainqual.findings import Finding
from chainqual.formatting import exact


class Mcse(StatisticCriterion):
    name, key, label, position = "mcse_ratio", "mcse_ratio_max", "MCSE of the mean / SD", 30
    scope, default, decimals, of_precision = Scope.ESTIMAND, 0.05, 3, True
    on_pooled_values = True
    basis = "Common practice"
    heading = "MCSE / SD"
    remark = "MCSE of an estimand's mean / its posterior SD"
    meaning = "Its Monte Carlo standard error (MCSE) is above the limit."
    headline = "The posterior mean is too imprecise for {}."

    def detail(self, worst: Finding, run: Run) -> str:
        return (
            f"Its Monte Carlo standard error (MCSE) reaches {self.shown(worst)} posterior SDs; "
            f"the limit is {exact(worst.limit or 0)}."
        )

    def draws_needed(self, failed: Sequence[Finding], run: Run) -> float:
        return max(HEADROOM * self.shortfall(f) ** 2 * run.quantity(f).draws for f in failed)

    def ample_ess(self, limit: float, chains: int, quantities: int) -> float:
        return ESS_MARGIN / limit**2


CRITERIA = [Mcse()]
