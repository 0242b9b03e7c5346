"""The samplers' files in full.

All that is read from a file of Stan, JAGS, BUGS, NONMEM or ArviZ is held to what was written in it:
the draws, the sampler's record, the settings and the account of the rows.
"""

import gzip
import hashlib
import re

import h5netcdf
import h5py
import numpy as np

import chainqual as cq

from ..evidence import Family
from ..reading import X, reading
from ..sampler_files import (
    STAN_FOOTER,
    lines,
    nonmem_text,
    placed,
    stan_text,
    write,
    write_coda,
    write_nonmem,
    write_stan,
)
from ..studies import DATA

family = Family("SFL", position=303)
ROWS = X[0].tolist()
STAN = {"format": "CmdStan CSV", "software": "CmdStan", "version": "2.39.0", "algorithm": "NUTS"}
STAN |= {"hamiltonian": True, "pure_hmc": True, "marks_warmup": True, "model": "trial_model"}
STAN |= {"warmup": 1000, "iterations": 12, "thin": 1, "options": {"max_depth": 10}}
STAN |= {"data_files": ["data.json"], "seeds": [(1963, 1)]}
OF_STAN = {"acceptance": "accept_stat__", "step_size": "stepsize__", "tree_depth": "treedepth__"}
OF_STAN |= {"divergent": "divergent__", "energy": "energy__"}


def rstan_text(**changes):
    header = {"stan_version_major": 2, "seed": 4, "chain_id": 2, "iter": 24, "warmup": 7, "thin": 2}
    header |= {"max_treedepth": 9, "adapt_delta": 0.9, "adapt_engaged": 1}
    header |= {"sampler_t": "NUTS(diag_e)"} | changes
    comments = "".join(f"# {key}={value}\n" for key, value in header.items())
    return comments + lines([["mu", "theta.1", "theta.2"], *ROWS, ROWS[0]]) + STAN_FOOTER


@family.oq(1, "RDR-01", "RDR-03", "RDR-05")
def test_stan(record, tmp_path):
    """Stan's settings and statistics, chain by chain.

    Objective: each is read into its own chain, however the file was saved, and no path is kept.
    Input: two chains that differ in every setting; RStan's layout; a file saved again in nine ways;
    chains of over 1 MB, and one of over 16 MB once unpacked.
    """
    with reading(record, "Settings and statistics", **STAN) as read:
        depth = np.arange(24).reshape(2, 12) % 5 + 7
        stored = {"acceptance": X[..., 0] / 4, "step_size": X[..., 1] / 8, "tree_depth": depth}
        stored |= {
            "divergent": np.isin(np.arange(24), [0, 5, 23]).reshape(2, 12),
            "energy": 9 - X[..., 2],
        }
        rows = np.dstack([-X[..., 0], *stored.values(), X]).tolist()
        columns = ["lp__", *OF_STAN.values(), "mu", "theta.1", "theta.2"]
        one = {"delta": 0.8, "init": r"C:\Users\ann\a.json", "data": "/home/ann/d.json", "id": 2}
        other = {"delta": 0.9, "init": "/home/ann/b.json", "data": "d.json", "seed": 7, "thin": 3}
        other |= {"max_depth": 8, "num_samples": 28, "num_warmup": 4, "engaged": 0}
        paths = [
            write(tmp_path / name, stan_text(own, columns, 2, **header))
            for name, own, header in zip(("b.csv", "a.csv"), rows, (one, other), strict=True)
        ]
        read.refuses(paths, "d.json in another folder")
        options = {"adapt_delta": (0.8, 0.9), "max_depth": (10, 8), "init": ("a.json", "b.json")}
        read.gives(
            paths,
            np.dstack([-X[..., 0], X])[:, 2:],
            ["lp__", "mu", "theta[1]", "theta[2]"],
            using={"same_data": True},
            **{name: values[:, 2:] for name, values in stored.items()},
            max_depth_hit=depth[:, 2:] >= [[10], [8]],
            **{"dropped": 2, "warmup": (2, 4), "iterations": (10, 28), "thin": (1, 3)},
            **{"labels": ["2", "1"], "files": ["b.csv", "a.csv"], "seeds": [(1963, 2), (7, 1)]},
            options=options | {"adapt_engaged": ("not stated", "false")},
            data_files=["d.json"],
        )
        path = tmp_path / "output.csv"
        old = stan_text(
            [[-3, 1, 7, 0.5], [-4, 0, 7, 0.25]], ["lp__", "n_divergent__", "novel__", "a"]
        )
        stated = {"iterations": 2, "divergent": [[1, 0]], "noted": "novel__"}
        read.gives(write(path, old), [[[-3, 0.5], [-4, 0.25]]], ["lp__", "a"], **stated)
        cube = stan_text(ROWS, ["m.1.2.3", "m.2.1.3", "m.1.10.2"])
        read.gives(write(path, cube), X[:1], ["m[1,2,3]", "m[2,1,3]", "m[1,10,2]"])
        path.write_bytes(stan_text(ROWS, data="C:/Müller/daten_ä.json").encode("cp1252"))
        read.gives(path, X[:1], data_files=["daten_%e4.json"])
        read.gives(
            write(path, rstan_text()),
            X[:1, [*range(4, 12), 0]],
            **{"format": "RStan CSV", "software": "RStan", "version": None, "model": None},
            **{"dropped": 4, "warmup": 7, "iterations": 17, "thin": 2, "data_files": []},
            options={
                "adapt_delta": 0.9,
                "adapt_engaged": "true",
                "max_depth": 9,
                "metric": "diag_e",
            },
            labels=["2"],
            seeds=[(4, 2)],
        )

    with reading(record, "Saved again, and large", **STAN) as read:
        for save in (
            lambda s: "\ufeff" + s.replace("\n", "\r\n"),
            lambda s: s.replace("\n", "\r"),
            lambda s: s.replace("\n", "\n\n"),
            lambda s: s.rstrip("#\n"),
            lambda s: "Study 1, final\n" + s.replace("mu,", "A title\nmu,"),
            lambda s: s.replace("\n", ",,\n"),
            lambda s: s.replace(",", "\t"),
            lambda s: re.sub(r"(\d)\.(\d)", r"\1,\2", s.replace(",", ";")),
            lambda s: re.sub(r"[^,\n]+", r'"\g<0>"', s),
        ):
            write(path, save(stan_text(ROWS, warmup_rows=2)))
            read.gives(path, X[:1, 2:], dropped=2, warmup=2, iterations=10)
        x = placed(chains=3, draws=7000)
        for path, padding in zip(
            sorted(write_stan(tmp_path / "large", x).iterdir()), (3, 17, 0), strict=True
        ):
            padded = path.read_bytes().replace(b"# Step", b"#" + b" " * (padding << 20) + b"Step")
            path.write_bytes(gzip.compress(padded, 1) if padding > 16 else padded)
        seeds = [(1963, number) for number in (1, 2, 3)]
        for file in read.gives(path.parent, x, iterations=7000, seeds=seeds).inputs:
            content = file.path.read_bytes()
            expected = [hashlib.sha256(content).hexdigest(), len(content)]
            read.each.equal(file.name, [file.sha256, file.size], expected)


@family.pq(2, "RDR-01")
def test_stans_other_samplers(record):
    """CmdStan's own files of other samplers and shapes.

    Objective: the draws and statistics are the cells of the file, and the settings its header's.
    Input: runs with a dense metric, static HMC, no adaptation and no warm-up, of a model with
    tuples and complex numbers; and two of the three chains of one process.
    """
    folder = DATA / "stan_samplers"
    names = "lp__ mu b[1] b[2] z[real] z[imag] w[1,real] w[1,imag] w[2,real] w[2,imag] t:1 t:2[1] "
    names += "t:2[2] u[1]:1 u[1]:2[1] u[2]:1 u[2]:2[1]"
    usual = {"adapt_delta": 0.8, "adapt_engaged": "true", "metric": "diag_e", "init": 2}
    usual |= {"stepsize": 1, "stepsize_jitter": 0}
    nuts = usual | {"max_depth": 10}
    static = {
        "options": usual | {"metric": "unit_e", "int_time": 6.28319},
        "algorithm": "static HMC",
    }
    together = {"thin": 4, "seeds": [(5, None)] * 2, "missing": [3], "noted": "diag_1.csv"}
    runs = {
        "dense.csv": (0, {"options": nuts | {"metric": "dense_e"}}),
        "static.csv": (30, static),
        "noadapt.csv": (30, {"options": nuts | {"adapt_engaged": "false"}}),
        "nowarm.csv": (0, {"warmup": 0, "options": nuts | {"adapt_engaged": "false"}}),
        "num_chains": (8, together),
    }
    stated = {"model": "shapes_model", "warmup": 30, "iterations": 20, "options": nuts}
    with reading(record, "Runs", **STAN | stated | {"data_files": [], "seeds": [(5, 1)]}) as read:
        for name, (dropped, own) in runs.items():
            paths = sorted((folder / name).glob("output*")) or [folder / name]
            cells = np.array(
                [
                    [row.split(",") for row in re.findall(r"(?m)^[^#\n].*", p.read_text())]
                    for p in paths
                ]
            )
            columns, values = cells[0, 0].tolist(), cells[:, 1 + dropped :].astype(float)
            own |= {k: values[..., columns.index(c)] for k, c in OF_STAN.items() if c in columns}
            own |= {"max_depth_hit": own["tree_depth"] >= 10} if "tree_depth" in own else {}
            x = values[..., [0, *range(-16, 0)]]
            read.gives(folder / name, x, names.split(), dropped=dropped, **own)
        alone = cq.read_draws(folder / "num_chains" / "output_2.csv")
        read.each.equal("One chain of three", alone.missing_chains, [1, 3])
        read.refuses(folder / "num_chains" / "diag_1.csv", "diagnostic file")


@family.oq(3, "RDR-04")
def test_stan_files_that_are_refused(record, tmp_path):
    """A Stan file that is not one whole chain.

    Objective: one row too many or too few is refused, and so is a cut at any line.
    Input: a chain with one fault at a time.
    """
    whole = stan_text(ROWS[:4], warmup_rows=2)
    fixed = stan_text([[0, 0, *row] for row in ROWS], ["lp__", "accept_stat__", *"abc"])
    with reading(record, "Refusals") as read:
        for text, cause in (
            (stan_text(ROWS, num_samples=11), "do not fit its header"),
            (stan_text(ROWS, num_samples=13), "cut off"),
            (stan_text(ROWS, num_samples=10, num_warmup=2, save_warmup=1), "do not fit its header"),
            (stan_text(ROWS) * 2, "do not fit its header"),
            (stan_text(ROWS, thin=0), "thin"),
            (stan_text(ROWS, num_samples="many"), "num_samples"),
            (stan_text(ROWS, algorithm="fixed_param"), "fixed_param"),
            (fixed, "fixed_param"),
            (stan_text(ROWS, method="generate_quantities"), "generate_quantities"),
            (stan_text(ROWS, ["a", "a", "b"]), "more than one variable is named a"),
            (stan_text([[0, 5], [2, 6]], ["divergent__", "a"]), "other than 0 and 1"),
            (stan_text([[0, 5], ["nan", 6]], ["divergent__", "a"]), "other than 0 and 1"),
            (stan_text(ROWS, ["a", "b"]), "3 fields where 2"),
            (stan_text([[1, 2, 3], [4, "x", 6]]), "line 23, column theta.1"),
            (rstan_text(sampler_t="Fixed_param"), "not MCMC"),
            (rstan_text(sampler_t="", warmup=""), "not MCMC"),
            *(
                (whole[: end.end()], "")
                for end in re.finditer(r"\n(?=[^(]*\(.*Warm)|0\.01 sec", whole)
            ),
            *((whole[: end.end()], "") for end in re.finditer(r"\n(?=\d|mu|# A)", whole)),
        ):
            read.refuses(write(tmp_path / "output.csv", text), "output.csv", cause)


@family.oq(4, "RDR-02", "RDR-04", "RDR-05")
def test_coda(record, tmp_path):
    """CODA files under each of their names.

    Objective: a chain is paired with its own index, each node keeps its iterations, and a file
    that does not match its index is refused.
    Input: runs given by folder, index or chains; an index for each chain; and spoilt files.
    """
    with reading(record, "Runs", format="CODA") as read:
        x = placed(chains=3)
        for index, chain in {
            "CODAindex.txt": "CODAchain{}.txt",
            "run 2_index.txt": "run 2_chain{}.txt",
            "codaIndex.txt": "coda{}.txt",
            "fit.ind": "fit{}.out",
        }.items():
            folder = write_coda(tmp_path / chain[:-4], x, index=index, chain=chain)
            write(folder / "CODAtable1.txt", "mu 0.5\n")
            write(folder / "counts.dat", "1 20\n2 30\n")
            chains = [folder / chain.format(number) for number in (1, 2, 3)]
            for source in (folder, folder / index, chains, [*chains, folder / index]):
                hashed = [file.path for file in read.gives(source, x).inputs]
                read.each.equal("Hashed", hashed, [folder / index, *chains])
        for at, order in enumerate(([0, 1, 2], [2, 0, 1])):
            own = X[at:][:1, :, order], np.take(["mu", "theta[1]", "theta[2]"], order)
            write_coda(tmp_path / "bugs", *own, index=f"line{at}.ind", chain=f"line{at}.out")
            write_coda(tmp_path / f"sim.{at}", *own)
        read.gives(tmp_path / "bugs")
        read.gives(sorted(tmp_path.glob("sim.*/*")))
        write_coda(tmp_path / "pooled", X[:1, :, :1], ["pD"], "CODAindex0.txt", "CODAchain0.txt")
        read.gives(write_coda(tmp_path / "pooled", X), noted="CODAchain0.txt")
        write_coda(tmp_path / "two", X, index="aindex.txt", chain="achain{}.txt")
        write_coda(tmp_path / "two", X + 1, index="bindex.txt", chain="bchain{}.txt")
        read.gives(tmp_path / "two" / "bindex.txt", X + 1)
        read.refuses(tmp_path / "two", "more than one possible fit")
        for save in (
            lambda s: "\ufeff" + s.replace("\n", " \r\n\r\n").replace(" ", "\t"),
            str.rstrip,
        ):
            for path in write_coda(tmp_path / "saved", X).iterdir():
                write(path, save(path.read_text()))
            read.gives(path.parent)

        def nodes(a, b, chain="chain1.txt", **options):
            write(
                tmp_path / "nodes" / "index.txt", f'a 1 {len(a)}\n"b" {len(a) + 1} {len(a + b)}\n'
            )
            write(tmp_path / "nodes" / chain, lines([(i, i / 8) for i in a + b], " "))
            draws = cq.read_draws(tmp_path / "nodes", **options)
            return [*draws["a"] * 8, *draws["b"] * 8, draws.settings.thin, draws.chains[0].draws]

        for a, b, others in (([11, 21], [21, 31], [10, 3]), ([11, 21], [11, 16], [None, 3])):
            read.each.equal("Draws, thinning, rows", nodes(a, b), [a, b, *others])
        expected = [[3, 4], [4, 6], None, 3]
        read.each.equal("With --warmup", nodes([1, 2, 3, 4], [2, 4, 6], warmup=2), expected)
        read.refuses(tmp_path / "nodes", "leaves no draws of a", warmup=4)
        with read.each.refused(cq.DrawsError, "stored at other iterations"):
            nodes([1, 2, 3, 4], [2, 4, 5], "chain2.txt")

    with reading(record, "Refusals") as read:
        for name, spoil, cause in (
            ("chain2", lambda s: s[:-3], "line 36: the last line has no end"),
            ("chain2", lambda s: s[: s.rindex("1012")], "line 35: the file is cut off"),
            ("chain2", lambda s: s + "1013 0.5\n", "does not match its index"),
            ("chain2", lambda s: s.replace("1003", "1002", 1), "line 3: the iterations of mu"),
            ("chain2", lambda s: s.replace("1003", "NA", 1), "line 3: the iterations of mu"),
            (
                "chain2",
                lambda s: "inf ".join(s.rsplit("1012 ", 1)),
                "line 36: the iterations of th",
            ),
            ("chain2", lambda s: s.replace("1003  2.", "1003  2,", 1), "line 3, column 2"),
            ("chain2", lambda s: "", "empty"),
            ("index", lambda s: s[:-4], "line 3"),
            ("index", lambda s: s.replace(" 25 ", " 24 "), "line 3"),
            ("index", lambda s: s.replace(" 25 ", " 26 "), "line 3"),
            ("index", lambda s: s.replace(" 36", " 24"), "line 3"),
            ("index", lambda s: s.replace("[2]", "[1]"), "theta[1] is listed twice"),
        ):
            path = write_coda(tmp_path / "spoilt", X) / f"CODA{name}.txt"
            read.refuses(write(path, spoil(path.read_text())).parent, path.name, cause)
        folder = write_coda(tmp_path / "unlike", X, index="a.txt", chain="b{}.txt")
        read.gives(folder)
        read.refuses(folder / "b1.txt", "index file was not found")
        read.refuses(folder / "a.txt", "no chain file")
        read.refuses(write_coda(folder, X, index="c.txt", chain="b{}.txt"), "a.txt and c.txt")


def without(text, *words):
    return "".join(line for line in text.splitlines(True) if not any(w in line for w in words))


@family.oq(5, "RDR-02", "RDR-04", "RDR-05")
def test_nonmem(record, tmp_path):
    """NONMEM's steps, thinning, fixed parameters and termination.

    Objective: the rows above 0 of the one Bayesian table are the draws; a parameter is fixed only
    if every chain says so; a run that did not finish is refused.
    Input: .ext files with and without titles, among other steps and files, and spoilt ones.
    """
    usual = {"software": "NONMEM", "algorithm": "MCMC Bayesian Analysis", "marks_warmup": True}
    path, names = tmp_path / "1.ext", ["THETA1", "OMEGA(CL,V)", "MCMCOBJ"]
    with reading(record, "Runs", format="NONMEM .ext", **usual) as read:
        for status in (0, 3, 4):
            folder = write_nonmem(tmp_path / "run", X, status=status)
            write(folder / "run-1.grd", nonmem_text(ROWS, ["GRD(1)", "GRD(2)", "GRD(3)"]))
            notes = " ".join(read.gives(folder, dropped=3).notes)
            read.each.equal("Noted", "interrupted" in notes, status == 4)
        read.refuses(folder, "already marked", warmup=1)
        read.gives(write(path, nonmem_text(ROWS).rstrip()), X[:1], dropped=3)
        steps = nonmem_text((X[0] + 1).tolist(), [*names[:2], "SAEMOBJ"]) + nonmem_text(ROWS, names)
        read.gives(write(path, without(steps, "TABLE")), X[:1], names, dropped=3, algorithm=None)
        methods = ["Iterative Two Stage", "NUTS Bayesian Analysis", "Importance Sampling"]
        steps = [nonmem_text((X[0] + n).tolist(), names, 0, m, n) for n, m in enumerate(methods, 1)]
        read.gives(
            write(path, "".join(steps)), X[:1] + 2, names, algorithm="NUTS", hamiltonian=True
        )
        head = f"TABLE NO. 1: MCMC Bayesian Analysis\n ITERATION {' '.join(names)}\n"
        for chain, flags in enumerate(([1, 1, 0], [0, 1, 0])):
            numbers = [-500, -10, 0, *range(10, 90, 10), -1000000000]
            rows = [[n, *row] for n, row in zip(numbers, X[chain].tolist(), strict=True)]
            write(
                tmp_path / "thin" / f"{chain}.ext",
                head + lines([*rows, [-1000000006, *flags]], " "),
            )
        read.gives(tmp_path / "thin", X[:, 3:11], names, dropped=3, thin=10, fixed=names[1:2])

    whole = nonmem_text(ROWS)
    with reading(record, "Refusals") as read:
        for text, cause in (
            (whole + nonmem_text(ROWS, number=2), "tables 1 and 2 are all Bayesian"),
            (whole + nonmem_text([]), "all Bayesian"),
            (nonmem_text([]).partition("-1000000000")[0] + "\n" + whole, "all Bayesian"),
            (whole[:-2], "inside its last row"),
            (nonmem_text([]), "no draws after burn-in"),
            (whole.replace(" 5 ", " 4 "), "out of order"),
            (whole.replace("-1000000001", "13"), "out of order"),
            (nonmem_text(ROWS, method="FO") + whole[:50], "no column names"),
            (without(whole, "ITERATION"), "NOLABEL=1"),
            (without(whole, "ITERATION", "TABLE"), "NOLABEL=1"),
            (without(nonmem_text(ROWS, ["THETA1", "THETA2", "SAEMOBJ"]), "TABLE"), "not MCMC"),
            (nonmem_text(ROWS, method="Chain Method Processing"), "not MCMC"),
            (nonmem_text(ROWS, ["THETA1", "THETA2 &\n", "MCMCOBJ"]), "continued"),
            (nonmem_text(ROWS, ["SUBJECT_NO", "PHI(1)", "MCMCOBJ"]), "BAYES_PHI_STORE"),
            (nonmem_text([[1, "*" * 8, 3]]), "holds text"),
            *((nonmem_text(ROWS, status=n), f"status is {n}") for n in (5, 7, 8, 16, 40)),
        ):
            read.refuses(write(path, text), cause)
        read.refuses(write(tmp_path / "1.txt", without(whole, "ITERATION")), "NOLABEL")


def netcdf(path, attributes=None, **groups):
    """Each group maps names to their dimensions, values and any attributes. `root` is the file."""
    with h5netcdf.File(path, "w") as file:
        for name, arrays in groups.items():
            group = file if name == "root" else file.create_group(name)
            group.attrs.update(attributes or {})
            for variable, (dims, values, *own) in arrays.items():
                for dim, size in zip(dims.split(), np.shape(values), strict=True):
                    if dim not in group.dimensions:
                        group.dimensions[dim] = size
                stored = group.create_variable(variable, dims.split(), data=np.asarray(values))
                for key, value in dict(*own).items():
                    stored.attrs[key] = value
    return path


@family.oq(6, "RDR-02", "RDR-04", "RDR-05", "RDR-08")
def test_netcdf(record, tmp_path):
    """ArviZ's groups, axes and labels, and NetCDF's conventions.

    Objective: axes are found by name, packed and missing values are restored, and statistics are
    read only if they are of the posterior's own chains and draws.
    Input: files with each of these features, and seven that hold no one ordered fit.
    """
    path, sample = tmp_path / "fit.nc", "chain draw"
    mu, arms = {"mu": (sample, X[..., 0])}, {"arm": ("arm", [1, 2])}
    posterior = mu | arms | {"theta": ("arm draw chain", X[..., 1:].T)}
    flags, depth = np.arange(24).reshape(2, 12) == 15, np.arange(24.0).reshape(2, 12)
    with reading(record, "Files", format="NetCDF", labels=["0", "1"]) as read:
        read.gives(netcdf(path, root=posterior), X[:, 2:], using={"warmup": 2}, dropped=2)
        read.gives(netcdf(path, root=arms, posterior=mu | {"theta": posterior["theta"]}))
        stored = {"divergent": flags, "energy": X[..., 0] + 7, "tree_depth": depth}
        stored |= {"max_depth_hit": depth > 20, "step_size": X[..., 1], "acceptance": X[..., 2]}
        names = "diverging energy tree_depth reached_max_treedepth step_size acceptance_rate"
        statistics = {
            n: (sample, 1.0 * x) for n, x in zip(names.split(), stored.values(), strict=True)
        }
        statistics["divergences"] = sample, 0 * depth
        library = {"inference_library": "pymc", "inference_library_version": "5.28.5"}
        stated = {
            "software": "PyMC",
            "version": "5.28.5",
            "hamiltonian": True,
            "marks_warmup": True,
        }
        netcdf(
            path,
            library,
            posterior=posterior | {"dose": ("arm", [5, 10])},
            warmup_posterior={"mu": (sample, X[:, :5, 0] + 99)},
            sample_stats=statistics,
            log_likelihood={"y": mu["mu"]},
        )
        read.gives(path, dropped=5, algorithm="NUTS", noted="log_likelihood", **stated, **stored)
        read.refuses(path, "already marked", warmup=2)
        netcdf(path, library | {"tuning_steps": 700}, posterior=posterior)
        read.gives(path, warmup=700, **stated)
        steps = {"diverging": np.dstack([flags, flags[::-1]]), "energy": X[..., :2]}
        steps["reached_max_treedepth"] = np.dstack([depth > 20, depth < 2])
        steps = {name: (f"{sample} step", 1.0 * x) for name, x in steps.items()}
        netcdf(path, posterior=posterior, sample_stats=steps)
        hit = (depth > 20) | (depth < 2)
        read.gives(path, hamiltonian=True, divergent=flags | flags[::-1], max_depth_hit=hit)
        read.gives(netcdf(path, root={"arm": ("arm", [8, 9])}, posterior=posterior))
        first, second = (mu | {"chain": ("chain", n)} for n in ([1, 2], [3, 4]))
        tuned = library | {"tuning_steps": 700}
        paths = [netcdf(path, posterior=first), netcdf(tmp_path / "2.nc", tuned, posterior=second)]
        both = cq.read_draws(paths)
        observed = [both.marks_warmup, bool(both.signs_of_hmc)]
        read.each.equal("What only the second file shows", observed, [True, True])
        for labels, names in (([7, 3], "73"), ([7, 7], "01")):
            netcdf(path, posterior=posterior | {"arm": ("arm", labels)})
            read.gives(path, X, ["mu", *(f"theta[{name}]" for name in names)])
        netcdf(path, posterior=posterior | {"chain": ("chain", [1, 3])})
        read.gives(path, labels=["1", "3"], missing=[2])
        packed = np.arange(48, dtype="int16").reshape(2, 12, 2)
        conventions = {"scale_factor": 0.5, "add_offset": 3.0, "missing_value": 30}
        letters = np.array([[*"lo"], [*"hi"]], "S1")
        netcdf(path, root={"a": (f"{sample} arm", packed, conventions), "arm": ("arm n", letters)})
        read.gives(path, np.where(packed == 30, np.nan, packed / 2 + 3), ["a[lo]", "a[hi]"])
        with h5netcdf.File(path, "w") as file:
            file.dimensions = {"chain": 2, "draw": 12}
            file.create_variable("a", sample.split(), data=depth, fillvalue=5.0)
        read.gives(path, np.where(depth == 5, np.nan, depth)[..., None], "a")

    with reading(record, "Refusals") as read:
        read.refuses(netcdf(path, prior=mu), "no posterior group")
        read.refuses(netcdf(path, posterior={"mu": ("chain", [1.0, 2.0])}), "chain and draw")
        read.refuses(netcdf(path, posterior=mu | {"draw": ("draw", [0, *range(11)])}), "not rise")
        for statistics, cause in (
            ({"diverging": (sample, depth[:, 1:])}, "not those of the posterior"),
            ({"energy": (sample, depth), "chain": ("chain", [1, 0])}, "not those of the posterior"),
            (dict.fromkeys(["beta", "log_marginal_likelihood"], ("chain", [1, 1])), "sequential"),
        ):
            read.refuses(netcdf(path, posterior=mu, sample_stats=statistics), cause)
        for link in (
            lambda file: file.update({"prior/b": h5py.ExternalLink("other.nc", "b")}),
            lambda file: file.create_dataset("b", (2, 12), "f8", external="other.bin"),
        ):
            with h5py.File(netcdf(path, posterior=mu), "a") as file:
                link(file)
            read.refuses(path, "stored elsewhere")
