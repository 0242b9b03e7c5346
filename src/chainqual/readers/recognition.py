"""The table of formats, and how the start of a file shows which it has."""

import lzma
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import IO, cast

from chainqual.draws import Draws
from chainqual.errors import DrawsError
from chainqual.inputs import unreadable
from chainqual.readers import packing
from chainqual.readers.formats import cmdstan, coda, nonmem
from chainqual.readers.source import Source

_HEAD_BYTES = 8192
_LONGEST_LINE = 50_000_000
_DAMAGED = b"\0damaged"


@dataclass(frozen=True)
class Head:
    """The start of a file, unpacked: enough to tell its format, but never a source of draws."""

    path: Path
    content: bytes

    @property
    def suffix(self) -> str:
        name = packing.plain_path(self.path).name.lower()
        return name[name.rfind(".") :] if "." in name else ""  # save.image() writes .RData

    @property
    def is_damaged(self) -> bool:
        return self.content == _DAMAGED

    @cached_property
    def format(self) -> Format:
        return next(format for format in FORMATS if format.matches(self))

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
    signatures: tuple[bytes, ...] = ()  # how a binary file starts
    suffixes: tuple[str, ...] = ()
    looks_like: Callable[[str], bool] | None = None  # the test of a text file's first lines
    from_sampler: bool = False
    unpacks: bool = False  # the reader takes a packed file as it is

    def matches(self, head: Head) -> bool:
        if head.content.startswith(self.signatures) or head.suffix in self.suffixes:
            return True
        return self.looks_like is not None and self.looks_like(head.text)

    def read(self, source: Source) -> Draws:
        source = source if self.unpacks else packing.unpacked(source)
        module, function = self.reader.rsplit(".", 1)
        reader = getattr(import_module(f"chainqual.readers.formats.{module}"), function)
        return cast(Draws, reader(source))


def _is_coda(head: str) -> bool:
    return coda.is_chain(head) or coda.is_index(head)


_R_SIGNATURES = (b"X\n\0\0", b"B\n\2\0", b"B\n\3\0", b"RDX2\n", b"RDX3\n", b"RDA2\n", b"RDA3\n")

STAN = Format("Stan CSV", "cmdstan.read_cmdstan", looks_like=cmdstan.is_stan, from_sampler=True)
CODA = Format("CODA", "coda.read_coda", looks_like=_is_coda, from_sampler=True)
NONMEM = Format(
    "NONMEM .ext", "nonmem.read_nonmem", (), (".ext",), nonmem.is_nonmem, from_sampler=True
)
R = Format("an R file", "r.fits.read_r", _R_SIGNATURES, (".rds", ".rdata", ".rda"), unpacks=True)
TEXT = Format("a text table", "delimited.read_delimited", looks_like=lambda head: True)
# The first that matches is used.
FORMATS = (
    Format("NetCDF", "netcdf.read_netcdf", (b"\x89HDF",), (".nc", ".nc4"), from_sampler=True),
    Format("an Excel workbook", "workbook.read_workbook", (b"PK\3\4",), (".xlsx", ".xlsm")),
    Format("Parquet", "parquet.read_parquet", (b"PAR1\x15",), (".parquet", ".pq")),
    Format("SAS transport", "datasets.read_transport", (b"HEADER RECORD*",), (".xpt", ".v8xpt")),
    Format("a SAS data set", "datasets.read_sas7bdat", (), (".sas7bdat",)),
    Format("a Stata data set", "datasets.read_stata", (b"<stata_dta>",), (".dta",)),
    R,
    STAN,
    NONMEM,
    CODA,
    TEXT,
)


def read_head(path: Path) -> Head:
    try:
        # A pipe would lose its first lines here, and could not be read again to verify a report.
        if path.exists() and not path.is_file():
            raise DrawsError(f"{path}: this is not an ordinary file. Save the draws to one first.")
        with path.open("rb") as file:
            content = _start(file)
    except OSError as problem:
        raise DrawsError(unreadable(path, problem)) from None
    return Head(path, content)


def _start(stored: IO[bytes]) -> bytes:
    try:
        with packing.opened(stored) as file:
            content = file.read(_HEAD_BYTES)
            if b"\0" not in content:
                content += file.readline(_LONGEST_LINE) + file.readline(_LONGEST_LINE)
            return content
    except EOFError, OSError, lzma.LZMAError, zlib.error:
        return _DAMAGED  # an error only if the file proves to be one of the fit's
