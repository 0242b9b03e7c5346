"""Chains that copy one another or themselves: stretches that rise and fall together.

Directions survive rounding, except that a move can vanish. So the chain with fewer moves leads,
and a copy lasts as long as the other chain makes each of the leader's moves.
"""

import math
from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from chainqual.diagnostics.arguments import Flags, Floats, Indices
from chainqual.diagnostics.blind_spots.runs import count_true, has_run, runs
from chainqual.diagnostics.blocks import Columns

MIN_MOVES = 24  # fewer shared moves, such as those of a handful of rare events, prove nothing
_CONTEXT = 3  # earlier directions from which the next is predicted
_PROBES = 16  # variables in which an offset is sought
_PROBED_DRAWS = 2**16  # of one chain over all probes, since long chains need few probes
_PREVIEW = 64  # draws from which the probes are chosen

Directions = NDArray[np.int8]


class Alignment(NamedTuple):
    """Draw t of chain `original` set against draw t + `offset` of chain `copy`."""

    original: int
    copy: int
    offset: int


def alignments(values: Floats) -> list[Alignment]:
    """Each pair of chains as it stands, and at the offset where its directions agree best.

    A chain is also set against its own past, which a run appended to itself repeats.
    `values` is (chain, draw, variable). The variables that move most often serve as probes.
    """
    chains, draws, _ = values.shape
    moves = np.count_nonzero(_directions(values[:, :_PREVIEW].transpose(2, 0, 1)), axis=(1, 2))
    probes = np.argsort(-moves, kind="stable")[: min(_PROBES, math.ceil(_PROBED_DRAWS / draws))]
    size = fft.next_fast_len(2 * draws, real=True)
    spectra = fft.rfft(_directions(values[..., probes].transpose(0, 2, 1)), size)
    found = []
    for original, copy in combinations_with_replacement(range(chains), 2):
        agreement = fft.irfft(np.sum(spectra[original].conj() * spectra[copy], axis=0), size)
        if original == copy:
            offsets = {MIN_MOVES + int(np.rint(agreement[MIN_MOVES:draws]).argmax())}
        else:
            best = int(np.rint(agreement).argmax())
            offsets = {0, best if best < draws else best - size}
        found += [Alignment(original, copy, offset) for offset in sorted(offsets)]
    return found


def examine(block: Floats, alignments: Sequence[Alignment]) -> Columns:
    """Each chain's most surprising copy, with the `original` chain and the `offset`."""
    variables, chains, draws = block.shape
    directions = _directions(block)
    moves = count_true(directions != 0)
    looks = math.log(math.comb(chains + 1, 2) * draws**2)  # any two chains or one, from any draws
    surprise = np.zeros((variables, chains))
    details = np.zeros((4, variables, chains), dtype=np.intp)
    for original, copy, offset in alignments:
        skipped = max(offset, 0)
        one = directions[:, original, max(-offset, 0) : draws - 1 - skipped]
        other = directions[:, copy, skipped : skipped + one.shape[-1]]
        leads = moves[:, original] <= moves[:, copy]
        for row, start, stop, information in _shared_stretches(one, other, leads):
            if information - looks > surprise[row, copy]:
                surprise[row, copy] = information - looks
                details[:, row, copy] = skipped + start + 1, skipped + stop + 1, original, offset
    first, last, originals, offsets = details
    return {
        "surprise": surprise,
        "first": first,
        "last": last,
        "original": originals,
        "offset": offsets,
    }


def _directions(draws: Floats) -> Directions:
    """1 for a rise, −1 for a fall and 0 for a repeat, along the last axis."""
    before, after = draws[..., :-1], draws[..., 1:]
    return (after > before).view(np.int8) - (after < before).view(np.int8)


def _shared_stretches(
    one: Directions, other: Directions, one_leads: Flags
) -> list[tuple[int, int, int, float]]:
    """The row, start, stop and information of each stretch of at least MIN_MOVES shared moves."""
    moved = one != 0
    moved[~one_leads] = other[~one_leads] != 0
    follows = (one == other) | ~moved
    suspects = np.flatnonzero(has_run(follows, MIN_MOVES))
    if not suspects.size:
        return []
    row, start, stop = runs(follows[suspects])
    moved = moved[suspects]
    so_far = np.cumulative_sum(moved, axis=-1, dtype=np.int32, include_initial=True)
    long = so_far[row, stop] - so_far[row, start] >= MIN_MOVES
    row, start, stop = row[long], start[long], stop[long]
    follower = np.where(one_leads[suspects, None], other[suspects], one[suspects])
    information = _information(follower, moved, row, start, stop)
    return list(zip(suspects[row], start, stop, information, strict=True))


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
