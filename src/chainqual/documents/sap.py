"""The SAP appendix: how convergence will be judged, written from the plan alone."""

import os
from pathlib import Path

from chainqual import identity
from chainqual.assessment.simulation import chains, feasibility, operating
from chainqual.criteria.base.sampler import may_be_hamiltonian
from chainqual.documents.criteria_table import criteria_rows, exceptions_by_model, stated_settings
from chainqual.documents.grids import folded
from chainqual.documents.methods import omitted_methods
from chainqual.errors import PlanError
from chainqual.plan import Plan
from chainqual.plan.derived import check_expressions
from chainqual.quantities.decision import CONFIDENCE
from chainqual.sampling import kept_per_chain
from chainqual.writers.document import Document, render
from chainqual.writers.folder import OutputFolder
from chainqual.writers.manifest import SAP_MANIFEST

TITLE = "Assessment of MCMC convergence"
STEM = "sap-appendix"
FILE_NAMES = (f"{STEM}.pdf", f"{STEM}.docx", SAP_MANIFEST)


def write_sap_appendix(
    plan: Plan, directory: str | os.PathLike[str], *, overwrite: bool = False, rtf: bool = False
) -> list[str]:
    """Write the appendix for the statistical analysis plan as PDF and Word, with a manifest.

    Parameters
    ----------
    plan
        From `read_plan`.
    directory
        Made if it is missing.
    overwrite
        Whether earlier files of the same names may be replaced.
    rtf
        Write it as RTF too, and each table and figure as a file of its own in rtf/.

    Returns
    -------
    list of str
        The appendix's warnings that the planned draws are unlikely to meet the criteria.

    Raises
    ------
    ChainqualError
        If the files cannot be made or written.
    """
    if not isinstance(plan, Plan) or plan.file is None:
        raise PlanError("The SAP appendix needs a plan. Get one from read_plan.")
    folder = OutputFolder(Path(directory), "plan", overwrite)
    folder.check(FILE_NAMES, [plan.file.path])
    document, warnings = sap_document(plan)
    options = {"rtf": True} if rtf else {}
    folder.write(document.files(STEM, rtf=rtf), options, [("plan", plan.file), *document.inputs])
    return warnings


def sap_document(plan: Plan) -> tuple[Document, list[str]]:
    """The appendix, not yet paginated, and the warnings on its first page."""
    check_expressions(plan.derived, plan.estimands, before_signing=True)
    plans = [plan.for_model(model.id) for model in plan.models] or [plan]
    lead = next((own for own in plans if own.model and own.model.is_primary), plans[0])
    outlooks = operating.outlooks([lead, *(own for own in plans if own is not lead)])
    design, sampling = outlooks[0].design, plan.sampling
    warnings = feasibility.warnings(outlooks)
    hamiltonian = any(may_be_hamiltonian(own.sampling) for own in plans)
    context = {
        "plan": plan,
        "lead": lead,
        "omitted": omitted_methods(
            plan, hamiltonian, any(e.success or e.may_be_probability for e in plan.estimands)
        ),
        "reporting": plan.reporting,
        "design": design,
        "general_design": chains.planned_design(sampling),
        "settings": stated_settings(sampling).items(),
        "kept": sampling.iterations and kept_per_chain(sampling.iterations, sampling.thin or 1),
        "criteria": criteria_rows(plan, chains.planned_design(sampling).chains, hamiltonian),
        "exceptions": exceptions_by_model(plan),
        "folded": folded,
        "outlooks": outlooks,
        "simulated": outlooks[0],
        "warnings": warnings,
        "ample_draws": feasibility.ample_draws,
        "operating": operating,
        "seed": chains.SEED,
        "confidence": CONFIDENCE,
        "version": identity.__version__,
        "build_hash": identity.build_hash(),
    }
    document = render(
        "sap/appendix.html",
        context,
        title=TITLE,
        protocol=plan.study.protocol,
        style=plan.style,
        number=plan.style.sap_appendix,
        filters={"simulated_percent": _simulated_percent},
    )
    return document, warnings


def _simulated_percent(share: float) -> str:
    """One decimal and no more, which is already finer than the simulation."""
    return f"{100 * share:.1f}"
