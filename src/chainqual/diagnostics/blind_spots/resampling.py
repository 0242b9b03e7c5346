"""Draws resampled with replacement: whole rows recur, far apart and after different rows.

Rounded and discrete rows recur too, but then near misses are about as common as recurrences.
So the rows that recur are set against those that a slightly coarser rounding would merge.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import special

from chainqual.diagnostics.arguments import Flags, Floats, Indices
from chainqual.diagnostics.blind_spots.duplicates import MIN_MOVES

_FEWEST = 5  # rows that recur
_RICHEST = 16  # variables in which near misses are sought
_MOST_WITNESSES = 4
_CELL = 4  # neighbouring values of a grid that the coarser rounding merges
_WINDOW = 32  # gaps on each side among which the grid's step is sought
_HEALTHY_SHARE = 2 / 3  # of recurrences, among these and near misses; a full grid gives 4/7


@dataclass(frozen=True)
class Recurrence:
    """How many of a run's distinct rows recur, and how surprising that is."""

    surprise: float
    recurring: int
    distinct: int


def of_rows(*parts: Floats) -> Recurrence:
    """Each part holds some of the variables, as (chain, draw, variable), and is finite."""
    # A product with true values is `any`, and far quicker along a short axis.
    changes = np.any([(x[:, 1:] != x[:, :-1]) @ np.ones(x.shape[-1], bool) for x in parts], axis=0)
    moved = np.insert(changes, 0, True, axis=-1)
    chain, draw = np.nonzero(moved)  # a row that is held is one visit
    first = _first_visits(parts, chain, draw)
    distinct = np.flatnonzero(first == np.arange(len(first)))
    position = np.flatnonzero(moved)
    returns = 10 * (position - position[first]) > moved.shape[1]  # tempering returns sooner
    for shift in (1, -MIN_MOVES):  # a copy returns after the same row, or goes on to the same
        nearby = np.roll(first, shift)
        returns &= nearby != nearby[first]
    recurring = len(np.unique(first[returns]))
    if recurring < _FEWEST:
        return Recurrence(0.0, recurring, len(distinct))
    surprise = _surprise(
        recurring, np.hstack([x[chain[distinct], draw[distinct]] for x in parts]).T
    )
    return Recurrence(surprise, recurring, len(distinct))


def _first_visits(parts: Sequence[Floats], chain: Indices, draw: Indices) -> Indices:
    """For each visit, the first to the same row. Two or three variables settle most runs."""
    first = np.arange(len(chain))
    # Rows that differ in a sum of two of their values are different, and most do.
    sums = (parts[0][..., 0] / 2 + parts[-1][..., -1] / math.pi)[chain, draw]
    ordered = np.sort(sums)
    shared = np.flatnonzero(np.isin(sums, ordered[1:][ordered[1:] == ordered[:-1]]))
    first[shared] = shared[:1]
    for variable in (own for x in parts for own in np.moveaxis(x, -1, 0)):
        if not shared.size:
            break
        value = variable[chain[shared], draw[shared]]
        if (value == variable[chain[first[shared]], draw[first[shared]]]).all():
            continue
        keys = first[shared] * len(first) + np.unique_inverse(value).inverse_indices
        row = np.unique_inverse(keys).inverse_indices
        earliest = np.full_like(shared, len(first))
        np.minimum.at(earliest, row, shared)
        first[shared] = earliest[row]
        shared = shared[np.bincount(row)[row] > 1]
    return first


def _surprise(recurring: int, rows: Floats) -> float:
    """The binomial test of recurrences against near misses. `rows` is (variable, distinct row)."""
    ordered = np.sort(rows)
    richness = np.count_nonzero(ordered[:, 1:] != ordered[:, :-1], axis=-1)
    cells, witnesses = [], 0
    for variable in np.argsort(-richness, kind="stable")[: min(_RICHEST, (richness > 0).sum())]:
        levels, level = np.unique_inverse(rows[variable])
        on_grid = _on_grid(np.diff(levels / 2))  # halved, so that no gap overflows
        if len(levels) == len(level):  # this variable alone tells the rows apart
            if on_grid.mean() >= 3 / 4:
                return 0.0  # one discrete quantity, and functions of it
            witnesses += 1
        elif len(levels) < 3 / 4 * len(level):  # its values recur by themselves
            on_grid[:] = True
        ends_cell = ~on_grid | (np.arange(1, len(levels)) % _CELL == 0)
        cells.append(np.cumulative_sum(ends_cell, include_initial=True)[level])
    near_misses = rows.shape[-1] - np.unique(cells, axis=-1).shape[-1]
    weight = min(max(witnesses, 1), _MOST_WITNESSES)
    chance = special.betainc(weight * recurring, weight * near_misses + 1, _HEALTHY_SHARE)
    return -math.log(max(chance, np.finfo(np.float64).tiny))


def _on_grid(gaps: Floats) -> Flags:
    """Whether each gap could be one step of a grid: about the least nearby, or like the next."""
    negligible = gaps < np.median(gaps) / 1000  # as between 0.3 − 0.1 and 0.4 − 0.2
    padded = np.pad(np.where(negligible, np.inf, gaps), _WINDOW, constant_values=np.inf)
    least = sliding_window_view(padded, 2 * _WINDOW + 1).min(axis=-1)
    alike = np.abs(np.diff(gaps)) <= np.minimum(gaps[1:], gaps[:-1]) / 32
    on_grid: Flags = (gaps / 1.5 <= least) | np.append(alike, False) | np.append(False, alike)
    return on_grid
