"""Shifted means.

Chains that sample different places raise the between-chain variance B, and with it R-hat.
"""

from math import sqrt

import numpy as np

import chainqual as cq

from .. import comparison as c
from .. import r
from ..evidence import Family, Source
from ..working import show_bulk

family = Family("SHF", position=20)
EXACT = {"rel": 1e-14, "source": Source.CLOSED_FORM}


@family.oq(1, "DIA-01", "DIA-03")
def test_two_chains_apart(record):
    """Two short chains that do not overlap.

    Objective: a difference in location enters R-hat through B, as defined.
    Input: the chains 1, 3, 2, 4 and 5, 7, 6, 8.
    """
    x = np.array([[1, 3, 2, 4], [5, 7, 6, 8]])
    record.step("Whole chains: W = 5/3. The means 5/2 and 13/2 have variance 8, so B = 32.")
    record.step("V = 3/4 × 5/3 + 32/4 = 37/4, so V/W = 5.55 and classic R-hat = √5.55.")
    record.step("Half-chains: W = 2. The means 2, 3, 6, 7 have variance 17/3, so B = 34/3.")
    record.step("V = 1/2 × 2 + 17/3 = 20/3, so split R-hat = √(10/3).")
    show_bulk(record, x)

    parts = cq.variance_components(x)
    components = [parts.within, parts.between, parts.pooled, parts.ratio]
    record.close("W, B, V and V/W", components, [5 / 3, 32, 37 / 4, 5.55], **EXACT)
    record.close("Classic R-hat", cq.rhat(x, method="classic"), sqrt(5.55), **EXACT)
    record.close("Split R-hat", cq.rhat(x, method="split"), sqrt(10 / 3), **EXACT)
    c.against_reference(record, "Bulk R-hat", [c.BULK], x)
    c.against_reference(record, "Folded and rank R-hat", [c.FOLDED, c.RANK], x)


@family.oq(2, "DIA-01", "DIA-03")
def test_one_chain_shifted(record):
    """One chain of four lies one standard deviation higher.

    Objective: R-hat reveals the shift. The means 0, 0, 0, 1 have variance 1/4, so it should be
    near √(1 + 1/4) = 1.118 for whole chains.
    Input: 4 chains of 1,000 standard normal draws, with 1 added to the fourth.
    """
    x = r.draws("shifted")
    record.figure("Chain 4 lies higher and holds most of the high ranks", x)
    c.against_posterior(record, c.RHATS, "shifted")
    c.against_reference(record, "All five forms", c.RHATS, x)
    classic = cq.rhat(x, method="classic")
    record.close("Classic R-hat in theory", classic, 1.118, abs=0.03, source=Source.KNOWN_TRUTH)
