"""The checks that cases are written with must be able to fail."""

import re
from contextlib import suppress
from math import inf, nan

import numpy as np
import pytest

from validation.evidence import Record, Source


def outcome(method, *arguments, **options):
    """The recorded check, having confirmed that it raised if and only if it is false."""
    record, raised = Record(), False
    try:
        getattr(record, method)("what", *arguments, source=Source.CLOSED_FORM, **options)
    except AssertionError:
        raised = True
    (check,) = record.checks
    assert check["passed"] is not raised
    return check


@pytest.mark.parametrize(
    ("observed", "expected", "tolerance", "passed"),
    [
        (1.25, 1, {"rel": 0.25}, True),
        (1.26, 1, {"rel": 0.25}, False),
        (1.5, 1, {"rel": 0.25, "abs": 0.25}, True),
        (2, 1, {"rel": 0.5}, False),
        (1e-300, 0, {"rel": 1}, False),
        (1 + 2**-52, 1, {}, False),
        (nan, nan, {}, True),
        (nan, 1, {"abs": 1e300}, False),
        (1, nan, {"abs": 1e300}, False),
        (inf, inf, {}, True),
        (-inf, inf, {"rel": 1}, False),
        (1e308, inf, {"rel": 1}, False),
        ([1, 1], 1, {}, True),
        (1, [1, 1], {}, False),
        ([[1, 1]], [1, 1], {}, False),
        ([], [], {}, False),
    ],
)
def test_close(observed, expected, tolerance, passed):
    assert outcome("close", observed, expected, **tolerance)["passed"] is passed


def test_of_an_array_the_value_nearest_to_failing_is_shown():
    check = outcome("close", [nan, 101, 1.05], [nan, 100, 1], rel=0.1)
    assert (check["expected"], check["observed"]) == ("1", "1.05")
    assert (check["difference"], check["values"]) == ("0.05 relative", 3)
    assert outcome("close", [1.05, nan], [1, 2], rel=0.1)["observed"] == "NaN"
    assert outcome("between", [5, 9, 2], 0, 10)["observed"] == "9"


@pytest.mark.parametrize(
    ("method", "arguments", "passed"),
    [
        ("at_most", (1, 1), True),
        ("at_most", ([0, 2], 1), False),
        ("at_most", (nan, 1), False),
        ("at_most", ([], 1), False),
        ("at_least", (inf, 1), True),
        ("at_least", (0, 1), False),
        ("between", ([1, nan], 0, 2), False),
        ("equal", (np.array([1, 2]), (1, 2)), True),
        ("equal", (np.array([1, 1]), 1), False),
        ("equal", ({"a": (1,)}, {"a": [2]}), False),
        ("contains", ("chain 3, draw 7", "chain 3", "draw 7"), True),
        ("contains", ("chain 3", "chain 3", "draw 7"), False),
        ("contains", ("anything",), False),
    ],
)
def test_other_checks(method, arguments, passed):
    assert outcome(method, *arguments)["passed"] is passed


def test_a_refusal_needs_the_error_and_its_words():
    record = Record()
    with record.refused("Text", ValueError, "literal"):
        int("a")
    with pytest.raises(AssertionError), record.refused("Text", ValueError, "other words"):
        int("a")
    with pytest.raises(AssertionError, match="not refused"), record.refused("Digit", ValueError):
        int("1")
    with pytest.raises(TypeError), record.refused("None", ValueError):
        int(None)
    assert [check["passed"] for check in record.checks] == [True, False, False]


@pytest.mark.parametrize(
    ("observed", "expected", "agree"),
    [
        ({"a": [1.0, np.nan, "x"]}, {"a": (1 + 1e-10, np.nan, ...)}, True),
        ({"a": [1.0]}, {"a": [1 + 1e-8]}, False),
        ({"a": 1, "b": 2}, {"a": 1}, False),
        ([1, 2], [1], False),
        (np.nan, 1.0, False),
        (None, 0, False),
        (1, ..., False),  # nothing was compared
    ],
)
def test_a_sweep_compares_value_by_value(observed, expected, agree):
    record = Record()
    with suppress(AssertionError), record.each("All", source=Source.INPUT, rel=1e-9) as each:
        each.equal("One", observed, expected)
    assert [check["passed"] for check in record.checks] == [agree]


def test_a_sweep_names_what_is_not_refused_for_its_cause():
    record = Record()
    with suppress(AssertionError), record.each("All", source=Source.INPUT) as each:
        for text, cause in (("x", "literal"), ("1", "first"), ("x", "second")):
            with each.refused(ValueError, cause):
                int(text)
    assert re.findall("“(first|second)”", record.checks[0]["observed"]) == ["first", "second"]
