"""Reading draws.

Files written by the samplers and by R, and files laid out in the same way around known numbers,
are read. The known numbers encode their own chain, draw and variable, so that any value read into
the wrong place is seen.
"""

import bz2
import gzip
import lzma

import numpy as np
import pandas as pd
import pytest

import chainqual as cq

from .. import sampler_files as files
from ..evidence import Family, Source
from ..sampler_files import FORMATS, NAMES, lines, placed, stacked, wide_rows, write
from ..studies import DATA, DEMO

family = Family("READ", position=300)


def account(draws):
    return [[chain.rows_read, chain.warmup_dropped, chain.draws] for chain in draws.chains]


def check_means(record, draws, run):
    expected = pd.read_csv(DATA / run / "expected.csv", index_col=0)
    record.equal("Variables", list(draws.names), list(expected.index), source=Source.POSTERIOR)
    observed = [draws[name].mean() for name in expected.index]
    record.close("Means", observed, expected["mean"].to_numpy(), rel=1e-12, source=Source.POSTERIOR)
    return expected


@family.oq(1, "RDR-01", "RDR-05")
def test_cmdstan_with_saved_warmup(record):
    """A thinned CmdStan run with its warm-up saved.

    Objective: every row is accounted for, and the settings are those of the header.
    Input: the 6-MP run: four chains of 1,000 warm-up and 2,000 further iterations, thinned by 3.
    """
    draws = cq.read_draws(DEMO)
    record.step("Warm-up rows: 1000/3, rounded up, is 334. Draws: 2000/3, rounded up, is 667.")
    record.equal(
        "Rows read, dropped and kept", account(draws), [[1001, 334, 667]] * 4, source=Source.INPUT
    )
    record.equal("First draw of log_hr", draws["log_hr"][0, 0], -1.6512538, source=Source.INPUT)
    settings = draws.settings
    stated = [settings.version, settings.warmup, settings.iterations, settings.thin]
    record.equal("Version and run length", stated, ["2.39.0", 1000, 2000, 3], source=Source.INPUT)
    check_means(record, draws, "stan_warmup_thin")


@family.oq(2, "RDR-01")
def test_cmdstan_matrices_and_statistics(record):
    """Matrices and sampler statistics from CmdStan.

    Objective: matrix elements keep their indices, and divergences their chains.
    Input: a bivariate meta-analysis with 2 × 2 and 2 × 3 matrices, and a run with 31 divergences.
    """
    check_means(record, cq.read_draws(DATA / "stan_matrix_gq"), "stan_matrix_gq")
    observed = cq.read_draws(DATA / "stan_divergent").sampler.divergent.sum(axis=1)
    expected = pd.read_csv(DATA / "stan_divergent" / "hmc.csv")["divergences"]
    record.equal("Divergences by chain", observed.tolist(), list(expected), source=Source.INPUT)


@family.oq(3, "RDR-01", "RDR-05")
@pytest.mark.parametrize("saved", ["1", "true"])
def test_warmup_does_not_count(record, tmp_path, saved):
    """A divergence during saved warm-up.

    Objective: warm-up rows are dropped under either spelling, with their divergences.
    Input: 250 warm-up and 250 further iterations thinned by 4; the last warm-up row diverges.
    """
    rows = [[int(row == 62), row] for row in range(126)]
    settings = {"num_warmup": 250, "num_samples": 250, "thin": 4, "save_warmup": saved}
    text = files.stan_text(rows, ["divergent__", "row"], warmup_rows=63, **settings)
    draws = cq.read_draws(write(tmp_path / "output.csv", text))
    kept = [draws["row"][0, 0], draws.chains[0].draws, draws.sampler.divergent.sum()]
    what = f"First row kept, draws and divergences with save_warmup = {saved}"
    record.equal(what, kept, [63, 63, 0], source=Source.INPUT)


@family.oq(4, "RDR-02")
def test_jags(record):
    """JAGS nodes monitored over different iterations.

    Objective: each node keeps its own draws.
    Input: CODA files from JAGS 4.3.1 with nodes of 1,000, 600 and 300 draws in four chains.
    """
    draws = cq.read_draws(DATA / "jags_ragged_monitor")
    expected = check_means(record, draws, "jags_ragged_monitor")
    lengths = [draws[name].shape[1] for name in draws.names]
    record.equal("Draws", lengths, list(expected["draws_per_chain"]), source=Source.POSTERIOR)


@family.oq(5, "RDR-02", "RDR-05")
def test_netcdf(record):
    """NetCDF from NumPyro and ArviZ.

    Objective: elements are named by their coordinates, and the warm-up group is left out.
    Input: a Weibull model in single precision, with text and integer coordinates.
    """
    draws = cq.read_draws(DATA / "netcdf_numpyro_arviz1")
    check_means(record, draws, "netcdf_numpyro_arviz1")
    record.equal(
        "Rows read, dropped and kept", account(draws), [[1500, 500, 1000]] * 4, source=Source.INPUT
    )


@family.oq(6, "RDR-02")
@pytest.mark.parametrize(
    "name", sorted(path.name for path in FORMATS.iterdir() if path.suffix != ".R")
)
def test_files_written_by_r(record, name):
    """R's formats, and the layouts of SAS and Stata.

    Objective: every value is read into its own chain, draw and variable.
    Input: 2 chains of 12 draws of 3 variables, written by R. None of the files is from SAS or
    Stata itself. R's text files hold 15 significant digits.
    """
    observed = stacked(cq.read_draws(FORMATS / name))
    record.close(name, observed, placed(), rel=1e-14, source=Source.INPUT)


@family.oq(7, "RDR-02")
def test_many_chains(record, tmp_path):
    """Eleven chains in each layout.

    Objective: values are read exactly, and chain 10 follows chain 9.
    Input: 11 chains of 12 draws of 3 variables, as CODA, NONMEM, long and Excel files.
    """
    x = placed(chains=11).round(10)
    header, *rows = wide_rows(x)
    pd.DataFrame(rows, columns=header).to_excel(tmp_path / "draws.xlsx", index=False)
    sources = {
        "CODA": files.write_coda(tmp_path / "jags", x),
        "NONMEM": files.write_nonmem(tmp_path / "nonmem", x),
        "Long table": write(tmp_path / "long.csv", lines(files.long_rows(x))),
        "Excel": tmp_path / "draws.xlsx",
    }
    for what, source in sources.items():
        record.close(what, stacked(cq.read_draws(source), NAMES), x, source=Source.INPUT)


@family.oq(8, "RDR-03")
def test_tables_as_saved(record, tmp_path):
    """One table, saved in six ways.

    Objective: separators, decimal commas, titles, line ends and row order change nothing.
    Input: 2 chains of 12 draws of 3 variables.
    """
    header, *rows = wide_rows(placed())
    plain = lines([header, *rows])
    texts = {
        "Semicolons and decimal commas": lines([header, *rows], ";").replace(".", ","),
        "Tabs": lines([header, *rows], "\t"),
        "Byte-order mark and CRLF": "\ufeff" + plain.replace("\n", "\r\n"),
        "Title and empty rows": "Study 1, final\n\n" + plain.replace("\n", "\n,,,,\n"),
        "Other headers": plain.replace("chain,iteration", " CHAIN , Iteration No."),
        "Rows reversed": lines([header, *rows[::-1]]),
    }
    for what, text in texts.items():
        draws = cq.read_draws(write(tmp_path / "draws.csv", text))
        record.close(what, stacked(draws), placed(), source=Source.INPUT)


@family.oq(9, "RDR-01", "RDR-03")
def test_unusual_cells(record, tmp_path):
    """Hard and non-finite numbers.

    Objective: decimals are rounded correctly, and a non-finite cell spoils no other value.
    Input: a subnormal number, 17-digit numbers, a tie, Booleans, and spellings of NaN and infinity.
    """
    cells = {
        "1.5e-322": 30 * 2.0**-1074,
        "0.30000000000000004": 0.1 + 0.2,
        "9007199254740993": 2.0**53,
        "1.7976931348623157e308": np.finfo(float).max,
        "TRUE": 1,
        "false": 0,
        "nan": np.nan,
        "NA": np.nan,
        "-inf": -np.inf,
        "1.#INF": np.inf,
    }
    rows = [[cell, row] for row, cell in enumerate(cells)]
    draws = cq.read_draws(write(tmp_path / "output.csv", files.stan_text(rows, ["a", "b"])))
    record.close("The cells", draws["a"][0], list(cells.values()), source=Source.INPUT)
    record.close("The other variable", draws["b"][0], np.arange(10), source=Source.INPUT)
    # A file of plain numbers goes to another parser.
    draws = cq.read_draws(write(tmp_path / "plain.csv", files.stan_text(rows[:4], ["a", "b"])))
    plain = list(cells.values())[:4]
    record.close("The first four alone", draws["a"][0], plain, source=Source.INPUT)


@family.oq(10, "RDR-02", "RDR-05")
def test_frequencies_and_warmup(record, tmp_path):
    """Stata's frequencies, and warm-up dropped on request.

    Objective: a row stands for as many draws as _frequency says, and only --warmup drops any.
    Input: rows 5, 6 and 7 with frequencies 2, 1 and 3; then rows that were expanded already.
    """
    text = "_chain,_index,b,_frequency\n1,1,5,2\n1,3,6,1\n1,4,7,3\n"
    path = write(tmp_path / "draws.csv", text)
    record.close("Draws", cq.read_draws(path)["b"][0], [5, 5, 6, 7, 7, 7], source=Source.INPUT)
    draws = cq.read_draws(path, warmup=2)
    record.close("With --warmup 2", draws["b"][0], [6, 7, 7, 7], source=Source.INPUT)
    record.equal("Rows read, dropped and kept", account(draws), [[6, 2, 4]], source=Source.INPUT)
    with record.refused("Expanded rows", cq.DrawsError, "draws.csv", "expanded already"):
        cq.read_draws(write(path, "draw,b,_frequency\n1,5,2\n2,5,2\n3,6,1\n"))


@family.oq(11, "RDR-02")
def test_thinning_and_missing_chains(record, tmp_path):
    """What the numbers of the iterations and of the chains show.

    Objective: an even step is the thinning, and a chain that was left out is remarked on.
    Input: files 1, 2 and 4 of a run, each with iterations 1001, 1006 and so on; then the same
    files named by their seeds.
    """
    for number, chain in zip((1, 2, 4), placed(chains=3).tolist(), strict=True):
        text = lines([["Iteration", *NAMES], *([1001 + 5 * d, *x] for d, x in enumerate(chain))])
        write(tmp_path / "numbered" / f"post{number}.csv", text)
        write(tmp_path / "seeds" / f"post{1963 + number}.csv", text)
    draws = cq.read_draws(tmp_path / "numbered")
    record.equal("Thinning", draws.settings.thin, 5, source=Source.INPUT)
    record.equal("Missing chains", list(draws.missing_chains), [3], source=Source.INPUT)
    by_seed = cq.read_draws(tmp_path / "seeds").missing_chains
    record.equal("Missing chains, named by seed", list(by_seed), [], source=Source.INPUT)


@family.oq(12, "RDR-02", "RDR-05")
def test_nonmem_steps_and_formats(record, tmp_path):
    """NONMEM's NUTS after a preparatory step, in the formats that its guide allows.

    Objective: the draws of NUTS are read, under their own names, whatever FORMAT= was.
    Input: a BAYES table of burn-in only, then a NUTS table with two draws, which have
    Fortran's three-digit exponents. Cells are parted by spaces, tabs, or commas with quoted names.
    """
    names = ["THETA1", "OMEGA(2,1)"]
    rows = [["1.25000E+00", "-2.50000+101"], ["1.50000-101", "5.00000E-01"]]
    spaced = files.nonmem_text([], names) + files.nonmem_text(
        rows, names, method="NUTS Bayesian Analysis", number=2
    )
    for what, separator in {"Spaces": " ", "Tabs": "\t", "Commas": ","}.items():
        text = "".join(
            line if line.startswith("TABLE") else lines([line.split()], separator)
            for line in spaced.splitlines(keepends=True)
        ).replace(",OMEGA(2,1)", ',"OMEGA(2,1)"')
        observed = stacked(cq.read_draws(write(tmp_path / "1.ext", text)), names)
        record.close(what, observed[0], [[1.25, -2.5e101], [1.5e-101, 0.5]], source=Source.INPUT)


@family.oq(13, "RDR-02", "RDR-03")
@pytest.mark.parametrize("packer", [gzip, bz2, lzma], ids=["gz", "bz2", "xz"])
def test_packed_chains(record, tmp_path, packer):
    """Packed files among plain ones.

    Objective: a chain is read whether or not its file is packed.
    Input: four chains as CmdStan, CODA, NONMEM and CSV files, the first and last file packed.
    """
    x = placed(chains=4)
    suffix = {gzip: ".gz", bz2: ".bz2", lzma: ".xz"}[packer]
    for number, chain in enumerate(x.tolist(), 1):
        write(tmp_path / "CSV" / f"post{number}.csv", lines([NAMES, *chain]))
    files.write_stan(tmp_path / "CmdStan", x)
    files.write_coda(tmp_path / "CODA", x)
    files.write_nonmem(tmp_path / "NONMEM", x)
    for folder in sorted(tmp_path.iterdir()):
        first, *_, last = sorted(folder.iterdir())
        for path in (first, last):
            path.with_name(path.name + suffix).write_bytes(packer.compress(path.read_bytes()))
            path.unlink()
        record.close(
            f"{folder.name}, {suffix}", stacked(cq.read_draws(folder)), x, source=Source.INPUT
        )
