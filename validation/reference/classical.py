"""The supplementary diagnostics: Gelman–Rubin, Geweke and the stable R-hat."""

import math
from fractions import Fraction

from scipy.special import fdtri

from .arithmetic import (
    as_lists,
    covariance,
    deviations,
    is_assessable,
    is_constant,
    mean,
    mp,
    pooled,
    variance,
)
from .efficiency import SHORTEST_FOR_ESS, autocovariance
from .mixing import SHORTEST_FOR_RHAT, divide, variance_components


def f_quantile(probability, df1, df2):
    """Solve P(F ≤ x) = probability. With df2 infinite, df1·F is chi-squared."""

    def distribution(x):
        if mp.isinf(df2):
            return mp.gammainc(df1 / 2, 0, df1 * x / 2, regularized=True)
        return mp.betainc(df1 / 2, df2 / 2, 0, df1 * x / (df1 * x + df2), regularized=True)

    start = float(fdtri(df1, min(float(df2), 1e8), probability))
    return mp.findroot(lambda x: distribution(x) - probability, (start, 1.001 * start), tol=1e-40)


def gelman_rubin(draws):
    """The estimate and its upper 97.5% limit (Gelman and Rubin 1992; Brooks and Gelman 1998)."""
    chains = as_lists(draws)
    m, n = len(chains), len(chains[0])
    if m < 2 or not is_assessable(chains, SHORTEST_FOR_RHAT):
        return math.nan, math.nan
    w, b, _ = variance_components(chains)
    if w == 0:
        return math.inf, math.inf
    s2 = [variance(chain) for chain in chains]
    squared_offsets = [d**2 for d in deviations([mean(chain) for chain in chains])]
    of_w, of_b = mp.mpf(n - 1) / n, mp.mpf(m + 1) / (m * n)

    v = of_w * w + of_b * b
    var_w = variance(s2) / m
    var_b = 2 * b**2 / (m - 1)
    cov_wb = n * covariance(s2, squared_offsets) / m
    var_v = of_w**2 * var_w + of_b**2 * var_b + 2 * of_w * of_b * cov_wb
    d = divide(2 * v**2, var_v)
    correction = 1 + 2 / (d + 1)  # (d + 3)/(d + 1), written so that d may be infinite

    f = f_quantile(0.975, m - 1, divide(2 * w**2, var_w))
    estimate = mp.sqrt(correction * (of_w + of_b * b / w))
    upper = mp.sqrt(correction * (of_w + f * of_b * b / w))
    return float(estimate), float(upper)


def yule_walker_fits(values):
    """Yield (coefficients, innovation variance) of AR(0), AR(1), ..., by Durbin's recursion."""
    n, centred = len(values), deviations(values)
    highest_order = min(n - 1, math.floor(10 * math.log10(n)))
    gamma = [autocovariance(centred, lag) for lag in range(highest_order + 1)]
    phi, innovation = [], gamma[0]
    yield phi, innovation
    for order in range(1, highest_order + 1):
        partial = (gamma[order] - mp.fdot(phi, gamma[order - 1 : 0 : -1])) / innovation
        phi = [*(a - partial * b for a, b in zip(phi, reversed(phi), strict=True)), partial]
        innovation *= 1 - partial**2
        yield phi, innovation


def spectrum_at_zero(values):
    """σ²/(1 − Σφ)² of the autoregression with the least AIC."""
    if is_constant(values):
        return mp.zero
    n = len(values)
    phi, innovation = min(
        yule_walker_fits(values), key=lambda fit: n * mp.log(fit[1]) + 2 * len(fit[0])
    )
    return divide(innovation * n, n - len(phi) - 1) / (1 - mp.fsum(phi)) ** 2


def geweke(chain):
    """z for the first 10% of one chain against its last 50% (Geweke 1992)."""
    values = [float(x) for x in chain]
    if not is_assessable([values], SHORTEST_FOR_ESS):
        return math.nan
    steps = len(values) - 1
    early = values[: math.ceil(Fraction(steps, 10)) + 1]
    late = values[steps // 2 :]
    error = mp.sqrt(sum(spectrum_at_zero(window) / len(window) for window in (early, late)))
    return float(divide(mean(early) - mean(late), error))


def whole_batches(chains, size):
    """Drop the first draws of each chain, so that the rest divides into batches."""
    return [chain[len(chain) % size :] for chain in chains]


def batch_variance(chains, size):
    """T(b) = b/(am − 1) · Σ(batch mean − grand mean)²."""
    values = pooled(whole_batches(chains, size))
    return size * variance([mean(values[i : i + size]) for i in range(0, len(values), size)])


def stable_rhat(draws, batch_size=None):
    """The stable R-hat and its ESS (Vats and Knudson 2021)."""
    chains = as_lists(draws)
    if not is_assessable(chains, SHORTEST_FOR_RHAT):
        return math.nan, math.nan
    b = batch_size or math.isqrt(len(chains[0]))
    chains = whole_batches(chains, b)
    m, n = len(chains), len(chains[0])
    w = mean([variance(chain) for chain in chains])
    t = batch_variance(chains, b)
    if b >= 6 and (lugsail := 2 * t - batch_variance(chains, b // 3)) > 0:
        t = lugsail
    ess = divide(m * n * w, t) if len(draws[0]) >= SHORTEST_FOR_ESS else mp.nan
    return float(mp.sqrt(mp.mpf(n - 1) / n + divide(t, n * w))), float(ess)
