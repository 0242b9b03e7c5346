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
SUMMARY_COLUMNS = (
    *("mean", "sd", *QUANTILES),
    *("rhat", "rhat_bulk", "rhat_folded", "rhat_split", "rhat_classic"),
    *("ess_bulk", "ess_tail", "mcse_mean", "mcse_sd"),
)
# Each statistic with the draws that it needs in a chain, in groups that share their steps.
_GROUPS = (
    {
        "rhat": (r_hat.headline_rhat, r_hat.MIN_DRAWS_RHAT),
        "rhat_bulk": (r_hat.bulk_rhat, r_hat.MIN_DRAWS_RHAT),
        "rhat_folded": (r_hat.folded_rhat, r_hat.MIN_DRAWS_RHAT),
        "ess_bulk": (bulk_ess, MIN_DRAWS_ESS),
    },
    {"ess_tail": (tail_ess, MIN_DRAWS_ESS)},
    {
        "mean": (lambda x: moments(x).mean, 1),
        "sd": (lambda x: moments(x).sd, 1),
        "mcse_sd": (sd_mcse, MIN_DRAWS_ESS),
        "mcse_mean": (mean_mcse, MIN_DRAWS_ESS),
        "ess_mean": (mean_ess, MIN_DRAWS_ESS),
        "rhat_split": (r_hat.split_rhat, r_hat.MIN_DRAWS_RHAT),
        "rhat_classic": (r_hat.classic_rhat, r_hat.MIN_DRAWS_RHAT),
    },
)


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
    found: dict[str, Floats] = {}
    for group in _GROUPS:
        found |= {name: form(x) for name, (form, least) in group.items() if draws >= least}
        x.forget(but=ordered)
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
