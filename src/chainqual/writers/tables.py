"""Column widths and decimal alignment, worked out once for the PDF and for Word.

WeasyPrint's automatic layout is slow, and lets one long name push a table off the page.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import ceil

from lxml.html import HtmlElement
from lxml.html import builder as E

from chainqual.writers.fonts import Face, text_width
from chainqual.writers.page import TEXT_WIDTH
from chainqual.writers.structure import has_class

TABLE_SIZE = 9.5
CELL_PADDING = 3.5

_SLACK = 2 * CELL_PADDING + 1
_LONG_WORD = 110  # wider than any number, so that only names are ever broken
_SHORT_LINE = 130
_KEY_WIDTH = 0.32 * TEXT_WIDTH
_ROWS_KEPT_TOGETHER = 10
_ROWS_KEPT_WHOLE = 26  # in a table of the class "whole"
_LINE_HEIGHT, _ROW_PADDING = 12, 5
_HEIGHT_KEPT = 520  # of a page of about 670, which leaves room for a caption, headings and a note
_FACES: dict[str, Face] = {"code": "code", "strong": "bold", "em": "italic"}
_NUMBER = re.compile(r"([−+-]?[\d,]+)((?:\.\d+)?(?:e[−-]?\d+|%)?)")


_Measured = dict[HtmlElement, tuple[list[float], list[float]]]  # see `_widths`


@dataclass
class _Column:
    numeric: bool = False
    word: float = 0
    body_line: float = 0
    line: float = 0
    heads: list[HtmlElement] = field(default_factory=list)
    cells: list[HtmlElement] = field(default_factory=list)

    def add(self, cell: HtmlElement, words: list[float], lines: list[float]) -> None:
        self.word = max(self.word, max(words) + _SLACK)
        self.line = max(self.line, max(lines) + _SLACK)
        if cell.getparent().getparent().tag == "thead":
            self.numeric |= has_class(cell, "num")
            self.heads.append(cell)
        else:
            self.body_line = max(self.body_line, max(lines) + _SLACK)
            self.cells.append(cell)


def lay_out_table(table: HtmlElement) -> None:
    """Give the table a <colgroup>, and mark its cells with their alignment."""
    measured = {cell: _widths(cell) for cell in table.iter("th", "td")}
    columns = _columns(table, measured)
    if not columns:
        raise ValueError("a table needs a row")
    facts = has_class(table, "facts")
    widths = [_KEY_WIDTH, TEXT_WIDTH - _KEY_WIDTH] if facts else _share_width(columns)
    for column, width in zip(columns, widths, strict=True):
        if column.numeric:
            _align_numbers(column, width)
    group = E.COLGROUP(*(E.COL({"data-width": f"{width:.2f}"}) for width in widths))
    table.insert(len(table.findall("caption")), group)
    _keep_rows(table, [_height(row, widths, measured) for row in table.findall("tbody/tr")])


def _keep_rows(table: HtmlElement, heights: list[float]) -> None:
    """Mark each row that stays with the next. WeasyPrint fails if they then overfill a page."""
    rows = table.findall("tbody/tr")
    most = _ROWS_KEPT_WHOLE if has_class(table, "whole") else _ROWS_KEPT_TOGETHER
    in_one_piece = len(rows) <= most and sum(heights) <= _HEIGHT_KEPT
    together = 0.0
    for at, row in enumerate(rows[:-1]):
        wanted = in_one_piece or at in (0, len(rows) - 2) or (len(row) == 1 and row[0].tag == "th")
        together += heights[at]
        if wanted and together + heights[at + 1] <= _HEIGHT_KEPT:
            row.classes.add("keep")
        else:
            together = 0


def _height(row: HtmlElement, widths: list[float], measured: _Measured) -> float:
    """An estimate that errs high, since wrapping leaves the ends of lines empty."""
    lines = 1
    for cell, places in cells_of(row):
        room = max(sum(widths[at] for at in places) - 2 * CELL_PADDING, TABLE_SIZE)
        shares = (width / room for width in measured[cell][1])
        lines = max(lines, sum(1 if share <= 1 else ceil(1.2 * share) for share in shares))
    return lines * _LINE_HEIGHT + _ROW_PADDING


def cells_of(row: HtmlElement) -> Iterator[tuple[HtmlElement, range]]:
    """Each with the columns that it spans."""
    places = range(0)
    for cell in row:
        places = range(places.stop, places.stop + int(cell.get("colspan", 1)))
        yield cell, places


def _columns(table: HtmlElement, measured: _Measured) -> list[_Column]:
    columns: list[_Column] = []
    for cell, places in (each for row in table.iter("tr") for each in cells_of(row)):
        columns += [_Column() for _ in range(places.stop - len(columns))]
        if len(places) == 1:
            columns[places[0]].add(cell, *measured[cell])
    return columns


def _widths(cell: HtmlElement) -> tuple[list[float], list[float]]:
    """Of each word, and of each line before it is wrapped."""
    words, lines = [0.0], [0.0]
    for text, face in _runs(cell, "bold" if cell.tag == "th" else "regular"):
        if text == "\n":
            words.append(0)
            lines.append(0)
            continue
        first, *others = (text_width(word, TABLE_SIZE, face) for word in text.split(" "))
        words[-1] += first
        words += others
        lines[-1] += text_width(text, TABLE_SIZE, face)
    return words, lines


def _runs(element: HtmlElement, face: Face) -> Iterator[tuple[str, Face]]:
    if element.tag == "br":
        yield "\n", face
    if element.text:
        yield element.text, face
    for child in element:
        yield from _runs(child, _FACES.get(child.tag, face))
        if child.tail:
            yield child.tail, face


def _share_width(columns: list[_Column]) -> list[float]:
    """Meet the columns' needs in order of urgency, as far as the page allows."""
    widths = [0.0] * len(columns)
    for wanted in (
        [min(column.word, _LONG_WORD) for column in columns],
        [min(column.body_line, _SHORT_LINE) for column in columns],
        [min(column.word, 2 * _LONG_WORD) for column in columns],
    ):
        widths = _smallest_first(widths, wanted)
    lacking = [max(column.line - width, 0) for column, width in zip(columns, widths, strict=True)]
    share = min((TEXT_WIDTH - sum(widths)) / (sum(lacking) or 1), 1)
    widths = [width + share * lack for width, lack in zip(widths, lacking, strict=True)]
    spare = (TEXT_WIDTH - sum(widths)) / len(widths)
    return [width + spare for width in widths]


def _smallest_first(widths: list[float], wanted: list[float]) -> list[float]:
    widths = list(widths)
    order = sorted(range(len(widths)), key=lambda index: wanted[index] - widths[index])
    for served, index in enumerate(order):
        fair = (TEXT_WIDTH - sum(widths)) / (len(order) - served)
        widths[index] += max(min(wanted[index] - widths[index], fair), 0)
    return widths


def _align_numbers(column: _Column, width: float) -> None:
    """Align on the right, and on the decimal point too where the column has room for that.

    Half of any spare width goes to the right, to part the numbers from the next column's text.
    """
    parts = _split_at_point(column.cells)
    whole, fraction = (max((part[side] for part in parts.values()), default=0) for side in (0, 1))
    if whole + fraction + _SLACK > width:
        parts, whole, fraction = {}, 0, 0
    margin = max(width - max(column.line, whole + fraction + _SLACK), 0) / 2
    for cell in column.heads + column.cells:
        cell.classes.add("num")
        indent = margin + (fraction - parts[cell][1] if cell in parts else 0)
        if indent > 0.1:
            cell.set("data-indent", f"{indent:.1f}")


def _split_at_point(cells: list[HtmlElement]) -> dict[HtmlElement, list[float]]:
    """The widths before and from the decimal point, of each cell that is one number."""
    numbers = {cell: _NUMBER.fullmatch(cell.text_content()) for cell in cells}
    return {
        cell: [text_width(part, TABLE_SIZE) for part in number.groups("")]
        for cell, number in numbers.items()
        if number
    }
