"""Stable R-hat.

Vats and Knudson (2021) replace B by an estimate T from the means of batches of b draws, so that
the statistic varies less and exists for one chain. Its ESS is m·n·W/T for m chains of n draws.
"""

from math import inf, nan, sqrt

import numpy as np

import chainqual as cq

from .. import inputs, r, reference
from ..comparison import TOLERANCE
from ..evidence import Family, Source

family = Family("STB", position=210)
EXACT = {"rel": 1e-14, "source": Source.CLOSED_FORM}
SPECIFIED = {"source": Source.SPECIFICATION}


def stable(x, **options):
    result = cq.stable_rhat(x, **options)
    return [result.estimate, result.ess]


@family.oq(1, "SUP-02")
def test_worked_example(record):
    """One rising chain, step by step.

    Objective: the first draws are dropped to fill whole batches, and T combines two batch sizes
    from b = 6 upwards.
    Input: one chain of 13 draws, 99 and then 1 to 12, with the default b = 3 and with b = 6.
    """
    x = np.array([[99, *range(1, 13)]])
    record.step("With either b the first draw is dropped, so n = 12 and W = 13.")
    record.step("b = 3: the batch means 2, 5, 8, 11 have variance 15, so T = 45.")
    record.step("R-hat = √(11/12 + 45/156) = √(47/39), and ESS = 156/45.")
    record.step("b = 6: T(6) = 6 × 18 = 108 and T(2) = 2 × 14 = 28, so T = 2 × 108 − 28 = 188.")
    record.step("R-hat = √(11/12 + 188/156) = √(331/156), and ESS = 156/188.")
    record.close("R-hat and ESS, b = 3", stable(x), [sqrt(47 / 39), 156 / 45], **EXACT)
    expected = [sqrt(331 / 156), 156 / 188]
    record.close("R-hat and ESS, b = 6", stable(x, batch_size=6), expected, **EXACT)


@family.oq(2, "SUP-02")
def test_definition(record):
    """Agreement with the reference implementation.

    Objective: both values equal their definitions, with remainders, small batches, and the
    fallback to T(b) where the combined estimate is not positive.
    Input: stored inputs of 11 to 1,000 draws a chain, with default and chosen batch sizes; then
    frozen and very short chains.
    """
    groups = {
        "Default batch size": [("autocorrelated", None), ("one chain", None), ("unmixed", None)],
        "Short chains": [(n, None) for n in ("11 draws", "AR(0.2) of 12", "AR(0.2) of 40")],
        "Batches of 1, 5, 6, 7 and 23": [("eight chains", b) for b in (1, 5, 6, 7, 23)],
        "The largest batches allowed": [("one chain", 250), ("226 draws", 113)],
        "Combined estimate negative": [("alternating", 10)],
    }
    for what, runs in groups.items():
        observed = [stable(r.draws(name), batch_size=b) for name, b in runs]
        expected = [reference.stable_rhat(r.draws(name), b) for name, b in runs]
        record.close(what, observed, expected, rel=TOLERANCE, source=Source.REFERENCE)

    frozen = np.repeat([[0.1], [0.7]], 100, axis=1)
    record.close("R-hat of chains frozen apart", stable(frozen)[0], inf, **SPECIFIED)
    x = inputs.normal(1, (2, 4))
    expected = reference.stable_rhat(x)
    record.close("Chains of 4 draws", stable(x), expected, rel=TOLERANCE, source=Source.REFERENCE)
    record.close("Chains of 3 draws", stable(x[:, :3]), nan, **SPECIFIED)


@family.pq(3, "SUP-02", "DIA-11")
def test_known_truth(record):
    """The stable R-hat against known truth.

    Objective: its ESS is near the exact value for AR(1) chains, and chains far apart are revealed.
    Input: 100 runs of 4 AR(0.5) chains of 2,000 draws; then the same with one chain 10 SD higher.
    """
    x = inputs.ar1(2, (4, 2000, 100), 0.5)
    truth = {"source": Source.KNOWN_TRUTH}
    record.close("Median ESS", np.median(stable(x)[1]), 2667, rel=0.1, **truth)
    x[3] += 10
    record.at_least("R-hat with one chain apart", stable(x)[0], 1.1, **truth)


@family.oq(4, "SUP-02")
def test_combined_estimate_of_zero(record):
    """A combined estimate of exactly zero.

    Objective: T(b) is then used alone, so that the ESS is not infinite.
    Input: one chain of 12 draws, four of 4, two of −5 and six of −1, with b = 6.
    """
    x = np.repeat([[4, 4, -5, -1, -1, -1]], 2, axis=1)
    record.step("T(6) = 6 × 2 = 12 and T(2) = 2 × 12 = 24, so 2 × T(6) − T(2) = 0. W = 120/11.")
    expected = [sqrt(11 / 12 + 11 / 120), 120 / 11]
    record.close("R-hat and ESS", stable(x, batch_size=6), expected, **EXACT)
