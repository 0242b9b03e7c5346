"""The samplers' own statistics.

Each sampler has its own names for divergences, energy and tree depth. Under any of them, and in
any format, they must be read as the sampler's record: neither judged as parameters nor lost.
"""

import h5netcdf
import numpy as np
import pytest

import chainqual as cq

from .. import sampler_files as files
from ..evidence import Family, Source
from ..sampler_files import lines, placed, write

family = Family("SMP", position=302)

MU, ENERGY, OTHER = placed().transpose(2, 0, 1)
DIVERGED = np.arange(24).reshape(2, 12) % 9 == 8  # once in each chain
DEPTH = np.arange(24).reshape(2, 12) % 3 + 2
# Divergence, energy, depth, and a statistic that no criterion uses.
SAMPLERS = {
    "Stan": ("divergent__", "energy__", "treedepth__", "novel__"),
    "Stan, in SAS": ("DIVERGENT__", "ENERGY__", "TREEDEPTH__", "N_LEAPFROG__"),
    "ArviZ": ("diverging", "energy", "tree_depth", "n_steps"),
    "ArviZ, in R": tuple(
        f"X..sample_stats....{name}.." for name in ("diverging", "energy", "tree_depth", "n_steps")
    ),
    "PyMC and nutpie": ("diverging", "energy", "depth", "index_in_trajectory"),
    "NumPyro": ("diverging", "energy", "tree_depth", "num_steps"),
    "BlackJAX": ("is_divergent", "energy", "num_trajectory_expansions", "is_turning"),
    "Turing": ("numerical_error", "hamiltonian_energy", "tree_depth", "nom_step_size"),
    "Turing, in R": ("Numerical.Error", "Hamiltonian.Energy", "Tree.Depth", "Nom.Step.Size"),
}


def write_netcdf(path, statistics, library=None, chains=(0, 1)):
    with h5netcdf.File(path, "w") as file:
        for name, arrays in {"posterior": {"mu": MU}, "sample_stats": statistics}.items():
            group = file.create_group(name)
            group.dimensions = {"chain": 2, "draw": 12}
            group.create_variable("chain", ("chain",), data=np.array(chains))
            group.attrs.update({"inference_library": library} if library else {})
            for variable, values in arrays.items():
                group.create_variable(variable, ("chain", "draw"), data=values.astype(float))
    return path


@family.oq(1, "RDR-08")
@pytest.mark.parametrize("sampler", SAMPLERS)
def test_each_samplers_names(record, tmp_path, sampler):
    """Each sampler's names, in five layouts.

    Objective: divergences, energy and depth are read, and the statistic that is not is listed.
    Input: one parameter and four statistics, as arrays, NetCDF, and wide and long tables.
    """
    names = SAMPLERS[sampler]
    statistics = dict(zip(names, (DIVERGED, ENERGY, DEPTH, OTHER), strict=True))
    x = np.stack([MU, *statistics.values()], axis=2)
    header, *rows = files.wide_rows(x, ["value", *names])
    beside = [[*header, "parameter"], *([*row, "mu"] for row in rows)]
    sources = [
        {"mu": MU, **statistics},
        write_netcdf(tmp_path / "fit.nc", statistics),
        write(tmp_path / "wide.csv", lines(files.wide_rows(x, ["mu", *names]))),
        write(tmp_path / "long.csv", lines(files.long_rows(x, ["mu", *names]))),
        write(tmp_path / "beside.csv", lines(beside)),
    ]
    observed = [
        draws.names == ("mu",)
        and np.array_equal(draws.sampler.divergent, DIVERGED)
        and np.array_equal(draws.sampler.energy, ENERGY)
        and np.array_equal(draws.sampler.tree_depth, DEPTH)
        and f"set aside: {names[3]}." in " ".join(draws.notes)
        and f"the statistic {names[0]}" in draws.signs_of_hmc
        for draws in map(cq.read_draws, sources)
    ]
    record.equal(f"{sampler}: read rightly", observed, [True] * 5, source=Source.INPUT)


@family.oq(2, "RDR-08")
def test_parameters_with_a_statistics_name(record):
    """Parameters called energy and depth.

    Objective: a name that a model may use is the sampler's only where its other columns say so.
    Input: such parameters alone, beside Stan's statistics, and beside Turing's.
    """
    parameters = {"energy": ENERGY, "depth": DEPTH}
    gibbs = cq.read_draws(parameters)
    record.equal("Signs of HMC, alone", list(gibbs.signs_of_hmc), [], source=Source.INPUT)
    others = {
        "Alone": {},
        "Stan": {"divergent__": DIVERGED},
        "Turing": {"numerical_error": DIVERGED},
    }
    for what, statistics in others.items():
        names = cq.read_draws(parameters | statistics).names
        record.equal(f"{what}: variables", list(names), ["energy", "depth"], source=Source.INPUT)


@family.oq(3, "RDR-08")
def test_what_shows_the_sampler(record, tmp_path):
    """Signs of the kind of sampler.

    Objective: a Hamiltonian sampler shows without its divergences, and counts as moving all
    parameters together only where it can have taken no other step.
    Input: log densities alone, and NetCDF files with the statistics of several samplers.
    """
    for name in ("lp__", "log-posterior", "log.posterior"):
        signs = list(cq.read_draws({"mu": MU, name: OTHER}).signs_of_hmc)
        record.equal(f"Signs, with {name}", signs, [f"the column {name}"], source=Source.INPUT)
    nuts = {"diverging": DIVERGED, "tree_depth": DEPTH}
    metropolis = {"accept": OTHER, "scaling": OTHER}
    cases = {
        "NumPyro, no statistics": ("numpyro", {}, [True, False, None]),
        "PyMC's NUTS": ("pymc", nuts, [True, False, "NUTS"]),
        "PyMC's Metropolis": ("pymc", metropolis, [False, False, "Metropolis"]),
        "PyMC's Slice": ("pymc", {"nstep_in": DEPTH, "nstep_out": DEPTH}, [False, False, "Slice"]),
        "A compound step": ("pymc", nuts | metropolis, [True, False, "NUTS and Metropolis"]),
        "nutpie": ("nutpie", nuts, [True, True, "NUTS"]),
        "Stan": (None, {"lp__": OTHER, "divergent__": DIVERGED}, [True, True, None]),
    }
    for what, (library, statistics, expected) in cases.items():
        draws = cq.read_draws(write_netcdf(tmp_path / "fit.nc", statistics, library))
        observed = [bool(draws.signs_of_hmc), draws.pure_hmc, draws.settings.algorithm]
        record.equal(f"{what}: HMC, only HMC, algorithm", observed, expected, source=Source.INPUT)


@family.oq(4, "RDR-08")
def test_nothing_is_dropped_unseen(record, tmp_path):
    """Unknown statistics, a running count, and a first chain that is gone.

    Objective: what is not read is listed, a count gives its divergences, and chain 0 is missed.
    Input: PyMC's chains 1 and 2, with its count of divergences and a statistic of no known name.
    """
    statistics = {"divergences": DIVERGED.cumsum(axis=1), "novel": OTHER}
    draws = cq.read_draws(write_netcdf(tmp_path / "fit.nc", statistics, "pymc", chains=(1, 2)))
    record.equal(
        "Divergent", draws.sampler.divergent.tolist(), DIVERGED.tolist(), source=Source.INPUT
    )
    expected = ["The sampler's statistics that were set aside: novel."]
    record.equal("Notes", list(draws.notes), expected, source=Source.INPUT)
    record.equal("Missing chains", list(draws.missing_chains), [0], source=Source.INPUT)


@family.oq(5, "RDR-08")
def test_each_name_fills_its_own_statistic(record, tmp_path):
    """Every name of a statistic that is used.

    Objective: each fills its own statistic and no other, as a column beside its sampler's flag and
    in NetCDF; a transition that any flag marks is divergent.
    Input: the names of seven samplers, with values that differ for each statistic.
    """
    stored = {"divergent": DIVERGED, "energy": ENERGY, "tree_depth": DEPTH, "step_size": OTHER}
    stored |= {"acceptance": MU / 4, "max_depth_hit": DEPTH == 4}
    samplers = [  # in that order, as far as the sampler has them
        "n_divergent__ energy__ treedepth__ stepsize__ accept_stat__",
        "diverging energy tree_depth step_size acceptance_rate reached_max_tree_depth",
        "diverging energy depth step_size mean_tree_accept reached_max_treedepth",
        "diverging energy depth step_size mean_tree_accept maxdepth_reached",
        "diverging energy tree_depth adapt_state.step_size accept_prob",
        "is_divergent energy num_trajectory_expansions step_size acceptance_rate",
        "numerical_error hamiltonian_energy tree_depth step_size acceptance_rate",
    ]
    with record.each("Statistics", source=Source.INPUT) as each:
        for names in map(str.split, samplers):
            given = dict(zip(names, stored.values(), strict=False))
            expected = dict.fromkeys(stored) | dict(list(stored.items())[: len(names)])
            draws = cq.read_draws(write_netcdf(tmp_path / "fit.nc", given))
            each.equal(names, vars(draws.sampler), expected)
            if names[0] == "is_divergent":  # BlackJAX's own record has no step size
                del given["step_size"]
                expected["step_size"] = None
            draws = cq.read_draws({"mu": MU} | given)
            each.equal(names, [draws.names, vars(draws.sampler)], [["mu"], expected])
        first = np.eye(2, 12, dtype=bool)
        for statistics in (
            {"divergent__": DIVERGED, "n_divergent__": first},
            {"divergences": (DIVERGED | first).cumsum(axis=1)},
            {"divergences": 2 * (DIVERGED | first)},
        ):
            draws = cq.read_draws(write_netcdf(tmp_path / "fit.nc", statistics))
            each.equal([*statistics], draws.sampler.divergent, DIVERGED | first)
