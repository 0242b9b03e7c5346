"""Stretches of an R file that were read before, and need not be read again.

A Stan fit holds thousands of copies of a hundred methods and their attributes. The same bytes
give the same item, unless they define something to which later items may refer.
"""

from chainqual.readers.formats.r.streams import Stream
from chainqual.readers.formats.r.values import RValue

_KEY_BYTES = 32
_MAX_ALIKE = 64  # stretches with one key, which are compared one by one
_MAX_BYTES = 1 << 23


class Repeats:
    def __init__(self, stream: Stream, items: int) -> None:
        self.items = items  # in each stretch
        self._stream = stream
        self._known: dict[bytes, list[tuple[bytes, RValue]]] = {}
        self._bytes = 0

    def pass_over(self) -> RValue | None:
        """If a known stretch comes next, move past it and give its item."""
        stream = self._stream
        chunk, at = stream.chunk, stream.at
        for stretch, value in self._known.get(chunk[at : at + _KEY_BYTES], ()):
            if chunk.startswith(stretch, at):
                stream.at += len(stretch)
                return value
        return None

    def learn(self, chunk: bytes, start: int, value: RValue) -> None:
        """Keep the stretch that has just been read, if it lies within one chunk."""
        stream = self._stream
        if chunk is stream.chunk and stream.at - start >= _KEY_BYTES and self._bytes < _MAX_BYTES:
            alike = self._known.setdefault(chunk[start : start + _KEY_BYTES], [])
            if len(alike) < _MAX_ALIKE:
                alike.append((chunk[start : stream.at], value))
                self._bytes += stream.at - start
