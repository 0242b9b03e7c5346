"""The SAP appendix.

The appendix justifies the plan's criteria by simulation. For independent normal draws the ratio
B/W of split R-hat has an F distribution, so the simulated rates can be set against theory.
"""

import hashlib
import math
import re
from dataclasses import astuple

import numpy as np
from scipy import special, stats

import chainqual as cq
from chainqual.assessment.simulation.chains import Design, Fault, Flaw, simulate
from chainqual.assessment.simulation.feasibility import ample_draws, warnings
from chainqual.assessment.simulation.operating import Scenario, observed_rate, outlooks
from chainqual.assessment.simulation.resolution import resolutions
from chainqual.criteria import CRITERIA
from chainqual.documents.sap import sap_document
from chainqual.quantities.decision import decide

from .. import studies
from ..evidence import Family, Source
from ..expected import Z, ess_for_half_width, settling_ess
from ..page.cells import holds
from ..rounding import two_digits_up

family = Family("SAP", position=620)

RUNS = 1_000
SHORT = Design(chains=4, draws=100)  # eight half-chains of 50
F_LIMIT = 50 * 1.01**2 - 49  # R-hat² = 49/50 + F/50
CHANCE = float(special.fdtrc(7, 8 * 49, F_LIMIT))


def _three_standard_errors(rate, runs=RUNS):
    return 3 * math.sqrt(rate * (1 - rate) / runs)


@family.pq(1, "PLN-05")
def test_false_failures(record):
    """How often healthy chains exceed the limit on R-hat.

    Objective: the simulated rate agrees with the F distribution within three standard errors, and
    a second simulation gives the very same values.
    Input: 1,000 runs of 4 chains of 100 independent draws; the limit of 1.01.
    """
    expected = 1 - (1 - CHANCE) ** 2
    record.step(f"R-hat > 1.01 where F(7, 392) > {F_LIMIT:.3f}, which has probability {CHANCE:.4f}")
    record.step(f"Bulk and folded R-hat are nearly independent: 1 − (1 − p)² = {expected:.4f}")
    runs = list(simulate(SHORT, 0, RUNS))
    rate = Scenario(runs).rate_of(CRITERIA["rhat"], 1.01).estimate
    tolerance = _three_standard_errors(expected)
    record.close("Rate", rate, expected, abs=tolerance, source=Source.CLOSED_FORM)
    first, second = (
        [run.statistics["rhat"] for run in s] for s in (runs, simulate(SHORT, 0, RUNS))
    )
    record.close("R-hat of each run", second, first, abs=0, source=Source.INVARIANCE)


@family.pq(2, "PLN-05")
def test_detection_of_a_shift(record):
    """How often a shifted chain is caught.

    Objective: the simulated rate agrees with the non-central F distribution within three standard
    errors.
    Input: 1,000 runs of 4 chains of 100 independent draws, one chain shifted by 0.3 SD.
    """
    centrality = 50 * (2 * 0.225**2 + 6 * 0.075**2)
    expected = 1 - float(special.ncfdtr(7, 8 * 49, centrality, F_LIMIT)) * (1 - CHANCE)
    record.step(f"Non-centrality 50 × (2 × 0.225² + 6 × 0.075²) = {centrality:.2f}")
    record.step("Caught by bulk R-hat, or else by folded R-hat at its rate of chance")
    scenario = Scenario(simulate(SHORT, 0, RUNS, Fault(Flaw.SHIFT, 0.3)))
    rate = scenario.rate_of(CRITERIA["rhat"], 1.01).estimate
    tolerance = _three_standard_errors(expected)
    record.close("Rate", rate, expected, abs=tolerance, source=Source.CLOSED_FORM)


@family.pq(3, "PLN-05")
def test_simulated_chains(record):
    """The simulated chains have the stated autocorrelation.

    Objective: their variance is 1, and their MCMC ESS is the true one that the appendix prints.
    Input: 50 runs of 4 chains of 1,000 draws with an autocorrelation of 0.5.
    """
    runs = [run.statistics for run in simulate(Design(4, 1_000), 0.5, 50)]
    sd, ess = (np.mean([run[name] for run in runs]) for name in ("sd", "ess_bulk"))
    record.step("True MCMC ESS = 4,000 × (1 − 0.5)/(1 + 0.5)")
    record.close("Mean SD", sd, 1, abs=0.01, source=Source.KNOWN_TRUTH)
    record.close("Mean bulk MCMC ESS", ess, 4_000 / 3, rel=0.05, source=Source.KNOWN_TRUTH)


@family.oq(4, "PLN-05")
def test_monte_carlo_interval(record):
    """The interval of a simulated rate.

    Objective: with no event in n runs, or nothing but events, the limits are Clopper and Pearson’s.
    Input: 0 and 200 events in 200 runs.
    """
    none, every = observed_rate(np.zeros(200, bool)), observed_rate(np.ones(200, bool))
    end = 0.025 ** (1 / 200)
    record.step("(1 − p)²⁰⁰ = 0.025 at the upper limit for no event")
    found = [none.lower, none.upper, every.lower, every.upper]
    record.close("Limits", found, [0, 1 - end, end, 1], abs=1e-12, source=Source.CLOSED_FORM)


@family.pq(5, "PLN-05")
def test_resolution(record):
    """How near to a threshold a decision can be resolved.

    Objective: the range of unresolved estimates is the threshold ± 2.576 binomial standard errors,
    and holds about 99% of the estimates when the true probability is the threshold.
    Input: 4 chains of 250 independent draws, and a threshold of 0.9.
    """
    rule = 'success = { when = "< 1.2815515655", probability = 0.9 }'
    plan, design = studies.plan(studies.estimand("x", rule)), Design(4, 250)
    lower, upper = resolutions(plan, design)[0].by_autocorrelation[0].unresolved
    distance = 2.576 * math.sqrt(0.9 * 0.1 / 1_000)
    found = [0.9 - lower, upper - 0.9]
    record.close("Distances", found, [distance] * 2, rel=0.05, source=Source.CLOSED_FORM)
    decisions = [
        decide("a", run.values, run.statistics, plan.estimands[0].success[0])
        for run in simulate(design, 0, 200)
    ]
    inside = np.mean([lower <= decision.probability <= upper for decision in decisions])
    least = 0.99 - _three_standard_errors(0.99, 200)
    record.at_least("Share of 200 estimates in the range", inside, least, source=Source.KNOWN_TRUTH)


@family.oq(6, "DOC-03", "PLN-05")
def test_content(record):
    """The caveats, the fingerprint and the warning on too few draws.

    Objective: the appendix holds all ten caveats and the plan’s fingerprint, and warns that 80
    draws cannot give an MCMC ESS of 400.
    Input: a plan of 4 chains of 20 iterations.
    """
    document, _ = sap_document(studies.plan("[sampling]\nchains = 4\niterations = 20"))
    canonical = b'{"format":1,"sampling":{"chains":4,"iterations":20},"study":{"protocol":"P-1"}}'
    caveats = (
        *("not a proof", "stuck in the same region", "dispersed", "is a convention"),
        *("just below 1", "a function of them", "without folding", "no clinical meaning"),
        *("do not replace plots", "out of scope"),
    )
    text = document.text
    record.contains("Caveats", text, *caveats, source=Source.SPECIFICATION)
    fingerprint = hashlib.sha256(canonical).hexdigest()
    record.contains("Fingerprint", text, fingerprint, source=Source.SPECIFICATION)
    record.contains("Warning", text, "cannot plausibly meet", source=Source.SPECIFICATION)


def repeated(runs, chains, draws, rho):
    """The appendix's runs, from its stated seed and process: (chain, draw, run)."""
    x = np.random.Generator(np.random.PCG64(2021)).standard_normal((runs, chains, draws))
    for draw in range(1, draws):
        x[..., draw] = rho * x[..., draw - 1] + math.sqrt(1 - rho**2) * x[..., draw]
    return np.moveaxis(x, 0, -1)


def measured(x):
    return np.array([cq.rhat(x), cq.ess(x), cq.ess(x, "tail"), cq.ess(x, "mean") ** -0.5])


def simulated(*arguments):
    runs = [run.statistics for run in simulate(*arguments)]
    return [[run[name] for run in runs] for name in ("rhat", "ess_bulk", "ess_tail", "mcse_ratio")]


@family.oq(7, "PLN-05")
def test_the_runs_are_as_described(record):
    """The simulated runs are those that the appendix describes.

    Objective: a shift or a wider spread is in the last chain, or in the second half of a lone one;
    a drift is in all; a large run is simulated at 40,000 draws and 64 chains, and then scaled.
    Input: runs of 3 × 21, 1 × 21, 4 × 30,000 and 80 × 700 draws, simulated again here.
    """
    with record.each(
        "R-hat, ESS and MCSE of each run", source=Source.CLOSED_FORM, rel=1e-9
    ) as each:
        for chains in (3, 1):
            x, part = repeated(3, chains, 21, 0.5), np.zeros((chains, 21, 1))
            part[-1, 0 if chains > 1 else 10 :] = 1
            for fault, spoilt in {
                None: x,
                Fault(Flaw.SHIFT, 0.7): x + 0.7 * part,
                Fault(Flaw.SPREAD, 1.7): x * (1 + 0.7 * part),
                Fault(Flaw.DRIFT, 0.7): x + 0.7 * (np.arange(21)[:, None] / 20 - 0.5),
            }.items():
                each.equal(fault, simulated(Design(chains, 21), 0.5, 3, fault), measured(spoilt))
        for chains, draws, shape in ((4, 30_000, (4, 10_000)), (80, 700, (64, 625))):
            x, scale = repeated(1, *shape, 0.3), chains * draws / 40_000
            for fault, shrinkage in ((None, shape[1] / draws), (Fault(Flaw.SHIFT, 0.7), 1)):
                x[-1] += 0.7 if fault else 0
                rhat, bulk, tail, ratio = measured(x)
                wanted = [
                    np.sqrt(1 + (rhat**2 - 1) * shrinkage),
                    bulk * scale,
                    tail * scale,
                    ratio / scale**0.5,
                ]
                each.equal([chains, fault], simulated(Design(chains, draws), 0.3, 1, fault), wanted)
        means = [run.statistics["mean"] for run in simulate(Design(64, 625), 0, 26)]
        each.equal("Over a million draws", means, repeated(26, 64, 625, 0).mean(axis=(0, 1)))


def outlook(*tables):
    return outlooks([studies.plan(*tables)])[0]


def rule(threshold, *keys):
    return f"{{ {', '.join(['when = ' + repr('> 0'), f'probability = {threshold}', *keys])} }}"


def resolving_ess(threshold):
    """At which both an estimate's interval and its own error fit between it and the threshold."""
    clear = special.expit(special.logit(threshold) + np.log([2, 0.5]))
    spread = np.sqrt(clear * (1 - clear)) + math.sqrt(threshold * (1 - threshold))
    return max((Z * spread / (clear - threshold)) ** 2)


@family.oq(8, "PLN-05", "CRI-08")
def test_the_size_and_the_suggested_length(record):
    """The size that is simulated, and the length that is suggested.

    Objective: what the plan leaves out is assumed; the length is that of the most demanding limit
    or rule at an autocorrelation of 0.5; only models of one size and limits share a simulation.
    Input: plans in which R-hat, an ESS, the MCSE and a rule each govern in turn; and five models.
    """
    with record.each("Sizes and lengths", source=Source.CLOSED_FORM) as each:
        for lines, wanted in {  # chains, draws, whether each is assumed, too short, runs
            "": [4, 1000, True, True, False, 1000],
            "chains = 7": [7, 1000, False, True, False, 850],
            "iterations = 34\nthin = 3": [4, 12, True, False, False, 1000],
            "draws = 47": [4, 11, True, False, True, 1000],
            "draws = 90000\niterations = 30000": [3, 30000, True, False, False, 150],
            "chains = 4\niterations = 2000\nthin = 3\ndraws = 2664": [
                4,
                666,
                False,
                False,
                False,
                1000,
            ],
            "chains = 21\niterations = 20": [21, 20, False, False, True, 1000],
        }.items():
            design = outlook("[sampling]", lines).design
            each.equal(lines, [*astuple(design), design.too_short, design.runs], wanted)

        def at(threshold, *lines):
            return studies.estimand("b", f"success = [{rule(0.6)}, {rule(threshold)}]", *lines)

        other, counted = studies.estimand("a", id="other"), "[parameters]\ncount = 7"
        for tables, ess in (
            ([], settling_ess(1.01, 3, 10)),
            ([counted, "criteria.rhat_max = 1.002", other, at(0.9)], settling_ess(1.002, 3, 9)),
            (
                [other, studies.estimand("b", "criteria.rhat_max = 1.003")],
                settling_ess(1.003, 3, 12),
            ),
            (["[criteria]\nrhat_max = false"], 2 * 400),
            ([counted, "criteria.ess_tail_min = 1700", other], 2 * 1700),
            (["[criteria]\nmcse_ratio_max = 0.01"], settling_ess(1.01, 3, 10)),
            (["[criteria]\nmcse_ratio_max = 0.013", other], 2 / 0.013**2),
            ([other, at(0.99)], resolving_ess(0.99)),
            ([at(0.003)], resolving_ess(0.003)),
            ([at(0.999, "criteria.decision = false")], settling_ess(1.01, 3, 11)),
        ):
            each.equal(
                tables,
                ample_draws(outlook("[sampling]\nchains = 3", *tables)),
                two_digits_up(3 * ess / 3),
            )

        own = [
            "",
            "sampling.thin = 2",
            "criteria.ess_bulk_min = 9",
            "parameters.count = 2",
            "prior = 'x'",
        ]
        blocks = (f"[[models]]\nid = '{id}'\n{line}" for id, line in zip("abcde", own, strict=True))
        plan = studies.plan("[sampling]\niterations = 50", *blocks)
        found = outlooks([plan.for_model(id) for id in "abcde"])
        each.equal("Models", [one.models for one in found], [["a", "e"], ["b"], ["c"], ["d"]])


@family.oq(9, "PLN-05")
def test_rates_resolutions_and_warnings(record, monkeypatch):
    """The rates of failure, the resolution of each rule, and when a plan is warned of.

    Objective: a run's rate counts each parameter and estimand under its own limits; a warning is
    given from half of the runs on, and where a whole side of a threshold can't be resolved.
    Input: 1,000 runs of 2 × 30 draws, simulated again here, under plans on either side of each.
    """
    size = "[sampling]\nchains = 2\niterations = 30\n[parameters]\ncount = 3"
    keys = ("rhat_max", "ess_bulk_min", "ess_tail_min", "mcse_ratio_max")
    off = "\n".join(["[criteria]", *(f"{key} = false" for key in keys)])
    runs = {rho: repeated(1000, 2, 30, rho) for rho in (0, 0.5, 0.9)}
    rhat, bulk, _, ratio = measured(runs[0.5])
    with record.each("Rates and resolutions", source=Source.CLOSED_FORM, rel=1e-9) as each:
        found = outlook(
            size,
            "criteria.rhat_max = 1.2",
            off.replace("bulk_min = false", "bulk_min = 9"),
            studies.estimand(
                "a",
                "criteria.mcse_ratio_max = 0.3",
                f"success = [{rule(0.8)}, {rule(0.3)}]",
                id="a",
            ),
            studies.estimand(
                "a",
                "criteria.ess_bulk_min = 11",
                f"success = {rule(0.8, 'tolerance = 0.02')}",
                id="b",
            ),
            studies.estimand(
                "a", "criteria.mcse_ratio_max = 0.3", f"success = {rule(0.8)}", id="c"
            ),
        )
        passing = 1
        for fails, number in (
            ((rhat > 1.2) | (bulk < 9), 3),
            ((ratio > 0.3) | (bulk < 9), 2),
            (bulk < 11, 1),
        ):
            test = stats.binomtest(int(fails.sum()), 1000)
            passing *= (1 - np.array([test.statistic, *test.proportion_ci()])) ** number
        each.equal("A run", astuple(found.run_rate(0.5, 3)), 1 - passing)
        shared = [(0.8, 0.008, ["a", "c"]), (0.3, 0.012, ["a"]), (0.8, 0.02, ["b"])]
        for resolution, (threshold, tolerance, names) in zip(
            found.resolutions, shared, strict=True
        ):
            each.equal("Estimands, runs", [resolution.estimands, resolution.runs], [names, 100])
            for one, (rho, x) in zip(resolution.by_autocorrelation, runs.items(), strict=True):
                sizes = cq.ess(1.0 * (x[..., :100] < special.ndtri(threshold)), "mean")
                sizes = np.where(np.isnan(sizes), cq.ess(x[..., :100], "tail"), sizes)
                lower, median, upper = np.nanquantile(sizes, [0.25, 0.5, 0.75])
                reach = Z * math.sqrt(threshold * (1 - threshold) / median)
                unresolved = [max(0, threshold - reach), min(1, threshold + reach)]
                draws = math.ceil(30 * ess_for_half_width(threshold, tolerance) / median)
                each.equal(
                    threshold, astuple(one), [rho, median, [lower, upper], unresolved, draws]
                )

        with monkeypatch.context() as patch:  # so that these runs stand for three times as many
            patch.setattr("chainqual.assessment.simulation.chains.MOST_DRAWS_IN_RUN", 60)
            rules = studies.estimand("a", f"success = [{rule(0.8)}, {rule(0.99999)}]")
            scaled = outlook(size.replace("30", "90"), rules).resolutions
            x = runs[0][..., :100]
            sizes = cq.ess(1.0 * (x < special.ndtri(0.8)), "mean"), cq.ess(x, "tail")
            observed = [resolution.by_autocorrelation[0].ess for resolution in scaled]
            each.equal("Scaled", observed, 3 * np.median(sizes, axis=1))

    def warned(*tables):
        return " ".join(warnings([outlook(size, *tables)]))

    with record.each("Warnings", source=Source.CLOSED_FORM) as each:
        record.step(
            "Half of the runs of 3 parameters fail if 1 − ∛0.5 = 20.6% of the parameters do."
        )
        for rho, words in ((0, "even with independent"), (0.5, "only if")):
            ordered = np.sort(cq.ess(runs[rho]))
            for failing in (206, 207):
                limit = ordered[failing - 1 : failing + 1].mean()
                said = warned(f"criteria.ess_bulk_min = {limit}", off)
                each.equal(f"{failing} of 1,000 fail at {rho}", words in said, failing == 207)
            length = two_digits_up(max(12, 3 * 2 * limit / 2))
            each.contains("Basis", said, "planned")
            each.equal(said, holds(said, [2, 30, 3, 100 * (1 - 0.793**3), length]), True)
        for threshold, words in (
            (0.6, []),
            (0.88, ["0.5", "above"]),
            (0.02, ["independent", "below"]),
        ):
            said = warned(off, studies.estimand("a", f"success = {rule(threshold)}"))
            each.equal(threshold, re.findall(r"0\.5|independent|above|below", said), words)
        each.equal(said, holds(said, [0.02, two_digits_up(3 * resolving_ess(0.02) / 2)]), True)
        blocks = "[[models]]\nid = 'a'\n[[models]]\nid = 'b'\nsampling.iterations = 11"
        plan = studies.plan(size, off, blocks)
        said = warnings(outlooks([plan.for_model(id) for id in "ab"]))
        each.equal("Of a study", [re.findall("“(.)”|assessed", text) for text in said], [["b", ""]])
