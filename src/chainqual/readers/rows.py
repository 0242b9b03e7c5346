"""Rows of text cells, from a text file or a worksheet: find the header, then read the numbers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from chainqual.readers import columns
from chainqual.readers.source import Source
from chainqual.readers.table import Table
from chainqual.readers.text import check_widths, parse_cells, plain_number, resembles_number

Row = tuple[int, list[str]]  # with its line or row number

HEAD_ROWS = 30  # the header must be among this many rows that are not empty
_BLOCK_CELLS = 20_000
_JOINER = "\x1f"
_DIGITS = re.compile(r"[+-]?[0-9][0-9.,]*(?:[eE][+-]?[0-9]+)?")
_DECIMAL_POINT = re.compile(r"\.[0-9]")
# A comma that cannot be a thousands separator.
_DECIMAL_COMMA = re.compile(r",(?![0-9]{3}(?![0-9eE]))|(?:[0-9]{4}|(?<![0-9])0),")


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if "".join(row[1]).strip())


def find_header(head: Sequence[Row]) -> int | None:
    """Which of the first rows names the columns, if that is clear."""
    texts = [[cell for cell in cells[:50] + cells[50:][-50:] if cell.strip()] for _, cells in head]
    below = [*texts[1:], []]
    numbers = list(map(_count_numbers, texts, below, strict=False))
    for at, cells in enumerate(texts):
        roles = sum(map(columns.is_structural, cells))
        if roles > 1 or (roles and len(cells) > 1 and not any(map(is_number, cells))):
            return at
    # Otherwise it is the one row without numbers that is as wide as the draws below it.
    wordy = [at for at in range(len(head)) if not numbers[at]]
    for at in wordy:
        if at + 1 < len(head) and numbers[at + 1] and len(texts[at + 1]) - len(texts[at]) in (0, 1):
            above = (len(cells) for cells in texts[:at])
            return at if max(above, default=0) < len(texts[at]) else None
    return 0 if wordy[:1] == [0] and len(texts[0]) > 1 else None


def _count_numbers(cells: Sequence[str], below: Sequence[str]) -> int:
    """Numbers in any notation: a cell that differs from the one below only in its digits is one."""
    shapes = {_DIGITS.sub("0", cell) for cell in below}
    return sum(
        is_number(cell)
        or resembles_number(cell)
        or (bool(_DIGITS.search(cell)) and _DIGITS.sub("0", cell) in shapes)
        for cell in cells
    )


def is_number(cell: str) -> bool:
    return plain_number(cell.replace(",", ".")) is not None


def table_from_rows(source: Source, rows: Iterable[Row], unit: str) -> Table:
    rows = filled(rows)
    head = list(islice(rows, HEAD_ROWS))
    at = find_header(head)
    if at is None:
        raise source.error(
            "no single row of column names was found above rows of numbers, so this is not a "
            "table of draws. Put the names in the first row, with a column named chain."
        )
    line, header = head[at]
    if head[at + 1 :] and all(len(cells) == len(header) + 1 for _, cells in head[at + 1 :]):
        # R's write.table leaves the row names out of the header; other writers end in a separator.
        header = ["", *header] if head[at + 1][1][-1].strip() else [*header, ""]
    first_row = head[at + 1][1] if head[at + 1 :] else []
    body = _Body(source, columns.layout_of(source, header, first_row), unit)
    table = body.read(chain(head[at + 1 :], rows))
    notes = (f"The text above the header on {unit} {line} was not used.",) if at else ()
    return Table(source, body.layout, *table, unit, notes)


class _Block:
    """Rows laid end to end. A list kept for each would keep the garbage collector busy."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self.lines: list[int] = []
        self.widths: list[int] = []
        self.cells: list[str] = []
        for line, row in rows:
            self.lines.append(line)
            self.widths.append(len(row))
            self.cells += row


@dataclass
class _Body:
    """Reads the rows below the header in blocks, so that their text is never all in memory."""

    source: Source
    layout: columns.Layout
    unit: str
    first_comma: str = ""  # the place of the first number with a comma
    comma_is_decimal: bool = False
    has_point: bool = False

    def read(
        self, rows: Iterator[Row]
    ) -> tuple[NDArray[np.float64], dict[int, NDArray[np.object_]], NDArray[np.intp]]:
        layout, width = self.layout, len(self.layout.header)
        numbers = [np.empty((0, len(layout.numbers)))]
        labels = [np.empty((0, len(layout.labels)), dtype=object)]
        lines, count = [np.empty(0, dtype=np.intp)], 0
        while (block := _Block(islice(rows, _BLOCK_CELLS // width + 1))).lines:
            count += len(block.lines)
            self.source.check_size(count, width)
            check_widths(self.source, block.widths, width, block.lines, self.unit)
            cells = np.fromiter(block.cells, object, len(block.cells)).reshape(-1, width)
            numbers.append(self._numbers(cells[:, layout.numbers], block.lines))
            labels.append(cells[:, list(layout.labels)])
            lines.append(np.array(block.lines, dtype=np.intp))
        self._check_decimal_mark()
        texts = dict(zip(layout.labels, np.concatenate(labels).T, strict=True))
        return np.concatenate(numbers), texts, np.concatenate(lines)

    def _numbers(self, cells: NDArray[np.object_], lines: Sequence[int]) -> NDArray[np.float64]:
        def place_of(cell: int) -> str:
            row, column = divmod(cell, cells.shape[1])
            return f"{self.unit} {lines[row]}, column {self.layout.number_names[column]}"

        flat = cells.ravel().tolist()
        text = _JOINER.join(flat)
        if text.count(_JOINER) >= len(flat):
            text = _JOINER.join(cell.replace(_JOINER, "?") for cell in flat)
        self.has_point = self.has_point or bool(_DECIMAL_POINT.search(text))
        if "," in text:
            self.first_comma = self.first_comma or place_of(text.count(_JOINER, 0, text.find(",")))
            self.comma_is_decimal = self.comma_is_decimal or bool(_DECIMAL_COMMA.search(text))
            text = text.replace(",", ".")
        return parse_cells(self.source, text, len(flat), place_of, _JOINER).reshape(cells.shape)

    def _check_decimal_mark(self) -> None:
        if self.first_comma and (self.has_point or not self.comma_is_decimal):
            raise self.source.error(
                "the comma could be a decimal mark or a thousands separator. Export the draws "
                "with one decimal mark throughout, and no thousands separator.",
                self.first_comma,
            )
