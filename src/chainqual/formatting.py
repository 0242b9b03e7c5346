"""Numbers and lists as people read them, the same on the terminal and in the documents."""

import math
from collections.abc import Iterable
from difflib import get_close_matches

MISSING = "n/a"
_ALL_DIGITS = 17  # enough to tell any two float64 values apart


def number(value: float | None, digits: int = 3) -> str:
    """At least `digits` significant digits; an exponent only for very large or small values."""
    if value is None or not math.isfinite(value):
        return _not_finite(value)
    if value == 0:
        return "0"
    scientific = f"{value:.{digits - 1}e}"
    mantissa, exponent = scientific.split("e")
    if not -5 <= int(exponent) < max(6, digits):
        return f"{mantissa}e{int(exponent)}"
    return f"{value:,.{max(0, digits - 1 - int(exponent))}f}"


def estimate(value: float | None, spread: float | None) -> str:
    """Three significant digits, or more if they are needed to show a tenth of `spread`."""
    if not value or not spread or not math.isfinite(value) or not math.isfinite(spread):
        return number(value)
    needed = math.floor(math.log10(abs(value))) - math.floor(math.log10(spread)) + 2
    return number(value, min(max(3, needed), _ALL_DIGITS))


def against(value: float | None, limit: float | None = None, decimals: int = 3) -> str:
    """`decimals` places, or as many as the value needs to stand on its own side of `limit`."""
    if value is None or not math.isfinite(value):
        return _not_finite(value)
    if abs(value) >= 1e9 and abs(value) > 2 * abs(limit or 0):
        return number(value)
    if limit is not None:
        while _side(round(value, decimals), limit) != _side(value, limit):
            decimals += 1
    return f"{value:,.{decimals}f}"


def probability(value: float | None, threshold: float | None = None) -> str:
    """Four decimals or more: on its own side of `threshold`, and 0 or 1 only if it is."""
    if value is None or not math.isfinite(value):
        return _not_finite(value)
    return max((against(value, limit, 4) for limit in (threshold, 0, 1)), key=len)


def exact(value: float) -> str:
    """A limit or setting with all the digits that it was given, and no more."""
    return f"{value:,.0f}" if value == int(value) and abs(value) < 1e15 else repr(float(value))


def count(value: float | None, noun: str = "", plural: str = "") -> str:
    """A whole number, and the noun that agrees with it: "1 chain", "2,000 draws"."""
    if value is None or not math.isfinite(value):
        return _not_finite(value)
    if not noun:
        return f"{value:,.0f}"
    return f"{value:,.0f} {noun if value == 1 else plural or noun + 's'}"


def percent(share: float | None, decimals: int = 0) -> str:
    """A share as a percentage that is 0% or 100% only if it is."""
    if share is None or not math.isfinite(share):
        return _not_finite(share)
    return max((against(100 * share, limit, decimals) for limit in (0, 100)), key=len) + "%"


def round_up(value: float) -> int:
    """To a whole number with two significant digits."""
    unit = 10 ** max(0, len(str(math.ceil(value))) - 2)
    return int(math.ceil(value / unit) * unit)


def listing(items: Iterable[object], most: int = 5, last: str = "and") -> str:
    """The items as in a sentence, or the first `most` and how many more there are."""
    texts = [str(item) for item in items]
    if len(texts) > most + 1:
        texts[most:] = [f"{len(texts) - most:,} more"]
    return f" {last} ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, with a leading space; or nothing."""
    by_folded = {name.casefold(): name for name in known}
    close = get_close_matches(word.casefold(), by_folded, n=1)
    return f' Did you mean "{by_folded[close[0]]}"?' if close else ""


def _side(value: float, limit: float) -> int:
    return int(value > limit) - int(value < limit)


def _not_finite(value: float | None) -> str:
    if value is None or math.isnan(value):
        return MISSING
    return "Inf" if value > 0 else "-Inf"
