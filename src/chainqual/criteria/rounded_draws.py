"""Were the draws stored with so few digits that little is left of a quantity's spread?"""

import math
from collections.abc import Iterator

import numpy as np

from chainqual.criteria.base.criterion import Criterion, Run, Scope
from chainqual.findings import Finding, Status
from chainqual.quantities.quantity import Quantity

_MOST_STEPS = 1.25  # in an SD; rounding then adds 5% or more to the variance
_SAMPLED = 48  # draws of each variable, of which so narrow a spread leaves at most half distinct
_FEW_DIGITS = 4  # as BUGS writes


class RoundedDraws(Criterion):
    name = key = "rounded_draws"
    label, position, scope = "Rounded draws", 35, Scope.QUANTITY
    needs_statistic = False
    remark = "a quantity must vary by more than its last stored digit"
    headline = "The draws of {} were stored with too few digits."
    remedies = (
        "Store the draws with more digits (in CmdStan, sig_figs), or in a binary format. If "
        "these values really move in steps, set rounded_draws = false in the plan's criteria.",
    )
    meaning = (
        "The spread is about one unit in the last stored digit, so the SD, the interval and the "
        "diagnostics describe the rounding and not the posterior."
    )

    def judge(self, run: Run) -> Iterator[Finding]:
        """Only a quantity that fails gets a finding."""
        suspects = _few_valued(run)
        for quantity in run.quantities:
            examined = quantity.name in suspects and quantity.limits[self.name] and quantity.varies
            if examined and _is_rounded(quantity, run):
                yield self.on_quantity(quantity, Status.NOT_ASSESSABLE, self.meaning, None, None)


def _few_valued(run: Run) -> set[str]:
    """A quick first look, which passes over every continuous variable."""
    names: set[str] = set()
    for group in run.groups:
        ordered = np.sort(group.values[0, :: max(1, group.values.shape[1] // _SAMPLED)], axis=0)
        with np.errstate(all="ignore"):
            changes = (np.diff(ordered, axis=0) > 1e-9 * (ordered[-1] - ordered[0])).sum(axis=0)
        names.update(group.names[at] for at in np.flatnonzero(changes <= _SAMPLED // 2))
    return names


def _is_rounded(quantity: Quantity, run: Run) -> bool:
    """Counts, categories, years and doses move in steps too, and must be told from rounding."""
    distinct, sd = np.unique(quantity.values), quantity.statistics["sd"]
    with np.errstate(over="ignore"):
        gaps = np.diff(distinct)
    # An expression over rounded draws leaves far smaller gaps, from floating point.
    step = float(gaps[gaps > 1e-6 * sd].min(initial=math.inf))
    if not sd <= _MOST_STEPS * step < math.inf:
        return False
    digits = math.log10(np.abs(distinct).max() / step)
    if digits >= _FEW_DIGITS:
        return True
    place = round(math.log10(step))
    if not math.isclose(math.log10(step), place, abs_tol=1e-4):
        return False
    # Tenths could be shares, and four figures years, unless nothing was stored with more.
    doubtful = place == -1 or digits >= _FEW_DIGITS - 1
    return place <= -2 or (doubtful and run.shared(_all_have_few_digits))


def _all_have_few_digits(run: Run) -> bool:
    firsts = (group.values[0, :_SAMPLED].ravel() for group in run.draws.groups)
    finite = (value for values in firsts for value in values if math.isfinite(value))
    return all(float(f"{value:.{_FEW_DIGITS}g}") == value for value in finite)


CRITERIA = [RoundedDraws()]
