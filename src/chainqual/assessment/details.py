"""A closer look at the estimands and the worst parameters, computed when first asked for."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from chainqual import diagnostics
from chainqual.assessment.criteria import Verdict
from chainqual.assessment.decisions import Decision
from chainqual.assessment.findings import Stretch
from chainqual.assessment.quantities import Quantity
from chainqual.assessment.reading import Reading, read_chains
from chainqual.plan import Estimand

HEAVY_TAIL = 0.5  # from this Pareto k on, a distribution has no finite variance
_LONGEST_TAIL = 50_000  # draws; the fit takes time in proportion to its power 1.5
_LONG_RUN = 1_000_000  # draws in all; beyond this, running diagnostics take fewer steps


@dataclass(frozen=True)
class Posterior:
    """In the quantity's own units, so never part of a blinded result."""

    level: float
    mean: float
    sd: float
    median: float
    lower: float
    upper: float
    mcse_mean: float
    mcse_sd: float
    mcse_median: float
    mcse_lower: float
    mcse_upper: float
    pareto_k: float

    @property
    def heavy_tailed(self) -> bool:
        return self.pareto_k > HEAVY_TAIL

    @property
    def spread(self) -> float:
        """What decides the digits of an estimate. Unlike the SD, it ignores far outliers."""
        return min(self.sd, (self.upper - self.lower) / 2) or self.sd


@dataclass(frozen=True)
class Classical:
    """Supplementary diagnostics. They decide nothing."""

    variance_ratio: float
    rhat_classic: float
    rhat_split: float
    gelman_rubin: float
    gelman_rubin_upper: float
    stable_rhat: float
    stable_ess: float
    geweke: tuple[float, ...]  # by chain


@dataclass(frozen=True, eq=False)
class Running:
    """The diagnostics of the first `draws` of each chain. None of them has a unit."""

    draws: list[int]
    rhat: NDArray[np.float64]
    ess_bulk: NDArray[np.float64]
    ess_tail: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Detail:
    verdict: Verdict
    estimand: Estimand | None
    decisions: tuple[Decision, ...]
    marks: tuple[Stretch, ...]  # where a blind-spot check found a fault in this quantity
    blinded: bool

    @property
    def quantity(self) -> Quantity:
        return self.verdict.quantity

    @cached_property
    def plotted(self) -> NDArray[np.float64]:
        """What a plot may show: the draws or, if blinded, their ranks scaled to between 0 and 1."""
        values = self.quantity.values
        if not self.blinded:
            return values
        # Ties are broken at random. Their share could reveal an effect that is truncated at zero.
        order = np.lexsort((np.random.default_rng(0).random(values.size), values.ravel()))
        return (order.argsort().reshape(values.shape) + 1) / (values.size + 1)

    @cached_property
    def running(self) -> Running:
        values, chains, draws = self.quantity.values, self.quantity.chains, self.quantity.draws
        steps = 10 if values.size <= _LONG_RUN else 4
        ends = {draws * step // steps for step in range(1, steps)}
        partial = sorted(end for end in ends if end >= max(chains, diagnostics.MIN_DRAWS_ESS))
        found = [
            *(diagnostics.summarise(values[:, :end]) for end in partial),
            self.quantity.statistics,
        ]
        courses = (
            np.array([each[name] for each in found]) for name in ("rhat", "ess_bulk", "ess_tail")
        )
        return Running([*partial, draws], *courses)

    @cached_property
    def reading(self) -> Reading | None:
        return read_chains(self.quantity, self.verdict.limits.rhat_max)

    @cached_property
    def posterior(self) -> Posterior | None:
        if self.blinded:
            return None
        values, statistics = self.quantity.values, self.quantity.statistics
        level = self.estimand.credible_level if self.estimand else 0.95
        # Rounded, so that a level of 0.95 gives the very 0.025 of the summary table.
        tails = [round((1 - level) / 2, 15), round((1 + level) / 2, 15)]
        lower, upper = (float(diagnostics.quantile(values, p)) for p in tails)
        errors = [float(diagnostics.mcse(values, "quantile", prob=p)) for p in (0.5, *tails)]
        return Posterior(
            **{name: statistics[name] for name in ("mean", "sd", "median", "mcse_mean", "mcse_sd")},
            level=level,
            lower=lower,
            upper=upper,
            mcse_median=errors[0],
            mcse_lower=errors[1],
            mcse_upper=errors[2],
            pareto_k=self._pareto_k(),
        )

    def _pareto_k(self) -> float:
        values, statistics = self.quantity.values, self.quantity.statistics
        if not math.isnan(statistics["rarer_count"]) or math.isnan(statistics["ess_tail"]):
            return math.nan
        # The fitted tail is this long only if the draws are so correlated that thinning is free.
        tail = 3 * values.size / math.sqrt(statistics["ess_tail"])
        return float(diagnostics.pareto_khat(values[:, :: math.ceil(tail / _LONGEST_TAIL)]))

    @cached_property
    def classical(self) -> Classical:
        values, statistics = self.quantity.values, self.quantity.statistics
        corrected, stable = diagnostics.gelman_rubin(values), diagnostics.stable_rhat(values)
        return Classical(
            float(diagnostics.variance_components(values).ratio),
            statistics["rhat_classic"],
            statistics["rhat_split"],
            float(corrected.estimate),
            float(corrected.upper),
            float(stable.estimate),
            float(stable.ess),
            tuple(diagnostics.geweke(values).tolist()),
        )
