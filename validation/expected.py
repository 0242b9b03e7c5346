"""What results.json should hold for a fit, worked out from docs/results.md and docs/criteria.md.

Only chainqual's single statistics are used, which the first families validate. A plan is a
dictionary here, with all that it inherits written out. `...` stands for words.
"""

import hashlib
import json
import math
import operator
from dataclasses import dataclass, field

import numpy as np
from scipy import optimize, stats

import chainqual as cq
from chainqual.diagnostics import pareto_khat

Z = stats.norm.ppf(0.995)
ORDER = ("not met", "not assessable", "met", "not checked", "not applicable")
CHECKS = ("duplicate_chains", "coupled_chains", "interleaved_rows", "resampled_draws")
CHECKS += ("leftover_warmup", "stuck_chain", "chain_shape")
SETTINGS = ("software", "version", "algorithm", "chains", "warmup", "iterations", "thin", "draws")
SETTINGS += ("seeds", "initial_values")
_SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def worst(statuses):
    return min(statuses, key=ORDER.index)


def finite(value):
    return float(value) if math.isfinite(value) else None


def heading(plan, run, status, blinded=False):
    """`plan` is as it was written."""
    text = json.dumps(plan, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    fingerprint = hashlib.sha256(text.encode()).hexdigest()
    return {
        "format": 1,
        "status": status,
        "blinded": blinded,
        "caveat": ... if blinded else None,
        "study": {key: plan["study"].get(key) for key in ("protocol", "title")},
        "plan": {"basis": "plan", "version": plan.get("version"), "fingerprint": fingerprint},
        "analysis": {"name": run.get("analysis"), "data_cutoff": run.get("data_cutoff")},
        **dict.fromkeys(("problems", "advice", "notes"), ...),
    }


def settings(planned, read, declared=None, reasons=None):
    """For values that agree only if they are equal."""
    declared, rows = declared or {}, []
    for name in dict.fromkeys([*SETTINGS, *planned, *declared, *read]):
        actual, origin = None, "not stated"
        for place, stated in (("declared", declared), ("read from the files", read)):
            if name in stated:
                actual, origin = stated[name], place
        agreement = "as planned" if planned.get(name) == actual else "deviation"
        if name not in planned or actual is None:
            agreement = "not confirmed" if name in planned else "not in the plan"
        row = {"setting": name, "planned": planned.get(name), "actual": actual, "origin": origin}
        rows.append(row | {"agreement": agreement, "reason": (reasons or {}).get(name)})
    deviating = [row for row in rows if row["agreement"] == "deviation"]
    return {"settings": rows, "deviations": deviating}


def finding(subject, kind, criterion, status, observed, limit, marginal=False):
    named = {"subject": subject, "kind": kind, "criterion": criterion, "status": status}
    return named | {"observed": observed, "limit": limit, "reason": ..., "marginal": marginal}


def compared(subject, kind, key, observed, limits):
    """The finding for the plan's `key`, such as rhat_max."""
    limit, status = limits[key], "not applicable"
    if limit is not False and observed is not None:
        status = "met" if (observed <= limit if "max" in key else observed >= limit) else "not met"
    return finding(subject, kind, key[:-4], status, observed, None if limit is False else limit)


def wilson(p, n):
    half_width = Z * math.sqrt(n * p * (1 - p) + Z**2 / 4)
    return [(n * p + Z**2 / 2 + sign * half_width) / (n + Z**2) for sign in (-1, 1)]


def ess_for_half_width(p, half_width):
    return optimize.brentq(lambda n: np.ptp(wilson(p, n)) / 2 - half_width, 1e-9, 1e15, rtol=1e-14)


def settling_ess(rhat, chains, quantities):
    """The ESS at which this R-hat is at the upper 0.05/(2N) point of its χ² approximation."""
    degrees = 2 * chains - 1
    return stats.chi2.isf(0.025 / quantities, degrees) / degrees * 2 * chains / (rhat**2 - 1)


@dataclass
class Quantity:
    """`block` is an estimand's in the plan. `behind` are the variables of a comparison."""

    name: str
    x: np.ndarray
    block: dict | None = None
    behind: tuple = ()

    def __post_init__(self):
        x = self.x = self.x.astype(float)
        self.kind = "parameter" if self.block is None else "estimand"
        self.named = {"variable": self.name, "kind": self.kind}
        counts = np.unique(x, return_counts=True)[1]
        self.varies, self.is_binary = len(counts) > 1, len(counts) <= 2
        rarer, levels = x.size - counts.max(), {"median": 0.5, "q2.5": 0.025, "q97.5": 0.975}
        values = {"mean": x.mean(), "sd": x.std(ddof=1), "rhat": cq.rhat(x)}
        values |= {key: np.quantile(x, level) for key, level in levels.items()}
        values |= {f"rhat_{m}": cq.rhat(x, m) for m in ("bulk", "folded", "split", "classic")}
        values |= {f"ess_{part}": cq.ess(x, part) for part in ("bulk", "tail")}
        values |= {f"mcse_{part}": cq.mcse(x, part) for part in ("mean", "sd")}
        values["mcse_ratio"] = values["mcse_mean"] / (values["sd"] or math.nan)
        values["rarer_count"] = rarer if len(counts) == 2 else math.nan
        if self.behind and rarer <= min(30, x.size / 100):
            unused = ("rhat", "rhat_bulk", "rhat_folded", "ess_bulk", "mcse_ratio")
            values |= dict.fromkeys(unused, math.nan)
            values["ess_tail"] = min(cq.ess(each, "tail") for each in self.behind)
        self.values = {key: finite(value) for key, value in values.items()}

    def probability(self, event):
        p = event.mean()
        n = cq.ess(1.0 * event, "mean") if 0 < p < 1 else self.values["ess_tail"]
        return {
            "estimand": self.name,
            "probability": p,
            "mcse": math.sqrt(p * (1 - p) / n) or None,
            "ess": n,
            "interval": [end if p != side else p for side, end in enumerate(wilson(p, n))],
            "by_chain": event.mean(axis=1),
            "contrary_draws": min(event.sum(), (~event).sum()),
        }

    def decision(self, rule):
        """For draws that do not lie on a margin."""
        sign, *margins = rule["when"].replace("and", "").split()
        low, high = float(margins[0]), float(margins[-1])
        inside = (self.x > low) & (self.x < high)
        found = self.probability(inside if sign == "between" else _SIGNS[sign](self.x, low))
        p, (lower, upper), above = found["probability"], found["interval"], "probability" in rule
        threshold = rule["probability" if above else "probability_below"]
        tolerance = rule.get("tolerance", 0.04 * min(threshold, 1 - threshold))
        resolved, precise = not lower <= threshold <= upper, upper - lower <= 2 * tolerance
        enough = Z**2 * threshold * (1 - threshold) / ((p - threshold) ** 2 or 1e-300)
        factor = min(enough, ess_for_half_width(p, tolerance)) / found["ess"]
        return found | {
            **{key: rule.get(key) for key in ("name", "analysis")},
            "purpose": rule.get("purpose", "efficacy"),
            "rule": f"P({self.name} {rule['when']}) {'>' if above else '<'} {threshold}",
            "threshold": threshold,
            "tolerance": tolerance,
            "success": p > threshold if above else p < threshold,
            "resolved": resolved,
            "at_threshold": precise and not resolved,
            "draws_needed": None if resolved or precise else math.ceil(self.x.shape[1] * factor),
        }

    def posterior(self):
        x, level = self.x, (self.block or {}).get("credible_level", 0.95)
        values = {key: self.values[key] for key in ("mean", "sd", "mcse_mean", "mcse_sd")}
        for key, p in {"median": 0.5, "lower": 0.5 - level / 2, "upper": 0.5 + level / 2}.items():
            error = finite(cq.mcse(x, "quantile", prob=round(p, 12)))
            values |= {key: np.quantile(x, p), f"mcse_{key}": error}
        tail = None if self.is_binary else pareto_khat(x)
        return self.named | values | {"level": level, "pareto_k": tail}

    def classical(self):
        corrected, stable = cq.gelman_rubin(self.x), cq.stable_rhat(self.x)
        values = {"variance_ratio": cq.variance_components(self.x).ratio}
        values |= {"gelman_rubin": corrected.estimate, "gelman_rubin_upper": corrected.upper}
        values |= {"stable_rhat": stable.estimate, "stable_ess": stable.ess}
        return {
            **self.named,
            **{key: finite(value) for key, value in values.items()},
            **{key: self.values[key] for key in ("rhat_classic", "rhat_split")},
            "geweke": list(map(finite, cq.geweke(self.x))),
        }


@dataclass
class Fit:
    """A fit that passes the checks on its draws, and whose constants are no fault."""

    quantities: list
    criteria: dict  # the run's
    of_parameters: dict = field(default_factory=dict)
    analysis: str | None = None
    sampler: dict | str | None = None  # its statistics, or the status of the criteria on them
    is_imputation: bool = False

    def limits(self, own=None):
        least = 100 * max(4, len(self.quantities[0].x))
        usual = {"rhat_max": 1.01, "ess_bulk_min": least, "ess_tail_min": least, "decision": True}
        usual |= {"mcse_ratio_max": 0.05, "divergences_max": 0, "ebfmi_min": 0.3}
        return usual | self.criteria | (own or {})

    def results(self, blinded=False, closer=4):
        """The keys that follow from the draws. `closer` parameters get their posterior."""
        shown, decisions, judged = self._judged(blinded)
        findings = [*self._on_the_run(), *(one for _, own in judged for one in own)]
        rows = [
            each.named
            | dict(zip(("chains", "draws"), each.x.shape, strict=True))
            | (dict.fromkeys(each.values) if blinded else each.values)
            | {"status": worst(one["status"] for one in own)}
            for each, own in judged
        ]
        ranked = sorted((pair for pair in judged if not pair[0].block), key=_urgency)
        detailed = [each for each in shown if each.block]
        detailed += [each for each, _ in ranked if each.varies][:closer]
        detailed = [] if blinded else detailed
        results = {
            "status": worst(one["status"] for one in findings),
            "quantities": rows,
            "findings": list(map(_blinded, findings)) if blinded else findings,
            "decisions": [one for own in decisions.values() for one in own],
            "posteriors": [each.posterior() for each in detailed],
            "classical": [each.classical() for each in detailed],
            "withheld": [each.name for each in self.quantities if blinded and each.is_binary],
        }
        if reported := [each.probability(each.x == 1) for each in detailed if each.behind]:
            results["probabilities"] = reported
        return results | ({"extremes": _extremes(findings)} if blinded else {})

    def failures(self):
        """The findings on its quantities that are not met."""
        found = (one for _, own in self._judged(False)[2] for one in own)
        return [one for one in found if one["status"] == "not met"]

    def length(self, blinded=False):
        """The draws per chain that every failure needs, by the rules of the advice."""
        shown, decisions, judged = self._judged(blinded)
        needs = []
        for quantity, findings in judged:
            (chains, draws), limit = quantity.x.shape, findings[0]["limit"]
            smaller = min(quantity.values["ess_bulk"], quantity.values["ess_tail"])
            settling = draws * settling_ess(limit, chains, len(shown)) / smaller if limit else 0
            for one in (one for one in findings if one["status"] == "not met"):
                if one["criterion"] == "decision":
                    needs += [_for_decision(d, draws) for d in decisions[quantity.name]]
                elif one["criterion"] == "mcse_ratio":
                    needs.append(1.25 * draws * shortfall(one) ** 2)
                else:
                    needs += [settling, 1.25 * draws * shortfall(one) * (one is not findings[0])]
        return max(needs)

    def of_chains(self):
        """What a Hamiltonian sampler adds to each chain."""
        record = self.sampler
        return [
            {
                "divergences": record["divergent"][chain].sum(),
                "max_treedepth_hits": record["max_depth_hit"][chain].sum(),
                "ebfmi": np.sum(np.diff(energy) ** 2) / np.sum((energy - energy.mean()) ** 2),
                **{
                    key: record[key][chain].mean()
                    for key in ("step_size", "acceptance", "tree_depth")
                },
            }
            for chain, energy in enumerate(record["energy"])
        ]

    def _judged(self, blinded):
        shown = [each for each in self.quantities if not (blinded and each.is_binary)]
        decisions = {
            each.name: [] if blinded else self._decisions(each) for each in shown if each.block
        }
        judged = [(each, self._findings(each, decisions, len(shown))) for each in shown]
        return shown, decisions, judged

    def _decisions(self, quantity):
        rules = quantity.block.get("success", [])
        own = (rule for rule in rules if rule.get("analysis", self.analysis) == self.analysis)
        return list(map(quantity.decision, own if self.analysis else rules))

    def _on_the_run(self):
        limits = self.limits()
        if isinstance(self.sampler, dict):
            chains = self.of_chains()
            total = sum(chain["divergences"] for chain in chains)
            yield compared("run", "run", "divergences_max", total, limits)
            for number, chain in enumerate(chains, 1):
                yield compared(f"chain {number}", "run", "ebfmi_min", chain["ebfmi"], limits)
        elif self.sampler:
            for key in ("divergences_max", "ebfmi_min"):
                yield finding("run", "run", key[:-4], self.sampler, None, limits[key])
        for name in CHECKS:
            outcome = (
                ("met", ..., 3.3) if limits.get(name, True) else ("not applicable", None, None)
            )
            yield finding("run", "run", name, *outcome)

    def _findings(self, quantity, decisions, among):
        block, values, who = quantity.block, quantity.values, (quantity.name, quantity.kind)
        limits = self.limits(block.get("criteria") if block else self.of_parameters)
        is_reported = block and not self.is_imputation
        keys = ["rhat_max", "ess_bulk_min", "ess_tail_min", *["mcse_ratio_max"] * bool(is_reported)]
        found = [compared(*who, key, values[key[:-4]], limits) for key in keys]
        if found[0]["status"] == "not met":
            chains, smaller = len(quantity.x), min(values["ess_bulk"], values["ess_tail"])
            most = settling_ess(values["rhat"], chains, among)
            found[0]["marginal"] = 100 * max(4, chains) <= smaller <= most
        for one in decisions[quantity.name] if is_reported else ():
            status = "met" if one["resolved"] or one["at_threshold"] else "not met"
            status = status if limits["decision"] else "not applicable"
            found.append(finding(*who, "decision", status, one["probability"], one["threshold"]))
        return found


def shortfall(one):
    """How far a finding's value is towards its limit, or past it: 1 at the limit."""
    value, limit = one["observed"], one["limit"]
    if value is None or limit is None:
        return 0
    if one["criterion"] == "rhat":
        return (value - 1) / (limit - 1)
    return value / limit if one["criterion"] == "mcse_ratio" else limit / value


def _for_decision(one, draws):
    widest = min(0.5, min(one["threshold"], 1 - one["threshold"]) + one["tolerance"])
    most = math.ceil(draws * ess_for_half_width(widest, one["tolerance"]) / one["ess"])
    return min(4 * (one["draws_needed"] or 0), 1.25 * most)


def _urgency(judged):
    _, findings = judged
    return ORDER.index(worst(one["status"] for one in findings)), -max(map(shortfall, findings))


def _extremes(findings):
    """For values that rounding does not carry across their limit."""

    def of(criterion, sign):
        own = (one for one in findings if one["criterion"] == criterion and one["observed"])
        return min(own, key=lambda one: (ORDER.index(one["status"]), sign * one["observed"]))

    sizes = {name: float(f"{of(name, 1)['observed']:.2g}") for name in ("ess_bulk", "ess_tail")}
    return {"rhat": round(of("rhat", -1)["observed"], 3), **sizes}


def _blinded(one):
    is_shown = one["criterion"] in ("divergences", "ebfmi")
    return one if is_shown else one | {"observed": None, "marginal": False}
