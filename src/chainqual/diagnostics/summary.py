"""Every routine statistic at once, sharing one sort of each variable."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from chainqual.diagnostics.arguments import Floats
from chainqual.diagnostics.blocks import Columns, all_finite, map_columns, split, usable
from chainqual.diagnostics.effective_size import mean_ess, tail_ess
from chainqual.diagnostics.geyer import MIN_DRAWS_ESS, basic_ess, ess_cap
from chainqual.diagnostics.moments import Moments, pooled_moments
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
    moments = pooled_moments(block)
    draws = block.shape[-1]
    found: dict[str, Floats] = {"mean": moments.mean, "sd": moments.sd}
    if draws < MIN_DRAWS_RHAT:
        ordered = sort_draws(block)
    else:
        ranking, ordered = rank_halves(block)
        scores = normal_scores(ranking)
        found |= _rhats(block, scores, ranking, ordered)
        if draws >= MIN_DRAWS_ESS:
            found |= _precision(block, scores, moments, ordered)
    found |= {name: sorted_quantile(ordered, prob) for name, prob in QUANTILES.items()}
    names = (*SUMMARY_COLUMNS, "ess_mean")
    columns = {name: np.where(finite, found.get(name, np.nan), np.nan) for name in names}
    sizes = np.array([columns["ess_bulk"], columns["ess_tail"], columns["ess_mean"]])
    kept = block.shape[1] * max(draws - draws % 2, 1)
    return {
        **columns,
        "finite": finite,
        "constant": finite & (ordered[:, 0] == ordered[:, -1]),
        "rarer_count": _rarer_count(ordered),
        "ess_capped": (sizes == ess_cap(kept)).any(axis=0),
    }


def _rhats(block: Floats, scores: Floats, ranking: Ranking, ordered: Floats) -> Columns:
    bulk, folded = basic_rhat(scores), basic_rhat(folded_scores(ranking, ordered))
    return {
        "rhat": larger_rhat(bulk, folded),
        "rhat_bulk": bulk,
        "rhat_folded": folded,
        "rhat_split": classic_rhat(split(block)),
        "rhat_classic": classic_rhat(block),
    }


def _precision(block: Floats, scores: Floats, moments: Moments, ordered: Floats) -> Columns:
    size = mean_ess(moments)
    return {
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
