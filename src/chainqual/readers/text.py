"""Text to lines, and lines to numbers: the one number parser of every text format."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import cast

import numpy as np
import simdjson
from numpy.typing import NDArray

from chainqual.readers.source import Source

Line = tuple[int, str]  # with its number

_BLOCK_CELLS = 20_000

_DECIMAL = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
# What R, Python, SAS, Excel, Fortran and the C libraries write, and the plain form of each.
_SPELLINGS = {
    r"[+-]?(?:nan(?:\(\w*\))?|1\.#(?:ind|qnan|snan)0*)|na|#?n/a|\.": "nan",
    r"\+?(?:inf|infinity|1\.#inf0*)": "inf",
    r"-(?:inf|infinity|1\.#inf0*)": "-inf",
    "true": "1",
    "false": "0",
}
_PLAIN = re.compile(_DECIMAL)
_SPELT = re.compile("|".join(f"({pattern})" for pattern in _SPELLINGS), re.IGNORECASE)
_MEANINGS = tuple(_SPELLINGS.values())
# Also Fortran's exponents, hexadecimal, and a number with brackets, a unit or other marks about it.
_RESEMBLANCE = re.compile(
    r"\W*(?:\d[\d\W]*+(?:[deq]\W?\d+\W*)?|0x[\w.+-]+|\d*[.,]\d+(?![._]?\w{3}).*)", re.IGNORECASE
)


def read_lines(source: Source) -> Iterator[str]:
    """The file's lines, each ended by a line feed unless the file stops short of one."""
    if b"\0" in source.content:
        raise source.error(
            "the file holds null bytes, so it is damaged or not UTF-8 text. "
            "Copy it again, or save it as UTF-8."
        )
    try:
        yield from io.TextIOWrapper(io.BytesIO(source.content), "utf-8-sig")
    except UnicodeDecodeError:
        raise source.error(
            "the file is not UTF-8 text. Save it as UTF-8 (in Excel, as 'CSV UTF-8')."
        ) from None


def plain_number(cell: str) -> str | None:
    """The cell as the parser expects it, or None if it is not a number."""
    cell = cell.strip().replace("−", "-")
    if _PLAIN.fullmatch(cell):
        return cell
    spelt = _SPELT.fullmatch(cell)
    return _MEANINGS[spelt.lastindex - 1] if spelt and spelt.lastindex else None


def resembles_number(cell: str) -> bool:
    """Whether the cell could be a draw, in a notation that is read or not. It is never quoted."""
    return bool(_RESEMBLANCE.fullmatch(cell[:100].strip()))


def parse_cells(
    source: Source, cells: str, count: int, place_of: Callable[[int], str], separator: str = ","
) -> NDArray[np.float64]:
    """`count` separated cells as correctly rounded numbers. `place_of` locates a bad one."""
    try:
        return _parse(cells, separator).reshape(count)
    except ValueError:
        pass
    plain = []
    for position, cell in enumerate(cells.split(separator)):
        number = plain_number(cell)
        if number is None:
            cause = "holds text where a number should be" if cell.strip() else "is empty"
            raise source.error(
                f"the cell {cause}. Put a number or NA in it, or remove the column if it holds "
                "no draws.",
                place_of(position),
            )
        plain.append(number)
    return np.array(plain, dtype=np.float64)


def parse_rows(
    source: Source,
    rows: Iterator[Line],
    names: Sequence[str],
    expected: int,
    *,
    spaced: bool = False,
) -> NDArray[np.float64]:
    """Lines of numbers, parted by commas or `spaced`, as (row, column), up to `expected` rows."""
    width, count = len(names), 0
    source.check_size(expected, width)
    # A file cannot hold more cells than bytes, whatever its header says.
    values = np.empty((min(expected, len(source.content) // width + 1), width))
    while block := list(islice(rows, min(_BLOCK_CELLS // width + 1, expected - count))):
        values[count : count + len(block)] = _parse_block(source, block, names, spaced)
        count += len(block)
    return values[:count]


def check_widths(
    source: Source, widths: list[int], expected: int, lines: Sequence[int], unit: str
) -> None:
    """Refuse the first row that has not the expected number of fields."""
    if widths.count(expected) == len(widths):
        return
    line, found = next(row for row in zip(lines, widths, strict=True) if row[1] != expected)
    if found < expected:
        raise source.error(
            f"the row has {found:,} of {expected:,} fields, so the file is cut off or damaged. "
            "Copy it again, or rerun the chain.",
            f"{unit} {line}",
        )
    raise source.error(
        f"the row has {found:,} fields where {expected:,} are expected. Export the draws "
        "again; a name or number that holds the separator must be in quotes.",
        f"{unit} {line}",
    )


def _parse_block(
    source: Source, rows: list[Line], names: Sequence[str], spaced: bool
) -> NDArray[np.float64]:
    width = len(names)
    lines, texts = [line for line, _ in rows], [text for _, text in rows]
    if spaced:  # a comma is no part of a number here
        widths = list(map(len, map(str.split, texts)))
        cells = ",".join(" ".join(texts).replace(",", "?").split())
    else:
        widths = [text.count(",") + 1 for text in texts]
        cells = ",".join(texts)
    check_widths(source, widths, width, lines, "line")

    def place_of(cell: int) -> str:
        return f"line {lines[cell // width]}, column {names[cell % width]}"

    return parse_cells(source, cells, len(rows) * width, place_of).reshape(-1, width)


def _parse(cells: str, separator: str) -> NDArray[np.float64]:
    """Both parsers round correctly. That of JSON is several times as fast."""
    listed = f"[{cells.replace(separator, ',')} ]".encode()
    # It would flatten a list within the list. What is no JSON number it refuses in three ways.
    if "[" not in cells and not _has_whole_minus_zero(listed):
        with suppress(ValueError, TypeError, RuntimeError):
            numbers = cast(simdjson.Array, simdjson.Parser().parse(listed))
            return np.frombuffer(numbers.as_buffer(of_type="d"))
    # The 0 in front gives every cell a separator before it, and keeps the line from being blank.
    line = f"0{separator}{cells}".replace(f"{separator}NA", f"{separator}nan")
    return np.loadtxt([line], delimiter=separator, comments=None, ndmin=1)[1:]


def _has_whole_minus_zero(text: bytes) -> bool:
    """-0 before a comma or white space. To JSON it is an integer, which loses the sign."""
    codes = np.frombuffer(text, np.uint8)
    minus_zero = (codes[:-2] == ord("-")) & (codes[1:-1] == ord("0"))
    return bool((minus_zero & (codes[2:] <= ord(","))).any())
