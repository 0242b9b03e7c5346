"""Equal chains.

Chains that agree must give an R-hat near 1. For chains of n draws, W is the mean of their
variances, B is n times the variance of their means, and V = (n − 1)/n × W + B/n.
"""

from math import sqrt

import numpy as np

import chainqual as cq

from .. import comparison as c
from .. import inputs, r
from ..evidence import Family, Source
from ..working import show_bulk

family = Family("EQU", position=10)
EXACT = {"rel": 1e-14, "source": Source.CLOSED_FORM}


@family.oq(1, "DIA-01", "DIA-02")
def test_two_identical_chains(record):
    """Two identical chains of four draws.

    Objective: every form of R-hat follows from arithmetic that can be checked on a calculator.
    Input: the chain 1, 3, 2, 4, twice.
    """
    x = np.array([[1, 3, 2, 4], [1, 3, 2, 4]])
    record.step("Whole chains: both have mean 5/2 and variance 5/3, so W = 5/3 and B = 0.")
    record.step("V = 3/4 × 5/3 = 5/4, so V/W = 3/4 and classic R-hat = √(3/4).")
    record.step("Half-chains: the means are 2, 3, 2, 3 and each variance is 2, so B = 2/3, W = 2.")
    record.step("V = 1/2 × 2 + 1/3 = 4/3, so split R-hat = √(2/3).")
    record.step(
        "Every half-chain has one draw 1/2 from the median and one 3/2 from it, so after folding "
        "B = 0 and folded R-hat = √(1/2)."
    )
    show_bulk(record, x)

    parts = cq.variance_components(x)
    components = [parts.within, parts.between, parts.pooled, parts.ratio]
    record.close("W, B, V and V/W", components, [5 / 3, 0, 5 / 4, 3 / 4], **EXACT)
    record.close("Classic R-hat", cq.rhat(x, method="classic"), sqrt(3 / 4), **EXACT)
    record.close("Split R-hat", cq.rhat(x, method="split"), sqrt(2 / 3), **EXACT)
    record.close("Folded R-hat", cq.rhat(x, method="folded"), sqrt(1 / 2), **EXACT)
    c.against_reference(record, "Bulk R-hat", [c.BULK], x)
    c.against_reference(record, "Rank R-hat, the larger of bulk and folded", [c.RANK], x)


@family.oq(2, "DIA-01", "DIA-02")
def test_independent_chains(record):
    """Four independent chains from one distribution.

    Objective: at a realistic size, R-hat agrees with two independent sources and is near 1.
    Input: 4 chains of 1,000 independent standard normal draws.
    """
    x = r.draws("independent")
    record.figure("The chains overlap, and each has its share of every rank", x)
    c.against_posterior(record, c.RHATS, "independent")
    c.against_reference(record, "All five forms", c.RHATS, x)
    record.between("R-hat by default", cq.rhat(x), 0.999, 1.01, source=Source.KNOWN_TRUTH)


@family.oq(3, "DIA-02")
def test_exactly_one(record):
    """B = W gives exactly 1.

    Objective: no correction or rounding moves R-hat off 1 when the two variances are equal.
    Input: the chains 0, 2, 3, 3 and 1, 3, 4, 4.
    """
    x = np.array([[0, 2, 3, 3], [1, 3, 4, 4]])
    record.step("Each chain has variance 6/3, so W = 2. The means are 2 and 3, so B = 4 × 1/2 = 2.")
    record.step("V = 3/4 × 2 + 2/4 = 2 = W.")
    parts = cq.variance_components(x)
    record.close("W, B and V", [parts.within, parts.between, parts.pooled], 2, **EXACT)
    record.close("Classic R-hat", cq.rhat(x, method="classic"), 1, source=Source.CLOSED_FORM)


@family.oq(4, "DIA-02")
def test_below_one(record):
    """A value below 1 is reported as it is.

    Objective: with B = 0, R-hat takes its least value, √((n − 1)/n), and is not raised to 1.
    Input: 4 chains of 1,000 draws, in which every half-chain is the same 500 normal draws.
    """
    x = np.tile(inputs.normal(1, (1, 500)), (4, 2))
    record.close("Classic R-hat, n = 1,000", c.CLASSIC.observe(x), sqrt(999 / 1000), **EXACT)
    split_forms = c.observed([c.RANK, c.BULK, c.FOLDED, c.SPLIT], x)
    record.close("The four split forms, n = 500", split_forms, sqrt(499 / 500), **EXACT)
