"""Axes at fixed places, and chains drawn over one another or side by side."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from chainqual.diagnostics.arguments import Floats
from chainqual.report.publishing import chain_style

Box = tuple[float, float, float, float]  # left, bottom, width and height in millimetres

REFERENCE: dict[str, Any] = {"color": "black", "linewidth": 0.6, "linestyle": (0, (3, 2))}
SHADE = "#d9d9d9"
MOST_STYLES = 20
KEY_COLUMNS = 8
KEY_ROW = 4

_LANE = 0.94  # the share of a chain's lane that is drawn in; the rest parts it from the next
_MOST_NAMED_LANES = 8


def panel(figure: Figure, box: Box, title: str, xlabel: str = "") -> Axes:
    width, height = figure.get_size_inches() * 25.4
    axes = figure.add_axes((box[0] / width, box[1] / height, box[2] / width, box[3] / height))
    axes.set_title(title)
    axes.set_xlabel(xlabel)
    # Fixed places spare matplotlib from measuring every tick label.
    axes.xaxis.set_label_coords(0.5, -5 / box[3])
    axes.yaxis.set_label_coords(0, 0.5)
    return axes


def set_scale(axes: Axes, which: str, low: float, high: float, intervals: int = 3) -> None:
    """Limits, and a few round ticks within them."""
    ticks = MaxNLocator(intervals, steps=[1, 2, 5, 10]).tick_values(low, high)
    step = ticks[1] - ticks[0]
    decimals = max(0, -math.floor(math.log10(step) + 1e-6))
    ticks = [tick for tick in ticks if low - step / 1e6 <= tick <= high + step / 1e6]
    labels = [f"{tick:z,.{decimals}f}".replace("-", "−") for tick in ticks]
    getattr(axes, f"set_{which}ticks")(ticks, labels)
    getattr(axes, f"set_{which}lim")(low, high)


def padded(*values: Floats | float | None) -> tuple[float, float]:
    """A range a little wider than that of the finite values."""
    known = np.concatenate([np.ravel(value) for value in values if value is not None])
    low, high = known[np.isfinite(known)].min(), known[np.isfinite(known)].max()
    margin = 0.06 * (high - low) or 0.01
    return low - margin, high + margin


def in_lane(chain: int, position: Floats | float) -> Floats:
    """Where a position from 0 to 1 within a chain lies, with the chains side by side."""
    return np.asarray(chain + (1 - _LANE) / 2 + _LANE * position)


def set_lanes(axes: Axes, chains: int, *, named: bool = True) -> None:
    numbers = range(1, chains + 1, math.ceil(chains / MOST_STYLES)) if named else range(0)
    word = "Chain " if chains <= _MOST_NAMED_LANES else ""
    axes.set_xticks([n - 0.5 for n in numbers], [f"{word}{n}" for n in numbers])
    axes.tick_params(axis="x", length=0)
    axes.set_xlim(0, chains)


def outline(chain: int, heights: Floats) -> Floats:
    """The corners of a histogram that fills a chain's lane."""
    edges = in_lane(chain, np.linspace(0, 1, len(heights) + 1))
    return np.column_stack([edges.repeat(2), np.pad(heights.repeat(2), 1)])


def colours(chains: int) -> list[str]:
    return [chain_style(chain)["color"] for chain in range(chains)]


def overlay(axes: Axes, x: Floats, by_chain: Floats) -> None:
    lines = [np.column_stack([x, y]) for y in by_chain]
    dashes = [chain_style(chain)["linestyle"] for chain in range(len(lines))]
    collection = LineCollection(lines, colors=colours(len(lines)), linestyles=dashes)
    axes.add_collection(collection, autolim=False)


def key(figure: Figure, entries: Sequence[tuple[str, dict[str, Any]]], top: float) -> None:
    """A legend in rows across the figure, from `top` millimetres above its foot."""
    width, height = figure.get_size_inches() * 25.4
    for index, (text, style) in enumerate(entries):
        row, column = divmod(index, KEY_COLUMNS)
        x, y = 13 + 19.5 * column, (top - KEY_ROW * (row + 0.5)) / height
        figure.add_artist(Line2D([x / width, (x + 6.5) / width], [y, y], **style))
        figure.text((x + 7.3) / width, y, text, va="center")
