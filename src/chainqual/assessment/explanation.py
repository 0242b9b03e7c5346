"""From the findings that fail to their problems, and to advice in the order to follow it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from chainqual.criteria import CRITERIA
from chainqual.criteria.base.checks import shows_in
from chainqual.criteria.base.criterion import REPARAMETERISE, Criterion, Run
from chainqual.diagnostics import MIN_DRAWS_ESS
from chainqual.findings import Finding, Kind, Problem, Status
from chainqual.formatting import count, number, round_up
from chainqual.grouping import grouped
from chainqual.quantities.quantity import Obstacle

Failures = Mapping[Criterion, Sequence[Finding]]

_VERY_SLOW = 0.02  # ESS per draw
_MUCH_LONGER = 10  # times the present length

_FOR_OBSTACLE = {
    Obstacle.NON_FINITE: (
        "Find out why some draws are missing or not finite, and correct the model or expression."
    ),
    Obstacle.CONSTANT: (
        "If a parameter may be constant, as one that is fixed by design or an indicator that is "
        'always 1, list it under "constant" in the plan\'s [parameters]. Otherwise find out why '
        "the sampler did not move."
    ),
    Obstacle.SHORT: f"Run longer: far more than {MIN_DRAWS_ESS} draws per chain.",
    Obstacle.SPARSE: "Run longer, so that rare values are drawn often enough to assess.",
}
_FOR_CONSTANT_ESTIMAND = (
    'If a constant estimand is a probability, make the comparison its whole expression: "a > b", '
    'not "ifelse(a > b, 1, 0)", and "a == 1" for an indicator a. Otherwise correct the expression '
    "or the model, since a constant needs no estimate."
)


def explain(
    run: Run, blinded: bool, with_length: bool = True
) -> tuple[tuple[Problem, ...], tuple[str, ...]]:
    failures = _failures(run.findings, blinded)
    undefined = [f for findings in run.findings.values() for f in findings if f.undefined]
    problems = [
        problem
        if criterion.shown_blinded or not blinded
        else _in_general(problem, criterion, failed, run)
        for criterion, failed in failures.items()
        for problem in criterion.problems(failed, run)
    ]
    problems += _undefined(undefined, run, blinded)
    problems.sort(key=lambda problem: problem.status.place)
    if voiding := {each: failed for each, failed in failures.items() if each.voids_others}:
        failures, undefined = voiding, []
    # Faults first, since a longer run cures none of them.
    faults = _for_faults(failures, undefined, run)
    longer = _longer_run(failures, run, faults, blinded) if with_length else ()
    return tuple(problems), tuple(dict.fromkeys([*faults, *longer]))


def advised(needed: float, present: int, blinded: bool) -> int:
    """A blinded number is a power of two times the present one, and so says little of any ESS."""
    if blinded:
        return int(present * 2 ** math.ceil(math.log2(needed / present)))
    return round_up(needed)


def _failures(by_criterion: Failures, blinded: bool) -> Failures:
    """Faults before a want of precision. Criteria of one class are explained together."""
    in_order = sorted(by_criterion, key=lambda criterion: criterion.of_precision)
    by_class = grouped(
        (type(each), f)
        for each in in_order
        for f in by_criterion[each]
        if f.failed and not f.undefined
    )
    leaders = {type(criterion): criterion for criterion in reversed(in_order)}

    def urgency(finding: Finding) -> tuple[int, float]:
        # Even the order of single quantities' values is kept from a blinded report.
        shown = not blinded or finding.kind is Kind.RUN
        return finding.status.place, -CRITERIA[finding.criterion].shortfall(finding) if shown else 0

    return {leaders[kind]: sorted(failed, key=urgency) for kind, failed in by_class.items()}


def _in_general(
    problem: Problem, criterion: Criterion, failed: Sequence[Finding], run: Run
) -> Problem:
    where = f" {shows_in(sorted(failed[0].variables), run)}" if failed[0].variables else ""
    return replace(problem, detail=criterion.meaning + where)


def _undefined(findings: Sequence[Finding], run: Run, blinded: bool) -> Iterator[Problem]:
    for obstacle, affected in grouped((run.quantity(f).obstacle, f) for f in findings).items():
        first, several = run.quantity(affected[0]), len({f.subject for f in affected}) > 1
        subject = f" for {first.mention}" if several and not (first.finite or blinded) else ""
        why = obstacle if blinded else first.why_undefined
        yield Problem(
            Status.NOT_ASSESSABLE,
            f"The criteria cannot be assessed for {run.subjects(affected)}.",
            f"The diagnostics are undefined{subject}: {why}.",
        )


def _for_faults(failures: Failures, undefined: Sequence[Finding], run: Run) -> list[str]:
    faults = [step for each, failed in failures.items() for step in each.advice(failed, run)]
    for quantity in map(run.quantity, undefined):
        of_estimand = quantity.obstacle is Obstacle.CONSTANT and quantity.kind is Kind.ESTIMAND
        faults.append(_FOR_CONSTANT_ESTIMAND if of_estimand else _FOR_OBSTACLE[quantity.obstacle])
    return faults


def _longer_run(
    failures: Failures, run: Run, faults: Sequence[str], blinded: bool
) -> Iterator[str]:
    needs = [(each.draws_needed(failed, run), each) for each, failed in failures.items()]
    needed, criterion = max(needs, key=lambda need: need[0], default=(0, None))
    if criterion is None or not 0 < needed < math.inf:
        return
    quantity = run.quantity(failures[criterion][0])
    present = quantity.draws
    if needed <= present:
        return
    slowest = min(map(run.quantity, failures[criterion]), key=lambda each: each.smaller_ess)
    efficiency = slowest.smaller_ess / (slowest.chains * slowest.draws)
    is_slow = efficiency < _VERY_SLOW and needed > _MUCH_LONGER * present
    if is_slow and not any(REPARAMETERISE in step for step in faults):
        yield (
            f"The draws of {slowest.mention} move very slowly, as when parameters are strongly "
            f"correlated or weakly identified. Centre the covariates, or {REPARAMETERISE}."
        )
    draws = advised(needed, present, blinded)
    yield (
        f"{'If that is not enough, run' if faults or is_slow else 'Run'} longer: about "
        f"{count(draws, 'draw')} per chain, {number(draws / present, 2)} times the present "
        f"{count(present)}, at the same thinning."
    )
    for each, failed in failures.items():
        yield from each.last_resort(failed, run, draws)
