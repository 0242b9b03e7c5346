"""The validation report and its summary: what their templates are given."""

import csv
import hashlib
import os
import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from chainqual.grouping import grouped
from chainqual.plan.reporting import EVERYTHING
from chainqual.plan.style import HouseStyle
from chainqual.qualification.cases import Case, Family
from chainqual.qualification.code_coverage import purpose
from chainqual.qualification.figures import chains_plot
from chainqual.qualification.qualify import Qualification
from chainqual.qualification.traceability import Requirement
from chainqual.writers.document import Document, render
from chainqual.writers.fonts import legible

# Equal chains, shifted means, differing spreads, ties and odd lengths: printed in full.
FOUNDING = ("EQU", "SHF", "SPR", "TIE", "ODD")

_DECIMAL = re.compile(r"(?<![\w.-])-?\d+(?:\.\d+(?:e[+-]\d+)?|e[+-]\d+)(?![\w.-])")


@dataclass(frozen=True)
class Stage:
    """The operational or the performance cases."""

    families: list[tuple[Family, list[Case]]]
    cases: int
    passed: int
    checks: int


def validation_report(result: Qualification, suite: Path) -> Document:
    """The report of a run of the suite in the folder `suite`."""
    context = {
        "differences": tomllib.loads(_text(suite / "peer_differences.toml"))["difference"],
        "results_hash": hashlib.sha256(result.to_json()).hexdigest(),
    }
    return _render("report", result, suite, context)


def validation_summary(result: Qualification, suite: Path, report: bytes) -> Document:
    """At most four pages for a sponsor to attach, which name the PDF `report` by its hash."""
    return _render("summary", result, suite, {"report_hash": hashlib.sha256(report).hexdigest()})


def _render(kind: str, result: Qualification, suite: Path, context: dict[str, Any]) -> Document:
    shared = {
        "run": result,
        "reporting": EVERYTHING,
        "time_was_set": bool(os.environ.get("SOURCE_DATE_EPOCH")),
        "stages": {name: _stage(name, result.cases) for name in ("OQ", "PQ")},
        "founding": FOUNDING,
        "areas": _areas(result.requirements),
        "anchors": _anchors(result.cases),
        "sources": Counter(check.source for case in result.cases for check in case.checks),
        "r_versions": dict(csv.reader(_text(suite / "r" / "versions.csv").splitlines())),
    }
    return render(
        f"validation/{kind}.html",
        shared | context,
        title=f"Validation {kind}",
        protocol=f"chainqual {result.version}",
        style=HouseStyle(),
        filters={
            "legible": legible,
            "plot": chains_plot,
            "purpose": purpose,
            "rounded": rounded,
            "terms": _terms,
            "runs_of_a_kind": _runs_of_a_kind,
        },
    )


def rounded(text: str, digits: int) -> str:
    """The text with each long decimal number in it cut to `digits` significant digits."""

    def shorten(number: re.Match[str]) -> str:
        short = f"{float(number[0]):.{digits}g}" if len(number[0]) > digits else number[0]
        return short.replace("-", "−")

    return _DECIMAL.sub(shorten, text)


def _terms(tolerance: str) -> list[str]:
    """Each term of "1e-08 relative + 1e-12 absolute", short enough for a column."""
    short = re.sub(r" (rel|abs)(?:ative|olute)", "\N{NO-BREAK SPACE}\\1.", tolerance)
    return short.replace("e-0", "e-").replace("-", "−").split(" + ")


def _stage(name: str, every_case: Sequence[Case]) -> Stage:
    cases = [case for case in every_case if case.stage == name]
    return Stage(
        families=[(family, list(own)) for family, own in groupby(cases, lambda case: case.family)],
        cases=len(cases),
        passed=sum(case.result == "passed" for case in cases),
        checks=sum(len(case.checks) for case in cases),
    )


def _anchors(cases: Sequence[Case]) -> dict[str, str]:
    """Where a link to each case leads: its own heading if it has one, or else its family's."""
    anchors = {}
    for (stage, family), group in groupby(cases, lambda case: (case.stage, case.family)):
        own = list(group)
        for case in own:
            in_full = case.result != "passed" or (stage == "OQ" and family.code in FOUNDING)
            anchors[case.id] = case.function if in_full else f"{own[0].function} and its family"
    return anchors


def _areas(requirements: Sequence[Requirement]) -> dict[str, list[Requirement]]:
    """The requirements by the letters of their numbers, wherever they stand in their file."""
    areas = grouped((each.id.partition("-")[0], each) for each in requirements)
    return {area: sorted(own, key=lambda each: each.id) for area, own in areas.items()}


def _runs_of_a_kind(exhibits: Sequence[dict[str, str]]) -> list[tuple[str, list[dict[str, str]]]]:
    return [(kind, list(run)) for kind, run in groupby(exhibits, lambda exhibit: exhibit["kind"])]


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")
