"""The document's HTML as WordprocessingML. Within a property list, Word minds the order.

python-docx's paragraph and cell objects would take longer than all the rest of a report.
"""

from collections.abc import Iterator, Sequence
from itertools import count

from lxml.html import HtmlElement
from markupsafe import escape

from chainqual.writers.drawing import Plot
from chainqual.writers.flow import (
    EXHIBIT_NUMBER,
    followed_by_note,
    leads_on,
    starts_page,
    stays_with_next,
    twips,
)
from chainqual.writers.page import TEXT_WIDTH
from chainqual.writers.structure import has_class
from chainqual.writers.templating import fill_layout

_STYLES = {
    "h1": "Heading1",
    "h2": "Heading2",
    "h3": "Heading3",
    "caption": "Caption",
    "figcaption": "Caption",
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

Marks = frozenset[str]


class WordBody:
    """Converts blocks. `lists` then holds the tag of each list, which Word numbers from 1."""

    def __init__(self, pictures: Sequence[tuple[str, Plot]]) -> None:
        self.lists: list[str] = []
        self._pictures = pictures
        self._ids = count(1)

    def blocks(self, parent: HtmlElement) -> str:
        return "".join(self._block(element) for element in parent)

    def _block(self, element: HtmlElement) -> str:
        match element.tag:
            case "ul" | "ol":
                return self._list(element, 0)
            case "table":
                return self._table(element)
            case "figure":
                picture = _paragraph("Figure", self._picture(element[0]))
                return picture + self._text_block(element[1])
            case "aside":
                cell = f"<w:tr><w:tc>{self.blocks(element)}</w:tc></w:tr>"
                style = f"Verdict-{element.get('class')}"
                return _paragraph("Gap") + _grid(style, [TEXT_WIDTH], cell) + _paragraph("Gap")
            case "nav":
                return self.blocks(element)
        return self._text_block(element)

    def _text_block(self, element: HtmlElement) -> str:
        names = (element.tag, *element.get("class", "").split())
        style = next((_STYLES[name] for name in names if name in _STYLES), "BodyText")
        content = self._line(element)
        if has_class(element, "entry"):
            number = _field(f"PAGEREF {element[0].get('href')[1:]} \\h", "", frozenset("a"))
            content += f"<w:r><w:tab/></w:r>{number}"
        if target := element.get("data-target"):
            content = self._bookmark(target, content)
        properties = _KEEP * stays_with_next(element) + _NEW_PAGE * starts_page(element)
        return _paragraph(style, content, properties)

    def _list(self, element: HtmlElement, depth: int) -> str:
        self.lists.append(element.tag)
        number = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{len(self.lists)}"/></w:numPr>'
        style = "ListBullet" if element.tag == "ul" else "ListNumber"
        parts = []
        for item in element:
            parts.append(_paragraph(style, self._line(item), number))
            parts += [self._list(inner, depth + 1) for inner in item.iterchildren("ul", "ol")]
        return "".join(parts)

    def _table(self, table: HtmlElement) -> str:
        caption = table.find("caption")
        widths = [float(column.get("data-width")) for column in table.iter("col")]
        rows = "".join(self._row(row, table, widths) for row in table.iter("tr"))
        return (
            (_paragraph("Gap", "", _KEEP) if caption is None else self._text_block(caption))
            + _grid("Facts" if has_class(table, "facts") else "Ruled", widths, rows)
            + ("" if followed_by_note(table) else _paragraph("Gap", "", _KEEP * leads_on(table)))
        )

    def _row(self, row: HtmlElement, table: HtmlElement, widths: list[float]) -> str:
        heading, last = row.getparent().tag == "thead", row.getnext() is None
        signed = has_class(table, "approval") and not heading
        cells, start = [], 0
        for cell in row:
            span = int(cell.get("colspan", 1))
            properties = f'<w:tcW w:w="{twips(sum(widths[start : start + span]))}" w:type="dxa"/>'
            properties += f'<w:gridSpan w:val="{span}"/>' * (span > 1)
            properties += _RULE * ((heading and (last or span > 1)) or (signed and not last))
            properties += '<w:vAlign w:val="bottom"/>' * (heading or signed)
            text = self._cell_text(cell, stays_with_next(row), centred=heading and span > 1)
            cells.append(f"<w:tc><w:tcPr>{properties}</w:tcPr>{text}</w:tc>")
            start += span
        properties = '<w:trHeight w:val="560"/>' * signed + "<w:tblHeader/>" * heading
        return f"<w:tr><w:trPr><w:cantSplit/>{properties}</w:trPr>{''.join(cells)}</w:tr>"

    def _cell_text(self, cell: HtmlElement, keep: bool, centred: bool) -> str:
        properties = _KEEP * keep
        if indent := cell.get("data-indent"):
            properties += f'<w:ind w:right="{twips(indent)}"/>'
        if centred or has_class(cell, "num"):
            properties += f'<w:jc w:val="{"center" if centred else "right"}"/>'
        style = "TableHeading" if cell.tag == "th" else "TableText"
        return _paragraph(style, self._line(cell), properties)

    def _line(self, element: HtmlElement) -> str:
        return "".join(self._runs(element, frozenset()))

    def _runs(self, element: HtmlElement, marks: Marks) -> Iterator[str]:
        yield _run(element.text, marks)
        for child in element:
            yield self._inline(child, marks | {child.tag})
            yield _run(child.tail, marks)

    def _inline(self, element: HtmlElement, marks: Marks) -> str:
        match element.tag:
            case "br":
                return "<w:r><w:br/></w:r>"
            case "img":
                return self._picture(element)
            case "ul" | "ol":
                return ""
            case "span" if has_class(element, "number"):
                return self._number(element)
            case "a" if has_class(element, "exhibit-reference"):
                target = element.get("href")[1:]
                return _field(f"REF {target} \\h \\* MERGEFORMAT", element.text, marks)
        runs = "".join(self._runs(element, marks))
        if element.tag == "a":
            return f'<w:hyperlink w:anchor="{element.get("href")[1:]}">{runs}</w:hyperlink>'
        return runs

    def _number(self, label: HtmlElement) -> str:
        """A caption's number is a field, so that Word renumbers it inside a larger document."""
        if (parts := EXHIBIT_NUMBER.fullmatch(label.text)) is None:
            return _run(f"{label.text} ", frozenset())
        bold = frozenset({"strong"})
        number = _run(parts[1], bold) + _field(f"SEQ {parts[2]} \\* ARABIC", parts[3], bold)
        exhibit = label.getparent().getparent()
        return self._bookmark(exhibit.get("data-target"), number) + _run(".", bold)

    def _bookmark(self, name: str, content: str) -> str:
        mark = f'w:id="{next(self._ids)}"'
        return f'<w:bookmarkStart {mark} w:name="{name}"/>{content}<w:bookmarkEnd {mark}/>'

    def _picture(self, image: HtmlElement) -> str:
        name, picture = self._pictures[int(image.get("data-picture"))]
        values = {"id": next(self._ids), "image": name, "alt": image.get("alt")}
        return fill_layout("word/picture.xml", picture=picture, **values)


def _paragraph(style: str, content: str = "", properties: str = "") -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{content}</w:p>'


def _run(text: str | None, marks: Marks) -> str:
    if not text:
        return ""
    return _marked(f'<w:t xml:space="preserve">{escape(text)}</w:t>', marks)


def _marked(content: str, marks: Marks) -> str:
    properties = "".join(xml for tag, xml in _MARKS.items() if tag in marks)
    return f"<w:r><w:rPr>{properties}</w:rPr>{content}</w:r>"


def _field(instruction: str, shown: str, marks: Marks) -> str:
    begin, separate, end = (
        _marked(f'<w:fldChar w:fldCharType="{part}"/>', marks)
        for part in ("begin", "separate", "end")
    )
    code = _marked(f'<w:instrText xml:space="preserve"> {instruction} </w:instrText>', marks)
    return begin + code + separate + _run(shown, marks) + end


def _grid(style: str, widths: Sequence[float], rows: str) -> str:
    size = f'<w:tblW w:w="{twips(TEXT_WIDTH)}" w:type="dxa"/><w:tblLayout w:type="fixed"/>'
    columns = "".join(f'<w:gridCol w:w="{twips(width)}"/>' for width in widths)
    properties = f'<w:tblPr><w:tblStyle w:val="{style}"/>{size}</w:tblPr>'
    return f"<w:tbl>{properties}<w:tblGrid>{columns}</w:tblGrid>{rows}</w:tbl>"
