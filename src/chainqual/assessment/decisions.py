"""Whether a success rule's outcome is safe from Monte Carlo error."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from chainqual.assessment.findings import Status
from chainqual.assessment.quantities import Quantity
from chainqual.diagnostics import ess
from chainqual.plan import SuccessRule

CONFIDENCE = 0.99
_Z = float(ndtri((1 + CONFIDENCE) / 2))


@dataclass(frozen=True, eq=False)
class Decision:
    """A success rule applied to an estimand's draws. What they can't give is NaN or None."""

    estimand: str
    rule: SuccessRule
    indicator: NDArray[np.bool_] = field(repr=False)  # (chain, draw): does the event hold?
    probability: float
    ess: float  # the sample size of the interval
    mcse: float

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.probability, self.ess)

    @property
    def by_chain(self) -> list[float]:
        return [] if self.success is None else list(self.indicator.mean(axis=1).tolist())

    @property
    def contrary_draws(self) -> int | None:
        """The draws on the rarer side of the margin, on which the precision rests."""
        inside = int(self.indicator.sum())
        return None if self.success is None else min(inside, self.indicator.size - inside)

    @property
    def success(self) -> bool | None:
        """Whether the rule holds. It has no bearing on the status."""
        return None if math.isnan(self.probability) else self.rule.holds(self.probability)

    @property
    def resolved(self) -> bool:
        lower, upper = self.interval
        return self.rule.threshold < lower or self.rule.threshold > upper

    @property
    def at_threshold(self) -> bool:
        """Unresolved, yet so precise that the probability can't be told from the threshold."""
        lower, upper = self.interval
        return not self.resolved and (upper - lower) / 2 <= self.rule.half_width_tolerance

    @property
    def status(self) -> Status:
        if math.isnan(self.ess):
            return Status.NOT_ASSESSABLE
        return Status.MET if self.resolved or self.at_threshold else Status.NOT_MET

    @property
    def draws_needed(self) -> int | None:
        """Draws per chain that would meet the criterion, if probability and efficiency stay."""
        if self.status is not Status.NOT_MET:
            return None
        needed = min(
            ess_to_resolve(self.probability, self.rule.threshold),
            ess_for_half_width(self.probability, self.rule.half_width_tolerance),
        )
        return math.ceil(int(self.indicator.shape[1]) * needed / self.ess)


def decide(quantity: Quantity, rule: SuccessRule) -> Decision:
    indicator = rule.when.holds(quantity.values)
    if not quantity.finite:
        return Decision(quantity.name, rule, indicator, math.nan, math.nan, math.nan)
    probability = float(indicator.mean())
    effective = float(ess(indicator, method="mean"))
    mcse = math.sqrt(probability * (1 - probability) / effective)
    if math.isnan(effective):  # every draw is on one side
        effective = quantity.statistics["ess_tail"]
    return Decision(quantity.name, rule, indicator, probability, effective, mcse)


def wilson_interval(probability: float, size: float) -> tuple[float, float]:
    """The values of p that a score test at this sample size does not reject."""

    def lower_end(p: float) -> float:
        # The form without a difference, so that the end is exactly 0 at p = 0.
        root = _Z * math.sqrt(size * p * (1 - p) + _Z**2 / 4)
        return size * p**2 / (size * p + _Z**2 / 2 + root)

    return lower_end(probability), 1 - lower_end(1 - probability)


def ess_to_resolve(probability: float, threshold: float) -> float:
    """The sample size at which the interval just reaches the threshold."""
    if probability == threshold:
        return math.inf
    return _Z**2 * threshold * (1 - threshold) / (probability - threshold) ** 2


def ess_for_half_width(probability: float, half_width: float) -> float:
    """The root n of half_width = z·√(n·p·(1 − p) + z²/4)/(n + z²)."""
    variance = probability * (1 - probability)
    root = math.sqrt(variance**2 + half_width**2 * (1 - 4 * variance))
    return _Z**2 * ((variance + root) / (2 * half_width**2) - 1)
