import pytest

import chainqual as cq
from validation.studies import DEMO_DRAWS, healthy, plan, run


@pytest.fixture(scope="module")
def draws():
    """CmdStan 2.39.0, NUTS, 4 chains of 2,000 iterations thinned by 3, seed 1963."""
    return cq.read_draws(DEMO_DRAWS)


@pytest.mark.parametrize(
    ("planned", "deviating"),
    [
        ("software = 'cmdstan'\nversion = '2.39'\nalgorithm = 'nuts'", []),
        ("software = 'CmdStan 2.39.0'\nseeds = [1963, 1963, 1963, 1963]", []),
        ("software = 'CmdStan 2.3'", ["software"]),
        ("software = 'JAGS'\nversion = '2.39.1'", ["software", "version"]),
        ("seeds = [1963, 1964, 1965, 1966]", ["seeds"]),
        ("iterations = 2000", []),
        ("iterations = 4000\nthin = 3", ["iterations"]),
        ("chains = 3\niterations = 2000\nthin = 3", ["chains"]),
        ("draws = 4000", ["draws"]),
        ("settings = { max_depth = 10, adapt_engaged = true, metric = 'dense_e' }", ["metric"]),
    ],
)
def test_what_counts_as_a_deviation(draws, planned, deviating):
    result = cq.assess(draws, plan("[sampling]", planned))
    assert [setting.name for setting in result.deviations] == deviating


@pytest.mark.parametrize(("kept", "deviates"), [(666, False), (667, False), (665, True)])
def test_a_sampler_may_round_its_thinned_draws_either_way(kept, deviates):
    planned = plan("[sampling]\niterations = 2000\nthin = 3")
    assert bool(cq.assess({"a": healthy(draws=kept)}, planned).deviations) == deviates


def test_a_reason_for_an_unknown_setting_is_refused(draws):
    with pytest.raises(cq.PlanError, match='Did you mean "warmup"'):
        cq.assess(draws, None, run("deviations.warm_up = 'x'"))


def test_a_signed_fingerprint_needs_its_plan(draws):
    with pytest.raises(cq.PlanError, match="no plan is given"):
        cq.assess(draws, None, run("plan_fingerprint = 'abc'"))


@pytest.mark.parametrize(
    ("declared", "warmup", "agrees"),
    [
        ("iterations = 1000\nthin = 1", None, True),
        ("iterations = 999\nthin = 1", None, True),
        ("iterations = 3001\nthin = 3", None, True),
        ("iterations = 5000", None, True),
        ("iterations = 500\nthin = 1", 500, True),
        ("iterations = 1000\nthin = 1", 100, True),
        ("iterations = 5000\nthin = 1", None, False),
        ("iterations = 1000\nthin = 2", None, False),
        ("iterations = 500", None, False),
        ("iterations = 500", 100, False),
    ],
)
def test_declared_iterations_must_explain_the_rows(declared, warmup, agrees):
    fit, record = cq.read_draws(healthy(draws=1000), warmup=warmup), run("[sampling]", declared)
    if agrees:
        settings = {s.name: s for s in cq.assess(fit, None, record).settings}
        assert settings["iterations"].origin == "declared"
    else:
        with pytest.raises(cq.PlanError, match='"iterations" is declared as'):
            cq.assess(fit, None, record)


@pytest.mark.parametrize(("seeds", "noted"), [([1, 1, 2, 3], True), ([1, 2, 3, 4], False)])
def test_a_repeated_seed_in_the_run_record_is_noted(seeds, noted):
    result = cq.assess({"a": healthy()}, None, run(f"sampling.seeds = {seeds}"))
    assert any("same seed" in note.text for note in result.notes) == noted
