"""Bulk and tail MCMC effective sample size: do the draws hold enough information?"""

from collections.abc import Sequence

from chainqual.criteria.base.chance import draws_that_settle, usual_ess_minimum
from chainqual.criteria.base.criterion import Run
from chainqual.criteria.base.statistic import ESS_MARGIN, HEADROOM, VEHTARI, StatisticCriterion
from chainqual.findings import Finding
from chainqual.formatting import exact

_PARTS = {"ess_bulk": "bulk", "ess_tail": "tail"}


class Ess(StatisticCriterion):
    """Bulk and tail share one problem, so `failed` holds the findings of both."""

    is_minimum, of_precision, basis = True, True, VEHTARI
    remark = "400, or 100 per chain if that is more"
    headline = "The run contains too little information about {}."
    meaning = "The effective sample size (MCMC ESS) is below the minimum."

    def __init__(self, name: str, position: int) -> None:
        self.name, self.key, self.position = name, f"{name}_min", position
        self.label = f"{_PARTS[name].capitalize()} MCMC ESS"

    def default_for(self, chains: int) -> float:
        return usual_ess_minimum(chains)

    def detail(self, worst: Finding, run: Run) -> str:
        return (
            f"The {_PARTS[worst.criterion]} MCMC ESS of {run.subject(worst)} is "
            f"{self.shown(worst)}; the minimum is {exact(worst.limit or 0)}."
        )

    def draws_needed(self, failed: Sequence[Finding], run: Run) -> float:
        """Enough to meet this criterion, and then that on R-hat."""
        return max(
            max(
                HEADROOM * self.shortfall(finding) * quantity.draws,
                draws_that_settle(quantity, len(run.quantities)),
            )
            for finding in failed
            for quantity in [run.quantity(finding)]
        )

    def ample_ess(self, limit: float, chains: int, quantities: int) -> float:
        return ESS_MARGIN * limit


CRITERIA = [Ess("ess_bulk", 20), Ess("ess_tail", 21)]
