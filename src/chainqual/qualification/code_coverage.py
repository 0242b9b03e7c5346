"""Statement and branch coverage of the package by the validation cases, measured in this run."""

import ast
import json
from dataclasses import dataclass
from pathlib import Path

import coverage

from chainqual.grouping import grouped
from chainqual.resources import PACKAGE

WHOLE_PACKAGE = "whole package"
_LOOSE_MODULES = "other modules"

# The cases are not the product, and this sub-package runs in the parent process, unmeasured.
_SETTINGS = """\
[run]
branch = true
parallel = true
source_pkgs = chainqual
omit =
    */chainqual/validation/*
    */chainqual/qualification/*

[report]
exclude_also =
    if TYPE_CHECKING:
    @overload
"""


@dataclass(frozen=True)
class Coverage:
    part: str
    statements: int
    statements_run: int
    branches: int
    branches_taken: int


def coverage_command(scratch: Path) -> list[str]:
    """Python's arguments to measure what follows them, in a process that works in `scratch`."""
    settings = scratch / "coverage.ini"
    if not settings.exists():
        settings.write_text(_SETTINGS, encoding="ascii")
    return ["-m", "coverage", "run", f"--rcfile={settings}"]


def read_coverage(scratch: Path) -> tuple[Coverage, ...]:
    """The coverage of each sub-package, and last of the whole, over all the processes."""
    measured = coverage.Coverage(scratch / ".coverage", config_file=scratch / "coverage.ini")
    measured.combine([str(scratch)], strict=True)
    measured.json_report(outfile=str(scratch / "coverage.json"))
    report = json.loads((scratch / "coverage.json").read_bytes())
    parts = grouped((_part(name), file["summary"]) for name, file in report["files"].items())
    names = sorted(parts, key=lambda part: (part == _LOOSE_MODULES, part))
    return *(_total(part, parts[part]) for part in names), _total(WHOLE_PACKAGE, [report["totals"]])


def purpose(part: str) -> str:
    """What a sub-package says of itself in the first line of its docstring, without running it."""
    try:
        docstring = ast.get_docstring(ast.parse((PACKAGE / part / "__init__.py").read_bytes()))
    except OSError, SyntaxError, ValueError:
        return ""
    return (docstring or "").partition("\n")[0]


def _part(file: str) -> str:
    module = Path(file).resolve().relative_to(PACKAGE)
    return module.parts[0] if module.parent.parts else _LOOSE_MODULES


def _total(part: str, summaries: list[dict[str, int]]) -> Coverage:
    keys = "num_statements", "covered_lines", "num_branches", "covered_branches"
    return Coverage(part, *(sum(summary[key] for summary in summaries) for key in keys))
