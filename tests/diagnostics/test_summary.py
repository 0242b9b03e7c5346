import csv

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from chainqual import diagnostics as d
from chainqual import read_draws

from .samples import DIAGNOSTICS, mixture, sample


@pytest.mark.parametrize(("chains", "draws"), [(1, 1), (2, 3), (2, 4), (4, 11), (1, 12), (3, 201)])
def test_the_summary_equals_the_single_functions(chains, draws):
    x = mixture(chains, draws)
    x[0, 0, 1], x[..., 2] = np.inf, 0.1
    summary = d.summarise(x)
    for name in (*d.SUMMARY_COLUMNS[5:], "ess_mean"):
        assert_array_equal(summary[name], DIAGNOSTICS[name](x), strict=True)
    for name, prob in {"median": 0.5, "q2.5": 0.025, "q97.5": 0.975}.items():
        assert_array_equal(summary[name], d.quantile(x, prob))


def test_means_and_sds_are_pooled_and_keep_their_digits():
    x = mixture(3, 41)
    summary = d.summarise(x * 1e300)
    assert_allclose(summary["mean"], x.mean(axis=(0, 1)) * 1e300, 1e-12)
    assert_allclose(summary["sd"], x.std(axis=(0, 1), ddof=1) * 1e300, 1e-12)
    constant = d.summarise(np.full((3, 41, 1), 0.1))
    assert (constant["mean"], constant["sd"]) == (0.1, 0)


def test_the_facts_explain_the_statistics():
    order = np.arange(204).reshape(4, 51)
    variables = [order % 3, order * 0, order < 5, order > 6, np.where(order, 1, np.nan)]
    summary = d.summarise(np.stack(variables, axis=-1))
    assert summary["finite"].tolist() == [True, True, True, True, False]
    assert summary["constant"].tolist() == [False, True, False, False, False]
    assert_array_equal(summary["rarer_count"], [np.nan, np.nan, 5, 7, np.nan])
    assert np.isnan([summary[name][-1] for name in d.SUMMARY_COLUMNS]).all()


@pytest.mark.parametrize("draws", [200, 201])
def test_a_capped_ess_is_flagged(draws):
    summary = d.summarise(np.stack([sample(kind, 4, draws) for kind in ("antithetic", "slow")], -1))
    assert summary["ess_capped"].tolist() == [True, False]
    assert summary["ess_bulk"][0] == pytest.approx(800 * np.log10(800))


@pytest.mark.parametrize("case", ["divergent", "label_switching", "matrix_gq", "treedepth"])
def test_real_sampler_output_agrees_with_posterior(corpus, case):
    folder = corpus / f"stan_{case}"
    draws = read_draws(sorted(folder.glob("output*.csv")))
    rows = list(csv.DictReader((folder / "expected.csv").read_text("utf-8").splitlines()))
    summary = d.summarise(np.stack([draws[row["variable"]] for row in rows], axis=-1))
    summary["rhat_basic"] = summary["rhat_split"]
    for name in ("mean", "sd", "rhat", "rhat_basic", "ess_bulk", "ess_tail", "mcse_mean"):
        expected = np.genfromtxt([row[name] or "NA" for row in rows])
        known = np.isfinite(expected)
        assert_allclose(summary[name][known], expected[known], 1e-10, err_msg=name)
