"""Seeded draws for the validation cases, independent of any library's random stream.

Each number is a SplitMix64 hash of its seed and its position (Steele, Lea and Flood 2014), so a
new release of NumPy cannot change it. Whatever passes through the platform's mathematics library
is rounded to a multiple of 2⁻³⁰, some million times coarser than the last bit in which such
libraries differ. Sums and differences of these draws are therefore exact.

A shape is (chains, draws) or (chains, draws, variables, ...). Different seeds give independent
draws; the same seed gives different functions the same underlying uniforms.
"""

import math

import numpy as np
from scipy import special

GRID_BITS = 30
_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)


def _mix(state):
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


def on_grid(x, bits=GRID_BITS):
    """Round to the nearest multiple of 2 to the power of minus `bits`."""
    return np.rint(x * 2.0**bits) / 2.0**bits


def uniform(seed, shape):
    """Independent draws strictly between 0 and 1."""
    start = _mix(np.array([seed], dtype=np.uint64))
    positions = np.arange(1, math.prod(shape) + 1, dtype=np.uint64)
    top_52_bits = _mix(start + positions * _GOLDEN_GAMMA) >> np.uint64(12)
    return ((top_52_bits + 0.5) / 2.0**52).reshape(shape)


def normal(seed, shape):
    """Independent standard normal draws."""
    return on_grid(special.ndtri(uniform(seed, shape)))


def exponential(seed, shape):
    """Independent exponential draws with mean 1."""
    return on_grid(-np.log(uniform(seed, shape)))


def cauchy(seed, shape):
    """Independent standard Cauchy draws, each the ratio of two normal draws."""
    pairs = normal(seed, (*shape, 2))
    return on_grid(pairs[..., 0] / pairs[..., 1])


def bernoulli(seed, shape, probability=0.5):
    """Independent draws that are 1 with the given probability and otherwise 0."""
    return (uniform(seed, shape) < probability).astype(float)


def integers(seed, shape, count):
    """Independent draws from 0, 1, ..., count − 1, each equally likely."""
    return np.floor(uniform(seed, shape) * count)


def ar1(seed, shape, rho):
    """Stationary AR(1) chains with mean 0, variance 1 and lag-1 autocorrelation `rho`.

    The exact effective sample size of the mean of S draws tends to S·(1 − rho)/(1 + rho).
    """
    by_draw = np.ascontiguousarray(normal(seed, shape).swapaxes(0, 1))
    by_draw[1:] *= math.sqrt(1 - rho * rho)
    for draw in range(1, len(by_draw)):
        by_draw[draw] += rho * by_draw[draw - 1]
    return on_grid(np.ascontiguousarray(by_draw.swapaxes(0, 1)))
