"""The result for one estimand or parameter."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property, partial
from typing import Any

import numpy as np

from chainqual.diagnostics import MIN_DRAWS_ESS, mcse, summarise
from chainqual.diagnostics.arguments import Floats
from chainqual.draws import VariableGroup
from chainqual.findings import Finding, Kind, Limits, Status, Stretch, worst
from chainqual.quantities.decision import Decision, Probability, estimate_probability
from chainqual.quantities.disagreement import Disagreement, describe_disagreement
from chainqual.quantities.posterior import Posterior, describe_posterior, heaviness_of_tails

NO_DRAWS = np.empty((0, 0))


class Obstacle(StrEnum):
    """Why a statistic is undefined."""

    NON_FINITE = "some draws are missing, infinite or not a number"
    CONSTANT = "all draws are equal, which a fixed value and a frozen sampler both give"
    SHORT = f"each chain needs at least {MIN_DRAWS_ESS} draws"
    SPARSE = "too few draws differ from the rest"


@dataclass(frozen=True, eq=False)
class Quantity:
    """Its statistics and, once it is judged, its findings.

    A result keeps `values` for the estimands and the worst parameters only.
    """

    name: str
    kind: Kind
    chains: int
    draws: int
    statistics: Mapping[str, float] = field(default_factory=dict)  # `summarise`'s, and mcse_ratio
    values: Floats = field(default_factory=lambda: NO_DRAWS, repr=False)  # (chain, draw)
    limits: Limits = field(default_factory=dict)
    label: str | None = None
    credible_level: float = 0.95
    hpd: bool = False  # or else its credible interval is equal-tailed
    is_probability: bool = False  # its draws are those of a comparison, 0 or 1
    why_constant: str | None = None  # if it is constant, or a rare event, and that is no fault
    decisions: tuple[Decision, ...] = ()
    findings: tuple[Finding, ...] = ()
    marks: tuple[Stretch, ...] = ()  # where a check of the run found a fault in this quantity

    @property
    def status(self) -> Status:
        return worst(finding.status for finding in self.findings)

    def finding(self, criterion: str) -> Finding:
        return next(finding for finding in self.findings if finding.criterion == criterion)

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def mention(self) -> str:
        """How a sentence names it."""
        if self.kind is Kind.ESTIMAND:  # in quotes, since a label is a phrase and an id may be "or"
            return f"“{self.title}”"
        return "the log density (lp__)" if self.name == "lp__" else self.name

    @property
    def finite(self) -> bool:
        return bool(self.statistics["finite"])

    @property
    def constant(self) -> bool:
        return self.finite and bool(self.statistics["constant"])

    @property
    def varies(self) -> bool:
        return self.finite and not self.constant

    @property
    def two_valued(self) -> bool:
        return not math.isnan(self.statistics["rarer_count"])

    @property
    def smaller_ess(self) -> float:
        """Tail ESS stands in for that of the folded draws, which is often below bulk ESS."""
        return min(self.statistics["ess_bulk"], self.statistics["ess_tail"])

    @property
    def obstacle(self) -> Obstacle:
        if not self.finite:
            return Obstacle.NON_FINITE
        if self.draws < MIN_DRAWS_ESS:
            return Obstacle.SHORT
        return Obstacle.CONSTANT if self.constant else Obstacle.SPARSE

    @property
    def why_undefined(self) -> str:
        if self.finite:
            return str(self.obstacle)
        chain, draw = divmod(int(np.argmin(np.isfinite(self.values))), self.draws)
        return f"{self.obstacle} (first at chain {chain + 1}, draw {draw + 1})"

    @cached_property
    def posterior(self) -> Posterior:
        values, known = self.values, self.statistics
        error, k = partial(mcse, values, "quantile"), heaviness_of_tails(values, known)
        return describe_posterior(values, known, self.credible_level, self.hpd, error, k)

    @cached_property
    def probability(self) -> Probability:
        """That the comparison holds, if `is_probability`."""
        return estimate_probability(self.values != 0, self.statistics)

    @cached_property
    def disagreement(self) -> Disagreement | None:
        return describe_disagreement(self.values, self.statistics, self.limits.get("rhat"))


def measure(group: VariableGroup, kind: Kind, **shared: Any) -> list[Quantity]:
    """A quantity for each variable. `shared` are further fields, the same for all."""
    statistics = summarise(group.values)
    # MCSE/SD, by a route that the scale of the draws cannot touch.
    columns = {**statistics, "mcse_ratio": 1 / np.sqrt(statistics["ess_mean"])}
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    chains, draws, _ = group.values.shape
    return [
        Quantity(name, kind, chains, draws, dict(zip(columns, row, strict=True)), values, **shared)
        for name, row, values in zip(
            group.names, rows, group.values.transpose(2, 0, 1), strict=True
        )
    ]
