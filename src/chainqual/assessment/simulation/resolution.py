"""How near to a success threshold the planned draws can still resolve a decision."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from chainqual.assessment.decisions import decide, ess_for_half_width, ess_to_resolve
from chainqual.assessment.quantities import Quantity
from chainqual.assessment.simulation.chains import Design, simulate
from chainqual.plan import Plan, SuccessRule
from chainqual.plan.success import parse_event

AUTOCORRELATIONS = (0.0, 0.5, 0.9)
MOST_RUNS = 100
FEWEST_RUNS = 10


@dataclass(frozen=True)
class Reach:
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
    reaches: tuple[Reach, ...]


def resolutions(plan: Plan, design: Design) -> list[Resolution]:
    """One for each distinct threshold and tolerance, in the plan's order."""
    sharing: dict[tuple[float, float], list[tuple[str, SuccessRule]]] = {}
    for estimand in plan.estimands:
        for rule in estimand.success:
            key = (rule.threshold, rule.half_width_tolerance)
            sharing.setdefault(key, []).append((estimand.id, rule))
    if not sharing:
        return []
    runs = min(MOST_RUNS, max(FEWEST_RUNS, design.runs // len(sharing)))
    rules = [members[0][1] for members in sharing.values()]
    by_autocorrelation = [_reaches(rules, design, rho, runs) for rho in AUTOCORRELATIONS]
    return [
        Resolution(rule, tuple(dict.fromkeys(name for name, _ in members)), runs, tuple(reaches))
        for rule, members, *reaches in zip(
            rules, sharing.values(), *by_autocorrelation, strict=True
        )
    ]


def _reaches(
    rules: Sequence[SuccessRule], design: Design, autocorrelation: float, runs: int
) -> list[Reach]:
    quantities = list(simulate(design, autocorrelation, runs))
    reaches = []
    for rule in rules:
        sizes = [_event_ess(quantity, rule, design.scale) for quantity in quantities]
        lower, median, upper = np.nanquantile(sizes, [0.25, 0.5, 0.75]).tolist()
        needed = ess_for_half_width(rule.threshold, rule.half_width_tolerance)
        draws = max(1, math.ceil(design.draws * needed / median))
        unresolved = unresolved_range(rule.threshold, median)
        reaches.append(Reach(autocorrelation, median, (lower, upper), unresolved, draws))
    return reaches


def _event_ess(quantity: Quantity, rule: SuccessRule, scale: float) -> float:
    """The sample size of the interval, for a margin that puts the probability at the threshold."""
    at_threshold = parse_event(f"< {ndtri(rule.threshold):.17f}")
    decision = decide(quantity, rule.model_copy(update={"when": at_threshold}))
    # Without an MCSE the size is the tail ESS, which is that of the planned draws already.
    return decision.ess if math.isnan(decision.mcse) else decision.ess * scale


def unresolved_range(threshold: float, ess: float) -> tuple[float, float]:
    """The estimates whose interval includes the threshold."""
    # The size needed to resolve an estimate falls with the square of its distance.
    distance = math.sqrt(ess_to_resolve(threshold + 1, threshold) / ess)
    return max(0, threshold - distance), min(1, threshold + distance)
