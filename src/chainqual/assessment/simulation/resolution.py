"""How near to a success threshold the planned draws can still resolve a decision."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from chainqual.assessment.simulation.chains import Design, simulate
from chainqual.grouping import grouped
from chainqual.plan import Plan, SuccessRule
from chainqual.quantities.decision import ess_for_half_width, ess_to_resolve, estimate_probability
from chainqual.quantities.quantity import Quantity
from chainqual.quantities.success import parse_event

AUTOCORRELATIONS = (0.0, 0.5, 0.9)
MOST_RUNS = 100
FEWEST_RUNS = 10


@dataclass(frozen=True)
class Resolvable:
    """What runs at one autocorrelation can resolve, when the true probability is the threshold."""

    autocorrelation: float
    ess: float  # of the rule's event: the median over the runs
    ess_quartiles: tuple[float, float]
    unresolved: tuple[float, float]  # the lowest and the highest such estimate
    draws_for_tolerance: int  # per chain, from which the criterion is met at the threshold


@dataclass(frozen=True)
class Resolution:
    """The success rules that share a threshold and a tolerance."""

    rule: SuccessRule  # the first of them
    estimands: tuple[str, ...]
    runs: int
    by_autocorrelation: tuple[Resolvable, ...]


def resolutions(plan: Plan, design: Design) -> list[Resolution]:
    """One for each distinct threshold and tolerance, in the plan's order."""
    every = ((estimand.id, rule) for estimand in plan.estimands for rule in estimand.success)
    sharing = grouped(((r.threshold, r.half_width_tolerance), (id, r)) for id, r in every)
    if not sharing:
        return []
    runs = min(MOST_RUNS, max(FEWEST_RUNS, design.runs // len(sharing)))
    rules = [members[0][1] for members in sharing.values()]
    by_autocorrelation = [_resolvable(rules, design, rho, runs) for rho in AUTOCORRELATIONS]
    return [
        Resolution(rule, tuple(dict.fromkeys(name for name, _ in members)), runs, tuple(found))
        for rule, members, *found in zip(rules, sharing.values(), *by_autocorrelation, strict=True)
    ]


def _resolvable(
    rules: Sequence[SuccessRule], design: Design, autocorrelation: float, runs: int
) -> list[Resolvable]:
    quantities = list(simulate(design, autocorrelation, runs))
    found = []
    for rule in rules:
        sizes = [_event_ess(quantity, rule, design.scale) for quantity in quantities]
        lower, median, upper = np.nanquantile(sizes, [0.25, 0.5, 0.75]).tolist()
        needed = ess_for_half_width(rule.threshold, rule.half_width_tolerance)
        draws = max(1, math.ceil(design.draws * needed / median))
        unresolved = unresolved_range(rule.threshold, median)
        found.append(Resolvable(autocorrelation, median, (lower, upper), unresolved, draws))
    return found


def _event_ess(quantity: Quantity, rule: SuccessRule, scale: float) -> float:
    """The sample size of the interval, for a margin that puts the probability at the threshold."""
    at_threshold = parse_event(f"< {ndtri(rule.threshold):.17f}")
    event = estimate_probability(at_threshold.holds(quantity.values), quantity.statistics)
    # Without an MCSE the size is the tail ESS, which is that of the planned draws already.
    return event.ess if math.isnan(event.mcse) else event.ess * scale


def unresolved_range(threshold: float, ess: float) -> tuple[float, float]:
    """The estimates whose interval includes the threshold."""
    # The size needed to resolve an estimate falls with the square of its distance.
    distance = math.sqrt(ess_to_resolve(threshold + 1, threshold) / ess)
    return max(0, threshold - distance), min(1, threshold + distance)
