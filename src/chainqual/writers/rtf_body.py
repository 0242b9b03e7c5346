"""The document's HTML as RTF. Lengths are in twips, and sizes of type in half points."""

import re
import struct
from collections.abc import Iterator
from itertools import accumulate

from lxml.html import HtmlElement

from chainqual.writers.flow import Cell, Flow, Marks, Row, twips
from chainqual.writers.page import TEXT_WIDTH
from chainqual.writers.tables import CELL_PADDING

_FONTS = r"{\fonttbl{\f0\froman\fcharset0 Times New Roman;}{\f1\fmodern\fcharset0 Courier New;}}"
_COLOURS = r"{\colortbl;\red0\green0\blue200;}"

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
_SHEET = r"{\stylesheet" + "".join(f"{{{_FORMATS[k]} {_STYLES[k][0]};}}" for k in _STYLES) + "}"
TABLES = f"{_FONTS}\n{_COLOURS}\n{_SHEET}"

_MARKS = {"strong": "b", "em": "i", "code": "f1", "sub": "sub", "sup": "super", "a": "cf1"}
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


class RtfBody(Flow):
    styles, tab, line_break = _STYLES, r"\tab ", r"\line "
    _inset = ""  # of the paragraphs in a panel

    def paragraph(self, style: str, content: str, keep: bool, new_page: bool = False) -> str:
        return paragraph(style, content, self._inset + _KEEP * keep + r"\pagebb" * new_page)

    def items(self, element: HtmlElement, depth: int) -> Iterator[str]:
        indent = rf"{self._inset}\sa60\fi-300\li{400 * (depth + 1)}\tx{400 * (depth + 1)}"
        for number, item in enumerate(element, 1):
            marker = f"{number}." if element.tag == "ol" else escaped("•")
            yield paragraph("body", marker + self.tab + self.line(item), indent)
            yield self.blocks(item.iterchildren("ul", "ol"), depth + 1)

    def panel(self, aside: HtmlElement) -> str:
        frame = "".join(rf"\clbrdr{side}{_FRAMES[aside.get('class')]}" for side in "tlbr")
        self._inset = r"\intbl\li170\ri170"
        content = self.blocks(aside).removesuffix("\\par\n")
        self._inset = ""
        return rf"{_ROW_START}{frame}\cellx{twips(TEXT_WIDTH)}{content}\cell\row" + "\n"

    def table(self, rows: list[Row], widths: list[float], facts: bool) -> str:
        edges, rule = list(accumulate(widths)), _LIGHT if facts else _HEAVY
        top, bottom = rf"\clbrdrt{rule}", rf"\clbrdrb{rule}"
        return "".join(_row(r, edges, top * (r is rows[0]), bottom * (r is rows[-1])) for r in rows)

    def run(self, text: str, marks: Marks) -> str:
        groups = [f"{{\\{word} " for tag, word in _MARKS.items() if tag in marks and text]
        return "".join(groups) + escaped(text) + "}" * len(groups)

    def field(self, instruction: str, shown: str, marks: Marks) -> str:
        return field(instruction, self.run(shown, marks))

    def link(self, target: str, content: str) -> str:
        return field(rf'HYPERLINK \l "{target}"', content)

    def bookmark(self, name: str, content: str) -> str:
        return rf"{{\*\bkmkstart {name}}}{content}{{\*\bkmkend {name}}}"

    def picture(self, place: int, alt: str) -> str:
        drawing, png = self.document.drawings[place], self.document.pngs[place]
        across, down = struct.unpack_from(">II", png, 16)  # in the PNG's header
        size = rf"\picw{across}\pich{down}"
        size += rf"\picwgoal{twips(drawing.width)}\pichgoal{twips(drawing.height)}"
        described = rf"{{\*\picprop{{\sp{{\sn wzDescription}}{{\sv {escaped(alt)}}}}}}}"
        lines = png.hex("\n", -64)
        return f"{{\\pict{described}\\pngblip{size}\n{lines}}}"


def _row(row: Row, edges: list[float], top: str, bottom: str) -> str:
    layout = _ROW_START + r"\trkeep" + r"\trhdr" * row.heading + r"\trrh560" * row.signed
    for cell in row.cells:
        layout += r"\clvertalb" * (row.heading or row.signed) + top
        layout += bottom or rf"\clbrdrb{_LIGHT}" * cell.underlined
        layout += rf"\cellx{twips(edges[cell.columns[-1]])}"
    return f"{layout}\n{''.join(_cell(cell, row.keep) for cell in row.cells)}\\row\n"


def _cell(cell: Cell, keep: bool) -> str:
    layout = rf"\intbl{_KEEP * keep}\ri{twips(cell.indent)}\q{cell.alignment[0]}"
    return paragraph("cell", cell.content, layout + r"\b" * cell.bold, r"\cell")
