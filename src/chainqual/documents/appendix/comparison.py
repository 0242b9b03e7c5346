"""One estimand across the models of a study: its forest plot, and its tipping point on a grid."""

from collections.abc import Sequence
from functools import partial
from textwrap import shorten

import numpy as np

from chainqual.assessment import Assessment, StudyAssessment
from chainqual.assessment.tipping import Tipping
from chainqual.documents.appendix.series import Scale, choose_scale
from chainqual.documents.panels import Dot, Panel, Pen, padded
from chainqual.plan import Estimand
from chainqual.quantities.quantity import Quantity
from chainqual.writers.drawing import Drawing, Plot
from chainqual.writers.fonts import printable

Rows = Sequence[tuple[Quantity, Assessment]]

_ROW = 4.6  # millimetres
_MOST_ROWS = 40  # in one figure


def in_each_model(estimand: Estimand, study: StudyAssessment) -> Rows:
    ids = study.plan.models_of(estimand)
    fits = [study.assessed[id] for id in ids if id in study.assessed] if ids else [study.across]
    return [(q, fit) for fit in fits if fit for q in fit.estimands if q.name == estimand.id]


def forest_plots(rows: Rows) -> list[tuple[Plot, Scale]]:
    """On one scale. There is none unless two models have an interval."""
    rows = [(q, fit) for q, fit in rows if q.varies and not q.is_probability]
    if len(rows) < 2:
        return []
    ends = np.array([[q.posterior.lower, q.posterior.median, q.posterior.upper] for q, _ in rows])
    margins = [m for q, _ in rows for d in q.decisions for m in d.rule.when.margins]
    scale = choose_scale(np.append(ends, margins))
    marks = sorted({float(scale(margin)) for margin in margins})
    draw = partial(_draw_forest, padded(scale(ends), *marks), marks)
    parts = (slice(first, first + _MOST_ROWS) for first in range(0, len(rows), _MOST_ROWS))
    return [
        (Plot(partial(draw, rows[part], scale(ends[part])), 15 + _ROW * len(rows[part])), scale)
        for part in parts
    ]


def _draw_forest(
    span: tuple[float, float], margins: list[float], rows: Rows, ends: np.ndarray, figure: Drawing
) -> None:
    box = (72, 9, 92, _ROW * len(rows))
    panel = Panel(figure, box, "Median and credible interval", span, (-0.5, len(rows) - 0.5))
    estimand = rows[0][1].plan.estimand(rows[0][0].name)
    panel.x_axis(shorten(printable(estimand.summary or estimand.title), 50, placeholder="…"), 5)
    for margin in margins:
        panel.upright(margin)
    for height, (_, fit), (lower, median, upper) in zip(
        range(len(rows))[::-1], rows, ends, strict=True
    ):
        assert fit.plan.model
        panel.line((lower, upper), (height, height), Pen(width=1))
        dot = Dot(5, hollow=fit.status.failed, square=fit.plan.model.is_primary)
        panel.dots(median, height, dot)
        panel.name_row(height, " ".join(printable(fit.plan.model.title).split()), box[0] - 3)


def tipping_plot(tipping: Tipping) -> tuple[Plot, Scale]:
    scale = choose_scale(np.array([point.value for point in tipping.points], float))
    return Plot(partial(_draw_tipping, tipping, scale), height=46), scale


def _draw_tipping(tipping: Tipping, scale: Scale, figure: Drawing) -> None:
    points = [point for point in tipping.points if np.isfinite(point.decision.interval).all()]
    threshold = tipping.decision.rule.threshold
    across = padded(scale(np.array([point.value for point in tipping.points], float)))
    x = scale(np.array([point.value for point in points], float))
    shares = np.array([point.decision.probability for point in points])
    intervals = np.array([point.decision.interval for point in points]).reshape(-1, 2)
    panel = Panel(
        figure, (16, 9, 137, 32), "Posterior probability", across, padded(intervals, threshold)
    )
    panel.x_axis(tipping.key[:60], 6)
    panel.y_axis(5)
    panel.estimates(x, shares, intervals, threshold)
    for place, share, point in zip(x, shares, points, strict=True):
        panel.dots(place, share, Dot(4.5, hollow=not point.settled))
