"""MCMC convergence diagnostics, appendices and validation evidence for Bayesian clinical trials."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from chainqual.errors import ChainqualError as ChainqualError
from chainqual.errors import DrawsError as DrawsError
from chainqual.errors import OutputError as OutputError
from chainqual.errors import PlanError as PlanError

if TYPE_CHECKING:
    from chainqual.assessment import Assessment as Assessment
    from chainqual.assessment import StudyAssessment as StudyAssessment
    from chainqual.assessment import assess as assess
    from chainqual.diagnostics import autocorrelation as autocorrelation
    from chainqual.diagnostics import ess as ess
    from chainqual.diagnostics import gelman_rubin as gelman_rubin
    from chainqual.diagnostics import geweke as geweke
    from chainqual.diagnostics import heidelberger_welch as heidelberger_welch
    from chainqual.diagnostics import hpd as hpd
    from chainqual.diagnostics import mcse as mcse
    from chainqual.diagnostics import multivariate_psrf as multivariate_psrf
    from chainqual.diagnostics import nested_rhat as nested_rhat
    from chainqual.diagnostics import raftery_lewis as raftery_lewis
    from chainqual.diagnostics import rhat as rhat
    from chainqual.diagnostics import stable_rhat as stable_rhat
    from chainqual.diagnostics import variance_components as variance_components
    from chainqual.documents.appendix import write_appendix as write_appendix
    from chainqual.documents.sap import write_sap_appendix as write_sap_appendix
    from chainqual.draws import Draws as Draws
    from chainqual.findings import Status as Status
    from chainqual.plan import Plan as Plan
    from chainqual.plan import read_plan as read_plan
    from chainqual.plan import read_run as read_run
    from chainqual.readers import read_draws as read_draws
    from chainqual.summaries import summary as summary

# Loaded on first use, so that `chainqual --help` waits for neither NumPy nor WeasyPrint.
_NAMES = {
    "assessment": ("Assessment", "StudyAssessment", "assess"),
    "diagnostics": (
        *("rhat", "ess", "mcse", "variance_components", "gelman_rubin", "stable_rhat", "geweke"),
        *("hpd", "autocorrelation", "heidelberger_welch", "raftery_lewis", "multivariate_psrf"),
        "nested_rhat",
    ),
    "documents.appendix": ("write_appendix",),
    "documents.sap": ("write_sap_appendix",),
    "draws": ("Draws",),
    "findings": ("Status",),
    "identity": ("__version__",),
    "plan": ("Plan", "read_plan", "read_run"),
    "readers": ("read_draws",),
    "summaries": ("summary",),
}
_HOMES = {name: home for home, names in _NAMES.items() for name in names}
__all__ = ["ChainqualError", "DrawsError", "OutputError", "PlanError"]
__all__ += [name for name in _HOMES if not name.startswith("_")]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'chainqual' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"chainqual.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
