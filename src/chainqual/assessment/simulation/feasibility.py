"""Warnings that the planned draws are unlikely to meet the plan's own criteria."""

import math
from collections.abc import Iterator, Sequence

from chainqual.assessment.simulation.chains import Design, efficiency
from chainqual.assessment.simulation.operating import (
    MODERATE_AUTOCORRELATION,
    Outlook,
    healthy_scenario,
)
from chainqual.assessment.simulation.resolution import Resolution, unresolved_range
from chainqual.diagnostics import MIN_DRAWS_ESS
from chainqual.formatting import count, exact, listing, round_up
from chainqual.quantities.decision import ess_to_resolve

MOST_SIMULATED = 8  # each takes a second or two. The length that would do needs no simulation
IMPLAUSIBLE = 0.5  # the share of healthy runs failing from which a plan is warned about
CLEAR_ODDS = 2  # a probability is clear of a threshold if their odds differ by this factor


def warnings(every: Sequence[Outlook]) -> list[str]:
    """For the terminal and page one: each once, with its models if it does not concern all."""
    concerned: dict[str, list[str]] = {}
    for place, outlook in enumerate(every):
        for text in _warnings(outlook, simulated=place < MOST_SIMULATED):
            concerned.setdefault(text, []).extend(f"“{title}”" for title in outlook.models)
    models = sum(len(outlook.models) for outlook in every)
    return [
        text if len(names) == models else f"For {listing(names, 3)}: {text}"
        for text, names in concerned.items()
    ]


def _warnings(outlook: Outlook, simulated: bool) -> Iterator[str]:
    if outlook.design.too_short:
        yield (
            f"{_size(outlook.design)} cannot be assessed: each chain needs at least "
            f"{MIN_DRAWS_ESS} draws, and no fewer draws than there are chains."
        )
    elif simulated:
        yield from _on_healthy_runs(outlook)
        yield from _on_decisions(outlook)


def ample_draws(outlook: Outlook) -> int:
    """Draws per chain at which moderately correlated runs seldom fail, decisions included."""
    chains, plan = outlook.design.chains, outlook.plan
    for_limits = (
        criterion.ample_ess(limit, chains, outlook.parameter_counts[0] + len(plan.estimands))
        for limit_set in outlook.limit_sets
        for criterion, limit in limit_set.limits.items()
    )
    for_rules = (
        _ess_that_resolves(rule.threshold)
        for estimand in plan.estimands
        if plan.estimand_limits(estimand, chains)["decision"]
        for rule in estimand.success
    )
    return _as_draws(max([0, *for_limits, *for_rules]), chains)


def _as_draws(ess: float, chains: int) -> int:
    return round_up(max(MIN_DRAWS_ESS, ess / efficiency(MODERATE_AUTOCORRELATION) / chains))


def _ess_that_resolves(threshold: float) -> float:
    """For any true probability that is clear of it, even if the estimate errs towards it."""
    odds = threshold / (1 - threshold)
    clear = [factor * odds / (1 + factor * odds) for factor in (CLEAR_ODDS, 1 / CLEAR_ODDS)]
    # The interval about the estimate, and the estimate's own error, must both fit in the distance.
    return max(
        (math.sqrt(ess_to_resolve(p, threshold)) + math.sqrt(ess_to_resolve(threshold, p))) ** 2
        for p in clear
    )


def _on_healthy_runs(outlook: Outlook) -> Iterator[str]:
    parameters = outlook.parameter_counts[0]
    independent = outlook.run_rate(0, parameters)
    moderate = outlook.run_rate(MODERATE_AUTOCORRELATION, parameters)
    share = f"the share of fault-free runs with {count(parameters, 'parameter')} that fail is"
    if independent.estimate >= IMPLAUSIBLE:
        finding = (
            "cannot plausibly meet the criteria: even with independent draws, "
            f"{share} {independent}"
        )
    elif moderate.estimate >= IMPLAUSIBLE:
        finding = (
            "may meet the criteria only if the sampler is efficient: at an autocorrelation of "
            f"{MODERATE_AUTOCORRELATION}, {share} {moderate}"
        )
    else:
        return
    yield (
        f"{_size(outlook.design)} {finding}. About {ample_draws(outlook):,} draws "
        f"per chain would make failure rare at an autocorrelation of {MODERATE_AUTOCORRELATION}."
    )


def _on_decisions(outlook: Outlook) -> Iterator[str]:
    for resolution in outlook.resolutions:
        threshold = resolution.rule.threshold
        if found := next(_out_of_reach(resolution, outlook.design), None):
            rho, side = found
            draws = _as_draws(_ess_that_resolves(threshold), outlook.design.chains)
            yield (
                f"{f'At an autocorrelation of {rho}' if rho else 'Even with independent draws'}, "
                f"no probability {side} the threshold "
                f"of {exact(threshold)} for {listing(resolution.estimands, 3)} can be resolved. "
                f"About {draws:,} draws per chain would resolve any that is clear of it."
            )


def _out_of_reach(resolution: Resolution, design: Design) -> Iterator[tuple[float, str]]:
    """Each autocorrelation at which a whole side of the threshold is unresolved, and that side."""
    for each in resolution.by_autocorrelation:
        if each.autocorrelation <= MODERATE_AUTOCORRELATION:
            # With every draw on one side, the interval rests on the tail ESS.
            tail = healthy_scenario(design, each.autocorrelation).median("ess_tail")
            lower, upper = unresolved_range(resolution.rule.threshold, min(each.ess, tail))
            if lower == 0 or upper == 1:
                yield each.autocorrelation, "below" if lower == 0 else "above"


def _size(design: Design) -> str:
    basis = "assumed" if design.assumed else "planned"
    return f"The {basis} {count(design.chains, 'chain')} of {count(design.draws, 'draw')}"
