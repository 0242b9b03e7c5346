import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from chainqual import diagnostics as d

from .samples import DIAGNOSTICS, ERRORS, EVERYTHING, SCALE_FREE, mixture, sample

LEAST_DRAWS = {
    **dict.fromkeys(DIAGNOSTICS, d.MIN_DRAWS_ESS),
    **{name: d.MIN_DRAWS_RHAT for name in DIAGNOSTICS if "rhat" in name or "gelman" in name},
    **dict.fromkeys(["ratio", "ebfmi", "autocorrelation"], 2),
}


@pytest.mark.parametrize("name", EVERYTHING)
def test_one_draw_that_is_not_finite_spoils_its_variable_only(name):
    x = np.repeat(sample(draws=51)[..., None], 4, axis=-1)
    x[2, 25, :3] = np.nan, np.inf, -np.inf
    result = EVERYTHING[name](x)
    assert np.isnan(result[..., :3]).all()
    assert np.isfinite(result[..., 3]).all()


@pytest.mark.parametrize("name", DIAGNOSTICS)
def test_a_constant_has_no_diagnostics(name):
    assert np.isnan(DIAGNOSTICS[name](np.ones((3, 41, 1)) * [0, 0.1, -1e308, 5e-324])).all()


@pytest.mark.parametrize("name", DIAGNOSTICS)
def test_the_shortest_chains(name):
    least = LEAST_DRAWS[name]
    assert np.isfinite(DIAGNOSTICS[name](sample(chains=2, draws=least, seed=3))).all()
    for draws in (1, least - 1):
        assert np.isnan(DIAGNOSTICS[name](sample(chains=min(2, draws), draws=draws))).all()


@pytest.mark.parametrize("name", DIAGNOSTICS)
@pytest.mark.parametrize("draws", [100, 101])
def test_exact_scaling_and_shifting_change_no_bit(name, draws):
    function, x = DIAGNOSTICS[name], np.round(mixture(draws=draws) * 2**16) / 2**16
    expected = function(x)
    for factor, shift in [(2, 0), (1, 1e9), (1, -37.25), (2.0**1000, 0), (2.0**-1000, 0)]:
        unit = factor if name in ERRORS else 1
        assert_array_equal(function(x * factor + shift), expected * unit)


@pytest.mark.parametrize("name", SCALE_FREE)
@pytest.mark.parametrize("factor", [1e-20, 1e300])
def test_scale_does_not_matter(name, factor):
    x = sample("slow", 3, 101)
    assert_allclose(SCALE_FREE[name](x * factor), SCALE_FREE[name](x), rtol=1e-10)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_scale_is_that_of_the_largest_draw_of_either_sign(sign):
    x = sign * sample("binary")
    assert d.rhat(x * 2.0**1023, "split") == d.rhat(x, "split")


def test_chains_stuck_at_different_values_have_infinite_rhat():
    x = np.repeat([[0.1], [0.7], [0.3]], 30, axis=1)
    assert {d.rhat(x, method) for method in ("rank", "bulk", "split", "classic")} == {np.inf}
    corrected = d.gelman_rubin(x)
    assert corrected.estimate == corrected.upper == d.stable_rhat(x).estimate == np.inf


def test_a_distant_chain_costs_the_others_no_digits():
    x = np.array([np.full(50, 1e9), sample()[0] * 1e-6])
    assert d.variance_components(x).within == pytest.approx(x[1].var(ddof=1) / 2, 1e-13, 0)


def test_two_values_half_each_have_no_spread_to_compare():
    x = np.random.default_rng(1).permutation([0.1, 0.7] * 40).reshape(4, 20)
    assert np.isnan([d.rhat(x, "folded"), d.ess(x, "sd"), d.mcse(x, "sd")]).all()
    assert d.rhat(x) == d.rhat(x, "bulk")
    for old, new in [(0.1, 0.7), (0.7, 0.1), (0.1, 0.2), (0.7, 0.6)]:
        uneven = x.copy()
        uneven.flat[np.argmax(x == old)] = new
        assert np.isfinite([d.rhat(uneven, "folded"), d.ess(uneven, "sd")]).all()


@pytest.mark.parametrize("limit", [-2, 0.3, 2])
def test_tail_ess_of_two_values_ignores_their_coding(limit):
    x = sample(draws=200) > limit
    assert [d.ess(x, "tail"), d.ess(~x, "tail")] == pytest.approx([d.ess(x, "mean")] * 2, 1e-12)


def test_one_chain_has_split_statistics_only():
    x = sample(chains=1)
    assert np.isfinite([d.rhat(x), d.ess(x), d.stable_rhat(x).estimate]).all()
    corrected, parts = d.gelman_rubin(x), d.variance_components(x)
    assert np.isnan([d.rhat(x, "classic"), corrected.estimate, corrected.upper, parts.pooled]).all()
