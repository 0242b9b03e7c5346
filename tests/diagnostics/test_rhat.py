import numpy as np
import pytest
from hypothesis import given
from scipy import stats

from chainqual import diagnostics as d

from .samples import halves, sample, samples

CONTINUOUS = ("independent", "slow", "unmixed", "heavy")


def scores(x):
    return stats.norm.ppf((stats.rankdata(x).reshape(x.shape) - 0.375) / (x.size + 0.25))


def components(x):
    n = x.shape[1]
    within, between = x.var(axis=1, ddof=1).mean(), n * x.mean(axis=1).var(ddof=1)
    return within, between, (n - 1) / n * within + between / n


def forms(x):
    folded = abs(x - np.median(x))
    return {"split": halves(x), "bulk": scores(halves(x)), "folded": scores(halves(folded))}


@given(samples(min_draws=8, min_chains=2, kinds=(*CONTINUOUS, "tied")))
def test_rhat_follows_its_definition(x):
    expected = {}
    for method, chains in {"classic": x, **forms(x)}.items():
        within, _, pooled = components(chains)
        expected[method] = np.sqrt(pooled / within)
    expected["rank"] = max(expected["bulk"], expected["folded"])
    assert {method: d.rhat(x, method) for method in expected} == pytest.approx(expected, 1e-12)
    assert d.rhat(x) == d.rhat(x, "rank")


def test_variance_components_of_two_short_chains():
    parts = d.variance_components([[1, 2, 3, 4], [3, 4, 5, 6]])
    expected = {"within": 5 / 3, "between": 8, "pooled": 3.25, "ratio": 1.95}
    assert vars(parts) == pytest.approx(expected)


@pytest.mark.parametrize("draws", [4, 40, 41])
def test_the_worked_calculation_shows_each_step(draws):
    x = np.asfortranarray(sample("heavy", draws=draws))
    worked = d.worked_rhat(x)
    assert worked.median == np.median(x)
    for method, chains in forms(x).items():
        form = getattr(worked, method)
        assert form.means == pytest.approx(chains.mean(axis=1).tolist())
        assert form.variances == pytest.approx(chains.var(axis=1, ddof=1).tolist())
        assert (form.within, form.between, form.pooled) == pytest.approx(components(chains))
        assert (form.n, form.rhat) == (draws // 2, d.rhat(x, method))


@pytest.mark.parametrize("x", [[[1, 2, 3]], [[1, 2, np.inf, 4, 5]]])
def test_a_worked_calculation_of_unusable_draws_has_no_numbers(x):
    worked = d.worked_rhat(x)
    for form in (worked.split, worked.bulk, worked.folded):
        assert np.isnan([*form.means, *form.variances, form.within, form.rhat]).all()
