"""Whether a printed cell or sentence shows the values that it should.

What is expected is a list. Its texts must stand in their order, and what is left of the printed
text must have just its numbers, in their order.
"""

import math
import re
from dataclasses import dataclass

from ..pdf_pages import squeezed

# A minus sign is a true one, so a hyphen never starts a number.
_NUMBER = re.compile(r"(?<![\w.\[])(?<!SHA-)−?(?:\d+(?:,\d{3})*(?:\.\d+)?(?:e−?\d+)?|Inf\b)|n/a")
_REFERENCE = re.compile("⟦.*?⟧")
_SIGNS = {"met": "✓", "not met": "×"}
STATUSES = ("not met", "not assessable", "met", "not checked", "not applicable")


@dataclass(frozen=True)
class Number:
    """A value, and how much of it must be printed unless it is exact."""

    value: float | None
    digits: int = 0  # significant ones
    unit: float = math.inf  # of the last digit
    limits: tuple = ()  # it must be printed on its own side of each


@dataclass(frozen=True)
class Judged:
    """A cell that is bold if it fails, and only then."""

    value: object
    fails: bool


@dataclass(frozen=True)
class Absent:
    text: str


def exact(value):
    return Number(value, unit=0)


def decimals(value, places, *limits):
    return Number(value, unit=10.0**-places, limits=tuple(x for x in limits if x is not None))


def estimate(value, spread):
    """With three digits, and enough to show a tenth of the spread."""
    return Number(value, 3, spread / 10 if spread else math.inf)


def probability(value, threshold=None):
    return decimals(value, 4, threshold, 0, 1)


def percent(share, places=1):
    return decimals(100 * share, places, 0, 100)


def only_if(condition, text, *values):
    """A clause, whose text must not be there unless the condition holds."""
    return [text, *values] if condition else Absent(text)


def reference(id):
    """How a reference to a section, table or figure is read."""
    return f"⟦{id}⟧"


def listed(names):
    """All of them, or the first few and how many more there are."""
    names, comma = [re.escape(str(name)) for name in names], "(?:, | and |; )"
    cut = [f"{comma.join(names[:k])};? and {len(names) - k:,} more" for k in range(1, len(names))]
    whole = rf"{comma.join(names)}(?!(?:,| and) \S+(?:, | and |\.?$))"
    return re.compile(rf"(?<![\w.])(?:{'|'.join([*cut, whole])})(?!\w)")


def failed(record):
    return record["status"] in STATUSES[:2]


def worst(records):
    return min((each["status"] for each in records), key=STATUSES.index, default=STATUSES[-1])


def mark(status, label=None):
    """A status as it is printed, with its tick or cross."""
    return Judged(f"{_SIGNS.get(status, '')} {label or status}", status == "not met")


def numbers_in(text):
    return _NUMBER.findall(_REFERENCE.sub("", text))


def value_of(printed):
    return float(printed.replace(",", "").replace("−", "-"))


def rounds_to(number, printed):
    """A whole number is exact, and another has two significant digits unless more are asked for."""
    if not isinstance(number, Number):
        number = exact(number) if isinstance(number, int) else Number(number, 2)
    value = number.value
    if value is None or printed == "n/a":
        return value is None and printed == "n/a"
    if math.isclose(shown := value_of(printed), value, rel_tol=1e-13):
        return True
    digits, _, exponent = printed.replace(",", "").replace("−", "-").partition("e")
    unit = 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2]))
    significant = len(digits.replace(".", "").lstrip("-0"))
    return (
        abs(shown - value) <= unit * 0.500001
        and unit <= number.unit * 1.000001
        and significant >= number.digits
        and all((shown > x, shown < x) == (value > x, value < x) for x in number.limits)
    )


def flattened(values):
    for value in values:
        yield from flattened(value) if isinstance(value, list | tuple) else [value]


def phrase(text):
    """As whole words, and not negated."""
    before = r"(?<![\w.])(?<!not )" * text[0].isalnum()
    after = r"(?!\w|\.\d)" * text[-1].isalnum()
    return re.compile(before + re.escape(" ".join(text.split())) + after, re.IGNORECASE)


def shows(text, expected):
    """Whether it is just that text, or has those values."""
    if isinstance(expected, str):
        return squeezed(text).lower() == squeezed(expected).lower()
    passed, absent, numbers = [], [], []
    for value in flattened([expected]):
        if isinstance(value, str | re.Pattern):
            if not (found := (phrase(value) if isinstance(value, str) else value).search(text)):
                return False
            passed.append(text[: found.start()])
            text = text[found.end() :]
        else:
            (absent if isinstance(value, Absent) else numbers).append(value)
    rest = " | ".join([*passed, text])
    printed = numbers_in(rest)
    return (
        not any(phrase(each.text).search(rest) for each in absent)
        and len(printed) == len(numbers)
        and all(map(rounds_to, numbers, printed, strict=True))
    )


def holds(text, values):
    """Whether these numbers are among a sentence's, in this order, to two digits or decimals."""
    found = iter(numbers_in(text))
    ways = ((value, decimals(value, 2)) for value in values)
    return all(any(rounds_to(way, printed) for printed in found for way in own) for own in ways)
