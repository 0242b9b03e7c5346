"""Arguments as the shells of Windows pass them on: unexpanded."""

import json
from pathlib import Path

import pytest

from chainqual import cli
from chainqual.readers.patterns import expand
from validation.studies import command, healthy, write_table


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, variable="a", seed=1, chains=4):
    Path(name).parent.mkdir(exist_ok=True)
    write_table(Path(name), {variable: healthy(seed, chains, 50)})


def checked(*arguments):
    return json.loads(command("check", *arguments, "--format", "json").stdout)


def test_where_brackets_are_wildcards_an_existing_folder_is_still_itself():
    for name in ("run[1]/a.csv", "run[1]/b.csv", "run[1]/c.csv", "run1/a.csv"):
        write(name)
    found = expand("run[1]/[ab].csv", brackets=True)
    assert list(map(Path, found)) == [Path("run[1]/a.csv"), Path("run[1]/b.csv")]
    assert len(expand("run[1]/../*/", brackets=True)) == 2


@pytest.mark.parametrize("before", [["check"], ["init"], ["verify", "."], ["report", "-o", "o"]])
def test_a_pattern_without_a_match_is_an_error(before):
    result = command(*before, "*.csv")
    assert (result.exit_code, "nothing matches" in result.output) == (2, True)


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    write("home/fit.csv")
    assert checked("~/fit.csv") == checked("~/*.csv") == checked("home/fit.csv")


def test_click_is_told_to_expand_nothing(monkeypatch):
    options = {}
    monkeypatch.setattr(cli, "main", options.update)
    for name in ("gc.set_threshold", "gc.freeze", "sys.stdout.close"):
        monkeypatch.setattr(name, lambda *_: None)
    cli.run()
    assert options["windows_expand_args"] is False
