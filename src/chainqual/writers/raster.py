"""A drawing as PNG, for Word and RTF."""

# matplotlib has no annotations for its Agg renderer.
# mypy: disable-error-code="no-untyped-call"

import io
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from math import ceil

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties
from matplotlib.transforms import Affine2D
from PIL import Image

from chainqual.writers.drawing import LABEL_SIZE, Drawing, house_style

_PLOT_DPI = 200
_FORMULA_DPI = 600


def as_pngs(drawings: Sequence[Drawing]) -> list[bytes]:
    """Each image is packed on a second thread while the next is painted."""
    with house_style(), ThreadPoolExecutor(1) as packer:
        packed = [packer.submit(_encode, _paint(drawing)) for drawing in drawings]
    return [png.result() for png in packed]


def _paint(drawing: Drawing) -> Image.Image:
    dpi = _PLOT_DPI if drawing.labels else _FORMULA_DPI
    scale = dpi / 72
    width, height = (ceil(side * dpi / 72) for side in (drawing.width, drawing.height))
    canvas = RendererAgg(width, height, dpi)
    np.asarray(canvas.buffer_rgba()).fill(255)
    for shape in drawing.shapes:
        pen = canvas.new_gc()
        pen.set_linewidth(shape.line_width)
        pen.set_foreground(shape.stroke or "black")
        pen.set_dashes(0, shape.dashes or None)
        canvas.draw_path(pen, shape.path, Affine2D().scale(scale), shape.fill)
    for wording, x, y in drawing.labels:
        for file, piece, advance in drawing.pieces(wording):
            font = FontProperties(fname=file, size=LABEL_SIZE)
            canvas.draw_text(canvas.new_gc(), x * scale, height - y * scale, piece, font, 0)
            x += advance
    return Image.frombuffer("RGBA", (width, height), canvas.buffer_rgba())


def _encode(image: Image.Image) -> bytes:
    """PNG, packed lightly: tighter packing takes much longer and saves little."""
    png = io.BytesIO()
    image.convert("RGB").save(png, "PNG", compress_level=1)
    return png.getvalue()
