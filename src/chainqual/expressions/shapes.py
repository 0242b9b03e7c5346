"""The axes of arrays: their indices or labels, and the part of them that a slice picks."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from chainqual.errors import PlanError
from chainqual.expressions.parser import NUMBER
from chainqual.formatting import count, listing

NUMERIC = re.compile(rf"-?{NUMBER}")
WHOLE = re.compile(r"[0-9]{1,9}")
_RANGE = re.compile(rf"({WHOLE.pattern})\s*:\s*({WHOLE.pattern})")
_AS_IN_R = re.compile(r"c\(|1\s*:\s*[^\d\s]")  # p[c(1, 3)] and p[1:n]


@dataclass(frozen=True)
class Axis:
    labels: range | tuple[str, ...]  # indices, or labels such as the names of arms
    provisional: bool = False  # without draws: the length is known, but the fit may label it

    def __len__(self) -> int:
        return len(self.labels)

    def place(self, index: str) -> int | None:
        """Counted from 0."""
        if isinstance(self.labels, range):
            known = WHOLE.fullmatch(index) and int(index) in self.labels
            return int(index) - self.labels.start if known else None
        spellings = [index, index.strip("\"'"), float(index) if NUMERIC.fullmatch(index) else index]
        return next((self._places[each] for each in spellings if each in self._places), None)

    @cached_property
    def _places(self) -> dict[str | float, int]:
        places = {str(label): place for place, label in enumerate(self.labels)}
        by_value = {float(label): at for label, at in places.items() if NUMERIC.fullmatch(label)}
        return dict([*by_value.items(), *places.items()])

    def __str__(self) -> str:
        if isinstance(self.labels, range):
            return f"{self.labels[0]}:{self.labels[-1]}"
        return f"({listing(self.labels)})"


# Without draws, the length of an axis may be unknown (None), and so may the whole shape.
Shape = tuple[Axis | None, ...]


def numbered(length: int) -> Axis:
    return Axis(range(1, length + 1))


def size(shape: Shape | None) -> int | None:
    if shape is None or any(axis is None for axis in shape):
        return None
    return math.prod(len(axis) for axis in shape if axis)


def describe(shape: Shape) -> str:
    """Such as "an array of 2 × 3 elements"."""
    if size(shape) is None:
        return "an array" if len(shape) == 1 else f"an array with {len(shape)} indices"
    lengths = " × ".join(count(len(axis)) for axis in shape if axis)
    return f"an array of {lengths} element{'s' * (lengths != '1')}" if shape else "one number"


def common(one: Shape, other: Shape) -> Shape | None:
    """The shape of a result that pairs the elements of two arrays, if they can be paired."""
    if len(one) != len(other):
        return None
    if any(a and b and len(a) != len(b) for a, b in zip(one, other, strict=True)):
        return None
    return tuple(map(_common_axis, one, other, strict=True))


def _common_axis(one: Axis | None, other: Axis | None) -> Axis | None:
    if one is None or other is None:
        known = one or other
        return known and replace(known, provisional=True)
    if one.provisional or other.provisional:
        return replace(one, provisional=True)
    plain = numbered(len(one))
    if other in (one, plain) or _are_reordered(one, other):
        return one
    return other if one == plain else plain


def _are_reordered(one: Axis, other: Axis) -> bool:
    labelled = isinstance(one.labels, tuple) and isinstance(other.labels, tuple)
    return labelled and one != other and set(one.labels) == set(other.labels)


def alignment(shape: Shape, wanted: Shape) -> NDArray[np.intp] | None:
    """The order that puts labels as `wanted` has them, if it has the same in another order."""
    pairs = [(own, goal) for own, goal in zip(shape, wanted, strict=True) if own and goal]
    if not any(_are_reordered(*pair) for pair in pairs):
        return None
    places = [
        [own.place(str(label)) or 0 for label in goal.labels]
        if _are_reordered(own, goal)
        else range(len(own))
        for own, goal in pairs
    ]
    return flat_places([own for own, _ in pairs], places)


def flat_places(axes: Sequence[Axis], places: Sequence[Sequence[int]]) -> NDArray[np.intp]:
    """Where the combinations of these places stand, with the first index running fastest."""
    grid = np.ravel_multi_index(np.ix_(*places), [len(axis) for axis in axes], order="F")
    return np.ravel(grid, order="F")


def pick(
    base: str, axes: Sequence[Axis], indices: Sequence[str]
) -> tuple[list[Sequence[int]], Shape]:
    """The places that the indices pick on each axis, and the shape that they leave."""
    picks = [_pick(axis, index) for axis, index in zip(axes, indices, strict=False)]
    found = [each for each in picks if each is not None]
    if len(found) != len(axes) or len(indices) != len(axes):
        raise PlanError(
            f"{base}[{','.join(indices)}] is not within {base}[{', '.join(map(str, axes))}], "
            f"{describe(tuple(axes))}. Give {count(len(axes), 'index', 'indices')}: a number, a "
            "label, a rising range like 2:5, or nothing for all."
        )
    return [places for places, _ in found], tuple(axis for _, left in found for axis in left)


def _pick(axis: Axis, index: str) -> tuple[Sequence[int], Shape] | None:
    if not index:
        return range(len(axis)), (axis,)
    if (place := axis.place(index)) is not None:
        return [place], ()
    if ends := _RANGE.fullmatch(index):
        first, last, length = axis.place(ends[1]), axis.place(ends[2]), _length(ends)
        if first is not None and last is not None and last - first + 1 == length > 0:
            return range(first, last + 1), (numbered(length),)
    return None


def written_shape(text: str, indices: Sequence[str]) -> Shape:
    """What the indices alone tell of a slice."""
    shape: list[Axis | None] = []
    for index in indices:
        if ends := _RANGE.fullmatch(index):
            if _length(ends) < 1:
                raise PlanError(f"the range in {text} runs downwards. Give its lower end first.")
            shape.append(numbered(_length(ends)))
        elif not index:
            shape.append(None)
        elif _AS_IN_R.match(index):
            raise PlanError(
                f"{text} has an index that is not a number, a label, a range like 2:5, or empty "
                "for all. Join single elements as c(p[1], p[3]). If it is a label, put the whole "
                "name in backticks."
            )
    return tuple(shape)


def _length(ends: re.Match[str]) -> int:
    return int(ends[2]) - int(ends[1]) + 1
