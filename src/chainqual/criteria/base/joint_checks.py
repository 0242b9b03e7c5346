"""Checks that examine all variables together, since their faults lie in whole rows."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from chainqual.criteria.base.checks import EVIDENCE_LIMIT, Check, evidence_of
from chainqual.criteria.base.criterion import Run
from chainqual.diagnostics.arguments import Floats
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
    def measure(self, parts: Sequence[Floats], run: Run) -> Measured:
        """Each is (chain, draw, variable), of the same rows; all are finite and vary."""

    def examine(self, run: Run) -> Finding | None:
        by_length = grouped((group.values.shape[1], group) for group in run.groups)
        tables = [groups for draws, groups in by_length.items() if draws >= self.fewest_draws]
        if not tables:
            return None
        measured = [(self.measure([g.values for g in groups], run), groups) for groups in tables]
        worst, groups = max(measured, key=lambda each: each[0].surprise)
        names = [name for group in groups for name in group.names]
        alone = np.zeros(0) if worst.by_variable is None else worst.by_variable
        worst_first = np.argsort(-alone, kind="stable")[: (alone > SURPRISE_LIMIT).sum()]
        variables = [names[place] for place in worst_first]
        evidence = float(evidence_of(worst.surprise, len(tables)))
        return self.on_evidence(evidence, worst.sentence, variables, run)
