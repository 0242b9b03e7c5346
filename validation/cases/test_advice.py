"""Advice and notes.

They decide nothing, but they must follow from the evidence.
"""

import math
import re

import mpmath
import numpy as np

import chainqual as cq
from chainqual.criteria.base.chance import chance_explains_rhat, ess_that_settles
from chainqual.findings import Kind
from chainqual.quantities.quantity import Quantity

from .. import inputs, studies
from ..evidence import Family, Source
from ..studies import estimand, finding, healthy, plan

family = Family("ADV", position=560)
SPEC, TRUTH = Source.SPECIFICATION, Source.KNOWN_TRUTH


def planted_faults():
    """For each fault, its draws and words that the advice must hold."""
    last = np.array([[0], [0], [0], [1]])
    repeated, transient, stuck = healthy(), healthy(draws=1000), healthy(draws=1000)
    repeated[3] = repeated[0]
    transient[:, :10] += 30 * 0.75 ** np.arange(10)
    stuck[1, 300:450] = stuck[1, 300]
    return {
        "Duplicated chain": (repeated, "distinct seed"),
        "Leftover warm-up": (transient, "Drop more warm-up"),
        "Stuck chain": (stuck, "smaller steps"),
        "Two modes": (healthy() + 8 * last, "is steady"),
        "Drift": (healthy() + np.linspace(0, 1, 500), "still drifting"),
        "Unequal spread": (healthy() * (1 + last), "more than slow mixing explains"),
        "Slow mixing": (inputs.ar1(1, (4, 500), 0.95), "longer: about"),
        "Constant": (np.ones((4, 500)), "fixed by design"),
    }


@family.oq(1, "CRI-08")
def test_advice_fits_the_fault(record):
    """Each fault gets its own remedy.

    Objective: the advice names the remedy for the fault that was planted.
    Input: normal draws with one fault at a time.
    """
    for name, (x, words) in planted_faults().items():
        record.contains(name, " ".join(cq.assess({"a": x}).advice), words, source=TRUTH)


@family.pq(2, "CRI-08")
def test_planned_steps_come_first(record):
    """The plan's own steps come first, and a sound run gets none.

    Objective: advice follows the plan's steps, and only when a criterion is not met.
    Input: the non-centred and the centred meta-analysis, under a plan with one step.
    """
    with_step = plan('[if_not_met]\nsteps = ["Call the statistician."]')
    sound, divergent = (
        cq.assess(studies.DATA / name, with_step).to_dict()["advice"]
        for name in ("stan_healthy", "stan_divergent")
    )
    record.equal("Sound run", sound, [], source=SPEC)
    record.equal("First step", divergent[0], "Call the statistician.", source=SPEC)
    record.contains("Second step", divergent[1], "acceptance", "now 0.8", "reparam", source=TRUTH)


@family.pq(3, "CRI-08")
def test_the_advised_length_is_enough(record):
    """A run of the advised length meets the criteria.

    Objective: "run longer" says by how much, and the amount is right.
    Input: ten runs of 4 × 500 AR(0.8) draws (ESS near 220), each repeated at the advised length.
    """
    lengths, met = [], 0
    for seed in range(10):
        advice = cq.assess({"a": inputs.ar1(seed, (4, 500), 0.8)}).advice[-1]
        lengths.append(int(re.search(r"about ([\d,]+) draws", advice)[1].replace(",", "")))
        met += cq.assess({"a": inputs.ar1(100 + seed, (4, lengths[-1]), 0.8)}).status == "met"
    record.step("An ESS of 400 needs 400 × (1 + 0.8)/(1 − 0.8)/4 = 900 draws per chain.")
    record.between("Median advised length", np.median(lengths), 900, 4 * 900, source=TRUTH)
    record.at_least("Longer runs that are met", met, 8, source=TRUTH)


@family.oq(4, "CRI-08", "CRI-01")
def test_marginal_rhat(record):
    """An R-hat that chance can explain is called marginal, and is still not met.

    Objective: chance is the explanation only if ESS is adequate yet low enough to give that
    R-hat, in a run with that many quantities.
    Input: R-hat 1.012 in 4 chains of 20 quantities, at several ESS; then simulated runs.
    """
    needed = ess_that_settles(1.012, 4, 20)
    chi_squared = needed * (1.012**2 - 1) / 8 * 7
    record.step(f"At an ESS of {needed:.1f}, χ² = 7 × (1.012² − 1) × ESS/8 = {chi_squared:.3f}.")
    beyond = float(mpmath.gammainc(3.5, chi_squared / 2, regularized=True))
    record.close("P(χ² beyond that), 7 df", beyond, 0.05 / 40, rel=1e-9, source=Source.CLOSED_FORM)

    def explained(bulk, tail):
        statistics = {"rhat": 1.012, "ess_bulk": bulk, "ess_tail": tail}
        return chance_explains_rhat(Quantity("a", Kind.PARAMETER, 4, 500, statistics), 20)

    pairs = [
        (399, 900),
        (900, 399),
        (400, 400),
        (needed, 9000),
        (needed + 1, 9000),
        (math.nan, 500),
    ]
    observed = [explained(*pair) for pair in pairs]
    record.equal(
        "Marginal, by ESS", observed, [False, False, True, True, False, False], source=SPEC
    )
    result = cq.assess({"a": inputs.ar1(1, (4, 1000, 60), 0.72)})
    failed = [f for f in studies.findings(result, "rhat") if f.failed]
    record.at_least("Healthy: marginal of 60", sum(f.marginal for f in failed), 1, source=TRUTH)
    record.equal("Healthy: status", result.status, "not met", source=SPEC)
    wider = finding(cq.assess({"a": healthy() * np.array([[1], [1], [1], [1.6]])}), "rhat")
    record.equal(
        "A wider chain: status, marginal",
        [wider.status, wider.marginal],
        ["not met", False],
        source=TRUTH,
    )


@family.oq(5, "SUP-03")
def test_heavy_tail_note(record):
    """A tail too heavy for the mean is noted, and decides nothing.

    Objective: a number needed to treat is noted, and the risk difference behind it is not.
    Input: a normal risk difference whose interval includes 0, and its reciprocal.
    """
    draws = {"difference": 0.05 + 0.04 * healthy(draws=1000)}
    result = cq.assess(draws, plan(estimand("1 / difference", id="nnt")))
    record.contains("Note", studies.note(result, "heavy tail"), "of “nnt” has", source=TRUTH)
    record.equal("Status", result.status, "met", source=SPEC)
