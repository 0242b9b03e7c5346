"""Panels at fixed places, with chains drawn over one another or side by side.

An appendix has about seven panels for each estimand. With matplotlib's Axes and its own PDF and
PNG output, such a figure takes four times as long.
"""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.ticker import EngFormatter, MaxNLocator
from matplotlib.transforms import Affine2D, Bbox, BboxTransform
from numpy.typing import ArrayLike, NDArray

from chainqual.diagnostics.arguments import Floats
from chainqual.writers.drawing import LABEL_SIZE, Drawing, Shape
from chainqual.writers.fonts import text_width
from chainqual.writers.page import MM

Box = tuple[float, float, float, float]  # left, bottom, width and height in millimetres
Range = tuple[float, float]

# Four hues a step apart in lightness, and five dashes: 20 pairs that differ in greyscale.
_COLOURS = ("#0b2545", "#d1600a", "#6fb1dc", "#1c6b47")
_DASHES = ((), (4, 1.5), (1, 1.3), (5, 1.3, 1, 1.3), (8, 2))
INK, SHADE = _COLOURS[0], "#d9d9d9"
MOST_PENS = 20
KEY_COLUMNS = 7
KEY_ROW = 4

_AREAS, _LINES, _AXES = range(3)  # layers
_TICK = 0.9
_ABBREVIATED_STEP = 5000  # from which labels read 10k or 2M
_MOST_NAMED_LANES = 10
_LONGEST_NAME = 80
_LANE = 0.94  # the share of a chain's lane that is drawn in; the rest parts it from the next
_SQUARE = Path.unit_rectangle().transformed(Affine2D().scale(2).translate(-1, -1))


class Pen(NamedTuple):
    colour: str = INK
    width: float = 0.9  # in points
    dashes: tuple[float, ...] = ()  # in widths

    def stroke(self, points: ArrayLike, layer: int = _LINES) -> Shape:
        dashes = tuple(self.width * length for length in self.dashes)
        return Shape(Path(points), None, to_rgba(self.colour), self.width, dashes, layer)


class Dot(NamedTuple):
    size: float  # in points
    colour: str = INK
    hollow: bool = False
    square: bool = False


_DASHED = Pen("black", 0.6, (3, 2))


def chain_pen(chain: int) -> Pen:
    """Of a chain counted from 0. They repeat after `MOST_PENS`."""
    return Pen(_COLOURS[chain % len(_COLOURS)], dashes=_DASHES[chain % len(_DASHES)])


class Panel:
    """A box with a title and a baseline, in which `x` and `y` are the ranges of the data."""

    def __init__(self, figure: Drawing, box: Box, title: str, x: Range, y: Range) -> None:
        self._figure, self._x, self._y = figure, x, y
        self._frame = frame = Bbox.from_bounds(*box)
        in_points = Bbox(MM * frame.get_points())
        self._to_points = BboxTransform(Bbox(np.transpose([x, y])), in_points).transform
        self._text(frame.x0, frame.y1 + 1.4, title, bold=True)
        self._rules([[(frame.x0, frame.y0), (frame.x1, frame.y0)]])

    def line(self, x: ArrayLike, y: ArrayLike, pen: Pen) -> None:
        self._figure.shapes.append(pen.stroke(self._to_points(np.column_stack([x, y]))))

    def dots(self, x: ArrayLike, y: ArrayLike, dot: Dot) -> None:
        unit = _SQUARE if dot.square else Path.unit_circle()
        fill, edge = to_rgba("white" if dot.hollow else dot.colour), to_rgba(dot.colour)
        centres = self._to_points(np.column_stack([x, y]))
        for centre in centres[np.isfinite(centres).all(axis=1)]:
            outline = unit.transformed(Affine2D().scale(dot.size / 2).translate(*centre))
            self._figure.shapes.append(Shape(outline, fill, edge, 1, layer=_LINES))

    def area(self, x: ArrayLike, y: ArrayLike, colour: str, alpha: float = 1) -> None:
        corners = self._to_points(np.column_stack([x, y]))
        outline = Path(np.concatenate([corners, corners[:1]]), closed=True)
        self._figure.shapes.append(Shape(outline, to_rgba(colour, alpha), layer=_AREAS))

    def estimates(self, x: ArrayLike, values: Floats, intervals: Floats, threshold: float) -> None:
        """A line within the band of its intervals, which are (point, end), against a threshold."""
        self.area(np.r_[x, np.flip(x)], np.r_[intervals[:, 0], intervals[::-1, 1]], SHADE)
        self.level(threshold, "Threshold")
        self.line(x, values, Pen(width=1.1))

    def level(self, y: float, label: str = "") -> None:
        """A dashed line across the panel, with a label to its right."""
        self.line(self._x, (y, y), _DASHED)
        if label:
            self._text(self._frame.x1 + 1.5, self._height_of(y) - 1, label)

    def upright(self, x: float) -> None:
        self.line((x, x), self._y, _DASHED)

    def say(self, text: str) -> None:
        """Words in place of a plot."""
        self._text(self._frame.x0, self._frame.y0 + self._frame.height / 2, text, italic=True)

    def x_axis(self, label: str, intervals: int = 3) -> None:
        frame = self._frame
        ticks = [(self._place_of(value), text) for value, text in _ticks(self._x, intervals)]
        widest = max(text_width(text, LABEL_SIZE) for _, text in ticks) / MM
        if widest + 1 > ticks[1][0] - ticks[0][0]:
            ticks = ticks[::2]
        self._rules([[(x, frame.y0), (x, frame.y0 - _TICK)] for x, _ in ticks])
        for x, text in ticks:
            self._text(x, frame.y0 - 4, text, before=0.5)
        self._text(frame.x0 + frame.width / 2, frame.y0 - 7.8, label, before=0.5)

    def y_axis(self, intervals: int = 3) -> None:
        frame = self._frame
        ticks = [(self._height_of(value), text) for value, text in _ticks(self._y, intervals)]
        if ticks[1][0] - ticks[0][0] < LABEL_SIZE / MM:
            ticks = ticks[::2]
        marks = [[(frame.x0, y), (frame.x0 - _TICK, y)] for y, _ in ticks]
        self._rules([[(frame.x0, frame.y0), (frame.x0, frame.y1)], *marks])
        for y, text in ticks:
            self._text(frame.x0 - 1.6, y - 1, text, before=1)

    def name_lanes(self, chains: int) -> None:
        word = "Chain " if chains <= _MOST_NAMED_LANES else ""
        for chain in range(0, chains, math.ceil(chains / MOST_PENS)):
            x = self._place_of(chain + 0.5)
            self._text(x, self._frame.y0 - 3.4, f"{word}{chain + 1}", before=0.5)

    def name_row(self, y: float, name: str, room: float, gap: float = 2) -> None:
        """To the left of the panel. A name that is too long loses its middle."""
        kept = min(len(name), _LONGEST_NAME)
        shown = name if kept == len(name) else _without_middle(name, kept)
        while text_width(shown, LABEL_SIZE) / MM > room:
            kept -= 1
            shown = _without_middle(name, kept)
        self._text(self._frame.x0 - gap, self._height_of(y) - 1, shown, before=1)

    def key(self, chains: int) -> None:
        """Each chain's line, in rows beneath this panel's axis and across the figure."""
        for chain in range(chains):
            row, column = divmod(chain, KEY_COLUMNS)
            x, y = self._frame.x0 + 22.5 * column, self._frame.y0 - 11.5 - KEY_ROW * row
            sample = chain_pen(chain).stroke(MM * np.array([(x, y), (x + 6.5, y)]))
            self._figure.shapes.append(sample)
            self._text(x + 7.3, y - 1, f"Chain {chain + 1}")

    def _place_of(self, x: float) -> float:
        return float(np.interp(x, self._x, self._frame.intervalx))

    def _height_of(self, y: float) -> float:
        return float(np.interp(y, self._y, self._frame.intervaly))

    def _text(self, x: float, baseline: float, text: str, before: float = 0, **face: bool) -> None:
        self._figure.write(x * MM, baseline * MM, text, before, **face)

    def _rules(self, lines: Iterable[ArrayLike]) -> None:
        pen = Pen("black", 0.5)
        self._figure.shapes.extend(pen.stroke(MM * np.array(line), _AXES) for line in lines)


def _ticks(span: Range, intervals: int) -> list[tuple[float, str]]:
    """Two or more round values within the range, with their labels."""
    values = MaxNLocator(intervals, steps=[1, 2, 5, 10]).tick_values(*span)
    step = values[1] - values[0]
    decimals = max(0, -math.floor(math.log10(step) + 1e-6))
    within = (value for value in values if span[0] - step / 1e6 <= value <= span[1] + step / 1e6)
    label = EngFormatter(sep="") if step >= _ABBREVIATED_STEP else f"{{:z,.{decimals}f}}".format
    return [(value, label(value).replace("-", "−")) for value in within]


def _without_middle(name: str, kept: int) -> str:
    return f"{name[: kept - kept // 3]}…{name[len(name) - kept // 3 :]}"


def padded(*values: Floats | float | None) -> Range:
    """A range a little wider than that of the finite values."""
    known = np.concatenate([np.ravel(value) for value in values if value is not None])
    low, high = known[np.isfinite(known)].min(), known[np.isfinite(known)].max()
    margin = 0.06 * (high - low) or 0.01
    return low - margin, high + margin


def in_lane(chain: ArrayLike, position: ArrayLike) -> Floats:
    """Where a position from 0 to 1 within a chain lies, with the chains side by side."""
    return np.asarray(np.asarray(chain) + (1 - _LANE) / 2 + _LANE * np.asarray(position))


def histogram_outline(heights: NDArray[Any], span: Range) -> tuple[Floats, Floats]:
    """The corners of bars of equal width that fill the span."""
    return np.linspace(*span, len(heights) + 1).repeat(2), np.pad(heights.repeat(2), 1)


def lane_of(chain: int) -> Range:
    return float(in_lane(chain, 0)), float(in_lane(chain, 1))
