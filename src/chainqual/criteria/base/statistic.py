"""A criterion on a statistic of each quantity. Its name is the statistic's."""

import math
from abc import abstractmethod
from collections.abc import Iterator

from chainqual.criteria.base.criterion import Run, Scope, Threshold
from chainqual.findings import Finding, Kind, Status
from chainqual.quantities.quantity import Quantity

VEHTARI = "Vehtari et al. (2021)"
HEADROOM = 1.25  # an ESS is itself an estimate, so aiming at the limit misses half the time
ESS_MARGIN = 2  # so that even the lowest of many estimates of one true ESS is above the limit


class StatisticCriterion(Threshold):
    scope = Scope.QUANTITY
    remedies = ()

    @property
    def heading(self) -> str:
        """Above its column."""
        return self.label

    def judge(self, run: Run) -> Iterator[Finding]:
        for quantity in run.quantities:
            if self.scope is Scope.QUANTITY or quantity.kind is Kind.ESTIMAND:
                yield self.judge_quantity(quantity, run)

    def judge_quantity(self, quantity: Quantity, run: Run) -> Finding:
        observed, limit = quantity.statistics[self.name], quantity.limits[self.name]
        why = quantity.why_undefined if math.isnan(observed) else ""
        status, reason = self.verdict(observed, limit, why)
        if quantity.why_constant and (status is Status.NOT_ASSESSABLE or limit is None):
            status, reason = Status.NOT_APPLICABLE, quantity.why_constant
        return self.on_quantity(quantity, status, reason, observed, limit)

    @abstractmethod
    def ample_ess(self, limit: float, chains: int, quantities: int) -> float:
        """The true ESS from which healthy runs of this size seldom fail."""
