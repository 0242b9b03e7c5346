"""Effective sample size and Monte Carlo error.

The MCMC ESS of S draws is S/τ, where τ sums the autocorrelations of the half-chains in pairs, for
as long as the pairs are positive (Geyer 1992). The MCSE of a mean is SD/√ESS.
"""

from itertools import accumulate
from math import log10

import numpy as np

import chainqual as cq
from chainqual.diagnostics.geyer import autocorrelation_time

from .. import comparison as c
from .. import inputs, r
from ..evidence import Family, Source
from ..reference.arithmetic import halves
from ..reference.efficiency import combined_autocorrelation

family = Family("ESS", position=80)
EXACT = {"rel": 1e-13, "source": Source.CLOSED_FORM}
TRUTH = {"source": Source.KNOWN_TRUTH}


@family.oq(1, "DIA-05", "DIA-06")
def test_worked_example(record):
    """The sum of autocorrelations, step by step.

    Objective: the sum stops at the first pair that is not positive, no pair exceeds an earlier
    one, and the final term is added once.
    Input: 2 AR(0.5) chains of 60 draws.
    """
    x = inputs.ar1(86, (2, 60), 0.5)
    rho_at = combined_autocorrelation(halves(x.tolist()))
    rho = np.array([float(rho_at(lag)) for lag in range(8)]).reshape(4, 2)
    pairs = rho.sum(axis=1)
    counted = list(accumulate(pairs[:3], min))
    record.table(
        "Autocorrelations of the four half-chains together",
        ["Lags", "Even lag", "Odd lag", "Pair", "Counted"],
        zip(["0, 1", "2, 3", "4, 5", "6, 7"], *rho.T, pairs, [*counted, "stop"], strict=True),
    )
    tau = -1 + 2 * sum(counted) + rho[3, 0]
    record.step("The third pair exceeds the second and is lowered to it. The fourth is negative.")
    record.step(f"τ = −1 + 2 × {sum(counted):.6f} + {rho[3, 0]:.6f} (lag 6) = {tau:.6f}.")
    record.step(f"ESS = 120/τ = {120 / tau:.4f}.")

    ess = cq.ess(x, method="mean")
    record.close("ESS of the mean", ess, 120 / tau, rel=c.TOLERANCE, source=Source.REFERENCE)
    c.against_reference(record, "Every form of ESS", c.EVERY_ESS, x)
    c.against_reference(record, "Every form of MCSE", c.EVERY_MCSE, x)


@family.oq(2, "DIA-05", "DIA-06")
def test_full_size(record):
    """Every form at a realistic size.

    Objective: ESS and MCSE equal their definitions, and default to the bulk and the mean.
    Input: 4 AR(0.5) chains of 999 draws.
    """
    x = r.draws("odd")
    for statistic in [*c.ESSES, *c.MCSES]:
        c.against_reference(record, statistic.label, [statistic], x)
    defaults = [r.value("odd", "ess_bulk"), r.value("odd", "mcse_mean")]
    record.close(
        "Defaults", [cq.ess(x), cq.mcse(x)], defaults, rel=c.TOLERANCE, source=Source.POSTERIOR
    )


@family.oq(3, "DIA-05")
def test_limits_of_the_sum(record):
    """The three limits of the sum.

    Objective: ESS is capped at S·log10(S); it is S/2 if the first pair is not positive; and the
    sum ends at the first pair that starts within five lags of the half-chain's length.
    Input: 1,000 AR(−0.9) draws; 200 draws that alternate in sign; 200 draws in four frozen
    half-chains of 50.
    """
    antithetic, alternating, frozen = (
        cq.ess(r.draws(name), method="mean")
        for name in ("strongly antithetic", "alternating", "frozen halves")
    )
    record.step("Frozen half-chains have autocorrelation 1 at every lag. The sum ends at lag 46.")
    record.step("So τ = −1 + 2 × 46 + 1 = 92.")
    record.close("Antithetic: the cap", antithetic, 1000 * log10(1000), **EXACT)
    record.close("Alternating: S/2", alternating, 100, **EXACT)
    record.close("Frozen: 200/92", frozen, 200 / 92, **EXACT)


@family.pq(4, "DIA-11")
def test_ess_of_ar1(record):
    """ESS against the exact value for AR(1) chains.

    Objective: on average, ESS is within 5% of S·(1 − ρ)/(1 + ρ).
    Input: 100 runs of 4 chains of 2,000 draws at each autocorrelation ρ.
    """
    for seed, rho in enumerate([-0.3, 0, 0.5, 0.9], start=10):
        x = inputs.ar1(seed, (4, 2000, 100), rho)
        averages = [cq.ess(x, method=method).mean() for method in ("mean", "bulk")]
        what = f"Mean and bulk ESS at ρ = {rho}".replace("-", "−")
        record.close(what, averages, round(8000 * (1 - rho) / (1 + rho)), rel=0.05, **TRUTH)


@family.pq(5, "DIA-11")
def test_coverage(record):
    """Coverage of intervals made from the MCSE.

    Objective: an estimate ± 1.96 MCSE holds the true value in about 95% of runs. The limits
    allow three standard errors of the simulation, which is 2 points, and 1 more below for the
    quantiles, whose MCSE rests on two draws.
    Input: 1,000 runs of 4 standard normal AR(0.5) chains of 500 draws.
    """
    x = inputs.ar1(20, (4, 500, 1000), 0.5)
    median, upper = np.quantile(x, [0.5, 0.95], axis=(0, 1))
    errors = {
        "mean": (x.mean(axis=(0, 1)), cq.mcse(x, method="mean"), 0.93),
        "SD": (x.std(axis=(0, 1), ddof=1) - 1, cq.mcse(x, method="sd"), 0.93),
        "median": (median, cq.mcse(x, method="quantile", prob=0.5), 0.92),
        "95% quantile": (upper - 1.6448536, cq.mcse(x, method="quantile", prob=0.95), 0.92),
    }
    for estimate, (error, mcse, least) in errors.items():
        coverage = np.mean(np.abs(error) <= 1.96 * mcse)
        record.between(f"Coverage of the {estimate}", coverage, least, 0.97, **TRUTH)


@family.oq(6, "DIA-05")
def test_ends_of_the_sum(record):
    """Where the sum ends, and its final term.

    Objective: a pair of exactly 0 ends the sum, and a negative final term is left out only if its
    pair is negative too. Draws can't show this, as rounding decides the sign of such a pair.
    Input: the autocorrelations at lags 0 to 5 in the table.
    """
    sequences = {
        "−1 + 2 × 1.5 + 0.25": ([1, 0.5, 0.25, -0.25, 0.5, 0.5], 2.25),
        "−1 + 2 × 1.5 − 0.25": ([1, 0.5, -0.25, 0.25, 0.5, 0.5], 1.75),
        "−1 + 2 × 1.5": ([1, 0.5, -0.25, 0.125, 0.5, 0.5], 2),
        "−1 + 2 × (1.5 + 1) − 0.25": ([1, 0.5, 0.5, 0.5, -0.25, 0.5], 3.75),
        "2, as the first pair is 0": ([1, -1, 0.5, 0.5, 0.5, 0.5], 2),
    }
    rows = [[rho, working] for working, (rho, _) in sequences.items()]
    record.table("Sequences", ["Autocorrelations", "τ"], rows)
    rho, expected = zip(*sequences.values(), strict=True)
    record.close("τ", autocorrelation_time(np.array(rho))[0], expected, source=Source.CLOSED_FORM)
