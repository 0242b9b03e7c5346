"""What each figure must draw. Distances are in points on the page, where a line is about one."""

import numpy as np
from scipy import stats

import chainqual as cq

from ..evidence import Source
from .drawn import tick_value

DRAWS = Source.INPUT
HAIR, LINE = 0.15, 1
_Z = stats.norm.ppf(0.995)
_PANELS = {"A": "Trace", "B": "Ranks", "C": "Density", "D": "Autocorr", "E": "R-hat", "F": "ESS"}


def lies_at(record, what, places, values, axis):
    """The places on the page are where the axis has those values."""
    start, slope = axis.coef
    expected = (np.asarray(values, float) - start) / slope
    record.equal(f"{what}: how many", np.size(places), expected.size, source=DRAWS)
    if expected.size:
        record.close(f"{what}, in points on the page", places, expected, abs=HAIR, source=DRAWS)


def _side_by_side(shapes):
    return sorted(shapes, key=lambda shape: shape.points[0, 0])


def _heights(shapes):
    return sorted(shape.points[0, 1] for shape in shapes)


def _uprights(panel):
    return sorted(shape.points[0, 0] for shape in panel.limits)


def hold_panels(record, figure, letters):
    found = [key for key in _PANELS if figure.has(f"{key} ")]
    record.equal("Panels", found, list(letters), source=Source.SPECIFICATION)
    for key in letters:
        record.contains("Title", figure.label(f"{key} ").text, _PANELS[key], source=DRAWS)


def hold_trace(record, figure, draws, divergent, stretches):
    panel, length = figure.panel("A "), draws.shape[1]
    lanes = _side_by_side(line for line in panel.lines if len(line.points) > 2)
    axis, places, values, escapes = panel.axis(1), [], [], []
    record.equal("Traces", len(lanes), len(draws), source=DRAWS)
    grids = [np.linspace(*lane.points[[0, -1], 0], length) for lane in lanes]
    for lane, grid, chain in zip(lanes, grids, draws, strict=True):
        x, y = lane.points.T
        places += list(y)
        values += list(chain[np.rint(np.interp(x, grid, range(length))).astype(int)])
        near, true = np.abs(grid[:, None] - x) < 1.5, (chain - axis.coef[0]) / axis.coef[1]
        through = np.interp(grid[:, None] + [-HAIR, HAIR], x, y)
        around = np.hstack([np.where(near, y, through[:, :1]), through])
        escapes += [true - around.max(1), around.min(1) - true]
    lies_at(record, "Each corner of the traces", places, values, axis)
    what = "Points by which a draw, such as a spike, is beyond the trace around it"
    record.at_most(what, np.max(escapes), LINE, source=DRAWS)
    ticks = sorted(line.points[0, 0] for line in panel.lines if len(line.points) == 2)
    expected = np.array(grids)[divergent.astype(bool)]
    record.close("Ticks at divergences", [0, *ticks], [0, *expected], abs=0.5, source=DRAWS)
    shaded = sorted((min(x := area.points[:, 0]), max(x)) for area in panel.areas)
    reach = np.array([-0.5, 0.5]) * (grids[0][1] - grids[0][0])
    expected = {
        (*(grids[s["chain"] - 1][[s["first"] - 1, s["last"] - 1]] + reach),) for s in stretches
    }
    record.close("Shading", [(0, 0), *shaded], [(0, 0), *sorted(expected)], abs=1.3, source=DRAWS)


def _bars(shape, base):
    """The heights in the outline of a histogram."""
    x, y = shape.points.T
    return y[:-1][(np.diff(x) > 0) & (np.diff(y) == 0)] - base


def _hold_lanes(record, figure, panel):
    middles = np.array([area.centre[0] for area in _side_by_side(panel.areas)])
    row = [run for run in figure.labels if 0 < panel.low[1] - run.baseline < 12]
    lanes = [np.abs(middles - (run.box.left + run.box.right) / 2).argmin() + 1 for run in row]
    expected = [f"{'Chain ' * (len(middles) <= 10)}{lane}" for lane in lanes]
    record.equal("Names beneath the chains", [run.text for run in row], expected, source=DRAWS)
    record.at_least("Chains that are named", len(row), min(len(middles), 10), source=DRAWS)


def hold_ranks(record, figure, draws):
    panel = figure.panel("B ")
    bars = np.array([_bars(area, panel.low[1]) for area in _side_by_side(panel.areas)])
    (level,) = np.array(_heights(panel.limits)) - panel.low[1]
    ranks, bins = stats.rankdata(draws).reshape(draws.shape), bars.shape[1]
    counts = [np.histogram(chain, bins, (0.5, draws.size + 0.5))[0] for chain in ranks]
    drawn = bars / level * draws.shape[1] / bins
    record.at_least("Bars of ranks", bins, 10, source=Source.SPECIFICATION)
    record.close("Draws in each bar", drawn, np.array(counts), abs=0.4, rel=0.005, source=DRAWS)
    _hold_lanes(record, figure, panel)


def _by_key(figure, panel, chains):
    """Each chain's curve, found by the colour and dashes that the key gives it."""
    if not 1 < chains <= 20:
        yield from (line.points.T for line in panel.lines[-chains:])
        return
    for chain in range(1, chains + 1):
        label = min(
            (r for r in figure.labels if r.text == f"Chain {chain}"), key=lambda r: r.baseline
        )
        beside = (label.box.left, label.baseline)
        sample = min(figure.shapes, key=lambda shape: np.hypot(*(shape.points[-1] - beside)))
        (curve,) = (
            c for c in panel.lines if (c.stroke, c.dashes) == (sample.stroke, sample.dashes)
        )
        yield curve.points.T


def hold_densities(record, figure, draws, span, margins, discrete):
    """Against a normal kernel of Silverman's width, about the middle of each draw's bin."""
    panel, drawn, expected = figure.panel("C "), [], []
    axis, (low, high) = panel.axis(0), span
    for (x, y), chain in zip(_by_key(figure, panel, len(draws)), draws, strict=True):
        drawn.append(y - panel.low[1])
        if discrete:
            lies_at(record, "Values", x, np.unique(draws), axis)
            expected.append([np.mean(chain == value) for value in np.unique(draws)])
            continue
        half_bin = (high - low) / len(x) / 2
        lies_at(record, "Ends of a density", x[[0, -1]], [low + half_bin, high - half_bin], axis)
        width = 0.9 * min(chain.std(), stats.iqr(chain) / 1.34) * len(chain) ** -0.2
        counts, edges = np.histogram(chain, len(x), (low, high))
        within = np.repeat(edges[:-1] + half_bin, counts)
        reflected = np.r_[within, 2 * low - within, 2 * high - within]
        kernels = (axis(x)[:, None] - reflected) / (width := max(width, 2 * half_bin))
        expected.append(np.exp(-(kernels**2) / 2).sum(axis=1) / width)
    shapes = [np.array(each) / np.max(each) for each in (drawn, expected)]
    record.close("Densities, over the highest", *shapes, abs=0.01, source=DRAWS)
    lies_at(record, "Margins", _uprights(panel), sorted(margins), axis)


def hold_autocorrelations(record, figure, draws):
    panel = figure.panel("D ")
    x, y = np.array(list(_by_key(figure, panel, len(draws)))).transpose(1, 0, 2)
    lags, centred = range(x.shape[1]), draws - draws.mean(axis=1, keepdims=True)
    expected = [[d[lag:] @ d[: len(d) - lag] / (d @ d) for lag in lags] for d in centred]
    record.equal("Lags from 0", len(lags), min(31, draws.shape[1]), source=Source.SPECIFICATION)
    lies_at(record, "Lags", x, [lags] * len(draws), panel.axis(0))
    lies_at(record, "Autocorrelations", y, expected, panel.axis(1))


def _lengths(record, name, panel, line, draws):
    ends = np.rint(panel.axis(0)(line.points[:, 0])).astype(int)
    record.at_least(
        f"{name}: points on the course", len(set(ends)), min(5, ends[-1] // 5), source=DRAWS
    )
    record.equal(f"{name}: draws at its end", ends[-1], draws.shape[1], source=DRAWS)
    return ends


def hold_running(record, figure, draws, limits):
    """R-hat and ESS of the first draws of each chain, by the functions validated elsewhere."""
    rhat, ess = figure.panel("E "), figure.panel("F ")
    (course,), (tail, bulk) = rhat.lines, sorted(ess.lines, key=lambda line: len(set(line.stroke)))
    for name, panel, line, statistic in (
        ("Running R-hat", rhat, course, cq.rhat),
        ("Running bulk ESS", ess, bulk, lambda x: cq.ess(x, method="bulk")),
        ("Running tail ESS", ess, tail, lambda x: cq.ess(x, method="tail")),
    ):
        values = [statistic(draws[:, :end]) for end in _lengths(record, name, panel, line, draws)]
        lies_at(record, name, line.points[:, 1], values, panel.axis(1))
    dots = [marker.centre for marker in ess.markers]
    record.close("The dots are on bulk ESS", dots, bulk.points, abs=HAIR, source=DRAWS)
    for panel, own in ((rhat, limits[:1]), (ess, limits[1:])):
        in_force = sorted(set(filter(None, own)))
        lies_at(record, "Limits", _heights(panel.limits), in_force, panel.axis(1))


def _band(panel):
    (area,) = panel.areas
    half = len(area.points) // 2
    return np.array([area.points[:half], area.points[half : 2 * half][::-1]]).transpose(2, 0, 1)


def _hold_band(record, panel, line, intervals, threshold):
    x, y = _band(panel)
    record.close("The band is about the line", x, [line.points[:, 0]] * 2, abs=HAIR, source=DRAWS)
    lies_at(record, "The band", y, intervals, panel.axis(1))
    lies_at(record, "Threshold", _heights(panel.limits), [threshold], panel.axis(1))


def hold_probability(record, figure, holds, decision):
    panel, what = figure.panel("Posterior"), "Running probability"
    (line,) = panel.lines
    ends = _lengths(record, what, panel, line, holds)
    p, n = np.array([holds[:, :end].mean() for end in ends]), decision["ess"] * ends / ends[-1]
    lies_at(record, what, line.points[:, 1], p, panel.axis(1))
    reach = _Z * np.sqrt(p * (1 - p) / n + (_Z / 2 / n) ** 2)
    wilson = (p + _Z**2 / 2 / n + np.array([-reach, reach])) / (1 + _Z**2 / n)
    _hold_band(record, panel, line, wilson, decision["threshold"])


def hold_energy(record, figure, energy):
    panel, centred = figure.panel("Energy"), energy - energy.mean(axis=1, keepdims=True)
    shapes = (panel.areas, panel.lines)
    drawn = np.array([[_bars(s, panel.low[1]) for s in _side_by_side(each)] for each in shapes])
    reach = np.quantile(np.abs(centred), 0.998)
    shares = np.array(
        [
            [np.histogram(chain, drawn.shape[-1], (-reach, reach))[0] / len(chain) for chain in x]
            for x in (centred, np.diff(energy))
        ]
    )
    what = "Energy and its changes: bars, over the highest"
    record.close(what, drawn / drawn.max(), shares / shares.max(), abs=0.005, source=DRAWS)
    _hold_lanes(record, figure, panel)


def hold_forest(record, figure, name, ends, marks, margins):
    """From the top: both limits and the median; and the name, whether primary, whether it fails."""
    panel = figure.panel("Median")
    lines, markers = (sorted(s, key=lambda s: -s.centre[1]) for s in (panel.lines, panel.markers))
    drawn = [[*line.points[:, 0], m.centre[0]] for line, m in zip(lines, markers, strict=True)]
    lies_at(record, "Limits and medians", drawn, ends, panel.axis(0))
    lies_at(record, "Margins", _uprights(panel), margins, panel.axis(0))
    names = [
        min(figure.labels, key=lambda run: abs(run.baseline + 3 - m.centre[1])) for m in markers
    ]
    found = [[run.text, not m.curved, m.is_open] for run, m in zip(names, markers, strict=True)]
    record.equal("Name, square, open", found, marks, source=DRAWS)
    _hold_axis_name(record, figure, name)


def _hold_axis_name(record, figure, name):
    record.equal("The axis", min(figure.labels, key=lambda r: r.baseline).text, name, source=DRAWS)


def hold_tipping(record, figure, key, grid, decisions, open):
    panel = figure.panel("Posterior")
    (line,), markers = panel.lines, _side_by_side(panel.markers)
    x, y = np.array([line.points, [marker.centre for marker in markers]]).transpose(2, 0, 1)
    lies_at(record, "Grid", x, [grid] * 2, panel.axis(0))
    shares = [each["probability"] for each in decisions]
    lies_at(record, "Probabilities", y, [shares] * 2, panel.axis(1))
    intervals = np.transpose([each["interval"] for each in decisions])
    _hold_band(record, panel, line, intervals, decisions[0]["threshold"])
    record.equal("Open points", [marker.is_open for marker in markers], open, source=DRAWS)
    _hold_axis_name(record, figure, key)


def _scale(ticks):
    places, labels = zip(*ticks, strict=True)
    return np.polynomial.Polynomial.fit(places, list(map(tick_value, labels)), 1).convert()


def hold_histograms(record, figure, columns, limits):
    """Side by side, each over an axis whose labels are centred on their values."""
    areas = _side_by_side(s for s in figure.shapes if s.fill and len(s.points) > 20)
    uprights = _side_by_side(shape for shape in figure.shapes if shape.is_limit)
    for area, upright, (name, values), limit in zip(
        areas, uprights, columns.items(), limits, strict=True
    ):
        x, base = area.points[:, 0], area.points[0, 1]
        labels = [
            ((r.box.left + r.box.right) / 2, base - r.baseline, r.text) for r in figure.labels
        ]
        labels = [label for label in labels if x.min() - 7 < label[0] < x.max() + 7]
        record.contains("Axis", max(labels, key=lambda label: label[1])[2], name, source=DRAWS)
        axis = _scale((place, text) for place, depth, text in labels if 6 < depth < 18)
        edges, bars = np.unique(x), _bars(area, base)
        beside = (r for r in figure.labels if 0 < x.min() - r.box.right < 14 and r.text.isdigit())
        counts = np.rint(bars * _scale((r.baseline, r.text) for r in beside).coef[1]).astype(int)
        middles = np.repeat(edges[:-1] + np.diff(edges) / 2, counts)
        places = np.minimum((np.sort(values) - axis.coef[0]) / axis.coef[1], edges[-1])
        half = np.diff(edges).max() / 2 + 2 * HAIR
        record.close(f"{name}: each fit is in its bar", middles, places, abs=half, source=DRAWS)
        lies_at(record, f"{name}: limit", upright.points[0, 0], limit, axis)
