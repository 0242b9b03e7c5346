"""The cells that several tables share."""

from ..cells import (
    Judged,
    decimals,
    estimate,
    exact,
    failed,
    mark,
    only_if,
    probability,
    worst,
)

HEADINGS = {"rhat": "R-hat", "ess_bulk": "Bulk MCMC ESS", "ess_tail": "Tail MCMC ESS"}
CHECKS = {
    "duplicate_chains": "Duplicated chains",
    "coupled_chains": "Coupled chains",
    "interleaved_rows": "Interleaved rows",
    "resampled_draws": "Resampled draws",
    "leftover_warmup": "Leftover warm-up",
    "stuck_chain": "Stuck chain",
    "chain_shape": "Chain of another shape",
}
LABELS = {
    **HEADINGS,
    "mcse_ratio": "MCSE of the mean / SD",
    "rounded_draws": "Rounded draws",
    "decision": "Decision resolved",
    "quantities": "Quantities assessed",
    "withheld": "Withheld quantities",
    "chains": "Number of chains",
    "source_fits": "Fits that are joined",
    "divergences": "Divergent transitions",
    "ebfmi": "E-BFMI",
    **CHECKS,
}
SETTINGS = {
    "software": "Software",
    "version": "Software version",
    "algorithm": "Algorithm",
    "chains": "Chains",
    "warmup": "Warm-up",
    "iterations": "Iterations",
    "thin": "Thinning",
    "draws": "Draws kept",
    "seeds": "Seeds",
    "initial_values": "Initial values",
}
_PLACES = {"rhat": 3, "mcse_ratio": 3, "ebfmi": 2}


def observed(finding):
    places = _PLACES.get(finding["criterion"], 0)
    return Judged(decimals(finding["observed"], places, finding["limit"]), failed(finding))


def parts_of_rhat(quantity):
    limit, cells = quantity.limit("rhat"), {}
    for form in ("bulk", "folded"):
        value = quantity[f"rhat_{form}"]
        cells[f"{form} R-hat"] = Judged(
            decimals(value, 3, limit), value and limit and value > limit
        )
    return cells


def diagnostics(fit, quantities):
    """The worst of them, and their status. A blinded report has only the status."""
    found = {} if fit["blinded"] else fit.extremes(quantities)
    cells = {HEADINGS[name]: observed(finding) for name, finding in found.items()}
    return cells | {"Criteria": mark(worst(quantities))}


def extremes(fit):
    return {HEADINGS[name]: observed(finding) for name, finding in fit.extremes().items()}


def level(estimand):
    return round(100 * estimand.get("credible_level", 0.95), 9)


def interval_kind(plan):
    return "HPD" if plan["reporting"].get("interval") == "hpd" else "credible"


def estimates(posterior, *keys):
    spread = min(posterior["sd"], (posterior["upper"] - posterior["lower"]) / 2) or posterior["sd"]
    return [estimate(posterior[key], spread) for key in keys]


def share(value, threshold=None):
    """A share of 0 or 1 is a count of draws, and must say so."""
    return [only_if(value == 1, "all"), only_if(value == 0, "no"), probability(value, threshold)]


def summary(quantity, with_level=False):
    """Its median and interval."""
    if quantity["mean"] is None:
        return "n/a"
    if quantity.probability:
        return ["Probability", *share(quantity.probability["probability"])]
    median, *limits = estimates(quantity.posterior, "median", "lower", "upper")
    return [median, *[exact(level(quantity.planned))] * with_level, *limits]


def interval(found, threshold=None):
    ends = found["interval"]
    return "n/a" if None in ends else [probability(end, threshold) for end in ends]


def threshold_of(rule):
    return rule.get("probability") or rule["probability_below"]


def statement(id, rule):
    sign = ">" if "probability" in rule else "<"
    return f"P({id} {rule['when']}) {sign} {threshold_of(rule)}"


def rule_in_full(id, rule):
    """With its name, purpose and analysis."""
    return [
        statement(id, rule),
        *([rule["name"]] if "name" in rule else []),
        only_if(rule.get("purpose") == "futility", "futility"),
        only_if("analysis" in rule, "analysis:", rule.get("analysis")),
    ]


def decision_cells(fit, decision):
    if decision["resolved"]:
        open = Judged(["no", fit["status"]], False)
        resolved = open if failed(fit) else mark("met", "yes")
    elif decision["at_threshold"]:
        resolved = "at threshold"
    else:
        resolved = "not assessable" if None in decision["interval"] else mark("not met", "no")
    return {
        "Probability": share(decision["probability"], decision["threshold"]),
        "99% interval": interval(decision, decision["threshold"]),
        "Outcome": {True: "holds", False: "does not hold", None: "n/a"}[decision["success"]],
        "Resolved": resolved,
    }


def setting(value, name=None):
    """A planned or an actual value. Seeds are names, and have no separators."""
    if isinstance(value, list):
        return [setting(each, name) for each in value]
    if value is None:
        return ["not stated"]
    return [str(value)] if isinstance(value, str) or name == "seeds" else [exact(value)]


def stated(value):
    return "not stated" if value is None else str(value)
