"""Means and variances that neither overflow nor lose digits to an offset.

Draws are divided by a power of two, which is exact, and then only their differences are used.
So doubling the draws, or shifting them exactly, changes no bit of a scale-free result.
"""

from dataclasses import dataclass

import numpy as np

from chainqual.diagnostics.arguments import Floats
from chainqual.diagnostics.blocks import Chains, once, pool


@dataclass(frozen=True, eq=False)
class Moments:
    """Each variable's pooled mean and SD, and its squared deviations from that mean."""

    mean: Floats
    sd: Floats
    unit: Floats
    squares: Floats  # (variable, chain, draw), in multiples of `unit` squared


def rescale(block: Floats) -> tuple[Floats, Floats]:
    """The block in units that bring each variable within ±2, and those units: powers of two."""
    _, exponent = np.frexp(np.maximum(block.max(axis=(1, 2)), -block.min(axis=(1, 2))))
    unit = np.ldexp(0.5, exponent)
    return block / unit[:, None, None], unit


@once
def rescaled(x: Chains) -> Chains:
    return Chains(_in_units(x)[0])


@once
def _in_units(x: Chains) -> tuple[Floats, Floats]:
    return rescale(x.values)


def centre(values: Floats) -> tuple[Floats, Floats]:
    """Deviations from the mean along the last axis, and that mean less the first value.

    Taking off an actual value first removes any offset, and leaves a constant exactly zero.
    """
    deviations = values - values[..., :1]
    rest = deviations.sum(axis=-1) / values.shape[-1]  # `mean` costs more on short rows
    deviations -= rest[..., None]
    return deviations, rest


@once
def centred(x: Chains) -> tuple[Floats, Floats]:
    """Deviations from each chain's mean, and the chain means less the variable's first draw."""
    deviations, rest = centre(x.values)
    return deviations, (x.values[..., 0] - x.values[:, :1, 0]) + rest


def mean_square(deviations: Floats) -> Floats:
    """Σ d² / (n − 1) along the last axis."""
    variance: Floats = np.square(deviations).sum(axis=-1) / (deviations.shape[-1] - 1)
    return variance


def sample_variance(values: Floats) -> Floats:
    """The variance along the last axis, with divisor n − 1."""
    return mean_square(centre(values)[0])


@once
def moments(x: Chains) -> Moments:
    """The moments of all chains together."""
    scaled, unit = _in_units(x)
    values = pool(scaled)
    rough = values.mean(axis=-1)
    mean = (rough + (values - rough[:, None]).mean(axis=-1)) * unit
    squares = np.square(centre(values)[0])
    sd = np.sqrt(squares.sum(axis=-1) / (values.shape[-1] - 1)) * unit
    return Moments(mean, sd, unit, squares.reshape(scaled.shape))
