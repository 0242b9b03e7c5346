"""A quantity's posterior over imputations: the equal mixture of their draws.

Its Monte Carlo error comes from the chains, and from the finite number of imputations.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy.special import chdtri, ndtr, ndtri, stdtrit

from chainqual.diagnostics import mcse, quantile
from chainqual.diagnostics.arguments import Floats
from chainqual.diagnostics.summary import QUANTILES
from chainqual.quantities.decision import CONFIDENCE, Decision, Probability, wilson_interval
from chainqual.quantities.posterior import Posterior, describe_posterior
from chainqual.quantities.quantity import Obstacle, Quantity

_TAIL = (1 - CONFIDENCE) / 2
_SHARED_NUMBERS = 1.5  # the variance of a draw-by-draw mean, over what independent fits would give
_TAILS_FITTED = 20  # imputations, whose median Pareto k stands for the mixture
_FEW_DRAWS = 3  # on one side of a margin: too few for their share to say how far away it is


@dataclass(frozen=True)
class Error:
    """The Monte Carlo variance of a pooled estimate."""

    of_estimates: float  # the sample variance of the imputations' own estimates
    of_chains: float  # the mean of their squared MCSEs
    imputations: int
    shared: float = 0  # what no number of imputations averages out, if they share a seed

    @property
    def standard(self) -> float:
        """Never less than the chains alone imply."""
        return math.sqrt(max(self.of_estimates, self.of_chains) / self.imputations + self.shared)

    @property
    def t(self) -> float:
        return float(stdtrit(self.imputations - 1, 1 - _TAIL))


def error_of_mean(series: Sequence[Floats], errors: Sequence[float]) -> Error:
    """`series` are each imputation's (chain, draw) values, and `errors` their means' MCSEs."""
    of_estimates = float(np.var([each.mean() for each in series], ddof=1))
    error = Error(of_estimates, float(np.mean(np.square(np.nan_to_num(errors)))), len(series))
    if len({each.shape for each in series}) > 1:
        return error
    average = np.mean(series, axis=0)
    if average.var() * len(series) <= _SHARED_NUMBERS * np.mean([each.var() for each in series]):
        return error
    return replace(error, shared=float(np.nan_to_num(mcse(average))) ** 2)


@dataclass(frozen=True, eq=False)
class PooledProbability(Probability):
    error: Error
    parts: Sequence[Probability]

    @property
    def by_chain(self) -> list[float]:
        return []

    @property
    def contrary_draws(self) -> int | None:
        inside = sum(int(part.indicator.sum()) for part in self.parts)
        outside = sum(part.indicator.size for part in self.parts) - inside
        return None if math.isnan(self.probability) else min(inside, outside)


@dataclass(frozen=True, eq=False)
class PooledDecision(PooledProbability, Decision):
    @property
    def draws_needed(self) -> None:
        """Longer chains may not be what is needed; the advice says."""


@dataclass(frozen=True, eq=False)
class PooledQuantity(Quantity):
    """Its diagnostics are the worst within any imputation. Across them they would mean nothing."""

    parts: Sequence[Quantity] = ()
    error: Error | None = None  # of its mean

    @property
    def obstacle(self) -> Obstacle:
        return self._worst_part.obstacle

    @property
    def why_undefined(self) -> str:
        return str(self.obstacle)

    @property
    def _worst_part(self) -> Quantity:
        return min(self.parts, key=lambda part: (part.finite, part.varies))

    @cached_property
    def disagreement(self) -> None:
        return None

    @cached_property
    def probability(self) -> Probability:
        return pool_probabilities([part.probability for part in self.parts], self.parts, ())

    @cached_property
    def posterior(self) -> Posterior:
        draws = mixture(self.parts)
        error = partial(self._error_of_quantile, draws)
        k = float(np.median([part.posterior.pareto_k for part in self.parts[:_TAILS_FITTED]]))
        return describe_posterior(draws, self.statistics, self.credible_level, self.hpd, error, k)

    def _error_of_quantile(self, draws: Floats, level: float) -> float:
        """Half the distance between the quantiles one standard error to either side."""
        if not self.varies:
            return math.nan
        value = quantile(draws, level)
        below = [(part.values <= value).astype(float) for part in self.parts]
        error = error_of_mean(below, [float(mcse(each)) for each in below]).standard
        low, high = np.quantile(draws, np.clip([level - error, level + error], 0, 1))
        return float(high - low) / 2


def pool(parts: Sequence[Quantity]) -> PooledQuantity:
    """Only an estimand keeps its draws, so a parameter gets no quantiles and no decision."""
    first = parts[0]
    own = {key: np.array([part.statistics[key] for part in parts]) for key in first.statistics}
    with np.errstate(all="ignore"):
        statistics, error = _statistics(parts, own)
    return PooledQuantity(
        first.name,
        first.kind,
        first.chains,
        first.draws,
        statistics,
        limits=first.limits,
        label=first.label,
        credible_level=first.credible_level,
        hpd=first.hpd,
        is_probability=first.is_probability,
        why_constant=first.why_constant if statistics["constant"] else None,
        decisions=tuple(
            _pool_decisions(alike, parts)
            for alike in zip(*(p.decisions for p in parts), strict=True)
        ),
        parts=parts,
        error=error,
    )


def _statistics(
    parts: Sequence[Quantity], own: dict[str, Floats]
) -> tuple[dict[str, float], Error]:
    number, sizes = len(parts), np.array([part.chains * part.draws for part in parts])
    mean = float(own["mean"].mean())
    squares = own["sd"] ** 2 * (sizes - 1) / sizes + (own["mean"] - mean) ** 2
    sd = math.sqrt(squares.mean() * sizes.sum() / (sizes.sum() - 1))
    has_draws = all(part.values.size and part.finite for part in parts)
    of_chains = float(np.mean(np.nan_to_num(own["mcse_mean"]) ** 2))
    error = Error(float(own["mean"].var(ddof=1)), of_chains, number)
    if has_draws:
        error = error_of_mean([part.values for part in parts], own["mcse_mean"].tolist())
    of_sds = float(np.var(squares / (2 * sd), ddof=1))
    error_of_sd = Error(of_sds, float(np.mean(own["mcse_sd"] ** 2)), number)
    draws = mixture(parts) if has_draws else np.full((1, 1), math.nan)
    return {
        **{key: float(np.fmax.reduce(own[key])) for key in own if key.startswith("rhat")},
        **{key: float(np.fmin.reduce(own[key])) for key in ("ess_bulk", "ess_tail", "ess_mean")},
        **{key: float(quantile(draws, p)) for key, p in QUANTILES.items()},
        "mean": mean,
        "sd": sd,
        "mcse_mean": error.standard if sd else math.nan,
        "mcse_sd": error_of_sd.standard,
        "mcse_ratio": error.standard / sd if sd else math.nan,
        "finite": bool(own["finite"].all()),
        "constant": sd == 0,
        "ess_capped": bool(own["ess_capped"].any()),
        "rarer_count": math.nan,
    }, error


def mixture(parts: Sequence[Quantity]) -> Floats:
    """All draws as one chain. A shorter run's are stretched, so that each has the same weight."""
    size = max(part.values.size for part in parts)
    places = (np.arange(size) + 0.5) / size
    each = [
        np.sort(part.values, axis=None)[(places * part.values.size).astype(int)] for part in parts
    ]
    return np.concatenate(each)[np.newaxis]


def _pool_decisions(alike: Sequence[Decision], parts: Sequence[Quantity]) -> PooledDecision:
    rule = alike[0].rule
    low, high = np.mean([decision.tie_range for decision in alike], axis=0).tolist()
    pooled = pool_probabilities(alike, parts, rule.when.margins)
    return PooledDecision(
        **vars(pooled), estimand=alike[0].estimand, rule=rule, tie_range=(low, high)
    )


def pool_probabilities(
    found: Sequence[Probability], parts: Sequence[Quantity], margins: Sequence[float]
) -> PooledProbability:
    share, size = (
        float(np.mean([each.probability for each in found])),
        sum(each.ess for each in found),
    )
    error = error_of_mean(
        [each.indicator.astype(float) for each in found], [each.mcse for each in found]
    )
    nothing = np.empty((0, 0), bool)
    if math.isnan(size):
        return PooledProbability(nothing, share, size, math.nan, (math.nan, math.nan), error, found)
    scores = [_score(*pair, margins) for pair in zip(found, parts, strict=True)]
    ends = [
        *(share + sign * error.t * error.standard for sign in (-1, 1)),
        *wilson_interval(share, size),
        *_skewed_interval(np.array(scores)),
    ]
    interval = max(0, min(ends)), min(1, max(ends))
    if error.standard:
        size = share * (1 - share) / error.standard**2
    return PooledProbability(
        nothing, share, size, error.standard or math.nan, interval, error, found
    )


def _score(found: Probability, part: Quantity, margins: Sequence[float]) -> float:
    """An imputation's probability as a normal score, even if all its draws are on one side."""
    draws = found.indicator.size
    score = float(ndtri((found.probability * draws + 0.5) / (draws + 1)))
    if (found.contrary_draws or 0) >= _FEW_DRAWS or not margins:
        return score
    median = part.statistics["median"]
    margin = min(margins, key=lambda each: abs(each - median))
    reach = abs(part.statistics["q2.5" if margin < median else "q97.5"] - median)
    distance = float(ndtri(0.975)) * abs(margin - median) / reach if reach else 0
    # Far beyond the draws, scores that differ widely would say nothing of the margin.
    return math.copysign(min(max(abs(score), distance), 2 * abs(score)), score)


def _skewed_interval(scores: Floats) -> list[float]:
    """Near 0 or 1 a few imputations carry the probability, and t misses those not yet drawn.

    If the scores are normal with mean a and SD s, the probability is Φ(a/√(1 + s²)). These are
    the quantiles of that, when a and s vary as their t and χ² distributions allow.
    """
    number, spread = len(scores), scores.std(ddof=1)
    if spread < 1e-9:
        return []
    spreads = spread * np.sqrt((number - 1) / chdtri(number - 1, (np.arange(2000) + 0.5) / 2000))
    steps = 2**50

    def score_at(step: int) -> float:
        return 20 * step / steps - 10

    def chance_below(step: int) -> float:
        means = score_at(step) * np.sqrt(1 + spreads**2)
        return float(ndtr((means - scores.mean()) * math.sqrt(number) / spreads).mean())

    ends = (bisect_left(range(steps), level, key=chance_below) for level in (_TAIL, 1 - _TAIL))
    return [float(ndtr(score_at(end))) for end in ends]
