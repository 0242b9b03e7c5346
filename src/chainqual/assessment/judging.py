"""Every criterion applied to one fit."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from chainqual.assessment import notes
from chainqual.assessment.deviations import compare_settings
from chainqual.assessment.explanation import explain
from chainqual.assessment.fit import Assessment
from chainqual.assessment.subjects import Subjects
from chainqual.criteria import CRITERIA
from chainqual.criteria.base.criterion import Criterion, Run
from chainqual.draws import Draws
from chainqual.findings import Finding, Kind
from chainqual.plan import Plan, RunRecord
from chainqual.quantities.quantity import NO_DRAWS, Quantity
from chainqual.supplementary import measure_supplementary

WORST_SHOWN = 4


def judge_fit(
    draws: Draws, plan: Plan, record: RunRecord, blinded: bool, imputation: int | None = None
) -> Assessment:
    """If `blinded`, no decision is made and indicators are withheld, but nothing is hidden yet."""
    settings = compare_settings(draws, plan, record)
    subjects = Subjects(draws, plan, record, blinded)
    criteria = [each for each in CRITERIA.values() if not (imputation and each.on_pooled_values)]
    return replace(judge_subjects(subjects, criteria), settings=settings, imputation=imputation)


def judge_subjects(subjects: Subjects, criteria: Sequence[Criterion]) -> Assessment:
    draws, plan, record, blinded = subjects.draws, subjects.plan, subjects.record, subjects.blinded
    run = Run(
        criteria,
        plan.run_limits(len(draws.chains)),
        draws,
        subjects.groups,
        subjects.quantities,
        subjects.withheld,
        plan.sampling,
        record.sampling,
        record.deviations,
    )
    of_run = [f for found in run.findings.values() for f in found if f.kind is Kind.RUN]
    judged = [replace(q, findings=run.findings_on(q), values=NO_DRAWS) for q in run.quantities]
    with_draws = dict(zip(judged, run.quantities, strict=True))
    in_order = worst_first((q for q in judged if q.kind is Kind.PARAMETER), of_run)
    estimands = [q for q in judged if q.kind is Kind.ESTIMAND]
    plotted = [q for q in in_order if q.varies][:WORST_SHOWN]
    kept = {q: _for_plots(q, with_draws[q], of_run) for q in (*estimands, *plotted)}
    problems, advice = explain(run, blinded)
    return Assessment(
        source=replace(draws, groups=()),
        variables=len(draws.names),
        plan=plan,
        run=record,
        blinded=blinded,
        estimands=tuple(kept[q] for q in estimands),
        parameters=tuple(kept.get(q, q) for q in judged if q.kind is Kind.PARAMETER),
        parameters_worst_first=tuple(kept.get(q, q) for q in in_order),
        worst_parameters=tuple(kept[q] for q in plotted),
        run_findings=tuple(of_run),
        chains=run.chains,
        settings=(),
        excluded=subjects.excluded,
        withheld=tuple(Quantity(q.name, q.kind, q.chains, q.draws) for q in subjects.withheld),
        problems=problems,
        advice=advice,
        run_notes=(*run.notes, *notes.on_scope(subjects)),
        supplementary=measure_supplementary(
            plan.reporting.shown(blinded).supplementary,
            list(kept.values()),
            [q for q in run.quantities if q.kind is Kind.PARAMETER],
            draws,
        ),
    )


def _for_plots(judged: Quantity, measured: Quantity, of_run: Sequence[Finding]) -> Quantity:
    """With a copy of its draws, so that those of the whole fit can be freed."""
    marks = (mark for f in of_run if judged.name in f.variables for mark in f.stretches)
    return replace(judged, values=measured.values.copy(), marks=tuple(marks))


def worst_first(quantities: Iterable[Quantity], of_run: Sequence[Finding]) -> list[Quantity]:
    """A quantity that best shows a failure of the run leads, so that the failure is plotted."""
    leading = {finding.variables[0] for finding in of_run if finding.failed and finding.variables}
    return sorted(
        quantities,
        key=lambda quantity: (
            quantity.name not in leading,
            quantity.status.place,
            -max(CRITERIA[f.criterion].shortfall(f) for f in quantity.findings),
        ),
    )
