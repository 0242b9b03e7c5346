"""Text to lines, and lines to numbers: the one number parser of every text format."""

import csv
import io
import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from chainqual.readers.source import Source

BLOCK_CELLS = 200_000

_DECIMAL = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
# What R, Python, SAS, Excel, Fortran and the C libraries write, and the plain form of each.
_SPELLINGS = {
    r"[+-]?(?:nan(?:\(\w*\))?|1\.#(?:ind|qnan|snan)0*)|na|#n/a|\.": "nan",
    r"\+?(?:inf|infinity|1\.#inf0*)": "inf",
    r"-(?:inf|infinity|1\.#inf0*)": "-inf",
    "true": "1",
    "false": "0",
}
_PLAIN = re.compile(_DECIMAL)
_SPELT = re.compile("|".join(f"({pattern})" for pattern in _SPELLINGS), re.IGNORECASE)
_MEANINGS = tuple(_SPELLINGS.values())


def decode(source: Source) -> str:
    """The file's text, with Unix line ends."""
    try:
        text = source.content.decode("utf-8-sig")
    except UnicodeDecodeError as problem:
        line = source.content.count(b"\n", 0, problem.start) + 1
        raise source.error(
            "the file is not UTF-8 text. Save it as UTF-8 (in Excel, as 'CSV UTF-8').",
            f"line {line}",
        ) from None
    if "\0" in text:
        raise source.error(
            "the file holds null bytes, so it is damaged or not UTF-8 text. "
            "Copy it again, or save it as UTF-8."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def plain_number(cell: str) -> str | None:
    """The cell as the parser expects it, or None if it is not a number."""
    cell = cell.strip().replace("−", "-")
    if _PLAIN.fullmatch(cell):
        return cell
    spelt = _SPELT.fullmatch(cell)
    return _MEANINGS[spelt.lastindex - 1] if spelt and spelt.lastindex else None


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
                f"the cell {cause}. Export the draws again, with numbers only "
                "(NA for a missing value).",
                place_of(position),
            )
        plain.append(number)
    return _parse(separator.join(plain), separator)


def parse_rows(
    source: Source, rows: Sequence[str], lines: Sequence[int], names: Sequence[str]
) -> NDArray[np.float64]:
    """Rows of comma-separated numbers as (row, column). `lines` numbers them for messages."""
    width = len(names)
    source.check_size(len(rows), width)
    for row, line in zip(rows, lines, strict=True):
        check_width(source, row.count(",") + 1, width, f"line {line}")
    values = np.empty((len(rows), width))
    step = BLOCK_CELLS // width + 1
    for start in range(0, len(rows), step):

        def place_of(cell: int, start: int = start) -> str:
            return f"line {lines[start + cell // width]}, column {names[cell % width]}"

        block = rows[start : start + step]
        numbers = parse_cells(source, ",".join(block), len(block) * width, place_of)
        values[start : start + step] = numbers.reshape(-1, width)
    return values


def parse_spaced_rows(
    source: Source, rows: Sequence[str], lines: Sequence[int], names: Sequence[str]
) -> NDArray[np.float64]:
    """As `parse_rows`, where white space parts the numbers."""
    return parse_rows(
        source, [",".join(row.replace(",", "?").split()) for row in rows], lines, names
    )


def check_width(source: Source, found: int, expected: int, place: str) -> None:
    if found < expected:
        raise source.error(
            f"the row has {found:,} of {expected:,} fields, so the file is cut off or damaged. "
            "Copy it again, or rerun the chain.",
            place,
        )
    if found > expected:
        raise source.error(
            f"the row has {found:,} fields where {expected:,} are expected. Export the draws "
            "again; a name or number that holds the separator must be in quotes.",
            place,
        )


def _parse(cells: str, separator: str) -> NDArray[np.float64]:
    # Read as one long column, pandas takes a quarter of np.loadtxt's time and releases the GIL.
    # It rounds correctly from version 3.1.
    column = pd.read_csv(
        io.BytesIO(f"{cells}{separator}".encode()),
        sep="\x1e",
        lineterminator=separator,
        header=None,
        dtype=np.float64,
        quoting=csv.QUOTE_NONE,
        skip_blank_lines=False,
        keep_default_na=False,
        na_values=["nan", "-nan", "NaN", "NA"],
    )
    return column.to_numpy().ravel()
