"""The plan: what is fixed before the data exist."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache, cached_property, reduce
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, PrivateAttr, model_validator

from chainqual.criteria import CRITERIA, default_limits
from chainqual.criteria.decision import TIES, TOLERANCE
from chainqual.errors import PlanError
from chainqual.findings import Limits
from chainqual.formatting import listing
from chainqual.grouping import grouped
from chainqual.inputs import InputFile
from chainqual.plan import study
from chainqual.plan.derived import Derived, check_expressions, link, trace_models
from chainqual.plan.estimands import Estimand
from chainqual.plan.families import expand
from chainqual.plan.limits import LimitChange, RunCriteria, WrittenCriteria
from chainqual.plan.loading import load
from chainqual.plan.models import (
    Model,
    Parameters,
    known_model,
    lineages,
    overlaid,
    overlaid_sampling,
    with_grids_expanded,
)
from chainqual.plan.reporting import Reporting
from chainqual.plan.style import HouseStyle
from chainqual.sampling import Sampling
from chainqual.schema import Flag, Table, Text, Texts


class Study(Table):
    protocol: Text
    title: Text | None = None
    analyses: Texts = ()


class Amendment(Table):
    version: Text
    description: Text
    date: Text | None = None


class IfNotMet(Table):
    steps: Texts = ()


class Plan(Table):
    """A checked plan. Get one from `read_plan`."""

    format: Literal[1]
    study: Study
    version: Text | None = None
    made_from_draws: Flag = False
    amendments: tuple[Amendment, ...] = ()
    sampling: Sampling = Sampling.model_construct()
    criteria: RunCriteria = RunCriteria.model_construct()
    parameters: Parameters = Parameters.model_construct()
    derived: Derived = {}  # noqa: RUF012 (pydantic copies a default)
    estimands: Annotated[
        tuple[Estimand, ...],
        BeforeValidator(lambda blocks: expand(blocks, "estimands", "expression")),
    ] = ()
    models: Annotated[tuple[Model, ...], BeforeValidator(with_grids_expanded)] = ()
    if_not_met: IfNotMet = IfNotMet.model_construct()
    reporting: Reporting = Reporting.model_construct()
    style: HouseStyle = HouseStyle.model_construct()

    _file: InputFile | None = PrivateAttr(None)
    _fingerprint: str | None = PrivateAttr(None)
    _model: Model | None = PrivateAttr(None)

    @model_validator(mode="after")
    def _ids_differ(self) -> Self:
        for name, times in Counter(estimand.id for estimand in self.estimands).items():
            if times > 1:
                raise ValueError(f'{times} estimands have the id "{name}". Give each its own.')
        return self

    @model_validator(mode="after")
    def _expressions_fit_together(self) -> Self:
        check_expressions(self.derived, self.estimands)
        trace_models(self.derived, self.estimands)
        link(self.derived, self.estimands, self.models_of)
        return self

    @model_validator(mode="after")
    def _rules_are_for_listed_analyses(self) -> Self:
        listed = {name.casefold() for name in self.study.analyses}
        for estimand in self.estimands:
            for rule in estimand.success:
                if listed and rule.analysis and rule.analysis.casefold() not in listed:
                    raise ValueError(
                        f'a rule of the estimand "{estimand.id}" is for the analysis '
                        f'"{rule.analysis}", but the study lists only '
                        f"{listing(self.study.analyses)}, so it would never be applied. Use one "
                        'of those, or add it to "study.analyses".'
                    )
        return self

    @model_validator(mode="after")
    def _some_fits_could_satisfy_it(self) -> Self:
        study.check_analyses(self.models, self.study.analyses)
        for id in self._lineages:
            self._sampling_of(id)
        for estimand in self.estimands:
            ids = self.models_of(estimand) or estimand.models
            models = [self._lineages[id][-1] for id in ids]
            if study.spans_models(estimand):
                study.check_pairing(estimand, models, list(map(self._sampling_of, ids)))
            if models:
                study.check_rules_are_reached(estimand, models)
        return self

    @property
    def model(self) -> Model | None:
        """The model that this is the plan of, if it comes from `for_model`."""
        return self._model

    @property
    def model_id(self) -> str:
        return self._model.id if self._model else ""

    def for_model(self, id: str) -> Plan:
        """The plan of one model, with all that it inherits. A plan without models is its own."""
        if not self.models:
            return self
        line, estimands = self._lineages[id], self._estimands_by_model.get(id, [])
        model = line[-1]
        if not model.is_primary:  # a sensitivity analysis must never read as the primary one
            role = {"role": model.role}
            estimands = [e.model_copy(update=role) if e.is_primary else e for e in estimands]
        own = {
            "estimands": tuple(estimands),
            "sampling": self._sampling_of(id),
            "criteria": reduce(overlaid, (each.criteria for each in line), self.criteria),
            "parameters": reduce(overlaid, (each.parameters for each in line), self.parameters),
        }
        return self._part(own, model)

    def across_models(self, present: Collection[str]) -> Plan:
        """The plan of the estimands that span models, and need only those that are present."""
        spanning = filter(study.spans_models, self.estimands)
        estimands = tuple(e for e in spanning if all(id in present for id in e.models))
        return self._part({"estimands": estimands, "parameters": Parameters()}, None)

    def _part(self, own: dict[str, Any], model: Model | None) -> Plan:
        fields = {name: getattr(self, name) for name in Plan.model_fields}
        plan = Plan.model_construct(None, **fields | own | {"models": ()})
        plan._file, plan._fingerprint, plan._model = self._file, self._fingerprint, model
        return plan

    def check_has_model(self, id: str, analysis: str | None) -> None:
        known_model(id, list(self._lineages), "--model")
        if not (model := self._lineages[id][-1]).is_run_at(analysis):
            raise PlanError(
                f'The model "{id}" is planned for {listing(model.analyses)}, but the run record '
                f'is of the analysis "{analysis}". Give the run record of this fit.'
            )

    def models_of(self, estimand: Estimand) -> list[str]:
        """None if it spans models."""
        return self._models_by_estimand[estimand.id]

    @cached_property
    def _lineages(self) -> dict[str, list[Model]]:
        return lineages(self.models)

    @cached_property
    def _models_by_estimand(self) -> dict[str, list[str]]:
        return {each.id: study.models_of(each, self._lineages) for each in self.estimands}

    @cached_property
    def _estimands_by_model(self) -> dict[str, list[Estimand]]:
        return grouped((id, each) for each in self.estimands for id in self.models_of(each))

    def _sampling_of(self, id: str) -> Sampling:
        sampling = self.sampling
        for model in self._lineages[id]:
            if model.sampling.model_fields_set:
                sampling = overlaid_sampling(sampling, model.sampling, f'the model "{model.id}"')
        return sampling

    @property
    def file(self) -> InputFile | None:
        return self._file

    @property
    def fingerprint(self) -> str | None:
        """None for the defaults, which no one has signed."""
        return self._fingerprint

    @property
    def basis(self) -> Literal["plan", "made from draws", "defaults"]:
        """Where the criteria come from. Only a "plan" may be presented as pre-specified."""
        if self.fingerprint is None:
            return "defaults"
        return "made from draws" if self.made_from_draws else "plan"

    @property
    def basis_in_words(self) -> str:
        """What follows "Judged by"."""
        return {
            "plan": "the criteria in the plan",
            "made from draws": (
                "the criteria in a plan that was made from draws, so not pre-specified"
            ),
            "defaults": "the default criteria, not pre-specified ones",
        }[self.basis]

    @property
    def analyses(self) -> tuple[str, ...]:
        of_rules = (rule.analysis for estimand in self.estimands for rule in estimand.success)
        return tuple(dict.fromkeys(filter(None, (*self.study.analyses, *of_rules))))

    def estimand(self, id: str) -> Estimand:
        return self._by_id[id]

    @cached_property
    def _by_id(self) -> dict[str, Estimand]:
        return {estimand.id: estimand for estimand in self.estimands}

    def run_limits(self, chains: int) -> Limits:
        return {**default_limits(chains), **self.criteria.written()}

    def parameter_limits(self, chains: int) -> Limits:
        return {**self.run_limits(chains), **self.parameters.criteria.written()}

    def estimand_limits(self, estimand: Estimand, chains: int) -> Limits:
        return {**self.run_limits(chains), **estimand.criteria.written()}

    def limit_changes(self, chains: int) -> list[LimitChange]:
        """Every criterion that is written otherwise than it would be inherited."""
        of_run = self.run_limits(chains)
        scopes: list[tuple[str | None, WrittenCriteria, Limits]] = [
            (None, self.criteria, default_limits(chains)),
            ("parameters", self.parameters.criteria, of_run),
            *((estimand.id, estimand.criteria, of_run) for estimand in self.estimands),
        ]
        changes = [
            LimitChange(scope, CRITERIA[name], value, CRITERIA[name].default_for(chains))
            for scope, criteria, inherited in scopes
            for name, value in criteria.written().items()
            if value != inherited[name]
        ]
        return list(dict.fromkeys([*changes, *self._changes_in_rules()]))

    def _changes_in_rules(self) -> Iterator[LimitChange]:
        for estimand in self.estimands:
            for rule in estimand.success:
                default = round(rule.default_tolerance, 15)
                if rule.tolerance not in (None, default):
                    yield LimitChange(estimand.id, TOLERANCE, rule.tolerance, default)
                if rule.ties_are_real:
                    yield LimitChange(estimand.id, TIES, None, True)


@cache
def default_plan() -> Plan:
    """What applies when no plan is given."""
    return Plan.model_construct(format=1, study=Study.model_construct(protocol="not stated"))


def read_plan(path: str | os.PathLike[str]) -> Plan:
    """Read and check a plan file.

    Raises
    ------
    PlanError
        If the file is unreadable, or holds an unknown key or an invalid value.
    """
    plan, written, file = load(path, Plan)
    written.pop("style", None)
    canonical = json.dumps(
        _canonical(written), sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=str
    )
    plan._file = file
    plan._fingerprint = hashlib.sha256(canonical.encode()).hexdigest()
    return plan


def _canonical(value: Any) -> Any:
    """400.0 is the same value as 400, and a table without keys holds no value."""
    if isinstance(value, dict):
        items = ((key, _canonical(item)) for key, item in value.items())
        return {key: item for key, item in items if item != {}}
    if isinstance(value, list):
        return [_canonical(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
