"""A quantity's posterior, with the Monte Carlo error of each summary."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from chainqual import diagnostics
from chainqual.diagnostics.arguments import Floats

HEAVY_TAIL = 0.5  # from this Pareto k on, a distribution has no finite variance
_LONGEST_TAIL = 50_000  # draws; the fit takes time in proportion to its power 1.5


@dataclass(frozen=True)
class Posterior:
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
    hpd: bool = False  # if so, the limits have no MCSE: that of a quantile would understate it

    @property
    def tails(self) -> tuple[float, float]:
        return tail_probabilities(self.level)

    @property
    def heavy_tailed(self) -> bool:
        return self.pareto_k > HEAVY_TAIL

    @property
    def spread(self) -> float:
        """What decides the digits of an estimate. Unlike the SD, it ignores far outliers."""
        return min(self.sd, (self.upper - self.lower) / 2) or self.sd


def tail_probabilities(level: float) -> tuple[float, float]:
    """Rounded, so that a level of 0.95 gives the very 0.025 of the summary table."""
    return round((1 - level) / 2, 15), round((1 + level) / 2, 15)


def describe_posterior(
    values: Floats,
    statistics: Mapping[str, float],
    level: float,
    hpd: bool,
    error_of_quantile: Callable[[float], Any],
    pareto_k: float,
) -> Posterior:
    tails = tail_probabilities(level)
    lower, upper = (float(diagnostics.quantile(values, p)) for p in tails)
    errors = [float(error_of_quantile(p)) for p in (0.5, *tails)]
    if hpd:
        shortest = diagnostics.hpd(values, level)
        lower, upper, errors[1:] = float(shortest.lower), float(shortest.upper), [math.nan] * 2
    return Posterior(
        **{name: statistics[name] for name in ("mean", "sd", "median", "mcse_mean", "mcse_sd")},
        level=level,
        lower=lower,
        upper=upper,
        mcse_median=errors[0],
        mcse_lower=errors[1],
        mcse_upper=errors[2],
        pareto_k=pareto_k,
        hpd=hpd,
    )


def heaviness_of_tails(values: Floats, statistics: Mapping[str, float]) -> float:
    if not math.isnan(statistics["rarer_count"]) or math.isnan(statistics["ess_tail"]):
        return math.nan
    # The fitted tail is this long only if the draws are so correlated that thinning is free.
    tail = 3 * values.size / math.sqrt(statistics["ess_tail"])
    return float(diagnostics.pareto_khat(values[:, :: math.ceil(tail / _LONGEST_TAIL)]))
