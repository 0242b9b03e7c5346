"""The steps that come before a kernel: fold, split and rank-normalise."""

from functools import lru_cache

import numpy as np
from scipy.special import ndtri

from chainqual.diagnostics.arguments import Flags, Floats
from chainqual.diagnostics.blocks import Chains, once
from chainqual.diagnostics.ordering import (
    Sorting,
    possible_ranks,
    sort_draws,
    sort_with_places,
    sorted_quantile,
)


@once
def split(x: Chains) -> Chains:
    """The half-chains, in the order 1a, 1b, 2a, ... An odd chain loses its middle draw."""
    variables, chains, draws = x.values.shape
    kept, half = x.values, draws // 2
    if draws % 2:
        kept = np.concatenate([kept[..., :half], kept[..., half + 1 :]], axis=-1)
    return Chains(kept.reshape(variables, 2 * chains, half))


def fold(halves: Chains, about: Chains) -> Sorting:
    """abs(x − median), equation 15, with the median of the whole chains. Sorted, to be ranked."""
    folded = _sorting(halves).by_distance(sorted_quantile(ordered(about), 0.5))
    folded.values[evenly_two_valued(about)] = 0
    return folded


@once
def rank_normalise(x: Chains | Sorting) -> Chains:
    """The normal score of each draw's rank among all the chains."""
    sorting = _sorting(x) if isinstance(x, Chains) else x
    return Chains(sorting.by_rank(_normal_scores(sorting.values.shape[-1])))


@lru_cache(maxsize=1)
def _normal_scores(count: int) -> Floats:
    """z = Φ⁻¹((r − 3/8) / (S + 1/4)), equation 14.

    The paper first printed S − 1/4, which its authors have since corrected. Only S + 1/4 gives
    ranks r and S + 1 − r opposite scores.
    """
    return ndtri((possible_ranks(count) - 3 / 8) / (count + 1 / 4))


@once
def ordered(x: Chains) -> Floats:
    """Each variable's pooled draws in ascending order: (variable, draw)."""
    if x.values.shape[-1] % 2 == 0 and _sorting in split(x).known:
        return _sorting(split(x)).values
    return sort_draws(x.values)


@once
def _sorting(x: Chains) -> Sorting:
    return sort_with_places(x.values)


def evenly_two_valued(x: Chains) -> Flags:
    """Whether half the draws are the minimum and half the maximum.

    All then lie equally far from the centre, and only rounding would tell them apart.
    """
    draws = ordered(x)
    middle = (draws.shape[-1] - 1) // 2
    even: Flags = (draws[:, middle] == draws[:, 0]) & (draws[:, ~middle] == draws[:, -1])
    return even
