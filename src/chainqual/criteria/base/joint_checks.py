"""Checks that examine all variables together, since their faults lie in whole rows."""

import math
from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from chainqual.criteria.base.checks import EVIDENCE_LIMIT, Check, evidence_of
from chainqual.criteria.base.criterion import Run
from chainqual.diagnostics.arguments import Floats
from chainqual.draws import VariableGroup
from chainqual.findings import Finding
from chainqual.grouping import grouped

SURPRISE_LIMIT = EVIDENCE_LIMIT * math.log(10)


@dataclass(frozen=True, eq=False)
class Measured:
    surprise: float  # allowing for the number of variables
    sentence: str  # what is seen, should that be too much
    by_variable: Floats | None = None


class JointCheck(Check):
    is_assumed = voids_others = True

    @abstractmethod
    def measure(self, values: Floats, run: Run) -> Measured:
        """`values` is (chain, draw, variable), and each variable is finite and varies."""

    def examine(self, run: Run) -> Finding | None:
        tables = [t for t in run.shared(_tables) if t.values.shape[1] >= self.fewest_draws]
        if not tables:
            return None
        measured = [(self.measure(table.values, run), table.names) for table in tables]
        worst, names = max(measured, key=lambda each: each[0].surprise)
        alone = np.zeros(0) if worst.by_variable is None else worst.by_variable
        worst_first = np.argsort(-alone, kind="stable")[: (alone > SURPRISE_LIMIT).sum()]
        variables = [names[place] for place in worst_first]
        evidence = float(evidence_of(worst.surprise, len(tables)))
        return self.on_evidence(evidence, worst.sentence, variables, run)


def _tables(run: Run) -> list[VariableGroup]:
    """The variables that are finite and vary, side by side where they have as many draws."""
    varying = (group.only(_varying(group)) for group in run.groups)
    by_length = grouped((group.values.shape[1], group) for group in varying if group.names)
    return [
        VariableGroup(sum((g.names for g in groups), ()), np.dstack([g.values for g in groups]))
        if groups[1:]
        else groups[0]
        for groups in by_length.values()
    ]


def _varying(group: VariableGroup) -> list[int]:
    lowest, highest = group.values.min(axis=(0, 1)), group.values.max(axis=(0, 1))
    return np.flatnonzero(np.isfinite(lowest) & np.isfinite(highest) & (lowest < highest)).tolist()
