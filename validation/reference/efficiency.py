"""Effective sample size, Monte Carlo error and E-BFMI (Vehtari et al. 2021; Geyer 1992)."""

import math
from functools import cache
from itertools import accumulate, pairwise

from scipy.special import betaincinv

from .arithmetic import (
    as_lists,
    deviations,
    halves,
    is_assessable,
    is_constant,
    is_two_values_half_each,
    mean,
    mp,
    normal_scores,
    pooled,
    quantile,
    sd,
)
from .mixing import variance_components

SHORTEST_FOR_ESS = 12
ONE_SD_EACH_WAY = (0.1586553, 0.8413447)


def autocovariance(centred, lag):
    """Σ (x[i] − mean)(x[i + lag] − mean) / n."""
    return mp.fdot(zip(centred, centred[lag:], strict=False)) / len(centred)


def autocorrelation(chain, lags):
    """One chain's autocorrelations at lags 0 to `lags`."""
    centred = deviations([float(x) for x in chain])
    at_zero = autocovariance(centred, 0)
    return [float(autocovariance(centred, lag) / at_zero) for lag in range(lags + 1)]


def combined_autocorrelation(chains):
    """The function ρ(t) = 1 − (W − the chains' mean autocovariance at lag t)/V, with ρ(0) = 1."""
    w, _, v = variance_components(chains)
    centred = [deviations(chain) for chain in chains]

    @cache
    def rho(lag):
        return 1 - (w - mean([autocovariance(c, lag) for c in centred])) / v if lag else mp.one

    return rho


def autocorrelation_time(chains):
    """τ = −1 + 2·ΣP(k) + a final term, where P(k) = ρ(2k) + ρ(2k + 1).

    The sum stops before the first pair that is not positive, or that starts within five lags of
    the chain's length, and no pair may exceed an earlier one. The final term is the even lag of
    the pair at which the sum stopped, unless both it and that pair are negative.
    """
    rho = combined_autocorrelation(chains)

    def pair(k):
        return rho(2 * k) + rho(2 * k + 1)

    stop = 0
    while pair(stop) > 0 and 2 * stop < len(chains[0]) - 5:
        stop += 1
    if stop == 0:
        return mp.mpf(2)
    monotone = accumulate(map(pair, range(stop)), min)
    final = 0 if rho(2 * stop) < 0 and pair(stop) < 0 else rho(2 * stop)
    return -1 + 2 * mp.fsum(monotone) + final


def sample_size(half_chains):
    """S/τ, at most S·log10(S)."""
    values = pooled(half_chains)
    if is_constant(values):
        return mp.nan
    return len(values) / max(autocorrelation_time(half_chains), 1 / mp.log10(len(values)))


def squared_deviations(chains):
    centre = mean(pooled(chains))
    return [[(x - centre) ** 2 for x in chain] for chain in chains]


def indicator(chains, probability):
    """x ≤ q, or x < q where the first is true of every draw."""
    q = quantile(pooled(chains), probability)
    if q == max(pooled(chains)):
        return [[int(x < q) for x in chain] for chain in chains]
    return [[int(x <= q) for x in chain] for chain in chains]


def ess_bulk(chains):
    return sample_size(normal_scores(halves(chains)))


def ess_mean(chains):
    return sample_size(halves(chains))


def ess_sd(chains):
    return mp.nan if is_two_values_half_each(chains) else ess_mean(squared_deviations(chains))


def ess_quantile(chains, probability):
    return ess_mean(indicator(chains, probability))


def ess_tail(chains):
    tails = [ess_quantile(chains, 0.05), ess_quantile(chains, 0.95)]
    return mp.nan if any(map(mp.isnan, tails)) else min(tails)


def mcse_mean(chains):
    return sd(pooled(chains)) / mp.sqrt(ess_mean(chains))


def mcse_sd(chains):
    """The delta method: Var(s) ≈ Var(s²)/(4s²), with Var(s²) = (m₄ − m₂²)/ESS."""
    squares = pooled(squared_deviations(chains))
    m2, m4 = mean(squares), mean([square**2 for square in squares])
    return mp.sqrt(abs(m4 - m2**2) / ess_sd(chains) / (4 * m2))


def mcse_quantile(chains, probability):
    """Half the distance between the draws one SD either side of the quantile's position."""
    size = float(ess_quantile(chains, probability))
    if math.isnan(size):
        return mp.nan
    ordered = sorted(pooled(chains))
    # Double precision is enough here, since the beta quantiles only select two draws.
    low, high = betaincinv(size * probability + 1, size * (1 - probability) + 1, ONE_SD_EACH_WAY)
    first = max(math.floor(low * len(ordered)), 1)
    last = math.ceil(high * len(ordered))
    return (mp.mpf(ordered[last - 1]) - ordered[first - 1]) / 2


def _of_assessable(statistic, draws, probability):
    chains = as_lists(draws)
    if not is_assessable(chains, SHORTEST_FOR_ESS):
        return math.nan
    return float(statistic(chains) if probability is None else statistic(chains, probability))


def ess(draws, method="bulk", probability=None):
    forms = {
        "bulk": ess_bulk,
        "tail": ess_tail,
        "mean": ess_mean,
        "sd": ess_sd,
        "quantile": ess_quantile,
    }
    return _of_assessable(forms[method], draws, probability)


def mcse(draws, method="mean", probability=None):
    forms = {"mean": mcse_mean, "sd": mcse_sd, "quantile": mcse_quantile}
    return _of_assessable(forms[method], draws, probability)


def ebfmi(energy):
    """Σ(ΔE)² / Σ(E − Ē)² of one chain (Betancourt 2016)."""
    chain = [float(e) for e in energy]
    if not is_assessable([chain], 2):
        return math.nan
    changes = [mp.mpf(after) - before for before, after in pairwise(chain)]
    return float(mp.fsum(changes, squared=True) / mp.fsum(deviations(chain), squared=True))
