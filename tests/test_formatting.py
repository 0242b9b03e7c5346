import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chainqual import formatting

finite = st.floats(allow_nan=False, allow_infinity=False)


def parsed(text):
    return float(text.replace(",", ""))


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.0, "0"),
        (0.19900454, "0.199"),
        (-109.33, "-109"),
        (9.9996, "10.0"),
        (12345.6, "12,346"),
        (1.5e-12, "1.50e-12"),
        (2.5e12, "2.50e12"),
        (math.inf, "Inf"),
        (-math.inf, "-Inf"),
        (math.nan, "n/a"),
        (None, "n/a"),
    ],
)
def test_number(value, text):
    assert formatting.number(value) == text


@given(st.floats(-1e300, 1e300))
def test_number_keeps_three_digits(value):
    assert parsed(formatting.number(value)) == pytest.approx(value, rel=5e-3, abs=0)


def test_an_estimate_shows_a_tenth_of_its_spread():
    assert formatting.estimate(-109.3308, 1.28) == "-109.3"
    assert formatting.estimate(1e9 + 0.125, 0.02) == "1,000,000,000.125"
    assert formatting.estimate(0.199, math.nan) == "0.199"


@given(finite, st.integers(-3, 3), st.integers(0, 4))
def test_a_printed_value_is_on_its_own_side_of_the_limit(limit, steps, decimals):
    value = limit
    for _ in range(abs(steps)):
        value = math.nextafter(value, steps * 1e308)
    shown = parsed(formatting.against(value, limit, decimals))
    assert (shown > limit, shown < limit) == (value > limit, value < limit)


@given(st.floats(0, 1), st.floats(0.001, 0.999))
def test_a_probability_is_rounded_onto_neither_end_nor_its_threshold(value, threshold):
    shown = float(formatting.probability(value, threshold))
    for limit in (0, threshold, 1):
        assert (shown > limit, shown < limit) == (value > limit, value < limit)


def test_words():
    assert formatting.count(1, "chain") == "1 chain"
    assert formatting.count(2000, "quantity", "quantities") == "2,000 quantities"
    assert formatting.percent(0.9996) == "99.96%"
    assert formatting.listing("a") == "a"
    assert formatting.listing("abc", 2) == "a, b and c"
    assert formatting.listing("abcd", 2) == "a, b and 2 more"
    assert formatting.exact(1000.0) == "1,000"
    for format_ in (formatting.count, formatting.percent, formatting.probability):
        assert format_(None) == "n/a"
