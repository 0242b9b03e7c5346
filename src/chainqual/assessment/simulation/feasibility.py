"""Warnings that the planned draws are unlikely to meet the plan's own criteria."""

import math
from collections.abc import Iterator, Sequence

from chainqual.assessment.chance import ess_that_settles
from chainqual.assessment.findings import Criterion
from chainqual.assessment.simulation.chains import Design, efficiency
from chainqual.assessment.simulation.operating import (
    MODERATE_AUTOCORRELATION,
    OperatingCharacteristics,
    Standard,
)
from chainqual.assessment.simulation.resolution import Resolution
from chainqual.diagnostics import MIN_DRAWS_ESS
from chainqual.formatting import count, exact, listing

IMPLAUSIBLE = 0.5  # the share of healthy runs failing from which a plan is warned about
ESS_MARGIN = 2  # an estimated MCMC ESS scatters about the true one


def feasibility_warnings(
    operating: OperatingCharacteristics, resolutions: Sequence[Resolution]
) -> list[str]:
    """Sentences for the terminal and for the first page of the SAP appendix."""
    if operating.design.too_short:
        return [
            f"{_size(operating.design)} cannot be assessed: each chain needs at least "
            f"{MIN_DRAWS_ESS} draws, and no fewer draws than there are chains."
        ]
    return [*_on_healthy_runs(operating), *_on_decisions(resolutions)]


def ample_draws(operating: OperatingCharacteristics, parameters: int) -> int:
    """Draws per chain at which moderately correlated runs seldom fail, to two digits."""
    chains, quantities = operating.design.chains, parameters + len(operating.plan.estimands)
    needed = max(_ample_ess(standard, chains, quantities) for standard in operating.standards)
    draws = max(MIN_DRAWS_ESS, needed / efficiency(MODERATE_AUTOCORRELATION) / chains)
    unit: int = 10 ** (len(str(int(draws))) - 2)
    return math.ceil(draws / unit) * unit


def _ample_ess(standard: Standard, chains: int, quantities: int) -> float:
    limits = standard.limits
    return max(
        ess_that_settles(limits.get(Criterion.RHAT, math.inf), chains, quantities),
        ESS_MARGIN * limits.get(Criterion.ESS_BULK, 0),
        ESS_MARGIN * limits.get(Criterion.ESS_TAIL, 0),
        ESS_MARGIN / limits.get(Criterion.MCSE, math.inf) ** 2,
    )


def _on_healthy_runs(operating: OperatingCharacteristics) -> Iterator[str]:
    parameters = operating.parameter_counts[0]
    independent = operating.run_rate(0, parameters)
    moderate = operating.run_rate(MODERATE_AUTOCORRELATION, parameters)
    share = f"the share of healthy runs with {count(parameters, 'parameter')} that fail is"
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
        f"{_size(operating.design)} {finding}. About {ample_draws(operating, parameters):,} draws "
        f"per chain would make failure rare at an autocorrelation of {MODERATE_AUTOCORRELATION}."
    )


def _on_decisions(resolutions: Sequence[Resolution]) -> Iterator[str]:
    for resolution in resolutions:
        independent = resolution.reaches[0]
        lower, upper = independent.unresolved
        if lower == 0 or upper == 1:
            yield (
                f"Even with independent draws, no probability {'below' if lower == 0 else 'above'} "
                f"the threshold of {exact(resolution.rule.threshold)} for "
                f"{listing(resolution.estimands, 3)} can be resolved. The draws are too few."
            )


def _size(design: Design) -> str:
    basis = "assumed" if design.assumed else "planned"
    return f"The {basis} {count(design.chains, 'chain')} of {count(design.draws, 'draw')}"
