"""The sections on each fit, by itself or in a study."""

from ..cells import STATUSES, exact, failed, listed, only_if, reference
from ..given import title
from . import first_page, quantities, run, supplementary
from . import plan as planned
from .comparisons import hold_comparisons

_IDENTIFYING = ("software", "version", "draws", "chains", "seeds")
_GUIDE = ["R-hat (E)", 1, "ESS (F", "bulk with dots", "tail in grey"]
_MOST_IN_BRIEF = 4


def hold_one_fit(whole, fit):
    run.hold_settings(whole.section("run"), fit)
    run.hold_draws(whole.section("run"), fit)
    section = whole.section(fit.anchor("quantities") if fit["blinded"] else "estimands")
    for number, each in enumerate(fit.plan.estimands, 1):
        id = f"{'estimand' if fit['blinded'] else 'definition'}-{number}"
        planned.hold_attributes(section, id, fit.plan, each, with_level=fit["blinded"])
    _hold_in_detail(whole, section, fit, with_ranks=fit["blinded"])
    section.says(
        "settle near", _GUIDE, when=fit.estimands and not (fit["blinded"] or fit.imputations)
    )


def _hold_in_detail(part, on_estimands, fit, with_ranks):
    if fit["blinded"]:
        section = quantities.hold_blinded(part, fit)
        if with_ranks:
            quantities.hold_ranks(section, fit)
    else:
        quantities.hold_estimands(on_estimands, fit)
        quantities.hold_parameters(part, fit.worst)
        guided = fit.worst.plotted and not fit.estimands
        part.section(fit.worst.anchor("parameters")).says("settle near", _GUIDE, when=guided)
    if section := part.section(fit.anchor("imputations"), fit.imputations):
        run.hold_imputations(section, fit)
        section.says("those of imputation", fit.worst.number)
    run.hold_sampler(part, fit.worst)
    supplementary.hold_supplementary(part, fit.worst)


def hold_study(whole, written, fits, across):
    """Returns the fit of the worked calculation."""
    results, plan = written.results, written.given.plan
    _hold_models(whole, written, fits)
    if plan.estimands:
        hold_comparisons(whole.section("estimands"), written, [*fits, *across])
    leading = [fit for fit in fits if plan.leads(fit.id)]
    primary = [fit for fit in leading if "role" in fit.model]
    primary += [fit for fit in leading if "role" not in fit.model][:2]
    detailed = primary + [fit for fit in fits if failed(fit) and fit not in primary]
    brief = [fit for fit in fits if fit not in detailed]
    order = [each.get("id") for each in whole.select("self::*[contains(@id, '-fit')]").elements]
    order = [id for id in order if id.endswith("-fit")]
    whole.audit.expect("Fits", order, [fit.anchor("fit") for fit in (*detailed, *brief)])
    ranked = min(fits, key=lambda fit: STATUSES.index(fit["status"]), default=None)
    for fit in detailed:
        part = whole.section(fit.anchor("fit"))
        opening = part.until("h2")
        _hold_opening(opening, fit)
        first_page.problems_in_full(opening, fit["problems"])
        guided = fit is detailed[0] and fit.estimands and not results["blinded"]
        opening.says("settle near", _GUIDE, when=guided)
        _hold_in_detail(part, part, fit, with_ranks=fit is ranked)
        run.hold_settings(part, fit)
        run.hold_draws(part, fit)
    if part := whole.section("across", across):
        _hold_across(part, *across)
    others = whole.section("other-fits", brief)
    for fit in brief:
        _hold_in_brief(others.section(fit.anchor("fit")), fit, fit is ranked)
    return next(iter(primary + fits), None)


def _hold_models(whole, written, fits):
    page, plan, results = whole.until("h1"), written.given.plan, written.results
    planned.hold_models(whole.section("run"), plan)
    rows, table = first_page.model_rows(plan, results, fits), page.headed("Model")
    urgent = sorted(results["fits"], key=lambda fit: fit["status"] in ("met", "not applicable"))
    shown = [fit["model"] for fit in urgent[: len(table.rows)]]
    table.holds([row for id, row in rows.items() if id in shown])
    further = len(rows) - len(shown)
    page.says("further model", reference("all-fits"), further, when=further)
    whole.table("all-fits", expected=further).holds(list(rows.values()))
    page.says("A dash", when=any(fit.divergences is not None for fit in fits))
    for each in results["tipping"][:2]:
        first, *later = each["between"] or [()]
        said = [each["rule"], only_if(later, "first"), [[each["key"], exact(x)] for x in first]]
        page.says("tipping-point", said, reference("estimands"), when=first)


def _hold_opening(part, fit):
    model = fit.model
    part.select("self::h1|self::h2").reads(title(model))
    part.quotes(*fit.notes("beside"), *fit.notes("page one"))
    role = [model["role"].capitalize()] if "role" in model else []
    part.says("^(\\S+ analysis: c|C)riteria", role, fit["status"])
    part.says("^Prior:", model.get("prior", "").removesuffix("."), when="prior" in model)
    for role in ("code", "data"):
        names = [path.rpartition("/")[2] for path in fit.record.get(role, ())]
        part.says(f"^{role.capitalize()}:", listed(names), when=names)


def _hold_across(part, fit):
    """Its problems are named only in the study's, and so are held to their headlines there."""
    items = part.until("h2").select("self::ul")
    headlines = [each.text_content() for each in items.select("li/strong").elements]
    part.audit.expect("Problems across models", bool(headlines), failed(fit))
    for passage in items.passages:
        passage.rest = ""
    if fit["blinded"]:
        quantities.hold_blinded(part, fit)
    else:
        quantities.hold_estimands(part, fit)
    run.hold_sampler(part, fit)


def _hold_in_brief(part, fit, with_ranks):
    _hold_opening(part, fit)
    shown, further = fit.estimands[:_MOST_IN_BRIEF], fit.estimands[_MOST_IN_BRIEF:]
    rows = [*first_page.estimand_rows(shown), *first_page.overview_rows(fit, further)]
    part.table(fit.anchor("overview"), fit.named).holds(rows)
    actual = {
        each["setting"]: run.shown(each, "actual") for each in fit["settings"] if each["actual"]
    }
    said = [actual.get(name, []) for name in _IDENTIFYING]
    part.says("^The run .*kept", said)
    run.hold_deviations(part, fit)
    attempts = [
        [each[key] for key in ("date", "description", "outcome") if key in each]
        for each in run.attempts_of(fit)
    ]
    part.select("self::p[starts-with(., 'Earlier attempt')]").reads(*attempts)
    if fit["blinded"] and with_ranks:
        quantities.hold_ranks(part, fit)
    for each in [q for q in (*fit.worst.estimands, *fit.worst.plotted) if q.varies][:1]:
        quantities.hold_figure(part, fit.anchor("draws"), each, brief=True)
    if fit.imputations:
        run.hold_imputations(part, fit)
