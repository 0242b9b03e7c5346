import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import chainqual as cq
from chainqual.documents.appendix import series
from chainqual.documents.appendix.figures import (
    QuantityFigure,
    decision_plot,
    energy_plot,
    rank_plot,
)
from validation import inputs
from validation.studies import healthy

from . import fits


def figure_of(values, divergent=None, **options):
    return QuantityFigure(fits.as_estimands({"a": values}, **options).estimands[0], divergent)


def content(plot):
    drawing = plot.drawn()
    labels = [(label.wording.text, label.x, label.y) for label in drawing.labels]
    return labels, [shape.path.vertices.tobytes() for shape in drawing.shapes]


@given(arrays(float, st.integers(1, 300), elements=st.floats(-9, 9)), st.integers(1, 40))
def test_thinning_keeps_the_extremes_and_the_ends(chain, stretches):
    kept = series.extremes(chain, stretches)
    assert (chain[kept].min(), chain[kept].max()) == (chain.min(), chain.max())
    assert (kept[0], kept[-1]) == (0, len(chain) - 1)
    assert len(kept) <= 2 * stretches + 2


@given(
    st.lists(st.floats(-1e308, 1e308, allow_subnormal=False), min_size=2, max_size=2, unique=True)
)
def test_any_range_gets_short_labels(ends):
    values = np.sort(ends)
    low, high = series.choose_scale(values)(values)
    assert max(abs(low), abs(high)) < 1e5
    assert high - low > 1e-6 or values[1] - values[0] < 1e-300


def test_densities_follow_the_normal_curve():
    curves = series.densities(healthy(draws=20_000))
    normal = np.exp(-(curves.x**2) / 2)
    assert np.abs(curves.y - normal / normal.sum()).max() < 0.06 * curves.y.max()


def test_few_values_are_shown_by_their_shares():
    curves = series.densities(np.array([[0.0, 0, 0, 1], [0, 1, 1, 1]]))
    assert (curves.x.tolist(), curves.y.tolist()) == ([0, 1], [[0.75, 0.25], [0.25, 0.75]])


def test_running_values_end_at_the_results():
    values = healthy()
    detail = fits.as_estimands({"a": values}).estimands[0]
    draws, shares, intervals = series.running_probability(detail.decisions[0])
    assert shares == pytest.approx([(values[:, :end] > -2.5).mean() for end in draws])
    assert tuple(intervals[-1]) == pytest.approx(detail.decisions[0].interval)
    running = series.running_diagnostics(detail)
    assert running.draws == list(range(50, 501, 50))
    assert running.rhat == pytest.approx([cq.rhat(values[:, :n]) for n in range(50, 501, 50)])


def test_divergences_and_stuck_draws_are_marked_where_they_are():
    divergent = np.zeros((4, 1000), bool)
    divergent[2, 475] = True
    shapes = figure_of(fits.stuck(), divergent).plot.drawn().shapes
    (band,) = (s.path.vertices[:, 0] for s in shapes if s.fill == (0, 0, 0, 0.2))
    (tick,) = (
        s.path.vertices[0, 0]
        for s in shapes
        if s.stroke and s.stroke[1] == s.stroke[2] < s.stroke[0]
    )
    lane = 156 / 4 * 72 / 25.4
    assert tick == pytest.approx(13 * 72 / 25.4 + 2.475 * lane, abs=1)
    assert (band.min() + band.max()) / 2 == pytest.approx(tick, abs=1)


def test_divergences_of_other_iterations_are_not_marked():
    assert not figure_of(healthy(), np.ones((4, 1000), bool)).shows_divergences


@pytest.mark.parametrize(
    "values",
    [
        healthy(chains=1),
        healthy(chains=16),
        healthy(chains=32, draws=40),
        healthy(chains=2, draws=2),
        healthy(draws=5),
        1.0 * (healthy() > 3),
        np.arange(4.0)[:, None] + np.zeros(50),
        np.where(healthy() > 0, 1.7e308, -1.7e308 * inputs.uniform(2, (4, 500))),
        healthy() * 1e-12 - 1,
        healthy() * 900 - 90_000,
        np.where(healthy() > 2.4, healthy(2), 0),
    ],
)
def test_unusual_draws_stay_within_the_figure(values):
    drawing = figure_of(values).plot.drawn()
    points = np.concatenate([shape.path.vertices for shape in drawing.shapes])
    points = np.concatenate([points, [(label.x, label.y) for label in drawing.labels]])
    assert np.nanmin(points) >= 0
    assert (np.nanmax(points, axis=0) <= (drawing.width, drawing.height)).all()


def test_blinded_figures_show_nothing_of_the_scale():
    x = inputs.on_grid(fits.stuck())
    results = (fits.as_estimands({"a": v}, blinded=True) for v in (x, 2 * x - 8))
    first, second = (content(rank_plot(result.ranks_shown, None)) for result in results)
    assert first == second
    assert content(figure_of(x).plot) != content(figure_of(2 * x - 8).plot)
    assert content(energy_plot(x)) == content(energy_plot(x + 1024))


def test_the_decision_is_drawn_against_its_threshold():
    labels, _ = content(decision_plot(fits.one_estimand().decisions[0]))
    assert "Threshold" in [text for text, _, _ in labels]


@pytest.mark.parametrize("energy", [None, np.ones((4, 50)), np.full((4, 50), np.nan)])
def test_no_energy_plot_without_energies(energy):
    assert energy_plot(energy) is None
