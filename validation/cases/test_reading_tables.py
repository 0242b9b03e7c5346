"""Tables.

One table of known numbers is saved in many ways. Each gives those numbers or, where it could be
read in two ways, a refusal that names the place and the cause.
"""

import re
import struct
from datetime import date
from decimal import Decimal
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat

import chainqual as cq

from ..evidence import Family, Source
from ..reading import X, reading
from ..sampler_files import NAMES, lines, long_rows, placed, wide_rows, write

family = Family("TAB", position=301)
HEADER, *BODY = wide_rows(X)
WIDE, LONG = lines([HEADER, *BODY]), lines(long_rows(X))
FRAME = pd.DataFrame(BODY, columns=HEADER)
SAVES = (
    lambda s: s.replace(",", ";"),
    lambda s: s.replace(",", ";").replace(".", ","),
    lambda s: re.sub(r"(\d+)\.(\d+)", r'"\1,\2"', s),
    lambda s: s.replace(",", "\t"),
    lambda s: s.replace(",", "|"),
    lambda s: "  " + s.replace(",", "   ").replace("\n", " \n  "),
    lambda s: s.replace(",", " , "),
    lambda s: re.sub(r"[^,\n]+", r'"\g<0>"', s),
    lambda s: "\ufeff" + s.replace("\n", "\r\n"),
    lambda s: s.replace("\n", "\r"),
    str.rstrip,
    lambda s: "\n" + s.replace("\n", "\n\n,,,\n"),
    lambda s: "Study 7; final\nExported,2026\n\n" + s,
    lambda s: "sep=,\n" + s,
    lambda s: s.replace("\n", ",\n"),
    lambda s: re.sub(r"(\d)\n", "\\1,\n", s),
    lambda s: re.sub(r"(?m)^(?=.)", ",", s),
)


def in_folder(folder):
    return lambda text, name="draws.csv": write(folder / name, text)


@family.oq(1, "RDR-03")
def test_layouts(record, tmp_path):
    """Separators, headings, counters and the order of rows.

    Objective: none changes a draw, and only a counter or a constant text is set aside.
    Input: wide and long tables, each saved in 17 ways; each accepted heading; 11 chains in reverse;
    and a table of 45,000 cells.
    """
    table = in_folder(tmp_path)
    with reading(record, "As saved") as read:
        for save in SAVES:
            read.gives(table(save(WIDE)))
            read.gives(table(save(LONG)))
        x = placed(chains=3, draws=3000)
        large = lines(wide_rows(x))
        read.gives(table(large), x)
        read.refuses(table(large.rstrip() + "x"), "line 9001, column theta[2]")
        commas = large.replace(",", ";").replace(".", ",")
        read.refuses(table(commas.replace(",", ".", 1)), "comma")
        read.refuses(table(large.replace(",", ";").replace(".", ",", 1)), "line 2", "comma")
        read.gives(
            table(commas + "".join(f"{c};3001;1,125;2;3\n" for c in "123")),
            np.hstack([x, [[[1.125, 2, 3]]] * 3]),
        )
        for cell in ("0,125", "1234,125", "1,25", "1,1250", "1,125e0"):
            read.gives(
                table(f"a;b\n{cell};2,125\n"), [[[float(cell.replace(",", ".")), 2.125]]], "ab"
            )

    with reading(record, "Headings") as read:
        backwards = lines([HEADER, *BODY[::-1]])
        for names in (
            *(
                ".chain,.iteration",
                "CHAIN,ITER",
                "Chain ID,Draw",
                "chain__,iter__",
                "_chain,_index",
            ),
            *("chain no,sample", "mcmc_chain,step", "Chains,ITERATIO"),
        ):
            read.gives(table(backwards.replace("chain,iteration", names)), noted="")
        for name in ("variable", "Name", "node", "term"):
            read.gives(table(LONG.replace("Parameter", name)))
        numbered = [[at, *row] for at, row in enumerate(BODY, 1)]
        for name in ("", "X", "Unnamed: 0", "...1", "Obs", "_N_", ".draw", "sample"):
            read.gives(table(lines([[name, *HEADER], *numbered])))
        for texts in (["RX-301"] * 2, ["301-02"] * 2, ["out1.csv", "out2.csv"]):
            frame = FRAME.assign(study=np.repeat(texts, 12))
            for source in (frame, table(frame.to_csv(index=False))):
                read.gives(source, noted="not assessed: study")
        x = placed(variables=6)
        x[..., :3], x[..., 5] = x[..., :3] * 1024 % 2 > 1, 2 * np.arange(12)
        names = ["n", "draw", "chain", "step", "iter", "id"]
        frame = pd.DataFrame(x.reshape(24, 6), columns=names)
        for chain in (".chain", "_chain", "chain__"):
            read.gives(
                frame.assign(**{chain: FRAME.chain, ".iteration": FRAME.iteration}), x, names
            )

    with reading(record, "Order") as read:
        x = placed(chains=11)
        header, *body = wide_rows(x, ["θ", "Δ[1]", "größe"])
        labelled = [[f"chain {chain}", *rest] for chain, *rest in reversed(body)]
        labels = [f"chain {number}" for number in range(1, 12)]
        read.gives(table(lines([header, *labelled])), x, header[2:], labels=labels)
        header, *body = long_rows(X)
        read.gives(table(lines([header, *body[:3], *(body[3 + n * 7 % 69] for n in range(69))])))
        x = placed(draws=40)[:, ::-1]
        in_turn = [[c + 1, *x[c, d].tolist()] for d in range(40) for c in (1, 0)]
        read.gives(table(lines([["chain", *NAMES], *in_turn])), x)
        first = table("Title\n" + lines([NAMES, *X[0].tolist()]), "b.csv")
        second = table(lines([NAMES[::-1], *X[1, :, ::-1].tolist()]), "a.csv")
        read.gives([first, second], files=["b.csv", "a.csv"], noted="line 2")
        read.gives([second, first], X[::-1, :, ::-1], NAMES[::-1], noted="line 2")
        read.gives(table(lines([["mu"], *X[0, :, :1].tolist()])), X[:1, :, :1], ["mu"])


@family.oq(2, "RDR-02", "RDR-05", "RDR-08")
def test_what_the_iterations_show(record, tmp_path):
    """Thinning, missing rows, warm-up and frequencies.

    Objective: only an even step that all chains share is a thinning; --warmup drops the same
    iterations from every variable and from the sampler's statistics.
    Input: tables with five numberings, a variable stored half as often, and Stata's frequencies.
    """
    table = in_folder(tmp_path)
    with reading(record, "Numberings") as read:
        for header, *body in (wide_rows(X), long_rows(X)):
            frame = pd.DataFrame(body, columns=header).rename(columns=str.lower)
            read.gives(frame.assign(iteration=996 + 5 * frame.iteration), thin=5, noted="")
            read.gives(frame.assign(iteration=2 * frame.iteration - 2), thin=2)
            read.gives(frame.assign(iteration=1000 + frame.iteration), noted="")
            read.gives(frame.assign(iteration=2 * frame.iteration + frame.chain), noted="")
            read.gives(frame.assign(iteration=frame.iteration**2), noted="unevenly")
        read.gives(table(WIDE.replace("\n2,12,", "\n2,13,")), noted="unevenly")
        saved = "_chain,_index,b,_frequency\n2,4,8,1\n2,1,7,3\n1,1,5,2\n1,3,6,2\n"
        read.gives(table(saved), np.dstack([[[5, 5, 6, 6], [7, 7, 7, 8]]]), ["b"])
        counted = "_index,b,_frequency\n1,5,2\n2,6,3\n3,7,1\n"
        both = "iter,draw,.iteration,b\n5,8,2,6\n6,9,1,5\n"
        read.gives(table(both), [[[5], [6]]], ["b"])
        read.gives(table(both.replace(".iteration", "step")), [[[6], [5]]], ["b"])
        read.gives(table(counted), np.dstack([[5, 5, 6, 6, 6, 7]]), ["b"])

        header, *body = long_rows(X)
        kept = [[*row, "label"] for row in body if row[2] != "mu" or row[0] % 2 == 0]
        draws = cq.read_draws(table(lines([[*header, "Label"], *kept])), warmup=3)
        observed = [draws["mu"], draws["theta[1]"], draws.chains[1].draws]
        read.each.equal("Stored apart", observed, [X[:, 3::2, 0], X[:, 3:, 1], 9])

    flags, energy = np.isin(np.arange(24), [1, 15]).reshape(2, 12), X[..., 0] + 7
    with reading(record, "Statistics", hamiltonian=True, divergent=flags, energy=energy) as read:
        wide, ids = FRAME.assign(divergent__=flags.ravel(), energy__=energy.ravel()), HEADER[:2]
        for frame in (wide, wide.melt(ids), wide.melt([*ids, "divergent__", "energy__"])):
            read.gives(frame)
            read.gives(table(frame.to_csv()))
        for flag in ("diverging", "Divergent", "n_divergent", "DIVERGEN"):
            read.gives(wide.rename(columns={"divergent__": flag, "energy__": "energy"}), noted=flag)
        later = {"divergent": flags[:, 2:], "energy": energy[:, 2:]}
        draws = read.gives(wide, X[:, 2:], using={"warmup": 2}, dropped=2, **later)
        read.gives(wide, using={"warmup": 0})
        read.refuses(draws, "already marked", warmup=1)
        read.refuses(wide, "leaves no draws", warmup=12)
        for rows in (-1, 1.5, True):
            read.refuses(wide, "whole number", warmup=rows)
        parts = wide[wide.chain == 1], FRAME[FRAME.chain == 2]
        read.refuses([table(p.to_csv(), f"{n}.csv") for n, p in enumerate(parts)], "divergent")
        of_arviz = {
            "chain": FRAME.chain,
            "draw": FRAME.iteration - 1,
            ("posterior", "mu"): FRAME.mu,
            ("posterior", "theta[0]", np.int64(1)): FRAME["theta[1]"],
            ("theta", np.str_("2")): FRAME["theta[2]"],
            ("log_likelihood", "y[0]", 0): 1.5,
            ("sample_stats", "diverging"): flags.ravel(),
            ("sample_stats", "energy"): energy.ravel(),
        }
        read.gives(table(pd.DataFrame(of_arviz).to_csv()), noted="log_likelihood")
        matrix = pd.DataFrame({"draw": [0], ("posterior", "m[0,1]", "a", "b"): [0.5]})
        read.each.equal("A matrix", cq.read_draws(table(matrix.to_csv())).names, ["m[a,b]"])
        as_parameters = {"energy": X[..., 0], "divergent": X[..., 1]}
        read.each.equal("Parameters", cq.read_draws(as_parameters).names, list(as_parameters))
        beside = cq.read_draws({"divergent": ~flags, "depth": energy, "divergent__": flags})
        read.each.equal("Beside Stan's", beside.names, ["divergent", "depth"])


@family.oq(3, "RDR-03", "RDR-04")
def test_tables_that_are_refused(record, tmp_path):
    """Tables that are ambiguous or malformed.

    Objective: each is refused, with its file, its place and its cause.
    Input: tables with one fault each.
    """
    causes = [
        (FRAME.set_index("iteration").rename_axis(None).iloc[:, 1:].to_csv(), "no chain column"),
        (lines([["Obs", "a"], *([n % 12, n] for n in range(24))]), "line 14, column Obs"),
        (WIDE + lines(BODY[:1]), "line 26, column iteration: the counter"),
        (WIDE + WIDE, "line 26, column iteration: the cell holds text"),
        (lines([HEADER, *BODY[:-1]]), "chain 1 has 12 and chain 2 has 11 draws"),
        (lines([HEADER, *BODY[1:]]), "chain 1 has 11 and chain 2 has 12 draws"),
        (lines(long_rows(X)[:-1]), "variable theta[2]: the chains differ in length"),
        (WIDE[: WIDE.rindex(",")], "line 25: the row has 4 of 5 fields"),
        (WIDE + "2,13,1,2,3,4\n", "line 26: the row has 6 fields"),
        (WIDE + '2,13,1,2,"3.1', "line 26: a quotation mark"),
        *((WIDE.replace("\n2,3,", f"\n{cell},3,"), "line 16, column chain") for cell in ("NA", "")),
        (WIDE.replace("\n2,3,", "\n2.5,3,"), "a fraction cannot be a label"),
        *((WIDE.replace("\n2,3,", f"\n2,{n},"), "line 16, column iter") for n in (-1, 2.5, "Inf")),
        (WIDE.replace("mu", "Chain No"), "more than one column could give the chain"),
        (WIDE.replace("mu", "theta[2]"), "more than one variable is named"),
        (WIDE.replace("mu", ""), "line 2, column 3: the column has no name"),
        *(
            (WIDE.replace("mu", name), "not MCMC")
            for name in ("log_p__", "log_g__", "log_q__", "lp_approx__", "converged__")
        ),
        (WIDE.replace("mu", ".log_weight"), "importance sampling"),
        (WIDE.replace("mu", "_frequency"), "line 2, column _frequency"),
        ("b,_frequency\n5,2\n6,0\n", "line 3, column _frequency"),
        ("draw,b,_frequency\n1,5,1\n2,6,2\n3,6,2\n", "expanded already"),
        (",a\n0.5,0.25\n", "holds fractions"),
        (lines([HEADER]), "no draws"),
        (lines(BODY), "no single row of column names"),
        ("a,b\nmg,kg\n1.5,2.5\n", "no single row of column names"),
        ("Dear\ncolleague\n", "no single row of column names"),
        (" \n", "empty"),
        ("chain,iteration\n1,1\n", "no variable"),
        ("chain,\n1,\n", "no variable"),
        *((f"variable,chains,{n}\nmu,4,1\n", "summaries") for n in ("rhat", "n_eff", "ess_bulk")),
        ("X1.mu,X2.mu\n0.5,0.25\n", "columns of its own"),
        ("chain 1,chain 2\n0.5,0.25\n", "columns of its own"),
        ("chain,a\n1,0.5\n2,0.5\n", "more chains (2) than draws"),
        ("a;b\n1,234;5\n2,345;6\n", "line 2, column a: the comma could be"),
        ("a;b\n1.234;5\n2;0,5\n", "line 3, column b: the comma could be"),
        ("a\n1,5\n1,25\n0,75\n", "no chain column"),
        ("a,b\n1,2\n3,4\x1f5\n", "line 3, column b: the cell holds text"),
        ("a,b\n1,2\n3,4\0\n", "null bytes"),
        ("chain,name,value\n1,a,0.5\n2,b,0.5\n", "not every variable"),
        ("chain,i,name,value\n1,1,a,0.5\n1,2,a,0.5\n", "i may tell its rows apart"),
        ("name,value\na,0.5\na,0.5\nb,0.5\n", "the draws of b cannot be matched"),
        (LONG.replace("\n12,2,theta[2]", "\n13,2,theta[2]"), "theta[2] cannot be matched"),
        ("iter,name,value\n1,a,0.5\n2,a,0.5\n1,energy__,3\n", "missing at some iterations"),
        *(
            (FRAME.assign(**{name: np.repeat(texts, 12)}).to_csv(index=False), cause)
            for name, texts, cause in (
                ("fit", ["interim", "final"], "several fits"),
                ("b", ["high", "0.5"], "holds text where"),
                ("b", ["#DIV/0!"] * 2, "holds text where"),
                ("b", ["1.0D+00"] * 2, "holds text where"),
                ("divergent", ["no"] * 2, "holds text where"),
            )
        ),
        (FRAME.assign(fit=["run 1", "run 2"] * 12).to_csv(index=False), "several fits"),
    ]
    with reading(record, "Refusals") as read:
        for text, cause in causes:
            message = read.refuses(write(tmp_path / "draws.csv", text), "draws.csv", cause)
            read.each.equal("Draws quoted", re.findall(r"\d\.\d", message), [])
        for encoding in ("utf-16", "utf-16-le", "cp1252"):
            (tmp_path / "draws.csv").write_text(lines(wide_rows(X, "µab")), encoding)
            read.refuses(tmp_path / "draws.csv", "UTF-8")


@family.oq(4, "RDR-03")
def test_cells(record, tmp_path):
    """Every spelling of a number.

    Objective: each has the value, and the sign, that Python gives it, whichever cells stand beside
    it; what only resembles a number is refused.
    Input: what R, SAS, Excel and the C libraries write.
    """
    spellings = {
        "nan NaN -nan NA N/A #N/A . -nan(ind) 1.#QNAN -1.#IND00": np.nan,
        "inf +inf Inf Infinity 1.#INF 1e999": np.inf,
        "-inf -Inf -Infinity -1.#INF00 −inf": -np.inf,
        "TRUE True true 1. +1 1E+00 1e-0": 1.0,
        "FALSE False false": 0.0,
        "-0 -0e0": -0.0,
        "-.25 −0.25 -2.5e-1": -0.25,
        str(2**80 + 2**27 + 1): float(2**80 + 2**28),
    }
    with record.each("Spellings", source=Source.INPUT) as each:
        for cell, value in ((cell, x) for cells, x in spellings.items() for cell in cells.split()):
            for beside in ("1", "NA", "TRUE"):
                draws = cq.read_draws(write(tmp_path / "a.csv", f"chain,a,b\n1,{cell},{beside}\n"))
                each.equal(cell, repr(draws["a"].item()), repr(value))
    with reading(record, "Near numbers") as read:
        for cell in (
            "",
            "null",
            "[1]",
            "-NA",
            "NAx",
            "1_0",
            "٣",
            "0x10",
            "1.2.3",
            "1e",
            "1 2",
            "5%",
        ):
            read.refuses(write(tmp_path / "a.csv", f"chain,a\n1,7\n1,{cell}\n"), "line 3, column a")


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@family.oq(5, "RDR-02", "RDR-03", "RDR-04")
def test_typed_tables(record, tmp_path):
    """Workbooks, data sets and Parquet.

    Objective: the one sheet of draws is found, a missing value stays missing, and no cell or part
    of a file is passed over. Without the optional pyarrow, Parquet is refused with the remedy.
    Input: files written by openpyxl, pyreadstat and pandas.
    """
    x, path = (X / 7).round(15), tmp_path / "a.xlsx"
    table = wide_rows(x)
    with reading(record, "Workbooks") as read:
        shifted = [["Posterior draws"], [], *([None, *row] for row in table), []]
        shifted[4][3] = str(shifted[4][3])
        others = {"Data": [["y", "n"], [3, 10]], "Summary": [["mean", "rhat"], [1, 1]], "Empty": []}
        read.gives(workbook(path, **others, Draws=shifted), x, noted="Data, Summary and Empty")
        gap = [["a", "b"], [1, 2], ["#N/A", "#N/A"], [3, 4.5]]
        path = workbook(path, Summary=others["Summary"], A=gap)
        read.gives(path, [[[1, 2], [np.nan, np.nan], [3, 4.5]]], "ab")
        read.refuses(workbook(path, A=table, B=table), "sheets A and B")
        read.refuses(workbook(path, A=[*table, *BODY, [*BODY[0], 1]]), "row 50: the row has 6")
        for cell in (None, "=1/3", "#DIV/0!", date(2026, 1, 5)):
            rows = [[], [], *table, [2, 13, 0.5, 0.5, cell]]
            read.refuses(workbook(path, A=rows), "row 28, column theta[2]")

    with reading(record, "Data sets") as read:
        path, names = tmp_path / "post.xpt", ["b", "LOGLIKE", "LogPost"]
        frame = pd.DataFrame(X[0, :10], columns=names).assign(ITER=range(10))
        for version in (5, 8):
            options = {"file_format_version": version, "variable_format": {"b": "DATE9."}}
            pyreadstat.write_xport(frame, path, **options)
            read.gives(path, X[:1, :10], names)
            content = path.read_bytes()
            for spoilt, cause in (
                (content[:-32], "cut off"),
                (content[:-80], "cut off"),
                (content + content[240:], "several data sets"),
                (b"**COMPRESSED** " + content, "CPORT"),
            ):
                path.write_bytes(spoilt)
                read.refuses(path, cause)
        path.write_bytes(content[:-160])  # five whole rows: only version 8 can tell
        read.refuses(path, "cut off")
        path = tmp_path / "a.dta"
        pd.DataFrame({"b": [0.5, 1.1]}).to_stata(
            path, write_index=False, byteorder=">", version=118
        )
        content = path.read_bytes()
        for code in ("7fe000", "7fe001", "7fe01a"):  # Stata's ., .a and .z
            missing = bytes.fromhex(code).ljust(8, b"\0")
            path.write_bytes(content.replace(struct.pack(">d", 1.1), missing))
            read.gives(path, [[[0.5], [np.nan]]], "b")

    with reading(record, "Parquet") as read:
        path = write(tmp_path / "a.parquet", "PAR1")
        read.refuses(path, "cut off" if find_spec("pyarrow") else "pip install pyarrow")
        if find_spec("pyarrow"):
            FRAME.set_index(["chain", "iteration"]).to_parquet(path, row_group_size=5)
            read.gives(path)
            columns = {
                "scaled": [Decimal("0.25"), None, Decimal("-1.50")],
                "whole": pd.array([2**40, None, -1], "Int64"),
                "flag": [True, None, False],
            }
            pd.DataFrame(columns).to_parquet(path)
            read.gives(path, [[[0.25, 2**40, 1], [np.nan] * 3, [-1.5, -1, 0]]], columns)
            FRAME.assign(b=[[1, 2]] * 24).to_parquet(path)
            read.refuses(path, "column b")


@family.oq(6, "RDR-02", "RDR-04")
def test_draws_in_memory(record):
    """Data frames and arrays given from Python.

    Objective: indexes, types and memory layout change nothing, and elements count from 1.
    Input: the table as eight data frames, and as arrays; and nine inputs that are no fit.
    """
    with reading(record, "In memory") as read:
        in_turn = FRAME.sort_values("iteration", kind="stable").drop(columns="iteration")
        for frame in (
            FRAME.set_index(["chain", "iteration"]),
            FRAME.set_index("iteration", drop=False),
            FRAME.iloc[np.arange(24) * 7 % 24],
            in_turn.reset_index(drop=True),
            FRAME.astype({"chain": float}),
            FRAME.astype({"chain": "category", "mu": "Float64"}),
            FRAME.astype(str),
            FRAME.reset_index(names="Unnamed: 0"),
        ):
            before = frame.copy()
            read.gives(frame)
            read.each.equal("The frame is unchanged", frame.equals(before), True)
        x, names = placed(variables=6), [f"x[{row},{column}]" for row in "12" for column in "123"]
        read.gives(np.asfortranarray(x.reshape(2, 12, 2, 3)), x, names)
        masked = np.ma.array([[1, 2]], mask=[[False, True]])
        arrays = {"a": [[True, False]], "b": np.float32([[0.1, 2]]), "c": masked}
        read.gives(arrays, [[[1, np.float32(0.1), 1], [0, 2, np.nan]]], "abc")
        read.gives([[1, 2], [3, 4]], [[[1], [2]], [[3], [4]]], "x")
        for source, cause in (
            (pd.concat([pd.DataFrame(chain, columns=NAMES) for chain in X]), "named chain"),
            (FRAME.assign(z=1j), "column z"),
            ({}, "no variable"),
            (np.zeros((2, 0)), "no draws"),
            (np.zeros(5), "no chain axis"),
            (np.zeros((5, 4)), "axis order"),
            ([[0] * 90, [0] * 86], "differ in length"),
            ({"a": np.zeros((2, 90)), "b": np.zeros((2, 86))}, "b has 2 chains of 86 draws"),
            ({"a": np.zeros((2, 90)), "b": np.zeros((3, 60))}, "b has 3 chains"),
            (np.zeros((2, 5), complex), "real numbers"),
        ):
            read.refuses(source, cause)


def _dataset(coordinates, **variables):
    """What is asked of an xarray Dataset. Each variable is its dimensions and its values."""

    def arrays(named):
        return SimpleNamespace(
            variables={
                name: SimpleNamespace(dims=dims, shape=x.shape, to_numpy=x.copy)
                for name, (dims, x) in named.items()
            }
        )

    coords = {name: ((name,), np.array(labels)) for name, labels in coordinates.items()}
    return SimpleNamespace(dims=(), data_vars=arrays(variables), coords=arrays(coords), attrs={})


class _Groups(dict):
    groups = ()


@family.oq(7, "RDR-02")
def test_labelled_arrays_in_memory(record):
    """Objects of xarray and ArviZ given from Python.

    Objective: axes are found by name, elements get their labels, and the sampler's record is read.
    Input: stand-ins for a Dataset whose axes are in another order, and for an InferenceData, since
    neither library need be installed.
    """
    x, axes = placed(variables=2), ("arm", "draw", "chain")
    labels, names = {"arm": ["low", "high"], "chain": [1, 2]}, ["p[low]", "p[high]"]
    posterior, diverged = _dataset(labels, p=(axes, x.T)), np.eye(2, 12, dtype=bool)
    statistics = _dataset(labels, diverging=(("chain", "draw"), diverged))
    with reading(record, "In memory") as read:
        read.gives(posterior, x, names, format="ArviZ object")
        whole = _Groups(posterior=posterior, sample_stats=statistics)
        read.gives(whole, x, names, divergent=diverged, hamiltonian=True)
