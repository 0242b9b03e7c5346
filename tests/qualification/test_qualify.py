import json
import re
from dataclasses import replace

import pytest

from chainqual import identity
from chainqual.qualification import qualify as qualifying
from chainqual.qualification.deviations import Deviation
from chainqual.qualification.document import rounded, validation_report, validation_summary
from chainqual.qualification.file_records import InstalledFile
from chainqual.qualification.installation import Installation
from chainqual.qualification.library_files import LibraryFiles
from chainqual.qualification.traceability import Requirement
from chainqual.resources import PACKAGE
from chainqual.writers.fonts import legible
from validation.evidence import Source


def test_a_sound_run_lacks_only_the_installation_check_of_a_development_run(sound_run):
    development = sound_run.installation.development
    assert [each.subject for each in sound_run.deviations] == ["Installation"] * development
    assert sound_run.status == ("incomplete" if development else "qualified")
    assert [each.id for each in sound_run.cases] == ["OQ-EQU-01", "OQ-LTR-02", "PQ-LTR-01"]


def test_coverage_is_of_this_run_and_counts_code_that_never_ran(sound_run):
    parts = {each.part: each for each in sound_run.coverage}
    *others, whole = sound_run.coverage
    assert parts["diagnostics"].statements > parts["diagnostics"].statements_run == 0
    assert parts["other modules"].branches_taken > 0
    assert whole.statements == sum(each.statements for each in others)
    packages = {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    assert {each.part for each in others} == packages - {"validation", "qualification"} | {
        "other modules"
    }


def test_the_results_lead_with_format_and_status_and_name_the_build(sound_run):
    results = json.loads(sound_run.to_json())
    assert list(results.items())[:2] == [("format", 1), ("status", sound_run.status)]
    assert results["build"] == identity.build_hash()
    assert results["time"].endswith("Z")
    assert results["cases"][0]["checks"][1]["observed"] == "0.30000000000000004"
    assert [each["kind"] for each in results["cases"][0]["exhibits"]] == ["step", "table"]


def test_steps_that_break_are_deviations_and_the_report_is_still_made(sound_suite, monkeypatch):
    def broken(*arguments):
        raise OSError("/home/ann/lib/a.py is unreadable")

    for step in ("describe_system", "check_installation", "run_cases", "trace"):
        monkeypatch.setattr(qualifying, step, broken)
    result = qualifying.qualify(sound_suite, print)
    subjects = [each.subject for each in result.deviations]
    assert subjects == ["Libraries", "Installation", "Cases", "Coverage", "Traceability"]
    assert result.status == "failed"
    text = validation_report(result, sound_suite).text
    assert "OSError: a.py is unreadable" in text
    assert "Coverage could not be measured" in text
    assert "OSError: a.py is unreadable" in validation_summary(result, sound_suite, b"").text


@pytest.fixture(scope="module")
def report(sound_run, sound_suite):
    file = InstalledFile("chainqual/a.py", "ab" * 32, "ab" * 32, "unchanged")
    installed = replace(sound_run, installation=Installation(False, (file,)), deviations=())
    return validation_report(installed, sound_suite)


def test_the_report_has_its_sections_in_order(report):
    assert [" ".join(h.text_content().split()) for h in report.body.iter("h1")] == [
        "1 Conclusion",
        "2 Scope",
        "3 Installation qualification (IQ)",
        "4 Operational qualification (OQ)",
        "5 Performance qualification (PQ)",
        "6 Requirements, traceability and coverage",
        "7 The algorithms",
        "8 Deviations, limits and revalidation",
    ]


@pytest.mark.parametrize(
    "words",
    [
        "Conclusion Qualified",
        "1 of 1 file of chainqual and 0 of 0 libraries as recorded (Section 3)",
        "none is changed, missing or unexpected.",
        "Run by Reviewed by Approved by",
        "Objective: to add two numbers. Input: two numbers.",
        r"First <b>step</b> \u4e2d",
        "Some halves Half Mean 1 0.333333",
        "Sum closed form 0.3 0.3 off 1.9e−16 rel. 1e−15 rel. ✓ passed",
        "REQ-01 Sums are right. Cases: OQ-EQU-01, OQ-LTR-02, PQ-LTR-01 high ✓ passed",
        "PQ-LTR-01 REQ-01 Case 1. Objective: to add two numbers. Input: two numbers.",
        "Expected from: closed form. Sum: expected 0.3, observed 0.3 (1e−15 rel.). ✓ passed 1",
        "criteria The criteria: the only place where a verdict is made.",
    ],
)
def test_the_report_shows_the_evidence(report, words):
    assert words in report.text


def test_only_a_case_that_did_not_pass_is_added_in_full(report, sound_run, sound_suite):
    first, wordy, last = sound_run.cases
    failed = replace(sound_run, cases=(first, replace(wordy, result="failed"), last))
    text = validation_report(failed, sound_suite).text
    for words in (
        "Expected: ValueError with “literal” Observed: ValueError: invalid literal",
        "Expected: 0.3, within 1e−15 rel. Observed: 0.3, off 1.9e−16 rel.",
    ):
        assert (words in text, words in report.text) == (True, False)


def test_only_files_that_differ_are_listed_and_an_unchecked_library_has_no_tick(
    sound_run, sound_suite
):
    same = InstalledFile("chainqual/same.py", "ab" * 32, "ab" * 32, "unchanged")
    changed = InstalledFile("numpy/a.py", "ab" * 32, "cd" * 32, "changed")
    libraries = (
        LibraryFiles("numpy", "RECORD", 7, (changed,), None),
        LibraryFiles("scipy", None, 0, (), "No record."),
    )
    result = replace(sound_run, installation=Installation(False, (same,), libraries))
    text = validation_report(result, sound_suite).text
    assert "same.py" not in text
    assert "numpy/a.py abababababababab cdcdcdcdcdcdcdcd × changed" in text
    assert re.search(r"numpy \S+ 7 × failed", text)
    assert re.search(r"scipy \S+ 0 not checked", text)
    assert "0 of 2 libraries as recorded" in text


def test_the_summary_shows_each_result(sound_run, sound_suite):
    results = {"DIA-02": "passed", "NEW-01": "passed", "DIA-01": "passed", "CLI-01": "failed"}
    requirements = tuple(Requirement(id, "low", "Text.", ("a",), r) for id, r in results.items())
    text = validation_summary(replace(sound_run, requirements=requirements), sound_suite, b"").text
    assert "DIA-01 to DIA-02 1 ✓ 2 of 2 passed" in text
    assert "NEW. Text. NEW-01 1 ✓ 1 of 1 passed" in text
    assert "CLI-01 1 × failed: CLI-01" in text
    assert "OQ-EQU-01 Case 1 Sum; closed form 0.3 0.3 1e−15 rel. ✓ passed" in text


def test_the_summary_keeps_to_four_pages_when_everything_fails(sound_run, sound_suite):
    words = "Several ordinary words. " * 20
    areas = ["DIA", "SUP", "RDR", "PLN", "CRI", "BLD", "DOC", "CLI", "BAT", "VAL", "AAA", "BBB"]
    requirements = [
        Requirement(f"{area}-{number:02}", "high", words, (), "failed")
        for area in areas
        for number in range(20)
    ]
    case = sound_run.cases[0]
    check = replace(case.checks[0], what=words, expected=words, observed=words, passed=False)
    cases = [
        replace(
            case,
            id=f"OQ-{code}-0{number}",
            title="One chain of four lies one standard deviation higher",
            family=replace(case.family, code=code),
            result="failed",
            checks=(check,),
        )
        for code, count in {"EQU": 4, "SHF": 2, "SPR": 2, "TIE": 2, "ODD": 2}.items()
        for number in range(count)
    ]
    deviations = (Deviation(words, words),) * 500
    result = replace(sound_run, deviations=deviations, requirements=requirements, cases=cases)
    assert validation_summary(result, sound_suite, b"").page_count() == 4


def test_the_report_explains_every_source(sound_run, sound_suite):
    case = sound_run.cases[1]
    checks = tuple(replace(case.checks[0], source=source.value) for source in Source)
    cases = (replace(case, checks=checks),)
    report = validation_report(replace(sound_run, cases=cases, requirements=()), sound_suite)
    assert len(report.body.xpath("//table[@id='sources']/tbody/tr")) == len(Source)


def test_a_fixed_time_is_declared(sound_run, sound_suite, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    assert "set by SOURCE_DATE_EPOCH" in validation_report(sound_run, sound_suite).text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("-0.12345678901234567", "−0.123456789012"),
        ("1.2345678901234567e-05, 2.5", "1.23456789012e−05, 2.5"),
        ("CmdStan 2.39.0, coda 0.19-4.1, 1234567890123456", None),
        ("printed as 1.010", None),
    ],
)
def test_only_long_decimals_are_rounded(text, shown):
    assert rounded(text, 12) == (shown or text)


def test_characters_that_the_fonts_have_are_kept():
    assert legible("θ ≤ é") == "θ ≤ é"
