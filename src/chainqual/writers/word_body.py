"""The document's HTML as WordprocessingML. Within a property list, Word minds the order.

python-docx's paragraph and cell objects would take longer than all the rest of a report.
"""

from collections.abc import Iterator, Sequence
from itertools import count

from lxml.html import HtmlElement
from markupsafe import escape

from chainqual.writers.document import Document
from chainqual.writers.flow import Cell, Flow, Marks, Row, twips
from chainqual.writers.page import TEXT_WIDTH
from chainqual.writers.templating import fill_layout

_STYLES = {
    "h1": "Heading1",
    "h2": "Heading2",
    "h3": "Heading3",
    "caption": "Caption",
    "body": "BodyText",
    "figure": "Figure",
    "gap": "Gap",
    "title": "Title",
    "subtitle": "Subtitle",
    "headline": "Verdict",
    "note": "Note",
    "formula": "Formula",
    "contents-heading": "TOCHeading",
    "level-1": "TOC1",
    "level-2": "TOC2",
    "exhibit": "TableofFigures",
}
_MARKS = {
    # LibreOffice ignores a character style's font inside a styled table.
    "code": '<w:rStyle w:val="InlineCode"/><w:rFonts w:ascii="Courier New" w:hAnsi="Courier New"/>',
    "strong": "<w:b/>",
    "em": "<w:i/>",
    "a": '<w:color w:val="0000C8"/>',
    "sub": '<w:vertAlign w:val="subscript"/>',
    "sup": '<w:vertAlign w:val="superscript"/>',
}
_KEEP = "<w:keepNext/>"
_NEW_PAGE = "<w:pageBreakBefore/>"
_RULE = '<w:tcBorders><w:bottom w:val="single" w:sz="4" w:color="000000"/></w:tcBorders>'


class WordBody(Flow):
    """`lists` comes to hold the tag of each list, which Word numbers from 1."""

    styles, tab, line_break = _STYLES, "<w:r><w:tab/></w:r>", "<w:r><w:br/></w:r>"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.lists: list[str] = []
        self._ids = count(1)

    def paragraph(self, style: str, content: str, keep: bool, new_page: bool = False) -> str:
        return _paragraph(_STYLES[style], content, _KEEP * keep + _NEW_PAGE * new_page)

    def items(self, element: HtmlElement, depth: int) -> Iterator[str]:
        self.lists.append(element.tag)
        number = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{len(self.lists)}"/></w:numPr>'
        style = "ListBullet" if element.tag == "ul" else "ListNumber"
        for item in element:
            yield _paragraph(style, self.line(item), number)
            yield self.blocks(item.iterchildren("ul", "ol"), depth + 1)

    def panel(self, aside: HtmlElement) -> str:
        cell = f"<w:tr><w:tc>{self.blocks(aside)}</w:tc></w:tr>"
        return _grid(f"Verdict-{aside.get('class')}", [TEXT_WIDTH], cell)

    def table(self, rows: list[Row], widths: list[float], facts: bool) -> str:
        return _grid("Facts" if facts else "Ruled", widths, "".join(_row(r, widths) for r in rows))

    def run(self, text: str, marks: Marks) -> str:
        return _marked(f'<w:t xml:space="preserve">{escape(text)}</w:t>', marks) if text else ""

    def field(self, instruction: str, shown: str, marks: Marks) -> str:
        begin, separate, end = (
            _marked(f'<w:fldChar w:fldCharType="{part}"/>', marks)
            for part in ("begin", "separate", "end")
        )
        code = _marked(f'<w:instrText xml:space="preserve"> {instruction} </w:instrText>', marks)
        return begin + code + separate + self.run(shown, marks) + end

    def link(self, target: str, content: str) -> str:
        return f'<w:hyperlink w:anchor="{target}">{content}</w:hyperlink>'

    def bookmark(self, name: str, content: str) -> str:
        mark = f'w:id="{next(self._ids)}"'
        return f'<w:bookmarkStart {mark} w:name="{name}"/>{content}<w:bookmarkEnd {mark}/>'

    def picture(self, place: int, alt: str) -> str:
        values = {"id": next(self._ids), "image": f"image{place + 1}", "alt": alt}
        return fill_layout("word/picture.xml", picture=self.document.pictures[place], **values)


def _row(row: Row, widths: list[float]) -> str:
    properties = '<w:trHeight w:val="560"/>' * row.signed + "<w:tblHeader/>" * row.heading
    cells = "".join(_cell(cell, row, sum(widths[at] for at in cell.columns)) for cell in row.cells)
    return f"<w:tr><w:trPr><w:cantSplit/>{properties}</w:trPr>{cells}</w:tr>"


def _cell(cell: Cell, row: Row, width: float) -> str:
    frame = f'<w:tcW w:w="{twips(width)}" w:type="dxa"/>'
    frame += f'<w:gridSpan w:val="{len(cell.columns)}"/>' * (len(cell.columns) > 1)
    frame += _RULE * cell.underlined + '<w:vAlign w:val="bottom"/>' * (row.heading or row.signed)
    layout = _KEEP * row.keep + f'<w:ind w:right="{twips(cell.indent)}"/>' * (cell.indent > 0)
    layout += f'<w:jc w:val="{cell.alignment}"/>' * (cell.alignment != "left")
    text = _paragraph("TableHeading" if cell.bold else "TableText", cell.content, layout)
    return f"<w:tc><w:tcPr>{frame}</w:tcPr>{text}</w:tc>"


def _paragraph(style: str, content: str, properties: str) -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{content}</w:p>'


def _marked(content: str, marks: Marks) -> str:
    properties = "".join(xml for tag, xml in _MARKS.items() if tag in marks)
    return f"<w:r><w:rPr>{properties}</w:rPr>{content}</w:r>"


def _grid(style: str, widths: Sequence[float], rows: str) -> str:
    size = f'<w:tblW w:w="{twips(TEXT_WIDTH)}" w:type="dxa"/><w:tblLayout w:type="fixed"/>'
    columns = "".join(f'<w:gridCol w:w="{twips(width)}"/>' for width in widths)
    properties = f'<w:tblPr><w:tblStyle w:val="{style}"/>{size}</w:tblPr>'
    return f"<w:tbl>{properties}<w:tblGrid>{columns}</w:tblGrid>{rows}</w:tbl>"
