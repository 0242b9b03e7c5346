"""batch-report.pdf."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from numpy.typing import NDArray

from chainqual import clock, identity
from chainqual.assessment.notes import on_plan
from chainqual.batch.outcome import Job
from chainqual.batch.tally import MOST_NOTES, Tally
from chainqual.criteria import CRITERIA
from chainqual.documents.criteria_table import criteria_rows
from chainqual.findings import Limits
from chainqual.sampling import SETTING_LABELS
from chainqual.writers.document import Document, render
from chainqual.writers.fonts import legible, read_font
from chainqual.writers.plots import Plot, chain_style
from chainqual.writers.templating import printable

TITLE = "Batch report on MCMC convergence"
_BINS = 24
_RHAT_AXIS_REACH = 5  # times the limit's distance from 1: one wild fit must not squash the rest


@dataclass(frozen=True)
class Distribution:
    """One value for each fit that has it: the worst over the fit's quantities."""

    label: str
    criterion: str
    limit: float | None
    values: NDArray[np.float64]

    def percentile(self, percent: float) -> float:
        """The value of an actual fit, so that an infinite R-hat is never interpolated."""
        return float(np.percentile(self.values, percent, method="inverted_cdf"))


def batch_document(tally: Tally, job: Job) -> Document:
    """The report on a finished batch."""
    plan = job.plan
    chains = max(tally.chains, key=tally.chains.__getitem__, default=plan.sampling.chains or 1)
    limits = plan.run_limits(chains)
    distributions = _distributions(tally, limits)
    fonts = list(map(read_font, plan.style.fonts))
    context = {
        "plan": plan,
        "job": job,
        "tally": tally,
        "chains": chains,
        "limits": limits,
        "failures": sorted(tally.failures.items(), key=lambda item: -item[1].total()),
        "distributions": distributions,
        "histograms": Plot(partial(_draw, distributions), height=52),
        "criteria": criteria_rows(plan, chains),
        "labels": {name: criterion.label for name, criterion in CRITERIA.items()},
        "on_plan": [note.text for note in on_plan(plan, chains, job.run.analysis)],
        "notes": tally.notes.most_common(MOST_NOTES),
        "setting_labels": SETTING_LABELS,
        "version": identity.__version__,
        "build_hash": identity.build_hash(),
        "created": clock.now(),
    }
    return render(
        "batch/report.html",
        context,
        title=TITLE,
        protocol=plan.study.protocol if plan.fingerprint else "Protocol not stated",
        style=plan.style,
        filters={"showable": lambda text: legible(printable(text), fonts)},
    )


def _distributions(tally: Tally, limits: Limits) -> list[Distribution]:
    kinds = {
        "max_rhat": ("Largest R-hat", "rhat", limits["rhat"]),
        "min_ess_bulk": ("Smallest bulk MCMC ESS", "ess_bulk", limits["ess_bulk"]),
        "min_ess_tail": ("Smallest tail MCMC ESS", "ess_tail", limits["ess_tail"]),
    }
    found = {name: np.array(values) for name, values in tally.extremes.items()}
    return [
        Distribution(*kinds[name], defined)
        for name, values in found.items()
        if (defined := values[~np.isnan(values)]).size
    ]


def _draw(distributions: Sequence[Distribution], figure: Figure) -> None:
    for position, distribution in enumerate(distributions):
        axes = figure.add_axes((0.085 + 0.32 * position, 0.19, 0.245, 0.76))
        _histogram(axes, distribution)
    figure.axes[0].set_ylabel("Fits")


def _histogram(axes: Axes, distribution: Distribution) -> None:
    values, limit = distribution.values, distribution.limit
    if distribution.criterion == "rhat":
        reach = (limit or 1.01) - 1
        lowest = min(1, values.min())
        highest = np.clip(values.max(), 1 + 1.2 * reach, 1 + _RHAT_AXIS_REACH * reach)
    else:
        lowest, highest = 0, 1.05 * max(values.max(), limit or 0)
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    counts, edges = np.histogram(np.minimum(values, highest), _BINS, (lowest, highest))
    axes.stairs(counts, edges, fill=True, color=chain_style(2)["color"])
    if limit is not None:
        axes.axvline(limit, color="black", linestyle=(0, (4, 2)))
    axes.set_xlabel(distribution.label)
    axes.xaxis.set_major_locator(MaxNLocator(3))
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
