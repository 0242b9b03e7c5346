"""The command and its files, given the result of one real run."""

import hashlib
import json
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from chainqual import identity
from chainqual.cli.validate import validate
from chainqual.documents.validation_citation import REPORT, RESULTS, SUMMARY, read_validation
from chainqual.errors import OutputError
from chainqual.qualification import document, qualify
from chainqual.qualification.deviations import Conclusion, Deviation
from chainqual.writers.folder import OutputFolder
from chainqual.writers.manifest import read_manifest
from validation.pdf_pages import read_pages


@pytest.fixture
def run(sound_run, tmp_path, monkeypatch):
    def run(*options, deviations=()):
        result = replace(sound_run, deviations=tuple(deviations))
        monkeypatch.setattr(qualify, "qualify", lambda suite, progress: result)
        return CliRunner().invoke(validate, ["-o", tmp_path, *options], catch_exceptions=False)

    return run


@pytest.fixture
def quick_pdf(monkeypatch):
    quick = SimpleNamespace(files=lambda stem, formats: {f"{stem}.pdf": b"%PDF"})
    for name in ("validation_report", "validation_summary"):
        monkeypatch.setattr(document, name, lambda *_: quick)


def results(folder):
    return json.loads((folder / RESULTS).read_bytes())


def names(folder):
    return {path.name for path in folder.iterdir()}


def test_a_qualified_run_exits_0_and_can_be_cited(run, sound_run, tmp_path):
    outcome = run()
    assert (outcome.exit_code, outcome.stdout) == (
        0,
        "Qualified: 0 deviations; 3 of 3 cases passed.\n",
    )
    assert names(tmp_path) == {REPORT, SUMMARY, RESULTS, "manifest.json"}
    for outer, inner in ((SUMMARY, REPORT), (REPORT, RESULTS)):
        first_page = read_pages((tmp_path / outer).read_bytes())[0].text
        assert hashlib.sha256((tmp_path / inner).read_bytes()).hexdigest() in first_page
    citation = read_validation(tmp_path)
    assert (citation.time, citation.status) == (sound_run.time, "qualified")
    assert citation.report.sha256 == hashlib.sha256((tmp_path / REPORT).read_bytes()).hexdigest()
    assert [file.name for file in citation.inputs] == [REPORT, RESULTS]


@pytest.mark.parametrize("effect", [Conclusion.INCOMPLETE, Conclusion.FAILED])
def test_any_other_run_exits_1_and_cannot_be_cited(run, quick_pdf, tmp_path, effect):
    outcome = run(deviations=[Deviation("OQ-SUM-01", "Why.", effect)] * 12)
    assert (outcome.exit_code, results(tmp_path)["status"]) == (1, effect)
    assert "OQ-SUM-01: Why.\n  and 2 more" in outcome.stdout
    with pytest.raises(OutputError, match=f'conclusion is "{effect}"'):
        read_validation(tmp_path)


def test_earlier_output_is_refused_before_any_case_runs(tmp_path, monkeypatch):
    (tmp_path / REPORT).write_bytes(b"earlier")
    monkeypatch.setattr(qualify, "qualify", lambda *arguments: pytest.fail("the cases ran"))
    with pytest.raises(OutputError, match="--overwrite"):
        CliRunner().invoke(validate, ["-o", tmp_path], catch_exceptions=False)


def fail_with(error):
    def broken(*arguments, **options):
        raise error

    return broken


def test_a_report_that_cannot_be_made_fails_the_run_and_leaves_no_earlier_one(
    run, quick_pdf, tmp_path, monkeypatch
):
    run()
    monkeypatch.setattr(document, "validation_report", fail_with(OutputError("No Pango.")))
    assert run("--overwrite").exit_code == 1
    assert results(tmp_path)["status"] == "failed"
    assert "No Pango." in results(tmp_path)["deviations"][0]["description"]
    assert names(tmp_path) == {RESULTS, "manifest.json"}
    assert [file.name for file in read_manifest(tmp_path).outputs] == [RESULTS]


def test_a_summary_that_cannot_be_made_leaves_no_report_that_says_qualified(
    run, tmp_path, monkeypatch
):
    def report(result, suite):
        return SimpleNamespace(files=lambda *_: {REPORT: result.status.encode()})

    monkeypatch.setattr(document, "validation_report", report)
    monkeypatch.setattr(document, "validation_summary", fail_with(ValueError("Damaged.")))
    assert run().exit_code == 1
    assert (tmp_path / REPORT).read_text() == results(tmp_path)["status"] == "failed"
    assert names(tmp_path) == {REPORT, RESULTS, "manifest.json"}


def test_a_manifest_that_cannot_be_made_leaves_only_failed_results(
    run, quick_pdf, tmp_path, monkeypatch
):
    monkeypatch.setattr(identity, "software_versions", fail_with(ModuleNotFoundError("rdata")))
    assert run().exit_code == 1
    assert (names(tmp_path), results(tmp_path)["status"]) == ({RESULTS}, "failed")


def test_a_full_disk_is_an_error_and_no_conclusion(run, quick_pdf, monkeypatch):
    monkeypatch.setattr(OutputFolder, "write", fail_with(OutputError("Disk full")))
    with pytest.raises(OutputError, match="Disk full"):
        run()


def test_damaged_validation_code_still_ends_in_failed_results(
    run, quick_pdf, tmp_path, monkeypatch
):
    run()
    monkeypatch.setitem(sys.modules, "chainqual.qualification.evidence_files", None)
    with pytest.raises(OutputError, match="add --overwrite"):
        run()
    assert results(tmp_path)["status"] == "qualified"

    outcome = run("--overwrite")
    assert outcome.exit_code == 1
    assert "chainqual.qualification.evidence_files" in outcome.stdout
    assert (names(tmp_path), results(tmp_path)["status"]) == ({RESULTS}, "failed")
    with pytest.raises(OutputError, match="not a folder"):
        run("-o", tmp_path / RESULTS)
    monkeypatch.delitem(sys.modules, "chainqual.qualification.evidence_files")
    assert run("--overwrite").exit_code == 0


@pytest.mark.parametrize("module", ["qualification.evidence_files", "writers.folder"])
def test_a_breakdown_replaces_no_file_of_the_users(run, tmp_path, monkeypatch, module):
    monkeypatch.setitem(sys.modules, f"chainqual.{module}", None)
    (tmp_path / RESULTS).write_text('{"status": "mine"}')
    with pytest.raises(OutputError, match="another"):
        run("--overwrite")
    assert results(tmp_path) == {"status": "mine"}
    assert run("-o", tmp_path / "new").exit_code == 1
    assert results(tmp_path / "new")["status"] == "failed"


@pytest.mark.parametrize("damaged", [False, True])
def test_another_commands_manifest_is_never_replaced(run, tmp_path, monkeypatch, damaged):
    OutputFolder(tmp_path, "report").write({}, {}, [])
    if damaged:
        monkeypatch.setitem(sys.modules, "chainqual.writers.manifest", None)
    with pytest.raises(OutputError, match="another"):
        run("--overwrite")
    assert read_manifest(tmp_path).command == "report"


@pytest.mark.parametrize("name", [REPORT, SUMMARY, RESULTS, "manifest.json"])
@pytest.mark.parametrize("content", [b"{}", None])
def test_a_changed_or_missing_file_cannot_be_cited(run, quick_pdf, tmp_path, name, content):
    run()
    (tmp_path / name).unlink()
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(OutputError, match=name):
        read_validation(tmp_path)


def test_another_build_cannot_be_cited(run, quick_pdf, tmp_path, monkeypatch):
    run()
    monkeypatch.setattr(identity, "build_hash", lambda: "f" * 64)
    with pytest.raises(OutputError, match="build ffffffffffff is running"):
        read_validation(tmp_path)


def test_the_output_of_another_command_cannot_be_cited(tmp_path):
    OutputFolder(tmp_path, "report").write({}, {}, [])
    with pytest.raises(OutputError, match="output of `report`"):
        read_validation(tmp_path)
