"""NONMEM's raw output (.ext): a table for each estimation step, and a chain to a file."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from chainqual.draws import Draws, Settings, VariableGroup
from chainqual.formatting import listing
from chainqual.readers.combine import drop_rows
from chainqual.readers.source import Source
from chainqual.readers.text import Line, parse_rows, parted_by_spaces, read_lines
from chainqual.readers.variables import NOT_MCMC, fit_from_groups

_TITLE = re.compile(r"\s*TABLE\sNO\.\s*(\d+):?\s*([^:]*)")
_BAYESIAN = re.compile(r"\b(MCMC|NUTS)\sBayesian\sAnalysis", re.IGNORECASE)
_FINAL_ESTIMATES = -1_000_000_000  # this row, and those numbered below it, are summaries
# A comma parts columns where FORMAT asks for it, except inside OMEGA(2,1).
_COMMA = re.compile(r",(?!\d+\))")


@dataclass
class _Step:
    number: str
    method: str
    rows: list[Line] = field(default_factory=list)  # the column names first


def is_nonmem(head: str) -> bool:
    return bool(re.search(r"^[ \t]*TABLE\sNO\..*\s+ITERATION[\s,]", head, re.MULTILINE))


def read_nonmem(source: Source) -> Draws:
    steps = _steps(source)
    step = _bayesian_step(source, steps)
    names = step.rows[0][1].split() if step.rows else []
    if names[:1] != ["ITERATION"]:
        raise source.error(f"table {step.number} has no column names. Copy the whole file again.")
    table = parse_rows(source, parted_by_spaces(step.rows[1:]), names, len(step.rows) - 1)
    iterations = table[:, 0]
    if _FINAL_ESTIMATES not in iterations:
        raise source.error(
            f"the file is cut off: table {step.number} lacks its closing row of final estimates. "
            "Copy the file again, or wait for the run to finish.",
            f"line {step.rows[-1][0]}",
        )
    _check_last_row(source, steps[-1])
    stored = int(np.argmax(iterations == _FINAL_ESTIMATES))
    iterations, later = iterations[:stored], iterations[stored:]
    in_order = np.isfinite(iterations).all() and (np.diff(iterations) > 0).all()
    if not (in_order and (later <= _FINAL_ESTIMATES).all()):
        raise source.error(
            f"the iterations of table {step.number} are out of order. "
            "Give the file as NONMEM wrote it."
        )
    if not (iterations > 0).any():
        raise source.error("there are no draws after burn-in. Rerun with NITER above 0.")

    group = VariableGroup(tuple(names[1:]), table[None, :stored, 1:], iterations)
    draws = drop_rows(fit_from_groups(source, "NONMEM .ext", [group]), int((iterations <= 0).sum()))
    notes = [f"Rows numbered {_FINAL_ESTIMATES} and below are summaries, and were set aside."]
    if others := [f"{other.number} ({other.method})" for other in steps if other is not step]:
        notes.append(f"Tables of other estimation steps were skipped: {listing(others)}.")
    algorithm = "NUTS" if "NUTS" in step.method.upper() else step.method
    settings = Settings(software="NONMEM", algorithm=algorithm)
    return replace(draws, settings=settings, notes=tuple(notes), marks_warmup=True)


def _steps(source: Source) -> list[_Step]:
    steps: list[_Step] = []
    for number, line in enumerate(read_lines(source), 1):
        if title := _TITLE.match(line):
            steps.append(_Step(title[1], title[2].strip()))
        elif steps and line.strip():
            steps[-1].rows.append((number, _COMMA.sub(" ", line.rstrip())))
    return steps


def _bayesian_step(source: Source, steps: list[_Step]) -> _Step:
    bayesian = [step for step in steps if _BAYESIAN.search(step.method)]
    if not bayesian:
        methods = listing([step.method or "an unnamed method" for step in steps])
        raise source.error(f"this is not MCMC output: it comes from {methods}. {NOT_MCMC}")
    if len(bayesian) > 1:
        raise source.error(
            f"tables {listing([step.number for step in bayesian])} are all Bayesian, so there is "
            "more than one possible fit. Give each $ESTIMATION step its own FILE=, or copy the "
            "table that you want, with its title, to a file of its own."
        )
    return bayesian[0]


def _check_last_row(source: Source, last: _Step) -> None:
    """Columns have a fixed width, so a last row without an end must be as long as the one above."""
    if not source.content.endswith(b"\n") and len({len(row) for _, row in last.rows[-2:]}) > 1:
        raise source.error(
            "the file is cut off inside its last row. Copy it again.", f"line {last.rows[-1][0]}"
        )
