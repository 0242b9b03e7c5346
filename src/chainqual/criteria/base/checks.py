"""Checks on the draws, for faults that R-hat and the MCMC ESS miss.

A check's evidence is −log10 of the chance that a healthy run of this many variables shows as
much anywhere, or 0 if it is sure to. So false alarms are controlled per run, not per variable.
"""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from chainqual.criteria.base.criterion import MOST_NAMED, SWITCHED_OFF, Criterion, Run
from chainqual.diagnostics.arguments import Floats
from chainqual.diagnostics.blocks import Columns, map_columns
from chainqual.draws import VariableGroup
from chainqual.findings import Finding, Kind, Note, Standing, Status, Stretch
from chainqual.formatting import count, listing

EVIDENCE_LIMIT = 3.3  # one healthy run in 2,000 for each check
MOST_VARIABLES = 20  # named in a finding

Fault = Mapping[str, int]  # one chain's columns, as its check names them


class Check(Criterion):
    """A check of the run as a whole, which a plan can switch off by its name."""

    fewest_chains = 1  # these two are the least with which it could find anything
    fewest_draws: int
    when_met: str
    mimicked_by: Sequence[str] = ()  # criteria whose faults show here too, and are told once

    def __init__(self) -> None:
        self.key = self.name

    @abstractmethod
    def examine(self, run: Run) -> Finding | None:
        """None if no quantity has the draws that it needs."""

    def judge(self, run: Run) -> list[Finding]:
        if run.limits[self.name] is None:
            return [self.on_run(Status.NOT_APPLICABLE, SWITCHED_OFF)]
        if len(run.draws.chains) < self.fewest_chains:
            reason = "This check compares chains, and there is only one."
            return [self.on_run(Status.NOT_APPLICABLE, reason)]
        reason = (
            f"This check needs a quantity that varies and has at least {self.fewest_draws} draws "
            "in each chain, all of them finite."
        )
        finding = self.examine(run) or self.on_run(Status.NOT_CHECKED, reason)
        for other in run.criteria if finding.failed else ():
            if other.name in self.mimicked_by and any(f.failed for f in run.shared(other.findings)):
                reason = f"This cannot be judged until “{other.label}” is met."
                return [self.on_run(Status.NOT_CHECKED, reason)]
        return [finding]

    def on_evidence(
        self, evidence: float, seen: str, variables: Sequence[str], run: Run
    ) -> Finding:
        """`seen` says what is wrong if that is too much, and `variables` where, worst first."""
        if evidence <= EVIDENCE_LIMIT:
            return self.on_run(Status.MET, self.when_met, evidence, EVIDENCE_LIMIT)
        reason = f"{seen} {shows_in(variables, run)}" if variables else seen
        finding = self.on_run(Status.NOT_MET, reason, evidence, EVIDENCE_LIMIT)
        return replace(finding, variables=tuple(variables[:MOST_VARIABLES]))

    def notes(self, findings: Sequence[Finding], run: Run) -> Iterable[Note]:
        if findings[0].status is Status.NOT_CHECKED and not self.examine(run):
            text = "There are too few varying draws for some of the checks on the chains."
            yield Note("unchecked", text, Standing.BESIDE_STATUS)


class VariableCheck(Check):
    """A check that examines each variable alone. All of them share one pass over the draws."""

    examine_block: Callable[..., Columns]  # see `diagnostics.blind_spots`

    def examiner(self, values: Floats) -> Callable[[Floats], Columns]:
        """The function for each block of these draws."""
        return self.examine_block

    @abstractmethod
    def describe(self, faults: Mapping[int, Fault], chains: int) -> str:
        """What each chain concerned does, and what that means."""

    def tests(self, columns: Columns) -> int:
        return len(columns["surprise"])

    def stretches(self, chain: int, fault: Fault) -> Iterable[Stretch]:
        return [Stretch(chain, fault["first"], fault["last"])]

    def examine(self, run: Run) -> Finding | None:
        parts = [(group, found[self]) for group, found in run.shared(_examined) if self in found]
        if not parts:
            return None
        names = [name for group, _ in parts for name in group.names]
        columns = {key: np.vstack([part[key] for _, part in parts]) for key in parts[0][1]}
        evidence = evidence_of(columns["surprise"], self.tests(columns))
        failed = evidence > EVIDENCE_LIMIT
        worst_first = np.argsort(-evidence.max(axis=-1), kind="stable")[: failed.any(axis=-1).sum()]
        variables = [names[row] for row in worst_first]
        faults = {
            chain + 1: _cell(columns, int(evidence[:, chain].argmax()), chain)
            for chain in np.flatnonzero(failed.any(axis=0)).tolist()
        }
        marks = {mark for chain, fault in faults.items() for mark in self.stretches(chain, fault)}
        seen = self.describe(faults, failed.shape[-1]) if faults else ""
        finding = self.on_evidence(float(evidence.max()), seen, variables, run)
        return replace(finding, stretches=tuple(sorted(marks)))


def evidence_of(surprise: ArrayLike, tests: int) -> Floats:
    """From −ln of the chance in one of so many tests."""
    return np.asarray(np.maximum(np.asarray(surprise) - math.log(tests), 0) / math.log(10))


def shows_in(variables: Iterable[str], run: Run) -> str:
    estimands = {each.name: each.mention for each in run.quantities if each.kind is Kind.ESTIMAND}
    names = dict.fromkeys(estimands.get(name, name) for name in variables)
    return f"This shows in {listing(names, MOST_NAMED)}."


def clauses(each: Sequence[str]) -> str:
    """The first few as one sentence."""
    shown = list(each[:MOST_NAMED])
    if len(each) > len(shown):
        shown.append(f"and {count(len(each) - len(shown), 'more such case')}")
    text = "; ".join(shown)
    return f"{text[0].upper()}{text[1:]}."


def span(first: int, last: int) -> str:
    return f"draws {first:,} to {last:,}" if last > first else f"draw {first:,}"


def _cell(columns: Columns, row: int, chain: int) -> dict[str, int]:
    return {key: int(column[row, chain]) for key, column in columns.items()}


def _examined(run: Run) -> list[tuple[VariableGroup, dict[VariableCheck, Columns]]]:
    wanted = [c for c in run.criteria if isinstance(c, VariableCheck) and run.limits[c.name]]
    return [(group, _examine(group.values, wanted)) for group in run.groups]


def _examine(values: Floats, wanted: Sequence[VariableCheck]) -> dict[VariableCheck, Columns]:
    """The columns, each (variable, chain), of every check that has enough chains and draws."""
    chains, draws, _ = values.shape
    able = (c for c in wanted if chains >= c.fewest_chains and draws >= c.fewest_draws)
    examiners = {check: check.examiner(values) for check in able}

    def examine(block: Floats) -> Columns:
        return {(c, key): x for c, each in examiners.items() for key, x in each(block).items()}

    found = map_columns(examine, values, large=True).items()
    return {c: {key: x.T for (owner, key), x in found if owner is c} for c in examiners}
