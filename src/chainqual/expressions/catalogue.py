"""The variables of a fit as arrays, however a reader names and orders their elements."""

import math
import re
from collections.abc import Sequence
from functools import cached_property
from itertools import product

from chainqual.errors import PlanError
from chainqual.expressions.shapes import NUMERIC, WHOLE, Axis, Shape, pick
from chainqual.formatting import listing
from chainqual.grouping import grouped
from chainqual.names import split_name, tight

Index = tuple[str, ...]

# R's read.csv makes theta.1.2. of theta[1,2], and leaves Stan's own theta.1.2 as it is.
_DOTTED = re.compile(r"(.*?[^.])((?:\.{1,2}[0-9]{1,9})+)\.?")
_LONGEST_DOTTED = 200


class Catalogue:
    """Finds variables by their places in `names`.

    `whole_arrays` says that the input holds each array in one piece, so that numbers with gaps
    between them are labels, and no sign of missing elements.
    """

    def __init__(self, names: Sequence[str], whole_arrays: bool = False) -> None:
        self.names, self._whole_arrays = names, whole_arrays
        self._places = {name: place for place, name in enumerate(names)}
        self._parsed: dict[str, tuple[list[Axis], dict[Index, int]]] = {}

    def variable(self, name: str) -> int | None:
        if name in self._places:
            return self._places[name]
        same = self._by_tight.get(tight(name), [])
        return same[0] if len(same) == 1 else None

    def has_array(self, base: str) -> bool:
        return base in self._elements

    def is_dotted(self, base: str) -> bool:
        """Whether the array is only inferred, from names such as p.1."""
        return self.has_array(base) and not self.names[self._elements[base][0][1]].endswith("]")

    def select(self, base: str, indices: Index) -> tuple[list[int], Shape]:
        """The elements, the first index running fastest. Without indices, all of them."""
        if base not in self._parsed:
            self._parsed[base] = self._array(base)
        axes, cells = self._parsed[base]
        picked, shape = pick(base, axes, indices or ("",) * len(axes))
        # So long a stretch of an axis is sure to reach a missing element.
        labels = [
            [str(axis.labels[place]) for place in places[: len(cells) + 1]]
            for axis, places in zip(axes, picked, strict=True)
        ]
        try:
            return [cells[index[::-1]] for index in product(*labels[::-1])], shape
        except KeyError as missing:
            held = listing(self.names[place] for place in cells.values())
            raise PlanError(
                f"the draws hold {base}[{', '.join(map(str, axes))}] only in part: "
                f"{base}[{','.join(missing.args[0])}] is missing. They hold {held}. Store the "
                "whole array, or name the elements that are meant, as a slice or within c()."
            ) from None

    @cached_property
    def _by_tight(self) -> dict[str, list[int]]:
        return grouped((tight(name), place) for place, name in enumerate(self.names))

    @cached_property
    def _elements(self) -> dict[str, list[tuple[Index, int]]]:
        bracketed: dict[str, list[tuple[Index, int]]] = {}
        dotted: dict[str, list[tuple[Index, int]]] = {}
        for place, name in enumerate(self.names):
            base, indices = split_name(name)
            if indices:
                bracketed.setdefault(base, []).append((indices, place))
            elif "." in name and len(name) < _LONGEST_DOTTED and (parts := _DOTTED.fullmatch(name)):
                numbers = tuple(filter(None, parts[2].split(".")))
                dotted.setdefault(parts[1], []).append((numbers, place))
        # Beside a variable p, p.1 is R's name for a second column p.
        return {base: each for base, each in dotted.items() if base not in self._places} | bracketed

    def _array(self, base: str) -> tuple[list[Axis], dict[Index, int]]:
        elements = self._elements[base]
        if self._whole_arrays and not _fill_a_grid([index for index, _ in elements]):
            # So the labels themselves hold commas, as (18, 40] does.
            elements = [((",".join(index),), place) for index, place in elements]
        if len({len(index) for index, _ in elements}) == 1:
            columns = [list(each) for each in zip(*(index for index, _ in elements), strict=True)]
            labelled = self._whole_arrays or not all(all(map(WHOLE.fullmatch, c)) for c in columns)
            if not labelled:
                columns = [[str(int(index)) for index in column] for column in columns]
            places = (place for _, place in elements)
            cells = dict(zip(zip(*columns, strict=True), places, strict=True))
            if len(cells) == len(elements):
                return [_axis(list(dict.fromkeys(each)), labelled) for each in columns], cells
        raise PlanError(
            f"{listing(self.names[place] for _, place in elements)} do not form one array. Name "
            "the elements that are meant, within c()."
        )


def _fill_a_grid(indices: Sequence[Index]) -> bool:
    lengths = [len(set(column)) for column in zip(*indices, strict=False)]
    return len(set(map(len, indices))) == 1 and math.prod(lengths) == len(indices)


def _axis(labels: list[str], labelled: bool) -> Axis:
    """Numbers are put in order. Other labels stay in that of the columns."""
    if not all(map(NUMERIC.fullmatch, labels)):
        return Axis(tuple(labels))
    labels.sort(key=float)
    first = 0 if labels[0] == "0" else 1
    if not labelled:
        return Axis(range(first, int(labels[-1]) + 1))
    indices = range(first, first + len(labels))
    return Axis(indices if labels == list(map(str, indices)) else tuple(labels))
