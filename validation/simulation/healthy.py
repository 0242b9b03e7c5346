"""Healthy draws of many kinds: every chain starts in, and keeps to, one distribution.

Each generator takes a seed and a shape (chains, draws, variables); variables are independent.
"""

from functools import partial

import numpy as np
from scipy import special

from .. import inputs

_APART = 2**40  # added to a seed for a second, independent stream


def log_normal(seed, shape):
    return inputs.on_grid(np.exp(inputs.normal(seed, shape)))


def poisson(seed, shape, mean=3):
    below = special.pdtr(np.arange(40), mean)
    return np.searchsorted(below, inputs.uniform(seed, shape)).astype(float)


def rounded(seed, shape):
    return np.round(inputs.normal(seed, shape), 2)


def cauchy_ar1(seed, shape, rho=0.5):
    """Standard Cauchy draws whose spikes decay just as warm-up does."""
    x = inputs.cauchy(seed, shape)
    for draw in range(1, shape[1]):
        x[:, draw] = rho * x[:, draw - 1] + (1 - rho) * x[:, draw]
    return inputs.on_grid(x)


def spike_and_slab(seed, shape):
    """Exactly zero for long spells, about 70% of the time, and otherwise normal."""
    included = inputs.ar1(seed + _APART, shape, 0.9) > 0.5
    return np.where(included, inputs.normal(seed, shape), 0.0)


def _metropolis(seed, start, proposals, propose, log_weight):
    thresholds = np.log(inputs.uniform(seed + _APART, proposals.shape))
    x = np.empty_like(proposals)
    x[:, 0] = state = start
    for draw in range(1, x.shape[1]):
        proposal = propose(state, proposals[:, draw])
        accepted = thresholds[:, draw] < log_weight(proposal) - log_weight(state)
        x[:, draw] = state = np.where(accepted, proposal, state)
    return inputs.on_grid(x)


def random_walk(seed, shape, step=2.4):
    """Metropolis on a standard normal target. It accepts (2/π)·arctan(2/step) of its proposals."""
    z = inputs.normal(seed, shape)
    return _metropolis(seed, z[:, 0], step * z, np.add, lambda x: -x * x / 2)


def student_walk(seed, shape):
    """Metropolis on Student's t with 3 degrees of freedom: excursions of heavy-tailed length."""
    start = special.stdtrit(3, inputs.uniform(seed + 2 * _APART, (shape[0], *shape[2:])))
    steps = 3 * inputs.normal(seed, shape)
    return _metropolis(seed, start, steps, np.add, lambda x: -2 * np.log1p(x * x / 3))


def heavy_holds(seed, shape):
    """Independence sampler for Exp(1) from Exp(1.5). P(hold > k) falls as 1/k³."""
    e = inputs.exponential(seed, shape)
    return _metropolis(seed, e[:, 0], e / 1.5, lambda _, new: new, lambda x: x / 2)


HEALTHY = {
    "Independent normal": inputs.normal,
    "Autocorrelated, AR(0.7)": partial(inputs.ar1, rho=0.7),
    "Antithetic, AR(−0.7)": partial(inputs.ar1, rho=-0.7),
    "Cauchy": inputs.cauchy,
    "Log-normal": log_normal,
    "Poisson, mean 3": poisson,
    "Rare 0/1, 0.5%": partial(inputs.bernoulli, probability=0.005),
    "Common 0/1, 50%": inputs.bernoulli,
    "Rounded to two digits": rounded,
    "Metropolis, 44% accepted": random_walk,
    "Metropolis, 10% accepted": partial(random_walk, step=12.6),
    "Metropolis, Student's t target": student_walk,
    "Heavy-tailed holding times": heavy_holds,
    "Cauchy, AR(0.5)": cauchy_ar1,
    "Spike and slab": spike_and_slab,
}
