"""What stands on page one.

The status, the headline of every problem, relaxed criteria and unexplained deviations always do.
The other lists take turns to add an item while there is room, and the rest follows the contents.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from chainqual.assessment import Assessment, Criterion, Finding, Status, notes
from chainqual.assessment.criteria import Verdict
from chainqual.assessment.decisions import Decision
from chainqual.assessment.details import Detail
from chainqual.assessment.findings import worst
from chainqual.assessment.notes import Note, Topic
from chainqual.formatting import listing
from chainqual.report.appendix.quantities import Row
from chainqual.report.appendix.run import worst_finding
from chainqual.report.publishing.fonts import Face, text_width
from chainqual.report.publishing.page import TEXT_WIDTH

# Heights in points, as templates/layout/print.css sets them. Word needs a little more.
_PAGE = 655
_TITLE_AND_PANEL = 150
_RESULTS_TABLE = 120
_DECISIONS_TABLE = 50
_HEADING = 32
_REFERRAL = 38
_INDENTED = TEXT_WIDTH - 28
_NAME_COLUMN = 120
_RAGGED = 1.06  # lines end short of the margin
_MOST_DEVIATIONS = 2


@dataclass(frozen=True)
class Group:
    """Several quantities in one row."""

    findings: list[Finding]  # the worst on each of R-hat, bulk ESS and tail ESS
    status: Status


@dataclass(frozen=True)
class FirstPage:
    qualifiers: list[str]
    estimands: list[tuple[Detail, Row]]
    decisions: list[Decision]
    notes: list[Note]
    shown: Mapping[str, int]  # how many items of each list there is room for
    complete: bool
    other_estimands: Group | None
    parameters: Group | None
    run_status: Status
    withheld: tuple[str, ...]


def first_page(result: Assessment) -> FirstPage:
    qualifiers, others = _qualifiers_and_notes(result)
    estimands = sorted(result.estimands, key=_urgency)
    decisions = [decision for detail in estimands for decision in detail.decisions]
    heights = _heights(result, estimands, decisions, others)
    room = _PAGE - _fixed_height(result, qualifiers)
    complete = sum(map(sum, heights.values())) <= room
    shown = _take_turns(heights, room if complete else room - _REFERRAL)
    return FirstPage(
        qualifiers=qualifiers,
        estimands=[(detail, Row(detail.verdict)) for detail in estimands],
        decisions=decisions,
        notes=others,
        shown=shown,
        complete=complete,
        other_estimands=_group([detail.verdict for detail in estimands[shown["estimands"] :]]),
        parameters=_group(result.parameters),
        run_status=worst(finding.status for finding in result.run_findings),
        withheld=(*result.withheld_estimands, *result.withheld_parameters),
    )


def _qualifiers_and_notes(result: Assessment) -> tuple[list[str], list[Note]]:
    """What stands beside the status whatever the room, and the notes that may."""
    unexplained = [setting for setting in result.deviations if setting.unexplained]
    on_deviations = [note.text for note in notes.on_settings(unexplained)]
    on_criteria = [note.text for note in result.notes if note.topic is Topic.CRITERIA]
    said = {*on_criteria, *on_deviations}
    others = [note for note in result.notes if note.qualifies_verdict and note.text not in said]
    if len(unexplained) > _MOST_DEVIATIONS:
        names = listing((setting.name for setting in unexplained), 8)
        on_deviations = [f"Unexplained deviations from the plan: {names}."]
    return [*on_criteria, *on_deviations], others


def _urgency(detail: Detail) -> tuple[bool, bool]:
    """Primary estimands first, then those that fail; otherwise the plan's order stands."""
    primary = bool(detail.estimand and detail.estimand.is_primary)
    return not primary, detail.verdict.status is Status.MET


def _group(verdicts: Sequence[Verdict]) -> Group | None:
    if not verdicts:
        return None
    findings = [finding for verdict in verdicts for finding in verdict.findings]
    criteria = (Criterion.RHAT, Criterion.ESS_BULK, Criterion.ESS_TAIL)
    return Group(
        [worst_finding([f for f in findings if f.criterion is c]) for c in criteria],
        worst(verdict.status for verdict in verdicts),
    )


def _fixed_height(result: Assessment, qualifiers: Sequence[str]) -> float:
    met = result.status is Status.MET
    paragraphs = [*qualifiers, *filter(None, [result.caveat])]
    return (
        _TITLE_AND_PANEL
        + _RESULTS_TABLE
        + _lines(result.plan.study.title or "", 13, TEXT_WIDTH) * 17
        + (20 if result.plan.style.appendix else 0)
        + (_DECISIONS_TABLE if result.decisions else 0)
        + (100 if met else _HEADING)
        + (16 if result.withheld_estimands or result.withheld_parameters else 0)
        + sum(_paragraph(text) for text in paragraphs)
        + sum(_paragraph(problem.headline, "bold") for problem in result.problems)
    )


def _heights(
    result: Assessment,
    estimands: Sequence[Detail],
    decisions: Sequence[Decision],
    others: Sequence[Note],
) -> dict[str, list[float]]:
    """The room that each item needs, for each list in order of precedence."""
    return {
        "estimands": [_table_row(d.estimand.title) for d in estimands if d.estimand],
        "decisions": [
            _table_row(f"{d.rule.statement(d.estimand)} {d.rule.name or ''}", 1.5)
            for d in decisions
        ],
        "planned_steps": [_paragraph(f"From the plan: {step}") for step in result.planned_steps],
        "advice": [_paragraph(step) for step in result.advice],
        "problems": [
            _paragraph(f"{problem.headline} {problem.detail}") - _paragraph(problem.headline)
            for problem in result.problems
        ],
        "notes": [_lines(note.text, 10, TEXT_WIDTH) * 12.5 + 2 for note in others],
    }


def _take_turns(heights: Mapping[str, Sequence[float]], room: float) -> dict[str, int]:
    shown = dict.fromkeys(heights, 0)
    for position in range(max(map(len, heights.values()))):
        for name, items in heights.items():
            if shown[name] == position < len(items) and items[position] <= room:
                shown[name] += 1
                room -= items[position]
    return shown


def _paragraph(text: str, face: Face = "regular") -> float:
    return _lines(text, 12, _INDENTED, face) * 15.5 + 4


def _table_row(text: str, relative_width: float = 1) -> float:
    return _lines(text, 9.5, relative_width * _NAME_COLUMN) * 12 + 4


def _lines(text: str, size: float, width: float, face: Face = "regular") -> int:
    return math.ceil(_RAGGED * text_width(text, size, face) / width)
