"""What a reader is given, and the limits on its size."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from chainqual.errors import ChainqualError, DrawsError

MAX_VALUES = 1_000_000_000  # chains × draws × columns, over all files
MAX_COLUMNS = 1_000_000
MAX_FILES = 1_000
MAX_BYTES = 16_000_000_000  # over all files, as stored and once unpacked


@dataclass(frozen=True)
class Source:
    """One of a fit's files, or an object in memory. Files share the limits equally."""

    name: str
    content: bytes = b""
    files_in_fit: int = 1
    index: Source | None = None  # of a CODA chain file
    object: str | None = None  # the R object that the user chose
    parsed: list[Any] = field(default_factory=list)  # kept for the next object of that file

    @property
    def max_bytes(self) -> int:
        return MAX_BYTES // self.files_in_fit

    def error(self, message: str, place: str = "") -> DrawsError:
        return DrawsError(
            f"{self.name}, {place}: {message}" if place else f"{self.name}: {message}"
        )

    def check_size(self, rows: float, columns: int) -> None:
        if columns > MAX_COLUMNS:
            raise self.error(
                f"{columns:,} variables are more than the limit of {MAX_COLUMNS:,}. "
                "Save fewer variables."
            )
        if rows * columns * self.files_in_fit > MAX_VALUES:
            raise self.error(
                f"the fit holds more than the limit of {MAX_VALUES:,} values "
                "(chains × draws × variables). Save fewer variables, or thin the chains."
            )

    def check_unpacked(self, size: int) -> None:
        if size > self.max_bytes:
            raise self.error(
                f"unpacked, the file is larger than the limit of {self.max_bytes:,} bytes. "
                "Save fewer variables, or thin the chains."
            )

    @contextmanager
    def parsed_as(self, kind: str) -> Iterator[None]:
        """Report a library's failure as a damaged file. Its own message might quote a draw."""
        try:
            yield
        except ChainqualError, MemoryError:
            raise
        except Exception:
            raise self.error(
                f"the file cannot be read as {kind}; it is cut off, damaged or of another kind. "
                "Copy or export it again."
            ) from None
