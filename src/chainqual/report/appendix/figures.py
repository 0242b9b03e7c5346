"""The figures. Draws come only from `Detail.plotted`, which is on the rank scale if blinded."""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from chainqual.assessment.decisions import Decision
from chainqual.assessment.details import Detail
from chainqual.diagnostics import autocorrelation, ranks
from chainqual.diagnostics.arguments import Flags, Floats
from chainqual.report.appendix import panels, series
from chainqual.report.appendix.panels import REFERENCE, SHADE, in_lane, padded, panel, set_scale
from chainqual.report.publishing import Plot, chain_style

_LEFT, _WIDTH = 13, 156
_TRACE_STRETCHES = 720  # across the page: finer than a line is wide
_LAGS = 30
_INK = chain_style(0)["color"]
_ALARM = "#9b1c1c"


@dataclass(frozen=True, eq=False)
class QuantityFigure:
    """Six views of a quantity whose draws are finite and not all equal."""

    detail: Detail
    divergent: Flags | None

    @property
    def plot(self) -> Plot:
        return Plot(self._draw, height=76.5 + self._key_height)

    @cached_property
    def scale(self) -> series.Scale:
        return series.choose_scale(self.detail.plotted)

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
        margins = (m for d in self.detail.decisions for m in d.rule.when.margins)
        x = self.densities.x
        return [shown for m in margins if x[0] <= (shown := float(self.scale(m))) <= x[-1]]

    @cached_property
    def _values(self) -> Floats:
        return self.scale(self.detail.plotted)

    @property
    def _keyed_chains(self) -> int:
        chains = len(self._values)
        return chains if 1 < chains <= panels.MOST_STYLES else 0

    @property
    def _key_height(self) -> float:
        return panels.KEY_ROW * math.ceil(self._keyed_chains / panels.KEY_COLUMNS)

    def _draw(self, figure: Figure) -> None:
        foot, blinded = self._key_height, self.detail.blinded
        title = "A  Trace, on the rank scale" if blinded else "A  Trace"
        self._trace(panel(figure, (_LEFT, foot + 52, _WIDTH, 20), title))
        self._ranks(panel(figure, (_LEFT, foot + 38.5, _WIDTH, 8), "B  Ranks, by chain"))
        boxes = [(left, foot + 9.5, 29, 18.5) for left in (_LEFT, 53, 96, 139)]
        self._density(panel(figure, boxes[0], "C  Density", "Rank" if blinded else "Value"))
        self._autocorrelation(panel(figure, boxes[1], "D  Autocorrelation", "Lag"))
        self._running_rhat(panel(figure, boxes[2], "E  R-hat", "Draws per chain"))
        self._running_ess(panel(figure, boxes[3], "F  MCMC ESS", "Draws per chain"))
        word = "Chain " if self._keyed_chains <= panels.KEY_COLUMNS else ""
        entries = [(f"{word}{c + 1}", chain_style(c)) for c in range(self._keyed_chains)]
        panels.key(figure, entries, foot)

    def _trace(self, axes: Axes) -> None:
        chains, draws = self._values.shape
        lines = []
        for chain, values in enumerate(self._values):
            kept = series.extremes(values, max(_TRACE_STRETCHES // chains, 4))
            lines.append(np.column_stack([in_lane(chain, kept / max(draws - 1, 1)), values[kept]]))
        traces = LineCollection(lines, colors=panels.colours(chains), linewidths=0.35)
        axes.add_collection(traces, autolim=False)
        low, high = padded(self._values.min(), self._values.max())
        if self.shows_divergences:
            low -= 0.08 * (high - low)
            self._mark_divergences(axes)
        self._mark_faults(axes)
        set_scale(axes, "y", low, high, 4)
        panels.set_lanes(axes, chains, named=False)

    def _mark_divergences(self, axes: Axes) -> None:
        chains, draws = np.nonzero(self.divergent)
        places = in_lane(0, draws / max(self._values.shape[1] - 1, 1)) + chains
        cell = len(self._values) / _TRACE_STRETCHES
        ticks = [[(x, 0), (x, 0.09)] for x in np.unique(np.round(places / cell)) * cell]
        marks = LineCollection(ticks, colors=_ALARM, transform=axes.get_xaxis_transform())
        axes.add_collection(marks, autolim=False)

    def _mark_faults(self, axes: Axes) -> None:
        chains, draws = self._values.shape
        for mark in dict.fromkeys(self.detail.marks):
            ends = in_lane(mark.chain - 1, np.array([mark.first - 1, mark.last]) / draws)
            margin = chains / 400  # so that a single draw shows
            # A whole chain is paler, so that a stretch within it still shows.
            alpha = 0.08 if mark.last - mark.first + 1 == draws else 0.2
            axes.axvspan(
                ends[0] - margin, ends[1] + margin, color="black", alpha=alpha, linewidth=0
            )

    def _ranks(self, axes: Axes) -> None:
        chains, draws = self._values.shape
        bins = min(20 if chains <= 6 else 10, draws)
        shares = series.histograms(ranks(self.detail.plotted), bins, (0.5, chains * draws + 0.5))
        shapes = [panels.outline(chain, heights) for chain, heights in enumerate(shares)]
        bars = PolyCollection(shapes, facecolors=panels.colours(chains), alpha=0.55, linewidths=0)
        axes.add_collection(bars, autolim=False)
        axes.axhline(1 / bins, **REFERENCE)
        axes.set(ylim=(0, shares.max()), yticks=[])
        axes.spines["left"].set_visible(False)
        panels.set_lanes(axes, chains)

    def _density(self, axes: Axes) -> None:
        curves = self.densities
        if curves.discrete:
            for chain, shares in enumerate(curves.y):
                axes.plot(curves.x, shares, marker="o", **chain_style(chain))
        else:
            panels.overlay(axes, curves.x, curves.y)
        for margin in self.margins:
            axes.axvline(margin, **REFERENCE)
        axes.set(ylim=(0, 1.08 * (curves.y.max() or 1)), yticks=[])
        axes.spines["left"].set_visible(False)
        set_scale(axes, "x", *padded(curves.x))

    def _autocorrelation(self, axes: Axes) -> None:
        by_chain = autocorrelation(self.detail.plotted, _LAGS)
        lags = np.arange(by_chain.shape[1], dtype=float)
        axes.axhline(0, color=SHADE, linewidth=0.6, zorder=0)
        panels.overlay(axes, lags, by_chain)
        set_scale(axes, "x", 0, max(lags[-1], 3))
        set_scale(axes, "y", *padded(by_chain, 0, 1))

    def _running_rhat(self, axes: Axes) -> None:
        running, limit = self.detail.running, self.detail.verdict.limits.rhat_max
        if self._has_course(axes, running.rhat):
            axes.plot(running.draws, running.rhat, color=_INK, marker="o", markersize=1.6)
            _limit_lines(axes, limit)
            set_scale(axes, "y", *padded(running.rhat, 1, limit))

    def _running_ess(self, axes: Axes) -> None:
        running, limits = self.detail.running, self.detail.verdict.limits
        if self._has_course(axes, running.ess_bulk):
            axes.plot(running.draws, running.ess_bulk, color=_INK, marker="o", markersize=1.6)
            axes.plot(running.draws, running.ess_tail, color="#808080", linewidth=1.3, zorder=1)
            minima = (limits.ess_bulk_min, limits.ess_tail_min)
            _limit_lines(axes, *minima)
            set_scale(axes, "y", 0, padded(running.ess_bulk, running.ess_tail, 0, *minima)[1])

    def _has_course(self, axes: Axes, values: Floats) -> bool:
        """Set the axis of draws, or say in the panel that there is nothing to draw."""
        if np.isfinite(values).any():
            set_scale(axes, "x", 0, 1.04 * self._values.shape[1], 3)
            return True
        axes.set(xticks=[], yticks=[])
        axes.text(0.5, 0.5, "No finite value", ha="center", va="center")
        return False


def _limit_lines(axes: Axes, *limits: float | None) -> None:
    for limit in dict.fromkeys(filter(None, limits)):
        axes.axhline(limit, **REFERENCE)


def decision_plot(decision: Decision) -> Plot | None:
    """The probability as the run lengthens; None if it has no Monte Carlo interval."""
    return None if math.isnan(decision.ess) else Plot(partial(_draw_decision, decision), height=34)


def _draw_decision(decision: Decision, figure: Figure) -> None:
    draws, shares, intervals = series.running_probability(decision)
    axes = panel(figure, (_LEFT, 9, _WIDTH - 16, 20.5), "Posterior probability", "Draws per chain")
    axes.fill_between(draws, *intervals.T, color=SHADE, linewidth=0)
    axes.plot(draws, shares, color=_INK, linewidth=1.1)
    threshold = decision.rule.threshold
    axes.axhline(threshold, **REFERENCE)
    axes.text(1.01, threshold, "Threshold", va="center", transform=axes.get_yaxis_transform())
    set_scale(axes, "x", 0, draws[-1], 6)
    set_scale(axes, "y", *padded(intervals, threshold), 4)


def energy_plot(energy: Floats | None) -> Plot | None:
    """None unless the sampler stored energies that are finite and vary."""
    if energy is None or energy.shape[1] < 2 or not np.isfinite(energy).all():
        return None
    # Only differences are shown: the energy's level is that of the log density.
    relative = energy - energy[:, :1]
    return Plot(partial(_draw_energy, relative), height=31) if relative.any() else None


def _draw_energy(energy: Floats, figure: Figure) -> None:
    centred, changes = energy - energy.mean(axis=1, keepdims=True), np.diff(energy)
    reach = float(np.quantile(np.abs(centred), 0.998) or np.abs(centred).max())
    levels, steps = (series.histograms(x, 25, (-reach, reach)) for x in (centred, changes))
    axes = panel(figure, (1, 4.5, 168, 22), "Energy and its changes, by chain")
    filled = [panels.outline(chain, heights) for chain, heights in enumerate(levels)]
    axes.add_collection(PolyCollection(filled, facecolors="#b8c7d9", linewidths=0), autolim=False)
    lines = [panels.outline(chain, heights) for chain, heights in enumerate(steps)]
    axes.add_collection(LineCollection(lines, colors=_INK, linewidths=0.7), autolim=False)
    axes.set(ylim=(0, 1.05 * max(levels.max(), steps.max())), yticks=[])
    axes.spines["left"].set_visible(False)
    panels.set_lanes(axes, len(energy))
