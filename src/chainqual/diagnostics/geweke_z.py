"""Geweke's (1992) comparison of the start of each chain with its end."""

import math

import numpy as np
from numpy.typing import ArrayLike

from chainqual.diagnostics.arguments import Floats
from chainqual.diagnostics.blocks import map_blocks, usable
from chainqual.diagnostics.correlation import autocovariance
from chainqual.diagnostics.geyer import MIN_DRAWS_ESS
from chainqual.diagnostics.moments import centre, rescale


def geweke(x: ArrayLike) -> Floats:
    """Geweke's z, the first 10% of each chain against its last 50%, as coda gives it.

    Parameters
    ----------
    x : array_like
        Draws after warm-up, of shape (chain, draw, ...).

    Returns
    -------
    ndarray
        Of shape (chain, ...). NaN for a constant chain, and for draws that are not all finite or
        fewer than 12 per chain.
    """
    result: Floats = map_blocks(_of_block, x)
    return result


def _of_block(block: Floats) -> Floats:
    scaled, _ = rescale(usable(block, MIN_DRAWS_ESS))
    n = scaled.shape[-1]
    early = scaled[..., : math.ceil(1 + 0.1 * (n - 1))]
    late = scaled[..., (n - 1) // 2 :]
    early_deviations, early_rest = centre(early)
    late_deviations, late_rest = centre(late)
    difference = (early[..., 0] - late[..., 0]) + (early_rest - late_rest)
    variance = variance_of_mean(early_deviations) + variance_of_mean(late_deviations)
    return difference / np.sqrt(variance)


def variance_of_mean(deviations: Floats) -> Floats:
    """The spectral density at zero, over n, of the autoregression with the smallest AIC.

    For order p with coefficients φ and innovation variance σ², that density is
    σ² · n/(n − p − 1) / (1 − Σφ)². A constant window has none.
    """
    n = deviations.shape[-1]
    orders = np.arange(min(n - 1, math.floor(10 * math.log10(n))) + 1)
    covariance = autocovariance(deviations[..., None, :], len(orders))
    partial = _partial_autocorrelations(covariance / covariance[..., :1])
    unexplained = np.cumprod(1 - partial**2, axis=-1)  # σ² as a share of the variance
    gain = np.cumprod(1 - partial, axis=-1)  # 1 − Σφ
    best = np.argmin(n * np.log(unexplained) + 2 * orders, axis=-1, keepdims=True)
    factor = np.take_along_axis(unexplained / (n - orders - 1) / gain**2, best, axis=-1)
    density: Floats = np.where(covariance[..., 0] == 0, 0.0, covariance[..., 0] * factor[..., 0])
    return density


def _partial_autocorrelations(rho: Floats) -> Floats:
    """The last Yule–Walker coefficient of each order, by the Durbin–Levinson recursion."""
    partial = np.zeros_like(rho)
    phi = np.zeros_like(rho)  # phi[..., j] is the coefficient of lag j
    for order in range(1, rho.shape[-1]):
        known, earlier = phi[..., 1:order], rho[..., 1:order]
        last = (rho[..., order] - (known * earlier[..., ::-1]).sum(axis=-1)) / (
            1 - (known * earlier).sum(axis=-1)
        )
        known -= last[..., None] * known[..., ::-1]
        partial[..., order] = phi[..., order] = last
    return partial
