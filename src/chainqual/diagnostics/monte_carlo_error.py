"""Monte Carlo standard errors of the posterior mean, SD and quantiles."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from chainqual.diagnostics.arguments import Floats, Statistic
from chainqual.diagnostics.blocks import pool
from chainqual.diagnostics.effective_size import apply_method, quantile_ess, sd_ess
from chainqual.diagnostics.geyer import basic_ess
from chainqual.diagnostics.moments import Moments, pooled_moments, scaled_halves
from chainqual.diagnostics.ordering import sort_draws

ONE_SD_EITHER_SIDE = (0.1586553, 0.8413447)  # Φ(−1) and Φ(1), to the digits that posterior uses


def mcse(x: ArrayLike, method: str = "mean", prob: float | None = None) -> Statistic:
    """Monte Carlo standard error: how far an estimate would move with another seed.

    Parameters
    ----------
    x : array_like
        Draws after warm-up, of shape (chain, draw, ...).
    method : {"mean", "sd", "quantile"}
        The estimate whose error is wanted.
    prob : float, optional
        The quantile's probability, for method "quantile" only.

    Returns
    -------
    float or ndarray
        Of the trailing shape, in the units of the draws. NaN wherever the matching `ess` is.
    """
    methods: dict[str, Callable[[Floats], Floats]] = {
        "mean": lambda block: mean_mcse(pooled_moments(block), basic_ess(scaled_halves(block))),
        "sd": lambda block: sd_mcse(pooled_moments(block), sort_draws(block)),
    }
    return apply_method(x, method, prob, methods, _quantile)


def mean_mcse(moments: Moments, size: Floats) -> Floats:
    """SD / √ESS."""
    return moments.sd / np.sqrt(size)


def sd_mcse(moments: Moments, ordered: Floats) -> Floats:
    """By the delta method: Var(SD) = Var(d²) / ESS / (4·mean(d²)), for deviations d."""
    squares = pool(np.square(moments.deviations))
    variance: Floats = squares.var(axis=-1) / sd_ess(moments, ordered) / (4 * squares.mean(axis=-1))
    return np.sqrt(variance) * moments.unit


def _quantile(block: Floats, ordered: Floats, prob: float) -> Floats:
    """Half the distance between the order statistics one SD of a beta distribution either side."""
    size = quantile_ess(block, ordered, prob)
    known = np.flatnonzero(~np.isnan(size))
    a, b = size[known] * prob + 1, size[known] * (1 - prob) + 1
    low, high = (betaincinv(a, b, level) * ordered.shape[-1] for level in ONE_SD_EITHER_SIDE)
    lower = ordered[known, np.maximum(np.floor(low), 1).astype(int) - 1]
    upper = ordered[known, np.ceil(high).astype(int) - 1]
    error = np.full_like(size, np.nan)
    error[known] = upper / 2 - lower / 2
    return error
