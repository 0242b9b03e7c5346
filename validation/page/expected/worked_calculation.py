"""The worked calculation of R-hat, repeated from the draws."""

import math
import re

import numpy as np
from scipy import stats

from ..cells import Number, decimals, only_if, reference


def hold_worked(part, fit):
    """Of the primary estimand, or else the first quantity with plots whose R-hat is finite."""
    usable = [] if fit is None or fit["blinded"] else [*fit.worst.estimands, *fit.worst.plotted]
    usable = [each for each in usable if (each["rhat"] or math.inf) < math.inf]
    section = part.select(
        "self::*[following-sibling::*[1]/@id = 'halves' or preceding::*/@id = 'halves']"
    )
    if not (section := section + part.section("halves", usable)):
        return
    quantity = min(usable, key=lambda each: not each.is_primary)
    x, n, limit = quantity.draws, quantity["draws"] // 2, quantity.limit("rhat")
    section.says(
        "definition of", reference("halves"), reference("steps"), quantity.title, fit.worst.named
    )
    section.says("Splitting", 2 * len(x), n, only_if(x.shape[1] % 2, "middle draw"))
    section.says("folded about", Number(np.median(x), unit=x.std() / 1e4))
    section.says("column of means", n)
    forms = {"Draws": x, "(bulk)": x, "Folded": np.abs(x - np.median(x))}
    if not np.ptp(forms["Folded"]):
        del forms["Folded"]
    halves = [{0: f"{chain}{half}"} for chain in range(1, len(x) + 1) for half in "ab"]
    steps = [{0: "W"}, {0: "B"}, {0: ["V", n - 1, "W + B", n]}, {0: "R-hat = (V/W)1/2"}]
    for column, (name, draws) in enumerate(forms.items(), 1):
        split = np.stack([draws[:, :n], draws[:, -n:]], axis=1).reshape(-1, n)
        if column > 1:
            scores = (stats.rankdata(split) - 3 / 8) / (split.size + 1 / 4)
            split = stats.norm.ppf(scores).reshape(split.shape)
        means, variances = split.mean(axis=1), split.var(axis=1, ddof=1)
        for row, mean, variance in zip(halves, means, variances, strict=True):
            row[2 * column - 1] = Number(mean, unit=np.ptp(means) / 1e4)
            row[2 * column] = Number(variance, 6)
        w, b = variances.mean(), n * means.var(ddof=1)
        v = ((n - 1) * w + b) / n
        found = [*(Number(each, 6) for each in (w, b, v)), decimals(np.sqrt(v / w), 5, limit)]
        for row, value in zip(steps, found, strict=True):
            row[name] = value
    table = section.table("halves", quantity.title)
    table.holds(halves)
    named = [re.sub(" .* ", " ", heading) for heading in table.headings[1:]]
    wanted = [
        f"{form} {of}" for form in ("Draws", "Normal", "Folded") for of in ("Mean", "Variance")
    ]
    part.audit.expect("Headings of the half-chains", named, wanted[: 2 * len(forms)])
    section.table("steps").holds(steps)
    which = "larger" if "Folded" in forms else "the bulk value"
    section.says("^R-hat is", which, decimals(quantity["rhat"], 5, limit))
