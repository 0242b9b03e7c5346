"""One result for a model that was fitted to each of several imputed data sets."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from chainqual.assessment.deviations import Setting
from chainqual.assessment.explanation import advised, explain
from chainqual.assessment.fit import Assessment, worst_of_each
from chainqual.assessment.judging import worst_first
from chainqual.criteria import CRITERIA
from chainqual.criteria.base.criterion import Run
from chainqual.errors import DrawsError
from chainqual.findings import Finding, Kind, Note, Problem, Status
from chainqual.formatting import count, listing
from chainqual.grouping import grouped
from chainqual.quantities.pooled import Error, PooledDecision, PooledQuantity, pool
from chainqual.quantities.quantity import Quantity
from chainqual.supplementary import Supplementary

_HEADROOM = 1.5  # the variance between imputations is itself an estimate


def pool_imputations(results: Sequence[Assessment]) -> Assessment:
    """Each of `results` was judged by all criteria but those that apply to pooled values."""
    worst = min(results, key=lambda each: (each.status.place, -_largest_rhat(each)))
    pooled = [pool(parts) for parts in _alike(results)]
    criteria = [criterion for criterion in CRITERIA.values() if criterion.on_pooled_values]
    run = Run(criteria, worst.plan.run_limits(len(worst.chains)), worst.source, (), pooled)
    judged = [
        replace(q, findings=(*_worst_of([p.findings for p in q.parts]), *run.findings_on(q)))
        for q in pooled
    ]
    parameters = [quantity for quantity in judged if quantity.kind is Kind.PARAMETER]
    problems, advice = explain(run, worst.blinded, with_length=False)
    # Until the chains are sound, their error can't be told from that between imputations.
    precision = () if worst.status.failed else _more_precision(judged, worst.blinded)
    notes = [note for each in results for note in each.run_notes] + run.notes
    return replace(
        worst,
        estimands=tuple(quantity for quantity in judged if quantity.kind is Kind.ESTIMAND),
        parameters=tuple(parameters),
        parameters_worst_first=tuple(worst_first(parameters, ())),
        worst_parameters=(),
        imputation=None,
        supplementary=Supplementary(),
        run_findings=tuple(_worst_of([each.run_findings for each in results])),
        settings=_settings(results),
        withheld=tuple({(q.kind, q.name): q for each in results for q in each.withheld}.values()),
        problems=(*_problems(results, worst), *problems),
        advice=(*worst.advice, *advice, *precision),
        run_notes=(*_one_of_each_topic(notes), *_on_shared_seeds(pooled)),
        imputations=tuple(r if r is worst else replace(r, worst_parameters=()) for r in results),
        worst_imputation=results.index(worst) + 1,
    )


def _largest_rhat(result: Assessment) -> float:
    return max((q.statistics["rhat"] for q in result.quantities if q.varies), default=0)


def _alike(results: Sequence[Assessment]) -> list[list[Quantity]]:
    """Each quantity in every imputation. Blinding may have withheld it from some."""
    known = [{(q.kind, q.name) for q in (*each.quantities, *each.withheld)} for each in results]
    for number, names in enumerate(known, 1):
        if different := sorted(name for _, name in names ^ known[0]):
            raise DrawsError(
                f"imputations 1 and {number} differ in their variables: only one has "
                f"{listing(different, 3)}. Give the fits of one model."
            )
    found = grouped(((q.kind, q.name), q) for each in results for q in each.quantities)
    return [parts for parts in found.values() if len(parts) == len(results)]


def _worst_of(by_imputation: Sequence[Sequence[Finding]]) -> Iterator[Finding]:
    """For each criterion, the worst finding in any imputation."""
    numbers = {id(f): number for number, own in enumerate(by_imputation, 1) for f in own}
    worst = worst_of_each(finding for findings in by_imputation for finding in findings)
    for finding in sorted(worst, key=lambda each: CRITERIA[each.criterion].position):
        where = f"In imputation {numbers[id(finding)]}: " if finding.failed else ""
        yield replace(finding, reason=where + finding.reason, chain=None, stretches=())


def _settings(results: Sequence[Assessment]) -> tuple[Setting, ...]:
    """Those of the first imputation, unless another deviates from the plan."""
    found = {setting.name: setting for setting in results[0].settings}
    return tuple((found | {s.name: s for each in results for s in each.deviations}).values())


def _problems(results: Sequence[Assessment], worst: Assessment) -> Iterator[Problem]:
    if failed := [number for number, each in enumerate(results, 1) if each.status.failed]:
        which = f"That is imputation {failed[0]}."
        if failed[1:]:
            which = f"They are {listing(failed, 10)}, and the worst is {worst.imputation}."
        share = f"{len(failed):,} of {count(len(results), 'imputation')}"
        detail = f"{which} What follows on the chains is from it."
        yield Problem(worst.status, f"The criteria are not met in {share}.", detail)
        yield from worst.problems


def _one_of_each_topic(notes: Sequence[Note]) -> list[Note]:
    """A count, such as that of deep trees, differs from one imputation to the next."""
    counted = {note.topic: note for note in notes if note.topic == "tree depth"}
    said = [replace(note, text=f"In one imputation, {note.text}") for note in counted.values()]
    return [*dict.fromkeys(note for note in notes if note.topic not in counted), *said]


def _on_shared_seeds(pooled: Sequence[PooledQuantity]) -> Iterator[Note]:
    if any(quantity.error and quantity.error.shared for quantity in pooled):
        yield Note(
            "sampler",
            "The imputations were run with the same random numbers, so the error of their chains "
            "does not average out. The pooled MCSE allows for that.",
        )


def _more_precision(pooled: Sequence[PooledQuantity], blinded: bool) -> Iterator[str]:
    """Whether more imputations or longer chains are needed, and how many."""
    needs = [need for quantity in pooled for need in _shortfalls(quantity)]
    if not needs:
        return
    error, target, draws = max(needs, key=lambda need: need[0].standard / need[1])
    number, allowed = error.imputations, target**2 / _HEADROOM
    between = max(error.of_estimates - error.of_chains, 0)
    if between / number <= allowed / 2:
        factor = (error.standard**2 - between / number) / (allowed - between / number)
        longer = count(advised(draws * factor, draws, blinded), "draw")
        yield (
            f"Run longer: about {longer} per chain. Most of the Monte Carlo error comes from the "
            "chains, not from the number of imputations."
        )
    else:
        factor = max(error.of_estimates, error.of_chains) / number / allowed
        more = advised(number * max(factor, 1.1), number, blinded)
        seeds = ", each with a seed of its own" if error.shared else ""
        yield (
            f"Use more imputations: about {count(more)} in place of "
            f"{count(number)}{seeds}. Much of the Monte Carlo error comes from their number, "
            "which longer chains would not reduce."
        )


def _shortfalls(quantity: PooledQuantity) -> Iterator[tuple[Error, float, int]]:
    """Each error that is too large, the standard error that would do, and the draws per chain."""
    failed = {f.criterion: f for f in quantity.findings if f.status is Status.NOT_MET}
    if "mcse_ratio" in failed and quantity.error:
        target = (failed["mcse_ratio"].limit or 0) * quantity.statistics["sd"]
        yield quantity.error, target, quantity.draws
    for decision in quantity.decisions if "decision" in failed else ():
        is_open = decision.status is Status.NOT_MET and not decision.hangs_on_ties
        if isinstance(decision, PooledDecision) and is_open:
            rule, (lower, upper), error = decision.rule, decision.interval, decision.error
            distance = max(
                abs(decision.probability - rule.threshold) / 2, rule.half_width_tolerance
            )
            if not error.standard:  # every draw is on one side, so only more draws can help
                error = replace(
                    error, of_chains=error.imputations * ((upper - lower) / error.t) ** 2
                )
            narrowing = min(0.9, 2 * distance / (upper - lower))
            yield error, error.standard * narrowing, quantity.draws
