"""Advice that works.

Each case reads the advice, does what it says, and sees the finding clear.
"""

import re

import numpy as np

import chainqual as cq
from chainqual.documents.sap import sap_document

from .. import inputs, studies
from ..evidence import Family, Source
from ..studies import estimand, finding, healthy, plan

family = Family("FOL", position=565)
SPEC, TRUTH = Source.SPECIFICATION, Source.KNOWN_TRUTH


def number_in(text, pattern):
    return int(re.search(pattern, text)[1].replace(",", ""))


def advised_length(result):
    return number_in(" ".join(result.advice), r"longer: about ([\d,]+)")


def followed(record, what, before, words, after):
    """The advice holds the words, and the run that follows it meets the criteria."""
    record.contains(f"{what}: advice", " ".join(before.advice), words, source=SPEC)
    observed = [before.status.failed, after.status]
    record.equal(f"{what}: failed, then", observed, [True, "met"], source=TRUTH)


def metropolis(seed, log_density, starts, steps, draws):
    """Random-walk chains. `steps` gives the size of step at each draw, as (chain, draw)."""
    x, chains = np.array(starts, float), np.empty((len(starts), draws))
    jumps = steps * inputs.normal(seed, chains.shape)
    chances = np.log(inputs.uniform(seed + 1, chains.shape))
    for draw in range(draws):
        proposed = x + jumps[:, draw]
        x = np.where(chances[:, draw] < log_density(proposed) - log_density(x), proposed, x)
        chains[:, draw] = x
    return chains


def normal_density(x):
    return -(x**2) / 2


@family.pq(1, "CRI-08")
def test_faults_of_the_sampler(record):
    """The remedies for warm-up, sticking, copies, modes and an unvisited tail.

    Objective: each cures its fault.
    Input: Metropolis and independent chains, each with one fault and then without its cause.
    """
    far = metropolis(1, normal_density, [40, -40, 30, -30], 2.4, 3000)
    before = cq.assess({"a": far})
    rows = number_in(" ".join(before.advice), r"--warmup (\d+)")
    followed(record, "Warm-up", before, "Drop more", cq.assess({"a": far}, warmup=rows))

    steps = np.full((4, 3000), 2.4)
    steps[1, 1000:1400] = 1e6
    stuck, free = (
        cq.assess({"a": metropolis(3, normal_density, [0] * 4, s, 3000)}) for s in (steps, 2.4)
    )
    followed(record, "Stuck", stuck, "smaller steps", free)

    seeded = (np.vstack([healthy(s, 1) for s in seeds]) for seeds in ((1, 1, 2, 3), (1, 2, 3, 4)))
    same, distinct = (cq.assess({"a": x}) for x in seeded)
    followed(record, "One seed", same, "distinct seed", distinct)
    record.equal("One seed: steps", len(same.advice), 1, source=SPEC)

    swapped = np.array([[4], [4], [-4], [-4]])
    pair = np.stack([healthy(1) + swapped, healthy(2) - swapped], axis=-1)
    modes, ordered = cq.assess({"mu": pair}), cq.assess({"mu": np.sort(pair)})
    followed(record, "Labels swap", modes, "constrain their order", ordered)
    record.equal(
        "Labels swap: a longer run", "longer: about" in " ".join(modes.advice), False, source=SPEC
    )

    cut = healthy(5, draws=1000)
    cut[0] = np.where(cut[0] > 1.645, -np.abs(healthy(6, 1, 1000)[0]) % 1.645, cut[0])
    followed(
        record,
        "A tail",
        cq.assess({"a": cut}),
        "longer chains",
        cq.assess({"a": healthy(5, draws=2000)}),
    )


@family.pq(2, "CRI-08")
def test_a_model_that_needs_another_form(record):
    """A very slow sampler is told to reparameterise before it is told to run for ever.

    Objective: that cures it at the same length, as it cures divergences and a low E-BFMI.
    Input: Gibbs sampling of a line whose covariate is far from zero, and then centred; CmdStan's
    runs of a centred meta-analysis and of its non-centred form.
    """
    # A Gibbs sampler of two coefficients with correlation r is AR(r²) in each.
    slow, centred = (cq.assess({"slope": inputs.ar1(1, (4, 2000), r**2)}) for r in (0.9995, 0))
    followed(record, "Correlated coefficients", slow, "Centre the covariates", centred)
    record.contains("The last step", slow.advice[-1], "If that is not enough", source=SPEC)
    divergent, sound = (
        cq.assess(studies.DATA / name) for name in ("stan_divergent", "stan_healthy")
    )
    followed(record, "Divergences", divergent, "non-centred form", sound)
    followed(record, "E-BFMI", divergent, "To raise E-BFMI, reparameterise", sound)


@family.oq(3, "CRI-08")
def test_one_chain(record):
    """One chain is never told to compare its chains.

    Objective: it is told to warm up longer if its halves differ, and to run more.
    Input: a chain whose first half is wider, or higher; then four chains.
    """
    first_half = np.arange(2000) < 1000
    for name, x in {
        "Wider": healthy(1, 1, 2000) * (1 + first_half),
        "Higher": healthy(1, 1, 2000) + first_half,
    }.items():
        before = cq.assess({"a": x})
        record.equal(
            f"{name}: speaks of all chains",
            "all chains" in " ".join(before.advice),
            False,
            source=SPEC,
        )
        followed(record, name, before, "Run at least four chains", cq.assess({"a": healthy()}))


@family.oq(4, "CRI-08")
def test_what_is_not_assessable(record):
    """The remedies for constant, undefined and unassessed quantities.

    Objective: an estimand is not told to use a key that only parameters have.
    Input: an arm that is never best; an indicator that is always 1; a logarithm of negative draws.
    """
    arms = {"p": np.stack([healthy(1) - 20, healthy(2), healthy(3)], axis=-1)}
    best = "p[1] >= max(p[1], p[2], p[3])"
    before, after = (
        cq.assess(arms, plan(estimand(text))) for text in (f"ifelse({best}, 1, 0)", best)
    )
    followed(record, "Never best", before, "make the comparison its whole expression", after)
    record.equal(
        'Never best: offers "constant"', '"constant"' in " ".join(before.advice), False, source=SPEC
    )

    draws = {"a": healthy(), "z": np.ones((4, 500))}
    allowed = cq.assess(draws, plan('[parameters]\nconstant = "z"'))
    followed(record, "Always 1", cq.assess(draws), 'list it under "constant"', allowed)
    logs = [cq.assess({"a": healthy()}, plan(estimand(text))) for text in ("log(a)", "log(abs(a))")]
    followed(record, "Not finite", logs[0], "correct the model or expression", logs[1])
    nothing = cq.assess({"a": healthy()}, plan('[parameters]\nexclude = "*"'))
    followed(record, "Nothing assessed", nothing, "at least one", cq.assess({"a": healthy()}))
    followed(
        record,
        "Short",
        cq.assess({"a": healthy(draws=10)}),
        "Run longer",
        cq.assess({"a": healthy()}),
    )

    unrecorded = cq.assess({"a": healthy()}, plan('[sampling]\nalgorithm = "NUTS"'))
    recorded = studies.with_sampler({"a": healthy()}, divergent=healthy() > 9, energy=healthy(2))
    followed(record, "No record", unrecorded, "together with", cq.assess(recorded, unrecorded.plan))
    off = plan(
        '[sampling]\nalgorithm = "NUTS"\n[criteria]\ndivergences_max = false\nebfmi_min = false'
    )
    followed(record, "None kept", unrecorded, "to false", cq.assess({"a": healthy()}, off))


@family.pq(5, "CRI-08", "CRI-07")
def test_lengths_for_a_decision(record):
    """The advised lengths resolve a decision, or show that it is at its threshold.

    Objective: the first suffices for a clear trial, and the last even at the threshold itself.
    Input: 4 × 300 draws under a rule at 0.998, all on one side; and at a rule's very threshold.
    """
    strict = plan(estimand("a", 'success = { when = "> 0", probability = 0.998 }'))
    before = cq.assess({"a": 6 + healthy(draws=300)}, strict)
    after = cq.assess({"a": 6 + healthy(2, draws=advised_length(before))}, strict)
    followed(record, "Clear", before, "Run longer", after)
    even = plan(estimand("a", 'success = { when = "> 0", probability = 0.5 }'))
    before = cq.assess({"a": healthy(draws=300)}, even)
    draws = max(
        int(n.replace(",", "")) for n in re.findall(r"([\d,]+) draws", " ".join(before.advice))
    )
    outcomes = {
        str(finding(cq.assess({"a": healthy(s, draws=draws)}, even), "decision").status)
        for s in range(5)
    }
    record.equal("At the threshold: five runs", outcomes, {"met"}, source=TRUTH)


@family.pq(6, "CRI-08", "PLN-05")
def test_the_length_in_the_sap_allows_for_the_rules(record):
    """Healthy runs of the length that the SAP appendix names meet its criteria, rules included.

    Objective: a plan that is too short for its rule is warned of.
    Input: 4 × 870 planned draws and a rule at 0.998; then AR(0.5) runs of the length named, with
    true probabilities of 1, 0.999 and 0.996.
    """
    planned = plan(
        "[sampling]\nchains = 4\niterations = 870\n[parameters]\ncount = 1",
        estimand("a", 'success = { when = "> 0", probability = 0.998 }'),
    )
    document, warnings = sap_document(planned)
    record.contains("Warning", " ".join(warnings), "no probability above", "0.998", source=SPEC)
    draws = number_in(document.text, r"conservative length is ([\d,]+) draws")
    results = [
        cq.assess({"a": z + inputs.ar1(9, (4, draws), 0.5)}, planned) for z in (9, 3.09, 2.652)
    ]
    record.equal(f"Runs of {draws:,} draws", [r.status for r in results], ["met"] * 3, source=TRUTH)
