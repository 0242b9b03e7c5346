"""Real child processes."""

import sys

import pytest

from chainqual.qualification import runner
from chainqual.qualification.cases import read_cases
from chainqual.resources import PACKAGE

from .suites import PASSING, case, module, write_suite


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("CHAINQUAL_THREADS", "1")

    def run(suite, progress=lambda done, planned: None):
        (tmp_path / "scratch").mkdir()
        return read_cases(runner.run_cases(suite, tmp_path / "scratch", progress))

    return run


def test_a_case_that_ends_its_process_with_status_0_fails_and_the_rest_are_not_run(run, tmp_path):
    cases = case(1), case(2, f"{PASSING}\nos._exit(0)"), case(3)
    cases, deviations = run(write_suite(tmp_path / "suite", test_a=module(*cases)))
    assert [each.result for each in cases] == ["passed", "failed", "not run"]
    assert [each.effect for each in deviations] == ["failed", "failed"]


def test_a_process_without_work_takes_cases_from_anothers_module(run, tmp_path, monkeypatch):
    monkeypatch.setenv("CHAINQUAL_THREADS", "2")
    signal = str(tmp_path / "the last case ran")
    waits = f"import time\nwhile not os.path.exists({signal!r}): time.sleep(0.01)\n{PASSING}"
    cases = case(1, waits), case(2), case(3, f"os.mkdir({signal!r})\n{PASSING}")
    cases, _deviations = run(write_suite(tmp_path / "suite", test_a=module(*cases)))
    assert [each.result for each in cases] == ["passed"] * 3


def test_the_users_settings_do_not_reach_the_cases(run, tmp_path, monkeypatch):
    body = f"""
    import chainqual
    record.equal("Package", chainqual.__path__ == [{str(PACKAGE)!r}], True, source=Source.INPUT)
    plugins = [name for name in sys.modules if name in ("xdist", "pytest_cov", "own_plugin")]
    record.equal("Plugins", plugins, [], source=Source.INPUT)
    record.equal("Assertions", __debug__, True, source=Source.INPUT)
    """
    home = tmp_path / "home"
    suite = write_suite(home / "suite", test_a=module(case(1, body)))
    for name in ("conftest.py", "own_plugin.py", "pytest.py", "numpy.py", "chainqual.py"):
        (home / name).write_text("raise SystemExit('a file of the user was imported')")
    (home / "pytest.ini").write_text("[pytest]\naddopts = --collect-only\n")
    (home / ".coveragerc").write_text("not a settings file")
    monkeypatch.chdir(home)
    monkeypatch.setattr(sys, "path", ["", str(home), *sys.path])
    monkeypatch.setenv("PYTEST_ADDOPTS", "-k nothing")
    monkeypatch.setenv("PYTEST_PLUGINS", "own_plugin")
    monkeypatch.setenv("PYTHONOPTIMIZE", "1")
    monkeypatch.setenv("COVERAGE_FILE", str(home / "coverage-data"))
    monkeypatch.setenv("COVERAGE_PROCESS_START", str(home / ".coveragerc"))
    before, shown = set(home.rglob("*")), []

    cases, _deviations = run(suite, lambda *counts: shown.append(counts))

    assert [(each.result, each.cause) for each in cases] == [("passed", None)]
    assert set(home.rglob("*")) == before
    assert shown == [(1, 1)]


def test_a_suite_that_cannot_start_says_why(run, tmp_path):
    suite = write_suite(tmp_path / "suite", test_a=module(case(1)))
    (suite / "evidence.py").unlink()
    (deviation,) = run(suite)[1]
    assert deviation.effect == "failed"
    assert "No module named 'suite.evidence'" in deviation.description


def test_processes_that_make_no_progress_are_stopped(run, tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "_PATIENCE_SECONDS", 0.2)
    _cases, deviations = run(
        write_suite(tmp_path / "suite", test_a=module(case(1, "while True: pass")))
    )
    assert {each.effect for each in deviations} == {"failed"}
