"""Seeded draws, as (variable, chain, draw), and the files that the commands read."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter

Draws = NDArray[np.float64]

KINDS = {
    "independent": lambda noise: noise,
    "tied": lambda noise: noise.round(1),
    "0/1": lambda noise: (noise > 1).astype(float),
    "AR(0.99)": lambda noise: lfilter([1], [1, -0.99], noise),
}

STAN_HEADER = """\
# stan_version_major = 2
# stan_version_minor = 39
# stan_version_patch = 0
# model = benchmark_model
# method = sample (Default)
#   sample
#     num_samples = {draws}
#     num_warmup = 1000 (Default)
#     save_warmup = false (Default)
#     thin = 1 (Default)
#     algorithm = hmc (Default)
#       hmc
#         engine = nuts (Default)
#           nuts
#             max_depth = 10 (Default)
# id = {chain}
# random
#   seed = 1
lp__,accept_stat__,stepsize__,treedepth__,n_leapfrog__,divergent__,energy__,{names}
# Adaptation terminated
# Step size = 0.5
# Diagonal elements of inverse mass matrix:
# 1"""
STAN_FOOTER = """\
#
#  Elapsed Time: 1 seconds (Warm-up)
#                1 seconds (Sampling)
#                2 seconds (Total)
#"""
ESTIMAND = """
[[estimands]]
id = "ratio_{number}"
expression = "exp(theta[{number}])"
success = {{ when = "< 1", probability = 0.975 }}
"""


def draws(variables: int, length: int = 1000, kind: str = "independent", seed: int = 1) -> Draws:
    return KINDS[kind](np.random.default_rng(seed).standard_normal((variables, 4, length)))


def write_stan_fit(folder: Path, variables: int, seed: int = 1) -> list[Path]:
    """Four CmdStan CSV files of theta[1], theta[2], ..., at CmdStan's eight digits."""
    folder.mkdir(parents=True)
    values = draws(variables + 2, seed=seed)
    names = ",".join(f"theta.{number}" for number in range(1, variables + 1))
    paths = [folder / f"output_{chain}.csv" for chain in range(1, 5)]
    for chain, path in enumerate(paths):
        density, energy, *theta = values[:, chain]
        sampler = np.tile([0.9, 0.5, 3, 7, 0], (len(energy), 1))
        table = np.column_stack([density, sampler, energy, *theta])
        header = STAN_HEADER.format(draws=len(table), chain=chain + 1, names=names)
        np.savetxt(path, table, "%.8g", ",", header=header, footer=STAN_FOOTER, comments="")
    return paths


def write_many_fits(folder: Path, fits: int, variables: int, distinct: int = 50) -> None:
    """A folder per fit. To spare the disk, later fits are hard links to the first few."""
    for fit in range(fits):
        home = folder / f"fit_{fit}"
        if fit < distinct:
            write_stan_fit(home, variables, seed=fit)
        else:
            home.mkdir()
            for path in (folder / f"fit_{fit % distinct}").iterdir():
                (home / path.name).hardlink_to(path)


def write_plan(path: Path, estimands: int) -> Path:
    entries = "".join(ESTIMAND.format(number=number) for number in range(1, estimands + 1))
    path.write_text(f'format = 1\n\n[study]\nprotocol = "BENCH"\n{entries}', encoding="utf-8")
    return path
