"""What must not matter.

A result may depend neither on the unit or origin of the draws, nor on how they are stored, nor on
what else is computed with them. "Every diagnostic" is each form of R-hat, ESS and MCSE, E-BFMI
and the supplementary diagnostics.
"""

import os
from math import nan

import numpy as np

import chainqual as cq
from chainqual import diagnostics
from chainqual.diagnostics.blocks import map_blocks

from .. import comparison as c
from .. import inputs, r
from ..evidence import Family, Source

family = Family("INV", position=110)
SAME = {"rel": c.TOLERANCE, "source": Source.INVARIANCE}
IDENTICAL = {"source": Source.INVARIANCE}
# An odd number of draws has one middle draw, so there is no tie for the fold's rounding to break.
DRAWS = inputs.on_grid(inputs.ar1(1, (3, 201), 0.5), bits=20)


def with_unit(x):
    row = diagnostics.summarise(x)
    columns = ["mean", "sd", "median", "q2.5", "q97.5", "mcse_mean", "mcse_sd"]
    return np.array([*c.observed(c.EVERY_MCSE, x), *(row[name] for name in columns)])


def everything(x):
    table = np.array(list(diagnostics.summarise(x).values()), dtype=float)
    plotted = [*diagnostics.autocorrelation(x, [2])[0], *diagnostics.ranks(x)[:, -1]]
    return np.concatenate([c.every_diagnostic(x), table, diagnostics.quantile(x, [0.1]), plotted])


def mixed_variables(shape):
    """Variables that take different paths through the calculation, side by side."""
    x = inputs.normal(2, shape)
    x[..., 1::9] = inputs.ar1(3, x[..., 1::9].shape, 0.95)
    x[..., 2::9] = x[..., 2::9].round()
    x[..., 3::9] = x[..., 3::9] > 1
    x[..., 4::9] = 7
    x[0, 5, 5::9] = nan
    x[0, :, 6::9] += 5
    x[..., 7::9] *= 1e200
    x[..., 8::9] = np.resize([0.1, 0.7], (shape[1], 1))
    return x


@family.oq(1, "DIA-09")
def test_scale(record):
    """Very small and very large units.

    Objective: squares neither vanish nor overflow. R-hat and ESS stay as they were, and the
    summaries and MCSEs scale with the draws.
    Input: 3 AR(0.5) chains of 201 draws, times 10⁻³⁰⁰, 10⁻²⁰ and 10³⁰⁰; then shifted so that the
    smallest, or the largest, is 0.
    """
    for name, scale in {"10⁻³⁰⁰": 1e-300, "10⁻²⁰": 1e-20, "10³⁰⁰": 1e300}.items():
        x = DRAWS * scale
        record.close(f"{name}: values without a unit", c.unitless(x), c.unitless(DRAWS), **SAME)
        record.close(f"{name}: values with one", with_unit(x) / scale, with_unit(DRAWS), **SAME)
    one_sided = np.dstack([DRAWS - DRAWS.min(), DRAWS - DRAWS.max()])
    for name, scale in {"10⁻³⁰⁰": [1e-300, 1e300], "10³⁰⁰": [1e300, 1e-300]}.items():
        what = f"Split R-hat from 0 up, times {name}, beside the reverse"
        record.close(what, c.SPLIT.observe(one_sided * scale), c.SPLIT.observe(DRAWS), **SAME)


@family.oq(2, "DIA-09")
def test_offset(record):
    """A large offset.

    Objective: no digit is lost to cancellation where the mean is 10⁹ times the SD.
    Input: the same draws plus or minus 10⁹; they are multiples of 2⁻²⁰, so the sums are exact.
    """
    expected = c.every_diagnostic(DRAWS)
    for name, offset in {"Plus": 1e9, "Minus": -1e9}.items():
        x = DRAWS + offset
        record.close(f"{name} 10⁹: every diagnostic", c.every_diagnostic(x), expected, **SAME)
    row = diagnostics.summarise(DRAWS + 1e9)
    record.close("SD", row["sd"], DRAWS.std(ddof=1), **SAME)
    record.close("Mean", row["mean"], DRAWS.mean() + 1e9, rel=2.3e-16, source=Source.INVARIANCE)


@family.oq(3, "DIA-09")
def test_types_and_layouts(record):
    """Number types and memory layouts.

    Objective: draws are read as double precision however they are stored, and are never changed.
    Input: 3 chains of 50 draws of 2 variables, stored in each of the ways named.
    """
    x = inputs.on_grid(inputs.normal(4, (3, 50, 2)), bits=10)
    counts = inputs.integers(5, x.shape, 256)
    forms = {
        "Boolean": [x > 0],
        "Integers of 8 and 64 bits": [counts.astype(np.uint8), counts.astype(np.int64)],
        "Single precision and big-endian": [x.astype("f4"), x.astype(">f8")],
        "Lists, objects and an empty mask": [x.tolist(), x.astype(object), np.ma.array(x)],
        "Column-major, strided and reversed": [
            np.asfortranarray(x),
            np.repeat(x, 2, axis=1)[:, ::2],
            x[:, ::-1],
        ],
    }
    for what, stored in forms.items():
        expected = [everything(np.array(each, dtype=float, order="C")) for each in stored]
        record.close(what, [everything(each) for each in stored], expected, **IDENTICAL)

    largest = np.full((1, 1), np.finfo(np.longdouble).max)
    with np.errstate(over="raise"):
        read = map_blocks(np.copy, largest).tolist()
    record.equal("The largest extended number", read, [[float(largest[0, 0])]], **IDENTICAL)

    single = x[..., 0].copy()
    everything(single)
    diagnostics.worked_rhat(single)
    record.close("The draws afterwards", single, x[..., 0], source=Source.INPUT)


@family.oq(4, "DIA-09")
def test_variables_together(record):
    """Variables of every kind in one array.

    Objective: each has the values that it has alone, in its own place, and one variable alone
    gives a plain number.
    Input: 4 chains of 100 draws of a 3 × 3 matrix, whose elements are independent, slow, tied,
    0/1, constant, incomplete, unmixed, huge and alternating.
    """
    x = mixed_variables((4, 100, 9))
    alone = np.stack([everything(x[..., i]) for i in range(9)], axis=-1).reshape(-1, 3, 3)
    record.close("Every statistic", everything(x.reshape(4, 100, 3, 3)), alone, **SAME)
    specified = {"source": Source.SPECIFICATION}
    record.equal("Type of one R-hat", type(cq.rhat(x[..., 0])).__name__, "float", **specified)
    types = {str(values.dtype) for values in (c.every_diagnostic(x), with_unit(x))}
    record.equal("Type of the arrays, undefined values included", types, {"float64"}, **specified)
    shapes = [cq.rhat(x[..., :count]).shape for count in (1, 0)]
    record.equal("Shape for arrays of 1 and 0 variables", shapes, [[1], [0]], **specified)


@family.oq(5, "DIA-09")
def test_blocks_and_threads(record, monkeypatch):
    """Many variables, on one thread and on several.

    Objective: large arrays are worked through in blocks, which changes no value or position.
    Input: 4 chains of 100 draws of 2,700 variables of the same nine kinds; then 300 copies each
    of two stored inputs of 4 × 1,000.
    """
    x = mixed_variables((4, 100, 2700))
    tables = {}
    for threads in ("1", "3"):
        monkeypatch.setenv("CHAINQUAL_THREADS", threads)
        tables[threads] = np.vstack([*diagnostics.summarise(x).values(), cq.rhat(x), cq.geweke(x)])
    record.close("Three threads against one", tables["3"], tables["1"], **IDENTICAL)
    monkeypatch.setenv("CHAINQUAL_THREADS", "")
    some = x[..., ::97]
    apart = np.vstack([*diagnostics.summarise(some).values(), cq.rhat(some), cq.geweke(some)])
    record.close("Every 97th variable without the others", tables["3"][:, ::97], apart, **SAME)

    names = ["independent", "autocorrelated"]
    copies = np.tile(np.stack([r.draws(name) for name in names], axis=-1), 300)
    expected = np.tile([r.value(name, "ess_bulk") for name in names], 300)
    record.close(
        "Bulk ESS of the copies", cq.ess(copies), expected, rel=c.TOLERANCE, source=Source.POSTERIOR
    )


@family.oq(6, "DIA-09")
def test_long_chains(record):
    """Very long chains.

    Objective: ranks and sums stay exact for a variable of 600,000 draws.
    Input: 2 chains of 300,000 draws, in which every half-chain is the same normal draws.
    """
    half = inputs.normal(6, (1, 150_000))
    values = c.observed([c.RANK, c.BULK, c.FOLDED, c.SPLIT], np.tile(half, (2, 2)))
    expected = (1 - 1 / 150_000) ** 0.5
    record.close("The four split forms", values, expected, rel=1e-14, source=Source.CLOSED_FORM)


@family.oq(7, "DIA-09")
def test_default_threads(record, monkeypatch):
    """No number of threads is set.

    Objective: the result is the same whether or not the system says how many CPUs may be used.
    Input: the 3 AR(0.5) chains.
    """
    monkeypatch.delenv("CHAINQUAL_THREADS", raising=False)
    values = [cq.rhat(DRAWS)]
    monkeypatch.setattr(os, "process_cpu_count", lambda: None)
    values.append(cq.rhat(DRAWS))
    record.close("R-hat", values, c.RANK.define(DRAWS), rel=c.TOLERANCE, source=Source.REFERENCE)
