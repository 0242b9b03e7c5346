import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chainqual import formatting

finite = st.floats(allow_nan=False, allow_infinity=False)


def parsed(text):
    return float(text.replace(",", ""))


@given(st.floats(-1e300, 1e300))
def test_number_keeps_three_digits(value):
    assert parsed(formatting.number(value)) == pytest.approx(value, rel=5e-3, abs=0)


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
