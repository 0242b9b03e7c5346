"""Excel workbooks with one sheet of draws."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum

from chainqual.draws import Draws
from chainqual.formatting import listing
from chainqual.readers import columns
from chainqual.readers.rows import HEAD_ROWS, Row, filled, find_header, table_from_rows
from chainqual.readers.source import Source
from chainqual.readers.table import read_table


def read_workbook(source: Source) -> Draws:
    with source.parsed_as("an Excel workbook (.xlsx)"):
        with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
            source.check_unpacked(sum(member.file_size for member in archive.infolist()))
        with CalamineWorkbook.from_filelike(io.BytesIO(source.content)) as book:
            names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            sheet = _sheet_of_draws(source, [_load(source, book, name) for name in names])
        table = table_from_rows(source, _rows(sheet), "row")
    draws = read_table(table, "Excel workbook")
    others = [name for name in book.sheet_names if name != sheet.name]
    notes = [f"Other sheets were not used: {listing(others)}."] if others else []
    return replace(draws, notes=(*draws.notes, *notes))


def _load(source: Source, book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=False)
    except CalamineError as error:
        if "Cell limit" not in str(error):
            raise
        raise source.error(
            f"the sheet {name} spans too many cells. Delete any cell that lies far outside its "
            "table, or save the draws as CSV."
        ) from None


def _sheet_of_draws(source: Source, sheets: list[CalamineSheet]) -> CalamineSheet:
    if len(sheets) == 1:
        return sheets[0]
    headers = {sheet: header for sheet in sheets if (header := _header(sheet))}
    marked = [sheet for sheet, names in headers.items() if any(map(columns.is_structural, names))]
    candidates = marked or list(headers) or sheets[:1]
    if len(candidates) > 1:
        raise source.error(
            f"the sheets {listing([sheet.name for sheet in candidates])} could each hold draws. "
            "Put the draws on one sheet, with a column named chain, and remove the others."
        )
    return candidates[0]


def _header(sheet: CalamineSheet) -> list[str]:
    """The column names, if the sheet could be a table of draws."""
    head = list(islice(_rows(sheet), HEAD_ROWS))
    at = find_header(head)
    return [] if at is None or columns.is_summary(head[at][1]) else head[at][1]


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    """The cells as text, as far as the first rows reach unless a later one holds more."""
    if sheet.start is None:
        return
    every: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    rows = filled((number, list(map(_text, cells))) for number, cells in enumerate(every, 1))
    head = list(islice(rows, HEAD_ROWS))
    width = max((_reach(cells) for _, cells in head), default=0)
    for part in (head, rows):
        for number, cells in part:
            yield number, cells[: _reach(cells) if any(cells[width:]) else width]


def _text(cell: object) -> str:
    if type(cell) is float:
        return repr(cell).removesuffix(".0")
    return cell.value if isinstance(cell, CellError) else str(cell)


def _reach(cells: list[str]) -> int:
    return max(column for column, cell in enumerate(cells, 1) if cell)
