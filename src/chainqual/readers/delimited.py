"""Tables as text: parted by commas, semicolons, tabs, bars or spaces."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from chainqual.draws import Draws
from chainqual.readers.rows import HEAD_ROWS, Row, table_from_rows
from chainqual.readers.source import Source
from chainqual.readers.table import read_table
from chainqual.readers.text import decode

# A comma comes late because it may be a decimal mark, and a space because it may be padding.
_SEPARATORS = "\t;|, "
_QUOTED_OR_INDEX = re.compile(r'"[^"]*"|\[[^\[\]]*\]')


def read_delimited(source: Source) -> Draws:
    rows = split_rows(source, decode(source))
    return read_table(table_from_rows(source, rows, "line"), "text table")


def split_rows(source: Source, text: str) -> Iterator[Row]:
    lines = text.split("\n")
    separator = _separator(lines)
    if separator == " ":
        lines = [line.strip() for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, cells
    except csv.Error:
        raise source.error(
            "a cell is far too long, or a quotation mark is never closed. Export the draws again.",
            f"line {reader.line_num}",
        ) from None
    if text.count('"', text.rfind("\n") + 1) % 2:
        raise source.error(
            "the file is cut off inside a quoted cell. Copy or export it again.",
            f"line {len(lines)}",
        )


def _separator(lines: Sequence[str]) -> str:
    """The separator of most of the first lines, so that a title has no say."""
    votes: Counter[str] = Counter()
    for line in islice(filter(str.strip, lines), 2 * HEAD_ROWS):
        bare = _QUOTED_OR_INDEX.sub("x", line[:2000].strip())
        votes[next((mark for mark in _SEPARATORS if mark in bare), ",")] += 1
    return max(_SEPARATORS, key=votes.__getitem__)
