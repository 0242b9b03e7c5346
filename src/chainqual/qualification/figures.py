"""The figure of a case's input. It uses none of the diagnostics, which are under test."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from chainqual.documents.panels import Panel, Pen, chain_pen, histogram_outline, padded
from chainqual.writers.drawing import Drawing, Plot

_BINS = 20
_ROW_MM, _MARGINS_MM = 13, 13


def chains_plot(chains: Sequence[Sequence[float]]) -> Plot:
    """A row for each chain: its trace, and the histogram of its ranks among all the draws."""
    return Plot(partial(_draw, np.array(chains)), height=_ROW_MM * len(chains) + _MARGINS_MM)


def _draw(chains: NDArray[np.float64], figure: Drawing) -> None:
    count, length = chains.shape
    percentiles = 100 * (rankdata(chains).reshape(count, length) - 0.5) / chains.size
    bars = np.array([np.histogram(chain, _BINS, (0, 100))[0] for chain in percentiles])
    for chain, values in enumerate(chains):
        foot, colour = 9 + _ROW_MM * (count - 1 - chain), chain_pen(chain).colour
        titles = ("", "") if chain else ("Trace", "Ranks (dashed: even share)")
        trace = Panel(figure, (25, foot, 96, 11), titles[0], (0, length), padded(chains))
        trace.line(np.arange(1, length + 1), values, Pen(colour, 0.4))
        trace.y_axis()
        trace.name_row(float(np.mean(padded(chains))), f"Chain {chain + 1}", 23, gap=12)
        ranks = Panel(figure, (127, foot, 40, 11), titles[1], (0, 100), (0, int(bars.max())))
        ranks.area(*histogram_outline(bars[chain], (0, 100)), colour, 0.55)
        ranks.level(length / _BINS)
    trace.x_axis("Draw", 5)
    ranks.x_axis("Percentile of all draws", 2)
