"""Where on a grid of models a decision tips, and whether Monte Carlo error leaves that open."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from chainqual.assessment.fit import Assessment
from chainqual.formatting import exact, listing
from chainqual.grouping import grouped
from chainqual.plan.models import Model
from chainqual.quantities.decision import Decision


@dataclass(frozen=True)
class GridValue:
    value: float
    decision: Decision
    criteria_met: bool  # by that model's fit

    @property
    def settled(self) -> bool:
        return self.decision.resolved and self.criteria_met


@dataclass(frozen=True)
class Tipping:
    """One rule of one estimand, along one grid."""

    family: str
    key: str
    points: Sequence[GridValue]  # in rising order
    absent: Sequence[float]  # the values without a fit

    @property
    def decision(self) -> Decision:
        """Any of them, for its estimand and rule."""
        return self.points[0].decision

    @property
    def tips(self) -> list[tuple[GridValue, GridValue]]:
        """Each pair of neighbours, among the settled values, whose outcomes differ."""
        settled = pairwise(point for point in self.points if point.settled)
        return [(a, b) for a, b in settled if a.decision.success != b.decision.success]

    @property
    def in_words(self) -> str:
        said = [
            f"The rule holds at {self._at([a if a.decision.success else b])} but not at "
            f"{self._at([b if a.decision.success else a])}, so the tipping point lies between "
            "these values. Monte Carlo error does not explain the change."
            for a, b in self.tips
        ]
        if not said and (settled := [point for point in self.points if point.settled]):
            outcome = "holds" if settled[0].decision.success else "does not hold"
            everywhere = len(settled) == len(self.points)
            tip = "The decision does not tip: the" if everywhere else "The"
            said.append(f"{tip} rule {outcome} at {self._at(settled)}.")
        if unresolved := [point for point in self.points if not point.decision.resolved]:
            said.append(f"Monte Carlo error leaves the decision open at {self._at(unresolved)}.")
        if failing := [p for p in self.points if p.decision.resolved and not p.criteria_met]:
            said.append(
                f"At {self._at(failing)} the criteria are not met, so the decision is open."
            )
        if self.absent:
            said.append(f"There is no fit at {self.key} = {listing(map(exact, self.absent), 12)}.")
        return " ".join(said)

    def record(self) -> dict[str, Any]:
        return {
            "grid": self.family,
            "key": self.key,
            "estimand": self.decision.estimand,
            "rule": self.decision.rule.statement(self.decision.estimand),
            "between": [[a.value, b.value] for a, b in self.tips],
            "open_at": [point.value for point in self.points if not point.settled],
            "reason": self.in_words,
        }

    def _at(self, points: Sequence[GridValue]) -> str:
        return f"{self.key} = {listing((exact(point.value) for point in points), 12)}"


def tipping_points(models: Sequence[Model], fits: Mapping[str, Assessment]) -> Iterator[Tipping]:
    grids = grouped((model.for_each.family, model) for model in models if model.for_each)
    for family, members in grids.items():
        key, values = _axis(members)
        by_rule = grouped(
            ((quantity.name, position), GridValue(values[id], decision, not fits[id].status.failed))
            for id in sorted(values.keys() & fits.keys(), key=values.__getitem__)
            for quantity in fits[id].estimands
            for position, decision in enumerate(quantity.decisions)
        )
        absent = sorted(value for id, value in values.items() if id not in fits)
        yield from (
            Tipping(family, key, points, absent) for points in by_rule.values() if points[1:]
        )


def _axis(members: Sequence[Model]) -> tuple[str, dict[str, float]]:
    """The first key whose values are distinct numbers, and each model's. A grid may have none."""
    points = {model.id: dict(model.for_each.values) for model in members if model.for_each}
    for key in points[members[0].id]:
        values = {id: point[key] for id, point in points.items()}
        numbers = {value for value in values.values() if not isinstance(value, str)}
        if len(numbers) == len(values) and all(map(math.isfinite, numbers)):
            return key, values
    return "", {}
