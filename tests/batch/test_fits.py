import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chainqual import DrawsError
from chainqual.batch.fits import find_fits
from validation.batches import write_fit


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def touch(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()


def found(*arguments, output="out"):
    fits, repeats = find_fits(map(str, arguments), Path(output), ["results.csv"])
    return [fit.name for fit in fits], repeats


def test_patterns_are_expanded_in_natural_order():
    touch("s/f10.csv", "s/f9.csv", "s/deep/f1.nc", "s/.hidden.csv")
    assert found("s/*.csv", "**/*.nc") == (["f9.csv", "f10.csv", "f1.nc"], 0)


def test_a_path_that_exists_is_no_pattern():
    touch("fit[1].csv", "fit1.csv")
    assert found("fit[1].csv") == (["fit[1].csv"], 0)


def test_a_missing_path_stays_to_be_counted_as_unreadable():
    assert found("gone.csv", "./gone.csv") == (["gone.csv"], 1)


@pytest.mark.parametrize(("argument", "words"), [("*.nc", "nothing matches"), ("", "empty name")])
def test_refusals(argument, words):
    with pytest.raises(DrawsError, match=words):
        found(argument)


def test_every_spelling_of_a_fit_is_one_fit(tmp_path):
    write_fit(Path("a/draws.csv"))
    os.link("a/draws.csv", "link.csv")
    spellings = ("a", "a/", tmp_path / "a", "a/../a", "a/draws.csv", "link.csv")
    assert found(*spellings) == (["a"], 5)


def test_files_in_a_folder_that_is_no_fit_are_kept():
    touch("a/one.nc", "a/two.nc")
    assert found("a", "a/*") == (["a", "one.nc", "two.nc"], 0)


def test_the_output_of_an_earlier_run_is_no_fit():
    touch("s/a.csv", "s/out/results.csv", "s/out/.checkpoint")
    assert found("s/*", "s/*/*", output="s/out") == (["a.csv"], 0)
    with pytest.raises(DrawsError, match="output of a batch"):
        found("s/out", output="s/out")


def test_a_fit_whose_folder_takes_the_output_is_kept():
    touch("a/draws.csv", "a/results.csv")
    assert found("a", output="a") == (["a"], 0)


def test_names_are_as_short_as_tells_the_fits_apart():
    names, _ = found("s/low/1", "s/high/1", "s/high/2", "other")
    assert names == ["low/1", "high/1", "high/2", "other"]


@given(st.sets(st.lists(st.sampled_from("ab"), min_size=1, max_size=4).map("/".join), min_size=1))
def test_names_are_distinct_and_relative(paths):
    names, _ = found(*(f"/no-such-folder/{path}" for path in paths))
    assert len(set(names)) == len(paths)
    assert not any(name.startswith("/") for name in names)
