"""What a validation case is written with: its identity, and the record of what it checked.

A module in cases/ is one family. Its docstring gives the family's title and introduction::

    family = Family("EQ", position=10)

    @family.oq(1, "DIA-01", "DIA-02")
    def test_identical_chains(record):
        '''Identical chains have no between-chain variance.

        Objective: what the case shows.
        Input: what it is given.
        '''
        record.close("B", observed, 0.0, abs=1e-15, source=Source.CLOSED_FORM)

That case is OQ-EQ-01 in the report, wherever it stands in the file and whatever its name.
"""

import math
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pytest

_LONG_TEXT = 300
_MOST_WRONG = 12


class Source(StrEnum):
    """Where an expected value comes from. The code under test is never a source."""

    CLOSED_FORM = "closed form"
    REFERENCE = "reference implementation"
    POSTERIOR = "R posterior"
    CODA = "R coda"
    PEER = "other software"
    PUBLISHED = "published result"
    KNOWN_TRUTH = "known truth"
    INPUT = "input as written"
    INVARIANCE = "invariance"
    SPECIFICATION = "specification"


@dataclass(frozen=True)
class Family:
    """The cases of one module. Families are reported in order of `position`, then of `code`."""

    code: str
    position: int

    def oq(self, number, *requirements):
        """Mark an operational case: one function against an expected value."""
        return self._case("OQ", number, requirements)

    def pq(self, number, *requirements):
        """Mark a performance case: real sampler output, or a simulation against known truth."""
        return self._case("PQ", number, requirements)

    def _case(self, stage, number, requirements):
        return pytest.mark.case(family=self, stage=stage, number=number, requirements=requirements)


class Record:
    """The evidence of one case. Each check is recorded, and then fails the case if it is false.

    Every check takes what is checked, the observed value and then what is expected of it.
    """

    def __init__(self):
        self.checks = []
        self.exhibits = []

    def close(self, what, observed, expected, *, source, rel=0.0, abs=0.0):
        """|observed − expected| ≤ abs + rel·|expected|; NaN and infinity match only themselves.

        Arrays need the same shape, unless one number is expected of all. The worst is recorded.
        """
        __tracebackhide__ = True
        tolerance = _tolerance(rel, abs)
        observed, expected = np.asarray(observed, float), np.asarray(expected, float)
        if observed.size == 0 or (expected.ndim and expected.shape != observed.shape):
            shapes = f"shape {expected.shape}", f"shape {observed.shape}"
            self._check(what, *shapes, tolerance, source, passed=False)
        expected = np.broadcast_to(expected, observed.shape)
        matches = np.isclose(observed, expected, rtol=rel, atol=abs, equal_nan=True)
        with np.errstate(all="ignore"):
            share = np.abs(observed - expected) / (abs + rel * np.abs(expected))
        worst = np.argmax(np.nan_to_num(share, nan=-1.0) if matches.all() else ~matches)
        pair = float(expected.flat[worst]), float(observed.flat[worst])
        detail = {"values": observed.size, "difference": _difference(*pair, rel, abs)}
        self._check(what, *map(_shown, pair), tolerance, source, matches.all(), **detail)

    def equal(self, what, observed, expected, *, source):
        """Text, counts, truth values and collections of them are the same."""
        __tracebackhide__ = True
        observed, expected = _plain(observed), _plain(expected)
        self._check(what, _shown(expected), _shown(observed), "exact", source, observed == expected)

    def contains(self, what, observed, *parts, source):
        """A text holds each of `parts`."""
        __tracebackhide__ = True
        passed = bool(parts) and all(part in observed for part in parts)
        if passed and len(observed) > _LONG_TEXT:
            observed = f"found, in a text of {len(observed):,} characters"
        self._check(what, f"holds {_quoted(parts)}", _shown(observed), "exact", source, passed)

    def at_most(self, what, observed, limit, *, source):
        """A number, or each of an array, is no more than `limit`. NaN fails."""
        __tracebackhide__ = True
        self._within(what, observed, -np.inf, limit, f"at most {_shown(limit)}", source)

    def at_least(self, what, observed, limit, *, source):
        """A number, or each of an array, is no less than `limit`. NaN fails."""
        __tracebackhide__ = True
        self._within(what, observed, limit, np.inf, f"at least {_shown(limit)}", source)

    def between(self, what, observed, low, high, *, source):
        """A number, or each of an array, lies from `low` to `high` inclusive. NaN fails."""
        __tracebackhide__ = True
        self._within(what, observed, low, high, f"{_shown(low)} to {_shown(high)}", source)

    @contextmanager
    def refused(self, what, error, *parts, source=Source.SPECIFICATION):
        """The body of the `with` raises `error`, with a message that holds each of `parts`."""
        __tracebackhide__ = True
        expected = error.__name__ + (f" with {_quoted(parts)}" if parts else "")
        try:
            yield
        except error as refusal:
            observed = _shown(f"{type(refusal).__name__}: {refusal}")
            passed = all(part in str(refusal) for part in parts)
        else:
            observed, passed = "not refused", False
        self._check(what, expected, observed, "exact", source, passed)

    @contextmanager
    def each(self, what, *, source, rel=0.0):
        """Many comparisons as one check, which names those that fail. It yields a `Sweep`."""
        __tracebackhide__ = True
        sweep = Sweep(rel)
        yield sweep
        expected = f"all {sweep.compared:,} agree"
        observed = "; ".join(sweep.wrong[:_MOST_WRONG]) or expected
        passed = sweep.compared and not sweep.wrong
        self._check(what, expected, observed, _tolerance(rel, 0), source, passed, sweep.compared)

    def step(self, text):
        """Print one step of the arithmetic. Consecutive steps form a list."""
        self.exhibits.append({"kind": "step", "text": text})

    def table(self, caption, columns, rows):
        """Print a small table. Floats get six significant digits; pass text for anything else."""
        cells = [[_cell(value) for value in row] for row in rows]
        self.exhibits.append(
            {"kind": "table", "caption": caption, "columns": list(columns), "rows": cells}
        )

    def figure(self, caption, chains):
        """Draw the traces and rank histograms of an array of shape (chain, draw)."""
        self.exhibits.append(
            {"kind": "figure", "caption": caption, "chains": np.asarray(chains, float).tolist()}
        )

    def _within(self, what, observed, low, high, expected, source):
        __tracebackhide__ = True
        values = np.asarray(observed, float).ravel()
        if values.size == 0:
            self._check(what, expected, "no value", "limit", source, passed=False)
        inside = (values >= float(low)) & (values <= float(high))
        with np.errstate(invalid="ignore"):
            excess = np.fmax(float(low) - values, values - float(high))
        worst = values[np.argmax(excess if inside.all() else ~inside)]
        self._check(what, expected, _shown(worst), "limit", source, inside.all(), values.size)

    def _check(
        self, what, expected, observed, tolerance, source, passed, values=1, difference=None
    ):
        __tracebackhide__ = True
        self.checks.append(
            {
                "what": what,
                "expected": expected,
                "observed": observed,
                "difference": difference,
                "tolerance": tolerance,
                "source": Source(source).value,
                "values": values,
                "passed": bool(passed),
            }
        )
        if not passed:
            raise AssertionError(f"{what}: expected {expected}, observed {observed} ({tolerance})")


class Sweep:
    """The comparisons within `Record.each`."""

    def __init__(self, rel):
        self.rel, self.compared, self.wrong = rel, 0, []
        self.refusal = ""  # the message of the last

    def equal(self, what, observed, expected):
        """Lists and dictionaries are compared value by value. `...` stands for any value."""
        self._compare(str(what), _plain(observed), _plain(expected))

    def contains(self, what, text, *parts):
        self._count(all(part in text for part in parts), f"{what}: “{text}” lacks {_quoted(parts)}")

    @contextmanager
    def refused(self, error, *parts):
        try:
            yield
        except error as refusal:
            self.refusal = str(refusal)
            self.contains("Refusal", self.refusal, *parts)
        else:
            self._count(False, f"not refused for {_quoted(parts)}")

    def _compare(self, what, observed, expected):
        match observed, expected:
            case _, _ if expected is ...:
                pass
            case dict(), dict() if observed.keys() == expected.keys():
                for key, value in expected.items():
                    self._compare(f"{what}.{key}", observed[key], value)
            case dict(), dict():
                self._count(False, f"{what}: the keys {_text(observed.keys() ^ expected.keys())}")
            case list(), list() if len(observed) == len(expected):
                for place, pair in enumerate(zip(observed, expected, strict=True), 1):
                    self._compare(f"{what}[{place}]", *pair)
            case _ if self._agree(observed, expected):
                self.compared += 1
            case _:
                self._count(False, f"{what}: {_text(observed)[:200]}, not {_text(expected)[:200]}")

    def _agree(self, observed, expected):
        if isinstance(observed, float) and isinstance(expected, float):
            both_nan = math.isnan(observed) and math.isnan(expected)
            return both_nan or math.isclose(observed, expected, rel_tol=self.rel)
        return observed == expected

    def _count(self, agrees, otherwise):
        self.compared += 1
        self.wrong += [] if agrees else [otherwise]


def _tolerance(relative, absolute):
    sizes = {"relative": relative, "absolute": absolute}
    return " + ".join(f"{size:.3g} {kind}" for kind, size in sizes.items() if size) or "exact"


def _difference(expected, observed, relative, absolute):
    """The gap between two finite numbers, in the terms of the tolerance that governs it."""
    gap = abs(observed - expected)
    if gap == 0 or not np.isfinite(gap):
        return None
    if relative * abs(expected) > absolute:
        return f"{gap / abs(expected):.2g} relative"
    return f"{gap:.2g} absolute"


def _plain(value):
    """NumPy values and tuples as Python's own numbers and lists, so that == gives one answer."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value


def _shown(value):
    return _text(_plain(value))


def _text(value):
    match value:
        case None | [] | "":
            return "none"
        case bool():
            return "yes" if value else "no"
        case float():
            return "NaN" if np.isnan(value) else repr(value).removesuffix(".0")
        case list():
            return ", ".join(f"({_text(x)})" if isinstance(x, list) else _text(x) for x in value)
        case set() | frozenset():
            return _text(sorted(map(_text, value)))
        case dict():
            return "; ".join(f"{key}: {_text(item)}" for key, item in value.items()) or "none"
    return str(value)


def _cell(value):
    value = _plain(value)
    return f"{value:.6g}" if isinstance(value, float) and np.isfinite(value) else _text(value)


def _quoted(parts):
    return ", ".join(f"“{part}”" for part in parts)
