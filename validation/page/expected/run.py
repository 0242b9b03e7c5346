"""The sections on one fit's settings, chains, sampler and imputations."""

from functools import partial

from .. import plots
from ..cells import (
    STATUSES,
    Judged,
    Number,
    exact,
    failed,
    mark,
    only_if,
)
from . import values

_ASSUMED = ("chains", "duplicate_chains", "leftover_warmup", "coupled_chains")
_ASSUMED += ("interleaved_rows", "resampled_draws")


def label(setting):
    return [values.SETTINGS.get(setting["setting"], setting["setting"])]


def shown(setting, key):
    return values.setting(setting[key], setting["setting"])


def hold_settings(part, fit):
    settings, planned = fit["settings"], bool(fit.plan)
    unknown = [each for each in settings if (each["planned"], each["actual"]) == (None, None)]
    rows = []
    for each in (each for each in settings if each not in unknown):
        rows.append({0: label(each), "Actual": shown(each, "actual"), "Origin": each["origin"]})
        if planned:
            comparison = Judged(each["agreement"], each["agreement"] == "deviation")
            rows[-1] |= {"Planned": shown(each, "planned"), "Comparison": comparison}
    part.table(fit.anchor("settings"), "settings", fit.named).holds(rows)
    part.says("^Declared", when=any(each["origin"] == "declared" for each in settings))
    part.says("Not confirmed", when=any(each["agreement"] == "not confirmed" for each in settings))
    init = [
        exact(s * each["actual"]) for each in settings if each["setting"] == "init" for s in (-1, 1)
    ]
    part.says("drawn uniformly", init, when=init)
    names = [label(e)[0].lower() for e in unknown if not init or e["setting"] != "initial_values"]
    known = [name.lower() for name in values.SETTINGS.values() if name.lower() not in names]
    others = [only_if(False, name) for name in known if name not in ("iterations", "warm-up")]
    part.says("^No record is", names, others, when=names)
    hold_deviations(part, fit)
    rows = [
        {0: number}
        | {key: values.stated(each.get(key)) for key in ("date", "description", "outcome")}
        for number, each in enumerate(attempts_of(fit), 1)
    ]
    part.table(fit.anchor("attempts"), "attempts", fit.named, expected=rows).holds(rows)
    part.says("No stated setting", when=planned and not fit["deviations"])
    part.says("No run record", when=not fit.given.run)
    part.says("lists no earlier", when=fit.given.run and not rows)


def attempts_of(fit):
    return [*fit.given.run.get("attempts", ()), *fit.record.get("attempts", ())]


def hold_draws(part, fit):
    source, chains, variables = fit["input"], fit["chains"], fit.worst.variables
    is_stan = "energy__" in variables
    stored = sum(name == "lp__" or not name.endswith("__") for name in variables)
    subject = "Each imputation" if fit.imputations else "The input"
    model = only_if(is_stan, "model", "trial_model")
    part.says("contains .* variable", subject, source["format"], len(chains), stored, model)
    rows = source["warmup_option"]
    part.says("declared the first", rows, when=rows)
    part.says("no row is warm-up", when=rows == 0)
    marked, dropped = rows is None and is_stan, chains[0]["warmup_dropped"]
    part.says("marks its warm-up", when=marked and dropped)
    part.says("contains no warm-up", when=marked and not dropped)
    part.says("does not mark warm-up", when=rows is None and not is_stan)
    lengths = sorted({each["draws"] for each in fit.quantities})
    part.says("different iterations", lengths[:1], lengths[-1:], when=lengths[1:])
    part.says("the same data", when=source["same_data"])
    part.says("its data from", "data.json", when=is_stan)
    part.quotes(*fit.given.remarks)
    renumbered = any(chain["label"] != str(chain["chain"]) for chain in chains)
    keys = {"Chain": "chain", "read": "rows_read", "dropped": "warmup_dropped", "kept": "draws"}
    keys |= {"Name": "label"} if renumbered else {}
    keys |= {"File": "file"} if chains[0]["file"] else {}
    rows = [{heading: chain[key] for heading, key in keys.items()} for chain in chains]
    part.table(fit.anchor("chains"), "Draws", fit.named).holds(rows)


def hold_sampler(part, fit):
    section, by_criterion = part.section(fit.anchor("sampler")), {}
    for finding in fit.checks:
        if fit.is_hamiltonian or finding["criterion"] != "ebfmi":
            by_criterion.setdefault(finding["criterion"], []).append(finding)
    rows = []
    for name, findings in by_criterion.items():
        f = min(findings, key=lambda f: (STATUSES.index(f["status"]), f["observed"] or 0))
        named = f["subject"] != "run" and f["limit"]
        chain = [only_if(named and f["observed"], "lowest"), [f["subject"]] if named else []]
        failing = sum(map(failed, findings))
        chain.insert(0, [failing] if named and failing > 1 else [])
        rows.append({0: values.LABELS[name], "Status": mark(f["status"]), 2: [chain, f["reason"]]})
    section.table(fit.anchor("checks"), "Checks", fit.named).holds(rows)
    chains = fit.get("chains", [{}, {}])
    doubted = any(failed(finding) for finding in fit.checks if finding["criterion"] in _ASSUMED)
    section.says("rests on assumptions", when=doubted or len(chains) == 1)
    table = section.table(fit.anchor("hmc"), "statistics", fit.named, expected="ebfmi" in chains[0])
    if not table:
        return
    table.holds(
        [
            {"Chain": chain["chain"], "E-BFMI": values.observed(finding)}
            | {"Divergent": chain["divergences"], "maximum": chain["max_treedepth_hits"]}
            | {"step": Number(chain["step_size"], 3), "acceptance": Number(chain["acceptance"], 3)}
            | {"Mean depth": Number(chain["tree_depth"], 3)}
            for chain, finding in zip(chains, by_criterion["ebfmi"], strict=True)
        ]
    )
    section.quotes(*(note["text"] for note in fit["notes"] if note["topic"] == "tree depth"))
    check = partial(plots.hold_energy, energy=fit.variables["energy__"])
    caption = section.figure(fit.anchor("energy"), check)
    caption.says("^Energy of", fit.named)
    caption.says("histogram", "shaded", "the energy", "outline", "changes")


def hold_imputations(part, fit):
    rows = []
    for name, heading in values.HEADINGS.items():
        found = sorted(
            (each.extremes()[name] for each in fit.imputations), key=lambda f: f["observed"]
        )
        places = {"Lowest": 0, "Median": (len(found) - 1) // 2, "Highest": -1}
        rows.append({0: heading} | {h: values.observed(found[k]) for h, k in places.items()})
    part.table(fit.anchor("spread"), "imputations", fit.named).holds(rows)
    statuses = [each["status"] for each in fit.imputations]
    counts = [[s, statuses.count(s)] for s in ("met", *STATUSES[:2]) if s in statuses]
    part.says(r"^Of \d+ imputations", len(statuses), counts)


def hold_deviations(part, fit):
    rows = [
        {0: label(each), "Planned": shown(each, "planned"), "Actual": shown(each, "actual")}
        | {"Reason": each["reason"] or Judged(["Unexplained"], True)}
        for each in fit["settings"]
        if each in fit["deviations"] or each["reason"]
    ]
    part.table(fit.anchor("deviations"), "Deviations", fit.named, expected=rows).holds(rows)
