"""Criteria and the overall status.

A finding is met, not met, not assessable or not applicable, and the run takes the worst.
"""

import math

import numpy as np

import chainqual as cq
from chainqual import formatting

from .. import inputs, reference, studies
from ..evidence import Family, Source
from ..studies import estimand, finding, findings, healthy, plan, statuses

family = Family("CRT", position=500)
SPEC = Source.SPECIFICATION
PARAMETER_CRITERIA = ("rhat", "ess_bulk", "ess_tail")


@family.oq(1, "CRI-01")
def test_values_at_their_limits(record):
    """A value at its limit passes, and the next float64 beyond it fails.

    Objective: unrounded values are compared, in the right direction.
    Input: AR(0.3) chains, with each limit set to the observed value and then one step stricter.
    """
    draws = {"a": inputs.ar1(3, (4, 200), 0.3)}
    keys = {"rhat": "max", "ess_bulk": "min", "ess_tail": "min", "mcse_ratio": "max"}
    first = cq.assess(draws, plan(estimand("a")))
    for criterion, side in keys.items():
        observed = finding(first, criterion, "effect").observed
        stricter = math.nextafter(observed, math.inf if side == "min" else 0)
        outcomes = [
            finding(cq.assess(draws, limited), criterion, "effect").status
            for limit in (observed, stricter)
            for limited in [plan(f"[criteria]\n{criterion}_{side} = {limit!r}", estimand("a"))]
        ]
        record.equal(f"{criterion}: at, beyond", outcomes, ["met", "not met"], source=SPEC)
    x = draws["a"]
    expected = [
        reference.rhat(x),
        reference.ess(x, "bulk"),
        reference.ess(x, "tail"),
        reference.mcse(x, "mean") / x.std(ddof=1),
    ]
    observed = [finding(first, criterion, "effect").observed for criterion in keys]
    record.close("Values compared", observed, expected, rel=1e-10, source=Source.REFERENCE)


@family.oq(2, "CRI-01")
def test_default_and_planned_limits(record):
    """The limits are the defaults, unless the plan sets others.

    Objective: ESS limits grow with the chains; the narrowest scope of a plan wins.
    Input: healthy chains, without a plan and with limits at three levels.
    """

    def limits(result, subject):
        return [f.limit for f in result.findings if f.subject == subject]

    for chains, ess in {2: 400, 4: 400, 5: 500}.items():
        result = cq.assess({"a": healthy(chains=chains, draws=50)}, plan(estimand("a")))
        record.equal(
            f"{chains} chains", limits(result, "effect"), [1.01, ess, ess, 0.05], source=SPEC
        )
    layered = plan(
        "[criteria]\nrhat_max = 1.02\ness_tail_min = false",
        "[parameters]\ncriteria = { rhat_max = 1.05 }",
        estimand("a", "criteria = { ess_bulk_min = 1000 }"),
    )
    result = cq.assess({"a": healthy()}, layered)
    record.equal("Parameter", limits(result, "a"), [1.05, 400, None], source=SPEC)
    record.equal("Estimand", limits(result, "effect"), [1.02, 1000, None, 0.05], source=SPEC)
    record.equal("Switched off", statuses(result, "a")["ess_tail"], "not applicable", source=SPEC)
    said = "R-hat: 1.02 (default 1.01)", "Tail MCMC ESS: switched off", "for parameters: 1.05"
    record.contains("Note", studies.note(result, "criteria"), *said, source=SPEC)


@family.oq(3, "CRI-02", "CRI-01", "DIA-08")
def test_overall_status(record):
    """The run takes the worst of its findings.

    Objective: not met outranks not assessable, which outranks met; NaN never passes.
    Input: a healthy variable, alone and with others that are shifted, constant or hold a NaN.
    """
    shifted, broken = healthy(2) + np.arange(4)[:, None], healthy(3)
    broken[2, 6] = broken[3, 0] = math.nan
    frozen = np.repeat(np.arange(4.0)[:, None], 500, axis=1)
    runs = {
        "Healthy": ({}, "met"),
        "With a NaN": ({"b": broken}, "not assessable"),
        "With a constant": ({"b": np.ones((4, 500))}, "not assessable"),
        "With chains frozen apart": ({"b": frozen}, "not met"),
        "With a NaN and a shift": ({"b": broken, "c": shifted}, "not met"),
    }
    for name, (others, expected) in runs.items():
        record.equal(name, cq.assess({"a": healthy(), **others}).status, expected, source=SPEC)
    reason = finding(cq.assess({"b": broken}), "rhat").reason
    record.contains("Reason for the NaN", reason, "chain 3, draw 7", source=Source.INPUT)
    short = statuses(cq.assess({"a": healthy(draws=11)}), "a")
    record.equal("11 draws: bulk ESS", short["ess_bulk"], "not assessable", source=SPEC)


@family.oq(4, "CRI-02")
def test_too_little_to_judge(record):
    """One chain, or nothing to assess, is not a pass.

    Objective: one chain needs a plan that specifies it, and a run needs one judged quantity.
    Input: healthy draws in one or two chains, and plans that leave nothing to assess.
    """
    single = {"a": healthy(chains=1, draws=2000)}
    runs = {
        "One chain": (single, plan(), "not assessable"),
        "One chain of four planned": (single, plan("[sampling]\nchains = 4"), "not assessable"),
        "One chain as planned": (single, plan("[sampling]\nchains = 1"), "met"),
        "Two chains": ({"a": healthy(chains=2, draws=1000)}, plan(), "met"),
        "All excluded": ({"a": healthy()}, plan('[parameters]\nexclude = "*"'), "not assessable"),
        "All declared constant": (
            {"a": np.ones((4, 500))},
            plan('[parameters]\nconstant = "a"'),
            "not assessable",
        ),
    }
    for name, (draws, planned, expected) in runs.items():
        record.equal(name, cq.assess(draws, planned).status, expected, source=SPEC)


@family.oq(5, "CRI-03")
def test_parameters_pass_while_an_estimand_fails(record):
    """Parameters can pass while a function of them fails.

    Objective: an estimand is assessed on its own draws.
    Input: a and b are standard normal in every chain, with correlation 0.8 in two chains and
    −0.8 in the other two. The estimand is their product, whose mean is that correlation.
    """
    a = healthy(1)
    b = np.array([[0.8], [0.8], [-0.8], [-0.8]]) * a + 0.6 * healthy(2)
    record.figure("The product a·b", a * b)
    result = cq.assess({"a": a, "b": b}, plan(estimand("a * b")))
    rows = {row["variable"]: row["status"] for row in result.rows()}
    expected = {"effect": "not met", "a": "met", "b": "met"}
    record.equal("Statuses", rows, expected, source=Source.KNOWN_TRUTH)
    record.equal("Run", result.status, "not met", source=SPEC)
    observed = finding(result, "rhat", "effect").observed
    record.close(
        "R-hat of a·b", observed, reference.rhat(a * b), rel=1e-10, source=Source.REFERENCE
    )


@family.oq(6, "CRI-03")
def test_excluded_and_constant_parameters(record):
    """Only the plan can take a parameter out of the assessment.

    Objective: exclusions match names, base names and patterns and nothing else; a variable
    declared constant is assessed if it varies, and an estimand always is.
    Input: seven variables, of which those to be excluded would fail.
    """
    failing, one = healthy(2) + np.arange(4)[:, None], np.ones((4, 500))
    draws = {"y[1]": failing, "y[2]": failing, "z[1,1]": failing, "z[2,1]": healthy(3)}
    draws |= {"y_sd": healthy(4), "fixed": one, "free": healthy(5)}
    table = '[parameters]\nexclude = ["y", "z[1, *]", "w", "*X*"]\nconstant = ["fixed", "free"]'
    result = cq.assess(draws, plan(table))
    record.equal("Excluded", result.excluded, ["y[1]", "y[2]", "z[1,1]"], source=SPEC)
    expected = {"z[2,1]": "met", "y_sd": "met", "fixed": "not applicable", "free": "met"}
    record.equal(
        "Assessed", {r["variable"]: r["status"] for r in result.rows()}, expected, source=SPEC
    )
    record.equal("Run", result.status, "met", source=SPEC)
    record.contains(
        "Notes",
        studies.note(result, "plan entry"),
        "lists w and *X* among",
        ", free varied",
        source=SPEC,
    )
    for expression, status in {"y[1]": "not met", "fixed": "not assessable"}.items():
        result = cq.assess(draws, plan(table, estimand(expression, id=expression)))
        record.equal(f"With {expression} as an estimand", result.status, status, source=SPEC)


@family.oq(7, "CRI-04")
def test_divergences(record):
    """Divergences are counted over all chains.

    Objective: one divergence fails a run; they count for nothing with another sampler, and are
    not assessable if a Hamiltonian run's record is missing.
    Input: healthy draws with three divergences in two chains, with none, and with no record.
    """
    variables, energy = {"a": healthy()}, healthy(9)
    divergent = np.zeros((4, 500), bool)
    clean = studies.with_sampler(variables, divergent=divergent.copy(), energy=energy)
    divergent[0, 4] = divergent[3, [0, 499]] = True
    three = studies.with_sampler(variables, divergent=divergent, energy=energy)
    runs = {
        "None": (clean, "", ["met", 0, 0]),
        "Three": (three, "", ["not met", 3, 0]),
        "Three, limit 3": (three, "[criteria]\ndivergences_max = 3", ["met", 3, 3]),
        "Three, limit 2": (three, "[criteria]\ndivergences_max = 2", ["not met", 3, 2]),
        "Switched off": (three, "[criteria]\ndivergences_max = false", ["not applicable", 3, None]),
        "Gibbs": (variables, '[sampling]\nalgorithm = "Gibbs"', ["not applicable", None, 0]),
        "NUTS, no record": (
            variables,
            '[sampling]\nalgorithm = "NUTS"',
            ["not assessable", None, 0],
        ),
    }
    for name, (draws, table, expected) in runs.items():
        found = finding(cq.assess(draws, plan(table)), "divergences")
        record.equal(name, [found.status, found.observed, found.limit], expected, source=SPEC)


@family.oq(8, "CRI-04", "DIA-13")
def test_ebfmi_in_each_chain(record):
    """E-BFMI is judged in each chain, never pooled.

    Objective: one poor chain fails the run, although the pooled value would pass.
    Input: independent energies (E-BFMI near 2) in three chains, AR(0.95) (near 0.1) in chain 2.
    """
    energy = healthy(9)
    energy[1] = inputs.ar1(9, (1, 500), 0.95)
    none = np.zeros((4, 500), bool)
    result = cq.assess(studies.with_sampler({"a": healthy()}, energy=energy, divergent=none))
    found = findings(result, "ebfmi")
    expected = [(f"chain {n}", "not met" if n == 2 else "met", 0.3) for n in (1, 2, 3, 4)]
    record.equal("Chains", [(f.subject, f.status, f.limit) for f in found], expected, source=SPEC)
    values = [f.observed for f in found]
    exact = [reference.ebfmi(chain) for chain in energy]
    record.close("Values", values, exact, rel=1e-12, source=Source.REFERENCE)
    record.equal("Run", result.status, "not met", source=SPEC)
    for name, stored in {
        "energy": {"divergent": none},
        "divergences": {"energy": healthy(9)},
    }.items():
        result = cq.assess(studies.with_sampler({"a": healthy()}, **stored))
        record.equal(f"Run without its {name}", result.status, "not assessable", source=SPEC)


@family.pq(9, "CRI-02", "CRI-04")
def test_real_runs(record):
    """Real runs get the verdict that their known faults call for.

    Objective: the default criteria pass a sound run and fail two unsound ones.
    Input: CmdStan runs of a non-centred meta-analysis, its centred form, and a mixture.
    """
    expected = {
        "stan_healthy": ("met", set()),
        "stan_divergent": ("not met", {"divergences", "ebfmi", "rhat"}),
        "stan_label_switching": ("not met", {"rhat"}),
    }
    for name, outcome in expected.items():
        result = cq.assess(studies.DATA / name)
        failed = {str(f.criterion) for f in result.findings if f.failed}
        observed = result.status, failed & {"divergences", "ebfmi", "rhat"}
        record.equal(name, observed, outcome, source=Source.KNOWN_TRUTH)


@family.oq(10, "DOC-02")
def test_printed_digits(record):
    """A printed value stands on the right side of its limit.

    Objective: rounding never makes a failing value look like a passing one, or the reverse.
    Input: values just beside their limits.
    """
    printed = {
        "1.002": formatting.against(1.00249, 1.01),
        "1.01004": formatting.against(1.01004, 1.01),
        "1.00996": formatting.against(1.00996, 1.01),
        "399.7": formatting.against(399.7, 400, 0),
        "0.97501": formatting.probability(0.975012, 0.975),
        "0.99999": formatting.probability(0.99999, 0.975),
    }
    record.equal("Printed", [*printed.values()], [*printed], source=Source.CLOSED_FORM)


@family.oq(11, "CRI-01", "CRI-05")
def test_blind_spot_checks_decide(record):
    """The further checks are on by default, and each can be switched off.

    Objective: a failure that R-hat and ESS miss fails the run, and is marked for the plots.
    Input: healthy draws in which chain 4 repeats chain 1.
    """
    x = healthy()
    x[3] = x[0]
    result = cq.assess({"a": x}, plan(estimand("a")))
    record.equal(
        "Usual rule", set(statuses(result, "a").values()), {"met"}, source=Source.KNOWN_TRUTH
    )
    record.equal("Run", result.status, "not met", source=SPEC)
    marked = {stretch.chain for detail in result.detailed for stretch in detail.marks}
    record.equal("Chain 4 is marked", 4 in marked, True, source=SPEC)
    result = cq.assess(
        {"a": x}, plan("[criteria]\nduplicate_chains = false\ncoupled_chains = false")
    )
    observed = result.status, finding(result, "duplicate_chains").status
    record.equal("Switched off: run, check", observed, ["met", "not applicable"], source=SPEC)
