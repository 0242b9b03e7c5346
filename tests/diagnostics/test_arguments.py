import numpy as np
import pytest

from chainqual import DrawsError
from chainqual import diagnostics as d
from chainqual.diagnostics.arguments import checked_chains
from chainqual.diagnostics.blocks import map_blocks

from .samples import EVERYTHING, sample

MASKED = np.ma.masked_greater(sample(), 2)
BAD_DRAWS = [
    (1.5, r"shape \(\), but the axes"),
    ([1.0, 2.0, 3.0], r"shape \(3,\).*single chain"),
    (np.zeros((0, 5)), "no draws"),
    ([[], []], "no draws"),
    (np.zeros((3, 2)), r"more chains \(3\) than draws in each \(2\).*axis order"),
    ([[1, 2, 3], [1, 2]], r"unequal lengths \(3, 2 draws\)"),
    ([[1, 2, 3], 4], r"unequal lengths \(3, 1 draws\)"),
    (np.array([np.ones(5), np.ones(4)], dtype=object), r"\(5, 4 draws\)"),
    ([[[1, 2], [3]], [[1, 2], [3, 4]]], "differ in shape"),
    ([["1", "2"], ["3", "4"]], "real numbers.*str"),
    ([[1, None], [3, 4]], "real numbers.*object"),
    (sample() + 1j, "real numbers.*complex"),
    (MASKED, "masked"),
    (list(MASKED), "masked"),
    (((1, 2, np.ma.masked), (1, 2, 3)), "masked"),
]


@pytest.mark.parametrize(("x", "message"), BAD_DRAWS)
def test_every_function_refuses_bad_draws(x, message):
    for function in [*EVERYTHING.values(), d.summarise, d.worked_rhat]:
        with pytest.raises(DrawsError, match=message):
            function(x)


@pytest.mark.parametrize("function", [d.rhat, d.ess, d.mcse])
@pytest.mark.parametrize("method", ["Bulk", None, ["mean"]])
def test_an_unknown_method_lists_the_known_ones(function, method):
    with pytest.raises(DrawsError, match=r"Unknown method .* from: (rank, bulk|.*sd, quantile)"):
        function(sample(), method)


@pytest.mark.parametrize("function", [d.ess, d.mcse])
@pytest.mark.parametrize("prob", [None, -0.01, 1.01, np.nan, True, "0.5", [0.5]])
def test_a_quantile_needs_a_probability(function, prob):
    with pytest.raises(DrawsError, match="from 0 to 1"):
        function(sample(), "quantile", prob)


def test_a_probability_is_never_ignored():
    with pytest.raises(DrawsError, match="Leave it out for 'tail'"):
        d.ess(sample(), "tail", prob=0.1)
    with pytest.raises(DrawsError, match="prob is 95"):
        d.quantile(sample(), [0.5, 95])


@pytest.mark.parametrize("size", [0, -1, 2.0, True, "5"])
def test_a_batch_size_is_a_positive_whole_number(size):
    with pytest.raises(DrawsError, match="batch_size must be a whole number of at least 1"):
        d.stable_rhat(sample(), size)


@pytest.mark.parametrize(("chains", "largest"), [(1, 25), (2, 50), (4, 50)])
def test_a_batch_size_leaves_two_batches(chains, largest):
    x = sample(chains=chains)
    assert d.stable_rhat(x, np.int64(largest)).estimate > 0
    with pytest.raises(DrawsError, match="fewer than two batches, as a chain has 50 draws"):
        d.stable_rhat(x, largest + 1)


def test_lags_are_not_negative():
    with pytest.raises(DrawsError, match="lags must be a whole number of at least 0"):
        d.autocorrelation(sample(), [-1])


def test_a_worked_calculation_is_of_one_variable():
    with pytest.raises(DrawsError, match="one variable"):
        d.worked_rhat(np.ones((2, 8, 1)))


@pytest.mark.parametrize("kind", [bool, np.uint8, np.int64, np.float32, ">f8", object])
def test_real_numbers_of_any_type_are_read_as_float64(kind):
    x = sample("binary")
    assert map_blocks(np.copy, x.astype(kind)).dtype == np.float64
    assert d.rhat(x.astype(kind), "split") == d.rhat(x, "split")


def test_float64_is_not_copied_and_an_empty_mask_is_harmless():
    x = sample(chains=4, draws=4)
    assert checked_chains(x) is x
    assert np.shares_memory(checked_chains(np.ma.array(x, mask=False)), x)


def test_extended_precision_overflows_in_silence():
    assert map_blocks(np.copy, [[np.finfo(np.longdouble).max]]) > 1e308
