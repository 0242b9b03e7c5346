"""A whole SAP appendix."""

from ..audit import Audit
from ..cells import exact, only_if, reference
from ..given import title
from . import plan as planned
from . import simulation, supplementary, values
from .first_page import hold_title
from .numbering import hold_numbering

_MOST_SHELLS = 10


def audit_sap(written):
    audit, plan = Audit(written.body), written.given.plan
    whole, fingerprint = audit.whole, written.given.fingerprint
    outlooks = simulation.outlooks(plan)
    plans = [plan.of_model(id) for id in plan.models] or [plan]
    hamiltonian = any(each["sampling"].get("software") != "JAGS" for each in plans)
    exceptions = _hold_sampling(whole.section("sampling"), plan)
    looser = _hold_criteria(whole.section("criteria-section"), plan, hamiltonian)
    looser |= any(each.fails for each in exceptions)
    _hold_first_page(whole.until("h1"), plan, fingerprint, outlooks, looser)
    _hold_estimands(whole, plan, exceptions)
    steps, section = plan["if_not_met"].get("steps", ()), whole.section("steps")
    section.select("self::ol").reads(*steps)
    section.says("not stated", when=not steps)
    simulation.hold_simulation(whole, plan, outlooks)
    has_probabilities = any(
        e["success"] or {"<", ">"} & set(e["expression"]) for e in plan.estimands
    )
    imputed = any("imputations" in model for model in plan.models.values())
    applies = {"hmc": hamiltonian, "decisions": has_probabilities, "pooling": imputed}
    planned.hold_methods(whole.section("methods"), plan, applies)
    planned.hold_caveats(whole)
    _hold_shells(whole.section("shells"), plan, hamiltonian)
    section = whole.section("approval")
    section.refers("plan-identity")
    planned.hold_identity(section, plan, fingerprint)
    section.says("produced by", planned.software(), written.manifest["build_hash"])
    section.headed("Role").holds([{0: role} for role in ("Author", "Reviewer", "Approver")])
    hold_numbering(audit, written.body, plan["style"].get("sap_appendix"))
    return audit.finish({title(each) for each in (*plan.models.values(), *plan.estimands)})


def _hold_first_page(page, plan, fingerprint, outlooks, looser):
    lead, number = outlooks[0], plan["style"].get("sap_appendix")
    hold_title(page, plan, ["MCMC convergence"], ["analysis plan"], number=number)
    page.says("Not pre-specified", when=plan.get("made_from_draws"))
    of_rules = (rule.get("analysis") for each in plan.estimands for rule in each["success"])
    analyses = dict.fromkeys(filter(None, [*plan["study"].get("analyses", ()), *of_rules]))
    partly = only_if(lead.plan["sampling"].keys() & {"chains", "iterations"}, "in full")
    size = [["not stated", partly] if lead.assumed else lead.size, lead.models[: len(outlooks) > 1]]
    facts = {
        "Protocol": plan["study"]["protocol"],
        "Plan version": values.stated(plan.get("version")),
        "Estimands": [len(plan.estimands) or "not stated", reference("estimands")],
        "Size": [size, reference("sampling")],
        "Criteria": ["Some are looser" if looser else "None is looser", reference("criteria")],
        "Plan fingerprint": fingerprint,
    }
    if analyses:
        facts["Planned analyses"] = ", ".join(analyses)
    if plan.models:
        facts["Models"] = [len(plan.models), reference("models")]
    if "sponsor" in plan["style"]:
        facts["Sponsor"] = plan["style"]["sponsor"]
    page.headed("").lists(facts)
    simulation.hold_outlook(page, outlooks)


def _hold_estimands(whole, plan, exceptions):
    if section := whole.section("models-section", plan.models):
        planned.hold_models(section, plan)
        section.refers("models", exceptions and "exceptions")
        section.says("A variant", only_if(exceptions, reference("exceptions")))
        grids = any("for_each" in model for model in plan.models.values())
        section.says("across its models", only_if(grids, "grid"))
    section = whole.section("estimands")
    section.says("estimands are not stated", when=not plan.estimands)
    rules = sum(len(each["success"]) for each in plan.estimands)
    several = only_if(plan["study"].get("analyses", [])[1:], "every analysis")
    section.says("evaluated on its own", several, when=rules > 1)
    for number, each in enumerate(plan.estimands, 1):
        models = plan.folded(plan.models_of(each))
        planned.hold_attributes(section, f"estimand-{number}", plan, each, models=models)


def _hold_sampling(section, plan):
    """Returns what differs by model."""
    sampling, exceptions = plan["sampling"], planned.hold_exceptions(section, plan)
    section.says("will be run", reference("settings"), only_if(exceptions, reference("exceptions")))
    chains, iterations, thin = (sampling.get(key) for key in ("chains", "iterations", "thin"))
    fewest, rest = divmod(iterations or 0, thin or 1)
    most, is_thinned = fewest + bool(rest), iterations and (thin or 1) > 1
    unthinned = "no thinning" if thin else "No thinning is stated"
    section.says("keep all", unthinned, iterations, when=iterations and not is_thinned)
    kept = [most, fewest] if rest else most
    section.says("^After thinning", kept, when=is_thinned)
    section.says("appendix assumes", most, when=rest)
    total = [only_if(exceptions, "Unless"), chains, most, (chains or 0) * most]
    section.says("will contain", total, when=chains and iterations)
    facts = planned.planned_settings(sampling)
    open = [label for label, value in facts.items() if value == ["not stated"]]
    facts = {label: value for label, value in facts.items() if label not in open}
    open = [label for label in open if label != "Draws kept"]
    section.table("settings").lists(facts | ({"Not specified": open} if open else {}))
    return exceptions


def _hold_criteria(section, plan, hamiltonian):
    """Returns whether any is looser than its default."""
    chains, parameters = plan["sampling"].get("chains"), plan["parameters"]
    scoped = parameters.keys() & {"constant", "exclude"}
    limits = (scoped and "scope", planned.has_own_criteria(plan) and "exceptions")
    section.refers("criteria", "methods", *limits, "methods-supplementary")
    section.says("in summary", when=plan.models)
    section.says("is shown for", 4, when=not chains)
    section.says("if that is more", 400, 100, when=not chains)
    facts = {}
    for label, key in (("May be constant", "constant"), ("Not to be assessed", "exclude")):
        facts[label] = ", ".join(parameters.get(key, ["None"]))
    section.table("scope", expected=scoped).lists(facts)
    section.says("without an index", when=scoped)
    return planned.hold_criteria(section, plan, chains or 4, hamiltonian)


def _hold_shell(section, name, rows, expected=True, headings=()):
    """Whatever else a cell holds stands for a value, and has no digit."""
    table = section.table(f"shell-{name}", expected=expected)
    blank = {heading: [] for heading in (*range(len(table.headings)), *headings)}
    table.holds([blank | row for row in rows])
    return table


def _hold_shells(section, plan, hamiltonian):
    every, with_rules = plan.estimands, [each for each in plan.estimands if each["success"]]
    section.says("at least", only_if(plan.models, "primary model"))
    rows = [{0: title(each)} for each in every[:_MOST_SHELLS]]
    _hold_shell(section, "diagnostics", [*rows, {0: ["parameter"]}])
    rows = [row | {4: exact(values.level(each))} for row, each in zip(rows, every, strict=False)]
    table = _hold_shell(section, "posterior", rows, every)
    is_hpd = values.interval_kind(plan) == "HPD"
    section.audit.expect("HPD shell", "HPD" in "".join(table.headings), is_hpd and bool(every))
    shown = with_rules[:_MOST_SHELLS]
    rows = [{0: values.rule_in_full(e["id"], rule)} for e in shown for rule in e["success"]]
    _hold_shell(section, "decisions", rows, rows, ["99% interval"])
    _hold_shell(section, "across", [{}], plan.models and every, ["99% interval"] * bool(with_rules))
    for estimands in (every, every, with_rules):
        section.says("continue for", len(estimands) - _MOST_SHELLS, when=estimands[_MOST_SHELLS:])
    for name, (word, columns, _) in supplementary.SUPPLEMENTS.items():
        is_asked = name in plan["reporting"].get("supplementary", ())
        if _hold_shell(section, name, [{}], is_asked, columns):
            section.section(f"shell-{name}").says("Shell", word)
            supplementary.hold_note(section, f"shell-{name}", name)
    table = _hold_shell(section, "chains", [{}])
    section.audit.expect("E-BFMI in the shell", "E-BFMI" in table.headings, hamiltonian)
    section.says("Hamiltonian", when=hamiltonian)
    _hold_shell(section, "settings", [{}])
