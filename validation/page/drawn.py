"""A figure's lines and areas as the PDF holds them, measured against its own printed axes."""

import io
import re
from dataclasses import dataclass

import numpy as np
import pikepdf

from .cells import value_of

MM = 72 / 25.4
_TICK = 0.9 * MM


@dataclass(frozen=True, eq=False)
class Shape:
    points: np.ndarray  # (point, x and y)
    fill: tuple | None
    stroke: tuple | None
    width: float
    dashes: tuple
    curved: bool

    @property
    def is_rule(self):
        """An axis or a tick."""
        return self.stroke == (0, 0, 0) and not self.dashes and len(self.points) == 2

    @property
    def is_limit(self):
        return self.stroke == (0, 0, 0) and bool(self.dashes)

    @property
    def is_marker(self):
        return bool(self.fill and self.stroke)

    @property
    def is_open(self):
        return self.fill == (1, 1, 1)

    @property
    def centre(self):
        return (self.points.min(axis=0) + self.points.max(axis=0)) / 2


@dataclass(frozen=True)
class Figure:
    shapes: list
    labels: list  # runs of text
    corner: tuple  # at the bottom left, on the page
    size: tuple

    def label(self, start):
        (found,) = (run for run in self.labels if run.text.startswith(start))
        return found

    def has(self, start):
        return any(run.text.startswith(start) for run in self.labels)

    def panel(self, title):
        """The panel beneath the title that starts so."""
        label = self.label(title)
        lines = (s.points for s in self.shapes if s.is_rule and not np.ptp(s.points[:, 1]))
        beneath = [p for p in lines if abs(p[0, 0] - label.box.left) < 0.1 and p[1, 0] > p[0, 0]]
        base = max((p for p in beneath if p[0, 1] < label.baseline), key=lambda p: p[0, 1])
        return Panel(self, base[0], np.array([base[1, 0], label.baseline - 1.4 * MM]))


@dataclass(frozen=True, eq=False)
class Panel:
    figure: Figure
    low: np.ndarray
    high: np.ndarray

    def _shapes(self, wanted):
        return [s for s in self.figure.shapes if wanted(s) and self._holds(s)]

    def _holds(self, shape):
        points = shape.centre if shape.is_marker else shape.points
        return np.all((points > self.low - 1.5) & (points < self.high + 1.5))

    @property
    def lines(self):
        return self._shapes(lambda s: s.points[1:].size and not (s.fill or s.is_rule or s.is_limit))

    @property
    def areas(self):
        return self._shapes(lambda s: s.fill and not s.stroke)

    @property
    def markers(self):
        return self._shapes(lambda s: s.is_marker)

    @property
    def limits(self):
        return self._shapes(lambda s: s.is_limit)

    def axis(self, side):
        """The straight line from places to values, through the ticks of x (0) or y (1)."""
        across, places, values = 1 - side, [], []
        for start, end in (shape.points for shape in self.figure.shapes if shape.is_rule):
            on_axis = abs(start[across] - self.low[across]) < 0.02
            within = self.low[side] - 0.02 < start[side] < self.high[side] + 0.02
            if on_axis and within and abs(start[across] - end[across] - _TICK) < 0.02:
                places.append(start[side])
                values.append(tick_value(self._label_of(end, side).text))
        line = np.polynomial.Polynomial.fit(places, values, 1).convert()
        if np.abs(line(np.array(places)) - values).max() > 0.05 * line.coef[1]:
            raise AssertionError(f"The ticks at {values} are not on a rising straight scale")
        return line

    def _label_of(self, tick, side):
        def distance(run):
            left, bottom, right, top = run.box
            near = (right, (bottom + top) / 2) if side else ((left + right) / 2, top)
            return np.hypot(*(tick - near))

        return min(self.figure.labels, key=distance)


def tick_value(label):
    return value_of(label.replace("k", "e3").replace("M", "e6"))


def read_figure(content, pages, number):
    name = f"/picture-{number}"
    with pikepdf.open(io.BytesIO(content)) as pdf:
        ((page, sheet),) = (
            pair for pair in zip(pages, pdf.pages, strict=True) if name in pair[1].Resources.XObject
        )
        placing = re.search(
            rf"(\S+) (\S+) cm {name} Do", sheet.Contents.read_bytes().decode("latin1")
        )
        corner, form = np.array(placing.groups(), float), sheet.Resources.XObject[name]
        size = np.array([float(side) for side in form.BBox][2:])
        shapes = list(_shapes(pikepdf.parse_content_stream(form), corner))
    labels = [run for run in page.runs if 0 <= run.baseline - corner[1] <= size[1]]
    return Figure(shapes, labels, tuple(corner), tuple(size))


def _shapes(instructions, corner):
    for operands, operator in instructions:
        match str(operator):
            case "q":
                points, fill, stroke, width, dashes, curved = [], None, None, 0, (), False
            case "m" | "l" | "c" as step:
                points.append([float(operands[-2]), float(operands[-1])])
                curved |= step == "c"
            case "rg":
                fill = tuple(map(float, operands))
            case "RG":
                stroke = tuple(map(float, operands))
            case "w":
                width = float(operands[0])
            case "d":
                dashes = tuple(map(float, operands[0]))
            case "S" | "f" | "B":
                yield Shape(np.array(points) + corner, fill, stroke, width, dashes, curved)
