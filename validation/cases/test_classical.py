"""Gelman–Rubin and Geweke.

These supplementary diagnostics equal those of R's coda package, without its automatic burn-in.
Each departure from coda has its own case.
"""

from math import comb, inf, nan, sqrt

import numpy as np

import chainqual as cq

from .. import inputs, r, reference
from ..comparison import TOLERANCE, Statistic, sweep
from ..evidence import Family, Source

family = Family("GRG", position=200)
ESTIMATE = Statistic("gelman_rubin", "Gelman–Rubin", lambda x: cq.gelman_rubin(x).estimate)
UPPER = Statistic("gelman_rubin_upper", "Upper limit", lambda x: cq.gelman_rubin(x).upper)
GEWEKE = Statistic("geweke", "Geweke z", lambda x: cq.geweke(x))
REFERENCE = {"rel": TOLERANCE, "source": Source.REFERENCE}
CODA = {"rel": 1e-8, "source": Source.CODA}
SPECIFIED = {"source": Source.SPECIFICATION}


def gelman_rubin(x):
    result = cq.gelman_rubin(x)
    return [result.estimate, result.upper]


def stored_except(*departures):
    return [name for name in r.names() if name not in departures]


@family.oq(1, "SUP-01")
def test_worked_example(record):
    """The corrected Gelman–Rubin statistic, step by step.

    Objective: the estimate and its upper limit equal their definitions, also where the chains'
    variances are equal and the F distribution has infinite degrees of freedom.
    Input: the chains 1, 3, 2, 4 and 5, 7, 6, 8; then with a third chain, 2, 4, 3, 5.
    """
    x = np.array([[1, 3, 2, 4], [5, 7, 6, 8]])
    record.step("W = 5/3 and B = 32, so V = 3/4 × W + 3/8 × B = 53/4 and V/W = 7.95.")
    record.step("The variances are equal, so Var(V) = (3/8)² × 2B² = 288.")
    record.step("d = 2V²/288 = 2809/2304, so (d + 3)/(d + 1) = 9721/5113.")
    record.step("The estimate is √(7.95 × 9721/5113).")
    estimate, upper = gelman_rubin(x)
    exact = sqrt(7.95 * 9721 / 5113)
    record.close("Estimate", estimate, exact, rel=1e-14, source=Source.CLOSED_FORM)
    record.close("Upper limit", upper, reference.gelman_rubin(x)[1], **REFERENCE)
    x = np.vstack([x, x[0] + 1])
    record.close("Three chains: both", gelman_rubin(x), reference.gelman_rubin(x), **REFERENCE)


@family.oq(2, "SUP-01")
def test_agreement(record):
    """Agreement with coda and with the reference implementation.

    Objective: both diagnostics equal coda's to eight digits, and their definitions to ten.
    Input: the stored inputs, but for those of the departures below; 4 AR(0.9) chains of 1,000.
    """
    sweep(record, "Gelman–Rubin", [ESTIMATE], r.names(), **CODA)
    sweep(record, "Upper limit", [UPPER], stored_except("226 draws"), **CODA)
    sweep(record, "Geweke z", [GEWEKE], stored_except("11 draws", "straight lines"), **CODA)
    x = r.draws("autocorrelated")
    record.close("Estimate and limit", gelman_rubin(x), reference.gelman_rubin(x), **REFERENCE)
    record.close("Geweke z", cq.geweke(x), [reference.geweke(chain) for chain in x], **REFERENCE)


@family.oq(3, "SUP-01")
def test_offset(record):
    """Departure from coda: a large offset.

    Objective: adding a constant leaves Gelman–Rubin as it was, while coda's value changes.
    Input: 4 AR(0.9) chains of 1,000 draws, plus 10⁹, which rounds them to about seven places.
    """
    x = r.draws("autocorrelated") + 1e9
    plain, offset = (
        [r.value(name, statistic.key) for statistic in (ESTIMATE, UPPER)]
        for name in ("autocorrelated", "autocorrelated + 1e9")
    )
    record.step(f"The offset turns coda's {plain[0]:.4f} into {offset[0]:.4f}.")
    record.close("Against coda without the offset", gelman_rubin(x), plain, **CODA)
    record.close("Estimate and limit", gelman_rubin(x), reference.gelman_rubin(x), **REFERENCE)


@family.oq(4, "SUP-01")
def test_f_quantile(record):
    """Departure from coda: the F quantile.

    Objective: the upper limit is exact where R approximates the F distribution, as it does for
    very large degrees of freedom. There coda agrees only to five digits or so.
    Input: 2 normal chains of 113 draws whose variances happen to be almost equal.
    """
    x, of_coda = r.draws("226 draws"), r.value("226 draws", UPPER.key)
    record.close("Upper limit", UPPER.observe(x), reference.gelman_rubin(x)[1], **REFERENCE)
    record.close("Against coda", UPPER.observe(x), of_coda, rel=1e-5, source=Source.CODA)


@family.oq(5, "SUP-01")
def test_linear_windows(record):
    """Departure from coda: windows on a straight line.

    Objective: Geweke's z is finite, where coda sets the spectral density to zero.
    Input: 2 chains of 200 draws, one rising and one falling by a constant step.
    """
    x, of_coda = r.draws("straight lines"), r.value("straight lines", "geweke")
    record.table("Geweke z in coda", ["Chain 1", "Chain 2"], [of_coda])
    record.close("Geweke z", cq.geweke(x), [reference.geweke(chain) for chain in x], **REFERENCE)


@family.oq(6, "SUP-01")
def test_tiny_scale(record):
    """Departure from coda: a tiny scale.

    Objective: Geweke's z does not depend on the unit, where coda sets the spectral density to zero.
    Input: 4 AR(0.9) chains of 1,000 draws, times 10⁻²⁰.
    """
    of_coda = r.value("autocorrelated * 1e-20", "geweke")
    record.table("Geweke z in coda", [f"Chain {i}" for i in range(1, 5)], [of_coda])
    z = cq.geweke(r.draws("autocorrelated") * 1e-20)
    record.close(
        "Against coda on the original scale", z, r.value("autocorrelated", "geweke"), **CODA
    )


@family.oq(7, "SUP-01", "DIA-08")
def test_degenerate_chains(record):
    """Single, identical, frozen and short chains.

    Objective: only a constant window has a spectral density of zero, and what is undefined is NaN.
    Input: normal chains of 100 draws, copied, cut short, or frozen in whole or in part.
    """
    x = inputs.normal(1, (2, 100))
    record.close("Gelman–Rubin, one chain", gelman_rubin(x[:1]), nan, **SPECIFIED)
    record.close("Gelman–Rubin, 3 draws", gelman_rubin(x[:, :3]), nan, **SPECIFIED)
    frozen = np.repeat([[0.1], [0.7]], 100, axis=1)
    record.close("Gelman–Rubin, chains frozen apart", gelman_rubin(frozen), inf, **SPECIFIED)
    copies = x[[0, 0]]
    what = "Gelman–Rubin, identical chains"
    record.close(what, gelman_rubin(copies), sqrt(0.99), rel=1e-14, source=Source.CLOSED_FORM)

    parts = np.tile(x[0], (4, 1))
    parts[0, :11] = parts[1, 49:] = parts[2] = parts[3, :11] = 0.1
    parts[3, 49:] = 0.7
    expected = [reference.geweke(chain) for chain in parts]
    record.close("Geweke z, one window frozen", cq.geweke(parts)[:2], expected[:2], **REFERENCE)
    record.equal("Geweke z, both frozen apart", cq.geweke(parts)[3], -inf, **SPECIFIED)
    record.close("Geweke z, whole chain frozen", cq.geweke(parts)[2], nan, **SPECIFIED)
    record.close("Geweke z, 3 draws", cq.geweke(x[:, :3]), nan, **SPECIFIED)


@family.oq(8, "SUP-01")
def test_orders_of_the_autoregression(record):
    """The orders from which Geweke's autoregression is chosen.

    Objective: for a window of n draws they end at 10·log10(n), rounded down, or at n − 1. That last
    order leaves no degrees of freedom, so z is 0. Order 0 serves a window without correlation.
    Input: chains of 200 draws with cycles of 20 and 21, where the later window allows order 20; a
    chain of 81 that opens with 1, −8, 28, …, −8, 1; one of 31 that opens with 1, 0, −1, 0.
    """
    cycles = [np.resize(inputs.normal(period, (period,)), 200) for period in (20, 21)]
    x = cycles + inputs.normal(1, (2, 200)) / 8
    record.close("Cycles", cq.geweke(x), [reference.geweke(chain) for chain in x], **REFERENCE)
    x = inputs.normal(2, (1, 81))
    x[0, :9] = [(-1) ** k * comb(8, k) for k in range(9)]
    record.close("Order n − 1", cq.geweke(x), 0, source=Source.CLOSED_FORM)
    x = x[:, -31:]
    x[0, :4] = 1, 0, -1, 0
    record.close("No correlation at lag 1", cq.geweke(x), reference.geweke(x[0]), **REFERENCE)
