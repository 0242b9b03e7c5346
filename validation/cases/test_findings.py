"""What a finding states.

The documents and results.json print each finding's subject, criterion, value, limit and reason.
A right status under a wrong name or with a wrong reason would still mislead.
"""

import math
from dataclasses import astuple, replace

import numpy as np

import chainqual as cq
from chainqual.draws import Settings

from .. import inputs, studies
from ..evidence import Family, Source
from ..studies import estimand, finding, healthy, plan

family = Family("FND", position=510)
SPEC = Source.SPECIFICATION
SHORT = {"a": healthy(draws=100)}


def states(record, what, found, expected, *words):
    """Check subject, criterion, status, value, limit, whether marginal, and words of the reason."""
    missing = [word for word in words if word not in found.reason]
    observed = [*astuple(found)[:5], found.marginal, found.stretches, missing]
    record.equal(what, observed, [*expected, False, [], []], source=SPEC)


@family.oq(1, "CRI-01", "CRI-02")
def test_findings_on_the_run(record):
    """Findings on the run as a whole.

    Objective: each names its subject, criterion, status, value and limit, and gives its reason.
    Input: one chain, planned or not; a plan that excludes everything; one with a check off.
    """
    single = {"a": healthy(chains=1, draws=100)}
    for planned, status, words in [(1, "met", "as planned"), (4, "not assessable", "only one")]:
        found = finding(cq.assess(single, plan(f"[sampling]\nchains = {planned}")), "chains")
        states(
            record, f"One chain of {planned}", found, ["run", "chains", status, 1, planned], words
        )
    found = finding(cq.assess(SHORT, plan('[parameters]\nexclude = "*"')), "quantities")
    expected = ["run", "quantities", "not assessable", 0, 1]
    states(record, "Nothing assessed", found, expected, "No quantity")
    found = finding(cq.assess(SHORT, plan("[criteria]\nchain_shape = false")), "chain_shape")
    expected = ["run", "chain_shape", "not applicable", None, None]
    states(record, "Switched off", found, expected, "switches")
    expected = ["run", "chain_shape", "met"]
    observed = astuple(finding(cq.assess(SHORT), "chain_shape"))[:3]
    record.equal("On by default", observed, expected, source=SPEC)


@family.oq(2, "CRI-04")
def test_findings_on_the_sampler(record):
    """The sampler's record.

    Objective: its counts and means are by chain, its findings give their reasons, and E-BFMI is
    held to the plan's limit.
    Input: 2 chains of 4 draws. Their energies are 1, 2, 3, 4 (E-BFMI 3/5) and constant, and the
    first has an infinite step size of either sign.
    """
    last = np.array([[0, 0, 0, 1], [0, 0, 1, 1]], bool)
    draws = studies.with_sampler(
        {"a": healthy(chains=2, draws=4)},
        divergent=last,
        max_depth_hit=~last,
        energy=np.array([[1.0, 2, 3, 4], [1, 1, 1, 1]]),
        step_size=np.array([[math.inf, -math.inf, 1, 1], [2, 2, 2, 2]]),
        acceptance=last / 2,
        tree_depth=last + 3.0,
    )
    result = cq.assess(draws, plan("[criteria]\nebfmi_min = 0.7"))
    keys = ("divergences", "max_treedepth_hits", "step_size", "acceptance", "tree_depth")
    observed = [[chain[key] for key in keys] for chain in result.to_dict()["chains"]]
    expected = [[1, 3, None, 0.125, 3.25], [2, 2, 2, 0.25, 3.5]]
    record.equal(", ".join(keys), observed, expected, source=Source.CLOSED_FORM)
    expected = ["run", "divergences", "not met", 3, 0]
    states(record, "Divergences", finding(result, "divergences"), expected, "3 transitions")
    low, constant = studies.findings(result, "ebfmi")
    record.contains("Low E-BFMI", low.reason, "0.60, below the minimum of 0.7", source=SPEC)
    record.contains("Constant energy", constant.reason, "undefined", source=SPEC)


@family.oq(3, "CRI-04")
def test_hamiltonian_without_a_record(record):
    """A Hamiltonian run whose record was not exported.

    Objective: it is not assessable, whether the files or the run record name the algorithm.
    Input: healthy draws alone, said to come from NUTS, static HMC or Gibbs sampling.
    """
    stated = replace(cq.read_draws(SHORT), settings=Settings(algorithm="NUTS"))
    results = [cq.assess(stated)] + [
        cq.assess(SHORT, None, studies.run(f'sampling.algorithm = "{name}"'))
        for name in ("static HMC", "Gibbs")
    ]
    observed = [finding(result, "divergences").status for result in results]
    expected = ["not assessable", "not assessable", "not applicable"]
    record.equal("NUTS in the files; HMC, Gibbs in the run record", observed, expected, source=SPEC)


@family.oq(4, "CRI-01", "CRI-08")
def test_findings_on_quantities(record):
    """Findings on estimands and parameters.

    Objective: each is named by its kind, and only an R-hat that is not met can be marginal.
    Input: AR(0.5) chains with an ESS above 400, under limits that their R-hat and ESS meet or miss.
    """
    draws = {"a": inputs.ar1(1, (4, 500), 0.5)}
    met = cq.assess(draws, plan(estimand("a")))
    kinds = [(row["variable"], row["kind"]) for row in met.rows()]
    record.equal("Kinds", kinds, [("effect", "estimand"), ("a", "parameter")], source=SPEC)
    missed = cq.assess(draws, plan("[criteria]\nrhat_max = 1.00001\ness_bulk_min = 1e6"))
    marginal = [[f.marginal for f in result.parameters[0].findings] for result in (met, missed)]
    expected = [[False, False, False], [True, False, False]]
    record.equal("Marginal R-hat, bulk and tail ESS: met; missed", marginal, expected, source=SPEC)
    record.contains("Reason", finding(missed, "rhat").reason, "marginal", source=SPEC)


@family.oq(5, "CRI-07")
def test_findings_on_decisions(record):
    """Findings on decisions.

    Objective: each names its estimand, probability and threshold; an undefined or switched-off one
    says so.
    Input: healthy draws and the rule P(x < 100) > 0.5; the same switched off; and with a NaN.
    """
    rule = 'success = { when = "< 100", probability = 0.5 }'
    found = finding(cq.assess(SHORT, plan(estimand("a", rule))), "decision")
    expected = ["effect", "decision", "met", 1, 0.5]
    states(record, "Resolved", found, expected, "P(effect < 100)", "excludes")
    off = cq.assess(SHORT, plan(estimand("a", rule, "criteria = { decision = false }")))
    record.contains("Switched off", finding(off, "decision").reason, "switches", source=SPEC)
    broken = cq.assess({"a": np.where(np.eye(4, 100), math.nan, 0)}, plan(estimand("a", rule)))
    reason = finding(broken, "decision").reason
    record.contains("With a NaN", reason, "P(effect < 100) is undefined", source=SPEC)
    record.equal("Its MCSE is NaN", math.isnan(broken.decisions[0].mcse), True, source=SPEC)


@family.oq(6, "CRI-01")
def test_changed_limits(record):
    """Limits that the plan changes.

    Objective: a limit is called relaxed only if it is looser than the default, or switched off.
    Input: plans that move a maximum and a minimum either way, restore them, or switch them off.
    """
    moved = plan(
        "[criteria]\nrhat_max = 1.02\ness_bulk_min = 500\ness_tail_min = 300",
        "mcse_ratio_max = 0.01\nebfmi_min = false\nstuck_chain = false\ndecision = false",
        "[parameters]\ncriteria = { rhat_max = 1.01, ess_bulk_min = 400 }",
        estimand("a", "criteria = { decision = true }"),
    )
    changes = {
        (c.criterion.key, c.value): (c.looser, c.value is None) for c in moved.limit_changes(4)
    }
    groups = {
        "Relaxed": ([("rhat_max", 1.02), ("ess_tail_min", 300)], (True, False)),
        "Tightened": ([("mcse_ratio_max", 0.01), ("ess_bulk_min", 500)], (False, False)),
        "Restored": (
            [("rhat_max", 1.01), ("ess_bulk_min", 400), ("decision", True)],
            (False, False),
        ),
        "Switched off": ([("ebfmi_min", None), ("stuck_chain", None)], (True, True)),
    }
    for name, (keys, expected) in groups.items():
        observed = [changes[key] for key in keys]
        record.equal(f"{name}: looser, switched off", observed, [expected] * len(keys), source=SPEC)
    with record.refused("An ESS limit of 0", cq.PlanError, "greater than 0"):
        plan("[criteria]\ness_bulk_min = 0")


@family.oq(7, "CRI-03")
def test_what_is_assessed(record, tmp_path):
    """What is assessed, and what is looked at closely.

    Objective: a plan and a run record may be given by their paths; exclusions are noted; the four
    worst parameters get a closer look, if they can be plotted.
    Input: six healthy variables, and an element of a nested array that the plan excludes; then a
    healthy, a constant, a missing and a slowly mixing variable.
    """
    draws = {name: healthy(seed, draws=100) for seed, name in enumerate([*"abcdef", "y[1][2]"])}
    planned, run = tmp_path / "plan.toml", tmp_path / "run.toml"
    planned.write_bytes(f'{studies.HEAD}[parameters]\nexclude = "y"'.encode())
    run.write_bytes(b"format = 1\nblinded = true")
    result = cq.assess(draws, planned, run)
    record.contains("Note", studies.note(result, "scope"), "y[1][2]", source=SPEC)
    record.equal("Blinded by the run record", result.blinded, True, source=SPEC)
    closer = cq.assess(draws, planned).worst_parameters
    record.equal("Parameters looked at closely", len(closer), 4, source=SPEC)

    good, slow = healthy(draws=1000), np.repeat(healthy(1, draws=50), 20, axis=1)
    result = cq.assess({"good": good, "fixed": 0 * good, "gaps": np.nan * good, "slow": slow})
    ranked = [verdict.name for verdict in result.parameters_worst_first]
    record.equal("Worst first", ranked, ["slow", "fixed", "gaps", "good"], source=SPEC)
    plotted = [detail.name for detail in result.worst_parameters]
    record.equal("Looked at closely", plotted, ["slow", "good"], source=SPEC)


@family.oq(8, "RDR-02", "CRI-02")
def test_a_missing_chain_is_not_assessable(record, tmp_path):
    """A chain that was left out.

    Objective: a gap in the files' numbers leaves the run not assessable, and is named.
    Input: three healthy chains, in files numbered 1, 2 and 4.
    """
    for number, chain in zip((1, 2, 4), healthy(), strict=False):
        (tmp_path / f"post{number}.csv").write_text("\n".join(["a", *map(str, chain.tolist())]))
    expected = ["run", "chains", "not assessable", 3, None]
    states(record, "Finding", finding(cq.assess(tmp_path), "chains"), expected, "numbers skip 3")
