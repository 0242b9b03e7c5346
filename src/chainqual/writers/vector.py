"""A drawing as PDF operators."""

from collections.abc import Iterable, Mapping

import numpy as np
from matplotlib.path import Path

from chainqual.writers.drawing import Drawing, Shape, Wording
from chainqual.writers.pdf_picture import PdfPicture

_PAINT = {(True, True): "B", (True, False): "f", (False, True): "S"}
_CONTROL_POINT = 5  # no code of matplotlib's
_STEPS = {
    int(Path.MOVETO): "%.2f %.2f m",
    int(Path.LINETO): "%.2f %.2f l",
    _CONTROL_POINT: "%.2f %.2f",
    int(Path.CURVE4): "%.2f %.2f c",
    int(Path.CLOSEPOLY): "h%.0s%.0s",
}


def as_pdf(drawing: Drawing, label_pages: Mapping[Wording, int]) -> PdfPicture:
    """The drawing, with its origin at the bottom left corner."""
    opacities = sorted({_opacity(shape) for shape in drawing.shapes})
    frame = (0, 0, float(drawing.width), float(drawing.height))
    shapes = (_paint(shape, frame, opacities.index(_opacity(shape))) for shape in drawing.shapes)
    labels = [(label_pages[text], _numbers((1, 0, 0, 1, x, y))) for text, x, y in drawing.labels]
    return PdfPicture(*frame[2:], "".join(shapes).encode(), opacities, labels)


def _opacity(shape: Shape) -> tuple[float, float]:
    fill, stroke = (float(colour[3]) if colour else 1.0 for colour in (shape.fill, shape.stroke))
    return fill, stroke


def _paint(shape: Shape, frame: tuple[float, float, float, float], state: int) -> str:
    is_line = shape.fill is None
    path = shape.path.cleaned(
        remove_nans=True,
        clip=frame if is_line else None,
        simplify=is_line and shape.path.should_simplify,
        curves=True,
    )
    if not (outline := _outline(path)):
        return ""
    steps = [f"q /G{state} gs"]
    if shape.fill:
        steps.append(f"{_numbers(shape.fill[:3])} rg")
    if shape.stroke:
        steps.append(f"{_numbers(shape.stroke[:3])} RG {shape.line_width:.3f} w 1 j")
        steps.append(f"[{_numbers(shape.dashes)}] 0 d")
    return " ".join([*steps, outline, _PAINT[bool(shape.fill), bool(shape.stroke)], "Q\n"])


def _outline(path: Path) -> str:
    """The operators of a cleaned path, whose last code only says that it has ended."""
    points, codes = np.array(path.vertices)[:-1], np.array(path.codes)[:-1]
    # PDF has only cubic curves, so each quadratic one's control point becomes two.
    if len(controls := np.flatnonzero(codes == Path.CURVE3)[::2]):
        first, second = ((points[controls + side] + 2 * points[controls]) / 3 for side in (-1, 1))
        points[controls], codes[codes == Path.CURVE3] = second, Path.CURVE4
        points, codes = (
            np.insert(points, controls, first, 0),
            np.insert(codes, controls, Path.CURVE4),
        )
    codes[np.flatnonzero(codes == Path.CURVE4).reshape(-1, 3)[:, :2]] = _CONTROL_POINT
    return " ".join([_STEPS[code] for code in codes.tolist()]) % tuple(points.ravel().tolist())


def _numbers(values: Iterable[float]) -> str:
    return " ".join(f"{value:.3f}" for value in values)
