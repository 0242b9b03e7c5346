"""The result for one fit: everything that the documents and results.json say of it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from chainqual.assessment import notes, records
from chainqual.assessment.deviations import Agreement, Setting
from chainqual.criteria import CRITERIA
from chainqual.criteria.base.criterion import Threshold
from chainqual.criteria.base.sampler import ChainSummary, identify
from chainqual.draws import Draws
from chainqual.findings import Finding, Note, Problem, Status, worst
from chainqual.grouping import grouped
from chainqual.inputs import InputFile
from chainqual.plain import plain
from chainqual.plan import Plan, RunRecord
from chainqual.quantities.decision import Decision
from chainqual.quantities.quantity import Quantity
from chainqual.supplementary import Supplementary

HEADLINE_STATISTICS = ("rhat", "ess_bulk", "ess_tail")
BLINDED_CAVEAT = (
    "This assessment is blinded. The decision of the trial and any withheld quantity were not "
    "assessed, and need the closed report."
)


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    """The result of `assess` for one fit. If it is blinded, it holds nothing of any effect."""

    source: Draws  # what the input says of itself, without the variables
    variables: int
    plan: Plan
    run: RunRecord
    blinded: bool
    estimands: tuple[Quantity, ...]  # in the plan's order
    parameters: tuple[Quantity, ...]  # in the draws' order
    parameters_worst_first: tuple[Quantity, ...]
    worst_parameters: tuple[Quantity, ...]  # the first few of those that can be plotted
    run_findings: tuple[Finding, ...]
    chains: tuple[ChainSummary, ...]
    settings: tuple[Setting, ...]
    excluded: tuple[str, ...]
    withheld: tuple[Quantity, ...]
    problems: tuple[Problem, ...]
    advice: tuple[str, ...]
    run_notes: tuple[Note, ...]
    supplementary: Supplementary = field(default_factory=Supplementary)
    provenance: tuple[tuple[str, InputFile], ...] = ()  # the model's code and data, by role
    imputation: int | None = None  # its number, if this is one of `imputations`
    # If there are any, the quantities are pooled, and the chains are those of the worst.
    imputations: tuple[Assessment, ...] = ()
    worst_imputation: int | None = None
    # All that a blinded result keeps of the quantities' numbers and draws.
    rounded_extremes: Mapping[str, Finding] | None = None
    ranks_shown: Quantity | None = None

    @cached_property
    def status(self) -> Status:
        return worst(
            [*(f.status for f in self.findings), *(fit.status for fit in self.imputations)]
        )

    @property
    def caveat(self) -> str | None:
        """What must be said with a blinded status."""
        return BLINDED_CAVEAT if self.blinded else None

    @property
    def mention(self) -> str:
        """How a sentence about the study names it."""
        return self.plan.model.mention if self.plan.model else "the estimands across models"

    @property
    def inputs(self) -> list[tuple[str, InputFile]]:
        """Each file that was read or hashed, with its role."""
        draws = (("draws", self._named_apart(file)) for file in self.files_of_draws)
        return [*draws, *self.provenance, *self.run.inputs(self.plan)]

    @property
    def files_of_draws(self) -> list[InputFile]:
        fits = self.imputations or [self]
        return list({file.path: file for fit in fits for file in fit.source.inputs}.values())

    def _named_apart(self, file: InputFile) -> InputFile:
        """From the model's folder down, since each may have an output_1.csv."""
        parts = [part.casefold() for part in file.path.parts[-3:-1]]
        if (id := self.plan.model_id.casefold()) not in parts:
            return file
        return replace(file, name="/".join(file.path.parts[parts.index(id) - len(parts) - 1 :]))

    @property
    def options(self) -> dict[str, Any]:
        """Those of `assess` that give this result again."""
        source = self.source
        further = {"object": source.object_option, "model": self.plan.model_id}
        reading = {"warmup": source.warmup_option, "same_data": source.same_data}
        return reading | {name: value for name, value in further.items() if value}

    @property
    def is_hamiltonian(self) -> bool:
        """Or may be: nothing shows that its sampler is of another kind."""
        return identify(self.source, self.run.sampling, self.plan.sampling).hamiltonian is not False

    @property
    def worst_fit(self) -> Assessment:
        """Itself, or its worst imputation."""
        return self.imputations[self.worst_imputation - 1] if self.worst_imputation else self

    @property
    def summarised(self) -> tuple[Quantity, ...]:
        """Those whose posterior is given."""
        return () if self.blinded else (*self.estimands, *self.worst_parameters)

    @property
    def quantities(self) -> tuple[Quantity, ...]:
        return (*self.estimands, *self.parameters)

    @property
    def detailed(self) -> tuple[Quantity, ...]:
        """Those whose draws are kept."""
        return tuple(q for q in (*self.estimands, *self.worst_parameters) if q.values.size)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return (*self.run_findings, *(f for each in self.quantities for f in each.findings))

    @cached_property
    def extremes(self) -> Mapping[str, Finding]:
        """The worst R-hat and ESS over all quantities."""
        return self.rounded_extremes or extremes_of(self.quantities)

    @property
    def checks(self) -> list[Finding]:
        """The worst finding of each criterion on the run."""
        return worst_of_each(self.run_findings)

    @property
    def divergences(self) -> int | None:
        chains = (chain for fit in self.imputations or [self] for chain in fit.chains)
        counts = [chain.divergences for chain in chains if chain.divergences is not None]
        return sum(counts) if counts else None

    @property
    def decisions(self) -> tuple[Decision, ...]:
        return tuple(decision for each in self.estimands for decision in each.decisions)

    @property
    def deviations(self) -> tuple[Setting, ...]:
        return tuple(s for s in self.settings if s.agreement is Agreement.DEVIATION)

    @property
    def planned_steps(self) -> tuple[str, ...]:
        """The plan's own steps, if they are called for. They come before `advice`."""
        return () if self.status is Status.MET else self.plan.if_not_met.steps

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        found = (
            *notes.on_plan(self.plan, len(self.chains), self.run.analysis),
            *notes.on_settings(self.settings),
            *self.run_notes,
            *(() if self.blinded else notes.on_statistics(self.quantities, self.summarised)),
        )
        return tuple(dict.fromkeys(found))

    @property
    def columns(self) -> tuple[str, ...]:
        return records.STUDY_COLUMNS if self.plan.model else records.COLUMNS

    def rows(self) -> list[dict[str, Any]]:
        """What results.csv holds: any pooled rows first, and then each imputation's."""
        place = {"model": self.plan.model_id, "imputation": self.imputation}
        own = [records.of_quantity(q) | (place if self.plan.model else {}) for q in self.quantities]
        return own + [row for fit in self.imputations for row in fit.rows()]

    def to_dict(self) -> dict[str, Any]:
        """What results.json holds: plain values, with None for NaN and infinity."""
        plan, source = self.plan, self.source
        content = {
            **records.heading(self.status, self.caveat, plan, self.run),
            "problems": list(map(vars, self.problems)),
            "advice": [*self.planned_steps, *self.advice],
            "notes": list(map(records.of_note, self.notes)),
            "quantities": list(map(records.of_quantity, self.quantities)),
            "findings": list(map(records.of_finding, self.findings)),
            "chains": list(map(records.of_chain, self.chains)),
            "decisions": list(map(records.of_decision, self.decisions)),
            "deviations": list(map(records.of_setting, self.deviations)),
            "settings": list(map(records.of_setting, self.settings)),
            "attempts": [attempt.model_dump() for attempt in self.run.attempts],
            "posteriors": list(map(records.of_posterior, self.summarised)),
            "classical": list(map(records.of_supplementary, self.detailed)),
            "excluded": self.excluded,
            "withheld": [quantity.name for quantity in self.withheld],
            "input": records.of_input(source),
        }
        if reported := [q for q in self.summarised if q.is_probability]:
            content["probabilities"] = list(map(records.of_probability, reported))
        if self.supplementary.asked:
            content["supplementary"] = self.supplementary.records()
        if self.blinded:
            content["extremes"] = {name: f.observed for name, f in self.extremes.items()}
        if plan.model:
            content = records.of_model(plan.model, self.imputation, self.provenance) | content
        imputations = [fit.to_dict() for fit in self.imputations]
        return dict(plain(content)) | ({"imputations": imputations} if imputations else {})

    def __repr__(self) -> str:
        return f"<Assessment: {self.status}>"


def worst_of_each(findings: Iterable[Finding]) -> list[Finding]:
    """For each criterion, the finding with the worst status, and then the worst value."""
    return [
        min(found, key=lambda f: (f.status.place, -CRITERIA[f.criterion].shortfall(f)))
        for found in grouped((f.criterion, f) for f in findings).values()
    ]


def extremes_of(quantities: Sequence[Quantity]) -> dict[str, Finding]:
    """For R-hat and each ESS, the worst finding among those that have a value."""
    thresholds = {n: c for n in HEADLINE_STATISTICS if isinstance(c := CRITERIA[n], Threshold)}
    return {
        name: criterion.worst_of(quantity.finding(name) for quantity in quantities)
        for name, criterion in thresholds.items()
        if quantities
    }
