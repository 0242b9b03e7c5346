"""What is printed on each page of a PDF, read back with pdfminer. Lengths are in points."""

import io
import math
from dataclasses import dataclass, field
from typing import NamedTuple

from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdffont import PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import resolve1
from pdfminer.utils import apply_matrix_pt, get_bound

UNMAPPED = "\N{REPLACEMENT CHARACTER}"
# How far letters reach above and below the baseline, in ems.
_ASCENT, _DESCENT = 0.68, 0.2


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def overlap(self, other):
        """The lesser side of what two boxes share; negative if they are apart."""
        across = min(self.right, other.right) - max(self.left, other.left)
        return min(across, min(self.top, other.top) - max(self.bottom, other.bottom))


@dataclass(frozen=True)
class Run:
    """Text in one font, size and colour on one line."""

    text: str
    font: str
    size: float
    colour: tuple
    baseline: float
    box: Box


@dataclass
class PrintedPage:
    number: int
    width: float
    height: float
    runs: list = field(default_factory=list)
    shapes: list = field(default_factory=list)

    @property
    def text(self):
        """Every character in the order of printing, without spaces, as lines may end anywhere."""
        return squeezed("".join(run.text for run in self.runs))


def squeezed(text):
    return "".join(text.split())


def read_pages(content):
    """The pages of a PDF, given as bytes."""
    resources = PDFResourceManager()
    pages = []
    for number, source in enumerate(PDFPage.get_pages(io.BytesIO(content)), 1):
        pages.append(PrintedPage(number, *source.mediabox[2:]))
        _Interpreter(resources, _Reader(resources, pages[-1])).process_page(source)
    return pages


def _bounds(matrix, points):
    return Box(*get_bound(apply_matrix_pt(matrix, point) for point in points))


class _Interpreter(PDFPageInterpreter):
    def do_Do(self, name):
        """A drawing without text cannot paint outside its box, so its many points go unread."""
        form = resolve1(self.xobjmap[name.name])
        if "BBox" not in form or "Matrix" in form or "Font" in resolve1(form.get("Resources", {})):
            super().do_Do(name)
        else:
            left, bottom, right, top = form["BBox"]
            self.device.page.shapes.append(_bounds(self.ctm, [(left, bottom), (right, top)]))


class _Reader(PDFTextDevice):
    def __init__(self, resources, page):
        super().__init__(resources)
        self.page = page
        self._letters = []

    def paint_path(self, state, stroke, fill, evenodd, path):
        points = []
        for _, *numbers in path:
            points += zip(numbers[::2], numbers[1::2], strict=True)
        if points:
            self.page.shapes.append(_bounds(self.ctm, points))

    def render_image(self, name, stream):
        self.page.shapes.append(self._figure)

    def begin_figure(self, name, bbox, matrix):
        self._figure = _bounds(self.ctm, [bbox[:2], bbox[2:]])

    def render_char(self, matrix, font, size, scaling, rise, cid, space, state):
        advance = font.char_width(cid) * size * scaling
        try:
            letter = font.to_unichr(cid)
        except PDFUnicodeNotDefined:
            letter = UNMAPPED
        self._letters.append((letter, matrix, advance))
        return advance

    def render_string(self, textstate, seq, space, state):
        self._letters = []
        super().render_string(textstate, seq, space, state)
        inked = [letter for letter in self._letters if letter[0].strip()]
        if not inked:
            return
        (_, first, _), (_, last, advance), size = inked[0], inked[-1], textstate.fontsize
        heights = (-_DESCENT * size, _ASCENT * size)
        corners = [apply_matrix_pt(first, (0, height)) for height in heights]
        corners += [apply_matrix_pt(last, (advance, height)) for height in heights]
        colour = state.ncolor or 0
        self.page.runs.append(
            Run(
                "".join(letter for letter, _, _ in self._letters),
                textstate.font.fontname,
                round(size * math.hypot(*first[2:4]), 1),
                colour if isinstance(colour, tuple) else (colour,) * 3,
                first[5],
                Box(*get_bound(corners)),
            )
        )
