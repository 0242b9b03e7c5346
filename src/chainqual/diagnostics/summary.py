"""Every routine statistic at once, sharing one sort of each variable."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chainqual.diagnostics.arguments import Floats
from chainqual.diagnostics.blocks import Columns, all_finite, map_columns, usable
from chainqual.diagnostics.effective_size import tail_ess
from chainqual.diagnostics.geyer import MIN_DRAWS_ESS, basic_ess, ess_cap
from chainqual.diagnostics.moments import Moments, pooled_moments, scaled_halves
from chainqual.diagnostics.monte_carlo_error import mean_mcse, sd_mcse
from chainqual.diagnostics.ordering import (
    Ranking,
    normal_scores,
    rank_halves,
    sort_draws,
    sorted_quantile,
)
from chainqual.diagnostics.r_hat import (
    MIN_DRAWS_RHAT,
    basic_rhat,
    classic_rhat,
    folded_scores,
    larger_rhat,
)

QUANTILES = {"median": 0.5, "q2.5": 0.025, "q97.5": 0.975}
SUMMARY_COLUMNS = (
    *("mean", "sd", *QUANTILES),
    *("rhat", "rhat_bulk", "rhat_folded", "rhat_split", "rhat_classic"),
    *("ess_bulk", "ess_tail", "mcse_mean", "mcse_sd"),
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
    return map_columns(_summarise_block, x)


def _summarise_block(given: Floats) -> Columns:
    block, finite = usable(given, 1), all_finite(given)
    _, chains, draws = block.shape
    moments = pooled_moments(block)
    found = {"mean": moments.mean, "sd": moments.sd}
    if draws < MIN_DRAWS_RHAT:
        ordered = sort_draws(block)
    else:
        ranking, ordered = rank_halves(block)
        found |= _diagnostics(block, ranking, ordered, moments)
    found |= {name: sorted_quantile(ordered, prob) for name, prob in QUANTILES.items()}
    names = (*SUMMARY_COLUMNS, "ess_mean")
    columns = {name: np.where(finite, found.get(name, np.nan), np.nan) for name in names}
    sizes = np.array([columns["ess_bulk"], columns["ess_tail"], columns["ess_mean"]])
    return {
        **columns,
        "finite": finite,
        "constant": finite & (ordered[:, 0] == ordered[:, -1]),
        "rarer_count": _rarer_count(ordered),
        "ess_capped": (sizes == ess_cap(chains * (draws - draws % 2))).any(axis=0),
    }


def _diagnostics(
    block: Floats, ranking: Ranking, ordered: Floats, moments: Moments
) -> dict[str, Floats]:
    scores, halves = normal_scores(ranking), scaled_halves(block)
    bulk, folded = basic_rhat(scores), basic_rhat(folded_scores(ranking, ordered))
    rhats = {
        "rhat": larger_rhat(bulk, folded),
        "rhat_bulk": bulk,
        "rhat_folded": folded,
        "rhat_split": basic_rhat(halves),
        "rhat_classic": classic_rhat(block),
    }
    if block.shape[-1] < MIN_DRAWS_ESS:
        return rhats
    size = basic_ess(halves)
    return {
        **rhats,
        "ess_bulk": basic_ess(scores),
        "ess_tail": tail_ess(block, ordered),
        "ess_mean": size,
        "mcse_mean": mean_mcse(moments, size),
        "mcse_sd": sd_mcse(moments, ordered),
    }


def _rarer_count(ordered: Floats) -> Floats:
    lowest = np.count_nonzero(ordered == ordered[:, :1], axis=-1)
    highest = np.count_nonzero(ordered == ordered[:, -1:], axis=-1)
    return np.where(lowest + highest == ordered.shape[-1], np.minimum(lowest, highest), np.nan)
