"""The blinded form of a result, built from a list of what may be shown.

Every output is written from this form, so none can show more. Numbers without a unit are not safe
in themselves: from those of two arms, their difference and their ratio, the ratio can be recovered.
"""

import math
from dataclasses import replace

import numpy as np

from chainqual.assessment.fit import Assessment
from chainqual.assessment.study import StudyAssessment
from chainqual.criteria import CRITERIA
from chainqual.findings import Finding, Kind, Status
from chainqual.quantities.quantity import Quantity


def blind_study(study: StudyAssessment) -> StudyAssessment:
    """With the ranks of one quantity in the whole study."""
    shown = min(study.assessed.values(), key=lambda fit: fit.status.place, default=None)
    fits = {id: blind(fit, with_ranks=fit is shown) for id, fit in study.assessed.items()}
    across = study.across and blind(study.across, with_ranks=False)
    return replace(study, fits={**study.fits, **fits}, across=across)


def blind(result: Assessment, with_ranks: bool = True) -> Assessment:
    """`result` comes from `judge_fit` with `blinded`, which has worded its problems and advice."""
    estimands = tuple(map(_status_only, result.estimands))
    parameters = tuple(map(_status_only, result.parameters))
    return Assessment(
        source=result.source,
        variables=result.variables,
        plan=result.plan,
        run=result.run,
        blinded=True,
        estimands=estimands,
        parameters=parameters,
        parameters_worst_first=tuple(sorted(parameters, key=lambda each: each.status.place)),
        worst_parameters=(),
        run_findings=tuple(map(_finding, result.run_findings)),
        chains=result.chains,
        settings=result.settings,
        excluded=result.excluded,
        withheld=result.withheld,
        problems=result.problems,
        advice=result.advice,
        run_notes=result.run_notes,
        provenance=result.provenance,
        imputation=result.imputation,
        imputations=tuple(blind(fit, with_ranks=False) for fit in result.imputations),
        worst_imputation=result.worst_imputation,
        rounded_extremes={name: _rounded(worst) for name, worst in result.extremes.items()},
        ranks_shown=_ranks_of_one(result.worst_fit) if with_ranks else None,
    )


def _status_only(quantity: Quantity) -> Quantity:
    findings = tuple(map(_finding, quantity.findings))
    size = quantity.chains, quantity.draws
    return Quantity(quantity.name, quantity.kind, *size, label=quantity.label, findings=findings)


def _finding(finding: Finding) -> Finding:
    criterion, status = CRITERIA[finding.criterion], finding.status
    if criterion.shown_blinded:
        return finding
    if status in (Status.NOT_APPLICABLE, Status.NOT_CHECKED):
        reason = finding.reason  # no draw was looked at
    elif finding.failed and not finding.undefined:
        reason = criterion.meaning
    else:
        reason = f"The criterion is {status}."
    return Finding(
        finding.subject,
        finding.criterion,
        status,
        None,
        finding.limit,
        reason,
        finding.kind,
        variables=tuple(sorted(finding.variables)),
    )


def _rounded(worst: Finding) -> Finding:
    """R-hat to three decimals and an ESS to two digits, but never across the limit."""
    value, limit = worst.observed, worst.limit
    if value is not None and 0 < value < math.inf:
        is_rhat = worst.criterion == "rhat"
        decimals = 3 if is_rhat else 1 - math.floor(math.log10(value))
        rounded = round(value, decimals)
        if limit and worst.failed != (rounded > limit if is_rhat else rounded < limit):
            rounded = round(rounded + math.copysign(10**-decimals, value - rounded), decimals)
        value = rounded
    return Finding(Kind.RUN.value, worst.criterion, worst.status, value, limit, "")


def _ranks_of_one(result: Assessment) -> Quantity | None:
    """One that fails if any does, and otherwise the primary estimand."""
    primary = {estimand.id for estimand in result.plan.estimands if estimand.is_primary}
    candidates = [quantity for quantity in result.detailed if quantity.varies]
    if not candidates:
        return None
    shown = min(candidates, key=lambda q: (q.status.place, q.name not in primary))
    # Ties are broken at random. Their share could reveal an effect that is truncated at zero.
    values = shown.values
    order = np.lexsort((np.random.default_rng(0).random(values.size), values.ravel()))
    ranks = (order.argsort().reshape(values.shape) + 1) / (values.size + 1)
    return replace(_status_only(shown), values=ranks)
