"""What a SAP appendix says of its simulation."""

import math
from functools import cached_property

from .. import simulated
from ..cells import Absent, Number, decimals, exact, listed, only_if, probability
from ..given import title
from ..simulated import KEYS, MODERATE
from . import values
from .plan import tolerance_of

_HEADINGS = dict(zip(KEYS, ("R-hat", "Bulk", "Tail", "MCSE"), strict=True))
_FAULTS = {
    "shift": ("shifted", (0.1, 0.25, 0.5)),
    "spread": ("multiplied", (1.1, 1.25, 1.5)),
    "drift": ("Drift", (0.25, 0.5, 1)),
}
_MOST_SETS = 4


def _percent(shares):
    return [decimals(100 * share, 1) for share in shares]


class Outlook:
    """The models that share a size of run, criteria and a number of parameters."""

    def __init__(self, plan):
        sampling, self.plan, self.models, self.ids = plan["sampling"], plan, [], []
        draws = -(-sampling.get("iterations", 1000) // sampling.get("thin", 1))
        self.size = sampling.get("chains", 4), draws
        self.assumed = [key for key in ("chains", "iterations") if key not in sampling]
        self.too_short = draws < 12
        self.counts = (
            [plan["parameters"]["count"]] if "count" in plan["parameters"] else [10, 100, 1000]
        )
        self.sets = {}  # the estimands that share each set of limits, after the parameters
        for each in plan.estimands:
            self.sets.setdefault(self._limits(each, KEYS), []).append(each)
        self.sets = [
            (dict(self._limits(plan["parameters"], KEYS[:3])), []),
            *((dict(limits), estimands) for limits, estimands in self.sets.items()),
        ]

    def _limits(self, block, keys):
        limits = self.plan.limits(self.size[0], block)
        return tuple((key, limits[key]) for key in keys if limits[key] is not False)

    def healthy(self, rho):
        return simulated.statistics(self.size, rho)

    def run_rate(self, rho, parameters):
        rates = [(simulated.rate(self.healthy(rho), limits), own) for limits, own in self.sets]
        return 1 - math.prod((1 - rate) ** (len(own) or parameters) for rate, own in rates)

    @cached_property
    def rules(self):
        """The estimands that have each threshold and tolerance."""
        found = {}
        for each in self.plan.estimands if not self.too_short else ():
            for rule in each["success"]:
                key = values.threshold_of(rule), tolerance_of(rule)
                found.setdefault(key, {})[each["id"]] = title(each)
        return found

    @property
    def ample(self):
        chains, estimands = self.size[0], self.plan.estimands
        sizes = [
            simulated.ample_for_limit(key, limit, chains, self.counts[0] + len(estimands))
            for limits, _ in self.sets
            for key, limit in limits.items()
        ]
        judged = (e for e in estimands if self.plan.limits(chains, e).get("decision", True))
        thresholds = (values.threshold_of(rule) for each in judged for rule in each["success"])
        return simulated.as_draws(max([*sizes, *map(simulated.ample_for_rule, thresholds)]), chains)

    def warnings(self):
        size = ["assumed" if self.assumed else "planned", *self.size]
        if self.too_short:
            yield [size, "cannot be assessed", 12]
            return
        for rho, words in ((0, ["cannot plausibly"]), (MODERATE, ["only if", MODERATE])):
            if (rate := self.run_rate(rho, self.counts[0]))[0] >= 0.5:
                share, *interval = _percent(rate)
                yield [
                    size,
                    words,
                    self.counts[0],
                    share,
                    95,
                    interval,
                    self.ample,
                    exact(MODERATE),
                ]
                break
        for (threshold, _), estimands in self.rules.items():
            for rho, words in ((0, "Even with independent"), (MODERATE, exact(MODERATE))):
                tail = sorted(self.healthy(rho)["ess_tail_min"])[499:501]
                least = min(simulated.event_sizes(self.size, rho, threshold)[1], sum(tail) / 2)
                lower, upper = simulated.unresolved(threshold, least)
                if lower == 0 or upper == 1:
                    draws = simulated.as_draws(simulated.ample_for_rule(threshold), self.size[0])
                    side = "below" if lower == 0 else "above"
                    yield [words, side, exact(threshold), listed(estimands), draws]
                    break


def outlooks(plan):
    """The first is that of the first primary model."""
    found = {}
    for id in sorted(plan.models, key=lambda id: not plan.leads(id)) or [None]:
        own = Outlook(plan.of_model(id))
        sets = [(limits, [each["id"] for each in estimands]) for limits, estimands in own.sets]
        outlook = found.setdefault(repr((own.size, own.assumed, own.counts, sets)), own)
        outlook.models += [title(plan.models[id])] if id else []
        outlook.ids.append(id)
    return list(found.values())


def hold_outlook(page, every):
    """On page one."""
    lead, concerned = every[0], {}
    for outlook in every:
        for warning in outlook.warnings():
            concerned.setdefault(repr(warning), (warning, []))[1].extend(outlook.models)
    total = sum(len(outlook.models) for outlook in every)
    lines = [
        [listed(f"“{name}”" for name in names) if len(names) < total else Absent("“"), warning]
        for warning, names in concerned.values()
    ]
    page.select("self::aside[contains(., 'too few')]").reads(*[["too few"], *lines] * bool(lines))
    said = []
    if not lead.too_short:
        share, *interval = _percent(simulated.rate(lead.healthy(MODERATE), lead.sets[0][0]))
        size = ["assumed", lead.size] if lead.assumed else "planned"
        said = [only_if(False, "scaled"), size, MODERATE, share, 95, interval]
    page.select("self::p").refers(said and "simulation")
    page.says("In simulated", said, when=said)


def hold_simulation(whole, plan, every):
    lead, section = every[0], whole.section("simulation")
    section.says("No simulation", lead.size, when=lead.too_short)
    if not lead.too_short:
        section.says("simulated runs of", lead.size)
        section.says(
            "size is assumed",
            [only_if(k in lead.assumed, k) for k in ("chains", "iterations")],
            when=lead.assumed,
        )
        section.says("seed", exact(simulated.SEED))
        section.says("lag-1", 1)
        section.says("scaled down", when=False)
        section.says("Clopper", 95)
        section.until("h2").refers("criteria")
        _hold_healthy(section.section("false-failures"), lead)
        _hold_faults(section.section("faults"), lead)
    if part := section.section("resolution-section", lead.rules):
        _hold_resolution(part, lead)
    if part := section.section("other-sizes", every[1:]):
        part.says("results above", lead.models[0])
        rows = [
            {
                0: "; ".join(plan.folded(each.ids)),
                "Chains": each.size[0],
                "Parameters": each.counts[0],
            }
            | {
                "planned": "not stated" if "iterations" in each.assumed else each.size[1],
                "conservative": each.ample,
            }
            for each in every
        ]
        part.refers("outlooks", "false-failures")
        part.table("outlooks").holds(rows)
        part.says("autocorrelation of", MODERATE)
        part.says("are assumed", 10, when=any(each.counts[1:] for each in every))


def _subjects(lead, estimands):
    if estimands and len(lead.sets) > 2:
        return [listed(map(title, estimands))]
    return "Estimands" if estimands else "Parameters"


def _hold_healthy(section, lead):
    start = {
        rho: {0: exact(rho), "True": decimals(math.prod(lead.size) * simulated.efficiency(rho), 0)}
        for rho in simulated.AUTOCORRELATIONS
    }
    rows = []
    for limits, estimands in lead.sets[:_MOST_SETS]:
        rows.append({0: _subjects(lead, estimands)})
        for rho, cells in start.items():
            failures = simulated.failures(lead.healthy(rho), limits)
            shares = {_HEADINGS[key]: _percent([x.mean()]) for key, x in failures.items()}
            overall = {"Any 95%": _percent(simulated.rate(lead.healthy(rho), limits))}
            rows.append(cells | dict.fromkeys(_HEADINGS.values(), "–") | shares | overall)
    section.table("quantity-rates").holds(rows)
    section.says("simulated for each", simulated.RUNS)
    section.says("true MCMC ESS is", "S(1 − ρ)/(1 + ρ)")
    further = ["detection", "run-rates"] if lead.sets[_MOST_SETS:] else []
    section.says("further sets", when=further)
    section.refers("quantity-rates", "run-rates", *further, "quantity-rates")
    rows = [
        cells | {f"{n:,} parameters": _percent(lead.run_rate(rho, n)) for n in lead.counts}
        for rho, cells in start.items()
    ]
    section.table("run-rates", 95).holds(rows)
    section.says("three examples", when=lead.counts[1:])
    estimands = len(lead.plan.estimands)
    counted = [estimands if estimands > 1 else "the estimand"]
    section.says("each run includes", counted, when=estimands)
    section.says("sufficient to resolve", 2, when=lead.rules)
    section.says("conservative length is", lead.counts[0], MODERATE, lead.ample)


def _hold_faults(section, lead):
    section.says("were introduced", MODERATE, "one chain" if lead.size[0] > 1 else "second half")
    scenarios = [("None", lead.healthy(MODERATE))] + [
        ([word, exact(amount)], simulated.statistics(lead.size, MODERATE, flaw, amount))
        for flaw, (word, amounts) in _FAULTS.items()
        for amount in amounts
    ]
    shown, table = lead.sets[:_MOST_SETS], section.table("detection", 95)
    table.holds(
        [
            {0: name} | {k: _percent(simulated.rate(x, own[0])) for k, own in enumerate(shown, 1)}
            for name, x in scenarios
        ]
    )
    section.refers("detection")
    table.is_headed("Fault", *(_subjects(lead, estimands) for _, estimands in shown))
    section.says("simulated for each", simulated.RUNS_OF_FAULT)


def _hold_resolution(section, lead):
    rows = []
    for (threshold, tolerance), estimands in lead.rules.items():
        rows.append({0: [listed(estimands.values()), exact(threshold), Number(tolerance, 2)]})
        for rho in (0, 0.5, 0.9):
            lower, median, upper = simulated.event_sizes(lead.size, rho, threshold)
            needed = lead.size[1] * simulated.size_for(threshold, tolerance) / median
            ends = simulated.unresolved(threshold, median)
            rows.append(
                {0: exact(rho), "ESS": [decimals(each, 0) for each in (median, lower, upper)]}
                | {"Unresolved": [probability(end, threshold) for end in ends]}
                | {"tolerance": math.ceil(needed)}
            )
    section.refers("methods-decisions", "resolution")
    section.table("resolution").holds(rows)
    section.says("will be unresolved", 99, "includes")
    section.says("simulated for each", simulated.RUNS_OF_RULE)
