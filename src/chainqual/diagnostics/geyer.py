"""The MCMC ESS of given chains, by Geyer's (1992) initial positive and monotone sequences."""

import numpy as np

from chainqual.diagnostics.arguments import Flags, Floats
from chainqual.diagnostics.blocks import Chains
from chainqual.diagnostics.correlation import autocovariance
from chainqual.diagnostics.moments import centred, sample_variance

MIN_DRAWS_ESS = 12  # per chain: shorter half-chains end the sequence at its first pair


def basic_ess(halves: Chains) -> Floats:
    """S/τ, equation 12, of half-chains of at least six values whose squares cannot overflow."""
    _, chains, n = halves.values.shape
    deviations, means = centred(halves)
    spread = sample_variance(means)
    all_pairs = n // 2 - 1
    # Most sequences end early, and few lags need a transform of little over half the length.
    few_pairs = min(all_pairs, 8 + n // 20)
    time, ended = autocorrelation_time(_correlations(deviations, spread, few_pairs))
    if not ended.all():
        rest = _correlations(deviations[~ended], spread[~ended], all_pairs)
        time[~ended], _ = autocorrelation_time(rest)
    count = chains * n
    size: Floats = np.where(time * ess_cap(count) < count, ess_cap(count), count / time)
    return size


def ess_cap(count: int) -> float:
    """S·log10(S): the most that S antithetic draws are credited with."""
    return float(count * np.log10(count))


def _correlations(deviations: Floats, spread: Floats, pairs: int) -> Floats:
    """ρ(t) = 1 − (W − mean autocovariance at lag t) / V, equation 10. `spread` is B/n."""
    n = deviations.shape[-1]
    covariance = autocovariance(deviations, 2 * pairs)
    within = covariance[:, :1] * n / (n - 1)
    pooled = covariance[:, :1] + spread[:, None]
    rho: Floats = 1 - (within - covariance) / pooled
    rho[:, 0] = 1
    return rho


def autocorrelation_time(rho: Floats) -> tuple[Floats, Flags]:
    """τ from an even number of lags, and whether the sequence ended before the lags did.

    The sums P(k) = ρ(2k) + ρ(2k + 1) are made non-increasing and added up to, but without, the
    first that is not positive, or else the last: τ = −1 + 2·ΣP(k) + ρ(2K). That is equation 13
    with a final term, as in posterior, which is left out if both it and its pair are negative.
    """
    pairs = rho[:, ::2] + rho[:, 1::2]
    positive = pairs > 0
    ended = ~np.all(positive, axis=-1)
    positive[:, -1] = False
    rows, stop = np.arange(len(rho)), positive.argmin(axis=-1)
    totals = np.minimum.accumulate(pairs, axis=-1).cumsum(axis=-1)
    final = rho[rows, 2 * stop]
    final = np.where(pairs[rows, stop] < 0, np.maximum(final, 0), final)
    time = -1 + 2 * totals[rows, stop - 1] + final
    return np.where(pairs[:, 0] <= 0, 2.0, time), ended
