"""The steps that come before a kernel: fold, split and rank-normalise."""

from functools import lru_cache

import numpy as np
from scipy.special import ndtri

from chainqual.diagnostics.arguments import Flags, Floats
from chainqual.diagnostics.blocks import Chains, once
from chainqual.diagnostics.ordering import Sorting, possible_ranks, sort_draws, sorted_quantile


@once
def split(x: Chains) -> Chains:
    """The half-chains, in the order 1a, 1b, 2a, ... An odd chain loses its middle draw."""
    variables, chains, draws = x.values.shape
    kept, half = x.values, draws // 2
    if draws % 2:
        kept = np.concatenate([kept[..., :half], kept[..., half + 1 :]], axis=-1)
    return Chains(kept.reshape(variables, 2 * chains, half))


def fold(x: Chains) -> Chains:
    """abs(x − median), equation 15."""
    distances = x.values - sorted_quantile(ordered(x), 0.5)[:, None, None]
    distances[evenly_two_valued(x)] = 0
    return Chains(np.abs(distances, out=distances))


@once
def rank_normalise(x: Chains) -> Chains:
    """The normal score of each draw's rank among all the chains."""
    sorting = _sorting(x)
    return Chains(sorting.by_rank(_normal_scores(sorting.shape[-1])))


@lru_cache(maxsize=1)
def _normal_scores(count: int) -> Floats:
    """z = Φ⁻¹((r − 3/8) / (S + 1/4)), equation 14.

    The paper first printed S − 1/4, which its authors have since corrected. Only S + 1/4 gives
    ranks r and S + 1 − r opposite scores.
    """
    return ndtri((possible_ranks(count) - 3 / 8) / (count + 1 / 4))


@once
def ordered(x: Chains) -> Floats | Sorting:
    """Each variable's pooled draws in ascending order: (variable, draw)."""
    if x.values.shape[-1] % 2 == 0 and _sorting in split(x).known:
        return _sorting(split(x))
    return sort_draws(x.values)


@once
def _sorting(x: Chains) -> Sorting:
    return Sorting(x.values)


def evenly_two_valued(x: Chains) -> Flags:
    """Whether half the draws are the minimum and half the maximum.

    All then lie equally far from the centre, and only rounding would tell them apart.
    """
    draws = ordered(x)
    middle = (draws.shape[-1] - 1) // 2
    even: Flags = (draws[:, middle] == draws[:, 0]) & (draws[:, ~middle] == draws[:, -1])
    return even
