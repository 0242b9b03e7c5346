"""Which files are the fit.

A folder holds much besides draws. No chain may be passed over or counted twice, and no file may be
taken for a chain that is not one.
"""

import json
import os
import shutil

import chainqual as cq

from ..evidence import Family, Source
from ..reading import NOTHING, X, reading
from ..sampler_files import (
    FORMATS,
    NAMES,
    lines,
    placed,
    stan_text,
    wide_rows,
    write,
    write_coda,
    write_stan,
)
from ..studies import DATA, command

family = Family("DIR", position=308)
WIDE, ROWS = lines(wide_rows(X)), X[0].tolist()
ANY_RUN = dict.fromkeys([*NOTHING, "seeds"], ...) | {"missing": []}
CLUTTER = {
    "plan.toml": "format = 1\n",
    "results.csv": "variable,kind,chains,draws,mean,rhat,status\nmu,parameter,4,100,0.5,1,met\n",
    "by_chain.csv": "chain,divergences\n1,0\n2,3\n",
    "notes.txt": 'Run on "Monday\n',
    "subjects.csv": "id,arm,weeks\n1,placebo,3\n",
    "appendix.docx": "PK\3\4",
    "draws.log": WIDE,
    "source/draws.csv": WIDE,
    "._draws.csv": WIDE,
    "~$draws.xlsx": "\0",
}


def a_file_each(folder, pattern, labels="12"):
    chains = placed(chains=len(labels)).tolist()
    return [
        write(folder / pattern.format(label), lines([NAMES, *chain]))
        for label, chain in zip(labels, chains, strict=True)
    ]


@family.oq(1, "RDR-02", "RDR-04")
def test_the_fit_in_a_folder(record, tmp_path):
    """A fit among other files.

    Objective: a sampler's files go before tables, and those before a workspace; the rest is listed.
    Input: six kinds of fit among plans, summaries, logs and hidden files; and folders of two fits.
    """
    fits = (
        lambda folder: write_stan(folder, X),
        lambda folder: write_coda(folder, X),
        lambda folder: write(folder / "draws.csv", WIDE),
        lambda folder: a_file_each(folder, "post{}.csv"),
        lambda folder: a_file_each(folder, "chain_{}.txt", "AB"),
        lambda folder: shutil.copy(FORMATS / "draws_df.rds", folder / "a.RDS"),
    )
    skipped = "appendix.docx, by_chain.csv, draws.log, notes.txt, plan.toml, results.csv and subj"
    with reading(record, "Folders", **ANY_RUN) as read:
        for number, fit in enumerate(fits):
            folder = tmp_path / f"among {number}"
            for name, content in CLUTTER.items():
                write(folder / name, content)
            read.refuses(folder, "no file of draws")
            fit(folder)
            read.gives(str(folder), noted=skipped)
        folder = write(tmp_path / "stan" / "mode.csv", stan_text(ROWS, method="optimize")).parent
        read.refuses(folder, "not MCMC")
        read.gives(write(folder / "draws.csv", lines(wide_rows(X + 1))).parent, X + 1)
        read.gives(write_stan(folder, X))
        for content in ("", "\0\0\0", "# stan_ver", stan_text(ROWS, method="laplace")):
            read.refuses(write(folder / "output_3.csv", content).parent, "output_3.csv")
        folder = a_file_each(tmp_path / "workspace", "post{}.csv")[0].parent
        shutil.copy(DATA / "r_objects" / "workspace.RData", folder)
        read.gives(folder)
        for at, name in enumerate(["m-1-x7f.csv", "m-2-b3k.csv"]):
            write(tmp_path / "random" / name, stan_text(X[at].tolist(), id=at + 1))
        read.gives(tmp_path / "random")
        header, *rows = wide_rows(placed(chains=3))
        write(tmp_path / "parts" / "part1.csv", lines([header, *rows[:24]]))
        write(tmp_path / "parts" / "part2.csv", lines([header, *rows[24:]]))
        read.gives(tmp_path / "parts", placed(chains=3))

    with reading(record, "Refusals") as read:
        write(tmp_path / "random" / "n-1-q2w.csv", stan_text(ROWS, id=1))
        write_coda(write_stan(tmp_path / "samplers", X), X)
        a_file_each(tmp_path / "arms", "arm_{}.csv", "AB")
        for number in "12":
            a_file_each(tmp_path / "fits", f"fit{number}_{{}}.csv")
            write(tmp_path / "imputed" / f"imputation{number}.csv", WIDE)
        for name in ("random", "samplers", "arms", "fits", "imputed"):
            read.refuses(tmp_path / name, "possible fit")
        write_coda(tmp_path / "jags", X)
        write(tmp_path / "jags" / "CODAchain3.txt.bak", "1 0.5\n")
        read.refuses(tmp_path / "jags" / "CODAindex.txt", "further chain")
        stan, table = write(tmp_path / "a.csv", stan_text(ROWS)), write(tmp_path / "b.csv", WIDE)
        for source, cause in (
            ([], "No draws"),
            (tmp_path / "missing.csv", "missing.csv"),
            ([tmp_path, stan], "alone"),
            ([stan, table], "differ in format"),
            ([stan, tmp_path / "jags" / ".." / "a.csv"], "twice"),
            ([stan] * 1001, "limit of 1,000"),
        ):
            read.refuses(source, cause)
        for name, start, kind in (
            ("a.npz", b"PK\3\4", "NumPy"),
            ("a.zip", b"PK\3\4", "archive"),
            ("a.nc", b"CDF\1", "NetCDF-3"),
            ("a.rds", bytes.fromhex("28b52ffd"), "zstd"),
            ("a.stan", WIDE.encode(), "program"),
        ):
            (tmp_path / name).write_bytes(start + bytes(100))
            read.refuses(tmp_path / name, kind)


@family.oq(2, "RDR-02", "CRI-11")
def test_gaps(record, tmp_path):
    """Gaps in the numbers of files, folders, chain ids and chain columns.

    Objective: each missing number is found, from 1 or from 0; numbers above both 10 and twice the
    count of chains are seeds.
    Input: chains under 16 numberings.
    """
    gaps = {
        (1, 2, 4): [3],
        (2, 3, 4): [1],
        (0, 1, 3): [2],
        (1, 4): [2, 3],
        ("01", "02", "04"): [3],
        (*range(1, 11), 12): [11],
        (1, 10): [*range(2, 10)],
        (1, 11): [],
        (1, 2, 3, 4, 5, 12): [*range(6, 12)],
        (1, 2, 3, 4, 5, 13): [],
        (0, 1, 2): [],
        (3,): [],
        (1, 42, 1963): [],
    }
    with reading(record, "Missing chains", **ANY_RUN) as read:
        for at, (numbers, missing) in enumerate(gaps.items()):
            x, folder = placed(chains=len(numbers)), tmp_path / f"run{at}"
            a_file_each(folder, "study7_post{}.csv", numbers)
            read.gives(folder, x, missing=missing)
            header, *rows = wide_rows(x)
            rows = [[numbers[chain - 1], *rest] for chain, *rest in rows]
            table = write(tmp_path / "a.csv", lines([header, *rows]))
            read.gives(table, x, missing=missing, labels=list(map(str, numbers)))
        x = placed(chains=3)
        for name, missing in {"a{0}/p.csv": [3], "b{0}/b{0}.csv": [3], "{0}/{0}7.csv": []}.items():
            read.gives(a_file_each(tmp_path, name, (1, 2, 4)), x, missing=missing)
        for name, number, rows in zip("abc", (1, 2, 4), x.tolist(), strict=True):
            write(tmp_path / "stan" / f"output_{name}.csv", stan_text(rows, id=number))
        read.gives(tmp_path / "stan", x, missing=[3], labels=[*"124"])


@family.oq(3, "RDR-02", "CLI-01")
def test_patterns(record, tmp_path):
    """Wildcards in a command's paths.

    Objective: * and ? give their files in natural order, brackets are part of a name, and a
    pattern that matches nothing stops the command.
    Input: c9.csv to c11.csv, and pairs such as fit[1].csv and fit1.csv.
    """

    def checked(pattern):
        run = command("check", f"{tmp_path}{os.sep}{pattern}", "--format", "json")
        return [chain["file"] for chain in json.loads(run.stdout)["chains"]]

    with record.each("Files read", source=Source.SPECIFICATION) as each:
        names = [path.name for path in a_file_each(tmp_path, "c{}.csv", (9, 10, 11))]
        each.equal("*", checked("c*.csv"), names)
        each.equal("?", checked("c1?.csv"), names[1:])
        for meant, other, pattern in (
            ("fit[1].csv", "fit1.csv", "fit[1].csv"),
            ("fit[1]_a.csv", "fit1_a.csv", "fit[1]_?.csv"),
            ("run[1]/meant.csv", "run1/other.csv", "run[1]/*.csv"),
        ):
            write(tmp_path / other, WIDE)
            each.equal(f"{pattern}: exit status", command("check", tmp_path / pattern).exit_code, 2)
            name = write(tmp_path / meant, WIDE).name
            each.equal(pattern, checked(pattern), [name] * 2)


@family.oq(4, "RDR-01", "RDR-04", "RDR-08")
def test_every_file_counts(record, tmp_path):
    """Three chains, of which the first, the second or the third is unlike the others.

    Objective: wherever it stands, a misfit is refused, and what it alone states is reported.
    Input: CmdStan files that differ in model, data, variables, length, statistics or settings.
    """
    x = placed(chains=3)

    def chains(odd, rows=None, **header):
        usual = [stan_text(own, id=n) for n, own in enumerate(x.tolist(), 1)]
        usual[odd] = stan_text(rows or x[odd].tolist(), id=odd + 1, **header)
        return [write(tmp_path / f"{n}.csv", text) for n, text in enumerate(usual, 1)]

    with reading(record, "One of three") as read:
        for odd in range(3):
            wider = [[*row, 0] for row in ROWS]
            for rows, header, cause in (
                (None, {"model": "other"}, "model"),
                (None, {"data": "other.json"}, "data file"),
                (ROWS[1:], {}, "length"),
                (wider, {"columns": ["mu", "theta.1", "theta.2", "tau"]}, "tau"),
                (wider, {"columns": ["mu", "theta.1", "theta.2", "energy__"]}, "energy"),
            ):
                read.refuses(chains(odd, rows, **header), cause)
            paths = chains(odd, engine="static", stan_version_patch=1)
            settings = cq.read_draws(paths).settings
            observed = [sorted(text.split(", ")) for text in (settings.version, settings.algorithm)]
            read.each.equal("Stated", observed, [["2.39.0", "2.39.1"], ["NUTS", "static HMC"]])
            read.each.equal("Only HMC", cq.read_draws(chains(odd, engine="")).pure_hmc, False)
        for number, rows in zip((3, 5), x.tolist(), strict=False):
            write(tmp_path / "one" / f"a_{number}.csv", stan_text(rows, id=3, num_chains=4))
        draws = cq.read_draws(tmp_path / "one")
        observed = [[chain.label for chain in draws.chains], draws.missing_chains]
        read.each.equal("Two of chains 3 to 6", observed, [["3", "5"], [4, 6]])
