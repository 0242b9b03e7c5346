"""Moments, quantiles, ranks and normal scores in 50-digit arithmetic."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from functools import cache
from statistics import NormalDist

import mpmath

mp = mpmath.MPContext()
mp.dps = 50


def as_lists(draws):
    """Read (chains, draws) as lists of float64 values."""
    return [[float(x) for x in chain] for chain in draws]


def pooled(chains):
    return [x for chain in chains for x in chain]


def halves(chains):
    """Split each chain in two. A chain of odd length loses its middle draw."""
    half = len(chains[0]) // 2
    return [part for chain in chains for part in (chain[:half], chain[-half:])]


def is_constant(values):
    return all(x == values[0] for x in values)


def is_assessable(chains, shortest):
    """Whether the chains are long enough, finite throughout and not all at one value."""
    values = pooled(chains)
    finite = all(math.isfinite(x) for x in values)
    return len(chains[0]) >= shortest and finite and not is_constant(values)


def is_two_values_half_each(chains):
    counts = list(Counter(pooled(chains)).values())
    return len(counts) == 2 and counts[0] == counts[1]


def mean(values):
    return mp.fsum(values) / len(values)


def deviations(values):
    if is_constant(values):
        return [mp.zero] * len(values)
    centre = mean(values)
    return [x - centre for x in values]


def variance(values):
    return mp.fsum(deviations(values), squared=True) / (len(values) - 1)


def covariance(xs, ys):
    return mp.fdot(deviations(xs), deviations(ys)) / (len(xs) - 1)


def sd(values):
    return mp.sqrt(variance(values))


def quantile(values, probability):
    """Type 7 of Hyndman and Fan (1996), rounded as R rounds it: it is compared with draws."""
    ordered = sorted(map(float, values))
    position = 1 + (len(ordered) - 1) * probability
    lower, upper = ordered[math.floor(position) - 1], ordered[math.ceil(position) - 1]
    h = position - math.floor(position)
    return lower if lower == upper else (1 - h) * lower + h * upper


def ranks(chains):
    """Rank the pooled draws from 1. Tied draws share the average of their ranks."""
    ordered = sorted(pooled(chains))
    return [
        [(bisect_left(ordered, x) + 1 + bisect_right(ordered, x)) / 2 for x in chain]
        for chain in chains
    ]


@cache
def normal_score(rank, count):
    """z = Φ⁻¹((r − 3/8)/(S + 1/4))."""
    if 2 * rank > count + 1:
        return -normal_score(count + 1 - rank, count)
    p = mp.mpf(rank - 3 / 8) / (count + 1 / 4)
    z = NormalDist().inv_cdf(float(p))
    # One step of Newton's method turns 15 correct digits into about 30.
    return z - (mp.ncdf(z) - p) / mp.npdf(z)


def normal_scores(chains):
    count = len(pooled(chains))
    return [[normal_score(rank, count) for rank in chain] for chain in ranks(chains)]
