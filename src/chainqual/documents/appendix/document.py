"""From an assessment to the filled template."""

from typing import Any

from chainqual import clock, identity
from chainqual.assessment import Result, StudyAssessment
from chainqual.documents.appendix.filters import FILTERS
from chainqual.documents.appendix.first_page import FirstPage, first_page
from chainqual.documents.criteria_table import criteria_rows, exceptions_by_model
from chainqual.documents.grids import folded
from chainqual.documents.methods import omitted_methods
from chainqual.documents.validation_citation import ValidationCitation
from chainqual.writers.document import Document, render


def appendix_document(result: Result, citation: ValidationCitation | None = None) -> Document:
    """The appendix of a fit or of a study, ready to give its text and each of its files."""
    plan, is_study = result.plan, isinstance(result, StudyAssessment)
    fits = result.parts if isinstance(result, StudyAssessment) else [result]

    def fill(template: str, **context: Any) -> Document:
        return render(
            template,
            {"result": result, "study": result if is_study else None, **context},
            title=f"Convergence appendix{' (blinded)' if result.blinded else ''}",
            protocol=plan.study.protocol if plan.fingerprint else "Protocol not stated",
            style=plan.style,
            number=plan.style.appendix,
            filters=FILTERS,
        )

    def has_room(page: FirstPage) -> bool:
        # What a reference points to is on other pages, so a long one stands in for it.
        reference = f"Section {plan.style.appendix or ''}-00"
        return (
            fill("convergence/first_page.html", page=page, ref=lambda _: reference).page_count()
            == 1
        )

    hamiltonian = any(fit.is_hamiltonian for fit in fits if fit.plan.model or not is_study)
    probabilities = any(q.decisions or q.is_probability for fit in fits for q in fit.estimands)
    chains = len(fits[0].chains) if fits and not is_study else plan.sampling.implied_chains or 1
    return fill(
        "study/appendix.html" if is_study else "convergence/appendix.html",
        page=first_page(result, has_room),
        criteria=criteria_rows(plan, chains, hamiltonian),
        exceptions=exceptions_by_model(plan),
        folded=folded,
        omitted=omitted_methods(plan, hamiltonian, probabilities, result.blinded),
        reporting=plan.reporting.shown(result.blinded),
        versions=identity.software_versions(),
        build_hash=identity.build_hash(),
        time=clock.now(),
        validation=citation,
    )
