"""Odd lengths.

A chain of odd length is split without its middle draw. That draw takes no rank, but it counts
towards the median about which the draws are folded.
"""

from math import sqrt

import numpy as np

import chainqual as cq

from .. import comparison as c
from .. import r
from ..evidence import Family, Source
from ..working import show_folded

family = Family("ODD", position=50)


@family.oq(1, "DIA-01", "DIA-04")
def test_five_draws(record):
    """Two chains of five draws.

    Objective: the middle draws are left out of the half-chains, but not out of the median.
    Input: the chains 1, 4, 9, 2, 7 and 3, 8, 10, 5, 6.
    """
    x = np.array([[1, 4, 9, 2, 7], [3, 8, 10, 5, 6]])
    record.step("Without 9 and 10, the half-chains are (1, 4), (2, 7), (3, 8) and (5, 6).")
    record.step("Their variances are 4.5, 12.5, 12.5 and 0.5, so W = 7.5.")
    record.step("Their means 2.5, 4.5, 5.5 and 5.5 have variance 2, so B = 4.")
    record.step("V = 1/2 × 7.5 + 4/2 = 5.75, so split R-hat = √(23/30).")
    record.step("The median of all ten draws is 5.5; that of the eight kept would be 4.5.")
    show_folded(record, x)

    split = cq.rhat(x, method="split")
    record.close("Split R-hat", split, sqrt(23 / 30), rel=1e-14, source=Source.CLOSED_FORM)
    c.against_reference(record, "Folded R-hat", [c.FOLDED], x)
    c.against_reference(record, "Rank, bulk and classic R-hat", [c.RANK, c.BULK, c.CLASSIC], x)


@family.oq(2, "DIA-01", "DIA-04")
def test_999_draws(record):
    """Four chains of 999 draws.

    Objective: R-hat and ESS agree with both sources, and the middle draws have no effect on the
    statistics that leave them out.
    Input: 4 AR(0.5) chains of 999 draws; then the same with draw 500 of each set to 1,000.
    """
    x = r.draws("odd")
    record.figure("Healthy chains of odd length", x)
    c.against_posterior(record, [c.BULK, c.FOLDED, c.SPLIT, c.ESS_BULK, c.ESS_TAIL], "odd")
    c.against_reference(record, "All five forms", c.RHATS, x)

    altered = x.copy()
    altered[:, 499] = 1000
    unaffected = [c.SPLIT, c.BULK, c.ESS_BULK, c.ESS_MEAN]
    record.close(
        "Split and bulk R-hat, and bulk and mean ESS, with other middle draws",
        c.observed(unaffected, altered),
        c.observed(unaffected, x),
        rel=1e-13,
        source=Source.INVARIANCE,
    )
