import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import rankdata

from chainqual import diagnostics as d
from chainqual.diagnostics.ordering import _rough_order, possible_ranks, sort_with_places

from .samples import mixture, sample

NEIGHBOURS = st.integers(0, 40).map(lambda steps: 1 + steps * 2.0**-52)
VALUES = st.floats(allow_nan=False, allow_infinity=False) | NEIGHBOURS | st.just(-0.0)


@given(arrays(float, (2, 8, 3), elements=VALUES, fill=st.nothing()))
def test_ranks_are_exact_for_ties_neighbours_and_extremes(x):
    assert_array_equal(d.ranks(x), rankdata(x.reshape(-1, 3), axis=0).reshape(x.shape))


@given(
    arrays(float, (3, 1, 9), elements=VALUES, fill=st.nothing()), arrays(float, 3, elements=VALUES)
)
def test_distances_from_any_centre_are_ranked_exactly(block, centres):
    with np.errstate(all="ignore"):
        expected = rankdata(abs(block - centres[:, None, None]), axis=-1)
        folded = sort_with_places(block).by_distance(centres)
    assert_array_equal(folded.by_rank(possible_ranks(9)), expected)


@pytest.mark.parametrize("draws", [63, 64, 65])
def test_the_rough_order_of_distinct_values_needs_no_repair(draws):
    x = sample(draws=draws)
    assert_array_equal(_rough_order(x), x.argsort())


@pytest.mark.parametrize("neighbours", [2, 3, 12])
def test_a_few_swaps_in_a_long_chain_are_repaired(neighbours):
    x = np.arange(20_000.0)[None]
    x[0, 7 : 7 + neighbours] = 7.5 - np.arange(neighbours) * 2.0**-50
    assert_array_equal(d.ranks(x), rankdata(x, axis=1))


def test_ties_do_not_run_on_into_the_next_variable():
    x = np.array([[[1, 2], [2, 2], [2, 3]]])
    assert d.ranks(x)[0].T.tolist() == [[1, 2.5, 2.5], [1.5, 1.5, 3]]
    assert d.ranks([[7.0]]) == [[1]]


def test_quantiles_are_type_seven():
    x, probs = mixture(3, 33), [0, 0.025, 0.3, 0.5, 1]
    assert_allclose(d.quantile(x, probs), np.quantile(x, probs, axis=(0, 1)), 1e-13, strict=True)
    assert d.quantile(sample(), 0.5) == pytest.approx(np.median(sample()))


def test_a_quantile_between_equal_draws_is_that_draw():
    assert set(d.quantile(np.full((1, 14), 0.1), np.linspace(0, 1, 101))) == {0.1}
