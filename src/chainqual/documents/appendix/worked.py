"""The worked calculation of R-hat, with enough digits to follow on a calculator."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from chainqual.assessment import Assessment
from chainqual.diagnostics import worked_rhat
from chainqual.diagnostics.worked import WorkedForm
from chainqual.formatting import number
from chainqual.quantities.quantity import Quantity

DIGITS = 6
_ALL_DIGITS = 17


class WorkedExample(NamedTuple):
    quantity: Quantity
    median: str
    forms: dict[str, WorkedForm]
    means: dict[str, list[str]]  # as text, since their digits depend on how close they lie
    digits: int = DIGITS


def worked_example(result: Assessment) -> WorkedExample | None:
    """For the primary estimand, or else the first quantity with plots whose R-hat is finite."""
    usable = [q for q in result.worst_fit.detailed if math.isfinite(q.statistics["rhat"])]
    if not usable:
        return None
    primary = [estimand.id for estimand in result.plan.estimands if estimand.is_primary]
    quantity = next((q for q in usable if q.name in primary), usable[0])
    steps = worked_rhat(quantity.values)
    every = {"split": steps.split, "bulk": steps.bulk, "folded": steps.folded}
    forms = {name: form for name, form in every.items() if _can_follow(form)}
    (median,) = _to_show([steps.median], quantity.statistics["sd"])
    return WorkedExample(quantity, median, forms, {name: _means(forms[name]) for name in forms})


def _can_follow(form: WorkedForm) -> bool:
    """Not if it is undefined, or its variances lie beyond the range of floating point."""
    return (
        math.isfinite(form.rhat) and form.within > 0 and math.isfinite(form.between + form.within)
    )


def _means(form: WorkedForm) -> list[str]:
    """B rests on the differences between the means, so those need the digits."""
    return _to_show(form.means, float(np.ptp(form.means)) or math.sqrt(form.within))


def _to_show(values: Sequence[float], spread: float) -> list[str]:
    """The values, to the place that gives `spread` its digits."""
    decimals = DIGITS - 1 - math.floor(math.log10(spread))
    largest = max(*map(abs, values), spread)
    digits = min(decimals + 1 + math.floor(math.log10(largest)), _ALL_DIGITS)
    plain = 0 <= decimals <= 2 * DIGITS and digits < _ALL_DIGITS
    texts = [f"{value:z,.{decimals}f}" if plain else number(value, digits) for value in values]
    return [text.replace("-", "−") for text in texts]
