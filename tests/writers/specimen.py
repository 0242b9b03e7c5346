"""A document that uses every part of the layout, with one text in every place that takes one."""

from pathlib import Path

import numpy as np

from chainqual.documents.panels import Dot, Panel, chain_pen, padded
from chainqual.plan.style import HouseStyle
from chainqual.writers.document import render
from chainqual.writers.drawing import Plot


def pdf_of(document):
    return document.files("a", ["pdf"])["a.pdf"]


def docx_of(document):
    return document.files("a", ["docx"])["a.docx"]


def specimen(text="hazard_ratio", rows=60, chains=4, protocol="MP-001", number=None, **style):
    draws = np.random.default_rng(1).normal(size=(chains, 200)).cumsum(axis=1)

    def draw(figure):
        panel = Panel(figure, (14, 23, 153, 30), text, (0, 200), padded(draws))
        for index, chain in enumerate(draws):
            panel.line(range(200), chain, chain_pen(index))
        panel.area([20, 20, 40, 40], [-1, 1, 1, -1], "grey", 0.2)
        panel.dots(100, 0, Dot(3))
        panel.x_axis("Draw")
        panel.y_axis()
        panel.key(chains)

    return render(
        Path(__file__).with_name("specimen.html"),
        {"text": text, "rows": rows, "plot": Plot(draw, height=60)},
        title="Specimen appendix",
        protocol=protocol,
        style=HouseStyle(**style),
        number=number,
    )
