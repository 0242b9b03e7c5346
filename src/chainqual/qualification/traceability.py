"""The requirements, each traced to the cases that name it."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from chainqual.qualification.cases import Case
from chainqual.qualification.deviations import Deviation


@dataclass(frozen=True)
class Requirement:
    id: str
    risk: str
    text: str
    cases: tuple[str, ...]
    result: str


def trace(suite: Path, cases: Sequence[Case]) -> tuple[tuple[Requirement, ...], list[Deviation]]:
    """Derive the matrix from a suite's requirements.toml and the cases' own marks."""
    stated = tomllib.loads((suite / "requirements.toml").read_text(encoding="utf-8"))
    if not stated:
        raise ValueError("requirements.toml states no requirement")
    requirements = [
        _requirement(name, entry, [case for case in cases if name in case.requirements])
        for name, entry in stated.items()
    ]
    gaps = [(each.id, "No case tests this requirement.") for each in requirements if not each.cases]
    gaps += [(case.id, "The case names no requirement.") for case in cases if not case.requirements]
    gaps += [
        (case.id, f"The case names {name}, which is not a requirement.")
        for case in cases
        for name in case.requirements
        if name not in stated
    ]
    return tuple(requirements), [Deviation(*gap) for gap in gaps]


def _requirement(name: str, entry: dict[str, str], cases: list[Case]) -> Requirement:
    results = {case.result for case in cases}
    if results == {"passed"}:
        result = "passed"
    else:
        result = "incomplete" if results - {"passed"} == {"skipped"} else "failed"
    return Requirement(name, entry["risk"], entry["text"], tuple(c.id for c in cases), result)
