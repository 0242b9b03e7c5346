"""A picture as plain shapes and labels, which every format then paints.

matplotlib's own PDF has subsets of fonts, which the profile forbids. A drawing's lengths are in
points, from the bottom left corner.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path as FilePath
from typing import NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from chainqual.writers.fonts import ExtraFont, printable, split_by_font
from chainqual.writers.page import MM, TEXT_WIDTH_MM

Colour = tuple[float, float, float, float]

LABEL_SIZE = 9
_FORMULA_SIZE = 12
_STYLE = {
    "font.family": "STIXGeneral",
    "mathtext.fontset": "stix",
    "text.hinting": "no_hinting",
    "path.simplify_threshold": 0.25,  # of a point, which neither a printer nor the eye resolves
}


@dataclass(frozen=True)
class Shape:
    path: Path
    fill: Colour | None
    stroke: Colour | None = None
    line_width: float = 0
    dashes: tuple[float, ...] = ()
    layer: int = 0  # a higher one is painted later


class Wording(NamedTuple):
    text: str
    bold: bool = False
    italic: bool = False


class Label(NamedTuple):
    """A line of black text that starts at (x, y) on its baseline."""

    wording: Wording
    x: float
    y: float


@dataclass(frozen=True)
class Drawing:
    width: float
    height: float
    extra_fonts: Sequence[ExtraFont] = ()
    shapes: list[Shape] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)

    def write(self, x: float, y: float, text: str, before: float = 0, **face: bool) -> None:
        """`before` is the share of the text that lies to the left of x."""
        wording = Wording(re.sub(r"[\t\r\n]", " ", printable(text)), **face)
        width = sum(width for _, _, width in self.pieces(wording))
        if text.strip():
            self.labels.append(Label(wording, x - before * width, y))

    def pieces(self, wording: Wording) -> list[tuple[FilePath, str, float]]:
        """The font, the text and the width of each part of a label."""
        pieces = split_by_font(wording.text, self.extra_fonts, wording.bold, wording.italic)
        return [(file, text, _width(text, file)) for file, text in pieces]


@dataclass(frozen=True)
class Plot:
    """A picture of a final size in millimetres, which is not drawn until it is needed."""

    draw: Callable[[Drawing], object]
    height: float
    width: float = TEXT_WIDTH_MM
    depth: float = 0  # how many points it reaches below the baseline of the text around it
    source: str = ""  # of a formula

    def drawn(self, extra_fonts: Sequence[ExtraFont] = ()) -> Drawing:
        drawing = Drawing(self.width * MM, self.height * MM, extra_fonts)
        with house_style():
            self.draw(drawing)
        drawing.shapes.sort(key=lambda shape: shape.layer)
        return drawing


@cache
def formula(source: str) -> Plot:
    """From matplotlib's mathtext, without the dollar signs. It is never a user's text.

    It is drawn as outlines, since large symbols have no Unicode values for a PDF/A-2u file.
    """
    with house_style():
        font = FontProperties(size=_FORMULA_SIZE)
        vertices, codes = text_to_path.get_text_path(font, f"${source}$", ismath=True)
    vertices = np.asarray(vertices) * _FORMULA_SIZE / text_to_path.FONT_SCALE
    points = vertices[np.asarray(codes) != Path.CLOSEPOLY]
    (left, bottom), (right, top) = points.min(axis=0) - 0.5, points.max(axis=0) + 0.5
    shape = Shape(Path(vertices - (left, bottom), codes), fill=(0, 0, 0, 1))
    height, width = (top - bottom) / MM, (right - left) / MM
    return Plot(lambda drawing: drawing.shapes.append(shape), height, width, -bottom, source)


def house_style() -> AbstractContextManager[None]:
    """Matplotlib's own defaults and the house style; the user's settings come back."""
    return matplotlib.style.context(["default", _STYLE])


@lru_cache(maxsize=4096)
def _width(text: str, file: FilePath) -> float:
    font = FontProperties(fname=file, size=LABEL_SIZE)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
