"""The trial's decision.

A success rule compares a posterior probability with a threshold. The decision is resolved if
the probability's 99% Monte Carlo interval excludes the threshold.
"""

import math

import mpmath
import numpy as np
from scipy.special import ndtri

import chainqual as cq
from chainqual.draws import VariableGroup
from chainqual.findings import Kind
from chainqual.quantities.decision import decide
from chainqual.quantities.quantity import measure

from .. import inputs, reference, studies
from ..evidence import Family, Source
from ..studies import estimand, finding, healthy, plan

family = Family("DEC", position=550)
SPEC, EXACT = Source.SPECIFICATION, Source.CLOSED_FORM
Z = float(mpmath.sqrt(2) * mpmath.erfinv(0.99))


def assessed(x, rule, *lines, run=None):
    return cq.assess({"a": x}, plan(estimand("a", f"success = {rule}", *lines)), run)


def decision(x, rule):
    return assessed(x, rule).to_dict()["decisions"][0]


def wilson(p, n):
    """The textbook form: a centre and a half-width."""
    centre = (p + Z**2 / (2 * n)) / (1 + Z**2 / n)
    half_width = Z * math.sqrt(p * (1 - p) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    return centre - half_width, centre + half_width


def with_share_below_zero(share, draws=250):
    """Autocorrelated draws, of which exactly this share is negative."""
    x = inputs.ar1(5, (4, draws), 0.3)
    ordered = np.sort(x, axis=None)
    return x - ordered[round(share * x.size) - 1 :][:2].mean()


@family.oq(1, "CRI-07")
def test_probability_and_interval(record):
    """The probability, its MCSE and its interval equal their definitions.

    Objective: each rests on the ESS of the indicator, not on the number of draws.
    Input: 4 × 250 AR(0.3) draws of which 900 are negative, and the rule P(x < 0) > 0.8.
    """
    x = with_share_below_zero(0.9)
    ess = reference.ess((x < 0).astype(float), "mean")
    record.step(f"p = 900/1000, and the indicator's ESS is {ess:.3f}.")
    record.step(f"MCSE = √(0.9 × 0.1/{ess:.3f}) = {math.sqrt(0.09 / ess):.6f}.")
    found = decision(x, '{ when = "< 0", probability = 0.8 }')
    record.close("Probability", found["probability"], 0.9, rel=1e-15, source=EXACT)
    record.close("MCSE", found["mcse"], math.sqrt(0.09 / ess), rel=1e-10, source=Source.REFERENCE)
    record.close(
        "Interval", found["interval"], wilson(0.9, ess), rel=1e-10, source=Source.REFERENCE
    )
    by_chain = [sum(value < 0 for value in chain) / 250 for chain in x]
    record.close("By chain", found["by_chain"], by_chain, rel=1e-15, source=EXACT)
    keys = ("contrary_draws", "success", "resolved", "at_threshold", "draws_needed")
    record.equal(
        ", ".join(keys), [found[k] for k in keys], [100, True, True, False, None], source=EXACT
    )
    found = decision(x, '{ when = "> 0", probability = 0.8 }')
    record.equal(
        "The opposite event", [found[k] for k in keys[:3]], [100, False, True], source=EXACT
    )


@family.oq(2, "CRI-07")
def test_all_draws_on_one_side(record):
    """A probability of 1 has an interval but no MCSE.

    Objective: the interval then uses the estimand's tail ESS, and may still fail to resolve.
    Input: healthy draws around 0, and the event x < 100.
    """
    x = healthy(draws=250)
    tail = reference.ess(x, "tail")
    found = decision(x, '{ when = "< 100", probability = 0.975 }')
    record.equal("p, MCSE", [found["probability"], found["mcse"]], [1, None], source=SPEC)
    expected = [tail / (tail + Z**2), 1]
    record.close("Interval", found["interval"], expected, rel=1e-10, source=Source.REFERENCE)
    statuses = [
        finding(assessed(x, f'{{ when = "< 100", probability = {threshold} }}'), "decision").status
        for threshold in (0.975, 0.999)
    ]
    record.equal("Thresholds 0.975 and 0.999", statuses, ["met", "not met"], source=EXACT)
    x[0, 0] = math.nan
    result = assessed(x, '{ when = "< 100", probability = 0.975 }')
    found = result.to_dict()["decisions"][0]
    observed = [found[key] for key in ("probability", "success", "contrary_draws", "by_chain")]
    record.equal("With a NaN: p, success, draws", observed, [None, None, None, []], source=SPEC)
    record.equal("Its status", finding(result, "decision").status, "not assessable", source=SPEC)


@family.oq(3, "CRI-07", "CRI-01")
def test_resolution_at_its_limits(record):
    """A decision is resolved only if the interval excludes the threshold.

    Objective: a threshold on an end of the interval is not excluded, and a half-width equal to
    the tolerance is enough.
    Input: draws with p = 0.9, and thresholds and tolerances at and just beyond the limits.
    """
    x = with_share_below_zero(0.9)
    lower, upper = decision(x, '{ when = "< 0", probability = 0.5 }')["interval"]
    thresholds = [math.nextafter(lower, 0), lower, upper, math.nextafter(upper, 1)]
    resolved = [
        decision(x, f'{{ when = "< 0", probability = {t!r} }}')["resolved"] for t in thresholds
    ]
    record.equal(
        "Below, lower end, upper end, above", resolved, [True, False, False, True], source=SPEC
    )
    half_width = (upper - lower) / 2
    results = [
        assessed(x, f'{{ when = "< 0", probability = 0.9, tolerance = {tolerance!r} }}')
        for tolerance in (half_width, math.nextafter(half_width, 0))
    ]
    statuses = [finding(result, "decision").status for result in results]
    record.equal("Tolerance at and below the half-width", statuses, ["met", "not met"], source=SPEC)
    record.contains("Note", studies.note(results[0], "decision"), "indistinguishable", source=SPEC)
    record.equal("Success at p = t", results[0].decisions[0].success, False, source=SPEC)
    tolerances = [
        decision(x, f'{{ when = "< 0", probability = {t} }}')["tolerance"] for t in (0.975, 0.1)
    ]
    record.close("Default tolerances", tolerances, [0.001, 0.004], rel=1e-12, source=SPEC)
    off = assessed(x, '{ when = "< 0", probability = 0.9 }', "criteria = { decision = false }")
    record.equal("Switched off", finding(off, "decision").status, "not applicable", source=SPEC)


@family.oq(4, "CRI-07")
def test_draws_needed(record):
    """The draws needed are the fewest that would meet the criterion.

    Objective: at the same probability and efficiency, that many draws per chain exclude the
    threshold or reach the tolerance, and one draw fewer does neither.
    Input: draws with p = 0.9 under three thresholds; the count is found by bisection.
    """
    x = with_share_below_zero(0.9)
    ess_per_draw = reference.ess((x < 0).astype(float), "mean") / 250
    for threshold, tolerance in [(0.89, 0.001), (0.901, 0.02), (0.9, 0.004)]:
        few, enough = 250, 10**9
        while enough - few > 1:
            middle = (few + enough) // 2
            lower, upper = wilson(0.9, middle * ess_per_draw)
            met = not lower <= threshold <= upper or (upper - lower) / 2 <= tolerance
            few, enough = (few, middle) if met else (middle, enough)
        rule = f'{{ when = "< 0", probability = {threshold}, tolerance = {tolerance} }}'
        observed = decision(x, rule)["draws_needed"]
        record.equal(f"t = {threshold}, tolerance {tolerance}", observed, enough, source=EXACT)


@family.oq(5, "CRI-07")
def test_kinds_of_rule(record):
    """One-sided, range, futility and interim rules are applied as written.

    Objective: each event counts the right draws, and only the named analysis's rules apply.
    Input: the whole numbers 0 to 9, equally often, and five rules.
    """
    x = np.argsort(inputs.uniform(1, (4, 50, 10))).reshape(4, 500).astype(float)
    rules = """[
        { name = "strict", when = "< 3", probability = 0.25 },
        { name = "inclusive", when = "<= 3", probability = 0.5 },
        { name = "range", when = "between 2 and 5", probability = 0.1, analysis = "final" },
        { name = "futile", when = ">= 9", probability_below = 0.2, analysis = "interim" },
        { name = "futile at p = t", when = "> 8", probability_below = 0.1, analysis = "interim" },
    ]"""

    def outcomes(*lines):
        result = assessed(x, rules, run=studies.run(*lines))
        return [(d.probability, d.success) for d in result.decisions]

    every = [(0.3, True), (0.4, False), (0.2, True), (0.1, True), (0.1, False)]
    record.equal("Analysis not named", outcomes(), every, source=EXACT)
    record.equal("Final", outcomes('analysis = "Final"'), every[:3], source=EXACT)
    record.equal("Interim", outcomes('analysis = "interim"'), every[:2] + every[3:], source=EXACT)
    with record.refused("A misspelt analysis", cq.PlanError, "final and interim"):
        outcomes('analysis = "finale"')
    failed_trial = assessed(healthy(), '{ when = "> 1", probability = 0.975 }')
    observed = failed_trial.decisions[0].success, failed_trial.status
    record.equal("A failed trial: success, status", observed, [False, "met"], source=SPEC)


def wrong_and_resolved(threshold, truth, rho, runs, draws=1000):
    """The share of runs that are resolved on the wrong side, and the share on the wrong side."""
    x = inputs.ar1(round(truth * 1e6), (4, draws, runs), rho)
    event = f'{{ when = "< {float(ndtri(truth))!r}", probability = {threshold} }}'
    (rule,) = plan(estimand("a", f"success = {event}")).estimands[0].success
    group = VariableGroup(tuple(map(str, range(runs))), x)
    decisions = [decide("a", q.values, q.statistics, rule) for q in measure(group, Kind.ESTIMAND)]
    wrong = [d for d in decisions if d.success != (truth > threshold)]
    return sum(d.resolved for d in wrong) / runs, len(wrong) / runs


@family.pq(6, "CRI-07")
def test_wrong_decisions_are_seldom_resolved(record):
    """A decision that Monte Carlo error has flipped is seldom called resolved.

    Objective: at most 2.5% of runs are both resolved and on the wrong side.
    Input: 400 runs of 4 × 1,000 AR(0.5) draws for each true probability, which lies 1% of
    1 − t to either side of the threshold t.
    """
    scenarios = [
        (t, round(t + side * 0.01 * (1 - t), 6)) for t in (0.975, 0.999) for side in (-1, 1)
    ]
    shares = [wrong_and_resolved(t, truth, 0.5, 400) for t, truth in scenarios]
    record.table(
        "Share of runs on the wrong side of the threshold",
        ["Threshold", "True probability", "Wrong and resolved", "Wrong, as the usual rule allows"],
        [[*scenario, *share] for scenario, share in zip(scenarios, shares, strict=True)],
    )
    worst = [resolved for resolved, _ in shares]
    record.at_most("Wrong and resolved", worst, 0.025, source=Source.KNOWN_TRUTH)


def read_rule(keys):
    return plan(estimand("a", f"success = {{ {keys} }}")).estimands[0].success[0]


@family.oq(7, "CRI-07", "PLN-02")
def test_rules_as_written(record):
    """A rule is restated as it is meant.

    Objective: typeset signs and capitals are read, the direction is right, and a rule is for
    efficacy at every analysis unless it says otherwise.
    Input: the rules named.
    """
    statements = {
        'when = "≤ −1", probability = 0.9': "P(x <= -1) > 0.9",
        'when = "≥2", probability_below = 0.1': "P(x >= 2) < 0.1",
        'when = "Between 1 AND 2", probability = 0.9': "P(x between 1 and 2) > 0.9",
        'when = "< 1", probability = 0.5, purpose = "futility"': "P(x < 1) > 0.5",
    }
    for keys, expected in statements.items():
        record.equal(keys, read_rule(keys).statement("x"), expected, source=SPEC)
    plain = read_rule('when = "< 1", probability = 0.9')
    observed = [plain.purpose, plain.name, plain.analysis, plain.tolerance]
    expected = ["efficacy", None, None, None]
    record.equal("Default purpose, name, analysis, tolerance", observed, expected, source=SPEC)


@family.oq(8, "PLN-02")
def test_unclear_rules(record):
    """A rule that is empty, unclear or probably upside down is refused.

    Objective: no decision rests on a guess at what was meant.
    Input: the rules named.
    """
    mistakes = {
        'when = "= 1", probability = 0.9': "not an event",
        'when = "between 1 and 1", probability = 0.9': "empty range",
        'when = "between 1 and 1e999", probability = 0.9': "too large",
        'when = "< 1"': 'either "probability" or',
        'when = "< 1", probability = 0.9, probability_below = 0.1': 'either "probability" or',
        'when = "< 1", probability = 0.49, purpose = "futility"': "futility rule",
    }
    for keys, words in mistakes.items():
        with record.refused(keys, cq.PlanError, words):
            read_rule(keys)
