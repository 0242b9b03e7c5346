"""What follows from sorting the pooled draws: quantiles and ranks."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from chainqual.diagnostics.arguments import Flags, Floats, Indices, Statistic, checked_probability
from chainqual.diagnostics.blocks import all_finite, map_blocks, pool, usable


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
        values = Sorting(usable(block, 1)).by_rank(possible_ranks(math.prod(block.shape[1:])))
        return np.where(all_finite(block)[:, None, None], values, np.nan)

    result: Floats = map_blocks(of_block, x)
    return result


def sort_draws(block: Floats) -> Floats:
    """Each variable's pooled draws in ascending order: (variable, draw)."""
    return np.sort(pool(block))


def sorted_quantile(ordered: Floats | Sorting, prob: float) -> Floats:
    """The type-7 quantile of each row, rounded as in R: the last bit can flip an indicator."""
    position = 1 + (ordered.shape[-1] - 1) * prob
    lower, upper = ordered[:, math.floor(position) - 1], ordered[:, math.ceil(position) - 1]
    h = position % 1
    return np.where(lower == upper, lower, (1 - h) * lower + h * upper)


def possible_ranks(count: int) -> Floats:
    """1, 1.5, 2, ..., count: an average of consecutive ranks is a multiple of a half."""
    return np.arange(2, 2 * count + 1) / 2


class Sorting:
    """Each variable's draws in ascending order, (variable, draw), fetched only where indexed."""

    def __init__(self, block: Floats) -> None:
        self._block, self.shape = block, pool(block).shape
        row_starts = self.shape[1] * np.arange(len(block) + 1)
        self._places, self._close = _rough_order(pool(block))
        self._places += row_starts[:-1, None]  # in the flattened block
        places, close = self._places.ravel(), self._close.nonzero()[0]
        values, bounds = block.take(places[self._close]), close.searchsorted(row_starts)
        falls, is_edge = np.empty((2, len(values) + 1), dtype=bool)
        falls[1:-1], falls[bounds] = values[:-1] > values[1:], False
        for row in np.logical_or.reduceat(falls, bounds[:-1]).nonzero()[0]:
            part = slice(bounds[row], bounds[row + 1])
            order = values[part].argsort(kind="stable")
            values[part], places[close[part]] = values[part][order], places[close[part][order]]
        # A run of equal values has the mean of its first and its last rank.
        is_edge[1:-1], is_edge[bounds] = values[:-1] != values[1:], True
        edges = is_edge.nonzero()[0]
        self._lengths = edges[1:] - edges[:-1]
        self._entries = 2 * (close[edges[:-1]] % self.shape[1]) + self._lengths - 1

    def __getitem__(self, index: Any) -> Floats:
        return np.asarray(self._block.take(self._places[index]))

    def by_rank(self, table: Floats) -> Floats:
        """For each draw, the entry that stands in `table` as its rank does in `possible_ranks`."""
        in_order = table[None, ::2].repeat(self.shape[0], axis=0).ravel()
        in_order[self._close] = table[self._entries].repeat(self._lengths)
        result = np.empty_like(in_order)
        result[self._places.ravel()] = in_order
        return result.reshape(self._block.shape)


def _rough_order(rows: Floats) -> tuple[Indices, Flags]:
    """Like `argsort`, in half the time, and where in it values are close enough to swap or tie.

    Floats that are not negative sort as their bit patterns do. Each value's last bits are replaced
    by its column, so a plain sort carries the column along.
    """
    count = rows.shape[-1]
    column_bits = (1 << count.bit_length()) - 1
    keys: Indices = (rows - rows.min(axis=-1, keepdims=True)).view(np.int64)
    keys &= ~column_bits
    keys |= np.arange(count)
    keys.sort()
    alike = np.zeros((len(rows), count + 1), dtype=bool)  # to the one before, but for those bits
    np.less_equal(keys[:, :-1] ^ keys[:, 1:], column_bits, out=alike[:, 1:-1])
    keys &= column_bits
    return keys, (alike[:, :-1] | alike[:, 1:]).ravel()
