"""Blinded results.

An open report at an interim analysis must not reveal the effect, even through its status.
"""

import math
import re

import numpy as np
from scipy import stats

import chainqual as cq
from chainqual.documents.appendix import appendix_document
from chainqual.documents.results import results_csv, results_json

from .. import inputs, reference, studies, trials
from ..evidence import Family, Source
from ..studies import estimand, healthy, plan

family = Family("BLN", position=570)
SPEC = Source.SPECIFICATION
RULE = 'success = { when = "< 0", probability = 0.975 }'


@family.oq(1, "BLD-01")
def test_the_effect_changes_nothing(record):
    """Shifting or doubling the draws changes no blinded result.

    Objective: the results are identical whether the trial succeeds, fails or is undecided.
    Input: an effect centred on −4, −2, 0 and 4 SD and doubled, with its success indicator.
    """
    x, planned = inputs.ar1(1, (4, 500), 0.3), plan(estimand("a", RULE))
    fits = [{"a": a, "success": a < 0} for a in (x - 4, x - 2, x, x + 4, 2 * x)]
    closed = [cq.assess(fit, planned) for fit in fits]
    observed = [(str(result.status), result.decisions[0].success) for result in closed]
    expected = [("not assessable", True), ("not met", True), ("met", False)]
    record.equal(
        "Unblinded, first three: status, success", observed[:3], expected, source=Source.KNOWN_TRUTH
    )
    first, *others = (cq.assess(fit, planned, blinded=True).to_dict() for fit in fits)
    differing = {key for other in others for key in first if other[key] != first[key]}
    record.equal("Blinded: keys that differ", differing, set(), source=Source.INVARIANCE)
    observed = [first[key] for key in ("status", "decisions", "posteriors", "withheld")]
    record.equal(
        "Status, decisions, posteriors, withheld",
        observed,
        ["met", [], [], ["success"]],
        source=SPEC,
    )


@family.oq(2, "BLD-01", "CRI-02")
def test_blinding_hides_no_failure(record):
    """Blinding withholds possible indicators, and nothing else.

    Objective: a failing or non-finite continuous quantity still counts, a run with nothing left
    is not assessable, and the run record alone can require blinding.
    Input: a healthy variable with one other; then a frozen run, and an estimand that is 0 or 1.
    """
    indicator, broken = healthy(2) < 0, healthy(3)
    broken[0, 0] = math.nan
    others = {
        "Shifted": (healthy(2) + np.arange(4)[:, None], "not met"),
        "One NaN": (broken, "not assessable"),
        "Logarithm of an indicator": (np.where(indicator, 0, -math.inf), "not assessable"),
        "Three values, one infinite": (
            np.where(indicator, healthy(3) < 0, math.inf),
            "not assessable",
        ),
    }
    record_of_run = studies.run("blinded = true")
    for name, (values, expected) in others.items():
        result = cq.assess({"a": healthy(), "b": values}, None, record_of_run)
        record.equal(name, (result.status, result.blinded), (expected, True), source=SPEC)
    frozen = cq.assess({"a": np.ones((4, 500))}, blinded=True)
    record.equal("Frozen", frozen.status, "not assessable", source=SPEC)
    result = cq.assess({"b": indicator}, plan(estimand("b")), blinded=True)
    record.equal("Withheld", result.to_dict()["withheld"], ["effect", "b"], source=SPEC)


@family.oq(3, "BLD-01", "CRI-02")
def test_a_withheld_quantity_can_still_fail(record):
    """Chains that plainly disagree on an indicator fail the run, without naming it.

    Objective: only an R-hat above 1.1 counts, and a missing estimand is never withheld.
    Input: an indicator frozen at different values, or mixing slowly; an estimand that is all NaN.
    """
    frozen = cq.assess(
        {"a": healthy(), "zeta": np.eye(4, 1) + 0 * healthy()}, blinded=True
    ).to_dict()
    said = str([frozen[key] for key in ("problems", "advice", "notes", "findings", "quantities")])
    record.equal(
        "Frozen: status, named", [frozen["status"], "zeta" in said], ["not met", False], source=SPEC
    )
    slow = inputs.ar1(1, (4, 500), 0.97) > 0
    record.between("Slow: R-hat", reference.rhat(1.0 * slow), 1.01, 1.1, source=Source.REFERENCE)
    record.equal(
        "Slow", cq.assess({"a": healthy(), "z": slow}, blinded=True).status, "met", source=SPEC
    )
    missing = cq.assess(
        {"a": healthy(), "b": math.nan * healthy()}, plan(estimand("exp(b)")), blinded=True
    )
    record.equal(
        "All NaN",
        [missing.status, missing.estimands[0].status],
        ["not assessable"] * 2,
        source=SPEC,
    )


ARMS = plan(estimand("t - c", id="rd"), estimand("t / c", 'role = "primary"', id="rr"))


def arms(seed, ratio):
    """Two rates. Only their ratio differs between trials, and not the spread of either."""
    return {"t": 0.3 * ratio + 0.02 * healthy(2 * seed), "c": 0.3 + 0.02 * healthy(2 * seed + 1)}


def numbers_in(text):
    return [
        float(found.replace(",", "")) for found in re.findall(r"-?\d[\d,]*\.?\d*(?:e-?\d+)?", text)
    ]


def everything_in(result):
    """Each number in the files of a folder, the hashes apart, and each value that is plotted."""
    text = appendix_document(result).text.partition("Provenance The hashes")[0]
    files = results_json(result).decode() + results_csv(result).decode()
    return numbers_in(files + text.replace("−", "-"))


def explained_by(features, target):
    """The share of the target's variance that a ridge regression predicts for a trial left out."""
    errors = []
    for known in ~np.eye(len(target), dtype=bool):
        varying = features[:, np.ptp(features[known], axis=0) > 0]
        scaled = (varying - varying[known].mean(axis=0)) / varying[known].std(axis=0)
        kernel, centred = scaled @ scaled[known].T, target - target[known].mean()
        weights = np.linalg.solve(kernel[known] + np.eye(known.sum()), centred[known])
        errors.append(centred[~known] - kernel[~known] @ weights)
    return 1 - np.mean(np.square(errors)) / target.var()


@family.pq(4, "BLD-01")
def test_no_regression_recovers_the_ratio(record):
    """A regression on everything that a blinded folder holds does not find the risk ratio.

    Objective: the regression that finds it from the ranks of three quantities has nothing to
    work on, and one on all the numbers that remain predicts nothing.
    Input: 24 trials of two arms with true ratios of 0.5 to 0.7 and 1.4 to 2.
    """
    ratios = np.concatenate([np.geomspace(0.5, 0.7, 12), np.geomspace(1.4, 2, 12)])
    fits = [arms(seed, ratio) for seed, ratio in enumerate(ratios)]
    recovered = []
    for fit in fits:
        t, c, rr = (
            stats.norm.ppf(stats.rankdata(x) / 2001) for x in (*fit.values(), fit["t"] / fit["c"])
        )
        of_t, of_c = np.linalg.lstsq(np.transpose([t, c]), rr)[0]
        recovered.append(-of_c / of_t)
    record.step(
        "To first order rr moves as t − ratio × c, and so do the normal scores of its ranks."
    )
    record.close("From three sets of ranks", recovered, ratios, rel=0.1, source=Source.KNOWN_TRUTH)

    means = np.array([[fit["t"].mean(), fit["c"].mean()] for fit in fits])
    share = explained_by(means, np.log(ratios))
    record.at_least("Explained by the arms' means", share, 0.9, source=Source.KNOWN_TRUTH)

    results = [cq.assess(fit, ARMS, blinded=True) for fit in fits]
    own = [
        {k: v for k, v in row.items() if k not in ("chains", "draws")} for row in results[0].rows()
    ]
    of_findings = [f["observed"] for f in results[0].to_dict()["findings"]]
    numeric = [
        v for v in (*of_findings, *(v for row in own for v in row.values())) if isinstance(v, float)
    ]
    record.equal("Numbers of single quantities", numeric, [], source=SPEC)
    record.equal(
        "Plots of quantities",
        len(appendix_document(results[0]).body.xpath("//figure")),
        1,
        source=SPEC,
    )
    features = np.array([everything_in(result) for result in results])
    record.equal(
        "Numbers that vary between trials", (np.ptp(features, axis=0) > 0).sum(), 6, source=SPEC
    )
    record.step(
        "They are the largest R-hat and the two smallest ESS, in results.json and on page one."
    )
    ranks = np.array([result.ranks_shown.values.ravel() for result in results])
    for name, found in {
        "numbers": features,
        "numbers and ranks": np.hstack([features, ranks]),
    }.items():
        share = explained_by(found, np.log(ratios))
        record.at_most(
            f"Variance of the log ratio explained by the {name}",
            share,
            0.1,
            source=Source.KNOWN_TRUTH,
        )


@family.oq(5, "BLD-01")
def test_the_worst_values_are_rounded(record):
    """A blinded result gives R-hat to three decimals and each ESS to two digits.

    Objective: rounding never carries a value across its limit.
    Input: three AR(0.3) variables; then limits just beside the unrounded values.
    """
    x = inputs.ar1(2, (4, 500, 3), 0.3)
    each = [x[..., k] for k in range(3)]
    rhat = max(map(reference.rhat, each))
    bulk, tail = (min(reference.ess(y, method) for y in each) for method in ("bulk", "tail"))
    expected = {
        "rhat": round(rhat, 3),
        "ess_bulk": float(f"{bulk:.2g}"),
        "ess_tail": float(f"{tail:.2g}"),
    }
    observed = cq.assess({"a": x}, blinded=True).to_dict()["extremes"]
    record.equal("Extremes", observed, expected, source=Source.REFERENCE)
    for name, step in (("Just met", 1e-6), ("Just not met", -1e-6)):
        limits = plan("[criteria]", f"rhat_max = {rhat + step}", f"ess_bulk_min = {bulk - step}")
        found = cq.assess({"a": x}, limits, blinded=True).to_dict()["extremes"]
        observed = [found["rhat"] <= rhat + step, found["ess_bulk"] >= bulk - step]
        record.equal(f"{name}: within the limits", observed, [step > 0] * 2, source=SPEC)
        unit = 10 ** np.floor(np.log10(bulk) - 1)
        moved = [abs(found["rhat"] - rhat) / 0.001, abs(found["ess_bulk"] - bulk) / unit]
        record.at_most(f"{name}: units from the value", moved, 1, source=SPEC)


@family.oq(6, "BLD-01", "STU-01")
def test_a_blinded_study(record):
    """A blinded study is the same whatever its effects, and plots one quantity in all.

    Objective: neither the tipping point, a pooled value nor an estimand across models shows.
    Input: seven models, one of them imputed, with effects that succeed and then fail.
    """
    more = '[[models]]\nid = "mi"\nof = "primary"\nrole = "sensitivity"\nimputations = 2\n'
    planned = trials.plan(trials.PLAN + more + estimand("primary::b - score::b", id="gap"))
    fits = trials.fits() | {
        "mi": {"b": np.vstack([f["b"] for f in trials.imputations(1, 2, missing=0)])}
    }
    results = [
        cq.assess(
            {
                id: {"b": inputs.on_grid(fit["b"]) + shift * k}
                for k, (id, fit) in enumerate(fits.items())
            },
            planned,
            blinded=True,
        )
        for shift in (4, -4)
    ]
    first, second = map(everything_in, results)
    record.equal("The same numbers", first == second, True, source=Source.INVARIANCE)
    record.equal(
        "Figures", len(appendix_document(results[0]).body.xpath("//figure")), 1, source=SPEC
    )
