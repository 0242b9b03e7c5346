"""Geweke's z of each chain."""

import math

from chainqual.diagnostics import geweke
from chainqual.formatting import MISSING, against
from chainqual.quantities.quantity import Quantity
from chainqual.supplementary.base import (
    P_VALUE,
    Column,
    Statistic,
    Supplement,
    Values,
    chain_rows,
    decimals,
)


def _rows(quantity: Quantity) -> list[Values]:
    scores = geweke(quantity.values)
    p_values = [math.erfc(abs(z) / math.sqrt(2)) for z in scores]
    return chain_rows(quantity, {"z": scores, "p_value": p_values}, "z")


def _furthest_from_zero(found: Values) -> str:
    defined = [(abs(z), z, n) for n, z in enumerate(found["geweke"], 1) if not math.isnan(z)]
    if not defined:
        return MISSING
    _, z, chain = max(defined)
    return f"{against(z, None, 2)}\N{NO-BREAK SPACE}({chain})"


STATISTICS = [
    Statistic(
        "geweke",
        40,
        "Geweke",
        lambda quantity: {"geweke": geweke(quantity.values).tolist()},
        [Column("z (chain)", "x.xx (x)", _furthest_from_zero)],
        note="Geweke’s z is that of the chain (in parentheses) with the largest absolute value.",
    ),
    Supplement(
        name="geweke",
        position=30,
        caption="Geweke diagnostics",
        columns=[decimals("z", "z", 2), P_VALUE],
        note=(
            "Geweke’s z compares the mean of a chain’s first 10% with that of its last 50%, in "
            "standard errors. In fault-free chains one p-value in twenty is below 0.05 by "
            "chance, and more if they are strongly autocorrelated."
        ),
        method=(
            "<strong>Geweke’s p-value.</strong> The probability that a standard normal value lies "
            "further from zero than <em>z</em>, with no allowance for the number of tests."
        ),
        by_chain=True,
        of_quantity=_rows,
    ),
]
