"""The table of formats, and how the start of a file shows which it has."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path

from chainqual.draws import Draws
from chainqual.errors import DrawsError
from chainqual.readers import cmdstan
from chainqual.readers.source import Source

_HEAD_BYTES = 8192
_LONGEST_LINE = 50_000_000


@dataclass(frozen=True)
class Head:
    """The start of a file: enough to tell its format, but never a source of draws."""

    path: Path
    content: bytes

    @property
    def is_whole(self) -> bool:
        return len(self.content) < _HEAD_BYTES

    @cached_property
    def text(self) -> str:
        return self.content.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")


@dataclass(frozen=True)
class Format:
    """A reader's module is imported only when it is needed: some load large libraries."""

    name: str
    reader: str  # module.function
    matches: Callable[[Head], bool]
    from_sampler: bool = False
    is_text: bool = True

    def read(self, source: Source) -> Draws:
        module, function = self.reader.split(".")
        draws: Draws = getattr(import_module(f"chainqual.readers.{module}"), function)(source)
        return draws


STAN = Format("Stan CSV", "cmdstan.read_cmdstan", lambda head: cmdstan.is_stan(head.text), True)
TEXT = Format("a text table", "delimited.read_delimited", lambda head: True)
FORMATS = (STAN, TEXT)


def format_of(head: Head) -> Format:
    return next(format for format in FORMATS if format.matches(head))


def read_head(path: Path) -> Head:
    try:
        with path.open("rb") as file:
            content = file.read(_HEAD_BYTES)
            content += file.readline(_LONGEST_LINE) + file.readline(_LONGEST_LINE)
    except OSError as problem:
        raise DrawsError(
            f"{path}: {problem.strerror}. Check the path and its permissions."
        ) from None
    return Head(path, content)
