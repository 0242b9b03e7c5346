"""The cases of a run: what was planned, set against what the child processes completed."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from chainqual.qualification.deviations import Conclusion, Deviation
from chainqual.qualification.redaction import excerpt, without_paths
from chainqual.qualification.runner import Journal

_PROSE = re.compile(r"(.+?)\.?\s+Objective:\s(.+?)\sInput:\s(.+)")
_NUMBER = re.compile(r"-?[\d.]+(e[+-]\d+)?")
_LONGEST_IN_A_COLUMN = 50
_GRAVEST_FIRST = ("failed", "not run", "skipped", "passed")


@dataclass(frozen=True, order=True)
class Family:
    position: int
    code: str
    title: str
    introduction: tuple[str, ...]


@dataclass(frozen=True)
class Check:
    """`values` counts the numbers compared; of several, the worst is the one shown."""

    what: str
    expected: str
    observed: str
    difference: str | None
    tolerance: str
    source: str
    values: int
    passed: bool

    @property
    def is_numerical(self) -> bool:
        return self.tolerance != "exact" or bool(_NUMBER.fullmatch(self.expected))

    @property
    def is_wordy(self) -> bool:
        return max(len(self.expected), len(self.observed)) > _LONGEST_IN_A_COLUMN


@dataclass(frozen=True)
class Case:
    """`exhibits` are its steps, tables and figures, as validation/evidence.py records them."""

    id: str
    stage: str
    family: Family
    function: str
    title: str
    objective: str
    input: str
    requirements: tuple[str, ...]
    result: str
    cause: str | None
    checks: tuple[Check, ...]
    exhibits: tuple[dict[str, Any], ...]

    @property
    def workings(self) -> tuple[dict[str, Any], ...]:
        return tuple(exhibit for exhibit in self.exhibits if exhibit["kind"] != "figure")

    @property
    def sample(self) -> Check | None:
        """The one check that is printed where not all are: a failed one, or else a number."""
        failed = [check for check in self.checks if not check.passed]
        numbers = [check for check in self.checks if check.is_numerical]
        numbers.sort(key=lambda check: (check.tolerance == "limit", check.values > 1))
        return next(iter(failed or numbers), None)


def read_cases(journal: Journal) -> tuple[tuple[Case, ...], list[Deviation]]:
    """Every planned case, completed or not, in the order of the report; and what is amiss."""
    if not journal.plans:
        description = excerpt(f"The cases could not be started. {journal.last_output}")
        return (), [Deviation("Cases", description)]
    functions: dict[str, dict[str, dict[str, Any]]] = {}
    for test in (test for plan in journal.plans for test in plan["tests"]):
        functions.setdefault(test["function"], {})[test["test"]] = test
    planned = [list(tests.values()) for tests in functions.values()]
    cases = [_case(tests, journal) for tests in planned if tests[0]["mark"]]
    cases.sort(key=lambda case: (case.stage, case.family, case.id))
    unmarked = [tests[0]["function"] for tests in planned if not tests[0]["mark"]]
    of_cases = (_deviation(case) for case in cases if case.cause)
    return tuple(cases), [*_faults(journal, cases, unmarked), *of_cases]


def _faults(journal: Journal, cases: list[Case], unmarked: list[str]) -> Iterator[Deviation]:
    causes = {each["module"]: each["cause"] for p in journal.plans for each in p["uncollected"]}
    for module, cause in sorted(causes.items()):
        yield Deviation(excerpt(module), excerpt(f"Its cases could not be loaded. {cause}"))
    for function in sorted(unmarked):
        yield Deviation(function, "The test is not a documented case and names no requirement.")
    for identifier, count in Counter(case.id for case in cases).items():
        if count > 1:
            yield Deviation(identifier, f"{count} cases have this identifier.")


def _case(tests: list[dict[str, Any]], journal: Journal) -> Case:
    """One function's case. A parametrised function is several tests, and one case."""
    first, mark = tests[0], tests[0]["mark"]
    prose = _PROSE.fullmatch(" ".join(first["prose"].split()))
    title, objective, given = prose.groups() if prose else (first["function"], "", "")
    outcomes = [_outcome(test["test"], journal) for test in tests]
    if not prose:
        outcomes.append(("failed", "Its title, objective and input are not all stated."))
    result, cause = min(outcomes, key=lambda outcome: _GRAVEST_FIRST.index(outcome[0]))
    runs = [journal.finished[test["test"]] for test in tests if test["test"] in journal.finished]
    return Case(
        id=f"{mark['stage']}-{mark['family']['code']}-{mark['number']:02d}",
        stage=mark["stage"],
        family=_family(mark["family"], first["module_prose"]),
        function=first["function"],
        title=title,
        objective=objective,
        input=given,
        requirements=tuple(dict.fromkeys(mark["requirements"])),
        result=result,
        cause=cause and excerpt(cause),
        checks=tuple(_check(check) for run in runs for check in run["checks"]),
        exhibits=tuple(_redacted(exhibit) for run in runs for exhibit in run["exhibits"]),
    )


def _outcome(test: str, journal: Journal) -> tuple[str, str | None]:
    if test not in journal.started:
        return "not run", "It was planned but did not run."
    if test not in journal.finished:
        return "failed", "It did not finish: its process ended or stopped responding."
    run = journal.finished[test]
    # Taken from the record, so that a case cannot pass by catching its own failure.
    if failed := [check["what"] for check in run["checks"] if not check["passed"]]:
        return "failed", f"The check “{failed[0]}” failed."
    if run["outcome"] == "skipped":
        return "skipped", f"It was skipped: {run['cause']}"
    if run["outcome"] == "failed":
        return "failed", run["cause"]
    return ("passed", None) if run["checks"] else ("failed", "It recorded no check.")


def _family(family: dict[str, Any], prose: str) -> Family:
    title, *introduction = (" ".join(paragraph.split()) for paragraph in prose.split("\n\n"))
    title = title.removesuffix(".") or family["code"]
    return Family(family["position"], family["code"], title, tuple(introduction))


def _check(check: dict[str, Any]) -> Check:
    texts: dict[str, Any] = {key: excerpt(check[key]) for key in ("what", "expected", "observed")}
    return Check(**check | texts)


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _redacted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_redacted(item) for item in value]
    return without_paths(value) if isinstance(value, str) else value


def _deviation(case: Case) -> Deviation:
    effect = Conclusion.INCOMPLETE if case.result == "skipped" else Conclusion.FAILED
    return Deviation(case.id, str(case.cause), effect)
