"""A stuck chain: a hold, or run of equal draws, far longer than the variable's other holds.

A sampler's chance of moving depends on where it stands, so holding times can be heavy-tailed.
The longest are fitted by a Lomax law, which is a mixture of exponential ones.
"""

import math
from collections.abc import Iterator

import numpy as np

from chainqual.diagnostics.arguments import Flags, Floats, Indices
from chainqual.diagnostics.blind_spots.runs import has_run
from chainqual.diagnostics.blocks import Columns

_SHORTEST = 10  # draws; see `shortest_hold`
_FITTED = 400  # longest holds to which the law is fitted
_SUSPECTS = 16  # longest holds set aside in turn, so that stuck stretches cannot mask each other
_COMMON = 30  # holds at one value that make it a class of its own
_SCALES = 2.0 ** (np.arange(-18, 22) / 3)  # the prior: Lomax scales, in median excesses


def shortest_hold(draws: int) -> int:
    """The shortest hold that matters: one of √n draws doubles the variance of its chain's mean."""
    return max(_SHORTEST, math.isqrt(draws))


def examine(block: Floats) -> Columns:
    """Each chain's most surprising hold, the `usual` longest hold, and the chain's `repeats`."""
    variables, chains, draws = block.shape
    repeated = block[..., 1:] == block[..., :-1]
    shortest = shortest_hold(draws)
    surprise = np.zeros((variables, chains))
    details = np.zeros((3, variables, chains), dtype=np.intp)
    moves = ~repeated.all(axis=(1, 2))
    for row in np.flatnonzero(moves & has_run(repeated, shortest - 1).any(axis=-1)):
        starts = np.flatnonzero(np.insert(~repeated[row], 0, True, axis=-1))
        lengths = np.diff(starts, append=chains * draws)
        for alike in _classes(block[row].flat[starts], lengths, shortest):
            longest = np.flatnonzero(alike)[np.argsort(-lengths[alike], kind="stable")[:_FITTED]]
            outliers, amount = _outliers(lengths[longest], shortest)
            for hold in longest[:outliers]:
                chain, start = divmod(starts[hold], draws)
                if amount > surprise[row, chain]:
                    surprise[row, chain] = amount
                    usual = lengths[longest[outliers]]
                    details[:, row, chain] = start + 1, start + lengths[hold], usual
    return {
        "surprise": surprise,
        **dict(zip(("first", "last", "usual"), details, strict=True)),
        "repeats": np.count_nonzero(repeated, axis=-1),
    }


def _classes(values: Floats, lengths: Indices, shortest: int) -> Iterator[Flags]:
    """Holds that may be compared: those at each favoured value, and then all the others.

    A value is favoured, like the zero of a rare event, if it is held often, or if its other holds
    are also long. Only a value with a hold that matters needs a class.
    """
    others = np.ones(len(values), dtype=np.bool_)
    distinct, counts = np.unique_counts(values)
    for value in np.intersect1d(values[lengths >= shortest], distinct[counts > 1]):
        alike = values == value
        held = np.sort(lengths[alike])
        if len(held) >= _COMMON or held[:-1].mean() >= 2 * np.median(lengths[~alike]):
            others &= ~alike
            yield alike
    yield others


def _outliers(lengths: Indices, shortest: int) -> tuple[int, float]:
    """How many of these descending lengths stand most clearly apart, and their surprise."""
    suspects = min(np.count_nonzero(lengths >= shortest), _SUSPECTS, len(lengths) - 1)
    if suspects < 1:
        return 0, 0.0
    surprise = -_log_chance(lengths - lengths[-1] + 0.5, suspects) - math.log(len(lengths))
    return int(surprise.argmax()) + 1, float(surprise.max())


def _log_chance(excess: Floats, suspects: int) -> Floats:
    """ln P(as long as each of the first `suspects`), predicted from the excesses that follow it.

    For the law P(X > x) = (1 + x/b)^−a, let T = Σ ln(1 + x/b) over r excesses. With a integrated
    out, the likelihood of b is (b·T)^−r·e^−T, and the chance of x is (1 + ln(1 + x/b)/T)^−r.
    """
    scales = _SCALES[:, None] * excess[len(excess) // 2]
    terms = np.log1p(excess / scales)
    totals = terms.sum(axis=-1, keepdims=True) - terms[:, :suspects].cumsum(axis=-1)
    counts = len(excess) - 1 - np.arange(suspects)
    likelihood = -counts * np.log(scales * totals) - totals
    chance = -counts * np.log1p(terms[:, :suspects] / totals)
    averaged: Floats = np.logaddexp.reduce(likelihood + chance) - np.logaddexp.reduce(likelihood)
    return averaged
