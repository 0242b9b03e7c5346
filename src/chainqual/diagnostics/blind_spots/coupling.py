"""Chains that share random numbers: their steps rise and fall together, or opposite each other.

The products of two chains' directions are summed. The same sum with one chain rotated in time shows
what independent chains give, with whatever zigzag, trend or period these have.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy import fft
from numpy.typing import NDArray
from scipy import special

from chainqual.diagnostics.arguments import Flags, Floats, Indices
from chainqual.diagnostics.blind_spots.steps import Directions, directions
from chainqual.diagnostics.blocks import in_blocks, map_columns, on_threads

_NOTABLE = 3  # standard errors; a smaller sum is common, and not worth rotating
_SCOPES = 4  # one variable or all, in one pair of chains or all

Series = NDArray[np.signedinteger]  # (test, series, step)


@dataclass(frozen=True, eq=False)
class Coupling:
    """How surprising it is, in a run of this size, that chains move so much alike."""

    surprise: float
    by_variable: Floats  # the surprise of each variable alone
    pairs: Indices  # (pair, 2): chains that are at least half as alike as the most alike


def within(*parts: Floats) -> Coupling:
    """The coupling of one fit's chains. Each part is (chain, draw, variable), and finite."""
    steps, chains = np.concatenate(list(map(_steps, parts))), len(parts[0])
    # Each chain against the sum of the earlier ones takes in every pair once.
    earlier = np.zeros(steps.shape, np.min_scalar_type(-chains))
    for chain in range(1, chains):
        earlier[:, chain] = earlier[:, chain - 1] + steps[:, chain - 1]
    return _coupling(steps, steps, ~np.tri(chains, dtype=np.bool_), earlier)


def between(one: Floats, other: Floats) -> Coupling:
    """The coupling of two fits of equal shape, each variable with the one in the same place.

    Every chain of one is set against every chain of the other, and the chains of equal number
    are also taken together. Each pair names a chain of `one` first.
    """
    steps = _steps(other)
    return _coupling(_steps(one), steps, np.ones((len(one), len(one)), dtype=np.bool_), steps)


def _steps(values: Floats) -> Directions:
    steps: Directions = map_columns(lambda x: {"steps": directions(x)}, values, large=True)["steps"]
    return steps.transpose(2, 0, 1)


def _coupling(one: Directions, other: Directions, compared: Flags, partners: Series) -> Coupling:
    """The directions are (variable, chain, step). `partners` faces all chains of `one` at once."""
    variables, chains, steps = one.shape
    pairs = np.argwhere(compared)
    log_pairs = math.log(len(pairs))

    def examine(part: slice) -> tuple[Floats, Floats]:
        ours, theirs = one[part], other[part]
        agreement = _agreement(ours, theirs)[:, compared]
        every, (first, second) = np.arange(len(ours)), pairs[np.abs(agreement).argmax(axis=-1)].T
        in_one_pair = _surprise(ours[every, first, None], theirs[every, second, None]) - log_pairs
        return agreement.sum(axis=0), np.maximum(in_one_pair, _surprise(ours, partners[part]))

    sums, alone = zip(*on_threads(examine, in_blocks(variables, chains * steps, True)), strict=True)
    pooled, by_variable = np.sum(sums, axis=0), np.hstack(alone) - math.log(_SCOPES * variables)
    pooled_first, pooled_second = pairs[np.abs(pooled).argmax()]
    in_all_variables = max(
        _surprise(one[None, :, pooled_first], other[None, :, pooled_second])[0] - log_pairs,
        _surprise(one.reshape(1, -1, steps), partners.reshape(1, -1, steps))[0],
    ) - math.log(_SCOPES)

    worst = by_variable.argmax(axis=0, keepdims=True)
    if by_variable[worst] > in_all_variables:
        pooled = _agreement(one[worst], other[worst])[0, compared]
    return Coupling(
        surprise=float(max(in_all_variables, by_variable.max(), 0)),
        by_variable=np.maximum(by_variable, 0),
        pairs=pairs[2 * np.abs(pooled) >= np.abs(pooled).max()],
    )


def _agreement(one: Directions, other: Directions) -> Floats:
    """(variable, chain, chain): the covariance of the directions, times their number squared.

    The sums are whole numbers, so the matrix product is exact on every machine.
    """
    left, right = one.astype(np.float32), other.astype(np.float32)
    totals = left.sum(axis=-1)[..., None].astype(np.float64) * right.sum(axis=-1)[:, None]
    agreement: Floats = one.shape[-1] * (left @ right.mT).astype(np.float64) - totals
    return agreement


def _surprise(one: Series, other: Series) -> Floats:
    """−ln of the chance of a sum of products so far from its mean over all rotations.

    Its variance is that over the rotations or, if greater, that between batches of steps, which
    keeps a few rare events or a shared start from passing for a steady agreement.
    """
    tests, series, steps = one.shape
    products = np.einsum("tsn,tsn->tn", one, other, dtype=np.int32)
    totals = one.sum(axis=-1, dtype=np.int32), other.sum(axis=-1, dtype=np.int32)
    excess = products.sum(axis=-1) - np.multiply(*totals, dtype=np.int64).sum(axis=-1) / steps
    batches = math.isqrt(steps)
    sums = np.add.reduceat(products, steps * np.arange(batches) // batches, axis=-1, dtype=np.int64)
    variance = batches * sums.var(axis=-1, ddof=1)

    surprise = np.zeros(tests)
    for test in np.flatnonzero(excess**2 > _NOTABLE**2 * variance):
        spectrum = np.zeros(steps // 2 + 1, dtype=np.complex128)
        for part in in_blocks(series, steps):
            spectrum += (fft.rfft(one[test, part]).conj() * fft.rfft(other[test, part])).sum(axis=0)
        rotated = np.rint(fft.irfft(spectrum, steps))
        z = abs(excess[test]) / math.sqrt(max(rotated.var(), variance[test]))
        surprise[test] = -math.log(2) - special.log_ndtr(-z)
    return surprise
