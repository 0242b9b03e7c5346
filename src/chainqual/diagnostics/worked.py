"""Every step of one variable's R-hat, for a reader with a calculator."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from chainqual.diagnostics.arguments import Floats, checked_chains
from chainqual.diagnostics.blocks import Chains, usable
from chainqual.diagnostics.moments import rescale
from chainqual.diagnostics.ordering import quantile
from chainqual.diagnostics.r_hat import MIN_DRAWS_RHAT, analyse_variance, in_squared_units
from chainqual.diagnostics.transforms import fold, rank_normalise, split
from chainqual.errors import DrawsError


@dataclass(frozen=True)
class WorkedForm:
    """One form of R-hat. Half-chains are in the order 1a, 1b, 2a, ..."""

    means: tuple[float, ...]
    variances: tuple[float, ...]
    n: int  # draws in a half-chain
    within: float
    between: float
    pooled: float
    rhat: float


@dataclass(frozen=True)
class WorkedRhat:
    """R-hat of the draws, of their normal scores, and of those of abs(x − median)."""

    median: float
    split: WorkedForm
    bulk: WorkedForm
    folded: WorkedForm


def worked_rhat(x: ArrayLike) -> WorkedRhat:
    """The intermediate values of split, bulk and folded R-hat.

    Parameters
    ----------
    x : array_like
        One variable's draws, of shape (chain, draw).

    Returns
    -------
    WorkedRhat
        Its R-hats equal those of `rhat`. Draws that are not all finite, or fewer than 4 per
        chain, give NaN for every step.
    """
    chains = checked_chains(x)
    if chains.ndim != 2:
        raise DrawsError(f"Pass one variable, as (chain, draw); the shape is {chains.shape}.")
    block = Chains(usable(np.ascontiguousarray(chains[None], np.float64), MIN_DRAWS_RHAT))
    known = 1 if np.isfinite(chains).all() and chains.shape[1] >= MIN_DRAWS_RHAT else np.nan
    with np.errstate(all="ignore"):
        halves = split(block)
        forms = halves, rank_normalise(halves), rank_normalise(fold(halves, about=block))
        steps = [_steps(form.values * known, chains.shape[1] // 2) for form in forms]
    return WorkedRhat(float(quantile(chains, 0.5)), *steps)


def _steps(halves: Floats, n: int) -> WorkedForm:
    scaled, unit = rescale(halves)
    parts = analyse_variance(Chains(scaled))
    return WorkedForm(
        means=tuple(((scaled[0, 0, 0] + parts.means[0]) * unit).tolist()),
        variances=tuple((parts.variances[0] * unit * unit).tolist()),
        n=n,
        rhat=np.sqrt(parts.ratio).item(),
        **{name: value.item() for name, value in in_squared_units(parts, unit).items()},
    )
