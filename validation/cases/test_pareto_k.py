"""Pareto k.

The shape k of a generalised Pareto distribution fitted to the heavier tail. A tail of shape k has
moments below order 1/k only, so a large k warns that the mean and its MCSE cannot be trusted.
"""

from math import nan

import numpy as np

from chainqual import diagnostics

from .. import inputs, r
from ..comparison import TOLERANCE, Statistic, sweep
from ..evidence import Family, Source

family = Family("PAR", position=220)
PARETO_K = Statistic("pareto_khat", "Pareto k", lambda x: diagnostics.pareto_khat(x))


@family.oq(1, "SUP-03")
def test_agreement(record):
    """Agreement with posterior.

    Objective: k equals posterior's to ten digits. Where ties defeat the fit, posterior gives an
    infinite k or none; here it is NaN, so that a bounded quantity is not called heavy-tailed.
    Input: the stored inputs of 12 draws a chain or more.
    """
    names = [name for name in r.names() if name != "11 draws"]
    fitted = [name for name in names if np.isfinite(r.value(name, PARETO_K.key))]
    sweep(record, "Pareto k", [PARETO_K], fitted)
    tied = [name for name in names if name not in fitted]
    values = [PARETO_K.observe(r.draws(name)) for name in tied]
    record.close(f"Ties ({', '.join(tied)})", values, nan, source=Source.SPECIFICATION)


@family.pq(2, "SUP-03")
def test_known_shapes(record):
    """Tails of known shape.

    Objective: on average, k is within 0.1 of the true shape, in either tail.
    Input: 100 runs of 4 chains of 1,000 independent draws from each distribution.
    """
    shape = (4, 1000, 100)
    pareto = inputs.uniform(1, shape) ** -0.5
    tails = {
        "Exponential": (inputs.exponential(2, shape), 0),
        "Pareto of index 2": (pareto, 0.5),
        "The same, negated": (-pareto, 0.5),
        "Cauchy": (inputs.cauchy(3, shape), 1),
    }
    for what, (x, k) in tails.items():
        record.close(what, PARETO_K.observe(x).mean(), k, abs=0.1, source=Source.KNOWN_TRUTH)


@family.oq(3, "SUP-03", "DIA-09")
def test_variables_together(record):
    """Many variables at once.

    Objective: each has the k that it has alone, also when the fit is made in pieces.
    Input: 40 copies of the stored Cauchy draws; 225 normal draws beside their signs.
    """
    copies = np.dstack([r.draws("Cauchy")] * 40)
    posterior = {"rel": TOLERANCE, "source": Source.POSTERIOR}
    record.close("Copies", PARETO_K.observe(copies), r.value("Cauchy", PARETO_K.key), **posterior)
    x, expected = r.draws("225 draws"), [r.value("225 draws", PARETO_K.key), nan]
    record.close("Draws, signs", PARETO_K.observe(np.dstack([x, x > 0])), expected, **posterior)
