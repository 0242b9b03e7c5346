"""The walk through a document for Word and RTF, which break the pages themselves."""

import re
from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from lxml.html import HtmlElement

from chainqual.writers.document import Document
from chainqual.writers.structure import has_class
from chainqual.writers.tables import cells_of

Marks = frozenset[str]  # the tags that a text stands in

PLAIN: Marks = frozenset()
_EXHIBIT_NUMBER = re.compile(r"((Table|Figure) .*?)(\d+)\.")


def twips(points: float | str) -> int:
    """Their unit of length, a twentieth of a point."""
    return round(20 * float(points))


class Cell(NamedTuple):
    content: str
    columns: range
    bold: bool
    alignment: str  # left, center or right
    indent: float  # from the right
    underlined: bool


class Row(NamedTuple):
    cells: list[Cell]
    heading: bool
    signed: bool  # so it needs the room for a signature
    keep: bool  # with the next


class Flow(ABC):
    """A format spells each part. Unless `linked`, numbers and references are plain text."""

    styles: Container[str]  # of paragraphs: tags, classes, and body, figure and gap
    tab: str
    line_break: str

    def __init__(self, document: Document, linked: bool = True) -> None:
        self.document, self.linked = document, linked

    @abstractmethod
    def paragraph(self, style: str, content: str, keep: bool, new_page: bool = False) -> str: ...
    @abstractmethod
    def items(self, element: HtmlElement, depth: int) -> Iterable[str]: ...
    @abstractmethod
    def panel(self, aside: HtmlElement) -> str: ...
    @abstractmethod
    def table(self, rows: list[Row], widths: list[float], facts: bool) -> str: ...
    @abstractmethod
    def run(self, text: str, marks: Marks) -> str: ...
    @abstractmethod
    def field(self, instruction: str, shown: str, marks: Marks) -> str: ...
    @abstractmethod
    def link(self, target: str, content: str) -> str: ...
    @abstractmethod
    def bookmark(self, name: str, content: str) -> str: ...
    @abstractmethod
    def picture(self, place: int, alt: str) -> str: ...

    def blocks(self, parent: Iterable[HtmlElement], depth: int = 0) -> str:
        return "".join(self._block(element, depth) for element in parent)

    def exhibit(self, element: HtmlElement) -> str:
        """A table or a figure, without its caption."""
        if element.tag == "figure":
            return self.paragraph("figure", self._inline(element[0], PLAIN), keep=False)
        widths = [float(column.get("data-width")) for column in element.iter("col")]
        rows = [self._row(row, has_class(element, "approval")) for row in element.iter("tr")]
        return self.table(rows, widths, has_class(element, "facts"))

    def line(self, element: HtmlElement, marks: Marks = PLAIN) -> str:
        return self.continued(element.text, element, marks)

    def continued(self, text: str | None, rest: Iterable[HtmlElement], marks: Marks = PLAIN) -> str:
        """A text, and the elements that follow it in its line."""
        first = self.run(text, marks) if text else ""
        return first + "".join(
            self._inline(each, marks | {each.tag}) + self.continued(each.tail, (), marks)
            for each in rest
        )

    def _block(self, element: HtmlElement, depth: int) -> str:
        match element.tag:
            case "ul" | "ol":
                return "".join(self.items(element, depth))
            case "table":
                above = self.blocks(element.findall("caption")) or self.paragraph("gap", "", True)
                below = self.paragraph("gap", "", _leads_on(element))
                return above + self.exhibit(element) + below * (not _has_note(element))
            case "figure":
                return self.exhibit(element) + self.blocks(element[1:])
            case "aside":
                gap = self.paragraph("gap", "", keep=False)
                return gap + self.panel(element) + gap
            case "nav":
                return self.blocks(element)
        names = (element.tag.removeprefix("fig"), *element.classes)
        style = next((name for name in names if name in self.styles), "body")
        content = self.line(element)
        if has_class(element, "entry"):
            content += self.tab + self.field(
                rf"PAGEREF {_target(element[0])} \h", "", PLAIN | {"a"}
            )
        content = self._as_target(element, content)
        return self.paragraph(style, content, _stays_with_next(element), _starts_page(element))

    def _row(self, row: HtmlElement, of_approval: bool) -> Row:
        heading, last = row.getparent().tag == "thead", row.getnext() is None

        def cells() -> Iterator[Cell]:
            for cell, columns in cells_of(row):
                spans = heading and len(columns) > 1
                side = "center" if spans else "right" if has_class(cell, "num") else "left"
                underlined = last or spans if heading else of_approval and not last
                indent = float(cell.get("data-indent", 0))
                yield Cell(self.line(cell), columns, cell.tag == "th", side, indent, underlined)

        return Row(list(cells()), heading, of_approval and not heading, _stays_with_next(row))

    def _inline(self, element: HtmlElement, marks: Marks) -> str:
        match element.tag:
            case "br":
                return self.line_break
            case "img":
                return self.picture(int(element.get("data-picture")), element.get("alt"))
            case "ul" | "ol":
                return ""
            case "span" if self.linked and has_class(element, "number"):
                return self._number(element)
            case "a" if not self.linked:
                return self.line(element, marks - {"a"})
            case "a" if has_class(element, "exhibit-reference"):
                return self.field(rf"REF {_target(element)} \h \* MERGEFORMAT", element.text, marks)
            case "a":
                return self.link(_target(element), self.line(element, marks))
        return self.line(element, marks)

    def _number(self, label: HtmlElement) -> str:
        """A caption's number is a field, so that Word renumbers it inside a larger document."""
        if (parts := _EXHIBIT_NUMBER.fullmatch(label.text)) is None:
            return self.run(f"{label.text} ", PLAIN)
        bold = PLAIN | {"strong"}
        number = self.run(parts[1], bold) + self.field(rf"SEQ {parts[2]} \* ARABIC", parts[3], bold)
        return self._as_target(label.getparent().getparent(), number) + self.run(".", bold)

    def _as_target(self, element: HtmlElement, content: str) -> str:
        name = element.get("data-target")
        return self.bookmark(name, content) if name and self.linked else content


def _target(link: HtmlElement) -> str:
    return str(link.get("href")).removeprefix("#")


def _starts_page(element: HtmlElement) -> bool:
    opens_parent = element.getprevious() is None and has_class(element.getparent(), "new-page")
    return opens_parent or has_class(element, "new-page")


def _stays_with_next(element: HtmlElement) -> bool:
    """Of a paragraph or a table's row."""
    if element.tag == "caption" or has_class(element, "keep") or element.getparent().tag == "thead":
        return True
    ends_exhibit = element.tag in ("figcaption", "tr") and element.getnext() is None
    return ends_exhibit and _leads_on(next(element.iterancestors("figure", "table")))


def _leads_on(exhibit: HtmlElement) -> bool:
    """Whether a table or figure must share its page with what follows."""
    return has_class(exhibit, "keep") or _has_note(exhibit)


def _has_note(exhibit: HtmlElement) -> bool:
    return (following := exhibit.getnext()) is not None and has_class(following, "note")
