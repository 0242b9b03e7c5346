"""The summary table of a fit, for use from Python."""

from typing import Any

import pandas as pd

from chainqual.diagnostics import SUMMARY_COLUMNS, summarise
from chainqual.readers import read_draws


def summary(draws: Any) -> pd.DataFrame:
    """Posterior summaries and convergence diagnostics, a row for each variable.

    Parameters
    ----------
    draws
        A `Draws`, anything that `read_draws` takes, or an array of shape (chain, draw, ...).

    Returns
    -------
    pandas.DataFrame
        Indexed by variable, with the mean, SD, median, central 95% interval, the five forms of
        R-hat, bulk and tail ESS, and the MCSE of the mean and SD. What is undefined is NaN.
    """
    tables = []
    for group in read_draws(draws).groups:
        statistics = summarise(group.values)
        columns = {column: statistics[column] for column in SUMMARY_COLUMNS}
        tables.append(pd.DataFrame(columns, index=pd.Index(group.names, name="variable")))
    return tables[0] if len(tables) == 1 else pd.concat(tables)
