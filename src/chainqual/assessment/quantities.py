"""An estimand or parameter with its statistics, before any criterion is applied."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from chainqual.diagnostics import summarise
from chainqual.draws import VariableGroup


class Kind(StrEnum):
    ESTIMAND = "estimand"
    PARAMETER = "parameter"


@dataclass(frozen=True, eq=False)
class Quantity:
    name: str
    kind: Kind
    values: NDArray[np.float64] = field(repr=False)  # (chain, draw)
    statistics: Mapping[str, float]  # what `summarise` gives, and mcse_ratio

    @property
    def chains(self) -> int:
        return len(self.values)

    @property
    def draws(self) -> int:
        return int(self.values.shape[1])

    @property
    def finite(self) -> bool:
        return bool(self.statistics["finite"])

    @property
    def constant(self) -> bool:
        return self.finite and bool(self.statistics["constant"])

    @property
    def could_be_indicator(self) -> bool:
        """Whether it takes two values at most, as a record of the trial's success does."""
        if not self.finite:
            return len(np.unique(self.values)) <= 2
        return self.constant or not math.isnan(self.statistics["rarer_count"])

    def first_non_finite(self) -> tuple[int, int]:
        """Chain and draw, counted from 1."""
        chain, draw = divmod(int(np.argmin(np.isfinite(self.values))), self.draws)
        return chain + 1, draw + 1


def measure(group: VariableGroup, kind: Kind) -> list[Quantity]:
    statistics = summarise(group.values)
    # MCSE/SD, by a route that the scale of the draws cannot touch.
    columns = {**statistics, "mcse_ratio": 1 / np.sqrt(statistics["ess_mean"])}
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [
        Quantity(name, kind, group.values[:, :, index], dict(zip(columns, row, strict=True)))
        for index, (name, row) in enumerate(zip(group.names, rows, strict=True))
    ]
