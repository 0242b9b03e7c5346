"""A chain of another shape: its share of draws in some region differs from the other chains'.

The difference is scaled by the autocorrelation time within chains. The usual MCMC ESS would not
do, since it shrinks as the chains disagree and so hides the disagreement.
"""

import math

import numpy as np
from scipy import special

from chainqual.diagnostics.arguments import Flags, Floats, Indices
from chainqual.diagnostics.blocks import Columns
from chainqual.diagnostics.correlation import autocovariance
from chainqual.diagnostics.geyer import autocorrelation_time
from chainqual.diagnostics.ordering import sort_draws

_PER_MILLE = np.array([10, 25, 50, 100, 250, 500, 750, 900, 950, 975, 990])
# A region lies above one cut and at or below another. The cuts are −∞, the quantiles above, the
# two ends of the range that every chain reaches, and +∞.
_LOWER_TAILS = [(0, cut) for cut in (12, 1, 2, 3, 4, 5)]
_UPPER_TAILS = [(cut, 14) for cut in (13, 11, 10, 9, 8, 7)]
_HALF = [(0, 6)]
_CENTRES = [(5, 7), (4, 8), (2, 10)]
_LOW, _HIGH = np.array(_LOWER_TAILS + _UPPER_TAILS + _HALF + _CENTRES).T
REGIONS = ("tail",) * 12 + ("half",) + ("centre",) * 3

_NOTABLE = 16  # a smaller deviance is common even among independent draws
_WINDOW = 6  # autocorrelation times that an estimate of one spends on each degree of freedom


def examine(block: Floats) -> Columns:
    """The chain and `region` that differ most, its `visits` there and the `others`' in all."""
    variables, chains, draws = block.shape
    cuts = _cuts(block)
    below = np.stack([_count(block <= cut[:, None, None]) for cut in cuts.T], axis=1)
    visits = below[:, _HIGH] - below[:, _LOW]
    others = visits.sum(axis=-1, keepdims=True) - visits
    deviance = _deviance(visits, others, draws, chains).reshape(variables, len(REGIONS) * chains)
    region, chain = np.divmod(deviance.argmax(axis=-1), chains)
    largest = deviance.max(axis=-1)

    rows = np.flatnonzero(largest >= _NOTABLE)
    low, high = (cuts[rows, ends[region[rows]], None, None] for ends in (_LOW, _HIGH))
    time = _within_chain_time((block[rows] > low) & (block[rows] <= high))
    surprise = np.zeros((variables, chains))
    looks = math.log(len(REGIONS) * chains)
    surprise[rows, chain[rows]] = np.fmax(_surprise(largest[rows], time, chains * draws) - looks, 0)
    every = np.arange(variables)
    return {
        "surprise": surprise,
        "first": np.full_like(visits[:, 0], 1),
        "last": np.full_like(visits[:, 0], draws),
        "region": np.repeat(region[:, None], chains, axis=-1),
        "visits": visits[every, region],
        "others": others[every, region],
    }


def _cuts(block: Floats) -> Floats:
    """(variable, cut). The quantiles are draws themselves, so that no rounding enters."""
    ordered = sort_draws(block)
    quantiles = ordered[:, (ordered.shape[-1] * _PER_MILLE - 1) // 1000]
    below_all = np.nextafter(block.min(axis=-1).max(axis=-1), -np.inf)
    top_of_all = block.max(axis=-1).min(axis=-1)
    infinity = np.full(len(block), np.inf)
    return np.column_stack([-infinity, quantiles, below_all, top_of_all, infinity])


def _count(flags: Flags) -> Indices:
    """True values along the last axis; packing them first is several times faster than a sum."""
    total: Indices = np.bitwise_count(np.packbits(flags, axis=-1)).sum(axis=-1, dtype=np.intp)
    return total


def _deviance(visits: Indices, others: Indices, draws: int, chains: int) -> Floats:
    """The likelihood-ratio statistic G of the table: this chain or another, inside or outside."""

    def fit(inside: Indices, count: int) -> Floats:
        outside = count - inside
        log_likelihood: Floats = special.xlogy(inside, inside / count)
        return log_likelihood + special.xlogy(outside, outside / count)

    apart = fit(visits, draws) + fit(others, (chains - 1) * draws)
    return 2 * (apart - fit(visits + others, chains * draws))


def _within_chain_time(inside: Flags) -> Floats:
    """Geyer's autocorrelation time about each chain's own mean, and at least 1."""
    deviations = inside - inside.mean(axis=-1, keepdims=True)
    covariance = autocovariance(deviations, 2 * (inside.shape[-1] // 8))
    time, _ = autocorrelation_time(covariance / covariance[:, :1])
    return np.maximum(time, 1)


def _surprise(deviance: Floats, time: Floats, count: int) -> Floats:
    """−ln P(t² > G/τ), for Student's t with the degrees of freedom of the estimate of τ."""
    chance = 2 * special.stdtr(count / (_WINDOW * time), -np.sqrt(deviance / time))
    surprise: Floats = -np.log(np.maximum(chance, np.finfo(np.float64).tiny))
    return surprise
