"""Every routine statistic at once, sharing one sort of each variable."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chainqual.diagnostics import r_hat
from chainqual.diagnostics.arguments import Floats
from chainqual.diagnostics.blind_spots.runs import count_true
from chainqual.diagnostics.blocks import Chains, Columns, all_finite, map_columns, pool, usable
from chainqual.diagnostics.effective_size import bulk_ess, mean_ess, tail_ess
from chainqual.diagnostics.geyer import MIN_DRAWS_ESS, ess_cap
from chainqual.diagnostics.moments import moments
from chainqual.diagnostics.monte_carlo_error import mean_mcse, sd_mcse
from chainqual.diagnostics.ordering import sorted_quantile
from chainqual.diagnostics.transforms import ordered

QUANTILES = {"median": 0.5, "q2.5": 0.025, "q97.5": 0.975}
_RHATS = {
    "rhat": r_hat.headline_rhat,
    "rhat_bulk": r_hat.bulk_rhat,
    "rhat_folded": r_hat.folded_rhat,
    "rhat_split": r_hat.split_rhat,
    "rhat_classic": r_hat.classic_rhat,
}
_PRECISION = {
    "ess_bulk": bulk_ess,
    "ess_tail": tail_ess,
    "mcse_mean": mean_mcse,
    "mcse_sd": sd_mcse,
}
SUMMARY_COLUMNS = ("mean", "sd", *QUANTILES, *_RHATS, *_PRECISION)


def summarise(x: ArrayLike) -> dict[str, NDArray[Any]]:
    """Estimates and diagnostics of every variable, equal to those of the single functions.

    Parameters
    ----------
    x : array_like
        Draws after warm-up, of shape (chain, draw, variable).

    Returns
    -------
    dict of ndarray
        A value per variable for `SUMMARY_COLUMNS`, `ess_mean` and the facts that explain them:
        `finite` (if not, every statistic is NaN), `constant`, `rarer_count` (of the rarer value
        in two-valued draws, otherwise NaN) and `ess_capped` (bulk, tail or mean).
    """
    return map_columns(_summarise_block, x, large=True)


def _summarise_block(block: Floats) -> Columns:
    x, finite = Chains(usable(block, 1)), all_finite(block)
    _, chains, draws = block.shape
    found = {"mean": moments(x).mean, "sd": moments(x).sd}
    if draws >= r_hat.MIN_DRAWS_RHAT:
        found |= {name: form(x) for name, form in _RHATS.items()}
    if draws >= MIN_DRAWS_ESS:
        found |= {name: form(x) for name, form in _PRECISION.items()} | {"ess_mean": mean_ess(x)}
    found |= {name: sorted_quantile(ordered(x), prob) for name, prob in QUANTILES.items()}
    names = (*SUMMARY_COLUMNS, "ess_mean")
    columns = {name: np.where(finite, found.get(name, np.nan), np.nan) for name in names}
    sizes = np.array([columns["ess_bulk"], columns["ess_tail"], columns["ess_mean"]])
    lowest, highest = ordered(x)[:, :1], ordered(x)[:, -1:]
    return {
        **columns,
        "finite": finite,
        "constant": finite & (lowest == highest)[:, 0],
        "rarer_count": _rarer_count(pool(x.values), lowest, highest),
        "ess_capped": (sizes == ess_cap(chains * (draws - draws % 2))).any(axis=0),
    }


def _rarer_count(draws: Floats, lowest: Floats, highest: Floats) -> Floats:
    low, high = count_true(draws == lowest), count_true(draws == highest)
    return np.where(low + high == draws.shape[-1], np.minimum(low, high), np.nan)
