"""The run record: what is known only after sampling, and is absent from the draws."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, PrivateAttr, ValidationInfo

from chainqual.errors import PlanError
from chainqual.formatting import listing, suggestion
from chainqual.inputs import InputFile
from chainqual.plan.loading import load
from chainqual.plan.models import differences, known_model, overlaid_sampling, without_overridden
from chainqual.plan.plan import Plan, default_plan, read_plan
from chainqual.sampling import SETTING_LABELS, Sampling
from chainqual.schema import ONE_OR_MORE, Flag, Table, Text, Whole


class Attempt(Table):
    """An earlier run of the same analysis that was set aside."""

    description: Text
    outcome: Text | None = None
    date: Text | None = None


def _beside_the_record(paths: tuple[Path, ...], info: ValidationInfo) -> tuple[Path, ...]:
    folder = (info.context or {}).get("folder", Path())
    # A record that was written on Windows may be verified elsewhere.
    return tuple(folder / str(path).replace("\\", "/") for path in paths)


_Paths = Annotated[tuple[Path, ...], ONE_OR_MORE, AfterValidator(_beside_the_record)]


class FitRecord(Table):
    """What the run record says of one model's fit."""

    draws: _Paths = ()
    object: Text | None = None
    code: _Paths = ()  # these two are hashed and listed, never copied or run
    data: _Paths = ()
    warmup_rows: Whole | None = None
    same_data: Flag = False
    sampling: Sampling = Sampling.model_construct()
    deviations: dict[str, Text] = Field(default_factory=dict)
    attempts: tuple[Attempt, ...] = ()
    not_run: Text | None = None  # the reason


class RunRecord(Table):
    """A checked run record. Get one from `read_run`."""

    format: Literal[1] = 1
    analysis: Text | None = None
    data_cutoff: Text | None = None
    plan_fingerprint: Text | None = None  # as printed in the signed SAP
    blinded: Flag = False
    sampling: Sampling = Sampling.model_construct()
    deviations: dict[str, Text] = Field(default_factory=dict)  # the reason, by setting
    attempts: tuple[Attempt, ...] = ()
    fits: dict[str, FitRecord] = Field(default_factory=dict)  # by model

    _file: InputFile | None = PrivateAttr(None)
    _fit: FitRecord = PrivateAttr(FitRecord.model_construct())

    @property
    def fit(self) -> FitRecord:
        """The part for one model, if this record comes from `for_model`."""
        return self._fit

    def for_model(self, plan: Plan, id: str) -> RunRecord:
        """What is said of every fit, as far as it can be true of this one, and what is its own."""
        if not plan.models:
            return self
        fit, planned = self.fits.get(id, self._fit), plan.for_model(id).sampling
        general = without_overridden(self.sampling, differences(planned, plan.sampling))
        try:
            sampling = overlaid_sampling(general, fit.sampling, f'the fit of "{id}"')
        except ValueError as problem:
            raise self.refusal(str(problem)) from None
        settings = {*SETTING_LABELS, *planned.settings, *sampling.settings}
        reasons = {name: why for name, why in self.deviations.items() if name in settings}
        own = {"sampling": sampling, "deviations": reasons | fit.deviations, "fits": {}}
        record = self.model_copy(update=own | {"attempts": (*self.attempts, *fit.attempts)})
        record._fit = fit
        return record

    @property
    def file(self) -> InputFile | None:
        return self._file

    def inputs(self, plan: Plan) -> list[tuple[str, InputFile]]:
        """The plan's file and its own, each with its role."""
        return [(role, file) for role, file in (("plan", plan.file), ("run", self.file)) if file]

    def refusal(self, message: str) -> PlanError:
        return PlanError(f"{self.file.name if self.file else 'The run record'}: {message}")

    def check_belongs_to(self, plan: Plan) -> None:
        # A fingerprint that is copied from a page may come in groups or over two lines.
        signed = "".join((self.plan_fingerprint or "").lower().split())
        if signed and signed != plan.fingerprint:
            given = f"the plan's is {plan.fingerprint}" if plan.fingerprint else "no plan is given"
            raise self.refusal(
                f"the fingerprint in the signed SAP is {signed}, but {given}. "
                "Use the plan that was signed."
            )
        for id in self.fits:
            known_model(id, [model.id for model in plan.models], f'[fits."{id}"]', self.refusal)
        if plan.models and self.deviations:
            self._check_each_reason_is_used(plan)
        known = [name.casefold() for name in plan.analyses]
        if self.analysis and known and self.analysis.casefold() not in known:
            raise self.refusal(
                f'the analysis is "{self.analysis}", but the plan knows only '
                f"{listing(plan.analyses)}, so it is unclear which success rules apply. "
                'Use one of those names, or list this one in the plan\'s "study.analyses".'
            )

    def _check_each_reason_is_used(self, plan: Plan) -> None:
        """`for_model` passes on only those that can be true of a model."""
        stated = [self.sampling, plan.sampling, *(model.sampling for model in plan.models)]
        stated += [fit.sampling for fit in self.fits.values()]
        known = [*SETTING_LABELS, *(name for sampling in stated for name in sampling.settings)]
        for name in self.deviations:
            if name not in known:
                remedy = suggestion(name, known) or " Give it under the [fits] that it is true of."
                raise self.refusal(f'"deviations.{name}" names no setting of the study.{remedy}')


def plan_and_record(plan: Any, run: Any) -> tuple[Plan, RunRecord]:
    """From each itself, its path or None; once they are shown to belong together."""
    if not isinstance(plan, Plan):
        plan = default_plan() if plan is None else read_plan(plan)
    if not isinstance(run, RunRecord):
        run = RunRecord.model_construct() if run is None else read_run(run)
    run.check_belongs_to(plan)
    return plan, run


def read_run(path: str | os.PathLike[str]) -> RunRecord:
    """Read and check a run record.

    Raises
    ------
    PlanError
        If the file is unreadable, or holds an unknown key or an invalid value.
    """
    run, _, file = load(path, RunRecord)
    run._file = file
    return run
