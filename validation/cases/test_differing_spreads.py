"""Differing spreads.

Chains with one centre but different spreads have equal means, so bulk R-hat passes them. Folding
replaces each draw by its distance from the median, which turns spread into location.
"""

from math import sqrt

import numpy as np

import chainqual as cq

from .. import comparison as c
from .. import r
from ..evidence import Family, Source
from ..working import show_folded

family = Family("SPR", position=30)


@family.oq(1, "DIA-01", "DIA-03")
def test_narrow_and_wide(record):
    """A narrow chain and a wide one.

    Objective: bulk R-hat takes its least value while folded R-hat is large, and the larger is
    the one reported.
    Input: the chains −1, 1, −4, 4, −2, 2, −3, 3 and −5, 5, −8, 8, −6, 6, −7, 7.
    """
    x = np.array([[-1, 1, -4, 4, -2, 2, -3, 3], [-5, 5, -8, 8, -6, 6, -7, 7]])
    record.step("Each half-chain of 4 is symmetric about 0, and so are its normal scores.")
    record.step("So B = 0 on either scale, and split and bulk R-hat are both √(3/4).")
    record.step("The median is 0, so folding takes absolute values.")
    show_folded(record, x)

    unfolded = c.observed([c.SPLIT, c.BULK], x)
    record.close(
        "Split and bulk R-hat", unfolded, sqrt(3 / 4), rel=1e-14, source=Source.CLOSED_FORM
    )
    c.against_reference(record, "Folded R-hat", [c.FOLDED], x)
    folded = c.FOLDED.define(x)
    record.close("R-hat by default", cq.rhat(x), folded, rel=c.TOLERANCE, source=Source.REFERENCE)


@family.oq(2, "DIA-01", "DIA-03")
def test_one_narrow_chain(record):
    """One chain of four has a third of the standard deviation.

    Objective: the forms without folding pass the limit of 1.01, and the reported R-hat fails it.
    Input: 4 chains of 1,000 standard normal draws, the fourth divided by 3.
    """
    x = r.draws("narrow")
    record.figure("Chain 4 is narrow and holds few of the extreme ranks", x)
    c.against_posterior(record, [c.RANK, c.BULK, c.FOLDED], "narrow")
    c.against_reference(record, "All five forms", c.RHATS, x)
    unfolded = c.observed([c.CLASSIC, c.SPLIT, c.BULK], x)
    record.at_most("Classic, split and bulk R-hat", unfolded, 1.01, source=Source.KNOWN_TRUTH)
    record.at_least("R-hat by default", cq.rhat(x), 1.05, source=Source.KNOWN_TRUTH)
