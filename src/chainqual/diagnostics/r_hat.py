"""R-hat in its five forms (Vehtari, Gelman, Simpson, Carpenter and Bürkner 2021)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from chainqual.diagnostics.arguments import Floats, Statistic, check_method
from chainqual.diagnostics.blocks import Columns, map_blocks, map_columns, split, usable
from chainqual.diagnostics.moments import (
    centre_chains,
    mean_square,
    rescale,
    sample_variance,
    scaled_halves,
)
from chainqual.diagnostics.ordering import (
    Ranking,
    evenly_two_valued,
    fold,
    normal_scores,
    rank,
    rank_halves,
    sorted_quantile,
)

MIN_DRAWS_RHAT = 4  # per chain: a half-chain needs two draws to have a variance


@dataclass(frozen=True, eq=False)
class VarianceComponents:
    """The analysis of variance behind R-hat."""

    within: Statistic  # W
    between: Statistic  # B
    pooled: Statistic  # V
    ratio: Statistic  # V/W, which some texts call the Gelman–Rubin statistic


@dataclass(frozen=True, eq=False)
class Variances:
    """The analysis of variance of a block."""

    means: Floats  # (variable, chain), less the variable's first draw
    variances: Floats  # (variable, chain)
    within: Floats
    between: Floats
    pooled: Floats
    ratio: Floats


def rhat(x: ArrayLike, method: str = "rank") -> Statistic:
    """R-hat: how much wider the pooled chains are than a single chain.

    Parameters
    ----------
    x : array_like
        Draws after warm-up, of shape (chain, draw, ...).
    method : {"rank", "bulk", "folded", "split", "classic"}
        "classic" is √(V/W) of the whole chains and "split" that of the half-chains. "bulk" is
        "split" of the normal scores, and "folded" is "bulk" of the distances from the median.
        "rank", the default, is the larger of "bulk" and "folded".

    Returns
    -------
    float or ndarray
        Of the trailing shape. NaN for draws that are constant, not all finite, or fewer than 4
        per chain. Infinite if the chains are stuck at different values.

    Examples
    --------
    >>> round(rhat([[1, 2, 3, 4], [3, 4, 5, 6]], method="classic"), 4)
    1.3964
    """
    check_method(method, _METHODS)
    result: Statistic = map_blocks(lambda block: _METHODS[method](usable(block, MIN_DRAWS_RHAT)), x)
    return result


def variance_components(x: ArrayLike) -> VarianceComponents:
    """W, B, V and V/W of the chains as given, neither split nor ranked.

    Parameters
    ----------
    x : array_like
        Draws after warm-up, of shape (chain, draw, ...).

    Returns
    -------
    VarianceComponents
        `within`, `between`, `pooled` and `ratio`, each a float or an array of the trailing shape.
        A single chain has only `within`.
    """

    def of_block(block: Floats) -> Columns:
        scaled, unit = rescale(block)
        parts = analyse_variance(scaled)
        return {**in_squared_units(parts, unit), "ratio": parts.ratio}

    return VarianceComponents(**map_columns(of_block, x))


def analyse_variance(block: Floats) -> Variances:
    """W, the mean of the chains' variances; B, n times the variance of their means; and V."""
    n = block.shape[-1]
    deviations, means = centre_chains(block)
    variances = mean_square(deviations)
    within = variances.mean(axis=-1)
    between = n * sample_variance(means)
    pooled = (n - 1) / n * within + between / n
    return Variances(means, variances, within, between, pooled, pooled / within)


def in_squared_units(parts: Variances, unit: Floats) -> Columns:
    """W, B and V of draws that were divided by `unit`, on the draws' own scale."""
    return {name: getattr(parts, name) * unit * unit for name in ("within", "between", "pooled")}


def basic_rhat(block: Floats) -> Floats:
    """√(V/W), of values whose squares cannot overflow."""
    return np.sqrt(analyse_variance(block).ratio)


def folded_scores(ranking: Ranking, ordered: Floats) -> Floats:
    """Normal scores of the half-chains' distances from the median of all the draws."""
    scores = normal_scores(fold(ranking, sorted_quantile(ordered, 0.5)))
    scores[evenly_two_valued(ordered)] = 0
    return scores


def larger_rhat(bulk: Floats, folded: Floats) -> Floats:
    """The headline value. Folded R-hat is NaN when all distances are equal, and then yields."""
    return np.fmax(bulk, folded)


def classic_rhat(block: Floats) -> Floats:
    """√(V/W), of draws on any scale."""
    return basic_rhat(rescale(block)[0])


def _rank(block: Floats) -> Floats:
    ranking, ordered = rank_halves(block)
    bulk = basic_rhat(normal_scores(ranking))
    return larger_rhat(bulk, basic_rhat(folded_scores(ranking, ordered)))


_METHODS: dict[str, Callable[[Floats], Floats]] = {
    "rank": _rank,
    "bulk": lambda block: basic_rhat(normal_scores(rank(split(block)))),
    "folded": lambda block: basic_rhat(folded_scores(*rank_halves(block))),
    "split": lambda block: basic_rhat(scaled_halves(block)),
    "classic": classic_rhat,
}
