import io
import itertools

import matplotlib
import numpy as np
import pikepdf
import pytest
from matplotlib.colors import to_rgb
from matplotlib.path import Path
from PIL import Image

from chainqual.documents.panels import Panel, Pen, chain_pen
from chainqual.writers.drawing import Drawing, Plot, Shape
from chainqual.writers.raster import as_pngs
from chainqual.writers.vector import as_pdf
from validation.pdf_pages import read_pages

from .specimen import pdf_of

MM = 72 / 25.4


def drawn(function):
    return Plot(function, height=25.4, width=50.8).drawn()


def test_any_two_of_twenty_chains_differ_in_greyscale():
    def grey(pen):
        return np.dot(to_rgb(pen.colour), (0.299, 0.587, 0.114))

    for one, other in itertools.combinations(map(chain_pen, range(20)), 2):
        assert one.dashes != other.dashes or abs(grey(one) - grey(other)) > 0.12


def test_the_users_settings_are_ignored_and_kept():
    def label(figure):
        figure.write(0, 0, r"$\frac{x$", before=1)

    with matplotlib.rc_context({"font.size": 30, "text.usetex": True}):
        before = matplotlib.rcParams.copy()
        labels = drawn(label).labels
        assert dict.__eq__(matplotlib.rcParams, before)
    assert labels == drawn(label).labels
    assert labels[0].wording.text == r"$\frac{x$"


def test_areas_lie_beneath_lines_and_lines_beneath_axes():
    def panel(figure):
        panel = Panel(figure, (0, 0, 9, 9), "", (0, 1), (0, 1))
        panel.line((0, 1), (0, 1), Pen("red"))
        panel.area((0, 1, 1), (0, 0, 1), "blue")

    colours = [(shape.fill or shape.stroke)[:3] for shape in drawn(panel).shapes]
    assert colours == [(0, 0, 1), (1, 0, 0), (0, 0, 0)]


def half_clear_box(figure):
    corners = Path([(36, 0), (72, 0), (72, 36), (36, 36), (36, 0)], closed=True)
    figure.shapes.append(Shape(corners, fill=(0, 0, 0, 0.5)))
    figure.shapes.append(Pen().stroke([(0, np.nan), (9, np.nan)]))


def test_png_and_pdf_show_the_same_shape():
    drawing = drawn(half_clear_box)
    pixels = np.asarray(Image.open(io.BytesIO(as_pngs([drawing])[0])).convert("L"))
    rows, columns = np.nonzero(pixels < 255)
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == (300, 599, 300, 599)
    assert pixels[450, 450] == pytest.approx(127.5, abs=1)

    picture = as_pdf(drawing, {})
    with pikepdf.new() as pdf:
        form = pdf.make_stream(picture.operators)
        steps = [(str(op), list(values)) for values, op in pikepdf.parse_content_stream(form)]
    assert picture.opacities[0][0] == 0.5
    assert [values for op, values in steps if op == "m"] == [[36, 0]]
    assert [op for op, _ in steps if op in ("f", "S", "B")] == ["f"]


def test_a_quadratic_curve_becomes_the_same_cubic_one():
    arch = Path([(0, 0), (3, 6), (6, 0)], [Path.MOVETO, Path.CURVE3, Path.CURVE3])
    picture = as_pdf(Drawing(9, 9, shapes=[Shape(arch, fill=(0, 0, 0, 1))]), {})
    assert b"0.00 0.00 m 2.00 4.00 4.00 4.00 6.00 0.00 c f" in picture.operators


def test_labels_stand_where_they_were_put(document_of):
    def labels(figure):
        figure.write(50 * MM, 10 * MM, "after", italic=True)
        figure.write(25 * MM, 20 * MM, "AVAST, before", before=1)

    source = "{% call ui.figure('f', plot, 'alt') %}Caption{% endcall %}"
    (page,) = read_pages(pdf_of(document_of(source, plot=Plot(labels, height=40, width=100))))
    (frame,) = (shape for shape in page.shapes if round((shape.right - shape.left) / MM) == 100)
    runs = {run.text: run for run in page.runs}
    assert runs["after"].box.left == pytest.approx(frame.left + 50 * MM, abs=0.1)
    assert runs["after"].baseline == pytest.approx(frame.bottom + 10 * MM, abs=0.1)
    assert runs["AVAST, before"].box.right == pytest.approx(frame.left + 25 * MM, abs=0.1)
