import os
from pathlib import Path

import pytest

from chainqual.readers import fit_files, selection
from validation.sampler_files import (
    FORMATS,
    NAMES,
    lines,
    stan_text,
    wide_rows,
    write,
    write_coda,
    write_stan,
)

from .support import ROWS, X, assert_reads, refusal

WIDE = lines(wide_rows(X))
CLUTTER = {
    "plan.toml": "format = 1\n",
    "run.toml": "",
    "results.csv": "variable,kind,chains,draws,mean,rhat,status\nmu,parameter,4,100,0.5,1,met\n",
    "by_chain.csv": "chain,divergences\n1,0\n2,3\n",
    "notes.txt": 'Run on "Monday\n',
    "subjects.csv": "id,arm,weeks\n1,placebo,3\n",
    "appendix.docx": "PK\3\4",
    "source/draws.csv": WIDE,
    "._draws.csv": "\0",
    "~$draws.xlsx": "\0",
}


def one_chain_each(folder, pattern, labels="12"):
    for label, chain in zip(labels, X, strict=True):
        write(folder / pattern.format(label), lines([NAMES, *chain.tolist()]))


@pytest.mark.parametrize(
    "fit",
    [
        lambda folder: write_stan(folder, X),
        lambda folder: write_coda(folder, X),
        lambda folder: write(folder / "draws.csv", WIDE),
        lambda folder: one_chain_each(folder, "post{}.csv"),
        lambda folder: one_chain_each(folder, "chain_{}.txt", "AB"),
        lambda folder: (folder / "a.RDS").write_bytes((FORMATS / "draws_df.rds").read_bytes()),
    ],
)
def test_a_fit_is_found_among_other_files(tmp_path, fit):
    for name, content in CLUTTER.items():
        write(tmp_path / name, content)
    assert "no file of draws" in refusal(tmp_path)
    fit(tmp_path)
    draws = assert_reads(str(tmp_path))
    assert draws.notes == (
        "Other files in the folder were skipped: appendix.docx, by_chain.csv, notes.txt, "
        "plan.toml, results.csv, run.toml and subjects.csv.",
    )
    assert fit_files(tmp_path) == [record.path for record in draws.inputs]


def test_a_samplers_chains_go_before_tables_and_its_other_output(tmp_path):
    write(tmp_path / "mode.csv", stan_text(ROWS, method="optimize"))
    assert "not MCMC" in refusal(tmp_path)
    write(tmp_path / "draws.csv", lines(wide_rows(X + 1)))
    assert "draws.csv and mode.csv" in assert_reads(write_stan(tmp_path, X)).notes[0]


@pytest.mark.parametrize("content", ["", "\0\0\0", "# stan_ver", stan_text(ROWS, method="laplace")])
def test_a_damaged_chain_is_not_passed_over(tmp_path, content):
    write(write_stan(tmp_path, X) / "output_3.csv", content)
    assert "output_3.csv" in refusal(tmp_path)


def test_stan_files_with_random_names_are_one_fit_if_their_ids_differ(tmp_path):
    for at, name in enumerate(["m-1-x7f.csv", "m-2-b3k.csv"]):
        write(tmp_path / name, stan_text(X[at].tolist(), id=at + 1))
    assert_reads(tmp_path)
    write(tmp_path / "n-1-q2w.csv", stan_text(ROWS, id=1))
    assert "more than one possible fit" in refusal(tmp_path)


def test_two_possible_fits(tmp_path):
    write_coda(write_stan(tmp_path / "a", X), X)
    one_chain_each(tmp_path / "b", "arm_{}.csv", "AB")
    one_chain_each(tmp_path / "c", "fit1_{}.csv")
    one_chain_each(tmp_path / "c", "fit2_{}.csv")
    for number in "12":
        write(tmp_path / "d" / f"imputation{number}.csv", WIDE)
    for folder in "abcd":
        assert "possible fit" in refusal(tmp_path / folder)


def test_files_may_each_hold_some_of_the_chains(tmp_path):
    header, *rows = wide_rows(X[[0, 1, 0]])
    write(tmp_path / "part1.csv", lines([header, *rows[:24]]))
    write(tmp_path / "part2.csv", lines([header, *rows[24:]]))
    assert_reads(tmp_path, X[[0, 1, 0]])


def test_the_same_file_twice_but_not_a_copy(tmp_path):
    first, copy = (write(tmp_path / name, stan_text(ROWS)) for name in ("a.csv", "b.csv"))
    assert_reads([first, copy], X[[0, 0]])
    os.link(first, tmp_path / "link.csv")
    for again in (tmp_path / ".." / tmp_path.name / "a.csv", tmp_path / "link.csv"):
        assert "given twice" in refusal([first, again])


def test_arguments_that_are_not_one_fit(tmp_path, monkeypatch):
    stan, table = write(tmp_path / "a.csv", stan_text(ROWS)), write(tmp_path / "b.csv", WIDE)
    assert "No draws were given" in refusal([])
    assert "missing.csv: No such file" in refusal(tmp_path / "missing.csv")
    assert "must be given alone" in refusal([tmp_path, stan])
    assert "a.csv is Stan CSV but b.csv is a text table" in refusal([stan, table])
    monkeypatch.setattr(selection, "MAX_FILES", 1)
    assert "more than the limit" in refusal(tmp_path)


def test_a_folder_that_cannot_be_listed(tmp_path, monkeypatch):
    def deny(path):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "iterdir", deny)
    assert "Permission denied" in refusal(tmp_path)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_a_pipe_is_refused_unread(tmp_path):
    os.mkfifo(tmp_path / "draws.csv")
    assert "not an ordinary file" in refusal(tmp_path / "draws.csv")
