"""The work on one fit, wherever it runs, and the little of its assessment that a batch keeps."""

import hashlib
import math
import os
import pickle
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from chainqual import identity
from chainqual.assessment import Assessment, records
from chainqual.assessment.locating import Reading
from chainqual.assessment.models import judge_models
from chainqual.batch.fits import Fit
from chainqual.criteria import CRITERIA
from chainqual.errors import ChainqualError, PlanError
from chainqual.findings import Finding, Standing
from chainqual.plan import Plan, RunRecord
from chainqual.quantities.quantity import Quantity
from chainqual.writers.serialise import to_json

UNREADABLE = "unreadable"  # the status of a fit that has no assessment
WORKER_DIED = "Its worker process died more than once, which a lack of memory can cause."
ONE_THREAD = {"CHAINQUAL_THREADS": "1"}  # in a worker: the other CPUs have workers of their own

_unpickled = lru_cache(maxsize=1)(pickle.loads)


@dataclass(frozen=True)
class Job:
    """What is the same for every fit."""

    plan: Plan
    reading: Reading = field(default_factory=Reading)
    run: RunRecord = field(default_factory=RunRecord)

    def digest(self) -> str:
        """Of all that a fit's result depends on, its files apart."""
        record = self.run.file and self.run.file.sha256
        facts = [self.plan.fingerprint, self.options, record, installation()]
        return hashlib.sha256(to_json(facts)).hexdigest()

    @property
    def options(self) -> dict[str, Any]:
        return vars(self.reading) | {"model": self.plan.model_id or None}


def job_for(plan: Plan, run: RunRecord, model: str | None, reading: Reading) -> Job:
    """With the plan and the run record of the one model that every fit is of."""
    if run.blinded:
        raise run.refusal("a batch has no blinded form. Give each fit to `chainqual report`.")
    if model is None and plan.models[1:]:
        raise PlanError("The plan has several models. Say with --model which one the fits are of.")
    id = model or next((each.id for each in plan.models), "")
    if id:
        plan.check_has_model(id, run.analysis)
    return Job(plan.for_model(id), reading, run.for_model(plan, id))


def installation() -> dict[str, str]:
    """The build and the libraries of this process."""
    return {"build": identity.build_hash(), **identity.software_versions()}


@dataclass(frozen=True)
class Outcome:
    """One fit's result in plain values, to pass between processes and into the checkpoint."""

    fit: str
    status: str
    reason: str | None = None  # of the first failure
    failed: Mapping[str, str] = field(default_factory=dict)  # status by criterion
    deviations: Sequence[str] = ()
    notes: Sequence[str] = ()  # that must stand beside its status
    max_rhat: float = math.nan  # these three are over all quantities assessed
    min_ess_bulk: float = math.nan
    min_ess_tail: float = math.nan
    chains: int | None = None
    divergences: int | None = None
    estimands: Sequence[Mapping[str, Any]] = ()  # rows of results.csv, each with its "decisions"
    inputs: Sequence[tuple[str, str, int]] = ()  # name, SHA-256 and size, as analysed


def assess_fit(job: Job, fit: Fit) -> Outcome:
    """Assess a fit as `check` would. Whatever goes wrong is that fit's outcome alone."""
    try:
        sources = {job.plan.model_id: fit.location}
        (result,) = judge_models(sources, job.plan, job.run, False, job.reading).values()
        return _outcome(fit, result)
    except ChainqualError as error:
        reason = _without_location(str(error), fit)
    except Exception as error:
        reason = f"The assessment stopped with {type(error).__name__}. Run 'chainqual check' on it."
    return Outcome(fit.name, UNREADABLE, reason)


def assess_sent(job: bytes, fit: Fit) -> Outcome:
    """In a worker, which is sent the same pickled job with every fit."""
    return assess_fit(_unpickled(job), fit)


def _without_location(message: str, fit: Fit) -> str:
    message = message.replace(fit.location, fit.name)
    folder = Path(fit.location).parent
    return message.replace(f"{folder}{os.sep}", "")


def _outcome(fit: Fit, result: Assessment) -> Outcome:
    failures = sorted((f for f in result.findings if f.failed), key=lambda f: f.status.place)
    notes = dict.fromkeys(result.run_notes)  # several checks can give the same one
    return Outcome(
        fit.name,
        result.status.value,
        reason=f"{failures[0].subject}: {failures[0].reason}" if failures else None,
        failed=_status_by_criterion(failures),
        deviations=[setting.name for setting in result.deviations],
        notes=[note.text for note in notes if note.standing is Standing.BESIDE_STATUS],
        max_rhat=max(_defined(result, "rhat"), default=math.nan),
        min_ess_bulk=min(_defined(result, "ess_bulk"), default=math.nan),
        min_ess_tail=min(_defined(result, "ess_tail"), default=math.nan),
        chains=len(result.chains),
        divergences=result.divergences,
        estimands=list(map(_estimand_row, result.estimands)),
        inputs=[(file.name, file.sha256, file.size) for file in result.files_of_draws],
    )


def _status_by_criterion(failures: Sequence[Finding]) -> dict[str, str]:
    first = {finding.criterion: finding.status for finding in reversed(failures)}
    return {name: first[name].value for name in CRITERIA if name in first}


def _defined(result: Assessment, statistic: str) -> Iterable[float]:
    values = (quantity.statistics[statistic] for quantity in result.quantities)
    return (value for value in values if not math.isnan(value))


def _estimand_row(quantity: Quantity) -> dict[str, Any]:
    decisions = list(map(records.of_decision, quantity.decisions))
    return {**records.of_quantity(quantity), "decisions": decisions}
