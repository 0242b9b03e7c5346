"""Leftover warm-up: opening draws that lie further out, for longer, than the later draws allow.

The last three quarters of all chains show how rare each tail is, how fast it thins out and how
long a visit to it lasts. Each of these is carried forward as a power law, so that the excursions
of a heavy-tailed or sticky sampler are not taken for warm-up.
"""

import math

import numpy as np
from scipy import special

from chainqual.diagnostics.arguments import Flags, Floats
from chainqual.diagnostics.blind_spots.runs import count_true
from chainqual.diagnostics.blocks import Columns
from chainqual.diagnostics.ordering import sort_draws

_WINDOWS = np.array([1, 2, 4, 8, 16])  # lengths of the openings tried
_LIGHTEST_TAIL = 0.1  # Hill's index, which ties among the outermost draws could bring to 0
_CLEAR = math.log(1000)  # an opening this surprising is named whatever the other chains show


def examine(block: Floats) -> Columns:
    """The surprise of each variable's openings, given to the chains that account for it."""
    variables, chains, draws = block.shape
    opening, later = np.split(block, [draws // 4], axis=-1)
    rows = np.flatnonzero(_may_start_out(opening[..., 0], later))
    ordered = sort_draws(later[rows])
    tails = _outermost(ordered), _outermost(-ordered[:, ::-1])
    start = opening[rows, :, :1]
    starts_out = (_in_tail(start, tails[0]) | _in_tail(-start, tails[1])).any(axis=(1, 2))
    suspects = rows[starts_out]
    opening, later = opening[suspects], later[suspects]
    upper, lower = (tail[starts_out] for tail in tails)

    by_window = _opening_surprise(opening, later, upper, lower)
    own = by_window.max(axis=-1)
    concerned = own >= np.minimum(own.max(axis=-1, keepdims=True) / 2, _CLEAR)
    surprise = np.zeros((variables, chains))
    surprise[suspects] = _combined(by_window)[:, None] * concerned
    outside = _in_tail(opening, upper) | _in_tail(-opening, lower)
    last = np.zeros((variables, chains), dtype=np.intp)
    last[suspects] = np.logical_and.accumulate(outside, axis=-1).sum(axis=-1)
    return {"surprise": surprise, "first": np.ones_like(last), "last": last}


def _may_start_out(starts: Floats, later: Floats) -> Flags:
    """Whether no more than √S later draws lie beyond some start. That spares most a sort."""
    above = count_true(later > starts.max(axis=-1)[:, None, None]).sum(axis=-1)
    below = count_true(later < starts.min(axis=-1)[:, None, None]).sum(axis=-1)
    return np.asarray(np.minimum(above, below) <= math.isqrt(math.prod(later.shape[1:])))


def _outermost(ordered: Floats) -> Floats:
    """The median, the tail's threshold, and then the √S draws beyond that, in ascending order."""
    count = ordered.shape[-1]
    return ordered[:, np.r_[count // 2, count - math.isqrt(count) - 1 : count]]


def _in_tail(draws: Floats, tail: Floats) -> Flags:
    median, threshold = tail[:, 0, None, None], tail[:, 1, None, None]
    return (draws >= threshold) & (draws > median)


def _opening_surprise(opening: Floats, later: Floats, upper: Floats, lower: Floats) -> Floats:
    """(variable, chain, window): the surprise of the least surprising draw in each window."""
    windows = _WINDOWS[opening.shape[-1] >= _WINDOWS]
    opening = opening[..., : windows[-1]]
    high, low = _in_tail(later, upper), _in_tail(-later, lower)
    by_draw = np.maximum(
        _tail_surprise(opening, upper, high, high | low, windows),
        _tail_surprise(-opening, lower, low, high | low, windows),
    )
    surprise: Floats = np.minimum.accumulate(by_draw, axis=-1)[
        ..., range(len(windows)), windows - 1
    ]
    return np.maximum(surprise - math.log(2), 0)  # either tail


def _tail_surprise(
    opening: Floats, tail: Floats, here: Flags, outside: Flags, windows: np.ndarray
) -> Floats:
    """(variable, chain, window, draw): −ln of the chance of staying that far out that long.

    `here` marks the later draws in this tail, and `outside` those in either.
    """
    visits = here.sum(axis=(1, 2), keepdims=True)
    entries = (here[..., 1:] & ~outside[..., :-1]).sum(axis=(1, 2), keepdims=True)
    stay = (visits + 1) / entries
    later_as_far = (tail[:, None, None, 1:] >= opening[..., None]).sum(axis=-1)
    chains_as_far = (opening[:, None] >= opening[:, :, None]).sum(axis=2)
    rarity = -np.log((later_as_far + chains_as_far * stay) / math.prod(here.shape[1:]))
    # Each doubling of a visit is as unlikely as its second draw.
    duration = -np.log1p(-1 / stay)[..., None] * np.log2(windows)[:, None]
    # One far draw could be a rare event, so distance counts only from the second.
    distance = _distance_surprise(opening, tail, entries)[:, :, None] * (windows > 1)[:, None]
    beyond = _in_tail(opening, tail) & (opening > tail[:, 1, None, None])
    surprise: Floats = np.where(beyond[:, :, None], rarity[:, :, None] + duration + distance, 0)
    return surprise


def _distance_surprise(opening: Floats, tail: Floats, entries: np.ndarray) -> Floats:
    """−ln of the chance that a draw beyond all later ones is that far beyond, in a Pareto tail.

    With Hill's index γ from r independent draws, a distance from the median of y times the
    greatest has the predictive chance (1 + ln(y)/(r·γ))^−r.
    """
    distances = tail[:, 1:] - tail[:, :1]
    index = np.log(distances[:, 1:] / distances[:, :1]).mean(axis=-1)[:, None, None]
    distinct = np.count_nonzero(np.diff(distances), axis=-1)[:, None, None]
    independent = np.minimum(entries, distinct)
    excess = np.log((opening - tail[:, :1, None]) / distances[:, -1:, None])
    scale = independent * np.maximum(index, _LIGHTEST_TAIL)
    surprise: Floats = independent * np.log1p(np.maximum(excess, 0) / scale)
    return np.where(np.isfinite(surprise), surprise, 0)


def _combined(by_window: Floats) -> Floats:
    """The worst chain, or all chains by Fisher's method, in the most surprising window."""
    _, chains, windows = by_window.shape
    alone = by_window.max(axis=1) - math.log(chains)
    total = by_window.sum(axis=1)
    order = np.arange(chains)
    terms = special.xlogy(order, total[..., None]) - special.gammaln(order + 1)
    together = total - np.logaddexp.reduce(terms, axis=-1)  # a gamma tail that cannot underflow
    surprise: Floats = np.maximum(alone, together).max(axis=-1) - math.log(2 * windows)
    return np.maximum(surprise, 0)
