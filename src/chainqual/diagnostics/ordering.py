"""What follows from sorting the pooled draws: quantiles and ranks."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chainqual.diagnostics.arguments import Floats, Indices, Statistic, checked_probability
from chainqual.diagnostics.blocks import Remembering, all_finite, map_blocks, pool, usable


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
        sorting = sort_with_places(usable(block, 1))
        values = sorting.by_rank(possible_ranks(sorting.values.shape[-1]))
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


def possible_ranks(count: int) -> Floats:
    """1, 1.5, 2, ..., count: an average of consecutive ranks is a multiple of a half."""
    return np.arange(2, 2 * count + 1) / 2


@dataclass(frozen=True, eq=False)
class Sorting(Remembering):
    """Each variable's pooled draws in ascending order, and where in their block they stood."""

    values: Floats  # (variable, draw)
    places: Indices  # (variable, draw): in the flattened block
    shape: tuple[int, ...]  # of the block

    def by_distance(self, median: Floats) -> Sorting:
        """The sorting of abs(x − median).

        Distances rise from the middle of this order to either end, so they need only be merged.
        They are not negative, so their bit patterns, which are quicker to compare, do as well.
        """
        distances = _outwards(self.values)
        distances -= median[:, None]
        order = _merging_order(np.abs(distances, out=distances).view(np.int64))
        distances = distances.take(order)
        return Sorting(distances, _outwards(self.places).take(order), self.shape)

    def by_rank(self, table: Floats) -> Floats:
        """For each draw, the entry that stands in `table` as its rank does in `possible_ranks`."""
        values, count = self.values, self.values.shape[-1]
        in_order, result = np.empty(values.size), np.empty(values.size)
        in_order.reshape(values.shape)[:] = table[::2]
        repeats = np.zeros(values.size + 1, dtype=bool)  # whether a draw equals the one before
        np.equal(values[:, 1:], values[:, :-1], out=repeats[:-1].reshape(values.shape)[:, 1:])
        if repeats.any():  # a run of equal draws has the mean of its first and its last rank
            first, last = (repeats[:-1] != repeats[1:]).nonzero()[0].reshape(-1, 2).T
            entries = table[first % count + last % count]
            in_order[repeats[:-1] | repeats[1:]] = entries.repeat(last - first + 1)
        result[self.places.ravel()] = in_order
        return result.reshape(self.shape)


def sort_with_places(block: Floats) -> Sorting:
    """Sort each variable's pooled draws, which must be finite."""
    places = _flat(_rough_order(pool(block)))
    values = block.take(places)
    if (values[:, :-1] > values[:, 1:]).any():
        order = _merging_order(values)
        values = values.take(order)
        places = places.take(order)
    return Sorting(values, places, block.shape)


def _merging_order(rows: Floats | Indices) -> Indices:
    """The flat indices that sort each row. A stable sort only merges the runs that it finds."""
    return _flat(rows.argsort(stable=True))


def _rough_order(rows: Floats) -> Indices:
    """Like `argsort`, in half the time, but values that differ only in their last bits may swap.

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


def _outwards[Number: np.generic](rows: NDArray[Number]) -> NDArray[Number]:
    """Each row from its middle back to its start, and then from its middle to its end."""
    middle = rows.shape[-1] // 2
    return np.concatenate([rows[:, :middle][:, ::-1], rows[:, middle:]], axis=-1)


def _flat(columns: Indices) -> Indices:
    """Indices within rows, turned in place into indices into the flattened array."""
    columns[1:] += columns.shape[-1] * np.arange(1, len(columns))[:, None]
    return columns
