"""The sections on one fit's estimands and parameters."""

import math
import re
from functools import partial

import numpy as np
from scipy import stats

import chainqual as cq

from .. import plots
from ..cells import (
    STATUSES,
    Number,
    decimals,
    estimate,
    exact,
    failed,
    listed,
    mark,
    numbers_in,
    only_if,
    probability,
    reference,
    value_of,
)
from . import values

MOST_LISTED = 20
_PATTERNS = (
    "not signal disagreement",
    "regions",
    "mix poorly",
    "mainly in spread",
    "draws drift",
    "mainly in location",
)


def hold_estimands(part, fit):
    part.says("pooled over", len(fit.imputations), when=fit.imputations and fit.estimands)
    reason = "plan defines no" if fit.plan else "Without a plan"
    part.says("no estimand", reason, only_if(fit.model, "this model"), when=not fit.estimands)
    for number, each in enumerate(fit.estimands, 1):
        id = fit.anchor(f"estimand-{number}")
        section = part.section(id)
        section.select("self::h2").reads(each.title)
        about = [each.title, *fit.named]
        _hold_posterior(section, id, each, about)
        _hold_diagnostics(section.table(f"{id}-diagnostics", about), each)
        hold_reading(section.until("table"), each)
        hold_figure(section, f"{id}-draws", each)
        headings = section.select("self::h3").elements
        part.audit.expect(f"Rules of {each.name}", len(headings), len(each.rules))
        for place, pair in enumerate(zip(headings, each.rules, each.decisions, strict=False), 1):
            _hold_decision(section.under(pair[0]), f"{id}-rule-{place}", each, *pair[1:])
        others = each.rules != each.planned["success"]
        section.says("were not applied", fit.given.run.get("analysis"), when=others)


def _hold_posterior(section, id, quantity, about):
    p, found = quantity.posterior, quantity.probability
    is_hpd = values.interval_kind(quantity.fit.plan) == "HPD"
    section.says("^HPD:", when=is_hpd and not found and p["mean"] is not None)
    section.says("have no MCSE", None, when=is_hpd and not found and p["mean"] is not None)
    if p["mean"] is None:
        section.table(f"{id}-posterior", expected=False)
    elif found:
        row = {"Probability": values.share(found["probability"]), "MCSE": found["mcse"]}
        row |= {"99% interval": values.interval(found), "ESS": decimals(found["ess"], 0)}
        section.table(f"{id}-posterior", "probability", about).holds([row])
    else:
        level = values.level(quantity.planned)
        limits = (f"{round(50 + side * level / 2, 9):g}% quantile" for side in (-1, 1))
        limits = ("Lower", "Upper") if is_hpd else limits
        keys = dict(
            zip(("Mean", "Median", *limits), ("mean", "median", "lower", "upper"), strict=True)
        )
        found = dict(zip(keys, values.estimates(p, *keys.values()), strict=True))
        errors = {heading: p[f"mcse_{key}"] for heading, key in (keys | {"SD": "sd"}).items()}
        table = section.table(
            f"{id}-posterior", [exact(level)] * is_hpd, only_if(is_hpd, "HPD"), about
        )
        table.holds([{0: "Estimate", "SD": Number(p["sd"], 3), **found}, {0: "MCSE", **errors}])


def _hold_diagnostics(table, quantity):
    headings = values.HEADINGS | {"mcse_ratio": "MCSE / SD"}
    found = {heading: quantity.by_criterion[name] for name, heading in headings.items()}
    rows = [
        values.parts_of_rhat(quantity) | {h: values.observed(f) for h, f in found.items()},
        {heading: _limit(finding) for heading, finding in found.items()},
        {heading: mark(finding["status"]) for heading, finding in found.items()},
    ]
    names = ("Observed", "Limit", "Status")
    table.holds([{0: name} | row for name, row in zip(names, rows, strict=True)])


def _limit(finding):
    sign = "≥" if finding["criterion"].startswith("ess") else "≤"
    return "off" if finding["limit"] is None else [sign, exact(finding["limit"])]


def _hold_decision(part, id, quantity, rule, decision):
    fit, p, threshold = quantity.fit, decision["probability"], decision["threshold"]
    part.select("self::h3").reads(values.rule_in_full(quantity.name, rule))
    text, event = part.select("self::p"), f"P({quantity.name} {rule['when']})"
    finding = [f for f in quantity.findings if f["criterion"] == "decision"]
    finding = finding[quantity.decisions.index(decision)]
    is_off, contrary = finding["status"] == "not applicable", decision["contrary_draws"]
    text.quotes(finding["reason"])
    if is_off:
        text.says(r"^P\(", event, probability(p, threshold))
        side = "excludes" if decision["resolved"] else "includes"
        text.says("interval", 99, values.interval(decision, threshold), side, exact(threshold))
    futile = only_if(decision["success"] and rule.get("purpose") == "futility", "futility")
    outcome = "holds" if decision["success"] else "does not hold"
    text.says("^The rule", outcome, only_if(failed(fit), "these draws"), futile, when=p is not None)
    text.says("however", when=decision["resolved"] and failed(fit))
    side = only_if(contrary and p > 0.5, "all but")
    ess = decimals(decision["ess"], 0)
    text.says("MCSE is", decision["mcse"], side, contrary, ess, when=contrary)
    by_chain = [probability(each, threshold) for each in decision["by_chain"]]
    text.says("By chain", by_chain, when=contrary and by_chain[1:])
    text.says("cannot be estimated", "every" if p else "no", when=contrary == 0)
    needed = fit.plan["style"].get("mark") != "final" and decision["draws_needed"]
    text.says("would meet", needed, when=needed)
    if decision["ess"] and not fit.imputations and (contrary or not decision["resolved"]):
        check = partial(plots.hold_probability, holds=_event(quantity, rule), decision=decision)
        caption = part.figure(id, check)
        caption.says("^Running", event, fit.named)
        caption.says("band", 99)


def margins_of(rule):
    return [float(each) for each in re.findall(r"-?[\d.]+(?:e-?\d+)?", rule["when"])]


def _event(quantity, rule):
    x, sign, margins = quantity.draws, rule["when"].split()[0], margins_of(rule)
    above, below = x > margins[0], x < margins[-1]
    return {">": above, "<": below, ">=": ~below, "<=": ~above, "between": above & below}[sign]


def hold_reading(text, quantity, brief=False, terse=False):
    """The words on a quantity's own status. `terse` leaves out how chains differ if it is met."""
    fit, status, findings = quantity.fit, quantity["status"], quantity.findings
    text.says(
        "criteria for this", quantity["kind"], f"are {status}", when=status != "not applicable"
    )
    text.says("No criterion applies", when=status == "not applicable")
    first, rare = quantity.by_criterion["rhat"], quantity.probability
    if is_rare := rare and first["status"] == "not applicable" and "switch" not in first["reason"]:
        text.quotes(first["reason"])
    if not is_rare and all(quantity[name] is None for name in (*values.HEADINGS, "mcse_ratio")):
        text.quotes("Its diagnostics are undefined: " + first["reason"].partition(": ")[2])
    text.says("diagnostics are undefined", when=False)
    failing = [f for f in findings if failed(f) and f["criterion"] != "decision"]
    text.quotes(*(f["reason"] for f in failing if quantity.varies or f["observed"] is not None))
    open = any(f["criterion"] == "decision" and f["status"] == "not met" for f in findings)
    text.says("is not resolved", when=open)
    faults = [f for f in fit.checks if failed(f) and quantity.name in f.get("variables", ())]
    labels = listed(values.LABELS[f["criterion"]].lower() for f in faults)
    text.says(
        "of the run:",
        "faults" if faults[1:] else "a fault",
        labels,
        reference(fit.worst.anchor("checks")),
        when=faults,
    )
    text.says("other criteria", when=not faults and status == "met" and fit["status"] == "not met")
    measurable = quantity["ess_bulk"] is not None and (quantity["rhat"] or math.inf) < math.inf
    if measurable and not fit.imputations and not (terse and status == "met"):
        _hold_differences(text, quantity)
    text.says("|".join(_PATTERNS), when=False)
    k = quantity.posterior["pareto_k"]
    text.says("tail is heavy", decimals(k, 2, 0.5), when=k and k > 0.5)
    _hold_caveats(text, quantity, brief)


def _hold_differences(text, quantity):
    """On normal scores: each chain against the mean of the others, and its second half."""
    x, half = quantity.draws, quantity["draws"] // 2
    z = stats.norm.ppf(stats.rankdata(x).reshape(x.shape) / (x.size + 1))
    z /= np.sqrt(z.var(axis=1, ddof=1).mean())
    drifts = z[:, -half:].mean(axis=1) - z[:, :half].mean(axis=1)
    third = np.argmax(np.abs(drifts))
    drift = decimals(drifts[third], 2)
    if len(x) == 1:
        said = "rises" if drift.value > 0 else "falls", decimals(abs(drift.value), 2)
        text.says("^The chain (ris|fall)", said, when=failed(quantity))
        return
    others = [np.delete(z, chain, axis=0) for chain in range(len(z))]
    shifts = z.mean(axis=1) - [each.mean() for each in others]
    ratios = np.sqrt(z.var(axis=1) / [each.var(axis=1).mean() for each in others])
    with np.errstate(divide="ignore"):
        first, second = np.argmax(np.abs(shifts)), np.argmax(np.abs(np.log(ratios)))
    shift, ratio = decimals(shifts[first], 2), decimals(ratios[second], 2)
    chains = [int(each) + 1 for each in (first, second, third)]
    said = zip((shift, ratio, drift), ("location", "spread", "drift"), chains, strict=True)
    text.says("largest deviations", *said, when=failed(quantity))
    agree = quantity["rhat"] <= (quantity.limit("rhat") or 1.01)
    pattern = "not signal disagreement" if agree else _pattern(quantity, z.mean(axis=1), drifts)
    text.says(pattern, when=not quantity.by_criterion["rhat"]["marginal"])


def _pattern(quantity, means, drifts):
    x, half = quantity.draws, quantity["draws"] // 2
    if quantity["rhat_bulk"] > 1.1 and all(cq.rhat(chain[None]) <= 1.05 for chain in x):
        return "regions"
    if np.median([cq.ess(each[None]) for each in (*x[:, :half], *x[:, -half:])]) < 50:
        return "mix poorly"
    if (quantity["rhat_folded"] or 0) > quantity["rhat_bulk"]:
        return "mainly in spread"
    return "draws drift" if np.mean(drifts**2) / 4 >= means.var() else "mainly in location"


def _hold_caveats(text, quantity, brief):
    """Each is repeated beside a result on which it bears, and no other."""
    finding, rhat, classic = (
        quantity.by_criterion["rhat"],
        quantity["rhat"],
        quantity["rhat_classic"],
    )
    others = [quantity.by_criterion.get(name) for name in ("ess_bulk", "ess_tail", "mcse_ratio")]
    others_fail = any(each and each["status"] == "not met" for each in others)
    fails = finding["status"] == "not met"
    near = finding["marginal"] or (not failed(finding) and (rhat or 0) > 1.01)
    missed = fails and not near and (classic or math.inf) <= finding["limit"]
    named = set(re.findall(r"[a-z_]\w*(?:\[\d+\])?", quantity.planned.get("expression", "")))
    used = [each for each in quantity.fit.parameters if each.name in named]
    is_function = used and not quantity.planned["expression"].isidentifier()
    sound = is_function and all(each["status"] == "met" for each in used)
    for cue, numbers, bites in (
        ("just below", [1], rhat and rhat < 0.9995),
        ("either side of", [1], rhat and rhat < 0.9995 and not brief),
        ("is a convention", [exact(1.01)], near),
        ("appropriate limit", [], near and not brief),
        ("simpler form", [], missed and not brief),
        ("^Classic R-hat", [decimals(classic, 3, finding["limit"])], missed),
        ("no unit", [], finding["status"] == "met" and others_fail),
        ("function of them", [], (fails or others_fail) and sound),
    ):
        text.says(cue, numbers, when=bites)


def read_scale(caption, cue):
    """The offset and the unit in which a caption says that values are drawn."""
    offset, unit = 0, 1
    for _, sentence in caption.sentences(cue):
        numbers = list(map(value_of, numbers_in(sentence)))
        offset = numbers[0] if "minus" in sentence else offset
        unit = numbers[-1] if "units" in sentence else unit
        caption.says(cue, [exact(each) for each in numbers])
    return lambda x: (np.asarray(x, float) - offset) / unit


def hold_figure(part, id, quantity, brief=False):
    """Returns its caption."""
    fit, state = quantity.fit, "all equal" if quantity["mean"] is not None else "not all finite"
    part.says("no plots", state, when=not quantity.varies, once=quantity.is_estimand)
    if not quantity.varies or fit.imputations:
        return None
    caption, x = part.section(id), quantity.draws
    scale = read_scale(caption, "shows? the value")
    divergent = fit.variables.get("divergent__", np.zeros(x.shape))
    low, high = np.quantile(x, [0.01, 0.99])
    discrete = len(np.unique(x)) <= 12
    trimmed = not discrete and 4 * (high - low) < np.ptp(x)
    span = (low, high) if trimmed else (x.min(), x.max())
    middle, reach = (
        np.mean(span),
        np.ptp(span) / 2 * (1 if discrete else 79 / 80),
    )  # to a bin's middle
    margins = [m for rule in quantity.rules for m in margins_of(rule) if abs(m - middle) <= reach]
    caption.says("^Diagnostic plots", quantity.title, fit.named)
    caption.says("^Ticks", when=divergent.any())
    caption.says("Shading", when=quantity.stretches)
    caption.says("central", 98, when=trimmed and not brief)
    caption.says("so few values", when=discrete and not brief)
    caption.says("vertical line", when=margins and not brief)

    def check(record, figure):
        plots.hold_trace(record, figure, scale(x), divergent, quantity.stretches)
        plots.hold_ranks(record, figure, x)
        plots.hold_panels(record, figure, "AB" if brief else "ABCDEF")
        if not brief:
            plots.hold_densities(record, figure, scale(x), scale(span), scale(margins), discrete)
        if not brief and (quantity["rhat"] or math.inf) < math.inf:
            plots.hold_autocorrelations(record, figure, x)
            plots.hold_running(record, figure, x, [quantity.limit(n) for n in values.HEADINGS])

    return part.figure(id, check)


def hold_ranks(part, fit):
    """The one figure of a blinded report: a quantity that fails, or else the primary estimand."""
    source = fit.worst
    usable = (each for each in source.quantities if each["status"] != "not assessable")
    quantity = min(usable, key=lambda q: (STATUSES.index(q["status"]), not q.is_primary))
    x = quantity.draws
    divergent = source.variables.get("divergent__", np.zeros(x.shape))

    def check(record, figure):
        ranks = stats.rankdata(x).reshape(x.shape) / (x.size + 1)
        plots.hold_trace(record, figure, ranks, divergent, ())
        plots.hold_ranks(record, figure, x)
        plots.hold_panels(record, figure, "AB")

    caption = part.figure("ranks", check)
    caption.says("^Ranks of", quantity.title, source.named)
    caption.says("scaled to", 0, 1)


def _hold_tally(part, fit, **further):
    statuses, excluded = [each["status"] for each in fit.parameters], fit.get("excluded", ())
    row = {s: statuses.count(s) for s in ("met", "not met", "not assessable", "not applicable")}
    table = part.table(fit.anchor("tally"), "Parameters", fit.named)
    table.holds([row | {"excluded": len(excluded), **further}])
    part.says("^Not applicable:", when="not applicable" in statuses)
    part.says("^Excluded by", listed(excluded), when=excluded)


def _nearness(quantity):
    """To the nearest of its limits: 1 at the limit."""
    found = [0]
    for name in values.HEADINGS:
        value, limit = quantity[name], quantity.limit(name)
        if value is not None and limit:
            found.append((value - 1) / (limit - 1) if name == "rhat" else limit / value)
    return max(found)


def hold_parameters(part, fit):
    section, every = part.section(fit.anchor("parameters")), fit.parameters
    leading = {f["variables"][0] for f in fit.checks if failed(f) and f.get("variables")}
    ranked = sorted(
        every, key=lambda q: (q.name not in leading, STATUSES.index(q["status"]), -_nearness(q))
    )
    shown = ranked[:MOST_LISTED]
    section.says("count towards", when=every)
    counts = [len(shown), len(every)] * (shown != ranked)
    tables = [reference(fit.anchor(name)) for name in ("tally", "listing")]
    section.says("summarises their status", *tables, counts, when=every)
    section.says("No parameter was", when=not every)
    section.says("are plotted", len(fit.plotted), when=fit.plotted[1:])
    _hold_tally(section, fit)
    rows = [
        {0: each.name, "Mean": estimate(each["mean"], each["sd"]), "SD": Number(each["sd"], 3)}
        | values.parts_of_rhat(each)
        | {h: cell for h, cell in values.diagnostics(fit, [each]).items() if h != "R-hat"}
        for each in shown
    ]
    section.table(fit.anchor("listing"), "Parameters", fit.named, expected=every).holds(rows)
    section.says("ordered by", only_if(fit["status"] != "met", "status"), when=every)
    section.says("in bold", when=every and fit["status"] != "met")
    section.says("undefined value", None, when=not all(each.varies for each in shown))
    section.select("self::p").quotes(*fit.notes("details"))
    plotted = [each for each in ranked if each.varies][:4]
    part.audit.expect(
        "Parameters plotted", [q.name for q in fit.plotted], [q.name for q in plotted]
    )
    for number, each in enumerate(fit.plotted, 1):
        brief = each["status"] == "met" and bool(fit.estimands) and not each.stretches
        caption = hold_figure(section, fit.anchor(f"parameter-{number}"), each, brief)
        hold_reading(caption, each, brief=True, terse=bool(fit.estimands))


def hold_blinded(part, fit):
    """All that a blinded report says of single quantities."""
    section, withheld = part.section(fit.anchor("quantities")), fit.get("withheld", ())
    section.says("are withheld", listed(dict.fromkeys(withheld)), when=withheld)
    failing = sorted(filter(failed, fit.parameters), key=lambda q: STATUSES.index(q["status"]))
    for name, quantities in (("estimand-statuses", fit.estimands), ("listing", failing)):
        rows = [
            {0: each.title, "Criteria": mark(each["status"]), "fail": "; ".join(labels) or "None"}
            for each in quantities[: None if name != "listing" else MOST_LISTED]
            for labels in [[values.LABELS[f["criterion"]] for f in each.findings if failed(f)]]
        ]
        section.table(fit.anchor(name), fit.named, expected=rows).holds(rows)
    section.says("names the others", when=failing[MOST_LISTED:])
    estimands = {each["id"] for each in fit.plan.estimands}
    _hold_tally(section, fit, withheld=len(set(withheld) - estimands))
    return section
