"""Expressions whose names are resolved, and their evaluation.

A number for each draw is computed for all draws at once. An array exists only for a block of draws
at a time, so that the memory needed does not grow with the number of subjects.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chainqual.expressions.functions import Values
from chainqual.expressions.shapes import Shape, size

BLOCK_VALUES = 2**17

Block = tuple[slice, slice]  # of the chains and of the draws
_ALL_DRAWS = (slice(None), slice(None))
_serials = count()


class Rows(NamedTuple):
    """Draws can be paired if these are equal."""

    chains: int
    draws: int
    iterations: Hashable = None


class Stored(NamedTuple):
    values: Values  # (chain, draw, variable), in any memory layout
    columns: slice | NDArray[np.intp]

    def read(self, block: Block = _ALL_DRAWS) -> Values:
        return self.values[block][:, :, self.columns]


@dataclass(frozen=True, eq=False)
class Node:
    """Its value is (chain, draw, element), or has no axes for the draws if it is a constant."""

    shape: Shape | None
    rows: Rows | None = None  # None for a constant
    stored: Stored | None = None
    apply: Callable[..., Values] | None = None
    operands: tuple[Node, ...] = field(default=(), repr=False)
    name: str = ""  # of the operator or function
    serial: int = field(default_factory=lambda: next(_serials))  # an operand's is lower

    @property
    def in_blocks(self) -> bool:
        return bool(self.shape and self.rows)

    @property
    def width(self) -> int:
        return size(self.shape) or 1


def ancestry(roots: Iterable[Node], within: Callable[[Node], bool] = lambda _: True) -> list[Node]:
    """The roots and all that they are computed from, each after its operands."""
    found = set(roots)
    pending = list(found)
    while pending:
        fresh = {each for each in pending.pop().operands if each not in found and within(each)}
        found |= fresh
        pending += fresh
    return sorted(found, key=lambda node: node.serial)


def evaluate(roots: Sequence[Node]) -> list[Values]:
    """Where a value is undefined it is NaN, for the criteria to judge."""
    wanted = set(roots)
    jobs = _jobs(roots)
    needs = [[each for node in nodes for each in node.operands] for _, nodes in jobs]
    values: dict[Node, Values] = {}
    results: dict[Node, Values] = {}
    with np.errstate(all="ignore"):
        for (targets, nodes), spent in zip(jobs, _last_uses(needs, ()), strict=True):
            if len(nodes) == 1 and not targets[0].in_blocks:
                found = {targets[0]: _value(targets[0], values, _ALL_DRAWS)}
            else:
                found = _in_blocks(targets, nodes, values)
            results |= {node: value for node, value in found.items() if node in wanted}
            values |= {node: value for node, value in found.items() if not node.in_blocks}
            for node in spent:
                values.pop(node, None)
    return [results[root] for root in roots]


def _jobs(roots: Sequence[Node]) -> list[tuple[list[Node], list[Node]]]:
    """In order, the nodes that each job gives, and all that it computes on the way.

    Reductions that don't wait on one another share a pass over the draws, and so their operands.
    """
    wanted = set(roots)
    stages: dict[Node, int] = {}
    widest: dict[Node, int] = {}
    passes: dict[Hashable, list[Node]] = {}
    jobs: list[tuple[tuple[int, bool], list[Node]]] = []
    for node in ancestry(roots):
        arrays = [widest[each] for each in node.operands if each.in_blocks]
        reduces = bool(arrays) and not node.in_blocks
        stages[node] = max((stages[each] for each in node.operands), default=0) + reduces
        widest[node] = max([node.width, *arrays])
        if reduces or (node.in_blocks and node in wanted):
            stage = stages[node] + node.in_blocks
            # A narrow array would be slow in the small blocks of a wide one.
            key = stage, node.rows, widest[node].bit_length() // 3
            if key not in passes:
                jobs.append(((stage, False), passes.setdefault(key, [])))
            passes[key].append(node)
        elif not node.in_blocks:
            jobs.append(((stages[node], True), [node]))
    jobs.sort(key=lambda job: job[0])
    return [(targets, ancestry(targets, lambda node: node.in_blocks)) for _, targets in jobs]


def _in_blocks(
    targets: Sequence[Node], nodes: Sequence[Node], known: dict[Node, Values]
) -> dict[Node, Values]:
    rows = targets[0].rows
    assert rows is not None
    inputs = {each for node in nodes for each in node.operands} - set(nodes)
    results = {node: np.empty((rows.chains, rows.draws, node.width)) for node in targets}
    last_uses = _last_uses([node.operands for node in nodes], inputs)
    for block in _blocks(rows, max(node.width for node in nodes)):
        values = {node: known[node][block] if node.rows else known[node] for node in inputs}
        for node, spent in zip(nodes, last_uses, strict=True):
            # One layout, so that a sum is rounded alike whichever reader gave the draws.
            values[node] = np.ascontiguousarray(_value(node, values, block))
            if node in results:
                results[node][block] = values[node]
            for each in spent:
                del values[each]
    return results


def _blocks(rows: Rows, width: int) -> Iterator[Block]:
    draws = max(1, BLOCK_VALUES // width)
    chains = max(1, draws // rows.draws)
    for chain in range(0, rows.chains, chains):
        for draw in range(0, rows.draws, draws):
            yield slice(chain, chain + chains), slice(draw, draw + draws)


def _value(node: Node, values: dict[Node, Values], block: Block) -> Values:
    if node.stored is not None:
        return node.stored.read(block)
    assert node.apply is not None
    return node.apply(*(values[each] for each in node.operands))


def _last_uses(needs: Sequence[Iterable[Node]], kept: Collection[Node]) -> list[list[Node]]:
    """For each step, the values that no later one needs."""
    last = {node: step for step, nodes in enumerate(needs) for node in nodes if node not in kept}
    spent: list[list[Node]] = [[] for _ in needs]
    for node, step in last.items():
        spent[step].append(node)
    return spent
