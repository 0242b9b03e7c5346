import math

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import linalg, stats

from chainqual import diagnostics as d

from .samples import sample, samples
from .test_precision import lagged
from .test_rhat import CONTINUOUS, components


@given(samples(min_chains=2, kinds=CONTINUOUS))
def test_gelman_rubin_follows_its_definition(x):
    m, n = x.shape
    (w, b, _), means, variances = components(x), x.mean(axis=1), x.var(axis=1, ddof=1)
    v, var_w = (n - 1) / n * w + (1 + 1 / m) * b / n, variances.var(ddof=1) / m
    covariances = np.cov([variances, means**2, means])[0]
    cross = n / m * (covariances[1] - 2 * means.mean() * covariances[2])
    var_v = (n - 1) ** 2 * var_w + (1 + 1 / m) ** 2 * 2 * b**2 / (m - 1)
    degrees = 2 * v**2 * n**2 / (var_v + 2 * (n - 1) * (1 + 1 / m) * cross)
    f = stats.f.ppf(0.975, m - 1, 2 * w**2 / var_w)
    squares = np.array([v / w, (n - 1) / n + f * (1 + 1 / m) * b / n / w])
    result = d.gelman_rubin(x)
    expected = np.sqrt((degrees + 3) / (degrees + 1) * squares)
    assert [result.estimate, result.upper] == pytest.approx(expected, 1e-9)


def test_gelman_rubin_with_equal_variances_takes_the_limit():
    x = np.arange(8.0) + np.array([[0], [1], [3]])
    nearly = d.gelman_rubin(x * [[1], [1], [1.0001]])
    assert vars(d.gelman_rubin(x)) == pytest.approx(vars(nearly), 1e-3)
    assert d.gelman_rubin([x[0], x[0]]).estimate == pytest.approx(math.sqrt(7 / 8))


def variance_of_mean(window):
    n, r = len(window), lagged(window)
    fits = []
    for order in range(min(n - 1, int(10 * math.log10(n))) + 1):
        phi = linalg.solve_toeplitz(r[:order], r[1 : order + 1]) if order else r[:0]
        noise = r[0] - phi @ r[1 : order + 1]
        fits.append((n * math.log(noise) + 2 * order, order, noise / (1 - phi.sum()) ** 2))
    _, order, density = min(fits)
    return density / (n - order - 1)


@pytest.mark.parametrize("lag", [0, 1, 2, 20, 21])
@pytest.mark.parametrize(("draws", "first", "last"), [(1000, 101, 501), (61, 7, 31), (72, 9, 37)])
def test_geweke_follows_its_definition(lag, draws, first, last):
    x = sample(draws=draws, seed=lag)
    for i in range(lag, draws):
        x[:, i] += 0.9 * x[:, i - lag]
    expected = [
        (early.mean() - late.mean()) / math.sqrt(variance_of_mean(early) + variance_of_mean(late))
        for early, late in zip(x[:, :first], x[:, -last:], strict=True)
    ]
    assert d.geweke(x) == pytest.approx(expected, 1e-10)


def test_geweke_gives_a_constant_window_no_variance():
    chain = sample(draws=100)[0]
    chain[:11] = 0.3
    z = (0.3 - chain[49:].mean()) / math.sqrt(variance_of_mean(chain[49:]))
    assert d.geweke([chain]) == pytest.approx([z], 1e-10)


def batch_variance(x, size):
    return size * x[:, x.shape[1] % size :].reshape(-1, size).mean(axis=1).var(ddof=1)


@given(samples(min_draws=24), st.none() | st.integers(1, 12))
@example(sample("antithetic", draws=120), 10)
@example(sample("slow"), 5)
@example(sample("slow"), 6)
def test_stable_rhat_follows_its_definition(x, batch_size):
    size = batch_size or int(math.sqrt(x.shape[1]))
    kept = x[:, x.shape[1] % size :]
    n, within = kept.shape[1], kept.var(axis=1, ddof=1).mean()
    variance = batch_variance(kept, size)
    if size >= 6 and (lugsail := 2 * variance - batch_variance(kept, size // 3)) > 0:
        variance = lugsail
    result = d.stable_rhat(x, batch_size)
    assert result.estimate == pytest.approx(math.sqrt((n - 1 + variance / within) / n), 1e-12)
    assert result.ess * variance == pytest.approx(kept.size * within, 1e-10)


def test_ebfmi_is_of_each_chain():
    assert d.ebfmi([[1, 2, 3, 4], [10, 12, 10, 12]]).tolist() == [3 / 5, 12 / 4]


def tail_shape(ordered, length):
    """Zhang and Stephens's estimate for the upper tail, with the prior."""
    start = math.floor(len(ordered) - length)
    x = ordered[start : start + math.floor(length)] - ordered[start - 1]
    n, points = len(x), 30 + int(math.sqrt(len(x)))
    steps = 1 - np.sqrt(points / (np.arange(1, points + 1) - 0.5))
    theta = 1 / x[-1] + steps / (3 * x[int(n / 4 + 0.5) - 1])
    k = np.log1p(-np.outer(theta, x)).mean(axis=1)
    likelihood = n * (np.log(-theta / k) - k - 1)
    best = np.average(theta, weights=np.exp(likelihood - likelihood.max()))
    return (np.log1p(-best * x).sum() + 5) / (n + 10)


@given(samples(max_draws=300, kinds=CONTINUOUS))
@example(sample("heavy", 1, 12))
@example(sample("heavy", 1, 225))
@example(sample("heavy", 1, 226))
@example(sample("unmixed", 3, 101))
@example(sample("unmixed", 4, 1500))
def test_pareto_khat_follows_its_definition(x):
    wanted = 3 * x.size / math.sqrt(d.ess(x, "tail")) if x.size > 225 else x.size / 5
    length = max(5, min(math.ceil(wanted), x.size / 2))
    expected = max(tail_shape(np.sort(sign * x, axis=None), length) for sign in (1, -1))
    assert d.pareto_khat(x) == pytest.approx(expected, abs=1e-10)


def test_pareto_khat_passes_over_a_flat_tail_but_not_a_failed_fit():
    x = np.maximum(sample("heavy"), 1)
    assert d.pareto_khat(x) == pytest.approx(tail_shape(np.sort(x, axis=None), 40))
    assert np.isnan(d.pareto_khat(sample("binary")))
    assert np.isnan(d.pareto_khat(np.where(x > 30, x, np.minimum(sample("heavy"), 1))))
