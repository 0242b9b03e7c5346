"""The criteria and the settings in force, as the documents list them."""

from collections.abc import Iterator
from dataclasses import dataclass

from chainqual.criteria import CRITERIA
from chainqual.criteria.base.criterion import Criterion
from chainqual.criteria.base.hamiltonian import SamplerCriterion
from chainqual.documents.grids import folded
from chainqual.formatting import exact, listing
from chainqual.grouping import grouped
from chainqual.plan import LimitChange, Plan
from chainqual.sampling import SETTING_LABELS, Sampling, setting_label


@dataclass(frozen=True)
class CriterionRow:
    label: str
    requirement: str
    scope: str
    source: str
    basis: str
    looser: bool  # than the default


@dataclass(frozen=True)
class ModelException:
    setting: str
    value: str
    looser: bool = False
    is_criterion: bool = True  # or else a setting of the sampler


def criteria_rows(plan: Plan, chains: int, hamiltonian: bool = True) -> list[CriterionRow]:
    """A row for each criterion, followed by a row for each exception that the plan makes to it."""
    changes = plan.limit_changes(chains)
    rows: list[CriterionRow] = []
    for criterion in CRITERIA.values():
        own = [change for change in changes if change.criterion.name == criterion.name]
        if criterion.key and (own or hamiltonian or not isinstance(criterion, SamplerCriterion)):
            rows += _rows(criterion, chains, own)
    return rows


def exceptions_by_model(plan: Plan) -> dict[str, list[ModelException]]:
    """Whatever models have otherwise than the plan as a whole, under those that share it."""
    sharing = grouped((e, m) for m in plan.models for e in _exceptions(plan.for_model(m.id), plan))
    return grouped(
        ("; ".join(row.title for row in folded(models)), each) for each, models in sharing.items()
    )


def _exceptions(own: Plan, general: Plan) -> Iterator[ModelException]:
    theirs = stated_settings(general.sampling)
    for label, value in stated_settings(own.sampling).items():
        if value and value != theirs.get(label):
            yield ModelException(label, value, is_criterion=False)
    chains = own.sampling.implied_chains or 1
    changes, usual = own.limit_changes(chains), general.limit_changes(chains)
    for change in changes:
        if change not in usual:
            yield ModelException(change.subject, change.setting, change.looser)
    changed = {change.criterion for change in changes}
    for change in usual:
        if change.scope in (None, "parameters") and change.criterion not in changed:
            yield ModelException(change.criterion.label, "the default")
    for key, label in (("constant", "May be constant"), ("exclude", "Not assessed")):
        if (names := getattr(own.parameters, key)) != getattr(general.parameters, key):
            yield ModelException(label, ", ".join(names) or "none")


def stated_settings(sampling: Sampling) -> dict[str, str | None]:
    """Each planned setting's label, and its value as text if it is stated."""
    values = {name: getattr(sampling, name) for name in SETTING_LABELS}
    values["seeds"] = ", ".join(map(str, sampling.seeds)) or None
    if sampling.chains and sampling.draws_per_chain:
        values["draws"] = sampling.chains * sampling.draws_per_chain
    return {
        setting_label(name): exact(value) if isinstance(value, int | float) else value
        for name, value in (values | sampling.settings).items()
    }


def _rows(criterion: Criterion, chains: int, changes: list[LimitChange]) -> Iterator[CriterionRow]:
    default = criterion.default_for(chains)
    unchanged = LimitChange(None, criterion, default, default)
    general = next((change for change in changes if change.scope is None), unchanged)
    exceptions = grouped(((c.criterion, c.value, c.default), c) for c in changes if c.scope)
    yield _row(general, criterion.applies_to + (", except as below" if exceptions else ""))
    for alike in exceptions.values():
        scopes = ["Every parameter" if c.scope == "parameters" else c.scope for c in alike]
        yield _row(alike[0], listing(scopes, most=len(scopes)))


def _row(change: LimitChange, scope: str) -> CriterionRow:
    criterion = change.criterion
    default = criterion.requirement(change.default).lower()
    if change.value is None:
        requirement, source = "Not applied", f"Switched off by the plan (default: {default})"
    else:
        requirement, source = criterion.requirement(change.value), "Default"
        if change.value != change.default:
            way = "Relaxed" if change.looser else "Tightened"
            source = f"{way} by the plan (default: {default})"
    return CriterionRow(criterion.label, requirement, scope, source, criterion.basis, change.looser)
