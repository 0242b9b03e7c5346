"""What follows from sorting the pooled draws: quantiles, ranks and normal scores."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from chainqual.diagnostics.arguments import Flags, Floats, Indices, Statistic, checked_probability
from chainqual.diagnostics.blocks import all_finite, map_blocks, pool, split, usable


@dataclass(frozen=True, eq=False)
class Ranking:
    """Each variable's draws in ascending order, and where in the block they came from."""

    ordered: Floats  # (variable, draw)
    places: Indices  # (variable, draw): indices into the flattened block
    shape: tuple[int, ...]  # of the block


def quantile(x: ArrayLike, probs: ArrayLike) -> Statistic:
    """Type-7 quantiles of the pooled chains, as R's `quantile` gives them.

    Parameters
    ----------
    x : array_like
        Draws of shape (chain, draw, ...).
    probs : float or sequence of float
        Probabilities from 0 to 1.

    Returns
    -------
    float or ndarray
        Of shape (prob, ...), or (...) for a single float. NaN if any draw is not finite.
    """
    levels = [checked_probability(prob) for prob in np.ravel(probs).tolist()]

    def of_block(block: Floats) -> Floats:
        ordered = sort_draws(block)
        values = np.array([sorted_quantile(ordered, prob) for prob in levels])
        return np.where(all_finite(block), values, np.nan).T.reshape(len(block), *np.shape(probs))

    result: Statistic = map_blocks(of_block, x)
    return result


def ranks(x: ArrayLike) -> Floats:
    """Ranks from 1 among the pooled chains, with ties at their average.

    Parameters
    ----------
    x : array_like
        Draws of shape (chain, draw, ...).

    Returns
    -------
    ndarray
        Of the same shape. NaN throughout a variable that has a draw that is not finite.
    """

    def of_block(block: Floats) -> Floats:
        values = average_ranks(rank(usable(block, 1)))
        return np.where(all_finite(block)[:, None, None], values, np.nan)

    result: Floats = map_blocks(of_block, x)
    return result


def sort_draws(block: Floats) -> Floats:
    """Each variable's pooled draws in ascending order: (variable, draw)."""
    return np.sort(pool(block))


def sorted_quantile(ordered: Floats, prob: float) -> Floats:
    """The type-7 quantile of each row, rounded as in R: the last bit can flip an indicator."""
    position = 1 + (ordered.shape[-1] - 1) * prob
    lower, upper = ordered[:, math.floor(position) - 1], ordered[:, math.ceil(position) - 1]
    h = position % 1
    return np.where(lower == upper, lower, (1 - h) * lower + h * upper)


def evenly_two_valued(ordered: Floats) -> Flags:
    """Whether half the draws are the minimum and half the maximum.

    All then lie equally far from the centre, and only rounding would tell them apart.
    """
    middle = (ordered.shape[-1] - 1) // 2
    even: Flags = (ordered[:, middle] == ordered[:, 0]) & (ordered[:, ~middle] == ordered[:, -1])
    return even


def rank(block: Floats) -> Ranking:
    """Sort each variable's pooled draws, which must not be NaN."""
    places = _flat(_rough_order(pool(block)))
    rough = Ranking(block.take(places), places, block.shape)
    in_order = (rough.ordered[:, :-1] <= rough.ordered[:, 1:]).all()
    return rough if in_order else _ranked_by(rough.ordered, rough)


def rank_halves(block: Floats) -> tuple[Ranking, Floats]:
    """The ranking of the half-chains, and all draws in order, an odd chain's middle included."""
    ranking = rank(split(block))
    return ranking, sort_draws(block) if block.shape[-1] % 2 else ranking.ordered


def fold(ranking: Ranking, median: Floats) -> Ranking:
    """The ranking of abs(x − median)."""
    return _ranked_by(np.abs(ranking.ordered - median[:, None]), ranking)


def average_ranks(ranking: Ranking) -> Floats:
    """The rank of each draw, in the shape of the block."""
    return _look_up(ranking, _possible_ranks(ranking.ordered.shape[-1]))


def normal_scores(ranking: Ranking) -> Floats:
    """z = Φ⁻¹((r − 3/8) / (S + 1/4)) for the rank r of each draw, in the shape of the block."""
    return _look_up(ranking, _possible_scores(ranking.ordered.shape[-1]))


def _possible_ranks(count: int) -> Floats:
    """1, 1.5, 2, ..., count: an average of consecutive ranks is a multiple of a half."""
    return np.arange(2, 2 * count + 1) / 2


@lru_cache(maxsize=1)
def _possible_scores(count: int) -> Floats:
    return ndtri((_possible_ranks(count) - 3 / 8) / (count + 1 / 4))


def _look_up(ranking: Ranking, table: Floats) -> Floats:
    """For each draw, the entry of `table` that stands where its rank does in `_possible_ranks`."""
    result = np.empty(ranking.places.size)
    result[ranking.places.ravel()] = np.tile(table[::2], len(ranking.places))
    tied, entries = _ties(ranking.ordered)
    result[ranking.places.take(tied)] = table[entries]
    return result.reshape(ranking.shape)


def _ties(ordered: Floats) -> tuple[Indices, Indices]:
    """The flat indices of tied values, and for each its run's first plus last column."""
    count = ordered.shape[-1]
    repeats = np.zeros(ordered.size + 1, dtype=bool)  # whether a value equals the one before it
    repeats[:-1].reshape(ordered.shape)[:, 1:] = ordered[:, 1:] == ordered[:, :-1]
    first, last = np.flatnonzero(repeats[:-1] != repeats[1:]).reshape(-1, 2).T
    tied = np.flatnonzero(repeats[:-1] | repeats[1:])
    return tied, np.repeat(first % count + last % count, last - first + 1)


def _rough_order(rows: Floats) -> Indices:
    """Like `argsort`, in half the time, but values that agree in all but their last bits may swap.

    Floats that are not negative sort as their bit patterns do. Each value's last bits are replaced
    by its column, so a plain sort carries the column along.
    """
    count = rows.shape[-1]
    column_bits = (1 << count.bit_length()) - 1
    keys: Indices = (rows - rows.min(axis=-1, keepdims=True)).view(np.int64)
    keys &= ~column_bits
    keys |= np.arange(count)
    keys.sort()
    keys &= column_bits
    return keys


def _ranked_by(values: Floats, ranking: Ranking) -> Ranking:
    """The same draws ranked by `values`, whose long sorted runs a stable sort just merges."""
    places = _flat(values.argsort(kind="stable"))
    return Ranking(values.take(places), ranking.places.take(places), ranking.shape)


def _flat(columns: Indices) -> Indices:
    """Indices within rows, turned in place into indices into the flattened array."""
    columns += columns.shape[-1] * np.arange(len(columns))[:, None]
    return columns
