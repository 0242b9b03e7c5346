"""Failures that older forms of R-hat miss.

Splitting, ranking and folding each reveal a failure that the form before it passes.
"""

import numpy as np

import chainqual as cq

from .. import comparison as c
from .. import inputs
from ..evidence import Family, Source

family = Family("OLD", position=60)
TRUTH = {"source": Source.KNOWN_TRUTH}
FOURTH_CHAIN = np.array([0, 0, 0, 1])


@family.oq(1, "DIA-03")
def test_drift(record):
    """A drift that only splitting reveals.

    Objective: chains that drift together have equal means, so classic R-hat passes them.
    Input: 4 chains of 1,000 standard normal draws, each with a trend from −1 to 1 added.
    """
    x = inputs.normal(1, (4, 1000)) + np.linspace(-1, 1, 1000)
    record.figure("All four chains rise together", x)
    c.against_reference(record, "All five forms", c.RHATS, x)
    record.at_most("Classic R-hat", cq.rhat(x, method="classic"), 1.01, **TRUTH)
    record.at_least("Split R-hat", cq.rhat(x, method="split"), 1.05, **TRUTH)
    record.at_least("R-hat by default", cq.rhat(x), 1.05, **TRUTH)


@family.oq(2, "DIA-03")
def test_heavy_tails(record):
    """A shift under heavy tails that only ranks reveal.

    Objective: a few huge draws inflate W and hide the shift from every form on the raw scale.
    Input: 4 chains of 1,000 standard Cauchy draws, with 2 added to the fourth.
    """
    x = inputs.cauchy(2, (4, 1000)) + 2 * FOURTH_CHAIN[:, None]
    record.figure("The traces hide the shift of chain 4; its ranks show it", x)
    c.against_reference(record, "All five forms", c.RHATS, x)
    record.at_most("Classic and split R-hat", c.observed([c.CLASSIC, c.SPLIT], x), 1.01, **TRUTH)
    record.at_least("Bulk R-hat", cq.rhat(x, method="bulk"), 1.03, **TRUTH)
    record.at_least("R-hat by default", cq.rhat(x), 1.03, **TRUTH)


@family.pq(3, "DIA-02", "DIA-03")
def test_published_failures(record):
    """The two failures with which Vehtari et al. (2021) motivate the method.

    Objective: over repeated runs, split R-hat passes both failures, while rank R-hat tells each
    from its healthy counterpart at the limit of 1.01.
    Input: 200 runs of 4 AR(0.3) chains of 1,000 draws in each scenario. The Cauchy chains are
    ratios of two normal ones.
    """
    normal, divisor = inputs.ar1(3, (4, 1000, 200), 0.3), inputs.ar1(4, (4, 1000, 200), 0.3)
    fourth = FOURTH_CHAIN[:, None, None]
    scenarios = {
        "Normal, healthy": normal,
        "Cauchy, healthy": normal / divisor,
        "Normal, one chain with a third of the variance": normal / np.sqrt(1 + 2 * fourth),
        "Cauchy, one chain shifted by 2": normal / divisor + 2 * fourth,
    }
    split, rank = (
        [np.mean(cq.rhat(x, method=method) > 1.01) for x in scenarios.values()]
        for method in ("split", "rank")
    )
    record.table(
        "Share of runs above 1.01",
        ["Scenario", "Split R-hat", "Rank R-hat"],
        zip(scenarios, split, rank, strict=True),
    )
    record.at_most("Healthy runs flagged by rank R-hat", rank[:2], 0.01, **TRUTH)
    record.at_least("Failures flagged by rank R-hat", rank[2:], 0.99, **TRUTH)
    record.at_most("Failures flagged by split R-hat", split[2:], 0.05, **TRUTH)
