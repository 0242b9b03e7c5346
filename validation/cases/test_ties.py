"""Ties.

Counts, rounded values and rejected proposals repeat. Tied draws share the average of their ranks:
ranking them in order of appearance would make later chains look higher than earlier ones.
"""

import numpy as np

import chainqual as cq
from chainqual import diagnostics

from .. import comparison as c
from .. import r, reference
from ..evidence import Family, Source
from ..working import show_bulk

family = Family("TIE", position=40)


@family.oq(1, "DIA-01", "DIA-04")
def test_three_values(record):
    """Eight draws of three values.

    Objective: tied draws take their average rank, across chains as well as within them.
    Input: the chains 0, 1, 1, 2 and 1, 2, 2, 0.
    """
    x = np.array([[0, 1, 1, 2], [1, 2, 2, 0]])
    record.step("The two 0s fill places 1 and 2, so each has rank 1.5.")
    record.step("The three 1s fill places 3 to 5 (rank 4), and the three 2s 6 to 8 (rank 7).")
    show_bulk(record, x)

    expected = [[1.5, 4, 4, 7], [4, 7, 7, 1.5]]
    record.equal("Ranks", diagnostics.ranks(x), expected, source=Source.CLOSED_FORM)
    c.against_reference(record, "Bulk R-hat", [c.BULK], x)
    c.against_reference(record, "Folded and rank R-hat", [c.FOLDED, c.RANK], x)


@family.oq(2, "DIA-01", "DIA-02", "DIA-04")
def test_counts(record):
    """Four thousand draws of six values.

    Objective: where every draw is tied, healthy chains still give an R-hat near 1.
    Input: 4 chains of 1,000 independent counts from 0 to 5.
    """
    x = r.draws("tied")
    record.figure("Six values give six ranks, which the chains share alike", x)
    expected = reference.ranks(x.tolist())
    record.close("Ranks", diagnostics.ranks(x), expected, source=Source.REFERENCE)
    c.against_posterior(record, [c.RANK, c.BULK, c.FOLDED, c.ESS_BULK], "tied")
    c.against_reference(record, "All five forms", c.RHATS, x)
    record.at_most("R-hat by default", cq.rhat(x), 1.01, source=Source.KNOWN_TRUTH)
