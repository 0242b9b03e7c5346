"""An assessment on the terminal. The verdict comes last, where the eye rests."""

from collections import Counter
from collections.abc import Iterable, Sequence

import click
from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from chainqual.assessment import Assessment, Result, StudyAssessment
from chainqual.assessment.fit import HEADLINE_STATISTICS
from chainqual.cli.terminal import inert
from chainqual.criteria import CRITERIA
from chainqual.findings import Finding, Standing, Status
from chainqual.formatting import count, estimate, listing, number, probability
from chainqual.quantities.decision import Decision, Probability
from chainqual.quantities.quantity import Quantity

MOST_PARAMETERS = 10
_PIPE_WIDTH = 110
_STYLES = {
    Status.MET: "green",
    Status.NOT_MET: "bold red",
    Status.NOT_ASSESSABLE: "bold yellow",
    Status.NOT_CHECKED: "yellow",
    Status.NOT_APPLICABLE: "dim",
}


def print_assessment(result: Result) -> None:
    if isinstance(result, StudyAssessment):
        _print_study(result)
    else:
        _print_fit(result)
    _print("")
    print_verdict(result)


def _print_study(study: StudyAssessment) -> None:
    table = _table("Model", ("R-hat", "Bulk ESS", "Tail ESS", "Divergences"), "Role")
    for model in study.plan.models:
        fit, numbers = study.fits[model.id], [Text()] * 4
        if isinstance(fit, Assessment) and fit.extremes:
            numbers = [*map(_value, fit.extremes.values()), _text(count(fit.divergences))]
        table.add_row(_text(model.id), _text(model.role or ""), *numbers, _status(fit.status))
    _print(table)
    _print("These are the worst values of each fit. --model shows one fit in full.")
    if study.across:
        _print_quantities("Across models", study.across.estimands, study.blinded)
    decisions = [
        Text.assemble(
            _text(f"{part.plan.model_id or 'across models'}: ", "bold"), _decision(d, part)
        )
        for part in study.parts
        for d in part.decisions
    ]
    _print_list("Decisions", decisions)
    rules = ((each.decision.rule.statement(each.decision.estimand), each) for each in study.tipping)
    grids = [_text(f"{each.family}, {rule}. {each.in_words}") for rule, each in rules]
    _print_list("Tipping points", grids)


def _print_fit(result: Assessment) -> None:
    source, model = result.source, result.plan.model
    if model:
        pooled = f"pooled over {model.imputations:,} imputations" if model.imputations else None
        _print(_text(", ".join(filter(None, [f"Model {model.id}", model.role, pooled])), "bold"))
    lengths = sorted({each.draws for each in result.quantities} or {source.chains[0].draws})
    dropped = sum(chain.warmup_dropped for chain in source.chains)
    _print(
        _text(
            f"{source.format}: {count(len(result.chains), 'chain')} of "
            f"{' or '.join(map(count, reversed(lengths)))} draws"
            + (f", after dropping {count(dropped, 'row')} of warm-up." if dropped else ".")
        )
    )
    _print_quantities("Estimand", result.estimands, result.blinded)
    shown = result.parameters
    if len(shown) > MOST_PARAMETERS:
        shown = result.parameters_worst_first[:MOST_PARAMETERS]
    _print_quantities("Parameter", shown, result.blinded)
    if len(shown) < len(result.parameters):
        tally = Counter(quantity.status for quantity in result.parameters)
        counts = listing(f"{count(tally[status])} {status}" for status in _STYLES if tally[status])
        _print(f"These are the worst. Parameters: {counts}. --format csv lists them all.")
    if result.blinded:
        worst = result.extremes.values()
        lines = [Text.assemble(f"{CRITERIA[f.criterion].label}: ", _value(f)) for f in worst]
        _print_list("The worst over all quantities", lines)
    reported = [
        f"{q.name}: {_found(q.probability)}." for q in result.summarised if q.is_probability
    ]
    _print_list("Probabilities", [_text(line) for line in reported])
    _print_list("Decisions", [_decision(d, result) for d in result.decisions])
    _print_list("Checks on the run", _run_checks(result))


def print_verdict(result: Result) -> None:
    headline = _text(f"Criteria {result.status}.", f"bold {_STYLES[result.status]}")
    _print(Text.assemble(headline, f" Judged by {result.plan.basis_in_words}."))
    if result.caveat:
        fits = result.parts if isinstance(result, StudyAssessment) else [result]
        withheld = listing(dict.fromkeys(q.name for fit in fits for q in fit.withheld))
        _print(_text(result.caveat + (f" Withheld: {withheld}." if withheld else "")))
    beside = [note for note in result.notes if note.standing is Standing.BESIDE_STATUS]
    for note in beside:
        _print(_text(note.text))
    problems = [
        Text.assemble(_text(problem.headline, "bold"), " ", _text(problem.detail))
        for problem in result.problems
    ]
    steps = [*(f"From the plan: {step}" for step in result.planned_steps), *result.advice]
    _print_list("Why", problems)
    _print_list("What to do", map(_text, steps), numbered=True)
    _print_list("Notes", [_text(note.text) for note in result.notes if note not in beside])


def _print(*items: RenderableType) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    with console.capture() as captured:
        console.print(Group(*items))
    for line in captured.get().splitlines():
        click.echo(line.rstrip())  # rich pads every line of a table


def _text(text: object, style: str = "") -> Text:
    return Text(inert(text), style=style)


def _value(finding: Finding) -> Text:
    return _text(CRITERIA[finding.criterion].shown(finding), "bold" if finding.failed else "")


def _numbers(quantity: Quantity) -> list[RenderableType]:
    mean, sd = quantity.statistics["mean"], quantity.statistics["sd"]
    values = (_value(quantity.finding(name)) for name in HEADLINE_STATISTICS)
    return [estimate(mean, sd), number(sd), *values]


def _status(status: str) -> Text:
    return _text(status, {str(each): style for each, style in _STYLES.items()}.get(status, "dim"))


def _table(heading: str, numbers: Sequence[str], *texts: str) -> Table:
    return Table(
        *(Column(name, overflow="fold") for name in (heading, *texts)),
        *(Column(name, justify="right", no_wrap=True) for name in numbers),
        Column("Status", no_wrap=True),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
    )


def _print_quantities(heading: str, quantities: Sequence[Quantity], blinded: bool) -> None:
    if not quantities:
        return
    table = _table(heading, () if blinded else ("Mean", "SD", "R-hat", "Bulk ESS", "Tail ESS"))
    for each in quantities:
        table.add_row(_text(each.name), *([] if blinded else _numbers(each)), _status(each.status))
    _print("", table)


def _print_list(heading: str, items: Iterable[Text], numbered: bool = False) -> None:
    grid = Table.grid(Column(justify="right"), Column(overflow="fold"), padding=(0, 1))
    for place, item in enumerate(items, 1):
        grid.add_row(f"{place}." if numbered else "-", item)
    if grid.rows:
        _print("", _text(heading, "bold"), grid)


def _decision(decision: Decision, fit: Assessment) -> Text:
    rule = decision.rule
    name = f"{rule.name}: " if rule.name else ""
    statement = f"{name}{rule.statement(decision.estimand)}"
    if decision.status is Status.NOT_ASSESSABLE:
        return _text(f"{statement} can't be assessed.")
    standing = "resolved" if decision.resolved else "not resolved"
    if decision.resolved and fit.status.failed:
        standing = "open until the criteria are met"
    outcome = "holds" if decision.success else "does not hold"
    return _text(f"{statement} {outcome}. {_found(decision, rule.threshold)}: {standing}.")


def _found(share: Probability, threshold: float | None = None) -> str:
    lower, upper = (probability(end, threshold) for end in share.interval)
    if share.contrary_draws == 0:
        found = f"The event is in {'every' if share.probability else 'no'} draw"
    else:
        value = probability(share.probability, threshold)
        found = f"Probability {value} (MCSE {number(share.mcse, 2)})"
    return f"{found}, Monte Carlo interval {lower} to {upper}"


def _run_checks(result: Assessment) -> Iterable[Text]:
    """A line for each status, with the checks that have it."""
    for status, style in _STYLES.items():
        if labels := [CRITERIA[f.criterion].label for f in result.checks if f.status is status]:
            yield Text.assemble(_text(f"{status}: ".capitalize(), style), "; ".join(labels))
