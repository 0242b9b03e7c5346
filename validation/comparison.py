"""The statistics that the cases compare, and the ways in which they are compared."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

import chainqual as cq
from chainqual import diagnostics

from . import r, reference
from .evidence import Source

TOLERANCE = 1e-10


class Statistic(NamedTuple):
    """One statistic of one variable: `key` is its name among R's stored values."""

    key: str
    label: str
    observe: Callable
    define: Callable | None = None


def _form(name, method, label):
    observe, define = (partial(getattr(module, name), method=method) for module in (cq, reference))
    return Statistic(f"{name}_{method}", label, observe, define)


def _at_quantile(name, p):
    return Statistic(
        f"{name}_quantile_{p}",
        f"{name.upper()} of the {100 * p:g}% quantile",
        partial(getattr(cq, name), method="quantile", prob=p),
        partial(getattr(reference, name), method="quantile", probability=p),
    )


RHATS = RANK, BULK, FOLDED, SPLIT, CLASSIC = [
    _form("rhat", method, f"{method.capitalize()} R-hat")
    for method in ("rank", "bulk", "folded", "split", "classic")
]
ESSES = ESS_BULK, ESS_TAIL, ESS_MEAN, ESS_SD = [
    _form("ess", "bulk", "Bulk ESS"),
    _form("ess", "tail", "Tail ESS"),
    _form("ess", "mean", "ESS of the mean"),
    _form("ess", "sd", "ESS of the SD"),
]
MCSES = MCSE_MEAN, MCSE_SD = [
    _form("mcse", "mean", "MCSE of the mean"),
    _form("mcse", "sd", "MCSE of the SD"),
]
QUANTILE_ESSES = [_at_quantile("ess", p) for p in (0, 0.025, 0.5, 0.975, 1)]
QUANTILE_MCSES = [_at_quantile("mcse", p) for p in (0, 0.025, 0.5, 0.975, 1)]
EVERY_ESS = [*ESSES, *QUANTILE_ESSES]
EVERY_MCSE = [*MCSES, *QUANTILE_MCSES]


def observed(statistics, x):
    return np.array([statistic.observe(x) for statistic in statistics])


def defined(statistics, x):
    return np.array([statistic.define(x) for statistic in statistics])


def against_reference(record, what, statistics, x):
    """Record one check of several statistics against the reference implementation."""
    values = observed(statistics, x), defined(statistics, x)
    record.close(what, *values, rel=TOLERANCE, source=Source.REFERENCE)


def against_posterior(record, statistics, name):
    """Record a check of each statistic against posterior, on one stored input."""
    for statistic in statistics:
        values = statistic.observe(r.draws(name)), r.value(name, statistic.key)
        record.close(statistic.label, *values, rel=TOLERANCE, source=Source.POSTERIOR)


def sweep(record, what, statistics, names, *, rel=TOLERANCE, source=Source.POSTERIOR):
    """Record one check against R over stored inputs, and name the input that agrees least.

    Where R gives no value the comparison is left to the cases on documented departures.
    """
    inputs, ours, theirs = [], [], []
    for name in names:
        for statistic in statistics:
            expected = np.atleast_1d(r.value(name, statistic.key))
            given = ~np.isnan(expected)
            ours.extend(np.atleast_1d(statistic.observe(r.draws(name)))[given])
            theirs.extend(expected[given])
            inputs.extend([name] * given.sum())
    with np.errstate(all="ignore"):
        share_of_tolerance = np.abs(np.subtract(ours, theirs)) / (rel * np.abs(theirs))
    worst = inputs[np.argmax(np.where(np.equal(ours, theirs), 0, share_of_tolerance))]
    record.close(f"{what} (worst: {worst})", ours, theirs, rel=rel, source=source)


def supplementary(x):
    """Gelman–Rubin, the stable R-hat, Pareto k and each chain's Geweke z, along the first axis."""
    classical, stable = cq.gelman_rubin(x), cq.stable_rhat(x)
    values = [classical.estimate, classical.upper, stable.estimate, stable.ess]
    return np.array([*values, diagnostics.pareto_khat(x), *cq.geweke(x)])


def unitless(x):
    """Every diagnostic that has no unit, along the first axis."""
    others = [cq.variance_components(x).ratio, *diagnostics.ebfmi(x)]
    return np.concatenate([observed([*RHATS, *EVERY_ESS], x), supplementary(x), others])


def every_diagnostic(x):
    return np.concatenate([unitless(x), observed(EVERY_MCSE, x)])
