"""Fits as R saves them.

Small fits were made with each package, and what the package's own accessors give for them was
written beside them. Compiled code and file paths were then taken out of the fits.
"""

import gzip
import struct

import numpy as np
import pandas as pd
import pytest

import chainqual as cq

from ..evidence import Family, Source
from ..sampler_files import stacked
from ..studies import DATA

family = Family("RFT", position=304)

FITS = DATA / "r_fits"
STATISTICS = {
    "divergent": "divergent__",
    "energy": "energy__",
    "tree_depth": "treedepth__",
    "step_size": "stepsize__",
    "acceptance": "accept_stat__",
}
# Software, warm-up, iterations after it, thinning and seed, as fit.R asks for them.
RUNS = {
    "rstan": ["RStan", 50, 58, 3, 7],
    "rstanarm": ["rstanarm", 40, 20, 1, 7],
    "brms_cmdstanr": ["brms", 40, 20, 1, 7],
    "brms_multiple": ["brms", 40, 20, 1, 1489437251],  # drawn by brms; from rstan::get_seeds()
    "cmdstanr": ["CmdStan", 50, 58, 3, 7],
    "r2jags": ["JAGS", 40, 60, 3, None],
    "rjags": [None, None, None, 2, None],
    "mcmcglmm": ["MCMCglmm", 100, 40, 2, None],
    "nimble": ["NIMBLE", None, None, None, None],
}


def check_draws(record, what, draws, run, statistics=True):
    table = pd.read_csv(FITS / f"{run}.csv", dtype=object).map(float)  # as Python rounds
    shape = (table.pop(".chain").nunique(), 20, -1)
    names = [name for name in table if name == "lp__" or not name.endswith("__")]
    record.equal(f"{what}: variables", list(draws.names), names, source=Source.INPUT)
    expected = table[names].to_numpy().reshape(shape)
    record.close(f"{what}: draws", stacked(draws), expected, source=Source.INPUT)
    if statistics and "energy__" in table:
        observed = np.stack([getattr(draws.sampler, field) for field in STATISTICS], axis=2)
        expected = table[list(STATISTICS.values())].to_numpy().reshape(shape)
        record.close(f"{what}: statistics", observed, expected, source=Source.INPUT)


@family.oq(1, "RDR-07")
@pytest.mark.parametrize("run", RUNS)
def test_each_package(record, run):
    """A fit of each package.

    Objective: names, draws and sampler statistics are exactly those that the package shows, in
    its order, and the settings are those that it was given.
    Input: chains of 20 draws from RStan, rstanarm, brms (one fit of three imputations), CmdStanR,
    R2jags, rjags, MCMCglmm and NIMBLE.
    """
    draws = cq.read_draws(FITS / f"{run}.rds")
    check_draws(record, run, draws, run)
    stated = draws.settings
    observed = [
        stated.software,
        stated.warmup,
        stated.iterations,
        stated.thin,
        draws.chains[0].seed,
    ]
    record.equal(f"{run}: settings", observed, RUNS[run], source=Source.INPUT)


@family.oq(2, "RDR-05", "RDR-07")
def test_warmup_and_chain_ids(record):
    """Stan's saved warm-up, limits and chain ids.

    Objective: warm-up is dropped and counted, the depth is held to the run's own limit, and a gap
    in the chains' ids is kept.
    Input: runs of 50 + 58 iterations thinned by 3, with max_treedepth = 3; CmdStanR's of chains 1
    and 3.
    """
    for run, missing in {"rstan": [], "cmdstanr": [2]}.items():
        draws = cq.read_draws(FITS / f"{run}.rds")
        rows = [[chain.rows_read, chain.warmup_dropped, chain.draws] for chain in draws.chains]
        record.equal(f"{run}: rows", rows, [[37, 17, 20]] * 2, source=Source.INPUT)
        hits = (pd.read_csv(FITS / f"{run}.csv")["treedepth__"] == 3).sum()
        observed = [draws.sampler.max_depth_hit.sum(), draws.settings.options["adapt_delta"]]
        record.equal(
            f"{run}: at the limit; adapt_delta", observed, [hits, 0.4], source=Source.INPUT
        )
        record.equal(f"{run}: missing", list(draws.missing_chains), missing, source=Source.INPUT)


@family.oq(3, "RDR-07")
def test_other_containers(record):
    """The same draws in other containers.

    Objective: the container changes nothing, and a copy of the draws is not a second fit.
    Input: coda's array of (iteration, variable, chain); rvars; a list of draws and their
    statistics and run times; a workspace with data, a function, a fit and a copy of part of it.
    """
    runs = {"coda_array.rds": "rjags", "apart.rds": "cmdstanr", "one_fit.RData": "rjags"}
    for name, run in runs.items():
        check_draws(record, name, cq.read_draws(FITS / name), run)
    check_draws(record, "rvars", cq.read_draws(FITS / "rvars.rds"), "cmdstanr", statistics=False)
    thin = cq.read_draws(FITS / "coda_array.rds").settings.thin
    record.equal("Thinning of coda's array", thin, 2, source=Source.INPUT)


@family.oq(4, "RDR-05", "RDR-07")
def test_several_fits(record):
    """Two fits in one workspace.

    Objective: neither is read until one is chosen.
    Input: a list of an rjags fit and, within a further list, a NIMBLE fit.
    """
    path, choices = FITS / "two_fits.RData", ("results$primary", "results$sceptical[[1]]")
    with record.refused("No choice", cq.DrawsError, *choices, "2 chains of 20 draws", "--object"):
        cq.read_draws(path)
    for choice, run in zip(choices, ("rjags", "nimble"), strict=True):
        check_draws(record, choice, cq.read_draws(path, object=choice), run)


@family.oq(5, "RDR-04", "RDR-06", "RDR-07")
def test_refusals(record, tmp_path):
    """R objects without ordered MCMC draws, and one past the limits.

    Objective: each is refused for its own cause.
    Input: variational, optimised and fixed_param fits, a CmdStanR fit without its draws, a
    shuffled sims.list, and a file that declares 1.2 billion values.
    """
    causes = {
        "rstanarm_meanfield": "not MCMC",
        "rstanarm_optimizing": "not MCMC",
        "rstan_fixed_param": "not MCMC",
        "cmdstanr_unloaded": "save_object",
        "sims_list": "shuffled",
    }
    for name, cause in causes.items():
        with record.refused(name, cq.DrawsError, f"{name}.rds", cause):
            cq.read_draws(FITS / f"{name}.rds")
    path = tmp_path / "large.rds"
    path.write_bytes(gzip.compress(b"X\n" + struct.pack(">5i", 2, 0, 0, 14, 1_200_000_000)))
    with record.refused("Declared length", cq.DrawsError, "limit of 1,000,000,000 values"):
        cq.read_draws(path)
