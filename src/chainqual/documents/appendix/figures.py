"""The figures of one fit."""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from chainqual.diagnostics import autocorrelation, ranks
from chainqual.diagnostics.arguments import Flags, Floats
from chainqual.documents import panels
from chainqual.documents.appendix import series
from chainqual.documents.panels import (
    Box,
    Panel,
    Pen,
    chain_pen,
    histogram_outline,
    lane_of,
    padded,
)
from chainqual.quantities.decision import Decision
from chainqual.quantities.quantity import Quantity
from chainqual.writers.drawing import Drawing, Plot

_LEFT, _WIDTH = 13, 156
_TRACE_STRETCHES = 720  # across the page: finer than a line is wide
_LAGS = 30
_ALARM = Pen("#9b1c1c")


@dataclass(frozen=True, eq=False)
class QuantityFigure:
    """Six views of a quantity whose draws are finite and not all equal."""

    quantity: Quantity
    divergent: Flags | None
    trace_title: str = "A  Trace"

    @property
    def plot(self) -> Plot:
        return Plot(self._draw, height=71 + self._key_height)

    @property
    def brief_plot(self) -> Plot:
        """The trace and the ranks alone."""
        return Plot(partial(self._draw_by_chain, foot=4.5), height=39.5)

    @cached_property
    def scale(self) -> series.Scale:
        return series.choose_scale(self.quantity.values)

    @cached_property
    def densities(self) -> series.Densities:
        return series.densities(self._values)

    @property
    def shows_divergences(self) -> bool:
        paired = self.divergent is not None and self.divergent.shape == self._values.shape
        return paired and bool(np.any(self.divergent))

    @cached_property
    def margins(self) -> list[float]:
        """Those of its decision rules that lie within the density plot."""
        margins = (m for d in self.quantity.decisions for m in d.rule.when.margins)
        x = self.densities.x
        return [shown for m in margins if x[0] <= (shown := float(self.scale(m))) <= x[-1]]

    @cached_property
    def _values(self) -> Floats:
        return self.scale(self.quantity.values)

    @property
    def _keyed_chains(self) -> int:
        chains = len(self._values)
        return chains if 1 < chains <= panels.MOST_PENS else 0

    @property
    def _key_height(self) -> float:
        return panels.KEY_ROW * math.ceil(self._keyed_chains / panels.KEY_COLUMNS)

    def _draw(self, figure: Drawing) -> None:
        foot = self._key_height
        self._draw_by_chain(figure, foot + 36)
        small = (self._density, self._autocorrelation, self._running_rhat, self._running_ess)
        for left, draw in zip((_LEFT, 53, 94, 137), small, strict=True):
            draw(figure, (left, foot + 9.5, 28, 16))

    def _draw_by_chain(self, figure: Drawing, foot: float) -> None:
        self._trace(figure, (_LEFT, foot + 13.5, _WIDTH, 17))
        self._ranks(figure, (_LEFT, foot, _WIDTH, 8))

    @cached_property
    def _running(self) -> series.Running:
        return series.running_diagnostics(self.quantity)

    def _trace(self, figure: Drawing, box: Box) -> None:
        chains, draws = self._values.shape
        low, high = padded(self._values.min(), self._values.max())
        floor = low - 0.08 * (high - low) * self.shows_divergences
        panel = Panel(figure, box, self.trace_title, (0, chains), (floor, high))
        panel.y_axis(4)
        for chain, values in enumerate(self._values):
            kept = series.extremes(values, max(_TRACE_STRETCHES // chains, 4))
            places = panels.in_lane(chain, (kept + 0.5) / draws)
            panel.line(places, values[kept], Pen(chain_pen(chain).colour, 0.4))
        self._mark_faults(panel, floor, high)
        for x in self._divergences() if self.shows_divergences else ():
            panel.line((x, x), (floor, low), _ALARM)

    def _divergences(self) -> Floats:
        """Their places along the trace, with one for all that would be printed on each other."""
        chains, draws = np.nonzero(np.asarray(self.divergent))
        cell = len(self._values) / _TRACE_STRETCHES
        places = panels.in_lane(chains, (draws + 0.5) / self._values.shape[1])
        return np.unique(np.round(places / cell)) * cell

    def _mark_faults(self, panel: Panel, low: float, high: float) -> None:
        chains, draws = self._values.shape
        margin = np.array([-1, 1]) * chains / 400  # so that a single draw shows
        for mark in dict.fromkeys(self.quantity.marks):
            ends = panels.in_lane(mark.chain - 1, [(mark.first - 1) / draws, mark.last / draws])
            # A whole chain is paler, so that a stretch within it still shows.
            alpha = 0.08 if mark.last - mark.first + 1 == draws else 0.2
            panel.area((ends + margin).repeat(2), (low, high, high, low), "black", alpha)

    def _ranks(self, figure: Drawing, box: Box) -> None:
        chains, draws = self._values.shape
        bins = min(20 if chains <= 6 else 10, draws)
        shares = series.histograms(ranks(self.quantity.values), bins, (0.5, chains * draws + 0.5))
        panel = Panel(figure, box, "B  Ranks, by chain", (0, chains), (0, shares.max()))
        for chain, bars in enumerate(shares):
            panel.area(*histogram_outline(bars, lane_of(chain)), chain_pen(chain).colour, 0.55)
        panel.level(1 / bins)
        panel.name_lanes(chains)

    def _density(self, figure: Drawing, box: Box) -> None:
        curves = self.densities
        panel = Panel(figure, box, "C  Density", padded(curves.x), (0, padded(curves.y, 0)[1]))
        panel.x_axis("Value")
        for chain, heights in enumerate(curves.y):
            panel.line(curves.x, heights, chain_pen(chain))
            if curves.discrete:
                panel.dots(curves.x, heights, panels.Dot(3, chain_pen(chain).colour))
        for margin in self.margins:
            panel.upright(margin)
        panel.key(self._keyed_chains)

    def _autocorrelation(self, figure: Drawing, box: Box) -> None:
        by_chain = autocorrelation(
            self.quantity.values, range(min(_LAGS + 1, self.quantity.draws))
        ).T
        lags = np.arange(by_chain.shape[1])
        across = (0, max(int(lags[-1]), 3))
        panel = Panel(figure, box, "D  Autocorrelation", across, padded(by_chain, 0, 1))
        panel.x_axis("Lag")
        panel.y_axis()
        panel.line(across, (0, 0), Pen(panels.SHADE, 0.6))
        for chain, correlations in enumerate(by_chain):
            panel.line(lags, correlations, chain_pen(chain))

    def _running_rhat(self, figure: Drawing, box: Box) -> None:
        rhat, limit = self._running.rhat, self.quantity.limits["rhat"]
        self._course(figure, box, "E  R-hat", [rhat], [limit], padded(rhat, 1, limit))

    def _running_ess(self, figure: Drawing, box: Box) -> None:
        running, limits = self._running, self.quantity.limits
        courses = [running.ess_bulk, running.ess_tail]
        minima = [limits["ess_bulk"], limits["ess_tail"]]
        highest = padded(*courses, *minima, 0)[1]
        self._course(figure, box, "F  MCMC ESS", courses, minima, (0, highest))

    def _course(
        self,
        figure: Drawing,
        box: Box,
        title: str,
        courses: list[Floats],
        limits: list[float | None],
        heights: panels.Range,
    ) -> None:
        """A diagnostic as the run lengthens, and in grey a second one if there is one."""
        draws = self._running.draws
        panel = Panel(figure, box, title, (0, 1.04 * draws[-1]), heights)
        if not np.isfinite(np.array(courses)).any():
            panel.say("No finite value")
            return
        panel.x_axis("Draws per chain")
        panel.y_axis()
        for second in courses[1:]:
            panel.line(draws, second, Pen("#808080", 1.3))
        panel.line(draws, courses[0], Pen())
        panel.dots(draws, courses[0], panels.Dot(1.6))
        for limit in dict.fromkeys(filter(None, limits)):
            panel.level(limit)


def rank_plot(ranks: Quantity, divergent: Flags | None) -> Plot:
    """The one figure of a quantity in a blinded report."""
    return QuantityFigure(ranks, divergent, "A  Trace, on the rank scale").brief_plot


def decision_plot(decision: Decision) -> Plot | None:
    """The probability as the run lengthens. None if it is pooled, or flat and resolved."""
    is_plain = decision.contrary_draws == 0 and decision.resolved
    if math.isnan(decision.ess) or not decision.indicator.size or is_plain:
        return None
    return Plot(partial(_draw_decision, decision), height=28)


def _draw_decision(decision: Decision, figure: Drawing) -> None:
    draws, shares, intervals = series.running_probability(decision)
    threshold, box = decision.rule.threshold, (_LEFT + 3, 9, _WIDTH - 19, 14.5)
    heights = padded(intervals, threshold)
    panel = Panel(figure, box, "Posterior probability", (0, int(draws[-1])), heights)
    panel.x_axis("Draws per chain", 6)
    panel.y_axis(3)
    panel.estimates(draws, shares, intervals, threshold)


def energy_plot(energy: Floats | None) -> Plot | None:
    """None unless the sampler stored energies that are finite and vary."""
    if energy is None or energy.shape[1] < 2 or not np.isfinite(energy).all():
        return None
    # Only differences are shown: the energy's level is that of the log density.
    relative = energy - energy[:, :1]
    return Plot(partial(_draw_energy, relative), height=31) if relative.any() else None


def _draw_energy(energy: Floats, figure: Drawing) -> None:
    centred, changes = energy - energy.mean(axis=1, keepdims=True), np.diff(energy)
    reach = float(np.quantile(np.abs(centred), 0.998) or np.abs(centred).max())
    levels, steps = (series.histograms(x, 25, (-reach, reach)) for x in (centred, changes))
    heights = (0, padded(levels, steps, 0)[1])
    title = "Energy and its changes, by chain"
    panel = Panel(figure, (1, 4.5, 168, 22), title, (0, len(energy)), heights)
    for chain in range(len(energy)):
        panel.area(*histogram_outline(levels[chain], lane_of(chain)), "#b8c7d9")
        panel.line(*histogram_outline(steps[chain], lane_of(chain)), Pen(width=0.7))
    panel.name_lanes(len(energy))
