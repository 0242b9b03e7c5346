"""A batch's table and report, against the result that each fit has by itself."""

import math
from collections import Counter
from functools import partial

import numpy as np

import chainqual as cq

from .. import plots
from ..audit import Audit
from ..cells import STATUSES, decimals, failed, mark, only_if, percent, worst
from ..given import title
from ..reading import TIME
from ..results import hold_row, place_of, read_table
from . import plan as planned
from . import values
from .first_page import basis, hold_frame, hold_title
from .numbering import hold_numbering

_EXTREMES = {"rhat": "max_rhat", "ess_bulk": "min_ess_bulk", "ess_tail": "min_ess_tail"}
_COLUMNS = {"rhat": "Largest R-hat", "ess_bulk": "Smallest bulk", "ess_tail": "Smallest tail"}
_OF_DECISION = {"rule": "rule", "probability": "probability", "probability_mcse": "mcse"}
_OF_DECISION |= {"success": "success", "resolved": "resolved"}
_MOST_WORST, _MOST_UNREADABLE, _MOST_NOTES, _MOST_ROWS = 10, 20, 5, 40


def alone(given, folder):
    """By name, each fit's results.json, or None if it is refused."""
    arguments, found = given.write(folder, "batch"), {}
    plan = cq.read_plan(folder / "plan.toml") if given.plan else None
    run = cq.read_run(folder / "run.toml") if given.run else None
    options = {"warmup": given.option("--warmup"), "same_data": "--same-data" in arguments}
    options |= {"model": given.option("--model")} if given.plan.models else {}
    for path in sorted((folder / "fits").iterdir()):
        try:
            found[path.name] = cq.assess(path, plan, run, **options).to_dict()
        except cq.ChainqualError:
            found[path.name] = None
    return found


def _failures(fit):
    """The status of each criterion that fails."""
    own = {name: [f for f in fit["findings"] if f["criterion"] == name] for name in values.LABELS}
    return {name: worst(found) for name, found in own.items() if any(map(failed, found))}


def _extreme(fit, name):
    defined = (each[name] for each in fit["quantities"] if each[name] is not None)
    return (max if name == "rhat" else min)(defined, default=None)


def _notes(fit):
    """Those beside its status that are its own, and not the plan's."""
    own = (note for note in fit["notes"] if note["topic"] not in ("criteria", "deviation"))
    return [n["text"] for n in own if place_of(n) == "beside" and n["topic"] != "decision"]


def _rows(name, fit):
    failing = sorted(filter(failed, fit["findings"]), key=lambda f: STATUSES.index(f["status"]))
    divergences = [chain["divergences"] for chain in fit["chains"] if "ebfmi" in chain]
    own = {
        **{"fit": name, "status": fit["status"], "chains": len(fit["chains"])},
        **{column: _extreme(fit, statistic) for statistic, column in _EXTREMES.items()},
        "failed_criteria": ";".join(_failures(fit)),
        "reason": "{subject}: {reason}".format(**failing[0]) if failing else None,
        "divergences": sum(divergences) if divergences else None,
        "deviations": ";".join(each["setting"] for each in fit["deviations"]),
        "notes": " ".join(_notes(fit)),
    }
    for each in [each for each in fit["quantities"] if each["kind"] == "estimand"] or [{}]:
        row = {key: value for key, value in each.items() if key not in ("variable", "kind")}
        row |= {"estimand": each.get("variable"), "estimand_status": each.get("status")}
        for n, decision in enumerate(_decisions(fit, each.get("variable")), 1):
            suffix = f"_{n}" * (n > 1)
            row |= {column + suffix: decision[key] for column, key in _OF_DECISION.items()}
        yield row | own


def _decisions(fit, estimand):
    return [each for each in fit["decisions"] if each["estimand"] == estimand]


def audit_batch(written, results):
    """`results` are from `alone`."""
    audit, given = Audit(written.body), written.given
    table, plan = read_table(written.files["batch-results.csv"]), given.plan
    causes = {row["fit"]: row["reason"] for row in table if row["status"] == "unreadable"}
    rows = [
        row
        for name, fit in results.items()
        for row in (_rows(name, fit) if fit else [{"fit": name, "status": "unreadable"}])
    ]
    audit.expect("Rows of batch-results.csv", len(table), len(rows))
    for found, row in zip(table, rows, strict=False):
        row = row | {"reason": causes.get(row["fit"], row.get("reason"))}
        hold_row(audit, row["fit"], found, row)

    whole, fits = audit.whole, {name: fit for name, fit in results.items() if fit}
    model = plan.models.get(given.option("--model"))
    plan = plan.of_model(given.option("--model"))
    sizes = Counter(len(fit["chains"]) for fit in fits.values())
    chains = max(sizes, key=sizes.get, default=plan["sampling"].get("chains", 1))
    _hold_first_page(whole.until("h1"), written, plan, model, results, chains)
    if section := whole.section("failures-section", fits):
        _hold_failures(section, list(fits.values()))
        limits = [plan.limits(chains)[f"{n}_{'max' if n == 'rhat' else 'min'}"] for n in _COLUMNS]
        _hold_distributions(whole, fits, dict(zip(_COLUMNS, limits, strict=True)))
    if section := whole.section("estimands-section", fits and plan.estimands):
        _hold_estimands(section, plan, list(fits.values()))
    section = whole.section("unreadable-section", causes)
    rows = [{0: name, 1: cause} for name, cause in causes.items()]
    section.table("unreadable", expected=rows).holds(rows[:_MOST_UNREADABLE])
    section.refers(causes and "statuses")
    section.says("The first", _MOST_UNREADABLE, len(rows), when=rows[_MOST_UNREADABLE:])
    _hold_basis(whole.section("basis"), written, plan, chains, len(sizes) > 1)
    hold_numbering(audit, written.body, None)
    return audit.finish(map(title, plan.estimands))


def _of(number, total, column):
    return {column: number, column + 1: percent(number / total)}


def _hold_first_page(page, written, plan, model, results, chains):
    fits, given = [fit for fit in results.values() if fit], written.given
    statuses = Counter(fit["status"] if fit else "unreadable" for fit in results.values())
    hold_title(page, plan, ["Batch report"])
    all_met = statuses["met"] == len(results)
    hold_frame(page, "met" if all_met else "not met" if statuses["not met"] else "open")
    panel = page.select("self::aside")
    panel.select("p[@class='headline']").reads(["Criteria met", statuses["met"], len(results)])
    panel.says("assessed separately", basis(plan))
    panel.says("is a fit of", model and title(model), when=model)
    panel.says("of the analysis", given.run.get("analysis"), when="analysis" in given.run)
    open = sum(not all(each["resolved"] for each in fit["decisions"]) for fit in fits)
    decided = any(fit["decisions"] for fit in fits)
    panel.says("is unresolved", open, len(fits), percent(open / (len(fits) or 1)), when=decided)
    for usual in [fit for fit in fits if len(fit["chains"]) == chains][:1]:
        panel.quotes(*(note["text"] for note in usual["notes"] if note["topic"] == "criteria"))
    notes = Counter(note for fit in fits for note in _notes(fit))
    lines = [[text, number] for text, number in notes.most_common(_MOST_NOTES)]
    panel.select("p[contains(., 'applies to')]").reads(*lines)
    panel.says("further notes", when=len(notes) > _MOST_NOTES)
    deviations = Counter(each["setting"] for fit in fits for each in fit["deviations"])
    counts = [[values.SETTINGS[name].lower(), number] for name, number in deviations.items()]
    panel.says("Settings deviate", counts, when=counts)
    contents = {
        tuple(hash for path, hash in written.hashes.items() if path.split("/")[1:2] == [name])
        for name, fit in results.items()
        if fit
    }
    panel.says("exact cop", len(fits) - len(contents), when=len(contents) < len(fits))
    rows = [
        {0: mark(status)} | _of(statuses[status], len(results), 1)
        for status in ("met", "not met", "not assessable", "unreadable")
    ]
    page.table("statuses").holds(rows)
    page.says("a signal", 1)


def _hold_failures(section, fits):
    counts = {}
    for fit in fits:
        for name, status in _failures(fit).items():
            counts.setdefault(name, Counter())[status] += 1
    rows = [
        {0: values.LABELS[name], "Not met": own["not met"], "Not assessable": own["not assessable"]}
        | {"Either": own.total(), "Share": percent(own.total() / len(fits))}
        for name, own in sorted(counts.items(), key=lambda item: -item[1].total())
    ]
    section.table("failures", expected=rows).holds(rows)
    section.says("assessed", only_if(not rows, "No criterion"), len(fits))


def _hold_distributions(whole, fits, limits):
    def cell(name, value):
        return decimals(value, 3 * (name == "rhat"), limits[name])

    section, columns = whole.section("distributions-section"), {}
    for name, heading in _COLUMNS.items():
        found = (_extreme(fit, name) for fit in fits.values())
        columns[heading] = sorted(value for value in found if value is not None)
    rows = [
        {0: [label] if isinstance(label, str) else f"{label}th"}
        | {
            heading: cell(name, x[max(math.ceil(len(x) * rank / 100) - 1, 0)])
            for name, (heading, x) in zip(_COLUMNS, columns.items(), strict=True)
        }
        for label, rank in {"Minimum": 0, 5: 5, "Median": 50, 95: 95, "Maximum": 100}.items()
    ]
    section.table("percentiles").holds(rows)
    check = partial(plots.hold_histograms, columns=columns, limits=limits.values())
    section.figure("histograms", check)

    def badness(name):
        return STATUSES.index(fits[name]["status"]), -(_extreme(fits[name], "rhat") or np.inf)

    rows = [
        {"Fit": name, "Status": mark(fits[name]["status"])}
        | {heading: cell(key, _extreme(fits[name], key)) for key, heading in _COLUMNS.items()}
        | {"fail": "; ".join(map(values.LABELS.get, _failures(fits[name]))) or "None"}
        for name in sorted(fits, key=badness)[:_MOST_WORST]
    ]
    whole.table("worst").holds(rows)


def _hold_estimands(section, plan, fits):
    rows, of_rules = [], []
    for place, estimand in enumerate(plan.estimands[:_MOST_ROWS]):
        own = Counter(fit["quantities"][place]["status"] for fit in fits)
        row = {status.capitalize(): own[status] for status in STATUSES[:3]}
        rows.append({0: title(estimand), **row, "Share": percent(own["met"] / len(fits))})
        for decisions in zip(*(_decisions(fit, estimand["id"]) for fit in fits), strict=True):
            stated = {values.statement(estimand["id"], r): r for r in estimand["success"]}
            holding = sum(bool(each["success"]) for each in decisions)
            open = sum(not each["resolved"] for each in decisions)
            of_rules.append(
                {0: values.rule_in_full(estimand["id"], stated[decisions[0]["rule"]])}
                | {"holds": holding, 2: percent(holding / len(fits))}
                | {"Unresolved": open, 4: percent(open / len(fits))}
            )
    section.table("estimands").holds(rows)
    with_rules = [each for each in plan.estimands if _decisions(fits[0], each["id"])]
    for every in (plan.estimands, with_rules):
        section.says("further estimand", len(every) - _MOST_ROWS, when=every[_MOST_ROWS:])
    section.table("decisions", expected=of_rules).holds(of_rules)
    section.says("of all", len(fits), when=of_rules)


def _hold_basis(section, written, plan, chains, sizes_differ):
    given, fingerprint = written.given, written.given.fingerprint
    planned.hold_criteria(section, plan, chains)
    section.says("is shown for", chains, 400, 100, when=sizes_differ)
    if plan:
        planned.hold_identity(section, plan, fingerprint)
    facts = {"Software": planned.software(), "Hash": written.manifest["build_hash"], "Date": TIME}
    for label, key in (("Not assessed", "exclude"), ("Declared constant", "constant")):
        facts |= {label: ", ".join(plan["parameters"][key])} if key in plan["parameters"] else {}
    facts |= {"Warm-up": [given.option("--warmup")]} if "--warmup" in given.options else {}
    facts |= {"Data": ["same data"]} if "--same-data" in given.options else {}
    section.table("provenance").lists(facts)
