"""MCMC effective sample size, in the forms of Vehtari and others (2021)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from chainqual.diagnostics.arguments import (
    Floats,
    Statistic,
    check_method,
    checked_probability,
    refuse_probability,
)
from chainqual.diagnostics.blocks import map_blocks, split, usable
from chainqual.diagnostics.geyer import MIN_DRAWS_ESS, basic_ess
from chainqual.diagnostics.moments import Moments, pooled_moments, scaled_halves
from chainqual.diagnostics.ordering import (
    evenly_two_valued,
    normal_scores,
    rank,
    sort_draws,
    sorted_quantile,
)


def ess(x: ArrayLike, method: str = "bulk", prob: float | None = None) -> Statistic:
    """MCMC effective sample size: the number of independent draws that would be as precise.

    Parameters
    ----------
    x : array_like
        Draws after warm-up, of shape (chain, draw, ...).
    method : {"bulk", "tail", "mean", "sd", "quantile"}
        "bulk", the default, is the ESS of the normal scores; "mean" of the draws; "sd" of their
        squared deviations; "quantile" of the indicator x ≤ q. "tail" is the smaller of the
        quantile ESS at 5% and at 95%.
    prob : float, optional
        The quantile's probability, for method "quantile" only.

    Returns
    -------
    float or ndarray
        Of the trailing shape. NaN for draws that are constant, not all finite, or fewer than 12
        per chain.
    """
    methods: dict[str, Callable[[Floats], Floats]] = {
        "bulk": lambda block: basic_ess(normal_scores(rank(split(block)))),
        "tail": lambda block: tail_ess(block, sort_draws(block)),
        "mean": lambda block: basic_ess(scaled_halves(block)),
        "sd": lambda block: sd_ess(pooled_moments(block), sort_draws(block)),
    }
    return apply_method(x, method, prob, methods, quantile_ess)


def apply_method(
    x: ArrayLike,
    method: str,
    prob: float | None,
    methods: dict[str, Callable[[Floats], Floats]],
    of_quantile: Callable[[Floats, Floats, float], Floats],
) -> Statistic:
    """Check the arguments of `ess` or `mcse`, and apply the chosen method to every variable."""
    check_method(method, [*methods, "quantile"])
    if method == "quantile":
        level = checked_probability(prob)
        methods = {method: lambda block: of_quantile(block, sort_draws(block), level)}
    else:
        refuse_probability(prob, method)
    result: Statistic = map_blocks(lambda block: methods[method](usable(block, MIN_DRAWS_ESS)), x)
    return result


def sd_ess(moments: Moments, ordered: Floats) -> Floats:
    """The ESS of the squared deviations from the mean."""
    size = basic_ess(split(np.square(moments.deviations)))
    return np.where(evenly_two_valued(ordered), np.nan, size)


def quantile_ess(block: Floats, ordered: Floats, prob: float) -> Floats:
    """The ESS of x ≤ q or, where that is always true, of x < q."""
    halves = split(block)
    limit = sorted_quantile(ordered, prob)[:, None, None]
    below = halves <= limit
    always = below.all(axis=(1, 2))
    below[always] = halves[always] < limit[always]
    return basic_ess(below.astype(np.float64))


def tail_ess(block: Floats, ordered: Floats) -> Floats:
    """The smaller of the ESS at the 5% and 95% quantiles."""
    return np.minimum(quantile_ess(block, ordered, 0.05), quantile_ess(block, ordered, 0.95))
