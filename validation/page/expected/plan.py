"""What several documents print of the plan, and the methods that they describe."""

import re
from importlib import metadata

from ..cells import Judged, exact, listed, only_if
from ..given import as_one, title
from . import values

_KEYS = {
    "rhat_max": ("Every estimand and parameter", "Vehtari et al. (2021)"),
    "ess_bulk_min": ("Every estimand and parameter", "Vehtari et al. (2021)"),
    "ess_tail_min": ("Every estimand and parameter", "Vehtari et al. (2021)"),
    "mcse_ratio_max": ("Every estimand", "Common practice"),
    "rounded_draws": ("Every estimand and parameter", "chainqual"),
    "decision": ("Every decision rule", "chainqual"),
    "divergences_max": ("The run, if Hamiltonian", "Common practice"),
    "ebfmi_min": ("Each chain, if Hamiltonian", "Common practice"),
    **dict.fromkeys(values.CHECKS, ("The run", "chainqual")),
}
_CITATION = r"\b(19|20)\d\d\b"
# The numbers in each part of the methods, in their order. docs/methods.md, docs/criteria.md and
# docs/blind-spots.md specify them, and other cases hold the statistics to them.
_CONSTANTS = {
    "rhat": [2],  # half-chains for each chain
    "ess": [5, 95, 7],  # the tail quantiles, and the type of quantile
    "hmc": [],
    "blind-spots": [1, 16, 16, 10, 3.3, 1, 2000],  # first draws, regions, a false alarm
    "decisions": [2.576, 99, 0.04, 1],  # z and its level, and the default tolerance
    "pooling": [99, 1, 0, 1],  # the level, M − 1 degrees of freedom, and near 0 or 1
    "status": [12, 1.25],  # the fewest draws, and the least SD in stored steps
    "supplementary": [3, 1, 97.5, 10, 50, 1.96, 0.5],  # Gelman–Rubin, Geweke and Pareto k
}
_OF_SUPPLEMENTS = {
    "geweke": [],
    "gelman_rubin": [97.5],
    "autocorrelation": [],
    "heidelberger_welch": [10, 20, 30, 40, 0.05, 1.96],
    "raftery_lewis": [2.5, 0.001, 0.005, 95],
    "multivariate_psrf": [1, 1, 1, 2000],
}
_RULES = {
    "rhat": ["larger of the bulk and folded", "middle draw is omitted"],
    "ess": ["smaller of those of the indicators"],
    "hmc": ["in each chain"],
    "decisions": ["resolved if the interval excludes", "smaller of t and"],
    "status": ["not met if any criterion is not met", "equal to its limit meets", "never meets"],
}


def _label(key):
    return values.LABELS[re.sub("_(max|min)$", "", key)]


def _requirement(key, limit):
    if limit is True:
        return ["Required, within a tolerance" if key == "decision" else "None allowed"]
    if key == "divergences_max" and limit == 0:
        return ["None"]
    return ["At least" if key.endswith("min") else "At most", exact(limit)]


def _is_looser(key, limit, default):
    return limit is False or (limit < default if key.endswith("min") else limit > default)


def _differs(limit, other):
    return limit != other or (limit is False) != (other is False)


def _criterion_row(key, limit, default, scope, label=None):
    looser = _is_looser(key, limit, default)
    usual = [each.lower() if isinstance(each, str) else each for each in _requirement(key, default)]
    way = "Switched off" if limit is False else "Relaxed" if looser else "Tightened"
    return {
        0: label or _label(key),
        "Requirement": "Not applied" if limit is False else _requirement(key, limit),
        "Applies": scope,
        "Choice": Judged([way, *usual], looser) if _differs(limit, default) else "Default",
        "Basis": _KEYS.get(key, _KEYS["decision"])[1],
    }


def criteria_rows(plan, chains, hamiltonian=True):
    """Each criterion, and then its exceptions."""
    defaults = dict.fromkeys(_KEYS, True) | plan.defaults(chains)
    general, rows = defaults | plan["criteria"], []
    scopes = [("Every parameter", plan["parameters"]), *((e["id"], e) for e in plan.estimands)]
    for key, (scope, _) in _KEYS.items():
        exceptions = {}
        for name, block in scopes:
            if _differs(limit := block.get("criteria", {}).get(key, general[key]), general[key]):
                exceptions.setdefault(limit, []).append(name)
        own = [_criterion_row(key, x, defaults[key], [listed(n)]) for x, n in exceptions.items()]
        own += _rule_rows(plan) if key == "decision" else []
        changed = own or _differs(general[key], defaults[key])
        if changed or hamiltonian or "Hamiltonian" not in scope:
            scope += ", except as below" * bool(own)
            rows += [_criterion_row(key, general[key], defaults[key], scope), *own]
    return rows


def _rule_rows(plan):
    rules = [(each["id"], rule) for each in plan.estimands for rule in each["success"]]
    for id, rule in rules:
        if "tolerance" in rule:
            yield _criterion_row(
                "", rule["tolerance"], tolerance_of(rule, False), id, ["Tolerance"]
            )
        if rule.get("ties_are_real"):
            yield _criterion_row("decision", False, True, id, ["rounding"])


def tolerance_of(rule, as_planned=True):
    threshold = values.threshold_of(rule)
    default = round(0.04 * min(threshold, 1 - threshold), 12)
    return rule.get("tolerance", default) if as_planned else default


def hold_criteria(part, plan, chains, hamiltonian=True):
    """Returns whether any is looser than its default."""
    rows = criteria_rows(plan, chains, hamiltonian)
    changes = [row["Choice"] for row in rows if row["Choice"] != "Default"]
    for row in rows if not changes else ():
        del row["Choice"]
    part.table("criteria").holds(rows)
    part.says("choice of limits", only_if(not changes, "defaults"))
    part.says("false alarm", 4, 4000)
    part.says("energy Bayesian", when=any(row[0] == "E-BFMI" for row in rows))
    return any(each.fails for each in changes)


def planned_settings(sampling):
    """By label, as a cell shows each."""
    found = {name: sampling.get(name) for name in values.SETTINGS} | sampling.get("settings", {})
    if "chains" in sampling and "iterations" in sampling:
        found["draws"] = sampling["chains"] * -(-sampling["iterations"] // sampling.get("thin", 1))
    return {values.SETTINGS.get(n, n): values.setting(value, n) for n, value in found.items()}


def _exceptions(own, general):
    ours, theirs = (planned_settings(plan["sampling"]) for plan in (own, general))
    for label, value in ours.items():
        if value != theirs.get(label):
            yield [label], Judged(value, False)
    defaults = own.defaults(own["sampling"].get("chains", 1))
    usual = {key: general["criteria"].get(key, defaults.get(key, True)) for key in own["criteria"]}
    changed = {key: x for key, x in own["criteria"].items() if _differs(x, usual[key])}
    for key, limit in changed.items():
        if limit is False:
            yield [_label(key)], Judged(["switched off"], True)
        elif limit != defaults[key]:
            cells = [exact(limit), exact(defaults[key])]
            yield [_label(key)], Judged(cells, _is_looser(key, limit, defaults[key]))
    for key in (key for key, limit in changed.items() if not _differs(limit, defaults.get(key))):
        yield [_label(key)], Judged(["the default"], False)
    of_parameters = own["parameters"].get("criteria", {})
    for key in of_parameters.keys() - general["parameters"].get("criteria", {}).keys():
        limit, cells = of_parameters[key], [exact(of_parameters[key]), exact(defaults[key])]
        yield [_label(key), "parameters"], Judged(cells, _is_looser(key, limit, defaults[key]))
    for key, word in (("constant", "constant"), ("exclude", "Not assessed")):
        if (names := own["parameters"].get(key)) != general["parameters"].get(key):
            yield [word], Judged(names or ["none"], False)


def has_own_criteria(plan):
    """Whether any model differs in more than the sampler's settings."""
    owns = [plan.of_model(id) for id in plan.models]
    settings = {label for own in owns for label in planned_settings(own["sampling"])}
    return any(label[0] not in settings for own in owns for label, _ in _exceptions(own, plan))


def hold_exceptions(part, plan):
    """Returns what differs by model."""
    sharing, groups, rows = {}, {}, []
    for id in plan.models:
        for each in _exceptions(plan.of_model(id), plan):
            sharing.setdefault(repr(each), (each, []))[1].append(id)
    for each, ids in sharing.values():
        groups.setdefault("; ".join(plan.folded(ids)), []).append(dict(enumerate(each)))
    for names, own in groups.items():
        rows += [{0: names}, *own]
    caption = only_if(has_own_criteria(plan), "and criteria")
    part.table("exceptions", "Planned settings", caption, expected=rows).holds(rows)
    return [value for (_, value), _ in sharing.values()]


def hold_identity(part, plan, fingerprint):
    part.says("No plan was", when=not plan)
    amendments = [
        [each[key] for key in ("version", "date", "description") if key in each]
        for each in plan.get("amendments", ())
    ]
    facts = {"Fingerprint": fingerprint, "Version": values.stated(plan.get("version"))}
    facts["Amendments"] = amendments or ["None"]
    if plan.get("made_from_draws"):
        facts["Basis"] = Judged(["not pre-specified"], True)
    part.table("plan-identity", expected=plan).lists(facts)


def hold_models(part, plan):
    rows, with_analyses = [], any("analyses" in model for model in plan.models.values())
    for name, ids in plan.folded(plan.models).items():
        model = plan.models[ids[0]]
        said = [name, [len(ids)] * bool(ids[1:]), *filter(None, [model.get("imputations")])]
        said += [title(plan.models[model["of"]])] if "of" in model else [only_if(False, "variant")]
        alike = [plan.models[id] for id in ids]
        said += ["Prior", as_one(alike, values.stated(alike[-1].get("prior")))]
        row = {0: list(dict.fromkeys([ids[0], ids[-1]])), 1: said}
        rows.append(row | {"Role": values.stated(model.get("role"))})
        if with_analyses:
            rows[-1]["Analyses"] = ", ".join(model.get("analyses", ["all"]))
    part.table("models").holds(rows)


def hold_attributes(part, id, plan, estimand, with_level=True, models=()):
    """The five of ICH E9(R1), and how the estimand is computed and judged."""
    names = ("role", "treatment", "population", "variable")
    facts = {name.capitalize(): values.stated(estimand.get(name)) for name in names}
    events = [[each["event"], each["strategy"]] for each in estimand.get("intercurrent_events", ())]
    used = re.findall(r"\w+", estimand["expression"])
    steps = {name: text for name, text in plan["derived"].items() if name in used}
    steps[estimand["id"]] = estimand["expression"]
    facts |= {
        "Intercurrent": events or "not stated",
        "Population-level": values.stated(estimand.get("summary")),
        "Computed": " ".join(f"{name} = {text}" for name, text in steps.items()),
        "Decision": [values.rule_in_full(estimand["id"], r) for r in estimand["success"]] or "None",
    }
    if with_level:
        kind = "HPD" if values.interval_kind(plan) == "HPD" else "equal-tailed"
        facts["Credible"] = [exact(values.level(estimand)), kind]
    if models:
        facts["Models"] = [listed(models)]
    part.table(id, title(estimand)).lists(facts)


def hold_methods(part, plan, applies):
    """`applies` says of each part that not every document has whether this one does."""
    asked = plan["reporting"].get("supplementary", [])
    of_supplements = [number for name in asked for number in _OF_SUPPLEMENTS[name]]
    is_hpd = values.interval_kind(plan) == "HPD"
    part.until("h2").refers("methods-blind-spots", applies["decisions"] and "methods-decisions")
    part.audit.expect("HPD is described", part.has("shortest span"), is_hpd)
    part.audit.expect("Intervals are called equal-tailed", part.has("equal-tailed"), not is_hpd)
    for name, constants in _CONSTANTS.items():
        if section := part.section(f"methods-{name}", applies.get(name, True)):
            for rule in _RULES.get(name, ()):
                part.audit.expect(f"The methods say “{rule}”", section.has(rule), True)
            if name == "supplementary":
                constants = [*constants, *of_supplements, 6, 0]
            section.states(*map(exact, constants), apart_from=_CITATION + r"|(?<=W)−1")


def hold_caveats(part):
    section = part.section("caveats")
    part.audit.expect("Caveats", len(section.select("self::ol").passages), 10)
    section.states(1, exact(1.01), 1, 1)
    for passage in part.section("references").passages:
        passage.rest = ""


def software():
    return ["chainqual", metadata.version("chainqual")]
