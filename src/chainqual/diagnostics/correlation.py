"""Autocovariance, by the fast Fourier transform."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from chainqual.diagnostics.arguments import Floats, checked_count
from chainqual.diagnostics.blocks import map_blocks, usable
from chainqual.diagnostics.moments import centre, rescale


def autocorrelation(x: ArrayLike, lags: int) -> Floats:
    """Each chain's autocorrelation about its own mean, as R's `acf` gives it.

    Parameters
    ----------
    x : array_like
        Draws of shape (chain, draw, ...).
    lags : int
        The last lag wanted. Chains of n draws have none beyond n − 1.

    Returns
    -------
    ndarray
        Of shape (chain, lag, ...), from lag 0. NaN for a constant chain.
    """
    last = checked_count("lags", lags, 0)

    def of_block(block: Floats) -> Floats:
        deviations, _ = centre(rescale(usable(block, 1))[0])
        covariance = autocovariance(deviations[..., None, :], min(last + 1, block.shape[-1]))
        return covariance / covariance[..., :1]

    result: Floats = map_blocks(of_block, x)
    return result


def autocovariance(deviations: Floats, lags: int) -> Floats:
    """Σ d[i]·d[i + t] / n for t < `lags`, averaged over chains: (..., chain, draw) to (..., lag).

    Padding with zeros keeps the lags wanted from wrapping round. The transform is linear, so the
    chains' power spectra are added first and inverted once.
    """
    chains, draws = deviations.shape[-2:]
    size = fft.next_fast_len(draws + lags, real=True)
    parts = fft.rfft(deviations, size).view(np.float64)  # real and imaginary in turn
    squares = np.square(parts, out=parts).sum(axis=-2)
    power = squares[..., ::2] + squares[..., 1::2]
    covariance: Floats = fft.irfft(power, size)[..., :lags] / (chains * draws)
    return covariance
