"""What the tables of a convergence appendix must hold, going by one fit's part of results.json."""

import re

from ..evidence import Source
from .cells import Judged, failed, hold, hold_named, judged, mark, worst

SAME = Source.INVARIANCE
HEADLINE = {"rhat": "R-hat", "ess_bulk": "Bulk MCMC ESS", "ess_tail": "Tail MCMC ESS"}
LABELS = HEADLINE | {"mcse_ratio": "MCSE of the mean / SD", "decision": "Decision resolved"}
_SAMPLER = {
    "divergences": "Divergent",
    "max_treedepth_hits": "maximum",
    "step_size": "step",
    "acceptance": "acceptance",
    "tree_depth": "Mean depth",
}
_CLASSICAL = {
    "variance_ratio": "V/W",
    "rhat_classic": "Classic",
    "rhat_split": "Split",
    "gelman_rubin": "Estimate",
    "gelman_rubin_upper": "Upper",
    "stable_rhat": "Stable R-hat",
    "stable_ess": "Stable ESS",
}
_SUPPLEMENTS = {
    "geweke": {"chain": "Chain", "z": "z", "p_value": "p-value"},
    "gelman_rubin": {"estimate": "Estimate", "upper": "Upper"},
    "autocorrelation": {"chain": "Chain"} | {f"lag_{k}": f"Lag {k}" for k in (1, 5, 10, 50)},
    "heidelberger_welch": {
        **{"chain": "Chain", "stationary": "Stationary", "p_value": "p-value", "start": "From"},
        **{"mean": "Mean", "half_width": "Half-width"},
        **{"half_width_over_mean": "over mean", "half_width_over_sd": "over SD"},
    },
}


def of_kind(fit, kind):
    return [each for each in fit["quantities"] if each["kind"] == kind]


def findings_of(fit, quantity):
    own = quantity["variable"], quantity["kind"]
    return {f["criterion"]: f for f in fit["findings"] if (f["subject"], f["kind"]) == own}


def posterior_of(fit, name):
    return next(each for each in fit["posteriors"] if each["variable"] == name)


def probability_of(fit, name):
    return next((each for each in fit.get("probabilities", ()) if each["estimand"] == name), None)


def extremes(fit, quantities):
    """The worst defined R-hat and ESS among those that are judged."""
    cells = {}
    for name, heading in HEADLINE.items():
        found = [findings_of(fit, each)[name] for each in quantities]
        found = [f for f in found if f["observed"] is not None] or found[:1]
        pick = max if name == "rhat" else min
        cells[heading] = judged(
            pick(found, key=lambda f: (failed(f) == (pick is max), f["observed"]))
        )
    return cells


def summary_row(fit, quantities):
    values = dict.fromkeys(HEADLINE.values(), "") if fit["blinded"] else extremes(fit, quantities)
    return values | {"Criteria": mark(worst(quantities))}


def estimate(fit, name, with_level=False):
    if found := probability_of(fit, name):
        return found["probability"]
    p = posterior_of(fit, name)
    level = [100 * p["level"]] * with_level
    return "n/a" if p["median"] is None else [p["median"], *level, p["lower"], p["upper"]]


def decision_row(fit, decision):
    resolved = "✓ yes" if fit["status"] == "met" else re.compile(f"^no.*{fit['status']}$")
    return {
        "Probability": "1 (all draws)" if decision["probability"] == 1 else decision["probability"],
        "99% interval": decision["interval"],
        "Outcome": "holds" if decision["success"] else "does not hold",
        "Resolved": resolved if decision["resolved"] else "× no",
    }


def hold_verdict(record, written):
    """The headline, and the list of problems."""
    results = written.results
    headline = "Criteria " + results["status"] + " in a blinded assessment" * results["blinded"]
    record.equal("Headline", written.printed("//aside/p")[0], headline, source=SAME)
    items = written.printed("//li")
    lacking = [
        p["headline"]
        for p in results["problems"]
        if " ".join([p["headline"], p["detail"]]) not in items
    ]
    lacking += [step for step in results["advice"] if not any(step in item for item in items)]
    record.equal("Problems and advice that are not printed", lacking, [], source=SAME)
    fingerprint = {"Fingerprint": {1: results["plan"]["fingerprint"]}}
    hold_named(record, [written.table("plan-identity")], fingerprint)


def hold_overview(record, tables, fit):
    """The first of `tables` has room for some estimands, and sums up the others."""
    estimands, shown = of_kind(fit, "estimand"), []
    for table in tables:
        mixed = any("%" not in heading for heading in table.headings if "Median" in heading)
        rows = {}
        for each in estimands:
            name = each["variable"]
            if table is not tables[0] or any(row[0].text.startswith(name) for row in table.rows):
                rows[name] = summary_row(fit, [each])
                if not fit["blinded"]:
                    rows[name]["Median"] = estimate(fit, name, with_level=mixed)
        if table is tables[0]:
            shown = list(rows)
            rows |= _groups(fit, [each for each in estimands if each["variable"] not in shown])
        hold_named(record, [table], rows)


def _groups(fit, further):
    parameters = of_kind(fit, "parameter")
    named = f"Worst of {len(parameters)} model" if parameters[1:] else "The one model"
    checks = [finding for finding in fit["findings"] if finding["kind"] == "run"]
    rows = {named: summary_row(fit, parameters), "Checks": {"Criteria": mark(worst(checks))}}
    if further:
        rows[f"Worst of {len(further)} further"] = summary_row(fit, further)
    if fit["blinded"]:
        rows["Worst over all"] = {HEADLINE[name]: value for name, value in fit["extremes"].items()}
        rows["Worst over all"]["Criteria"] = mark(worst(fit["quantities"]))
    return rows


def hold_estimands(record, written, fit, prefix=""):
    for number, each in enumerate(of_kind(fit, "estimand"), 1):
        id, p = f"{prefix}estimand-{number}", posterior_of(fit, each["variable"])
        (reading,) = written.printed(f"//*[@id='{id}']/following-sibling::p[1]")
        record.contains(
            f"The text on {each['variable']}", reading, f"are {each['status']}.", source=SAME
        )
        if found := probability_of(fit, each["variable"]):
            row = {key: found[key] for key in ("probability", "mcse", "ess", "interval")}
            hold(record, written.table(f"{id}-posterior"), [row])
        elif p["median"] is not None:
            tail = 50 * (1 - p["level"])
            keys = {"Mean": "mean", "SD": "sd", "Median": "median"}
            keys |= {f"{tail:g}% quantile": "lower", f"{100 - tail:g}% quantile": "upper"}
            rows = [
                {0: label} | {heading: p[start + key] for heading, key in keys.items()}
                for label, start in (("Estimate", ""), ("MCSE", "mcse_"))
            ]
            hold(record, written.table(f"{id}-posterior"), rows)
        found = findings_of(fit, each)
        found = {
            heading: found[name]
            for name, heading in (HEADLINE | {"mcse_ratio": "MCSE / SD"}).items()
        }
        rows = [
            _parts_of_rhat(each, found["R-hat"]) | {h: judged(f) for h, f in found.items()},
            {heading: _limit(finding) for heading, finding in found.items()},
            {heading: mark(finding["status"]) for heading, finding in found.items()},
        ]
        hold(record, written.table(f"{id}-diagnostics"), rows)


def _parts_of_rhat(quantity, finding):
    parts = {f"{form} R-hat": quantity[f"rhat_{form}"] for form in ("bulk", "folded")}
    return {
        h: Judged(v, bool(v and finding["limit"] and v > finding["limit"]))
        for h, v in parts.items()
    }


def _limit(finding):
    sign = "≥" if finding["criterion"].startswith("ess") else "≤"
    return "off" if finding["limit"] is None else f"{sign} {finding['limit']:g}"


def hold_tally(record, written, fit, prefix="", **further):
    statuses = [each["status"] for each in of_kind(fit, "parameter")]
    row = {s: statuses.count(s) for s in ("met", "not met", "not assessable", "not applicable")}
    row |= {"excluded": len(fit["excluded"]), **further}
    hold(record, written.table(f"{prefix}tally"), [row])


def hold_parameters(record, written, fit, prefix=""):
    table, rows = written.table(f"{prefix}listing"), {}
    for each in of_kind(fit, "parameter"):
        found = findings_of(fit, each)
        rows[each["variable"]] = {
            **{0: each["variable"], "Mean": each["mean"], "SD": each["sd"]},
            **_parts_of_rhat(each, found["rhat"]),
            **{HEADLINE[name]: judged(found[name]) for name in ("ess_bulk", "ess_tail")},
            "Criteria": mark(each["status"]),
        }
    order = {row[0].text: place for place, row in enumerate(table.rows)}
    hold(record, table, sorted(rows.values(), key=lambda row: order.get(row[0], -1)))


def hold_statuses(record, table, fit, quantities):
    """All that a blinded report says of single quantities."""
    rows = [
        {
            0: each["variable"],
            "Criteria": mark(each["status"]),
            "fail": "; ".join(failing) or "None",
        }
        for each in quantities
        for failing in [[LABELS[n] for n, f in findings_of(fit, each).items() if failed(f)]]
    ]
    hold(record, table, rows)


def hold_run(record, written, fit, prefix=""):
    """The checks, the chains and the settings."""
    by_criterion = {}
    for finding in (each for each in fit["findings"] if each["kind"] == "run"):
        by_criterion.setdefault(finding["criterion"], []).append(finding)
    energy = by_criterion["ebfmi"]
    if "ebfmi" in fit["chains"][0]:
        by_criterion["ebfmi"] = [min(energy, key=lambda finding: finding["observed"])]
        rows = [
            {"Chain": chain["chain"], "E-BFMI": Judged(chain["ebfmi"], failed(finding))}
            | {heading: chain[key] for key, heading in _SAMPLER.items()}
            for chain, finding in zip(fit["chains"], energy, strict=True)
        ]
        hold(record, written.table(f"{prefix}hmc"), rows)
    else:
        del by_criterion["ebfmi"]
    rows = [{"Status": mark(f["status"]), "Finding": _ending(f)} for (f,) in by_criterion.values()]
    hold(record, written.table(f"{prefix}checks"), rows)

    keys = {"chain": "Chain", "file": "File", "rows_read": "read"}
    keys |= {"warmup_dropped": "dropped", "draws": "kept"}
    rows = [{heading: chain[key] for key, heading in keys.items()} for chain in fit["chains"]]
    hold(record, written.table(f"{prefix}chains"), rows)
    rows = [
        _planned_and_actual(each)
        | {"Origin": each["origin"]}
        | {"Comparison": Judged(each["agreement"], each["agreement"] == "deviation")}
        for each in fit["settings"]
        if (each["planned"], each["actual"]) != (None, None)
    ]
    hold(record, written.table(f"{prefix}settings"), rows)
    if fit["deviations"]:
        rows = [
            _planned_and_actual(each) | {"Reason": each["reason"] or re.compile("^Unexplained")}
            for each in fit["deviations"]
        ]
        hold(record, written.table(f"{prefix}deviations"), rows)


def _ending(finding):
    chain = finding["subject"] if finding["subject"] != "run" else ""
    return re.compile(f"{chain}.*{re.escape(finding['reason'])}$")


def _planned_and_actual(setting):
    return {
        key: "not stated" if setting[key] is None else setting[key] for key in ("planned", "actual")
    }


def hold_criteria(record, written, rhat, bulk, tail, mcse, divergences, ebfmi):
    """The general limits, as the plan has them."""
    limits = {"R-hat": rhat, "MCSE": mcse, "Divergent": divergences}
    minima = {"Bulk": bulk, "Tail": tail, "E-BFMI": ebfmi}
    wanted = {start: f"At most {limit}" for start, limit in limits.items()}
    wanted |= {start: f"At least {limit}" for start, limit in minima.items()}
    rows = written.table("criteria").rows
    found = {s: next(row[1].text for row in rows if row[0].text.startswith(s)) for s in wanted}
    record.equal("Criteria", found, wanted, source=Source.INPUT)


def hold_supplements(record, written, fit, prefix=""):
    rows = []
    for each, posterior in zip(fit["classical"], fit["posteriors"], strict=True):
        scores = [[z, chain] for chain, z in enumerate(each["geweke"], 1) if z is not None]
        furthest = max(scores, key=lambda score: abs(score[0]), default=None)
        row = {0: each["variable"], "Geweke": furthest, "Pareto": posterior["pareto_k"]}
        rows.append(row | {heading: each[key] for key, heading in _CLASSICAL.items()})
    hold(record, written.table(f"{prefix}classical"), rows)
    for name, found in fit.get("supplementary", {}).items():
        first = [row for row in found if not row["reason"] or row.get("chain", 1) == 1]
        rows = [_supplement_row(row, _SUPPLEMENTS[name]) for row in first]
        hold(record, written.table(f"{prefix}{name}"), rows)


def _supplement_row(row, headings):
    name = {0: row["variable"] if row.get("chain", 1) == 1 else ""}
    if row["reason"]:
        return name | {-1: re.compile(re.escape(row["reason"]))}
    cells = {heading: row[key] for key, heading in headings.items()}
    if "stationary" in row:
        cells["Stationary"] = "yes" if row["stationary"] else "no"
    if row.get("p_value", 1) < 0.001:
        cells["p-value"] = "<0.001"
    return name | cells
