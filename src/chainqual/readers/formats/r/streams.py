"""The numbers and strings of R's serialisation, in its binary and its text form."""

import codecs
import struct
from collections.abc import Callable
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

_CHUNK_BYTES = 1 << 20
_LONGEST_WORD = 128

Check = Callable[[int], None]  # refuses a number of bytes, before they are read


class BinaryStream:
    """Reads a chunk at a time. `at` is the place of the next byte in the `chunk`."""

    def __init__(self, byte_order: str, file: IO[bytes], check_size: Check) -> None:
        self._file, self._check_size = file, check_size
        self._types = {code: np.dtype(byte_order + code) for code in ("i4", "f8")}
        self._unpack = struct.Struct(f"{byte_order}i").unpack_from
        self.chunk, self.at = b"", 0

    def integer(self) -> int:
        at = self.at
        try:
            (value,) = self._unpack(self.chunk, at)
            self.at = at + 4
        except struct.error:
            (value,) = self._unpack(self.string(4))
        return value  # type: ignore[no-any-return]

    def string(self, length: int) -> bytes:
        content = self.chunk[self.at : self.at + length]
        self.at += length
        if missing := length - len(content):
            self._check_size(self._file.tell() + missing)
            content += self._file.read(missing)
            self.chunk, self.at = self._file.read(_CHUNK_BYTES), 0
            if len(content) != length:
                raise EOFError
        return content

    def has_more(self) -> bool:
        return self.at < len(self.chunk) or bool(self._file.read(1))

    def numbers(self, code: str, length: int) -> NDArray[Any]:
        stored = self._types[code]
        if length * stored.itemsize <= _CHUNK_BYTES:
            return np.frombuffer(self.string(length * stored.itemsize), stored)
        values, step = np.empty(length, code), _CHUNK_BYTES // stored.itemsize
        for start in range(0, length, step):
            values[start : start + step] = self.numbers(code, min(step, length - start))
        return values

    def skip(self, length: int, size: int) -> None:
        self._check_size(length * size)
        for start in range(0, length * size, _CHUNK_BYTES):
            self.string(min(_CHUNK_BYTES, length * size - start))


class TextStream:
    """From `ascii = TRUE`, or `NA` for hexadecimal numbers: a line for each number or string."""

    chunk, at = b"", 0  # nothing is read ahead

    def __init__(self, file: IO[bytes], check_size: Check) -> None:
        self._file, self._check_size = file, check_size

    def has_more(self) -> bool:
        return bool(self._file.read(1))

    def integer(self) -> int:
        word = self._word()
        return -(2**31) if word == "NA" else int(word)

    def string(self, length: int) -> bytes:
        self._check_size(self._file.tell() + length)
        line = self._file.readline(4 * length + 2).rstrip(b"\r\n").replace(b"\\?", b"\\077")
        content = codecs.decode(line, "unicode_escape").encode("latin-1")
        if len(content) != length:
            raise EOFError
        return content

    def numbers(self, code: str, length: int) -> NDArray[Any]:
        read = self.integer if code == "i4" else self._real
        return np.fromiter((read() for _ in range(length)), code, length)

    def skip(self, length: int, size: int) -> None:
        self._check_size(self._file.tell() + length * size)
        for _ in range(length):
            self._word()

    def _real(self) -> float:
        word = self._word()
        return float.fromhex(word) if "x" in word else float("nan" if word == "NA" else word)

    def _word(self) -> str:
        line = self._file.readline(_LONGEST_WORD)
        if not line.endswith(b"\n"):
            raise EOFError
        return line.decode("ascii").strip()


Stream = BinaryStream | TextStream
