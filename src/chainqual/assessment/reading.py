"""How the chains of one quantity differ, if they do: in location, in spread or over time.

Everything is measured on ranks, so it may stand in a blinded report. It decides nothing.
"""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from chainqual.assessment.quantities import Quantity
from chainqual.diagnostics import ess, ranks, rhat
from chainqual.plan.limits import ESS_PER_CHAIN, Limits

_PLAINLY_APART = 1.1  # R-hat of all chains
_STEADY = 1.05  # R-hat of one chain's halves


class Pattern(StrEnum):
    AGREEMENT = "agreement"
    SEPARATE_REGIONS = "separate regions"  # each chain is steady, but not where the others are
    SLOW_MIXING = "slow mixing"  # the chains move too slowly to be expected to agree
    SPREAD = "spread"
    DRIFT = "drift"
    LOCATION = "location"


@dataclass(frozen=True)
class Extreme:
    chain: int  # from 1
    value: float


@dataclass(frozen=True)
class Reading:
    """The main pattern, and the chain that stands out most in each respect."""

    pattern: Pattern
    location: Extreme | None  # its mean less that of the others, in SDs; None for one chain
    spread: Extreme | None  # its SD over that of the others; None for one chain
    drift: Extreme  # the mean of its second half less that of its first, in SDs


def read_chains(quantity: Quantity, rhat_max: float | None) -> Reading | None:
    """None where R-hat or ESS is undefined or infinite."""
    if not np.isfinite([quantity.statistics["rhat"], quantity.statistics["ess_bulk"]]).all():
        return None
    scores = ndtri(ranks(quantity.values) / (quantity.values.size + 1))
    means, variances = scores.mean(axis=1), scores.var(axis=1, ddof=1)
    within = np.sqrt(variances.mean())
    half = quantity.draws // 2
    drifts = (scores[:, -half:].mean(axis=1) - scores[:, :half].mean(axis=1)) / within
    pattern = _pattern(quantity, rhat_max, means / within, drifts)
    if quantity.chains == 1:
        return Reading(pattern, None, None, _extreme(drifts, np.abs(drifts)))
    shifts = (means - _mean_of_others(means)) / within
    with np.errstate(divide="ignore"):  # a frozen chain has no spread
        ratios = np.sqrt(variances / _mean_of_others(variances))
        spread = _extreme(ratios, np.abs(np.log(ratios)))
    return Reading(
        pattern, _extreme(shifts, np.abs(shifts)), spread, _extreme(drifts, np.abs(drifts))
    )


def _pattern(
    quantity: Quantity,
    rhat_max: float | None,
    means: NDArray[np.float64],
    drifts: NDArray[np.float64],
) -> Pattern:
    statistics = quantity.statistics
    if statistics["rhat"] <= (rhat_max or Limits.rhat_max or 1):
        return Pattern.AGREEMENT
    each_alone = quantity.values.T[np.newaxis]
    if statistics["rhat_bulk"] > _PLAINLY_APART and np.all(rhat(each_alone) <= _STEADY):
        return Pattern.SEPARATE_REGIONS
    # A drift lowers a chain's ESS too, so mixing is judged within the halves.
    half = quantity.draws // 2
    halves = np.concatenate([each_alone[:, :half], each_alone[:, -half:]], axis=2)
    if np.median(ess(halves)) < ESS_PER_CHAIN / 2:
        return Pattern.SLOW_MIXING
    if statistics["rhat_folded"] > statistics["rhat_bulk"]:
        return Pattern.SPREAD
    # The variance of the half-chain means has one part within chains and one between them.
    return Pattern.DRIFT if np.mean((drifts / 2) ** 2) >= means.var() else Pattern.LOCATION


def _mean_of_others(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray((values.sum() - values) / (len(values) - 1))


def _extreme(values: NDArray[np.float64], sizes: NDArray[np.float64]) -> Extreme:
    index = int(np.argmax(sizes))
    return Extreme(index + 1, float(values[index]))
