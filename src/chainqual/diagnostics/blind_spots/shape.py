"""A chain of another shape: its share of draws in some region differs from the other chains'.

The difference is scaled by the autocorrelation time within chains. The usual MCMC ESS would not
do, since it shrinks as the chains disagree and so hides the disagreement.
"""

import math

import numpy as np
from scipy import special

from chainqual.diagnostics.arguments import Flags, Floats, Indices
from chainqual.diagnostics.blind_spots.runs import count_true, has_run
from chainqual.diagnostics.blocks import Columns
from chainqual.diagnostics.correlation import autocovariance
from chainqual.diagnostics.geyer import autocorrelation_time
from chainqual.diagnostics.ordering import sort_draws

_PER_MILLE = (10, 25, 50, 100, 250, 500, 750, 900, 950, 975, 990)
# Every chain reaches from the shared bottom to the shared top.
_CUTS = ("−∞", *_PER_MILLE, "shared bottom", "shared top", "+∞")
# Each region lies above one cut and at or below another.
_REGIONS = [
    *(("tail", "−∞", cut) for cut in ("shared bottom", 10, 25, 50, 100, 250)),
    *(("tail", cut, "+∞") for cut in ("shared top", 990, 975, 950, 900, 750)),
    ("half", "−∞", 500),
    *(("centre", cut, 1000 - cut) for cut in (250, 100, 25)),
]
REGIONS = tuple(kind for kind, _, _ in _REGIONS)
_LOW, _HIGH = np.array([(_CUTS.index(low), _CUTS.index(high)) for _, low, high in _REGIONS]).T

_NOTABLE = 16  # a smaller deviance is common even among independent draws


def examine(block: Floats) -> Columns:
    """The chain and `region` that differ most, its `visits` there and the `others`' in all."""
    variables, chains, draws = block.shape
    cuts = _cuts(block)
    counts = [count_true(block <= cut[:, None, None]) for cut in cuts.T[1:-1]]
    below = np.stack([np.zeros_like(counts[0]), *counts, np.full_like(counts[0], draws)], axis=1)
    visits = below[:, _HIGH] - below[:, _LOW]
    others = visits.sum(axis=-1, keepdims=True) - visits
    deviance = _deviance(visits, others, draws, chains).reshape(variables, len(REGIONS) * chains)
    region, chain = np.divmod(deviance.argmax(axis=-1), chains)
    largest = deviance.max(axis=-1)

    rows = np.flatnonzero(largest >= _NOTABLE)
    # A chain that stands still for half its length has no shape to speak of; see `stuck`.
    rows = rows[~has_run(np.diff(block[rows]) == 0, draws // 2).any(axis=-1)]
    suspects = block[rows]
    low, high = (cuts[rows, ends[region[rows]], None, None] for ends in (_LOW, _HIGH))
    alone = _surprise(largest[rows], (suspects > low) & (suspects <= high), suspects)
    # Nor has one that is still on a single excursion, which R-hat and the MCMC ESS judge.
    alone[_bulk_span(block[rows, chain[rows], None]) > draws / 8] = 0
    surprise = np.zeros((variables, chains))
    surprise[rows, chain[rows]] = np.fmax(alone - math.log(len(REGIONS) * chains), 0)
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
    """The `_CUTS` of each variable. Its quantiles are draws, so that no rounding enters."""
    ordered = sort_draws(block)
    quantiles = ordered[:, (ordered.shape[-1] * np.array(_PER_MILLE) - 1) // 1000]
    below_all = np.nextafter(block.min(axis=-1).max(axis=-1), -np.inf)
    top_of_all = block.max(axis=-1).min(axis=-1)
    infinity = np.full(len(block), np.inf)
    return np.column_stack([-infinity, quantiles, below_all, top_of_all, infinity])


def _deviance(visits: Indices, others: Indices, draws: int, chains: int) -> Floats:
    """The likelihood-ratio statistic G of the table: this chain or another, inside or outside."""

    def fit(inside: Indices, count: int) -> Floats:
        outside = count - inside
        both = special.xlogy(inside, inside / count) + special.xlogy(outside, outside / count)
        return np.asarray(both)

    apart = fit(visits, draws) + fit(others, (chains - 1) * draws)
    return 2 * (apart - fit(visits + others, chains * draws))


def _surprise(deviance: Floats, inside: Flags, block: Floats) -> Floats:
    """−ln P(t² > G/τ), with τ the autocorrelation time of `inside`; NaN if τ is too long to tell.

    Student's t allows for the error in τ, which rests on the independent stretches in each chain.
    A slow chain may never cross the region's edge, but it must cross its own median.
    """
    _, chains, draws = block.shape
    time, span = _dependence(inside)
    freedom = chains * (draws / (2 * np.maximum(span, _bulk_span(block))) - 1)
    chance = 2 * special.stdtr(freedom, -np.sqrt(deviance / time))
    surprise: Floats = -np.log(np.maximum(chance, np.finfo(np.float64).tiny))
    return surprise


def _bulk_span(block: Floats) -> Floats:
    return _dependence(block > np.sort(block)[..., block.shape[-1] // 2, None])[1]


def _dependence(flags: Flags) -> tuple[Floats, Floats]:
    """Geyer's τ about each chain's own mean, at least 1, and the lags that correlation spans."""
    deviations = flags - flags.mean(axis=-1, keepdims=True)
    covariance = autocovariance(deviations, 2 * (flags.shape[-1] // 8))
    time = np.fmax(autocorrelation_time(covariance / covariance[:, :1])[0], 1)
    positive = covariance[:, ::2] + covariance[:, 1::2] > 0
    return time, np.maximum(3 * time, 2 * np.logical_and.accumulate(positive, axis=-1).sum(axis=-1))
