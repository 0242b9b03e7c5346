"""R's objects as inert values. Asking one for a part that it lacks gives NULL, as in R."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

# R's own numbers for its types.
NIL, SYMBOL, PAIRLIST, ENVIRONMENT, LOGICAL, INTEGER, REAL = 0, 1, 2, 4, 10, 13, 14
STRINGS, LIST, S4, ALTREP = 16, 19, 25, 238

_NA_INTEGER = -(2**31)
_NO_NUMBERS = np.empty(0)


class RValue:
    """`parts` holds what the file does, in its order; the properties give it meaning."""

    __slots__ = ("_attributes", "kind", "parts", "stored_attributes")

    def __init__(self, kind: int, parts: Any = None) -> None:
        self.kind = kind
        self.parts = parts
        self.stored_attributes: list[RValue] | None = None
        self._attributes: dict[str, RValue] | None = None

    @property
    def attributes(self) -> dict[str, RValue]:
        if self._attributes is None:
            self._attributes = dict((self.stored_attributes or [NULL])[0].pairs())
        return self._attributes

    def attribute(self, name: str) -> RValue:
        return self.attributes.get(name, NULL) if self.stored_attributes else NULL

    @property
    def classes(self) -> list[str]:
        return self.attribute("class").strings

    def inherits(self, *classes: str) -> bool:
        return any(name in classes for name in self.classes)

    @property
    def shape(self) -> list[int]:
        return [int(size) for size in self.attribute("dim").numbers]

    @property
    def names(self) -> list[str]:
        return self.attribute("names").strings

    @property
    def is_numeric(self) -> bool:
        return self.kind in (LOGICAL, INTEGER, REAL)

    @property
    def numbers(self) -> NDArray[np.float64]:
        """With NaN for NA, in either byte order."""
        if not self.is_numeric:
            return _NO_NUMBERS
        stored: NDArray[Any] = self.parts
        if self.kind != REAL:
            return np.where(stored == _NA_INTEGER, np.nan, stored)
        if self.stored_attributes and self.inherits("integer64"):
            whole = stored.astype(np.float64).view(np.int64)  # bit64 keeps these in doubles
            return np.where(whole == -(2**63), np.nan, whole)
        return stored

    @property
    def strings(self) -> list[str]:
        """With "" for NA."""
        return self.parts if self.kind == STRINGS else []

    @property
    def elements(self) -> list[RValue]:
        return self.parts if self.kind == LIST else []

    @property
    def text(self) -> str:
        """The first string or number, as text."""
        return next(iter(self.strings or map("{:.15g}".format, self.numbers[:1])), "")

    @property
    def count(self) -> int | None:
        """The first string or number, if it is a whole number."""
        return int(self.text) if self.text.removeprefix("-").isdecimal() else None

    def members(self) -> Iterator[tuple[str, RValue]]:
        """A list's elements, an environment's variables or an S4 object's slots, with any names."""
        if self.kind == LIST:
            yield from zip(self.names or [""] * len(self.parts), self.parts, strict=True)
        elif self.kind == ENVIRONMENT:
            frame, buckets = self.parts
            for pairs in (frame, *buckets.elements):
                yield from pairs.pairs()
        else:
            yield from self.attributes.items() if self.kind == S4 else self.pairs()

    def pairs(self) -> Iterator[tuple[str, RValue]]:
        pair = self
        while pair.kind == PAIRLIST:
            *tag, value, pair = pair.parts
            yield tag[0].parts if tag and tag[0].kind == SYMBOL else "", value

    def __getitem__(self, name: str) -> RValue:
        return next((value for own, value in self.members() if own == name), NULL)

    def __bool__(self) -> bool:
        return self.kind != NIL


class Compact(RValue):
    """A vector in one of R's alternative representations, expanded only if it is used."""

    __slots__ = ("_expanded", "_reserve", "stored")

    def __init__(self, reserve: Callable[[int, int], None]) -> None:
        self.stored: list[RValue] = []  # its class, and its state
        self.stored_attributes = self._attributes = None
        self._reserve = reserve
        self._expanded: Any = None

    @property
    def kind(self) -> int:  # type: ignore[override]
        name, state = self._name, self.stored[1]
        if name.startswith("wrap_"):
            return _first(state).kind
        return {"compact_intseq": REAL, "compact_realseq": REAL, "deferred_string": STRINGS}.get(
            name, ALTREP
        )

    @property
    def parts(self) -> Any:
        if self._expanded is None:
            self._expanded = self._expand(self._name, self.stored[1])
        return self._expanded

    @property
    def _name(self) -> str:
        return str(_first(self.stored[0]).parts)

    def _expand(self, name: str, state: RValue) -> Any:
        if name.startswith("wrap_"):
            return _first(state).parts
        if name == "deferred_string":
            numbers = _first(state)
            if isinstance(numbers, Compact) and numbers._name.startswith("compact_"):
                self._reserve(0, int(numbers.stored[1].numbers[0]))
            return [f"{number:.15g}" for number in numbers.numbers.tolist()]
        length, start, step = state.numbers  # R stores 1:n so, whatever n is
        self._reserve(int(length), 0)
        return start + step * np.arange(length)


def _first(state: RValue) -> RValue:
    return next(state.members())[1]


NULL = RValue(NIL)
