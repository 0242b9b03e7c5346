"""The document's HTML as RTF. Lengths are in twips, and sizes of type in half points."""

import re
import struct
from collections.abc import Iterable, Iterator
from itertools import accumulate

from lxml.html import HtmlElement

from chainqual.writers.document import Document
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
from chainqual.writers.tables import CELL_PADDING

FONTS = r"{\fonttbl{\f0\froman\fcharset0 Times New Roman;}{\f1\fmodern\fcharset0 Courier New;}}"
COLOURS = r"{\colortbl;\red0\green0\blue200;}"

_LEADER = rf"\tqr\tldot\tx{twips(TEXT_WIDTH)}"
# By tag or class: Word's name for the style, and its format, which each paragraph must repeat.
_STYLES = {
    "body": ("Normal", r"\sa140\fs24"),
    "h1": ("heading 1", r"\sb440\sa160\keepn\outlinelevel0\b\fs30"),
    "h2": ("heading 2", r"\sb320\sa120\keepn\outlinelevel1\b\fs26"),
    "h3": ("heading 3", r"\sb240\sa80\keepn\outlinelevel2\b\fs24"),
    "title": ("Title", r"\sb80\sa120\b\fs44"),
    "subtitle": ("Subtitle", r"\sa80\fs26"),
    "headline": ("Verdict", r"\sb120\sa120\b\fs30"),
    "caption": ("caption", r"\sb120\sa80\fs20"),
    "note": ("Note", r"\sb80\sa120\fs20"),
    "formula": ("Formula", r"\qc\sb80\sa160\fs24"),
    "figure": ("Figure", r"\qc\sb120\keepn\fs24"),
    "cell": ("Table Text", r"\sb40\sa40\fs19"),
    "gap": ("Gap", r"\fs12"),
    "contents-heading": ("TOC Heading", r"\sb240\sa80\keepn\b\fs26"),
    "level-1": ("toc 1", rf"\sb40{_LEADER}\fs20"),
    "level-2": ("toc 2", rf"\li400{_LEADER}\fs20"),
    "exhibit": ("table of figures", rf"\sa30{_LEADER}\fs20"),
    "header": ("header", r"\brdrb\brdrs\brdrw8\brsp40\fs18"),
    "footer": ("footer", r"\fs18"),
}
_FORMATS = {key: rf"\s{n}{form}" for n, (key, (_, form)) in enumerate(_STYLES.items())}
STYLESHEET = r"{\stylesheet" + "".join(f"{{{_FORMATS[k]} {_STYLES[k][0]};}}" for k in _STYLES) + "}"

_MARKS = {"strong": r"\b", "em": r"\i", "code": r"\f1", "sub": r"\sub", "sup": r"\super"}
_FRAMES = {"good": r"\brdrs\brdrw15", "bad": r"\brdrs\brdrw45", "open": r"\brdrdash\brdrw30"}
_HEAVY, _LIGHT = r"\brdrs\brdrw18", r"\brdrs\brdrw9"
_PADDING = twips(CELL_PADDING)
_ROW_START = rf"\trowd\trgaph{_PADDING}\trpaddl{_PADDING}\trpaddfl3\trpaddr{_PADDING}\trpaddfr3"
_KEEP = r"\keepn"
_NOT_PLAIN = re.compile(r"[\\{}]|[^ -~]")


def escaped(text: str | None) -> str:
    """Text that stays text, in ASCII."""
    return _NOT_PLAIN.sub(lambda match: _character(match[0]), text or "")


def _character(character: str) -> str:
    if character in "\\{}":
        return f"\\{character}"
    # RTF counts in signed units of UTF-16, each followed by a stand-in for older readers.
    units = struct.iter_unpack(">h", character.encode("utf-16-be"))
    return "".join(rf"\u{unit}\'3f" for (unit,) in units)


def paragraph(style: str, content: str = "", properties: str = "", end: str = r"\par") -> str:
    return f"\\pard\\plain\\f0{_FORMATS[style]}{properties} {content}{end}\n"


def field(instruction: str, shown: str) -> str:
    return rf"{{\field{{\*\fldinst {escaped(instruction)}}}{{\fldrslt {shown}}}}}"


class RtfBody:
    """Converts blocks. Unless `linked`, numbers and references are plain text."""

    def __init__(self, document: Document, linked: bool = True) -> None:
        self._document, self._linked = document, linked

    def blocks(self, parent: HtmlElement) -> str:
        return "".join(map(self.block, parent))

    def block(self, element: HtmlElement) -> str:
        match element.tag:
            case "ul" | "ol":
                return "".join(self._list(element))
            case "table":
                caption = element.find("caption")
                above = paragraph("gap", "", _KEEP) if caption is None else self._text(caption)
                below = paragraph("gap", "", _KEEP * leads_on(element))
                return above + self.grid(element) + below * (not followed_by_note(element))
            case "figure":
                return self.figure(element) + self._text(element[1])
            case "aside":
                return paragraph("gap") + self._panel(element) + paragraph("gap")
            case "nav":
                return self.blocks(element)
        return self._text(element)

    def figure(self, figure: HtmlElement) -> str:
        return paragraph("figure", self._picture(figure[0]))

    def grid(self, table: HtmlElement) -> str:
        edges = list(accumulate(float(column.get("data-width")) for column in table.iter("col")))
        rows = list(table.iter("tr"))
        return "".join(
            self._row(row, table, edges, first=row is rows[0], last=row is rows[-1]) for row in rows
        )

    def title_and_legend(self, caption: HtmlElement) -> tuple[str, str]:
        """A caption in two parts, if a <strong> that follows its number is its title."""
        number, *rest = caption
        if not rest or rest[0].tag != "strong" or number.tail.strip():
            return self._line(caption), ""
        title = f"{escaped(number.text)} {self._line(rest[0])}"
        return title, escaped((rest[0].tail or "").lstrip()) + self._children(rest[1:])

    def _text(self, element: HtmlElement, properties: str = "") -> str:
        names = (element.tag.removeprefix("fig"), *element.get("class", "").split())
        style = next((name for name in names if name in _STYLES), "body")
        content = self._line(element)
        if has_class(element, "entry"):
            content += r"\tab " + field(rf"PAGEREF {element[0].get('href')[1:]} \h", "")
        properties += _KEEP * stays_with_next(element) + r"\pagebb" * starts_page(element)
        return paragraph(style, self._bookmark(element, content), properties)

    def _list(self, element: HtmlElement, depth: int = 1, properties: str = "") -> Iterator[str]:
        indent = rf"{properties}\sa60\fi-300\li{400 * depth}\tx{400 * depth}"
        for number, item in enumerate(element, 1):
            marker = f"{number}." if element.tag == "ol" else escaped("•")
            yield paragraph("body", rf"{marker}\tab {self._line(item)}", indent)
            for inner in item.iterchildren("ul", "ol"):
                yield from self._list(inner, depth + 1, properties)

    def _panel(self, aside: HtmlElement) -> str:
        inset = r"\intbl\li170\ri170"
        frame = "".join(rf"\clbrdr{side}{_FRAMES[aside.get('class')]}" for side in "tlbr")
        content = "".join(
            self._text(part, inset) if part.tag == "p" else "".join(self._list(part, 1, inset))
            for part in aside
        ).removesuffix("\\par\n")
        return rf"{_ROW_START}{frame}\cellx{twips(TEXT_WIDTH)}{content}\cell\row" + "\n"

    def _row(
        self, row: HtmlElement, table: HtmlElement, edges: list[float], first: bool, last: bool
    ) -> str:
        heading = row.getparent().tag == "thead"
        signed = has_class(table, "approval") and not heading
        rule = _LIGHT if has_class(table, "facts") else _HEAVY
        layout = _ROW_START + r"\trkeep" + r"\trhdr" * heading + r"\trrh560" * signed
        cells, column = [], -1
        for cell in row:
            span = int(cell.get("colspan", 1))
            column += span
            underlined = signed or (heading and (row.getnext() is None or span > 1))
            layout += r"\clvertalb" * (heading or signed) + rf"\clbrdrt{rule}" * first
            layout += rf"\clbrdrb{rule}" if last else rf"\clbrdrb{_LIGHT}" * underlined
            layout += rf"\cellx{twips(edges[column])}"
            cells.append(self._cell(cell, stays_with_next(row), centred=heading and span > 1))
        return f"{layout}\n{''.join(cells)}\\row\n"

    def _cell(self, cell: HtmlElement, keep: bool, centred: bool) -> str:
        properties = r"\intbl" + _KEEP * keep + rf"\ri{twips(cell.get('data-indent', 0))}"
        properties += r"\qc" if centred else r"\qr" if has_class(cell, "num") else r"\ql"
        return paragraph(
            "cell", self._line(cell), properties + r"\b" * (cell.tag == "th"), r"\cell"
        )

    def _line(self, element: HtmlElement) -> str:
        return escaped(element.text) + self._children(element)

    def _children(self, children: Iterable[HtmlElement]) -> str:
        return "".join(self._inline(child) + escaped(child.tail) for child in children)

    def _inline(self, element: HtmlElement) -> str:
        match element.tag:
            case "br":
                return r"\line "
            case "img":
                return self._picture(element)
            case "ul" | "ol":
                return ""
            case "span" if self._linked and has_class(element, "number"):
                return self._number(element)
            case "a" if self._linked:
                target, text = element.get("href")[1:], rf"{{\cf1 {self._line(element)}}}"
                if has_class(element, "exhibit-reference"):
                    return field(rf"REF {target} \h \* MERGEFORMAT", text)
                return field(rf'HYPERLINK \l "{target}"', text)
            case tag if tag in _MARKS:
                return f"{{{_MARKS[tag]} {self._line(element)}}}"
        return self._line(element)

    def _number(self, label: HtmlElement) -> str:
        """A caption's number is a field, so that Word renumbers it inside a larger document."""
        if (parts := EXHIBIT_NUMBER.fullmatch(label.text)) is None:
            return escaped(f"{label.text} ")
        number = escaped(parts[1]) + field(rf"SEQ {parts[2]} \* ARABIC", parts[3])
        return rf"{{\b {self._bookmark(label.getparent().getparent(), number)}.}}"

    def _bookmark(self, element: HtmlElement, content: str) -> str:
        if not self._linked or (name := element.get("data-target")) is None:
            return content
        return rf"{{\*\bkmkstart {name}}}{content}{{\*\bkmkend {name}}}"

    def _picture(self, image: HtmlElement) -> str:
        place = int(image.get("data-picture"))
        drawing, png = self._document.drawings[place], self._document.pngs[place]
        across, down = struct.unpack_from(">II", png, 16)  # in the PNG's header
        size = rf"\picw{across}\pich{down}"
        size += rf"\picwgoal{twips(drawing.width)}\pichgoal{twips(drawing.height)}"
        alt = rf"{{\*\picprop{{\sp{{\sn wzDescription}}{{\sv {escaped(image.get('alt'))}}}}}}}"
        lines = png.hex("\n", -64)
        return f"{{\\pict{alt}\\pngblip{size}\n{lines}}}"
