import csv
import io
import math
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from chainqual.assessment.locating import Reading
from chainqual.batch import outcome as outcome_module
from chainqual.batch.document import batch_document
from chainqual.batch.fits import Fit
from chainqual.batch.outcome import Job, Outcome, assess_fit
from chainqual.batch.table import results_table
from chainqual.batch.tally import Tally
from chainqual.cli import main
from chainqual.plan import default_plan
from chainqual.writers.manifest import read_manifest
from validation import studies
from validation.batches import read_rows, write_fit
from validation.pdf_profile import violations

TWO_RULES = (
    'success = [{ when = "> -1", probability = 0.7 }, { when = "> 0", probability = 0.501 }]'
)


def rows_of(outcomes, plan):
    return list(csv.DictReader(io.StringIO(results_table(outcomes, plan).decode())))


def tallied(job, outcomes):
    tally = Tally(job.plan)
    for outcome in outcomes:
        tally.add(outcome)
    return tally


def test_a_row_has_the_status_of_the_fit_beside_that_of_the_estimand(make_fit):
    plan = studies.plan(studies.estimand("mu", id="a"), studies.estimand("mu", TWO_RULES, id="b"))
    first, second = rows_of([assess_fit(Job(plan), make_fit(shift=3))], plan)
    assert (first["status"], first["estimand"], first["estimand_status"]) == ("not met", "a", "met")
    assert first["failed_criteria"].startswith("rhat;ess_bulk")
    assert "decision" in first["failed_criteria"].split(";")
    assert (first["rule"], second["rule_2"]) == ("", "P(b > 0) > 0.501")
    assert (second["success"], second["resolved"], second["resolved_2"]) == (
        "true",
        "true",
        "false",
    )
    assert float(first["max_rhat"]) > 1.2 > float(first["rhat"])


def test_a_fit_without_estimands_has_a_row_and_its_name_is_no_formula(make_fit):
    job = Job(default_plan(), Reading(50, False))
    (row,) = rows_of([assess_fit(job, make_fit("=1+1.csv", draws=550))], job.plan)
    assert (row["fit"], row["status"], row["estimand"]) == ("'=1+1.csv", "met", "")


def test_the_options_reach_the_reader(make_fit):
    job = Job(studies.plan(studies.estimand("mu")), Reading(50, False))
    assert assess_fit(job, make_fit()).estimands[0]["draws"] == 200


@pytest.mark.parametrize("kind", ["missing", "empty folder", "two fits", "other variables"])
def test_the_reason_for_an_unreadable_fit_holds_no_absolute_path(tmp_path, job, kind):
    path = tmp_path / "fit"
    if kind != "missing":
        path.mkdir()
    if kind == "two fits":
        write_fit(path / "old.csv")
        write_fit(path / "new.csv")
    if kind == "other variables":
        shutil.copy(studies.DEMO_DRAWS[0], path)
    outcome = assess_fit(job, Fit("fit", str(path)))
    assert outcome.status == "unreadable"
    assert outcome.reason
    assert tmp_path.name not in outcome.reason


def test_a_fault_in_one_assessment_is_that_fits_alone(job, make_fit, monkeypatch):
    def run_out(*_):
        raise MemoryError

    monkeypatch.setattr(outcome_module, "judge_models", run_out)
    outcome = assess_fit(job, make_fit())
    assert outcome.status == "unreadable"
    assert "MemoryError" in outcome.reason


def test_the_worst_fits_come_first_and_the_lists_are_capped():
    job = Job(default_plan())
    outcomes = [
        *(Outcome(f"good {n}", "met", max_rhat=1 + n / 1e4) for n in range(30)),
        *(Outcome(f"lost {n}", "unreadable", "Empty.") for n in range(30)),
        Outcome("constant", "not assessable"),
        Outcome("divergent", "not met", max_rhat=1.0),
        Outcome("frozen", "not met", max_rhat=math.inf),
    ]
    tally = tallied(job, outcomes)
    assert [each.fit for each in tally.worst[:4]] == ["frozen", "divergent", "constant", "good 29"]
    assert (len(tally.worst), len(tally.unreadable)) == (10, 20)
    assert "The first 20 of 30" in batch_document(tally, job).text


def test_the_report_counts(make_fit):
    plan = studies.plan("[sampling]\nchains = 8", studies.estimand("mu", TWO_RULES))
    job = Job(plan, Reading(0, True))
    fits = [make_fit("a.csv"), make_fit("copy.csv"), make_fit("試.csv", shift=3), Fit("x", "x")]
    text = batch_document(tallied(job, (assess_fit(job, fit) for fit in fits)), job).text
    for words in (
        "Criteria met in 0 of 4 fits",
        "A decision is unresolved in 3 of the 3 assessed",
        "chains in 3 fits",
        "1 fit is an exact copy",
        "R-hat 1 0 1 33.3%",
        "P(effect > -1) > 0.7 3 100.0% 0 0.0%",
        "unreadable 1 25.0%",
        "\\u8a66.csv",
    ):
        assert words in text


def test_a_batch_in_which_nothing_can_be_read_still_has_a_report(job):
    tally = tallied(job, [assess_fit(job, Fit("x", "x"))])
    assert not tally.all_met
    assert "Criteria met in 0 of 1 fit" in batch_document(tally, job).text


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_fit(Path("sims/a/draws.csv"), seed=1)
    write_fit(Path("sims/b.csv"), seed=2)
    arguments = ["batch", str(tmp_path / "sims" / "*"), "-o", "sims/out"]
    first, second = (CliRunner().invoke(main, arguments) for _ in range(2))
    output = Path("sims/out")
    unknown = "In 2 fits: The sampler is unknown, and divergences were not checked.\n"
    assert (first.exit_code, first.stdout) == (0, f"Criteria met in 2 of 2 fits.\n{unknown}")
    assert [row["fit"] for row in read_rows(output)] == ["a", "b.csv"]
    assert [file.name for file in read_manifest(output).inputs] == ["a/draws.csv", "b.csv"]
    assert not any(tmp_path.name.encode() in path.read_bytes() for path in output.iterdir())
    assert violations(output / "batch-report.pdf") == []
    assert second.exit_code == 2
    assert "--overwrite" in second.stderr
