"""The SAP appendix's simulation, repeated from its description with the public statistics."""

import math
from functools import cache

import numpy as np
from scipy import optimize, stats

import chainqual as cq

SEED = 2021
RUNS, RUNS_OF_FAULT, RUNS_OF_RULE = 1000, 200, 100
AUTOCORRELATIONS, MODERATE = (0, 0.3, 0.5, 0.7, 0.8, 0.9), 0.5
KEYS = ("rhat_max", "ess_bulk_min", "ess_tail_min", "mcse_ratio_max")
Z = stats.norm.ppf(0.995)


def efficiency(rho):
    return (1 - rho) / (1 + rho)


def runs_of(size, rho, runs):
    """As (chain, draw, run)."""
    x = np.random.Generator(np.random.PCG64(SEED)).standard_normal((runs, *size)).transpose(1, 2, 0)
    for draw in range(1, size[1]):
        x[:, draw] = rho * x[:, draw - 1] + math.sqrt(1 - rho**2) * x[:, draw]
    return x


@cache
def statistics(size, rho, flaw=None, amount=0):
    """Of each run, by the key of its limit."""
    x = runs_of(size, rho, RUNS_OF_FAULT if flaw else RUNS)
    part = x[-1] if len(x) > 1 else x[0, size[1] // 2 :]
    part *= amount if flaw == "spread" else 1
    part += amount * (flaw == "shift")
    x += np.linspace(-0.5, 0.5, size[1])[:, None] * amount * (flaw == "drift")
    bulk, tail, mean = (cq.ess(x, method=method) for method in ("bulk", "tail", "mean"))
    return dict(zip(KEYS, (cq.rhat(x), bulk, tail, mean**-0.5), strict=True))


def failures(found, limits):
    """For each limit, which runs fail it."""
    return {
        key: ~(found[key] >= limit if key.endswith("min") else found[key] <= limit)
        for key, limit in limits.items()
    }


def rate(found, limits):
    """The share of runs that fail any limit, and its exact 95% interval."""
    failed = np.any(list(failures(found, limits).values()), axis=0)
    hits, misses = failed.sum(), (~failed).sum()
    lower = stats.beta.ppf(0.025, hits, misses + 1) if hits else 0
    return np.array(
        [failed.mean(), lower, stats.beta.ppf(0.975, hits + 1, misses) if misses else 1]
    )


@cache
def event_sizes(size, rho, threshold):
    """The quartiles of the ESS of an event whose true probability is the threshold."""
    x = runs_of(size, rho, RUNS_OF_RULE)
    sizes = cq.ess(1.0 * (x < stats.norm.ppf(threshold)), method="mean")
    return np.quantile(
        np.where(np.isnan(sizes), cq.ess(x, method="tail"), sizes), [0.25, 0.5, 0.75]
    )


def unresolved(threshold, size):
    reach = Z * math.sqrt(threshold * (1 - threshold) / size)
    return max(0, threshold - reach), min(1, threshold + reach)


def size_for(threshold, tolerance):
    """At which Wilson's interval about the threshold has that half-width."""

    def excess(n):
        return Z * math.sqrt(n * threshold * (1 - threshold) + Z**2 / 4) / (n + Z**2) - tolerance

    return optimize.brentq(excess, 1, 1e12)


def ample_for_limit(key, limit, chains, quantities):
    if key != "rhat_max":
        return 2 * (limit if key.endswith("min") else limit**-2)
    degrees = 2 * chains - 1
    return stats.chi2.isf(0.025 / quantities, degrees) / degrees * 2 * chains / (limit**2 - 1)


def ample_for_rule(threshold):
    """To resolve a probability whose odds are twice or half those of the threshold."""
    odds = threshold / (1 - threshold) * np.array([0.5, 2])
    p = odds / (1 + odds)
    spreads = np.sqrt(p * (1 - p)) + math.sqrt(threshold * (1 - threshold))
    return max((Z * spreads / (p - threshold)) ** 2)


def as_draws(ess, chains):
    """Per chain at the moderate autocorrelation, rounded up to two digits."""
    draws = max(12, ess / efficiency(MODERATE) / chains)
    unit = 10 ** (len(str(math.ceil(draws))) - 2)
    return math.ceil(draws / unit) * unit
