"""batch-report.pdf."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from chainqual import clock, identity
from chainqual.assessment.notes import on_plan
from chainqual.batch.outcome import Job
from chainqual.batch.tally import MOST_NOTES, Tally
from chainqual.criteria import CRITERIA
from chainqual.documents.criteria_table import criteria_rows
from chainqual.documents.panels import Panel, chain_pen, histogram_outline
from chainqual.findings import Limits
from chainqual.sampling import SETTING_LABELS
from chainqual.writers.document import Document, render
from chainqual.writers.drawing import Drawing, Plot
from chainqual.writers.fonts import legible, printable, read_font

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


def _draw(distributions: Sequence[Distribution], figure: Drawing) -> None:
    for position, distribution in enumerate(distributions):
        values, limit = distribution.values, distribution.limit
        span = 0.0, 1.05 * max(values.max(), limit or 0)
        if distribution.criterion == "rhat":
            reach = (limit or 1.01) - 1
            highest = np.clip(values.max(), 1 + 1.2 * reach, 1 + _RHAT_AXIS_REACH * reach)
            span = min(1, values.min()), highest
        counts, _ = np.histogram(np.minimum(values, span[1]), _BINS, span)
        box = (12 + 55 * position, 9, 42, 37)
        panel = Panel(figure, box, "Fits", span, (0, max(int(counts.max()), 3)))
        panel.x_axis(distribution.label)
        panel.y_axis(4)
        panel.area(*histogram_outline(counts, span), chain_pen(2).colour)
        if limit is not None:
            panel.upright(limit)
