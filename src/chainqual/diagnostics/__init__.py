"""The mathematics: NumPy and SciPy only, with no input, output or thresholds.

Public functions take (chain, draw, ...), and `blocks` hands them a few variables at a time. Each
diagnostic has a module, where it composes `transforms` with a kernel. The arithmetic that makes
these exact and quick is in `moments`, `ordering`, `correlation` and `geyer`.

Equation numbers are those of Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021), in the
authors' manuscript of June 2021, which numbers them straight through.
"""

from chainqual.diagnostics.e_bfmi import ebfmi
from chainqual.diagnostics.effective_size import ess
from chainqual.diagnostics.gelman_rubin_factor import GelmanRubin, gelman_rubin
from chainqual.diagnostics.geweke_z import geweke
from chainqual.diagnostics.geyer import MIN_DRAWS_ESS
from chainqual.diagnostics.highest_density import Interval, hpd
from chainqual.diagnostics.lags import USUAL_LAGS, autocorrelation
from chainqual.diagnostics.monte_carlo_error import mcse
from chainqual.diagnostics.multivariate import multivariate_psrf
from chainqual.diagnostics.nested import nested_rhat
from chainqual.diagnostics.ordering import quantile, ranks
from chainqual.diagnostics.pareto_k import pareto_khat
from chainqual.diagnostics.r_hat import (
    MIN_DRAWS_RHAT,
    VarianceComponents,
    rhat,
    variance_components,
)
from chainqual.diagnostics.run_length import RafteryLewis, raftery_lewis
from chainqual.diagnostics.stable_r_hat import StableRhat, stable_rhat
from chainqual.diagnostics.stationarity import HeidelbergerWelch, heidelberger_welch
from chainqual.diagnostics.summary import SUMMARY_COLUMNS, summarise
from chainqual.diagnostics.worked import WorkedForm, WorkedRhat, worked_rhat
