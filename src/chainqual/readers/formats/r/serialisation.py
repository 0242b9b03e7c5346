"""R's serialisation, as its serialize.c reads it. Nothing is evaluated.

One loop reads every item, so that nesting costs no recursion. Code is passed over, but for the
symbols and environments in it, to which later items may refer.
"""

import io
from collections.abc import Callable
from functools import partial
from typing import Any

from chainqual.readers import packing
from chainqual.readers.formats.r import values as r
from chainqual.readers.formats.r.repeats import Repeats
from chainqual.readers.formats.r.streams import BinaryStream, Stream, TextStream
from chainqual.readers.formats.r.values import NULL, Compact, RValue
from chainqual.readers.source import Source

MAX_ITEMS = 20_000_000  # vectors, strings, list cells and pieces of code

_REFERENCE, _STRING, _BYTE_CODE, _POINTER, _WEAK_REFERENCE, _EXPRESSION = 255, 9, 21, 22, 23, 20
_LINKED = frozenset({r.PAIRLIST, 3, 5, 6, 17})  # and closure, promise, call and ...
_CONSTANTS = frozenset({r.NIL, 241, 242, 250, 251, 252, 253, 254})  # NULL, .GlobalEnv and the like
_BY_NAME = frozenset({247, 248, 249})  # persistent object, package and namespace
_PRIMITIVES = frozenset({7, 8})
_NUMBERS = {r.LOGICAL: "i4", r.INTEGER: "i4", r.REAL: "f8"}
_UNUSED_VECTORS = {15: (2, 8), 24: (1, 1)}  # complex and raw: parts in a value, bytes in a part
_HAS_ATTRIBUTES, _HAS_TAG, _LATIN1, _UTF8 = 1 << 9, 1 << 10, 1 << 14, 1 << 15
# Within byte code, a call's cells have a notation of their own.
_CELLS, _CELLS_WITH_ATTRIBUTES, _CELL_DEFINITION, _CELL_REFERENCE = (2, 6), (239, 240), 244, 243
_OPAQUE = RValue(_BYTE_CODE)
_STREAMS: dict[bytes, Callable[..., Stream]] = {
    b"X": partial(BinaryStream, ">"),
    b"B": partial(BinaryStream, "<"),
    b"A": TextStream,
}

# What is pending is an item for a list, an item to be skipped, or a method to be called.
_SKIPPED = None
_SKIPPED_PARTS = [(_SKIPPED,) * count for count in (2, 3, 3, 4)]  # by attributes and tag


def parse(source: Source) -> tuple[RValue, bool]:
    """The file's object, and whether it is a workspace, whose members are the saved objects."""
    with packing.opened(io.BytesIO(source.content)) as file:
        mark = file.readline(8).strip()
        is_workspace = mark[:3] in (b"RDX", b"RDA", b"RDB")
        form = file.readline(8).strip() if is_workspace else mark
        stream = _STREAMS[form](file, source.check_unpacked)
        value = _Parser(source, stream).read()
        if stream.has_more():  # this also makes the unpacker test its checksum
            raise source.error(
                "more follows the R object, as when files are joined. Save the fit again."
            )
    return value, is_workspace


class _Parser:
    def __init__(self, source: Source, stream: Stream) -> None:
        self.source, self.stream = source, stream
        self.references: list[RValue] = []
        self.pending: list[Any] = []  # what is yet to be read, the next one last
        self.known_attributes = Repeats(stream, items=1)
        self.values = self.declared_items = 0
        version, _, _ = (stream.integer() for _ in range(3))
        if version not in (2, 3):
            raise ValueError(version)
        self.encoding = "utf-8"
        if version == 3:
            self.encoding = self._bytes().decode("ascii")
            try:
                b"a".decode(self.encoding, "replace")
            except LookupError:  # R may write "unknown"
                self.encoding = "utf-8"

    def read(self) -> RValue:
        top: list[RValue] = []
        pending, references, integer = self.pending, self.references, self.stream.integer
        code_attributes = partial(self._unless_repeated, Repeats(self.stream, items=1), _SKIPPED)
        code_itself = partial(self._unless_repeated, Repeats(self.stream, items=2), _SKIPPED)
        pending.append(top)
        for _ in range(MAX_ITEMS):
            if not pending:
                return top[0]
            into = pending.pop()
            if into is not _SKIPPED and into.__class__ is not list:
                into()
                continue
            flags = integer()
            kind = flags & 255
            if kind == _REFERENCE:
                place = flags >> 8 or integer()
                if place < 1:
                    raise ValueError(place)
                value = references[place - 1]
            elif kind in _CONSTANTS:
                value = NULL
            elif kind not in _LINKED:
                value = self._item(kind, flags, into is not _SKIPPED)
            elif into is _SKIPPED:
                pending += _SKIPPED_PARTS[flags >> 9 & 3]
            else:
                # In the file: any attributes, any tag or environment, the value and the rest.
                if kind == r.PAIRLIST:
                    value = RValue(kind, [])
                    pending += [value.parts] * (3 if flags & _HAS_TAG else 2)
                else:
                    value = _OPAQUE
                    pending += (code_itself, _SKIPPED) if flags & _HAS_TAG else (code_itself,)
                if flags & _HAS_ATTRIBUTES:
                    pending.append(code_attributes)
            if into is not _SKIPPED:
                into.append(value)
        raise self._too_many_items()

    def _unless_repeated(self, known: Repeats, into: list[RValue] | None) -> None:
        value = known.pass_over()
        if value is None:
            start = self.stream.chunk, self.stream.at, len(self.references)
            self.pending += [partial(self._learn, known, into, *start), *[into] * known.items]
        elif into is not _SKIPPED:
            into.append(value)

    def _learn(
        self, known: Repeats, into: list[RValue] | None, chunk: bytes, start: int, references: int
    ) -> None:
        if references == len(self.references):
            known.learn(chunk, start, into[0] if into else _OPAQUE)

    def _item(self, kind: int, flags: int, kept: bool) -> RValue:
        """Read what is particular to the item, and note what it leaves to be read."""
        pending, value = self.pending, RValue(kind)
        if kind == r.ALTREP:
            value = Compact(self._reserve)
        if kind == r.ENVIRONMENT or (kept and (flags & _HAS_ATTRIBUTES or kind == r.ALTREP)):
            into: list[RValue] = []
            value.stored_attributes = into
            pending.append(partial(self._unless_repeated, self.known_attributes, into))
        elif flags & _HAS_ATTRIBUTES or kind == r.ALTREP:
            pending.append(_SKIPPED)
        if kind in _NUMBERS:
            length = self._length()
            self._reserve(length, 0)
            value.parts = self.stream.numbers(_NUMBERS[kind], length)
        elif kind == r.STRINGS:
            value.parts = self._strings(self._length())
        elif kind in (r.LIST, _EXPRESSION):
            value.parts = []
            self._expect(self._length(), value.parts if kept else _SKIPPED)
        elif isinstance(value, Compact):
            self._expect(2, value.stored if kept else _SKIPPED)
        else:
            self._rare_item(value, flags)
        return value

    def _rare_item(self, value: RValue, flags: int) -> None:
        kind, stream = value.kind, self.stream
        if kind in (r.SYMBOL, r.ENVIRONMENT, _POINTER, _WEAK_REFERENCE) or kind in _BY_NAME:
            self.references.append(value)
        if kind == r.SYMBOL:
            value.parts = self._string(stream.integer())
        elif kind == r.ENVIRONMENT:
            stream.integer()  # whether it is locked
            value.parts = []  # its frame and its hash table, after its parent
            self.pending += [value.parts, value.parts, _SKIPPED]
        elif kind == _BYTE_CODE:
            stream.integer()  # the number of cells that it shares
            self.pending += [self._code_constants, _SKIPPED]
        elif kind in _BY_NAME:
            stream.integer()
            self._strings(self._length())
        elif kind in _UNUSED_VECTORS:
            parts, size = _UNUSED_VECTORS[kind]
            stream.skip(self._length() * parts, size)
        elif kind == _POINTER:
            self._expect(2, _SKIPPED)
        elif kind in _PRIMITIVES:
            self._bytes()
        elif kind == _STRING:
            self._string(flags)
        elif kind not in (r.S4, _WEAK_REFERENCE):
            raise ValueError(kind)

    def _code_constants(self) -> None:
        self._expect(self.stream.integer(), self._code_part)

    def _code_part(self) -> None:
        pending, part, kind = self.pending, self._code_part, self.stream.integer()
        if kind == _CELL_DEFINITION:
            self.stream.integer()
            kind = self.stream.integer()
        if kind in _CELLS:
            pending += (part, part, _SKIPPED)
        elif kind in _CELLS_WITH_ATTRIBUTES:
            pending += (part, part, _SKIPPED, _SKIPPED)
        elif kind == _CELL_REFERENCE:
            self.stream.integer()
        elif kind == _BYTE_CODE:
            pending += (self._code_constants, _SKIPPED)
        else:
            pending.append(_SKIPPED)

    def _expect(self, count: int, into: Any) -> None:
        self._reserve(0, count)
        self.pending += [into] * count

    def _length(self) -> int:
        length = self.stream.integer()
        if length == -1:  # a long vector's, in two halves
            return (self.stream.integer() % 2**32 << 32) + self.stream.integer() % 2**32
        if length < 0:
            raise ValueError(length)
        return length

    def _strings(self, count: int) -> list[str]:
        self._reserve(0, count)
        return [self._string(self.stream.integer()) for _ in range(count)]

    def _string(self, flags: int) -> str:
        if flags & (255 | _HAS_ATTRIBUTES) != _STRING:
            raise ValueError(flags)
        encoding = "utf-8" if flags & _UTF8 else "cp1252" if flags & _LATIN1 else self.encoding
        content = self._bytes()
        return content.decode() if content.isascii() else content.decode(encoding, "replace")

    def _bytes(self) -> bytes:
        length = self.stream.integer()
        if length < -1:
            raise ValueError(length)
        return b"" if length == -1 else self.stream.string(length)  # -1 is NA

    def _reserve(self, values: int, items: int) -> None:
        """Check a declared length against the limits, before any memory is spent on it."""
        if values < 0 or items < 0:
            raise ValueError(values, items)
        if values:
            self.values += values
            self.source.check_size(self.values, 1)
        self.declared_items += items
        if self.declared_items > MAX_ITEMS:
            raise self._too_many_items()

    def _too_many_items(self) -> Exception:
        return self.source.error(
            f"the file holds more than the limit of {MAX_ITEMS:,} R objects and strings. "
            'Save the fit alone, with saveRDS(fit, "fit.rds").'
        )
