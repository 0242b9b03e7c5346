"""The recorder and the reading of its journal, with pytest run in this process."""

import pytest

from chainqual.qualification import recorder
from chainqual.qualification.cases import read_cases
from chainqual.qualification.deviations import conclude
from chainqual.qualification.runner import read_journal
from chainqual.qualification.traceability import trace

from .suites import PASSING, REQUIREMENTS, case, module, write_suite

pytest_plugins = ["pytester"]


@pytest.fixture
def run(pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    suite, journal = pytester.path / "inline_suite", pytester.mkdir("journal")

    def run(requirements=REQUIREMENTS, **modules):
        if modules:
            write_suite(suite, requirements, **modules)
        options = "--continue-on-collection-errors", "--assert=plain", f"--journal={journal}"
        pytester.inline_run(suite, *options, plugins=[recorder])
        cases, of_cases = read_cases(read_journal(journal, ""))
        requirements, gaps = trace(suite, cases)
        return cases, requirements, [*of_cases, *gaps]

    return run


def test_a_sound_case_is_described_in_full(run):
    (found,), matrix, deviations = run(test_a=module(case(7)))
    assert (found.id, found.title, found.result) == ("OQ-SUM-07", "Case 7", "passed")
    assert (found.objective, found.input) == ("to add two numbers.", "two numbers.")
    assert (found.family.title, found.family.introduction) == ("Family SUM", ("An introduction.",))
    (check,) = found.checks
    assert (check.expected, check.observed) == ("0.3", "0.30000000000000004")
    assert (check.tolerance, check.source) == ("1e-15 relative", "closed form")
    assert [(r.id, r.cases, r.result) for r in matrix] == [("REQ-01", ("OQ-SUM-07",), "passed")]
    assert conclude(deviations) == "qualified"


def test_cases_are_ordered_by_stage_position_and_number_and_not_by_file(run):
    cases, _, _ = run(
        test_a=module(case(1, stage="pq"), case(10), case(2), code="AA", position=20),
        test_b=module(case(1), code="ZZ", position=10),
    )
    assert [each.id for each in cases] == ["OQ-ZZ-01", "OQ-AA-02", "OQ-AA-10", "PQ-AA-01"]


def test_a_parametrised_case_is_one_case_and_fails_if_any_run_does(run):
    text = case(1, 'record.at_most("x", x, 1, source=Source.KNOWN_TRUTH)')
    text = text.replace("def test_1(", '@pytest.mark.parametrize("x", [2, 1])\ndef test_1(x, ')
    (found,), _, _ = run(test_a=module(text))
    assert (found.result, [check.passed for check in found.checks]) == ("failed", [False, True])


FALSE = 'record.equal("Sum", 1, 2, source=Source.CLOSED_FORM)'


@pytest.mark.parametrize(
    ("body", "result", "cause", "conclusion"),
    [
        (FALSE, "failed", "The check “Sum” failed.", "failed"),
        (f"try: {FALSE}\nexcept AssertionError: pass", "failed", "“Sum” failed", "failed"),
        ("pass", "failed", "recorded no check", "failed"),
        (f"{PASSING}\n1 / 0", "failed", "ZeroDivisionError at test_a.py, line", "failed"),
        (f"{PASSING}\nsys.exit(0)", "failed", "SystemExit", "failed"),
        (f"{PASSING}\npytest.exit('', returncode=0)", "failed", "did not finish", "failed"),
        (f"{PASSING}\npytest.skip('no R')", "skipped", "skipped: no R", "incomplete"),
        (f"{PASSING}\npytest.xfail('known')", "skipped", "skipped: known", "incomplete"),
    ],
)
def test_only_a_finished_case_with_true_checks_passes(run, body, result, cause, conclusion):
    (_, found), matrix, deviations = run(test_a=module(case(1), case(2, body)))
    assert found.result == result
    assert cause in found.cause
    assert conclude(deviations) == matrix[0].result == conclusion


def test_a_case_that_passes_though_expected_to_fail_is_failed(run):
    (found,), _, _ = run(test_a=module("@pytest.mark.xfail(strict=True)" + case(1)))
    assert (found.result, found.cause) == ("failed", "It was marked as an expected failure.")


@pytest.mark.parametrize(
    ("extra", "subject", "description"),
    [
        (case(2, requirements=()), "OQ-SUM-02", "names no requirement"),
        (case(2, requirements=("REQ-99",)), "OQ-SUM-02", "REQ-99, which is not a requirement"),
        (case(2).replace("Objective", "Aim"), "OQ-SUM-02", "not all stated"),
        (case(1).replace("test_1", "test_again"), "OQ-SUM-01", "2 cases have this identifier"),
        ("def test_bare(): pass", "test_a.py::test_bare", "not a documented case"),
    ],
)
def test_an_undocumented_or_untraced_case_fails_the_run(run, extra, subject, description):
    _, _, (deviation,) = run(test_a=module(case(1), extra))
    assert (deviation.subject, deviation.effect) == (subject, "failed")
    assert description in deviation.description


def test_a_requirement_without_a_case_fails_the_run(run):
    both = REQUIREMENTS + REQUIREMENTS.replace("01", "02")
    _, matrix, (deviation,) = run(both, test_a=module(case(1)))
    assert (deviation.subject, deviation.effect) == ("REQ-02", "failed")
    assert [each.result for each in matrix] == ["passed", "failed"]


def test_an_emptied_list_of_requirements_is_refused(run):
    with pytest.raises(ValueError, match="no requirement"):
        run("", test_a=module(case(1)))


@pytest.mark.parametrize("line", ["import absent_library", "pytest.importorskip('absent_library')"])
def test_a_module_that_does_not_load_fails_the_run_and_spares_the_others(run, line):
    (found,), _, (deviation,) = run(test_a=module(case(1)), test_b=module(line))
    assert (found.result, deviation.effect) == ("passed", "failed")
    assert deviation.subject.endswith("test_b.py")
    assert "absent_library" in deviation.description


def test_a_case_is_run_by_one_process_only(run, tmp_path):
    tally = tmp_path / "tally"
    run(test_a=module(case(1, f"os.mkdir({str(tally)!r})\n{PASSING}")))
    (found,), _, _ = run()
    assert tally.is_dir()
    assert found.result == "passed"


def test_paths_reach_neither_checks_nor_exhibits_nor_causes(run):
    body = """
    record.table(str(tmp_path), ["File"], [[tmp_path / "a.csv"]])
    record.contains("Message", f"{tmp_path / 'b.csv'}: bad", "bad", source=Source.SPECIFICATION)
    open(tmp_path / "c.csv")
    """
    (found,), _, _ = run(test_a=module(case(1, body)))
    assert found.exhibits[0]["rows"] == [["a.csv"]]
    assert found.checks[0].observed == "b.csv: bad"
    assert found.cause.endswith("No such file or directory: 'c.csv'")
