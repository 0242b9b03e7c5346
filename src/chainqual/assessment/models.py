"""Reading and judging the fits of a study, with no more than two or three in memory at once."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from chainqual.assessment.across import Across
from chainqual.assessment.fit import Assessment
from chainqual.assessment.judging import judge_fit
from chainqual.assessment.locating import Reading, imputed_fits, locate_fits
from chainqual.assessment.pooling import pool_imputations
from chainqual.assessment.study import NOT_RUN, Absent, StudyAssessment
from chainqual.draws import Draws
from chainqual.errors import ChainqualError, DrawsError, PlanError, SeveralFitsError
from chainqual.findings import Status
from chainqual.inputs import InputFile, sha256_of
from chainqual.plan import Plan, RunRecord
from chainqual.readers.files import sharing_files
from chainqual.threads import thread_count

_AT_ONCE = 2  # fits being judged. The statistics of each use every core in any case
_DRAWS_COMPARED = 200  # the last of each chain, to tell whether two fits are one


class _Task(NamedTuple):
    """One fit to read and judge: a model's, or one of its imputations."""

    plan: Plan
    run: RunRecord
    imputation: int | None
    read: Callable[[], Draws]


def judge_study(
    given: Any, plan: Plan, run: RunRecord, blinded: bool, reading: Reading
) -> StudyAssessment:
    if reading.object:
        raise DrawsError(
            '--object needs --model. For a study, give each fit\'s "object" in the run record.'
        )
    located = locate_fits(given, plan, run)
    absent = {}
    for model in plan.models:
        reason = run.fits[model.id].not_run if model.id in run.fits else None
        if not model.is_run_at(run.analysis):
            why = f"It is not planned for the analysis “{run.analysis}”."
            absent[model.id] = Absent(model, Status.NOT_APPLICABLE, why)
        elif model.id in located.sources and reason:
            raise run.refusal(
                f'the model "{model.id}" is said not to have been run, but there is a fit of it. '
                'Leave out "not_run", or move the fit away if it belongs to another analysis.'
            )
        elif model.id not in located.sources:
            status = NOT_RUN if reason else Status.NOT_ASSESSABLE
            absent[model.id] = Absent(model, status, reason or "No fit of it was given.")
    sources = {m.id: located.sources[m.id] for m in plan.models if m.id not in absent}
    across = Across(plan, sources)
    with sharing_files():
        judged = judge_models(sources, plan, run, blinded, reading, across)
    fits: dict[str, Assessment | Absent] = {**judged, **absent}
    in_order = {model.id: fits[model.id] for model in plan.models}
    idle = [located.sources[id] for id in absent if id in located.sources]
    # A CODA index brings the chains beside it.
    read = {os.path.realpath(file.path) for fit in judged.values() for _, file in fit.inputs}
    left = [path for path in (*located.unused, *idle) if isinstance(path, Path)]
    unused = tuple(dict.fromkeys(p.name for p in left if os.path.realpath(p) not in read))
    options = {"warmup": reading.warmup, "same_data": reading.same_data, "study": True}
    return StudyAssessment(
        plan, run, blinded, in_order, options, unused, across.judge(judged, run, blinded)
    )


def judge_models(
    sources: Mapping[str, Any],
    plan: Plan,
    run: RunRecord,
    blinded: bool,
    reading: Reading,
    across: Across | None = None,
) -> dict[str, Assessment]:
    """The result of each model named. A plan without models has one, whose id is empty."""
    hashed = cache(lambda path: InputFile(path.name, sha256_of(path, PlanError), 0, path))
    records = {id: run.for_model(plan, id) for id in sources}
    provenance = {
        id: tuple(
            (role, hashed(path)) for role in ("code", "data") for path in getattr(r.fit, role)
        )
        for id, r in records.items()
    }
    tasks = (
        task
        for id, source in sources.items()
        for task in _tasks(source, plan.for_model(id), records[id], reading)
    )
    results = {}
    for id, judged in groupby(_judged(tasks, blinded, across), key=lambda fit: fit.plan.model_id):
        fits = list(judged)
        with _naming(id, None):
            result = pool_imputations(fits) if fits[1:] else fits[0]
        results[id] = replace(result, provenance=provenance[id])
    return results


def _tasks(source: Any, plan: Plan, run: RunRecord, given: Reading) -> Iterator[_Task]:
    fit, imputations = run.fit, plan.model and plan.model.imputations
    warmup = given.warmup if fit.warmup_rows is None else fit.warmup_rows
    reading = Reading(warmup, given.same_data or fit.same_data, given.object or fit.object)
    if not imputations:
        yield _Task(plan, run, None, partial(reading.read, source))
        return
    with _naming(plan.model_id, None):
        readers = list(imputed_fits(source, imputations, plan.sampling.chains, reading))
    yield from (_Task(plan, run, number, read) for number, read in enumerate(readers, 1))


def _judged(tasks: Iterable[_Task], blinded: bool, across: Across | None) -> Iterator[Assessment]:
    """In order. The next fit is read while the last ones are judged."""

    def judge(task: _Task, draws: Draws) -> Assessment:
        with _naming(task.plan.model_id, task.imputation):
            if across:
                across.keep(draws, task.plan)
            return judge_fit(draws, task.plan, task.run, blinded, task.imputation)

    seen: dict[int, str] = {}
    pending: deque[Future[Assessment]] = deque()
    workers = min(_AT_ONCE, thread_count())
    with ThreadPoolExecutor(workers) as pool:
        for task in tasks:
            with _naming(task.plan.model_id, task.imputation):
                draws = task.read()
            if not task.plan.model:
                yield judge(task, draws)  # alone, and so in this thread, where Ctrl-C reaches it
                continue
            _refuse_repeat(task, draws, seen)
            pending.append(pool.submit(judge, task, draws))
            del draws
            if len(pending) >= workers:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _refuse_repeat(task: _Task, draws: Draws, seen: dict[int, str]) -> None:
    """By their values, whatever the format, the names, or the order of chains and variables."""
    marks: set[int] = set()
    for group in draws.groups:
        values = group.values[:, -_DRAWS_COMPARED:]
        bits = values.view(np.uint64)
        weights = np.random.default_rng(0).integers(2**63, size=(bits.shape[1], 1), dtype=np.uint64)
        sums = ((bits ^ (bits >> 32)) * (2 * weights + 1)).sum(axis=(0, 1))
        marks.update(sums[(bits != bits[:1, :1]).any(axis=(0, 1))].tolist())
    place = _place(task.plan.model_id, task.imputation)
    if marks and (earlier := seen.setdefault(hash(frozenset(marks)), place)) != place:
        raise DrawsError(f"The same draws were given for {earlier} and {place}. Give each its own.")


def _place(id: str, imputation: int | None) -> str:
    return f'the model "{id}"' + (f", imputation {imputation}" if imputation else "")


@contextmanager
def _naming(id: str, imputation: int | None) -> Iterator[None]:
    try:
        yield
    except ChainqualError as error:
        if not id:
            raise
        if isinstance(error, SeveralFitsError):
            remedy = f'Choose one with object = "..." under [fits."{id}"] in the run record.'
            error = SeveralFitsError(error.cause, remedy)
        raise type(error)(f"In {_place(id, imputation)}: {error}") from None
