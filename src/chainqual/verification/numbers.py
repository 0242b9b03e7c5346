"""Stored results against recomputed ones.

Another machine or release may round otherwise, so numbers need only agree within a tolerance.
"""

import csv
import io
import json
import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from chainqual.assessment import Result
from chainqual.assessment.records import FORMAT
from chainqual.diagnostics import USUAL_LAGS
from chainqual.documents.results import results_csv
from chainqual.errors import OutputError
from chainqual.formatting import count
from chainqual.verification.checks import Check, Outcome
from chainqual.verification.releases import FIRST_RELEASE, as_shown_by, without_later_additions

TOLERANCE = 1e-8
# Folding ties the two middle draws, and the last bit of exp() or log() can break the tie either
# way. That moves R-hat by less than this, divided by the number of draws.
FOLD_TOLERANCE = 0.25

_MOST_SHOWN = 10
_WORDING = {"problems", "advice", "notes", "caveat", "reason", "input", "file", "label", "unused"}
_IDENTIFIERS = (
    "model",
    "imputation",
    "variable",
    "subject",
    "criterion",
    "estimand",
    "setting",
    "chain",
)
_IN_UNITS = {"mean", "median", "q2.5", "q97.5", "lower", "upper"}
_CENTRED_ON_ZERO = {"geweke", "pareto_k", "z", "p_value", *(f"lag_{lag}" for lag in USUAL_LAGS)}


class _Pair(NamedTuple):
    place: str
    stored: Any
    recomputed: Any
    absolute_tolerance: float

    @property
    def agrees(self) -> bool:
        """Whether the two, though unequal, are close enough. Counts and words never are."""
        if {type(self.stored), type(self.recomputed)} not in ({float}, {int, float}):
            return False
        tolerance = self.absolute_tolerance
        return math.isclose(self.stored, self.recomputed, rel_tol=TOLERANCE, abs_tol=tolerance)

    def in_words(self, blinded: bool) -> str:
        found = "otherwise" if blinded else f"as {self.recomputed!r}"
        return f"{self.place} is {self.stored!r}, recomputed {found}"


def check_numbers(name: str, stored: bytes, result: Result, release: str) -> list[Check]:
    """`name` is results.json or results.csv, as that release of chainqual wrote it."""
    is_json = name.endswith("json")
    try:
        before = _read_json(stored) if is_json else _read_csv(stored)
    except ValueError, TypeError, LookupError, csv.Error:
        return [Check(Outcome.DIFFERS, name, "damaged, so its numbers can't be compared")]
    sizes = (row["chains"] * row["draws"] for row in result.rows() if row["chains"])
    fewest_draws = min(sizes, default=1)
    shown = as_shown_by(release, result)
    after = shown.to_dict() if is_json else _read_csv(results_csv(shown))
    if is_json and release == FIRST_RELEASE:
        after = without_later_additions(before, after)
    unequal = list(_unequal("", before, after, 0, FOLD_TOLERANCE / fewest_draws))
    if result.blinded and release == FIRST_RELEASE:  # what it left out has no value to compare
        unequal = [pair for pair in unequal if pair.stored not in (None, "")]
    different = [pair for pair in unequal if not pair.agrees]
    if not different:
        numbers = count(_count_numbers(before), "number")
        how = f"equal within the tolerance ({TOLERANCE} relative)" if unequal else "identical"
        return [Check(Outcome.SAME, name, f"{numbers} and every status recomputed: {how}")]
    checks = [
        Check(Outcome.DIFFERS, name, pair.in_words(result.blinded))
        for pair in different[:_MOST_SHOWN]
    ]
    if more := different[_MOST_SHOWN:]:
        checks.append(Check(Outcome.DIFFERS, name, f"and {count(len(more), 'more value')}"))
    return checks


def _read_json(content: bytes) -> Any:
    results = json.loads(content)
    if results["format"] > FORMAT:
        raise OutputError(
            f"results.json has format {results['format']}, and this release of chainqual reads "
            f"format {FORMAT}. Upgrade chainqual."
        )
    return results


def _read_csv(content: bytes) -> Any:
    rows = csv.DictReader(io.StringIO(content.decode(), newline=""))
    texts = ("model", "variable", "kind", "status")
    return [{k: v if k in texts or not v else float(v) for k, v in row.items()} for row in rows]


def _unequal(place: str, stored: Any, new: Any, tolerance: float, fold: float) -> Iterator[_Pair]:
    """Each stored value that is not its recomputed one. What a later release adds is left out."""
    if stored == new:
        return
    if isinstance(stored, dict) and isinstance(new, dict):
        for key in stored:
            if key not in _WORDING:
                inner = f"{place}.{key}".removeprefix(".")
                yield from _unequal(inner, stored[key], new.get(key), _slack(key, new, fold), fold)
    elif isinstance(stored, list) and isinstance(new, list):
        if len(stored) != len(new):
            yield _Pair(f"the length of {place or 'the table'}", len(stored), len(new), 0)
            return
        for position, (before, after) in enumerate(zip(stored, new, strict=True), 1):
            yield from _unequal(
                f"{place}[{_label(after) or position}]", before, after, tolerance, fold
            )
    else:
        yield _Pair(place, stored, new, tolerance)


def _count_numbers(stored: Any) -> int:
    if isinstance(stored, dict):
        return sum(_count_numbers(item) for key, item in stored.items() if key not in _WORDING)
    if isinstance(stored, list):
        return sum(map(_count_numbers, stored))
    return int(type(stored) in (int, float))


def _label(item: Any) -> str:
    known = item if isinstance(item, dict) else {}
    return " ".join(str(known[key]) for key in _IDENTIFIERS if known.get(key))


def _slack(key: str, row: Mapping[str, Any], fold: float) -> float:
    """The absolute tolerance, where a relative one would be unfair."""
    statistic = row.get("criterion") if key == "observed" else key
    if statistic in ("rhat", "rhat_folded") and row.get("kind") == "estimand":
        return fold
    if key in _IN_UNITS:
        return TOLERANCE * float(row.get("sd") or 0)
    return TOLERANCE if key in _CENTRED_ON_ZERO else 0
