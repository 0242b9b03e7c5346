"""From draws and a plan to an assessment."""

import os
from typing import Any

from chainqual.assessment.blinding import blind, blind_study
from chainqual.assessment.fit import Assessment
from chainqual.assessment.locating import Reading, locate_fit
from chainqual.assessment.models import judge_models, judge_study
from chainqual.assessment.study import StudyAssessment
from chainqual.plan import Plan, RunRecord, plan_and_record

Result = Assessment | StudyAssessment


def assess(
    draws: Any,
    plan: Plan | str | os.PathLike[str] | None = None,
    run: RunRecord | str | os.PathLike[str] | None = None,
    *,
    blinded: bool = False,
    model: str | None = None,
    warmup: int | None = None,
    same_data: bool = False,
    object: str | None = None,
) -> Result:
    """Judge a fit, or all the fits of a study, by the criteria of a plan.

    Parameters
    ----------
    draws
        A `Draws`, or anything that `read_draws` takes. For a plan with models, the folder that
        holds their fits, or a mapping from each model's id to its fit.
    plan
        A plan or its path. Without one, the default criteria apply to every parameter.
    run
        A run record or its path.
    blinded
        Leave out all that could reveal an effect. The run record can require this too.
    model
        The id of the one model to judge, of which `draws` is the fit.
    warmup, same_data, object
        As for `read_draws`, for every fit.

    Returns
    -------
    Assessment or StudyAssessment
        Its `status` is "met", "not met" or "not assessable". A study's has `fits`, by model.

    Raises
    ------
    ChainqualError
        If an input is invalid, or the plan does not fit the draws.
    """
    return as_shown(judge(draws, plan, run, blinded, model, Reading(warmup, same_data, object)))


def judge(
    draws: Any, plan: Any, run: Any, blinded: bool, model: str | None, reading: Reading
) -> Result:
    """`assess`, before a blinded result is stripped of what it must not show."""
    plan, run = plan_and_record(plan, run)
    blinded = blinded or run.blinded
    if model is not None:
        plan.check_has_model(model, run.analysis)
        draws = locate_fit(draws, model, plan, run)
    elif plan.models:
        return judge_study(draws, plan, run, blinded, reading)
    (result,) = judge_models({model or "": draws}, plan, run, blinded, reading).values()
    return result


def as_shown(result: Result) -> Result:
    if not result.blinded:
        return result
    return blind_study(result) if isinstance(result, StudyAssessment) else blind(result)
