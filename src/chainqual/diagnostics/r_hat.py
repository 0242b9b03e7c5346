"""R-hat in its five forms (Vehtari, Gelman, Simpson, Carpenter and Bürkner 2021)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from chainqual.diagnostics.arguments import Floats, Statistic, check_method
from chainqual.diagnostics.blocks import Chains, Columns, map_chains, map_columns, once
from chainqual.diagnostics.moments import centred, mean_square, rescale, rescaled, sample_variance
from chainqual.diagnostics.transforms import fold, rank_normalise, split

MIN_DRAWS_RHAT = 4  # per chain: a half-chain needs two draws to have a variance


def classic_rhat(x: Chains) -> Floats:
    return basic_rhat(rescaled(x))


def split_rhat(x: Chains) -> Floats:
    return basic_rhat(rescaled(split(x)))


@once
def bulk_rhat(x: Chains) -> Floats:
    return basic_rhat(rank_normalise(split(x)))


@once
def folded_rhat(x: Chains) -> Floats:
    return basic_rhat(rank_normalise(fold(split(x), about=x)))


def headline_rhat(x: Chains) -> Floats:
    """Folded R-hat is NaN when all distances are equal, and then yields."""
    return np.fmax(folded_rhat(x), bulk_rhat(x))  # in this order, less is in memory at once


def basic_rhat(x: Chains) -> Floats:
    """√(V/W), equation 4."""
    return np.sqrt(analyse_variance(x).ratio)


_METHODS = {
    "rank": headline_rhat,
    "bulk": bulk_rhat,
    "folded": folded_rhat,
    "split": split_rhat,
    "classic": classic_rhat,
}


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
    return map_chains(_METHODS[method], x, MIN_DRAWS_RHAT)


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
        parts = analyse_variance(Chains(scaled))
        return {**in_squared_units(parts, unit), "ratio": parts.ratio}

    return VarianceComponents(**map_columns(of_block, x))


def analyse_variance(x: Chains) -> Variances:
    """W, the mean of the chains' variances; B, n times the variance of their means; and V."""
    _, m, n = x.values.shape
    deviations, means = centred(x)
    variances = mean_square(deviations)
    within = variances.sum(axis=-1) / m  # equation 2
    between = n * sample_variance(means)  # equation 1
    pooled = (n - 1) / n * within + between / n  # equation 3
    return Variances(means, variances, within, between, pooled, pooled / within)


def in_squared_units(parts: Variances, unit: Floats) -> Columns:
    """W, B and V of draws that were divided by `unit`, on the draws' own scale."""
    return {name: getattr(parts, name) * unit * unit for name in ("within", "between", "pooled")}
