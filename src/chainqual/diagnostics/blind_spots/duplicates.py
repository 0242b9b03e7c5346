"""Chains that copy one another or themselves: stretches that rise and fall together.

Directions survive rounding, except that a move can vanish. So the chain with fewer moves leads,
and a copy lasts as long as the other chain makes each of the leader's moves.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import fft
from numpy.lib.stride_tricks import sliding_window_view

from chainqual.diagnostics.arguments import Flags, Floats, Indices
from chainqual.diagnostics.blind_spots.runs import count_true, has_run, may_have_run, runs
from chainqual.diagnostics.blind_spots.steps import Directions, directions
from chainqual.diagnostics.blocks import BLOCK_DRAWS, Columns, on_threads
from chainqual.diagnostics.correlation import fast_length

MIN_MOVES = 24  # fewer shared moves, such as those of a handful of rare events, prove nothing
_SCORED = 16  # stretches of one chain, so that many equal chains are not scored pair by pair
_CONTEXT = 3  # earlier directions from which the next is predicted
_PROBES = 16  # variables in which an offset is sought
_PROBED_DRAWS = 2**16  # of one chain over all probes, since long chains need few probes
_SINGLE_PRECISION = 2**18  # steps whose agreement it still gives to within a tenth
_PREVIEW = 64  # draws from which the probes are chosen
_LIVELY = 4  # distinct values that make the last draws worth seeking elsewhere
_BEYOND = 2  # the direction of a step before a chain's start or past its end


class Alignments(NamedTuple):
    """Draw t of each chain in `originals`, set against draw t + its offset of one other chain."""

    originals: Indices
    offsets: Indices


def alignments(values: Floats) -> list[Alignments]:
    """For each chain, every earlier one as it stands and where their directions agree best.

    A chain is also set against its own past, which a run appended to itself repeats.
    `values` is (chain, draw, variable). The variables that move most often serve as probes.
    """
    chains, draws, _ = values.shape
    moves = np.count_nonzero(directions(values[:, :_PREVIEW].transpose(2, 0, 1)), axis=(1, 2))
    probes = np.argsort(-moves, kind="stable")[: min(_PROBES, math.ceil(_PROBED_DRAWS / draws))]
    best = _best_offsets(directions(values[..., probes].mT))

    def align(copy: int) -> Alignments:
        offset = np.flatnonzero(best[: copy + 1, copy])
        originals = np.concatenate([np.arange(copy), offset])
        return Alignments(originals, np.concatenate([np.zeros(copy, np.intp), best[offset, copy]]))

    *others, last = map(align, range(chains))
    pairs = dict.fromkeys([*zip(*last, strict=True), *_recycled(values)])
    return [*others, Alignments(*np.array(list(pairs)).T)]


def _best_offsets(steps: Directions) -> Indices:
    """Where the directions (chain, probe, step) agree best, as a triangle (original, copy).

    The agreements are whole numbers, so rounding makes them the same on every machine.
    """
    chains, draws = len(steps), steps.shape[-1] + 1
    size = fast_length(2 * draws)
    together = max(math.isqrt(BLOCK_DRAWS // size), 1)  # so that their pairs fit in the cache
    groups = [slice(first, first + together) for first in range(0, chains, together)]
    signal = steps.astype("float32" if steps[0].size <= _SINGLE_PRECISION else "float64")
    spectra = on_threads(lambda own: fft.rfft(signal[own], size).transpose(2, 0, 1).copy(), groups)
    best = np.zeros((chains, chains), dtype=np.intp)

    def search(earlier: int) -> None:
        originals, conjugates = groups[earlier], spectra[earlier].conj()
        for copies, of_copies in zip(groups[earlier:], spectra[earlier:], strict=True):
            products = (conjugates @ of_copies.mT).transpose(1, 2, 0).copy()
            agreement = np.rint(fft.irfft(products, size))
            best[originals, copies] = agreement.argmax(axis=-1)
            if copies is originals:
                with_itself = agreement.diagonal()[MIN_MOVES:draws]
                np.fill_diagonal(best[copies, copies], MIN_MOVES + with_itself.argmax(axis=0))

    on_threads(search, range(len(groups)))
    return np.where(best < draws, best, best - size)


def _recycled(values: Floats) -> list[tuple[int, int]]:
    """The chain and offset at which the run's last draws last stood, if they did in any variable.

    R recycles a column that is too short without a word, and that variable need not be a probe.
    """
    draws = values.shape[1]
    ending = values[-1, -MIN_MOVES:]
    lively = np.count_nonzero(directions(np.sort(ending.T)), axis=-1) + 1 >= _LIVELY
    candidates = values[:, MIN_MOVES - 1 :] == np.where(lively, ending[-1], np.nan)
    candidates[-1, -MIN_MOVES:] = False
    chain, start, variable = np.unravel_index(np.flatnonzero(candidates), candidates.shape)
    for step, value in enumerate(ending):
        same = values[chain, start + step, variable] == value[variable]
        chain, start, variable = chain[same], start[same], variable[same]
    return [(chain[-1], draws - MIN_MOVES - start[-1])] if chain.size else []


def examine(block: Floats, alignments: Sequence[Alignments]) -> Columns:
    """Each chain's most surprising copy, with the `original` chain and the `offset`."""
    variables, chains, draws = block.shape
    steps = directions(block)
    moves = count_true(steps != 0)
    padded = np.pad(steps, [(0, 0), (0, 0), (draws, draws)], constant_values=_BEYOND)
    shifted = sliding_window_view(padded, draws - 1, axis=-1)
    log_places = math.log(math.comb(chains + 1, 2) * draws**2)  # two chains or one, from any draws
    surprise = np.zeros((variables, chains))
    details = np.zeros((4, variables, chains), dtype=np.intp)
    for copy, (originals, offsets) in enumerate(alignments):
        stretches = _shared_stretches(
            shifted[:, originals, draws - offsets],
            steps[:, copy],
            moves[:, originals] <= moves[:, copy, None],
        )
        for row, alignment, start, stop, information in stretches:
            original, offset = originals[alignment], offsets[alignment]
            if information - log_places > surprise[row, copy] and (
                offset or _in_same_order(*block[row, [original, copy], start : stop + 1])
            ):
                surprise[row, copy] = information - log_places
                details[:, row, copy] = start + 1, stop + 1, original, offset
    names = "first", "last", "original", "offset"
    return {"surprise": surprise, **dict(zip(names, details, strict=True))}


def _in_same_order(original: Floats, copy: Floats) -> bool:
    """Whether the draws sort alike, as a copy's do and those of merely coupled chains do not.

    An eighth of the moves is left off each end, since a stretch can outlast a copy by chance.
    """
    moved = np.flatnonzero((original[1:] != original[:-1]) & (copy[1:] != copy[:-1])) + 1
    middle = moved[len(moved) // 8 : -(len(moved) // 8)]
    ordered = copy[middle][np.lexsort((copy[middle], original[middle]))]
    return bool((ordered[:-1] <= ordered[1:]).all())


def _shared_stretches(
    original: Directions, copy: Directions, original_leads: Flags
) -> list[tuple[int, int, int, int, float]]:
    """The variable, alignment, start, stop and information of each variable's longest stretches.

    `original` is (variable, alignment, step), and `copy` is (variable, step).
    """
    # Nearly all pairs soon move in opposite directions, which is quick to see.
    variable, alignment = np.nonzero(may_have_run(original * copy[:, None] >= 0, MIN_MOVES))
    original, copy = original[variable, alignment], copy[variable]
    copy_leads = ~original_leads[variable, alignment]
    moved = original != 0
    moved[copy_leads] = copy[copy_leads] != 0
    follows = ((original == copy) | ~moved) & (original != _BEYOND)
    enough = count_true(follows & moved) >= MIN_MOVES
    suspects = np.flatnonzero(enough & has_run(follows, MIN_MOVES))
    if not suspects.size:
        return []
    row, start, stop, moves = _long_runs(follows[suspects], moved[suspects])
    if not row.size:
        return []
    kept = _longest(variable[suspects[row]], moves)
    row, start, stop = suspects[row[kept]], start[kept], stop[kept]
    follower = np.where(copy_leads[:, None], original, copy)
    information = _information(follower, moved, row, start, stop)
    return list(zip(variable[row], alignment[row], start, stop, information, strict=True))


def _long_runs(follows: Flags, moved: Flags) -> tuple[Indices, Indices, Indices, Indices]:
    """The row, start, stop and moves of each run that holds at least MIN_MOVES moves."""
    row, start, stop = runs(follows)
    so_far = np.cumulative_sum(moved, axis=-1, dtype=np.int32, include_initial=True)
    moves = so_far[row, stop] - so_far[row, start]
    long = moves >= MIN_MOVES
    return row[long], start[long], stop[long], moves[long].astype(np.intp)


def _longest(variable: Indices, moves: Indices) -> Indices:
    """Where the _SCORED stretches with most moves stand, for each of the ascending variables."""
    order = np.lexsort((-moves, variable))
    place = np.arange(len(order)) - np.searchsorted(variable, variable)
    return order[place < _SCORED]


def _information(
    follower: Directions, moved: Flags, row: Indices, start: Indices, stop: Indices
) -> Floats:
    """−ln of the chance that the follower makes the leader's moves in each stretch unaided.

    The chance of a direction is its frequency after the same three directions in that stretch.
    So what any two chains might share, such as a steady fall or a zigzag, counts for nothing.
    """
    lengths = stop - start - _CONTEXT
    stretch = np.repeat(np.arange(len(row)), lengths)
    ends = row * follower.shape[-1] + stop
    places = np.arange(len(stretch)) + (ends - lengths.cumsum())[stretch]
    context = stretch
    for lag in range(1, _CONTEXT + 1):
        context = 3 * context + follower.flat[places - lag] + 1
    outcome = 3 * context + follower.flat[places] + 1
    frequency = np.bincount(outcome)[outcome] / np.bincount(context)[context]
    return np.bincount(stretch, -np.log(frequency) * moved.flat[places]).astype(np.float64)
