"""Summaries and working.

The summary table, and the values behind the appendix's plots and its worked calculation.
"""

from math import nan, sqrt

import numpy as np

import chainqual as cq
from chainqual import diagnostics

from .. import comparison as c
from .. import inputs, r, reference
from ..evidence import Family, Source
from ..reference import arithmetic, mixing

family = Family("SUM", position=90)
EXACT = {"rel": 1e-14, "source": Source.CLOSED_FORM}
REFERENCE = {"rel": c.TOLERANCE, "source": Source.REFERENCE}
SPECIFIED = {"source": Source.SPECIFICATION}
LOCATIONS = ["mean", "sd", "median", "q2.5", "q97.5"]


def column(name, key):
    return c.Statistic(key, name, lambda x: diagnostics.summarise(x)[name])


@family.oq(1, "DIA-07")
def test_mean_sd_and_quantiles(record):
    """The mean, SD and quantiles of the numbers 1 to 10.

    Objective: the SD has divisor S − 1, and quantiles are R's type 7, rounded as in R.
    Input: the chains 1, 4, 9, 2, 7 and 3, 8, 10, 5, 6; then 2 chains of 50 normal draws.
    """
    x = np.array([[1, 4, 9, 2, 7], [3, 8, 10, 5, 6]])
    record.step("The mean is 5.5 and the squared deviations sum to 82.5, so SD = √(82.5/9).")
    record.step("The quantile p stands at place 1 + 9p, which here is also its value.")
    row = cq.summary(x).iloc[0]
    expected = [5.5, sqrt(82.5 / 9), 5.5, 1.225, 9.775]
    record.close("Mean, SD, median, 2.5% and 97.5%", row[LOCATIONS], expected, **EXACT)
    record.close("Quantiles 0 and 1", diagnostics.quantile(x, [0, 1]), [1, 10], **EXACT)
    record.close("Quantile 0.25", diagnostics.quantile(x, 0.25), 3.25, **EXACT)

    probabilities = (np.arange(101) / 100).tolist()
    draws = inputs.normal(1, (2, 50)) / 3
    for kind, y in {"distinct": draws, "tied": draws.round(1)}.items():
        expected = [reference.quantile(y.ravel(), p) for p in probabilities]
        what = f"Every percentile of {kind} draws, to the last bit"
        record.close(
            what, diagnostics.quantile(y, probabilities), expected, source=Source.REFERENCE
        )


@family.oq(2, "DIA-07")
def test_table(record):
    """The summary table on every stored input.

    Objective: each column equals R's value, and the value of the function for that statistic.
    Input: the stored inputs.
    """
    names = [name for name in r.names() if name != "11 draws"]
    keys = ["mean", "sd", "median", "quantile_0.025", "quantile_0.975"]
    c.sweep(
        record, "Mean, SD and quantiles", list(map(column, LOCATIONS, keys, strict=True)), names
    )

    statistics = [*c.RHATS, c.ESS_BULK, c.ESS_TAIL, c.ESS_MEAN, *c.MCSES]
    columns = ["rhat", *(statistic.key for statistic in statistics[1:])]
    tables = [diagnostics.summarise(r.draws(name)) for name in r.names()]
    record.close(
        "R-hat, ESS and MCSE equal the single functions",
        [[table[name] for name in columns] for table in tables],
        [c.observed(statistics, r.draws(name)) for name in r.names()],
        rel=1e-13,
        source=Source.INVARIANCE,
    )
    expected = [*LOCATIONS, *(name for name in columns if name != "ess_mean")]
    record.equal("Columns", list(cq.summary(r.draws("odd")).columns), expected, **SPECIFIED)


@family.oq(3, "DIA-05", "DIA-07")
def test_capped(record):
    """A capped ESS is marked.

    Objective: the table says when the bulk, tail or mean ESS has reached S·log10(S).
    Input: the stored inputs. S leaves out the middle draw of an odd chain.
    """
    names = [name for name in r.names() if name != "11 draws"]
    expected = []
    for name in names:
        chains, draws = r.draws(name).shape
        size = 2 * chains * (draws // 2)
        values = [r.value(name, key) for key in ("ess_bulk", "ess_tail", "ess_mean")]
        expected.append(np.isclose(values, size * np.log10(size), rtol=1e-12).any())
    marked = [diagnostics.summarise(r.draws(name))["ess_capped"] for name in names]
    record.close("Marks (1 is capped)", marked, expected, source=Source.POSTERIOR)
    record.equal("Inputs marked", sum(marked), sum(expected), source=Source.POSTERIOR)


@family.oq(4, "DIA-01")
def test_worked_calculation(record):
    """The worked calculation of R-hat.

    Objective: every intermediate value that the appendix prints equals its definition.
    Input: 3 chains of 25 draws, times 1,000.
    """
    x = 1000 * r.draws("AR(0.9) of 25")
    chains, worked = x.tolist(), diagnostics.worked_rhat(x)
    forms = {
        "Split": (worked.split, arithmetic.halves(chains)),
        "Bulk": (worked.bulk, arithmetic.normal_scores(arithmetic.halves(chains))),
        "Folded": (worked.folded, arithmetic.normal_scores(arithmetic.halves(mixing.fold(chains)))),
    }
    record.close("Median", worked.median, reference.quantile(x.ravel(), 0.5), **REFERENCE)
    for name, (form, halves) in forms.items():
        moments = [*map(arithmetic.mean, halves), *map(arithmetic.variance, halves)]
        record.close(
            f"{name}: half-chain means and variances, n, W, B, V and R-hat",
            [
                *form.means,
                *form.variances,
                form.n,
                form.within,
                form.between,
                form.pooled,
                form.rhat,
            ],
            [*moments, 12, *reference.variance_components(halves), mixing.classic(halves)],
            **REFERENCE,
        )


@family.oq(5, "DIA-05")
def test_autocorrelation(record):
    """The autocorrelation of each chain.

    Objective: the plotted values equal their definition, up to the last lag that a chain has.
    Input: the chain 1, 3, 2, 4; then 2 chains of 400 draws with a cycle of seven.
    """
    x = np.array([[1, 3, 2, 4]])
    record.step("The deviations are −1.5, 0.5, −0.5, 1.5, and their squares sum to 5.")
    record.step("Their products at lags 1, 2 and 3 sum to −1.75, 1.5 and −2.25.")
    observed = diagnostics.autocorrelation(x, range(5))[:, 0]
    record.close("Lags 0 to 4 of 4 draws", observed, [1, -0.35, 0.3, -0.45, np.nan], **EXACT)
    record.close("Lag 0 alone", diagnostics.autocorrelation(x, [0]), [[1]], **EXACT)
    x = r.draws("seasonal")
    expected = [reference.autocorrelation(chain, 100) for chain in x]
    for lags in (5, 100):
        observed = diagnostics.autocorrelation(x, range(lags + 1)).T
        record.close(f"Lags 0 to {lags}", observed, np.array(expected)[:, : lags + 1], **REFERENCE)


@family.oq(6, "DIA-13")
def test_ebfmi(record):
    """E-BFMI.

    Objective: Σ(ΔE)² / Σ(E − Ē)² is computed for each chain, and never pooled.
    Input: the energies 1, 3, 2, 4 and 101, 102, 103, 104, and a constant one; then 4 AR(0.9)
    chains of 1,000.
    """
    record.step("Both chains have Σ(E − Ē)² = 5. Σ(ΔE)² is 4 + 1 + 4 = 9 and 1 + 1 + 1 = 3.")
    energy = np.array([[1, 3, 2, 4], [101, 102, 103, 104], [7, 7, 7, 7]])
    record.close("Short chains", diagnostics.ebfmi(energy), [9 / 5, 3 / 5, nan], **EXACT)
    record.close("The shortest, 1 and 3", diagnostics.ebfmi(energy[:1, :2]), [4 / 2], **EXACT)
    energy = r.draws("autocorrelated")
    expected = [reference.ebfmi(chain) for chain in energy]
    record.close("Long chains", diagnostics.ebfmi(energy), expected, **REFERENCE)
