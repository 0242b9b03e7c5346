"""How often simulated runs, healthy or faulty, fail the criteria of a plan."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

from chainqual import criteria
from chainqual.assessment.simulation.chains import (
    Design,
    Fault,
    Flaw,
    efficiency,
    planned_design,
    simulate,
)
from chainqual.assessment.simulation.resolution import Resolution, resolutions
from chainqual.criteria.base.criterion import Scope
from chainqual.criteria.base.statistic import StatisticCriterion
from chainqual.findings import Limits, Status
from chainqual.grouping import grouped
from chainqual.plan import Plan
from chainqual.quantities.quantity import Quantity

LEVEL = 0.95  # of the Monte Carlo intervals
AUTOCORRELATIONS = (0.0, 0.3, 0.5, 0.7, 0.8, 0.9)
MODERATE_AUTOCORRELATION = 0.5
EXAMPLE_PARAMETER_COUNTS = (10, 100, 1_000)  # shown where the plan states none
FAULTS = (
    *(Fault(Flaw.SHIFT, size) for size in (0.1, 0.25, 0.5)),
    *(Fault(Flaw.SPREAD, size) for size in (1.1, 1.25, 1.5)),
    *(Fault(Flaw.DRIFT, size) for size in (0.25, 0.5, 1)),
)
RUNS_OF_FAULT = 200
CRITERIA = tuple(c for c in criteria.CRITERIA.values() if isinstance(c, StatisticCriterion))


@dataclass(frozen=True)
class Rate:
    """A simulated probability and its Monte Carlo interval."""

    estimate: float
    lower: float
    upper: float

    def __str__(self) -> str:
        return f"{self.estimate:.1%} ({LEVEL:.0%} interval {self.lower:.1%} to {self.upper:.1%})"


def observed_rate(events: NDArray[np.bool_]) -> Rate:
    """The share of runs with the event, and its Clopper–Pearson interval."""
    hits, misses, tail = int(events.sum()), int((~events).sum()), (1 - LEVEL) / 2
    lower = float(betaincinv(hits, misses + 1, tail)) if hits else 0.0
    upper = float(betaincinv(hits + 1, misses, 1 - tail)) if misses else 1.0
    return Rate(hits / (hits + misses), lower, upper)


def rate_of_any(parts: Sequence[tuple[Rate, int]]) -> Rate:
    """How often at least one fails, of so many independent quantities at each rate."""
    return Rate(
        1 - math.prod((1 - rate.estimate) ** number for rate, number in parts),
        1 - math.prod((1 - rate.lower) ** number for rate, number in parts),
        1 - math.prod((1 - rate.upper) ** number for rate, number in parts),
    )


@dataclass(frozen=True)
class LimitSet:
    """The limits that some quantities share: the parameters, or the estimands named."""

    limits: Mapping[StatisticCriterion, float]  # without those that are switched off
    estimands: tuple[str, ...] = ()


def limit_sets(plan: Plan, chains: int) -> list[LimitSet]:
    """That of the parameters, then each distinct one of the estimands in the plan's order."""
    in_force = ((_in_force(plan.estimand_limits(each, chains)), each.id) for each in plan.estimands)
    sharing = grouped((tuple(limits.items()), id) for limits, id in in_force)
    of_estimands = (LimitSet(dict(limits), tuple(ids)) for limits, ids in sharing.items())
    limits = _in_force(plan.parameter_limits(chains))
    of_parameters = {each: limits[each] for each in limits if each.scope is Scope.QUANTITY}
    return [LimitSet(of_parameters), *of_estimands]


def _in_force(limits: Limits) -> dict[StatisticCriterion, float]:
    return {each: limit for each in CRITERIA if (limit := limits[each.name]) is not None}


class Scenario:
    """The statistics of many simulated runs, to be judged by any limits."""

    def __init__(self, runs: Iterable[Quantity]) -> None:
        self._statistics = [run.statistics for run in runs]
        self._failures: dict[tuple[StatisticCriterion, float], NDArray[np.bool_]] = {}

    def median(self, statistic: str) -> float:
        return float(np.nanmedian([found[statistic] for found in self._statistics]))

    def rate_of(self, criterion: StatisticCriterion, limit: float) -> Rate:
        """How often a quantity fails this criterion."""
        return observed_rate(self._fails(criterion, limit))

    def rate(self, limit_set: LimitSet) -> Rate:
        """How often a quantity fails any criterion of the set."""
        if not limit_set.limits:
            return Rate(0, 0, 0)
        failures = [self._fails(criterion, limit) for criterion, limit in limit_set.limits.items()]
        return observed_rate(np.logical_or.reduce(failures))

    def _fails(self, criterion: StatisticCriterion, limit: float) -> NDArray[np.bool_]:
        if (criterion, limit) not in self._failures:
            statuses = (
                criterion.status(found[criterion.name], limit) for found in self._statistics
            )
            self._failures[criterion, limit] = np.array([s is not Status.MET for s in statuses])
        return self._failures[criterion, limit]


@lru_cache(maxsize=32)
def healthy_scenario(design: Design, autocorrelation: float) -> Scenario:
    """The same for every model of that size."""
    return Scenario(simulate(design, autocorrelation, design.runs))


@dataclass(frozen=True)
class Outlook:
    """A plan's criteria on simulated chains. Each part is simulated when it is first used."""

    plan: Plan
    design: Design
    models: list[str] = field(default_factory=list)  # the titles of those that share it

    @cached_property
    def resolutions(self) -> list[Resolution]:
        return [] if self.design.too_short else resolutions(self.plan, self.design)

    @cached_property
    def limit_sets(self) -> list[LimitSet]:
        return limit_sets(self.plan, self.design.chains)

    @property
    def parameter_counts(self) -> tuple[int, ...]:
        planned = self.plan.parameters.count
        return (planned,) if planned else EXAMPLE_PARAMETER_COUNTS

    @cached_property
    def healthy(self) -> dict[float, Scenario]:
        """By lag-1 autocorrelation."""
        return {rho: healthy_scenario(self.design, rho) for rho in AUTOCORRELATIONS}

    @cached_property
    def faulty(self) -> dict[Fault, Scenario]:
        """At the moderate autocorrelation."""
        return {
            fault: Scenario(simulate(self.design, MODERATE_AUTOCORRELATION, RUNS_OF_FAULT, fault))
            for fault in FAULTS
        }

    def true_ess(self, autocorrelation: float) -> float:
        """Of the mean, in a healthy run of the planned size."""
        return self.design.chains * self.design.draws * efficiency(autocorrelation)

    def run_rate(self, autocorrelation: float, parameters: int) -> Rate:
        """How often a healthy run fails in any of its estimands or of so many parameters."""
        scenario = healthy_scenario(self.design, autocorrelation)
        return rate_of_any(
            [(scenario.rate(each), len(each.estimands) or parameters) for each in self.limit_sets]
        )


def outlooks(plans: Sequence[Plan]) -> list[Outlook]:
    """One for the plans, each of a single model, that share a size of run and their limits."""
    found: dict[object, Outlook] = {}
    for plan in plans:
        own = Outlook(plan, planned_design(plan.sampling))
        limits = tuple((*each.limits.items(), each.estimands) for each in own.limit_sets)
        outlook = found.setdefault((own.design, limits, plan.parameters.count), own)
        outlook.models.extend([plan.model.title] if plan.model else [])
    return list(found.values())
