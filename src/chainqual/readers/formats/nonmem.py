"""NONMEM's raw output (.ext): a table for each estimation step, and a chain to a file."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from chainqual.draws import Draws, Settings, VariableGroup
from chainqual.formatting import listing
from chainqual.readers.combine import drop_rows
from chainqual.readers.numbering import with_spacing
from chainqual.readers.source import Source
from chainqual.readers.text import Line, parse_rows, read_lines
from chainqual.readers.variables import NOT_MCMC, fit_from_groups

Floats = NDArray[np.float64]

_TITLE = re.compile(r"\s*TABLE\sNO\.\s*(\d+):?\s*([^:]*)")
_START = re.compile(r"^[ \t]*TABLE\sNO\..*(Goal\sFunction=|\s+ITERATION[\s,])", re.MULTILINE)
_NAME = re.compile(r'(?:\([^()]*\)|[^\s,"])+')  # a comma parts names, except in OMEGA(2,1)
_BAYESIAN = re.compile(r"\b(MCMC|NUTS)\sBayesian\sAnalysis", re.IGNORECASE)
# Fortran drops the E from an exponent of three digits.
_BARE_EXPONENT = re.compile(r"([+-])(?<=[0-9][+-])(?=[0-9]{3}\b)")
_FINAL_ESTIMATES = -1_000_000_000  # this row, and those numbered below it, are summaries
_FIXED = -1_000_000_006
_TERMINATION = -1_000_000_007
# Up to 7.4 this status is an interruption of the sampling, and from 7.5 one of the burn-in.
# In both, the sampling was completed at every lower status, and not at any higher one.
_INTERRUPTED = 4


@dataclass
class _Step:
    number: str
    method: str  # NOTITLE leaves it out
    names: list[str] = field(default_factory=list)
    rows: list[Line] = field(default_factory=list)

    @property
    def is_bayesian(self) -> bool:
        return bool(_BAYESIAN.search(self.method)) if self.method else "MCMCOBJ" in self.names

    @property
    def is_burn_in_only(self) -> bool:
        """Whether it finished without draws, as a step does that only prepares NUTS."""
        iterations = [row.split(maxsplit=1)[0] for _, row in self.rows]
        return str(_FINAL_ESTIMATES) in iterations and all(i[0] in "-0" for i in iterations)


def is_nonmem(head: str) -> bool:
    return bool(_START.search(head))


def read_nonmem(source: Source) -> Draws:
    steps = _steps(source)
    step = _bayesian_step(source, steps)
    _check_names(source, step)
    table, summaries = _rows_and_summaries(source, step)
    _check_last_row(source, steps[-1])
    fixed = _fixed(step, summaries)
    notes = [
        f"Rows numbered {_FINAL_ESTIMATES} and below are summaries, and were set aside.",
        *_on_other_steps([other for other in steps if other is not step]),
        *([f"NONMEM marks as fixed: {listing(fixed, 50)}."] if fixed else []),
        *_on_termination(source, summaries),
    ]
    iterations = table[:, 0]
    burn_in = int((iterations <= 0).sum())
    if burn_in == len(table):
        raise source.error("there are no draws after burn-in. Rerun with NITER above 0.")
    group = VariableGroup(tuple(step.names[1:]), table[None, :, 1:], iterations)
    draws = drop_rows(fit_from_groups(source, "NONMEM .ext", [group]), burn_in)
    algorithm = "NUTS" if "NUTS" in step.method.upper() else step.method or None
    settings = Settings(software="NONMEM", algorithm=algorithm)
    signs = ("NONMEM's method NUTS",) if algorithm == "NUTS" else ()
    draws = replace(
        draws,
        settings=settings,
        notes=tuple(notes),
        signs_of_hmc=signs,
        fixed=fixed,
        marks_warmup=True,
    )
    return with_spacing(draws, [iterations[None, burn_in:]])


def _steps(source: Source) -> list[_Step]:
    steps: list[_Step] = []
    for number, line in enumerate(read_lines(source), 1):
        if title := _TITLE.match(line):
            steps.append(_Step(title[1], title[2].strip()))
        elif line.lstrip().startswith("ITERATION"):
            if not steps or steps[-1].rows:
                steps.append(_Step(str(len(steps) + 1), ""))
            steps[-1].names = _NAME.findall(line)
        elif steps and (row := line.replace(",", " ").rstrip()):
            steps[-1].rows.append((number, row))
    if not steps:
        raise source.error(
            "this is not NONMEM's raw output, or it lacks both titles and column names. "
            "Give the .ext file of a run without NOLABEL=1."
        )
    return steps


def _bayesian_step(source: Source, steps: list[_Step]) -> _Step:
    bayesian = [step for step in steps if step.is_bayesian]
    if not bayesian:
        methods = listing([step.method or "a method without MCMCOBJ" for step in steps])
        raise source.error(f"this is not MCMC output: it comes from {methods}. {NOT_MCMC}")
    *earlier, last = bayesian
    if sampled := [step.number for step in earlier if not step.is_burn_in_only]:
        raise source.error(
            f"tables {listing([*sampled, last.number])} are all Bayesian, so there is "
            "more than one possible fit. Give each $ESTIMATION step its own FILE=, or copy the "
            "table that you want, with its title, to a file of its own."
        )
    return last


def _check_names(source: Source, step: _Step) -> None:
    if not step.names:
        raise source.error(
            f"table {step.number} has no column names. Copy the whole file again, or rerun "
            "without NOLABEL=1."
        )
    if "SUBJECT_NO" in step.names:
        raise source.error(
            "these are the subjects' own parameters, from BAYES_PHI_STORE. Give the .ext file."
        )
    if step.rows and re.search("THETA|SIGMA|OMEGA|OBJ", step.rows[0][1]):
        raise source.error(
            "the rows are continued over several lines. Join them, or rerun without a line "
            "length in FORMAT=.",
            f"line {step.rows[0][0]}",
        )


def _rows_and_summaries(source: Source, step: _Step) -> tuple[Floats, dict[float, Floats]]:
    """The rows of burn-in and draws, and each row of summaries by its number."""
    rows = ((line, _BARE_EXPONENT.sub(r"E\1", row)) for line, row in step.rows)
    table = parse_rows(source, rows, step.names, len(step.rows), spaced=True)
    iterations = table[:, 0]
    if _FINAL_ESTIMATES not in iterations:
        raise source.error(
            f"the file is cut off: table {step.number} lacks its closing row of final estimates. "
            "Copy the .ext file again, or wait for the run to finish.",
            f"line {step.rows[-1][0]}" if step.rows else "",
        )
    stored = int(np.argmax(iterations == _FINAL_ESTIMATES))
    iterations, later = iterations[:stored], iterations[stored:]
    in_order = np.isfinite(iterations).all() and (np.diff(iterations) > 0).all()
    if not (in_order and (later <= _FINAL_ESTIMATES).all()):
        raise source.error(
            f"the iterations of table {step.number} are out of order. "
            "Give the file as NONMEM wrote it."
        )
    return table[:stored], {row[0]: row[1:] for row in table[stored:]}


def _check_last_row(source: Source, last: _Step) -> None:
    """Columns have a fixed width, so a last row without an end must be as long as the one above."""
    if not source.content.endswith(b"\n") and len({len(row) for _, row in last.rows[-2:]}) > 1:
        raise source.error(
            "the file is cut off inside its last row. Copy it again.", f"line {last.rows[-1][0]}"
        )


def _on_other_steps(steps: list[_Step]) -> list[str]:
    others = [f"{step.number} ({step.method or 'no title'})" for step in steps]
    return [f"Other estimation steps were not used: {listing(others)}."] if others else []


def _fixed(step: _Step, summaries: dict[float, Floats]) -> tuple[str, ...]:
    """A fixed parameter and a stuck one look alike in the draws."""
    flags = zip(step.names[1:], summaries.get(_FIXED, ()), strict=False)
    return tuple(name for name, flag in flags if flag == 1)


def _on_termination(source: Source, summaries: dict[float, Floats]) -> list[str]:
    """An interrupted run still ends in its summaries, so only its status shows it."""
    status = summaries[_TERMINATION][0] if _TERMINATION in summaries else 0
    if status > _INTERRUPTED:
        raise source.error(
            f"the run was interrupted or failed before its last draw: NONMEM's termination status "
            f"is {status:.0f}. See its report file, and rerun the chain to its end."
        )
    if status == _INTERRUPTED:
        return [f"{source.name}: the run was interrupted. Check that it has NITER iterations."]
    return []
