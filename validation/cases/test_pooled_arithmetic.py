"""The arithmetic of pooling.

Every number of a pooled result is recomputed from its definition. The ESS and MCSE within one
imputation come from the functions that the earlier families validate.
"""

import re

import numpy as np
from scipy import optimize, special, stats

import chainqual as cq

from .. import inputs, studies, trials
from ..evidence import Family, Source
from ..rounding import two_digits_up

family = Family("POO", position=587)
FORMULA, SPEC = Source.CLOSED_FORM, Source.SPECIFICATION
SHAPE = (4, 150)
Z = stats.norm.ppf(0.995)


def imputed(means, seed=1, spread=0.1):
    """(imputation, chain, draw). Each has another SD and autocorrelation."""
    return np.array(
        [m + (2 + spread * k) * inputs.ar1(seed + k, SHAPE, k / 20) for k, m in enumerate(means)]
    )


def pooled(x, *tables, rule="", blinded=False):
    plan = trials.imputed_plan(len(x), *tables, rule=rule)
    return (
        cq.assess({"mi": [{"b": each} for each in x]}, plan, blinded=blinded).fits["mi"].to_dict()
    )


def rule(when, threshold=0.9):
    return f'success = {{ when = "{when}", probability = {threshold} }}'


def standard_error(estimates, errors):
    of_chains = np.mean(np.nan_to_num(errors) ** 2)
    return np.sqrt(max(np.var(estimates, ddof=1), of_chains) / len(estimates))


def error_of_share(events):
    return standard_error(events.mean(axis=(1, 2)), [cq.mcse(1.0 * each) for each in events])


@family.oq(1, "STU-04")
def test_summaries_and_their_errors(record):
    """Each pooled summary has the Monte Carlo error of its definition.

    Objective: the SD's error is that of the variance over twice the SD, a quantile's is half the
    distance between the quantiles one standard error to either side, and diagnostics are the worst.
    Input: 5 imputations that differ in mean and SD; and 5 that are standardised, so that the
    chains' error governs.
    """
    apart = imputed([0.3, 1.4, -0.6, 0.9, 2.2], spread=0.3)
    alike = np.array([3 * stats.zscore(each, axis=None) + 1 for each in apart])
    for name, x in (("Apart", apart), ("Alike", alike)):
        results, sd = pooled(x, rule="credible_level = 0.8"), x.std(ddof=1)
        posterior, (row, parameter) = results["posteriors"][0], results["quantities"]
        squares = ((x - x.mean()) ** 2).mean(axis=(1, 2))
        expected = {
            "mean": x.mean(),
            "sd": sd,
            "mcse_mean": standard_error(x.mean(axis=(1, 2)), [cq.mcse(each) for each in x]),
            "mcse_sd": standard_error(squares / 2 / sd, [cq.mcse(each, "sd") for each in x]),
        }
        shared = expected | {"mcse_ratio": expected["mcse_mean"] / sd, "chains": 4, "draws": 150}
        for form in ("bulk", "folded", "split", "classic"):
            shared[f"rhat_{form}"] = max(cq.rhat(each, form) for each in x)
        shared |= {
            f"ess_{part}": min(cq.ess(each, part) for each in x) for part in ("bulk", "tail")
        }
        quantiles = dict(
            zip(("median", "q2.5", "q97.5"), np.quantile(x, [0.5, 0.025, 0.975]), strict=True)
        )
        for key, level in (("median", 0.5), ("lower", 0.1), ("upper", 0.9)):
            expected[key] = np.quantile(x, level)
            error = error_of_share(x <= expected[key])
            expected[f"mcse_{key}"] = np.ptp(np.quantile(x, [level - error, level + error])) / 2
        expected |= {
            "level": 0.8,
            "pareto_k": np.median([r["posteriors"][0]["pareto_k"] for r in map(alone, x)]),
        }
        for what, found, wanted in (
            ("posterior", posterior, expected),
            ("estimand", row, shared | quantiles),
            ("parameter", parameter, shared),
        ):
            observed, wanted = [found[key] for key in wanted], list(wanted.values())
            record.close(f"{name}: the {what}", observed, wanted, rel=1e-9, source=FORMULA)
    ordered, width = np.sort(apart, axis=None), round(0.95 * apart.size)
    first = np.argmin(ordered[width:] - ordered[:-width])
    found = pooled(apart, '[reporting]\ninterval = "hpd"')["posteriors"][0]
    observed = [found[key] for key in ("lower", "upper", "mcse_lower", "mcse_upper", "interval")]
    expected = [*ordered[[first, first + width]], None, None, "hpd"]
    record.equal("HPD limits, which have no MCSE", observed, expected, source=FORMULA)


def alone(x):
    return cq.assess({"b": x}).to_dict()


def score(x, event, margins):
    """The normal score of a share; with fewer than 3 contrary draws, that of the nearer margin."""
    plain = special.ndtri((event.sum() + 0.5) / (event.size + 1))
    if min(event.sum(), (~event).sum()) >= 3:
        return plain
    offset = min((margin - np.median(x) for margin in margins), key=abs)
    reach = np.quantile(x, 0.025 if offset < 0 else 0.975) - np.median(x)
    return np.sign(plain) * np.clip(
        special.ndtri(0.975) * offset / reach, abs(plain), 2 * abs(plain)
    )


def skewed(scores):
    """Quantiles of Φ(a/√(1 + s²)), with s from its χ² distribution and a normal given s."""
    number = len(scores)
    squares = stats.chi2.ppf((np.arange(2000) + 0.5) / 2000, number - 1)
    s = np.std(scores, ddof=1) * np.sqrt((number - 1) / squares)

    def excess(z, level):
        return special.ndtr((z * np.hypot(1, s) - np.mean(scores)) * number**0.5 / s).mean() - level

    return [special.ndtr(optimize.brentq(excess, -10, 10, (level,))) for level in (0.005, 0.995)]


@family.oq(2, "STU-04", "CRI-07")
def test_the_interval_of_a_probability(record):
    """The pooled interval is the smallest that holds those of Student, Wilson and the scores.

    Objective: the probability, its MCSE, its ESS, its contrary draws and both ends of its interval.
    Input: probabilities near 0.5, near 1 and near 0, with imputations that have few or no contrary
    draws; a range; and equal probabilities, for which the chains' error governs.
    """
    centred = np.array([x - np.quantile(x, 0.02) for x in imputed([0] * 6)])
    runs = {
        "Near 0.5": (imputed([0.3, 1.4, -0.6, 0.9, -0.2, 0.1]), "> 0", 0, np.inf),
        "Near 1": (imputed([5, 6.3, 7.2, 9, 11, 40]), "> 0", 0, np.inf),
        "Near 0": (imputed([-5, -6.3, -7.2, -9, -11, -40]), ">= 0.5", 0.5, np.inf),
        "A range": (imputed([5, 6.5, 9, 12, 13, 14]), "between 0 and 22", 0, 22),
        "Equal": (centred, "> 0", 0, np.inf),
    }
    for name, (x, when, low, high) in runs.items():
        events, (found,) = (x > low) & (x < high), pooled(x, rule=rule(when))["decisions"]
        p = events.mean()
        sizes = [
            cq.ess(1.0 * e, "mean") if np.ptp(1 * e) else cq.ess(d, "tail")
            for d, e in zip(x, events, strict=True)
        ]
        errors = [
            np.sqrt(e.mean() * (1 - e.mean()) / n) for e, n in zip(events, sizes, strict=True)
        ]
        error, n = standard_error(events.mean(axis=(1, 2)), errors), sum(sizes)
        ends = [
            *stats.t.interval(0.99, 5, p, error),
            *np.roots([n + Z**2, -2 * n * p - Z**2, n * p**2]),
        ]
        scores = [score(*pair, (low, high)) for pair in zip(x, events, strict=True)]
        ends += skewed(scores) if np.ptp(scores) else []
        contrary = min(events.sum(), (~events).sum())
        expected = [
            p,
            error,
            p * (1 - p) / error**2,
            contrary,
            max(min(ends), 0),
            min(max(ends), 1),
        ]
        observed = [found[key] for key in ("probability", "mcse", "ess", "contrary_draws")]
        record.close(name, [*observed, *found["interval"]], expected, rel=1e-7, source=FORMULA)
    x = imputed([30, 30, 30], spread=0)
    (found,), n = pooled(x, rule=rule("> 0"))["decisions"], sum(cq.ess(d, "tail") for d in x)
    observed = [found["probability"], found["ess"], *found["interval"]]
    record.close("No contrary draw", observed, [1, n, n / (n + Z**2), 1], rel=1e-9, source=FORMULA)


@family.oq(3, "STU-04", "CRI-01")
def test_what_can_not_be_pooled(record):
    """A fault in one imputation is a fault of the pooled result.

    Objective: an undefined value is never averaged away, and the MCSE is judged on the pooled
    value alone.
    Input: 3 imputations: one with a missing draw; one constant; all constant; and all sound, but
    each too short to meet the limit on the MCSE by itself.
    """
    sound = np.array([inputs.normal(seed, (4, 300)) for seed in (1, 2, 3)])
    missing, frozen = sound.copy(), sound.copy()
    missing[1, 2, 7], frozen[2] = np.nan, 0.5
    for name, x, why in (
        ("Missing draw", missing, "not a number"),
        ("One constant", frozen, "all draws are equal"),
        ("All constant", 0 * sound + 2, "all draws are equal"),
    ):
        results = pooled(x, rule=rule("> -1"))
        (decision,) = results["decisions"]
        observed = [results["quantities"][0]["status"], decision["resolved"], decision["interval"]]
        record.equal(name, observed[1:], [False, [None, None]], source=SPEC)
        record.equal(f"{name}: is met", observed[0] == "met", False, source=SPEC)
        (reason,) = (f["reason"] for f in results["findings"] if f["criterion"] == "decision")
        record.contains(f"{name}: reason", reason, why, source=SPEC)
    row = results["quantities"][0]
    observed = [row[key] for key in ("mean", "sd", "mcse_mean", "mcse_ratio")]
    record.equal("All constant: mean, SD, MCSE, ratio", observed, [2, 0, None, None], source=SPEC)
    centred = sound - sound.mean(axis=(1, 2), keepdims=True)
    record.step("MCSE/SD is about 1/√1200 = 0.029 in each, and 1/√3600 = 0.017 pooled.")
    statuses = [
        pooled(centred, f"[criteria]\nmcse_ratio_max = {x}")["status"] for x in (0.022, 0.012)
    ]
    record.equal("Under limits of 0.022 and 0.012", statuses, ["met", "not met"], source=FORMULA)


@family.oq(4, "STU-04", "CRI-08")
def test_a_shared_seed_and_the_advice(record):
    """The error that shared random numbers leave, and the amount of each remedy.

    Objective: the first adds the MCSE of the draw-by-draw mean; a remedy brings the variance to
    two thirds of what the limit allows, rounded up to two digits or, if blinded, a power of two.
    Input: 4 imputations with the same noise; 4 that lie apart; and 4 with equal means.
    """
    noise = np.array([inputs.normal(seed, (4, 300)) for seed in (1, 2, 3, 4)])
    noise -= noise.mean(axis=(1, 2), keepdims=True)
    means = np.array([0, 0.3, 0.1, 0.5])[:, None, None]
    results = pooled(means + noise[0])
    expected = np.hypot(stats.sem(means, axis=None), cq.mcse(noise[0]))
    record.close("MCSE", results["quantities"][0]["mcse_mean"], expected, rel=1e-9, source=FORMULA)
    said = [any("same random" in n["text"] for n in r["notes"]) for r in (results, pooled(noise))]
    record.equal("It is noted: shared, independent", said, [True, False], source=SPEC)
    for name, x, limit, present in (
        ("imputations", means + noise, 0.05, 4),
        ("longer", noise, 0.01, 300),
    ):
        error = standard_error(x.mean(axis=(1, 2)), [cq.mcse(each) for each in x])
        factor = 1.5 * (error / limit / x.std(ddof=1)) ** 2
        advice = [
            pooled(x, f"[criteria]\nmcse_ratio_max = {limit}", blinded=b)["advice"]
            for b in (False, True)
        ]
        found = [
            int(re.search(rf"{name}: about ([\d,]+)", a[-1])[1].replace(",", "")) for a in advice
        ]
        expected = [two_digits_up(present * factor), present * 2 ** np.ceil(np.log2(factor))]
        record.equal(f"Advised, open and blinded: {name}", found, expected, source=FORMULA)


@family.oq(5, "STU-04", "EST-03")
def test_a_pooled_comparison(record):
    """A comparison is pooled as a probability, and each result keeps its estimand's name.

    Objective: the probability is the mean of the imputations', with its own MCSE and interval.
    Input: 4 imputations of b, with the estimands b > 1 and b, which has a rule.
    """
    x = imputed([0.3, 1.4, -0.6, 0.9])
    results = pooled(x, studies.estimand("b > 1", id="above"), rule=rule("> 0"))
    (found,), events = results["probabilities"], x > 1
    errors = [np.sqrt(e.mean() * (1 - e.mean()) / cq.ess(1.0 * e, "mean")) for e in events]
    expected = [events.mean(), standard_error(events.mean(axis=(1, 2)), errors)]
    observed = [found["probability"], found["mcse"]]
    record.close("Probability, MCSE", observed, expected, rel=1e-10, source=FORMULA)
    p, error = expected
    ends = [*stats.t.interval(0.99, 3, p, error)]
    ends += skewed([special.ndtri((e.sum() + 0.5) / (e.size + 1)) for e in events])
    expected = [max(min(ends), 0), min(max(ends), 1)]
    record.close("Interval", found["interval"], expected, rel=1e-7, source=FORMULA)
    names = [found["estimand"], results["decisions"][0]["estimand"]]
    names += [row["variable"] for row in results["quantities"]]
    record.equal("Names", names, ["above", "effect", "above", "effect", "b"], source=Source.INPUT)
