import shutil
from pathlib import Path

import pytest

from validation.studies import DATA, command

TESTS, SAMPLE = Path(__file__).parents[1], DATA / "release-0.1.0"


@pytest.fixture
def filed(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "filed")


def verify(folder, *draws):
    inputs = ["--plan", folder / "plan.toml", "--run", folder / "run.toml"]
    return command("verify", folder / "output", *(draws or [folder / "draws.csv"]), *inputs)


def test_a_renamed_input_is_known_by_its_content(filed):
    result = verify(filed, (filed / "draws.csv").rename(filed / "fit.csv"))
    assert (result.exit_code, "fit.csv: draws input, once draws.csv" in result.stdout) == (0, True)


def test_other_draws_are_named_with_the_numbers_that_they_change(filed):
    other = filed / "other.csv"
    other.write_text((filed / "draws.csv").read_text().replace("-", ""))
    output = verify(filed, other).stdout
    for part in ("draws.csv: not among", "other.csv: not an input", "quantities[rate[1]].mean is"):
        assert part in output


def test_what_was_not_checked_is_said(filed):
    (filed / "output" / "notes.txt").touch()
    result = command("verify", filed / "output")
    assert result.exit_code == 0
    for part in (
        "notes.txt: in the folder",
        "draws.csv: draws input, not given",
        "apart from 5 items",
    ):
        assert part in result.stdout


@pytest.mark.parametrize("name", ["open", "blinded"])
def test_a_folder_of_the_first_release_verifies(name, tmp_path):
    folder = TESTS / "release-0.1.0" / name
    records = ["--plan", SAMPLE / "plan.toml", "--run", SAMPLE / "run.toml"]
    run = command("verify", folder, SAMPLE / "draws.csv", *records)
    assert run.exit_code == 0
    assert run.stdout.count("every status recomputed") == 2

    header, first, *rows = (SAMPLE / "draws.csv").read_text().splitlines()
    cells = first.split(",")
    changed = ",".join([*cells[:2], *("9" for _ in cells[2:])])
    (tmp_path / "draws.csv").write_text("\n".join([header, changed, *rows]))
    run = command("verify", folder, tmp_path / "draws.csv", *records)
    assert run.exit_code == 1
    assert "results.json: quantities[" in run.stdout or "results.json: status" in run.stdout
    assert ("recomputed otherwise" in run.stdout) == (name == "blinded")


def test_a_study_of_the_second_release_verifies():
    folder = TESTS / "release-0.2.0"
    run = verify(folder, folder / "fits")
    assert run.exit_code == 0
    assert run.stdout.count("every status recomputed") == 2
