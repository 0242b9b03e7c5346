"""The result for a whole study: that of each model's fit, and the worst of their statuses."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from chainqual.assessment import records
from chainqual.assessment.fit import BLINDED_CAVEAT, Assessment
from chainqual.assessment.tipping import Tipping, tipping_points
from chainqual.findings import Note, Problem, Standing, Status, worst
from chainqual.formatting import listing
from chainqual.grouping import grouped
from chainqual.inputs import InputFile
from chainqual.plain import plain
from chainqual.plan import Plan, RunRecord
from chainqual.plan.models import Model

NOT_RUN = "not run"


@dataclass(frozen=True)
class Absent:
    """In place of a fit. Its status is not assessable, not run, or not applicable."""

    model: Model
    status: str
    reason: str

    def to_dict(self) -> dict[str, Any]:
        return {"model": self.model.id, "status": str(self.status), "reason": self.reason}


@dataclass(frozen=True, eq=False, repr=False)
class StudyAssessment:
    """The result of `assess` for a plan with models."""

    plan: Plan
    run: RunRecord
    blinded: bool
    fits: Mapping[str, Assessment | Absent]  # by model, in the plan's order
    options: Mapping[str, Any]  # those of `assess` that give this result again
    unused: tuple[str, ...] = ()  # in the folder, but of no model
    across: Assessment | None = None  # the estimands that span models

    @cached_property
    def assessed(self) -> dict[str, Assessment]:
        return {id: fit for id, fit in self.fits.items() if isinstance(fit, Assessment)}

    @property
    def absent(self) -> list[Absent]:
        """The fits that this analysis should have had."""
        absent = (fit for fit in self.fits.values() if isinstance(fit, Absent))
        return [fit for fit in absent if fit.status != Status.NOT_APPLICABLE]

    @property
    def parts(self) -> list[Assessment]:
        return [*self.assessed.values(), *filter(None, [self.across])]

    @cached_property
    def status(self) -> Status:
        return worst([*(p.status for p in self.problems), *(part.status for part in self.parts)])

    @property
    def caveat(self) -> str | None:
        return BLINDED_CAVEAT if self.blinded else None

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        """One for each kind of failure, which names every model concerned."""
        found = []
        for status in (Status.NOT_MET, Status.NOT_ASSESSABLE):
            if failed := [part for part in self.parts if part.status is status]:
                names = listing((part.mention for part in failed), 12)
                why = dict.fromkeys(problem.headline for problem in failed[0].problems)
                first = f"In {failed[0].mention}: " if failed[1:] else ""
                found.append(
                    Problem(
                        status, f"The criteria are {status} for {names}.", first + " ".join(why)
                    )
                )
        if missing := [fit.model.mention for fit in self.absent if fit.status != NOT_RUN]:
            headline = f"There is no fit of {listing(missing, 12)}."
            detail = "A planned analysis is missing, and the run record gives no reason."
            found.append(Problem(Status.NOT_ASSESSABLE, headline, detail))
        elif not self.parts:
            found.append(
                Problem(Status.NOT_ASSESSABLE, "No model was run.", "There is nothing to judge.")
            )
        return tuple(found)

    @cached_property
    def tipping(self) -> list[Tipping]:
        return list(tipping_points(self.plan.models, self.assessed))

    @property
    def planned_steps(self) -> tuple[str, ...]:
        return self.plan.if_not_met.steps if any(p.status.failed for p in self.parts) else ()

    @cached_property
    def advice(self) -> tuple[str, ...]:
        steps = _shared({part: part.advice for part in self.parts}, always_named=True)
        if missing := [fit.model.id for fit in self.absent if fit.status != NOT_RUN]:
            steps.append(
                f"Put each missing fit in the folder under its model's id ({listing(missing, 3)}), "
                'or give the reason in the run record: not_run = "..." under '
                f'[fits."{missing[0]}"].'
            )
        return tuple(steps)

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        """What qualifies the study's status. Each fit has further notes of its own."""
        beside = Standing.BESIDE_STATUS
        by_reason = grouped((f.reason, f.model.mention) for f in self.absent if f.status == NOT_RUN)
        texts = [f"Not run: {listing(names, 12)}. {why}" for why, names in by_reason.items()]
        absent = {fit.model.id for fit in self.absent}
        spanning = self.plan.across_models(self.assessed.keys() | absent).estimands
        if lost := [each.id for each in spanning if absent.intersection(each.models)]:
            texts.append(f"Not computed, since a fit that it needs is absent: {listing(lost)}.")
        texts += _shared({p: [n.text for n in p.notes if n.standing is beside] for p in self.parts})
        notes = [Note("study", text, beside) for text in texts]
        if self.unused:
            text = f"In the folder, but not the fit of any model: {listing(self.unused, 20)}."
            notes.append(Note("study", text))
        return tuple(notes)

    @property
    def inputs(self) -> list[tuple[str, InputFile]]:
        """Each file that was read or hashed, once, with its role."""
        of_fits = (pair for fit in self.assessed.values() for pair in fit.inputs)
        files = (*of_fits, *self.run.inputs(self.plan))
        return list({(role, file.path): (role, file) for role, file in files}.values())

    @property
    def columns(self) -> tuple[str, ...]:
        return records.STUDY_COLUMNS

    def rows(self) -> list[dict[str, Any]]:
        """What results.csv holds. A fit that is absent has one row, with its status."""
        empty = dict.fromkeys(self.columns)
        rows = [empty | row for row in self.across.rows()] if self.across else []
        for id, fit in self.fits.items():
            absent = [empty | {"model": id, "status": str(fit.status)}]
            rows += fit.rows() if isinstance(fit, Assessment) else absent
        return rows

    def to_dict(self) -> dict[str, Any]:
        """What results.json holds."""
        across = self.across.to_dict() if self.across else {}
        own = {
            **records.heading(self.status, self.caveat, self.plan, self.run),
            "problems": list(map(vars, self.problems)),
            "advice": [*self.planned_steps, *self.advice],
            "notes": list(map(records.of_note, self.notes)),
            "tipping": [each.record() for each in self.tipping],
            "unused": self.unused,
        }
        return {
            **plain(own),
            **{key: across.get(key, []) for key in records.OF_ESTIMANDS},
            "fits": [fit.to_dict() for fit in self.fits.values()],
        }

    def __repr__(self) -> str:
        return f"<StudyAssessment: {self.status}>"


def _shared(texts: Mapping[Assessment, Any], always_named: bool = False) -> list[str]:
    """Each text once, with the fits that it is true of unless it is true of all."""
    by_text = grouped((text, part.mention) for part, own in texts.items() for text in own)
    return [
        text if len(names) == len(texts) and not always_named else f"In {listing(names, 3)}: {text}"
        for text, names in by_text.items()
    ]
