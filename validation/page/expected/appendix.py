"""A whole convergence appendix, of one fit or of a study."""

from ..audit import Audit
from ..cells import reference
from ..results import Fit, texts_in
from . import first_page, worked_calculation
from . import plan as planned
from .fits import hold_one_fit, hold_study
from .numbering import hold_numbering
from .provenance import hold_provenance, hold_table_of_results


def audit_appendix(written, validation=None):
    """`validation` has the values that cite one."""
    audit, results, given = Audit(written.body), written.results, written.given
    if "fits" in results:
        fits = [Fit(each, given) for each in results["fits"] if "findings" in each]
        across = [Fit(results, given)] if results["findings"] else []
        first_page.FirstPage(audit, written, [*fits, *across]).hold()
        worked = hold_study(audit.whole, written, fits, across)
        plan, chains = given.plan, given.plan["sampling"].get("chains", 1)
    else:
        worked = Fit(results, given)
        fits, across, plan, chains = [worked], [], worked.plan, len(results["chains"])
        first_page.FirstPage(audit, written, fits).hold()
        hold_one_fit(audit.whole, worked)
    hamiltonian = any(fit.is_hamiltonian for fit in fits)
    _hold_plan(audit.whole.section("run"), written, plan, chains, hamiltonian)
    estimands = [each for fit in (*fits, *across) for each in fit.estimands]
    models = given.plan.models.values() if "fits" in results else [worked.model or {}]
    applies = {
        "hmc": hamiltonian,
        "decisions": any(each.decisions or each.probability for each in estimands),
        "pooling": any("imputations" in model for model in models),
        "supplementary": not results["blinded"],
    }
    _hold_closing(audit.whole, given, applies, worked)
    hold_provenance(audit.whole.section("provenance"), written, validation)
    hold_table_of_results(audit, written)
    hold_numbering(audit, written.body, plan["style"].get("appendix"))
    labels = {each["label"] for each in given.plan.estimands if "label" in each}
    return audit.finish(texts_in(results) | labels)


def _hold_plan(part, written, plan, chains, hamiltonian):
    quoted = "plan_fingerprint" in written.given.run
    part.says("planned models", reference("models"), when="fits" in written.results)
    part.says("specifies the", reference("plan-identity"), reference("criteria"), when=plan)
    part.says("fingerprint matches", when=quoted)
    part.says("not been compared", when=plan and not quoted)
    planned.hold_identity(part, plan, written.results["plan"]["fingerprint"])
    planned.hold_criteria(part, plan, chains, hamiltonian)
    planned.hold_exceptions(part, plan)


def _hold_closing(whole, given, applies, worked):
    section, style = whole.section("methods"), given.plan["style"]
    cited = style.get("cite_methods") and "plan_fingerprint" in given.run
    number = [f"Appendix {style['sap_appendix']}"] if "sap_appendix" in style else []
    section.says("are defined in", number, reference("plan-identity"), when=cited)
    if cited:
        section.section("methods-rhat", expected=False)
    else:
        planned.hold_methods(section, given.plan, applies)
    worked_calculation.hold_worked(section, worked)
    planned.hold_caveats(whole)
