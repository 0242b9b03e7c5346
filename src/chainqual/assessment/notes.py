"""Notes on the plan, the settings and the statistics. Each criterion has its own too."""

from collections.abc import Iterator, Sequence

from chainqual.assessment.deviations import Agreement, Setting
from chainqual.assessment.subjects import Subjects
from chainqual.findings import Kind, Note, Standing
from chainqual.formatting import count, listing
from chainqual.grouping import grouped
from chainqual.plan import LimitChange, Plan
from chainqual.quantities.quantity import Quantity

_MOST_OF_A_KIND = 2  # beside the status; more are summed up


def on_plan(plan: Plan, chains: int, analysis: str | None) -> Iterator[Note]:
    if looser := loosenings(plan.limit_changes(chains)):
        text = f"The plan relaxes the default criteria. {listing(looser, len(looser))}."
        yield Note("criteria", text, Standing.BESIDE_STATUS)
    # Where the study lists its analyses, a misspelt one is an error. Here it could go unseen.
    rules = (rule for estimand in plan.estimands for rule in estimand.success)
    others = dict.fromkeys(f"“{rule.analysis}”" for rule in rules if not rule.applies_at(analysis))
    if others and not plan.study.analyses:
        text = f"This analysis is “{analysis}”, so rules for {listing(others)} were not applied."
        yield Note("decision", text, Standing.BESIDE_STATUS)


def loosenings(changes: Sequence[LimitChange]) -> list[str]:
    """Every criterion that is relaxed, in few enough words to stand beside the status."""
    by_label = grouped((change.criterion.label, change) for change in changes if change.looser)
    said: list[str] = []
    for label, alike in by_label.items():
        if len(alike) <= _MOST_OF_A_KIND:
            said += (f"{change.subject}: {change.setting}" for change in alike)
        else:
            scopes = dict.fromkeys(change.scope or "the run" for change in alike)
            off = " or switched off" * any(change.value is None for change in alike)
            said.append(f"{label}: relaxed{off} for {listing(scopes, _MOST_OF_A_KIND)}")
    return said


def on_settings(settings: Sequence[Setting]) -> Iterator[Note]:
    unexplained = [setting.mention for setting in settings if setting.unexplained]
    if many := len(unexplained) > _MOST_OF_A_KIND:
        text = f"The run deviates from the plan, without explanation, in {listing(unexplained, 8)}."
        yield Note("deviation", text, Standing.BESIDE_STATUS)
    for setting in settings:
        if setting.agreement is Agreement.DEVIATION and not (many and setting.unexplained):
            kind = "Unexplained deviation" if setting.unexplained else "Deviation"
            planned, actual = setting.shown(setting.planned), setting.shown(setting.actual)
            text = f"{kind} from the plan in {setting.mention}: planned {planned}, actual {actual}."
            standing = Standing.BESIDE_STATUS if setting.unexplained else Standing.PAGE_ONE
            yield Note("deviation", text, standing)
    if unknown := [s.mention for s in settings if s.agreement is Agreement.UNCONFIRMED]:
        text = f"Neither the files nor a run record confirm {listing(unknown)} as planned."
        yield Note("deviation", text)


def on_scope(subjects: Subjects) -> Iterator[Note]:
    parameters = [quantity for quantity in subjects.quantities if quantity.kind is Kind.PARAMETER]
    declared = [quantity for quantity in parameters if quantity.name in subjects.declared_constant]
    constant = (quantity.name for quantity in parameters if quantity.why_constant)
    not_assessed = {
        "excluded by the plan": subjects.excluded,
        "constant, as the plan allows": [
            quantity.name for quantity in declared if quantity.constant
        ],
        "fixed by the model": [name for name in constant if name not in subjects.declared_constant],
    }
    for why, names in not_assessed.items():
        if names:
            yield Note("scope", _not_assessed(names, why), Standing.BESIDE_STATUS)
    if overruled := subjects.computed.overruled:
        text = (
            "The fit’s own variable was used in place of the plan’s definition of the same name: "
            f"{listing(overruled, 3)}."
        )
        yield Note("scope", text, Standing.BESIDE_STATUS)
    if subjects.unmatched:
        unused = listing(subjects.unmatched)
        text = f"The plan lists {unused} among the parameters, but the draws do not."
        yield Note("plan entry", text, Standing.WITH_DETAILS)
    if varying := [quantity.name for quantity in declared if not quantity.constant]:
        text = f"Although allowed to be constant, {listing(varying)} varied and had to be assessed."
        yield Note("plan entry", text, Standing.WITH_DETAILS)


def _not_assessed(names: Sequence[str], why: str) -> str:
    if names[1:]:
        return f"The parameters {listing(names, 3)} are {why}, and were not assessed."
    return f"The parameter “{names[0]}” is {why}, and was not assessed."


def on_statistics(quantities: Sequence[Quantity], detailed: Sequence[Quantity]) -> Iterator[Note]:
    if heavy := [quantity.mention for quantity in detailed if quantity.posterior.heavy_tailed]:
        yield Note(
            "heavy tail",
            f"The posterior of {listing(heavy)} has a heavy tail (Pareto k), so the mean, the SD "
            "and their MCSEs are unreliable. The median and the interval are unaffected.",
        )
    if capped := [q.mention for q in quantities if q.statistics["ess_capped"]]:
        yield Note(
            "capped ESS",
            f"The MCMC ESS of {listing(capped)} is capped: successive draws alternate so strongly "
            "that the estimate would be unstable.",
            Standing.WITH_DETAILS,
        )
    if two_valued := [q for q in quantities if q.two_valued]:
        first, several = two_valued[0], len(two_valued) > 1
        fewest = count(min(q.statistics["rarer_count"] for q in two_valued), "draw")
        subject = f"Each of {listing(q.mention for q in two_valued)}"
        text = (
            f"{subject if several else f'The {first.kind} “{first.title}”'} takes only two values; "
            f"the less frequent occurs in {'at least ' * several}{fewest}."
        )
        yield Note("two-valued", text, Standing.WITH_DETAILS)
