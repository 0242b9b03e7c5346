"""What every supplementary statistic declares."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from chainqual.diagnostics import MIN_DRAWS_ESS
from chainqual.draws import Draws
from chainqual.formatting import against, count
from chainqual.quantities.quantity import Obstacle, Quantity

Values = Mapping[str, Any]


@dataclass(frozen=True)
class Column:
    heading: str
    shell: str  # what stands for its cells in the SAP appendix
    write: Callable[[Values], str]

    def cell(self, row: Values) -> str:
        return self.write(row).replace("-", "−")


@dataclass(frozen=True)
class Statistic:
    """Columns of the classical table."""

    name: str
    position: int
    heading: str  # above its columns
    measure: Callable[[Quantity], Values]  # by key in results.json
    columns: Sequence[Column]
    note: str = ""  # beneath the table


@dataclass(frozen=True, kw_only=True)
class Supplement:
    """A table that a plan asks for by `name`. It has `of_quantity` or else `of_parameters`.

    A row is also its record in results.json. Its "reason" says why it is undefined, or is None.
    """

    name: str
    position: int
    caption: str
    columns: Sequence[Column]
    note: str  # how to read the table, which may be filed by itself
    method: str  # HTML, as is the note
    by_chain: bool = False
    of_quantity: Callable[[Quantity], Sequence[Values]] = lambda _: ()
    of_parameters: Callable[[Sequence[Quantity], Draws], Values] | None = None

    def rows(self, quantity: Quantity) -> Sequence[Values]:
        rows = self.of_quantity(quantity)
        return [{"chain": n, **row} for n, row in enumerate(rows, 1)] if self.by_chain else rows


def chain_rows(
    quantity: Quantity, columns: Values, key: str, otherwise: str = Obstacle.SPARSE
) -> list[Values]:
    """A row for each chain, from arrays by chain. A row is undefined if its `key` is NaN."""
    lists = [np.asarray(column).tolist() for column in columns.values()]
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]
    return [
        {**row, "reason": _why(quantity, chain, otherwise) if math.isnan(row[key]) else None}
        for chain, row in enumerate(rows)
    ]


def why_undefined(quantity: Quantity, otherwise: str) -> str:
    if not quantity.finite:
        return str(Obstacle.NON_FINITE)
    return "all draws are equal" if quantity.constant else str(otherwise)


def _why(quantity: Quantity, chain: int, otherwise: str) -> str:
    if quantity.varies and quantity.values[chain].min() == quantity.values[chain].max():
        return "all draws of the chain are equal"
    too_short = quantity.draws < MIN_DRAWS_ESS and otherwise is Obstacle.SPARSE
    return why_undefined(quantity, Obstacle.SHORT if too_short else otherwise)


def decimals(heading: str, key: str, places: int = 3) -> Column:
    return Column(heading, f"x.{'x' * places}", lambda row: against(row[key], None, places))


def whole(heading: str, key: str) -> Column:
    return Column(heading, "x,xxx", lambda row: count(row[key]))


P_VALUE = Column(
    "p-value",
    "x.xxx",
    lambda row: "<0.001" if row["p_value"] < 0.001 else against(row["p_value"], 0.05),
)
