"""A whole convergence appendix, of one fit or of a study."""

import platform
import re
from functools import partial
from importlib import metadata

from .. import plots
from ..audit import Audit
from ..cells import STATUSES, exact, failed, listed, mark, only_if, reference
from ..given import title
from ..reading import TIME
from ..results import Fit, hold_row, read_table, texts_in
from . import first_page, quantities, run, supplementary, values, worked_calculation
from . import plan as planned
from .numbering import hold_numbering

_ROLES = {"draws": "Draws", "plan": "Plan", "run": "Run record", "code": "Code", "data": "Data"}
_IDENTIFYING = ("software", "version", "draws", "chains", "seeds")
_GUIDE = ["R-hat (E)", 1, "ESS (F", "bulk with dots", "tail in grey"]
_MOST_FILES, _MOST_IN_BRIEF, _MOST_COMPARED, _MOST_IN_FOREST = 60, 4, 25, 40


def audit_appendix(written, validation=None):
    """`validation` has the values that cite one."""
    audit, results, given = Audit(written.body), written.results, written.given
    if "fits" in results:
        fits = [Fit(each, given) for each in results["fits"] if "findings" in each]
        across = [Fit(results, given)] if results["findings"] else []
        first_page.FirstPage(audit, written, [*fits, *across]).hold()
        worked = _hold_study(audit.whole, written, fits, across)
        plan, chains = given.plan, given.plan["sampling"].get("chains", 1)
    else:
        worked = Fit(results, given)
        fits, across, plan, chains = [worked], [], worked.plan, len(results["chains"])
        first_page.FirstPage(audit, written, fits).hold()
        _hold_one_fit(audit.whole, worked)
    hamiltonian = any(fit.is_hamiltonian for fit in fits)
    _hold_plan(audit.whole.section("run"), written, plan, chains, hamiltonian)
    estimands = [each for fit in (*fits, *across) for each in fit.estimands]
    models = given.plan.models.values() if "fits" in results else [worked.model or {}]
    applies = {
        "hmc": hamiltonian,
        "decisions": any(each.decisions or each.probability for each in estimands),
        "pooling": any("imputations" in model for model in models),
        "supplementary": not results["blinded"],
    }
    _hold_closing(audit.whole, given, applies, worked)
    _hold_provenance(audit.whole.section("provenance"), written, validation)
    _hold_table_of_results(audit, written)
    hold_numbering(audit, written.body, plan["style"].get("appendix"))
    labels = {each["label"] for each in given.plan.estimands if "label" in each}
    return audit.finish(texts_in(results) | labels)


def _hold_plan(part, written, plan, chains, hamiltonian):
    quoted = "plan_fingerprint" in written.given.run
    part.says("planned models", reference("models"), when="fits" in written.results)
    part.says("specifies the", reference("plan-identity"), reference("criteria"), when=plan)
    part.says("fingerprint matches", when=quoted)
    part.says("not been compared", when=plan and not quoted)
    planned.hold_identity(part, plan, written.results["plan"]["fingerprint"])
    planned.hold_criteria(part, plan, chains, hamiltonian)
    planned.hold_exceptions(part, plan)


def _hold_one_fit(whole, fit):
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


def _hold_study(whole, written, fits, across):
    """Returns the fit of the worked calculation."""
    results, plan = written.results, written.given.plan
    _hold_models(whole, written, fits)
    if plan.estimands:
        _hold_comparisons(whole.section("estimands"), written, [*fits, *across])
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


def _hold_comparisons(part, written, fits):
    plan, blinded = written.given.plan, written.results["blinded"]
    every = plan.estimands
    part.says("has all", _MOST_COMPARED, len(every), when=every[_MOST_COMPARED:])
    for number, estimand in enumerate(every[:_MOST_COMPARED], 1):
        id = f"compared-{number}"
        section = part.section(id)
        section.select("self::h2").reads(title(estimand))
        planned.hold_attributes(section, f"{id}-definition", plan, estimand)
        found = [each for fit in fits for each in fit.estimands if each.name == estimand["id"]]
        section.says("to compute", only_if(blinded, "withheld"), when=not found)
        if found and not blinded:
            _hold_by_model(section, id, found)
            _hold_forest(section, id, found)
            tipping = [t for t in written.results["tipping"] if t["estimand"] == estimand["id"]]
            headings = section.select("self::h3").elements
            part.audit.expect("Tipping points", len(headings), len(tipping))
            for place, (heading, each) in enumerate(zip(headings, tipping, strict=False), 1):
                _hold_tipping(section.under(heading), f"{id}-tipping-{place}", each, found)


def _hold_by_model(section, id, found):
    first = found[0]
    heading = f"Median {values.level(first.planned):g}% {values.interval_kind(first.fit.plan)}"
    for place, rule in enumerate(first.rules or [None]):
        rows = []
        for each in found:
            fit, model = each.fit, each.fit.model
            name = [title(model), *filter(None, [model.get("role")])] if model else ["several fits"]
            rows.append({0: name, heading: values.summary(each)})
            status = {"Criteria": mark(fit["status"])}
            rows[-1] |= values.decision_cells(fit, each.decisions[place]) if rule else status
        caption = [first.title, values.rule_in_full(first.name, rule) if rule else []]
        section.table(f"{id}-{place + 1}", caption).holds(rows)


def _hold_forest(section, id, found):
    drawn = [each for each in found if each.varies and not each.probability]
    first, plan = found[0], found[0].fit.given.plan
    margins = sorted({m for rule in first.rules for m in quantities.margins_of(rule)})
    starts = range(0, len(drawn), _MOST_IN_FOREST) if drawn[1:] else ()
    for number, start in enumerate(starts, 1):
        own, rows = f"{id}-forest-{number}", drawn[start : start + _MOST_IN_FOREST]
        scale = quantities.read_scale(section.section(own), "axis shows")
        check = partial(
            plots.hold_forest,
            name=first.planned.get("summary", first.title),
            ends=[scale([q.posterior[key] for key in ("lower", "upper", "median")]) for q in rows],
            marks=[[title(q.fit.model), plan.leads(q.fit.id), failed(q.fit)] for q in rows],
            margins=scale(margins),
        )
        caption = section.figure(own, check)
        caption.says("^Forest", first.title, only_if(start, "continued"))
        caption.says("primary model", "square")
        caption.says("open symbol", "does not meet", when=any(failed(each.fit) for each in found))
        caption.says("dashed line", when=margins)


def _hold_tipping(part, id, tipping, found):
    on_grid = [each for each in found if each.fit.model["grid"] == tipping["grid"]]
    on_grid.sort(key=lambda each: each.fit.model["value"])
    drawn = [each for each in on_grid if each["mean"] is not None]
    first = on_grid[0]
    place = [each["rule"] for each in first.decisions].index(tipping["rule"])
    part.select("self::h3").reads(
        [re.compile("^[^:]*:"), values.rule_in_full(first.name, first.rules[place])]
    )
    part.quotes(tipping["reason"])
    part.says("a grid of", len(on_grid), tipping["key"])
    caption = part.section(id)
    scale = quantities.read_scale(caption, "axis shows")
    grid = [each.fit.model["value"] for each in drawn]
    check = partial(
        plots.hold_tipping,
        key=tipping["key"],
        grid=scale(grid),
        decisions=[each.decisions[place] for each in drawn],
        open=[value in tipping["open_at"] for value in grid],
    )
    part.figure(id, check)
    caption.says("against", f"P({first.name} {first.rules[place]['when']})", tipping["key"])
    caption.says("band", 99)
    caption.says("open point", "not resolved", when=tipping["open_at"])


def _hold_closing(whole, given, applies, worked):
    section, style = whole.section("methods"), given.plan["style"]
    cited = style.get("cite_methods") and "plan_fingerprint" in given.run
    number = [f"Appendix {style['sap_appendix']}"] if "sap_appendix" in style else []
    section.says("are defined in", number, reference("plan-identity"), when=cited)
    if cited:
        section.section("methods-rhat", expected=False)
    else:
        planned.hold_methods(section, given.plan, applies)
    worked_calculation.hold_worked(section, worked)
    planned.hold_caveats(whole)


def _files_used(written):
    """By path, the hash of each input but those of no model, or of one that is not asked for."""
    model, unused = written.given.option("--model"), written.results.get("unused", ())
    record = written.given.run.get("fits", {}).get(model, {})
    own = (
        "plan.toml",
        "run.toml",
        f"fits/{model}",
        *record.get("code", ()),
        *record.get("data", ()),
    )
    return {
        path: hash
        for path, hash in written.hashes.items()
        if path.removeprefix("fits/") not in unused and (not model or path.startswith(own))
    }


def _hold_provenance(part, written, validation):
    given, manifest, results = written.given, written.manifest, written.results
    files = [each for each in manifest["inputs"] if each["role"] in _ROLES]
    of_draws = [each for each in files if each["role"] == "draws"]
    shown = [each for each in files if each not in of_draws[_MOST_FILES:]]
    used = _files_used(written)
    part.audit.expect("Inputs", sorted(each["sha256"] for each in files), sorted(used.values()))
    for each in files:
        hashes = [hash for path, hash in used.items() if path.endswith(each["name"])]
        part.audit.expect(f"The hash is of {each['name']}", each["sha256"] in hashes, True)
    rows = [
        {0: f"{label}: {each['name']}", 1: each["sha256"]}
        for role, label in _ROLES.items()
        for each in shown
        if each["role"] == role
    ]
    part.table("inputs", expected=rows).holds(rows)
    part.says("further file", len(of_draws) - _MOST_FILES, when=of_draws[_MOST_FILES:])
    part.says("in memory", when=not of_draws)
    named = ("--model", "--object", "--warmup")
    options = [f"{name} {given.option(name)}" for name in named if name in given.options]
    options += ["--same-data"] * ("--same-data" in given.options) + ["--blinded"] * results[
        "blinded"
    ]
    versions = [platform.python_version(), *map(metadata.version, ("numpy", "scipy", "pandas"))]
    facts = {"Date": TIME, "Software": [*planned.software(), *versions]}
    facts |= {"Hash": manifest["build_hash"], "Validation": validation or ["None"]}
    part.table("software").lists(facts | ({"Command": " ".join(options)} if options else {}))


def _hold_table_of_results(audit, written):
    """results.csv has the rows of results.json, to the last digit."""

    def rows_of(fit):
        place = {key: fit.get(key) for key in ("model", "imputation")}
        findings = (each for each in fit.get("findings", ()) if " is infinite" in each["reason"])
        infinite = {(each["subject"], each["kind"]) for each in findings}
        rhats = dict.fromkeys(
            ("rhat", "rhat_bulk", "rhat_folded", "rhat_split", "rhat_classic"), "inf"
        )
        own = [
            place | row | (rhats if (row.get("variable"), row.get("kind")) in infinite else {})
            for row in fit.get("quantities", [{"status": fit["status"]}])
        ]
        return own + [row for each in fit.get("imputations", ()) for row in rows_of(each)]

    results, table = written.results, read_table(written.files["results.csv"])
    rows = [row for fit in (results, *results.get("fits", ())) for row in rows_of(fit)]
    audit.expect("Rows of results.csv", len(table), len(rows))
    for found, row in zip(table, rows, strict=False):
        hold_row(audit, "results.csv", found, row)
