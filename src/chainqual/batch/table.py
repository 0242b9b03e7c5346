"""batch-results.csv: a row for each fit and estimand."""

from collections.abc import Iterable, Iterator
from typing import Any

from chainqual.assessment.records import COLUMNS
from chainqual.batch.outcome import Outcome
from chainqual.plan import Plan
from chainqual.writers.serialise import to_csv

_STATISTICS = [name for name in COLUMNS if name not in ("variable", "kind", "chains", "status")]
_OF_DECISION = ("rule", "probability", "probability_mcse", "success", "resolved")
_OF_FIT = (
    "max_rhat",
    "min_ess_bulk",
    "min_ess_tail",
    "divergences",
    "deviations",
    "reason",
    "notes",
)


def results_table(outcomes: Iterable[Outcome], plan: Plan) -> bytes:
    """A fit without estimands, or an unreadable one, has one row with those cells empty."""
    rules = max((len(estimand.success) for estimand in plan.estimands), default=0)
    columns = [
        *("fit", "status", "failed_criteria", "estimand", "estimand_status", "chains"),
        *_STATISTICS,
        *(_numbered(name, rule) for rule in range(1, rules + 1) for name in _OF_DECISION),
        *_OF_FIT,
    ]
    empty = dict.fromkeys(columns)
    return to_csv(columns, (empty | row for outcome in outcomes for row in _rows(outcome)))


def _rows(outcome: Outcome) -> Iterator[dict[str, Any]]:
    of_fit = vars(outcome) | {
        "failed_criteria": ";".join(outcome.failed),
        "deviations": ";".join(outcome.deviations),
        "notes": " ".join(outcome.notes),
    }
    if not outcome.estimands:
        yield of_fit
    for row in outcome.estimands:
        of_decisions = {
            _numbered(name, rule): decision[name.removeprefix("probability_")]
            for rule, decision in enumerate(row["decisions"], 1)
            for name in _OF_DECISION
        }
        named = {"estimand": row["variable"], "estimand_status": row["status"]}
        yield {**row, **named, **of_decisions, **of_fit}


def _numbered(column: str, rule: int) -> str:
    return column if rule == 1 else f"{column}_{rule}"
