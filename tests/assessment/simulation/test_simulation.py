import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from chainqual.assessment.simulation import chains
from chainqual.assessment.simulation.chains import Design, Fault, Flaw, simulate
from chainqual.assessment.simulation.feasibility import ample_draws
from chainqual.assessment.simulation.operating import (
    Outlook,
    Scenario,
    observed_rate,
    rate_of_any,
)
from validation import studies


@given(st.integers(1, 10**12), st.integers(12, 10**12))
def test_the_work_is_bounded_for_any_plan(number, draws):
    design = Design(number, max(number, draws))
    assert design.runs >= 150
    assert design.runs * design.simulated_chains * design.simulated_draws <= 6_000_000
    assert design.simulated_draws >= max(12, design.simulated_chains)


def test_a_scaled_simulation_has_the_planned_ess():
    runs = [run.statistics for run in simulate(Design(4, 1_000_000), 0.5, 10)]
    assert np.mean([run["ess_bulk"] for run in runs]) == pytest.approx(4e6 / 3, rel=0.05)
    assert np.mean([run["mcse_ratio"] for run in runs]) == pytest.approx((3 / 4e6) ** 0.5, rel=0.05)


def test_scaling_agrees_with_simulating_in_full(monkeypatch):
    def excess(fault):
        runs = simulate(Design(4, 1_000), 0.5, 100, fault)
        return np.mean([run.statistics["rhat"] - 1 for run in runs])

    faults = (None, Fault(Flaw.SHIFT, 1))
    in_full = list(map(excess, faults))
    monkeypatch.setattr(chains, "MOST_DRAWS_IN_RUN", 1_000)
    assert list(map(excess, faults)) == pytest.approx(in_full, rel=0.25)


@given(st.integers(0, 50), st.integers(1, 50))
def test_the_interval_is_scipys_exact_one(hits, misses):
    rate = observed_rate(np.array([True] * hits + [False] * misses))
    assert (rate.lower, rate.upper) == pytest.approx(binomtest(hits, hits + misses).proportion_ci())


@pytest.mark.parametrize("criteria", ["", "rhat_max = false", "rhat_max = 1.1\ness_bulk_min = 700"])
def test_the_suggested_draws_do_make_failure_rare(criteria):
    simulated = Outlook(studies.plan(f"[criteria]\n{criteria}"), Design(4, 50))
    suggested = Design(4, ample_draws(simulated))
    rate = Scenario(simulate(suggested, 0.5, 300)).rate(simulated.limit_sets[0])
    assert rate_of_any([(rate, 10)]).estimate < 0.1
