"""Classic R-hat with the correction of coda, and its upper limit."""

import math

from chainqual.diagnostics import MIN_DRAWS_RHAT, gelman_rubin
from chainqual.quantities.quantity import Quantity
from chainqual.supplementary.base import Statistic, Supplement, Values, decimals, why_undefined


def _measure(quantity: Quantity) -> Values:
    found = gelman_rubin(quantity.values)
    return {"gelman_rubin": float(found.estimate), "gelman_rubin_upper": float(found.upper)}


def _rows(quantity: Quantity) -> list[Values]:
    found = gelman_rubin(quantity.values)
    why = why_undefined(quantity, f"it needs at least two chains of {MIN_DRAWS_RHAT} draws")
    return [{**vars(found), "reason": why if math.isnan(found.estimate) else None}]


_COLUMNS = [decimals("Estimate", "gelman_rubin"), decimals("Upper limit", "gelman_rubin_upper")]
STATISTICS = [
    Statistic("gelman_rubin", 20, "Gelman–Rubin", _measure, _COLUMNS),
    Supplement(
        name="gelman_rubin",
        position=40,
        caption="Gelman–Rubin diagnostics",
        columns=[decimals("Estimate", "estimate"), decimals("Upper 97.5% limit", "upper")],
        note=(
            "The estimate is the factor by which the spread of the draws might shrink if the "
            "chains ran indefinitely. It and its limit are near 1 when the chains agree."
        ),
        method=(
            "<strong>Gelman–Rubin’s upper limit.</strong> The ratio of the variation between "
            "chains to that within them is multiplied by the 97.5% point of its F distribution. "
            "Whole chains are used, where coda by default leaves out their first halves."
        ),
        of_quantity=_rows,
    ),
]
