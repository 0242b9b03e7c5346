"""Differences from other software.

A QC programmer who recomputes a number elsewhere will meet these. Each program was run on the
input named and its value stored. Where it differs, this package sides with R's posterior.
"""

from statistics import NormalDist

import numpy as np

import chainqual as cq
from chainqual import diagnostics

from .. import comparison as c
from .. import peers, r, reference
from ..evidence import Family, Source
from ..reference import arithmetic, efficiency, mixing

family = Family("PEER", position=190)
ARVIZ, ARVIZ_STATS, CMDSTAN = map(peers.stored, ["arviz", "arviz-stats", "cmdstan"])
PEER = {"rel": c.TOLERANCE, "source": Source.PEER}
TRUTH = {"source": Source.KNOWN_TRUTH}


@family.oq(1, "DIA-12")
def test_arviz(record):
    """ArviZ and arviz-stats.

    Objective: the folding median and the tail quantiles explain the differences exactly, and the
    difference on short chains is shown.
    Input: 3 chains of 25 draws (R-hat), 3 AR(0.9) chains of 22 (bulk ESS) and 4 of 1,000 (tail).
    """
    odd, short, long = map(r.draws, [peers.ODD, peers.SHORT, "autocorrelated"])
    arviz, arviz_stats = f"ArviZ {ARVIZ['version']}", f"arviz-stats {ARVIZ_STATS['version']}"
    record.table(
        "The same draws in other programs",
        ["Statistic", "Program", "Its value", "This package"],
        [
            ["R-hat, odd length", arviz, ARVIZ["rhat, odd length"], cq.rhat(odd)],
            ["Bulk ESS, short chains", arviz, ARVIZ["bulk ESS, short chains"], cq.ess(short)],
            ["Tail ESS", arviz_stats, ARVIZ_STATS["tail ESS"], cq.ess(long, method="tail")],
        ],
    )
    without_middle = cq.rhat(np.delete(odd, 12, axis=1))
    both = [ARVIZ["rhat, odd length"], CMDSTAN["rhat, odd length"]]
    what = "R-hat without the middle draws is that of ArviZ and of CmdStan"
    record.close(what, [without_middle] * 2, both, **PEER)
    at_11_and_89 = min(cq.ess(long, method="quantile", prob=p) for p in (0.11, 0.89))
    record.close("Tail ESS at 11% and 89%", at_11_and_89, ARVIZ_STATS["tail ESS"], **PEER)
    c.against_posterior(record, [c.RANK], peers.ODD)
    c.against_posterior(record, [c.ESS_BULK], peers.SHORT)


@family.oq(2, "DIA-12")
def test_stansummary(record):
    """CmdStan's stansummary.

    Objective: whole chains explain its MCSE exactly, and its tail ESS overlooks a half-chain
    that never enters the lower tail.
    Input: the parameter tau of the stored CmdStan run with divergences, 4 chains of 800 draws.
    """
    tau = peers.stan_columns("stan_divergent")["tau"]
    record.table(
        "The parameter tau",
        ["Statistic", f"CmdStan {CMDSTAN['version']}", "This package"],
        [
            ["MCSE of the mean", CMDSTAN["MCSE of the mean, tau"], cq.mcse(tau)],
            ["Tail ESS", CMDSTAN["tail ESS, tau"], cq.ess(tau, method="tail")],
        ],
    )
    unsplit = tau.std(ddof=1) / float(efficiency.sample_size(tau.tolist())) ** 0.5
    record.close("MCSE from whole chains", unsplit, CMDSTAN["MCSE of the mean, tau"], **PEER)
    in_tail = (tau <= reference.quantile(tau.ravel(), 0.05)).reshape(8, 400).sum(axis=1)
    what = "Fewest draws of a half-chain in the lower tail"
    record.equal(what, in_tail.min(), 0, source=Source.INPUT)
    upper_only = cq.ess(tau, method="quantile", prob=0.95)
    record.close("ESS of the upper tail alone", upper_only, CMDSTAN["tail ESS, tau"], **PEER)


@family.oq(3, "DIA-12")
def test_diagnose(record):
    """CmdStan's diagnose.

    Objective: four faults for which it reports no problem do not meet the criteria here.
    Input: the healthy CmdStan run with a fault planted in chain 4: one NaN; one parameter frozen;
    a copy of chain 1; an AR(0.95) energy.
    """
    record.table("Last line printed by diagnose", ["Fault", "Line"], CMDSTAN["diagnose"].items())
    runs = peers.damaged_runs()
    energy = runs.pop("low E-BFMI")["energy__"]
    statuses = {
        fault: str(cq.assess(cq.read_draws({"mu": run["mu"], "tau": run["tau"]})).status)
        for fault, run in runs.items()
    }
    expected = {"NaN": "not assessable", "frozen": "not met", "duplicated": "not met"}
    record.equal("Status", statuses, expected, source=Source.SPECIFICATION)
    record.at_most("E-BFMI of chain 4", diagnostics.ebfmi(energy)[3], 0.3, **TRUTH)


@family.oq(4, "DIA-12")
def test_divisor_of_the_scores(record):
    """The divisor of the normal scores.

    Objective: S − 1/4 in place of S + 1/4 changes R-hat by far more than the tolerance of these
    cases, so they tell the two apart.
    Input: 3 AR(0.9) chains of 22 draws.
    """
    x = r.draws(peers.SHORT)
    ranks = reference.ranks(arithmetic.halves(x.tolist()))
    scores = [[NormalDist().inv_cdf((k - 3 / 8) / (x.size - 1 / 4)) for k in row] for row in ranks]
    change = abs(float(mixing.classic(scores)) - cq.rhat(x, method="bulk"))
    record.at_least("Change in bulk R-hat", change, 1e-4, source=Source.REFERENCE)
    c.against_posterior(record, [c.BULK], peers.SHORT)
