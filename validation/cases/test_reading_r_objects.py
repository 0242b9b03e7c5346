"""R's containers and forms of file.

Known numbers were saved by R in plain containers, and in objects built by hand in the layout of
each package. The scripts are in data/r_objects.
"""

import shutil

import numpy as np

import chainqual as cq

from ..evidence import Family
from ..reading import X, reading
from ..sampler_files import FORMATS, lines, placed, wide_rows, write
from ..studies import DATA

family = Family("ROB", position=305)
SAVED = DATA / "r_objects"
EIGHTHS, TWO = (np.arange(1, 49) / 8).reshape(2, 2, 12).transpose(1, 2, 0), ["mu", "θ"]
DIVERGENT = np.isin(np.arange(1, 25), [2, 7, 24]).reshape(2, 12)
DEPTH = np.tile(np.arange(1, 13), (2, 1))
STAN = {"hamiltonian": True, "pure_hmc": True, "marks_warmup": True, "algorithm": "NUTS"}


def laid_out(read, name, *arguments, **stated):
    read.gives(SAVED / "laid_out.rds", *arguments, using={"object": name}, **stated)


def statistics(first=0):
    every = {
        "divergent": DIVERGENT,
        "tree_depth": DEPTH,
        "max_depth_hit": np.less([[8], [10]], DEPTH),
    }
    return {name: values[:, first:] for name, values in every.items()}


@family.oq(1, "RDR-02", "RDR-07")
def test_plain_containers(record):
    """Arrays, matrices, lists and data frames.

    Objective: each value is read into its chain, draw and variable, whatever the order of the axes.
    Input: 2 chains of 12 draws in each container; factors, logicals, NA and 64-bit integers; a
    vector of 300,000 numbers.
    """
    with reading(record, "Containers") as read:
        for name in ("named_axes", "rvars", "matrix"):
            read.gives(SAVED / f"{name}.rds", EIGHTHS, TWO)
        read.gives(SAVED / "one_chain.rds", EIGHTHS[:1], TWO)
        for name in ("one_variable", "coda_one_variable"):
            read.gives(SAVED / f"{name}.rds", EIGHTHS[..., :1], ["var1"])
        for name in ("long", "mcarray"):
            read.gives(SAVED / f"{name}.rds", EIGHTHS[..., :1], ["mu"])
        three = (np.arange(1, 49) / 8).reshape(4, 12, 1)[[0, 1, 3]]
        for name in ("without_chain_3", "list_without_3"):
            read.gives(SAVED / f"{name}.rds", three, ["...1"], labels=[*"124"], missing=[3])
        read.gives(FORMATS / "mcmc_list.rds", thin=5)
        laid_out(read, "axes")
        for name, rows in (("mcarray", "12"), ("rvars", "ab")):
            names = [f"m[{row},{column}]" for column in "123" for row in rows]
            laid_out(read, name, placed(variables=6), names)
        stored = {"divergent": DIVERGENT, "tree_depth": DEPTH}
        laid_out(read, "beside", hamiltonian=True, **stored)
        laid_out(read, "with_less", hamiltonian=True, **stored)
        laid_out(read, "apart")
        laid_out(read, "descending", np.arange(12, 0, -1).reshape(1, 12, 1), "a")
        rows = np.transpose([[np.nan, np.nan, np.inf, -np.inf, 0.5], [1, 2, 3, 4, np.nan]])
        read.gives(SAVED / "missing_as_text.rds", [rows], "an")
        laid_out(read, "with_warmup", thin=5)
        laid_out(read, "part_first", thin=5)
        laid_out(read, "one_nimble_chain", X[:1])

        rows = np.transpose([np.arange(1, 25) / 8, np.arange(1, 25), np.arange(24) == 0])
        rows[0, 1] = rows[1, 2] = np.nan
        by_chain = rows.reshape(2, 12, 3)[::-1]
        read.gives(SAVED / "frame.rds", by_chain, ["mu", "count", "flag"], labels=["A", "B"])
        read.gives(SAVED / "integer64.rds", [[[7], [-2], [np.nan], [2**40]]], ["n"])
        long = np.arange(1, 300_001) % 997 / 8
        read.gives(SAVED / "long_vector.rds", long[None, :, None], ["a"])


@family.oq(2, "RDR-07", "RDR-05")
def test_the_run_that_a_fit_states(record):
    """The software, length and settings that each package's object states.

    Objective: they are read chain by chain, and burn-in is counted in iterations before thinning.
    Input: objects laid out as by jagsUI, runjags, gemtc, three kinds of BUGS, MCMCglmm, RStan and
    the packages around it, and CmdStanR with its last chain lost.
    """
    with reading(record, "Gibbs samplers", software="JAGS", thin=5) as read:
        run = {"warmup": 100, "iterations": 60, "marks_warmup": True}
        for name, stated in {
            "jagsUI": run | {"iterations": 63},
            "jagsUIbasic": {},
            "runjags": run,
            "no_burnin": {"warmup": 0, "iterations": 60},
            "gemtc": {},
            "gemtc_bugs": {"software": None},
            "OpenBUGS": run | {"software": "OpenBUGS"},
            "WinBUGS": run | {"software": "WinBUGS", "iterations": 56},
            "MultiBUGS": run | {"software": "MultiBUGS"},
            "JAGS": run,
            "no_length": {"software": None, "thin": None},
        }.items():
            laid_out(read, name, **stated)
        laid_out(read, "MCMCglmm", X, ["mu", "theta[1]", "VCV[mu]"], software="MCMCglmm", **run)
        parts = ["Sol", "VCV", "CP", "Lambda", "ThetaS", "Deviance"]
        laid_out(read, "every_part", placed(1, variables=6), parts, software="MCMCglmm", **run)

    with reading(record, "Stan", thin=2, **STAN) as read:
        options = {"adapt_delta": (0.9, 0.95), "adapt_engaged": "false", "max_depth": (9, 11)}
        run = {"model": "trial", "warmup": 8, "iterations": 16, "options": options, "dropped": 4}
        run |= {"labels": ["1", "3"], "missing": [2], **statistics(4)}
        run["seeds"] = [(1234567841, 1), (1234567842, 3)]
        laid_out(read, "stanfit", X[:, 4:], software="RStan", **run)
        laid_out(read, "brms", X[:, 4:], software="brms", version="2.20.4", **run)
        for package in ("RBesT", "OncoBayes2", "multinma"):
            laid_out(read, package, X[:, 4:], software=package, **run)
        laid_out(read, "with_record", software="RStan", **run | {"dropped": 0, **statistics()})
        run = {"warmup": 100, "iterations": 24, "options": {"max_depth": (9, 11)}, "missing": [3]}
        run |= {"seeds": [(41, 1), (42, 2)], **statistics()}
        laid_out(read, "cmdstanr", software="CmdStan", **run)


@family.oq(3, "RDR-07")
def test_forms_of_file(record, tmp_path):
    """One fit among every kind of item that R saves.

    Objective: it is found in each form of file, by each way of naming it, and in a folder.
    Input: binary, text and hexadecimal files of versions 2 and 3, in three packings; a workspace.
    """
    with reading(record, "Forms, names and folders") as read:
        for form in ("gzip", "version_2", "text", "hexadecimal", "native"):
            read.gives(SAVED / f"everything_{form}.rds", EIGHTHS, TWO, noted="held$fit")
        for name in ("held$fit", 'held[["fit"]]', "[[13]]$self$`fit`", "held"):
            draws = read.gives(SAVED / "everything_gzip.rds", EIGHTHS, TWO, using={"object": name})
            read.each.equal("Recorded", cq.read_draws(draws, warmup=1).object_option, name)
        for number, name in enumerate(("fit.RData", "fit.rda", ".RData")):
            folder = write(tmp_path / str(number) / "fit.R", "").parent
            shutil.copy(SAVED / "workspace.RData", folder / name)
            read.gives(folder, EIGHTHS, TWO)
            read.gives(write(folder / "draws.csv", lines(wide_rows(X))).parent)


@family.oq(4, "RDR-04", "RDR-07")
def test_objects_that_are_refused(record, tmp_path):
    """Objects that hold no one ordered fit, and files that are spoilt.

    Objective: each is refused for its own cause.
    Input: unnamed axes, unequal chains, two fits that differ in one draw, summaries and the like.
    """
    with reading(record, "Refusals") as read:
        for name, cause in {
            "brmsfit": "without draws",
            "unnamed_axes": "never guessed",
            "no_names": "no names",
            "coda_swapped": "swapped",
            "list": "no MCMC draws",
            "symbol": "no MCMC draws",
            "weighted": ".log_weight",
            "matrix_column": "column m is a matrix",
            "unequal": "chain 1 has 12 and chain 2 has 9",
            "other_variables": "differ in their variables",
            "sequence": "limit of 1,000,000,000 values",
        }.items():
            read.refuses(SAVED / f"{name}.rds", cause)
        for name, cause in {
            "only_warmup": "no draws after warm-up",
            "partly_loaded": "tau",
            "variational": "not MCMC",
            "two_designs": "2 fits",
            "two_lengths": "2 fits",
            "last_differs": "differ in their variables",
            "two_fits": "2 fits",
            "arms": "no MCMC draws",
            "summaries": "no MCMC draws",
            "extracted": "shuffled",
            "WinBUGS$sims.matrix": "shuffled",
            "absent": "no object absent",
        }.items():
            read.refuses(SAVED / "laid_out.rds", cause, object=name)
        read.refuses(SAVED / "everything_gzip.rds", "Choose from held$fit", object="fit")
        read.refuses(SAVED / "matrix.rds", "Leave out --object", object="fit")
        for source in (X, FORMATS / "stata.dta", cq.read_draws(X)):
            read.refuses(source, "objects in an R file", object="fit")

        content, path = (SAVED / "one_chain.rds").read_bytes(), tmp_path / "a.rds"
        without_checksum = content[:-8] + bytes(4) + content[-4:]
        for spoilt, cause in ((without_checksum, "damaged"), (content * 2, "more follows")):
            path.write_bytes(spoilt)
            read.refuses(path, cause)
