"""From an expression to a node: what each name stands for, and whether the shapes fit."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np
from numpy.typing import NDArray

from chainqual.errors import PlanError
from chainqual.expressions import shapes
from chainqual.expressions.functions import FUNCTIONS, OPERATORS, REDUCTIONS, TESTS, Values
from chainqual.expressions.graph import Node, Rows
from chainqual.expressions.parser import Call, Expression, Name
from chainqual.expressions.shapes import Shape, describe, numbered, size
from chainqual.formatting import count, listing
from chainqual.names import split_name, tight

MAX_ELEMENTS = 1_000_000
_MOST_QUOTED = 60  # characters of an expression in a message


class Scope(ABC):
    """A name is a variable or, failing that, a derived step or an earlier estimand."""

    lone_elements = False  # whether one number may be an array of length 1, as JAGS stores it

    def __init__(self, steps: Mapping[str, Expression]) -> None:
        self.steps = steps
        self.estimands: dict[str, Node] = {}
        self.of_fit: set[str] = set()  # the names that turned out to be variables
        self._found: dict[Hashable, Node] = {}  # so that no array is computed twice

    @abstractmethod
    def find(self, name: Name) -> Node: ...

    @abstractmethod
    def unpaired(self, operands: Mapping[str, Rows]) -> str:
        """Why these can't be combined."""

    def estimand(self, id: str, expression: Expression) -> Node:
        node = self.bind(expression)
        if node.shape:
            raise PlanError(
                f"{_short(expression.text)} is {describe(node.shape)}, but an estimand is one "
                "number for each draw. Name one element, reduce the array, as with mean(), or "
                "write an estimand for each element with for_each."
            )
        if node.rows is None:
            raise PlanError("the expression names no parameter.")
        self.estimands[tight(id)] = node
        return node

    def bind(self, expression: Expression) -> Node:
        stack: list[Node] = []
        numbers: dict[Node, float] = {}
        for step in expression.steps:
            if isinstance(step, Name):
                stack.append(self.node(step))
            elif isinstance(step, Call):
                operands = tuple(stack[-len(step.operands) :])
                call = _Operation(step, operands, expression.text)
                call.check_position(numbers)
                stack[-len(operands) :] = [self._applied(call)]
            else:
                stack.append(self._once(step, partial(Node, (), apply=partial(np.asarray, step))))
                numbers[stack[-1]] = step
        return stack[0]

    def node(self, name: Name) -> Node:
        return self._once(name, partial(self.find, name))

    def overruled(self, definitions: Iterable[str]) -> list[str]:
        """Those for which a variable of the same name stood."""
        return [name for name in definitions if name in self.of_fit]

    def defines(self, name: str) -> bool:
        return tight(name) in self.estimands or split_name(name)[0] in self.steps

    def defined(self, name: str) -> Node:
        base, indices = split_name(name)
        if base not in self.steps:
            return self.estimands[tight(name)]
        with in_step(base):
            node = self._once(("step", base), partial(self.bind, self.steps[base]))
        return self.part(node, name) if indices else node

    def part(self, array: Node, name: str) -> Node:
        base, indices = split_name(name)
        if array.shape is None or any(axis is None or axis.provisional for axis in array.shape):
            return Node(shapes.written_shape(name, indices), array.rows)
        if not array.shape and not self.lone_elements:
            raise PlanError(f"{base} is one number, so there is no {name}. Leave out the index.")
        axes = [axis for axis in array.shape if axis] or [numbered(1)]
        places, shape = shapes.pick(base, axes, indices)
        return _taken(array, shapes.flat_places(axes, places), shape)

    def _once(self, key: Hashable, make: Callable[[], Node]) -> Node:
        if key not in self._found:
            self._found[key] = make()
        return self._found[key]

    def _applied(self, call: _Operation) -> Node:
        if len({each.rows for each in call.operands} - {None}) > 1:
            pairs = zip(call.texts, call.operands, strict=True)
            raise PlanError(self.unpaired({text: each.rows for text, each in pairs if each.rows}))
        make = partial(call.node, self.lone_elements)
        if any(each.shape for each in call.operands):
            return self._once((call.name, call.operands), make)
        return make()


def is_comparison(node: Node) -> bool:
    return node.name in TESTS


@contextmanager
def in_step(name: str) -> Iterator[None]:
    try:
        yield
    except PlanError as problem:
        inner = str(problem).startswith("in the derived step")
        raise problem if inner else PlanError(f'in the derived step "{name}", {problem}') from None


class _Operation:
    def __init__(self, call: Call, operands: tuple[Node, ...], text: str) -> None:
        self.name, self.operands, self._spans, self._text = call.name, operands, call.operands, text

    @property
    def texts(self) -> list[str]:
        return [_short(self._text[span]) for span in self._spans]

    def node(self, lone_elements: bool) -> Node:
        apply = OPERATORS.get(self.name) or FUNCTIONS[self.name].apply
        operands, shape = self.operands, self.operands[0].shape
        if self.name == "c":
            shape = self._joined()
        elif self.name in REDUCTIONS or self.name == "cumsum":
            self._check_array(lone_elements)
            apply = partial(_on_elements, apply)
            if self.name in REDUCTIONS:
                shape = ()
            elif shape is None or len(shape) != 1:
                shape = _vector(size(shape))
        else:
            shape = self._common()
            operands = tuple(_aligned(each, shape) for each in operands)
        rows = next((each.rows for each in operands if each.rows), None)
        return Node(shape, rows, apply=apply, operands=operands, name=self.name)

    def check_position(self, numbers: Mapping[Node, float]) -> None:
        """An arm that is not there would be reported as never the best."""
        if self.name not in ("==", "!="):
            return
        for one, other in (self.operands, self.operands[::-1]):
            if one.name in ("which_min", "which_max") and other in numbers:
                position, length = numbers[other], size(one.operands[0].shape)
                if not position.is_integer() or not 1 <= position <= (length or position):
                    held = f", and this array has {count(length, 'element')}" if length else ""
                    raise PlanError(
                        f"{one.name}() is never {position:g}. It gives a position, counted from 1 "
                        f"whatever the sampler's indices are{held}."
                    )

    def _joined(self) -> Shape:
        sizes = [size(each.shape) for each in self.operands]
        known = sum(filter(None, sizes))
        if known > MAX_ELEMENTS:
            raise PlanError(
                f"c() would hold more than the limit of {MAX_ELEMENTS:,} elements. Reduce its "
                "arguments first."
            )
        return _vector(None if None in sizes else known)

    def _check_array(self, lone_elements: bool) -> None:
        if self.operands[0].shape == () and not lone_elements:
            raise PlanError(
                f"{self.name}() works over the elements of an array within each draw, never over "
                f"draws, but {self.texts[0]} is one number. Leave it out: the results summarise "
                "the draws of each estimand."
            )

    def _common(self) -> Shape | None:
        arrays = [each.shape for each in self.operands if each.shape]
        if not arrays:
            return None if any(each.shape is None for each in self.operands) else ()
        shape: Shape | None = arrays[0]
        if any(each.shape is None for each in self.operands):
            arrays.append((None,) * len(arrays[0]))
        for other in arrays[1:]:
            shape = shape and shapes.common(shape, other)
        if shape is None:
            pairs = zip(self.texts, self.operands, strict=True)
            said = listing(
                f"{text} is {describe(each.shape)}" for text, each in pairs if each.shape
            )
            sign = f'"{self.name}"' if self.name in OPERATORS else f"{self.name}()"
            raise PlanError(
                f"{sign} works element by element, but {said}. Nothing is recycled: give them one "
                "shape, as with a slice."
            )
        return shape


def _vector(length: int | None) -> Shape:
    return (numbered(length) if length else None,)


def _on_elements(apply: Callable[[Values], Values], values: Values) -> Values:
    return apply(np.atleast_1d(values))


def _aligned(node: Node, shape: Shape | None) -> Node:
    order = shapes.alignment(node.shape, shape) if node.shape and shape else None
    return node if order is None else _taken(node, order, shape)


def _taken(node: Node, places: Sequence[int] | NDArray[np.intp], shape: Shape | None) -> Node:
    take = partial(_on_elements, partial(np.take, indices=places, axis=-1))
    return Node(shape, node.rows, apply=take, operands=(node,))


def _short(text: str) -> str:
    text = text.strip()
    return text if len(text) <= _MOST_QUOTED else f"{text[:_MOST_QUOTED]}…"
