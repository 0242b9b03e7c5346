"""What every criterion declares, and the run that it judges."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from chainqual.criteria.base.sampler import ChainSummary, Sampler, identify, summarise_chains
from chainqual.draws import Draws, VariableGroup
from chainqual.findings import Finding, Kind, Limit, Limits, Note, Problem, Status
from chainqual.formatting import against, exact, listing
from chainqual.grouping import grouped
from chainqual.quantities.quantity import Quantity
from chainqual.sampling import Sampling
from chainqual.schema import Flag, Number

SWITCHED_OFF = "The plan switches this criterion off."
REPARAMETERISE = "reparameterise the model (for a hierarchical one, try the non-centred form)"
MOST_NAMED = 3


class Scope(StrEnum):
    """What a criterion applies to, which is also where a plan may set it."""

    QUANTITY = "Every estimand and parameter"
    ESTIMAND = "Every estimand"
    RULE = "Every decision rule"
    RUN = "The run"


@dataclass(frozen=True, eq=False)
class Run:
    """All that the criteria see of one fit."""

    criteria: Sequence[Criterion]
    limits: Limits
    draws: Draws
    groups: Sequence[VariableGroup]  # the draws of those `quantities` that are finite and vary
    quantities: Sequence[Quantity] = ()
    withheld: Sequence[Quantity] = ()  # by blinding
    planned: Sampling = field(default_factory=Sampling.model_construct)
    declared: Sampling = field(default_factory=Sampling.model_construct)
    reasons: Mapping[str, str] = field(default_factory=dict)  # for deviations, by setting
    _shared: dict[Any, Any] = field(default_factory=dict, init=False)

    @cached_property
    def chains(self) -> tuple[ChainSummary, ...]:
        return summarise_chains(self.draws)

    @cached_property
    def sampler(self) -> Sampler:
        return identify(self.draws, self.declared, self.planned)

    @cached_property
    def findings(self) -> dict[Criterion, list[Finding]]:
        return {criterion: self.shared(criterion.findings) for criterion in self.criteria}

    @property
    def notes(self) -> list[Note]:
        return [note for each, found in self.findings.items() for note in each.notes(found, self)]

    def findings_on(self, quantity: Quantity) -> tuple[Finding, ...]:
        return tuple(self._findings_by_subject.get((quantity.kind, quantity.name), ()))

    def quantity(self, finding: Finding) -> Quantity:
        return self._by_subject[finding.kind, finding.subject]

    def subject(self, finding: Finding) -> str:
        """As a sentence names it for the second time."""
        return self.quantity(finding).mention if finding.kind is Kind.ESTIMAND else finding.subject

    def subjects(self, findings: Iterable[Finding]) -> str:
        """The quantities that the findings are about, as a sentence lists them."""
        return listing(dict.fromkeys(self.quantity(f).mention for f in findings), MOST_NAMED)

    def shared[T](self, work: Callable[[Run], T]) -> T:
        """The result of work that several criteria need, done once."""
        if work not in self._shared:
            self._shared[work] = work(self)
        result: T = self._shared[work]
        return result

    @cached_property
    def _findings_by_subject(self) -> dict[tuple[Kind, str], list[Finding]]:
        return grouped(((f.kind, f.subject), f) for found in self.findings.values() for f in found)

    @cached_property
    def _by_subject(self) -> dict[tuple[Kind, str], Quantity]:
        return {(quantity.kind, quantity.name): quantity for quantity in self.quantities}


def or_false(setting: Any) -> Any:
    """A limit that a plan may switch off. TOML has no null, so None is free to stand for that."""
    return Annotated[setting | None, BeforeValidator(lambda v: None if v is False else v)]


class Criterion(ABC):
    """A criterion that is on or off. `failed` are its findings that fail, the worst first."""

    name: str  # in results.json
    key: str | None = None  # in the plan, if a plan may change it
    label: str
    position: int  # in every list of criteria
    scope = Scope.RUN
    default: float = True
    decimals = 0  # of its observed value
    setting: Any = Flag  # the type of its value in the plan
    remark = ""  # beside its key in the starter plan
    basis = "chainqual"  # or where it is published

    headline: str  # of its problem; {} stands for the quantities concerned
    remedies: Sequence[str]  # the steps that should cure it, other than a longer run
    meaning = ""  # the problem without a number, which is all that a blinded report says of it
    shown_blinded = False  # whether its values and reasons are free of any single quantity
    of_precision = False  # a longer run cures it, so it is told after the faults
    on_pooled_values = False  # of an imputed model, and not on each imputation
    is_assumed = False  # by R-hat and the ESS, so that its failure calls for that caveat
    needs_statistic = True  # so that only an undefined one makes a quantity not assessable
    voids_others = False  # while it fails, advice on the other criteria would mislead

    @abstractmethod
    def judge(self, run: Run) -> Iterable[Finding]: ...

    def findings(self, run: Run) -> list[Finding]:
        return list(self.judge(run))

    def problems(self, failed: Sequence[Finding], run: Run) -> Iterable[Problem]:
        headline = self.headline.format(run.subjects(f for f in failed if f.kind is not Kind.RUN))
        return [Problem(failed[0].status, headline, self.detail(failed[0], run))]

    def detail(self, worst: Finding, run: Run) -> str:
        return worst.reason

    def advice(self, failed: Sequence[Finding], run: Run) -> Iterable[str]:
        return self.remedies

    def draws_needed(self, failed: Sequence[Finding], run: Run) -> float:
        """The draws per chain that should cure it: 0 if others must say, infinite if none will."""
        return 0

    def last_resort(self, failed: Sequence[Finding], run: Run, advised: float) -> Iterable[str]:
        """The steps if chains of the `advised` length do not cure it."""
        return ()

    def notes(self, findings: Sequence[Finding], run: Run) -> Iterable[Note]:
        return ()

    def shortfall(self, finding: Finding) -> float:
        """How near a value is to failing its limit, or how far past it: 1 at the limit."""
        return 0

    def shown(self, finding: Finding) -> str:
        """The observed value, with the digits that it needs beside its limit."""
        return against(finding.observed, finding.limit, self.decimals)

    def default_for(self, chains: int) -> float:
        return self.default

    def is_looser(self, limit: Limit, default: float) -> bool:
        return limit is None

    def requirement(self, limit: float) -> str:
        return "None allowed"

    @property
    def applies_to(self) -> str:
        return self.scope

    def on_run(
        self, status: Status, reason: str, observed: float | None = None, limit: Limit = None
    ) -> Finding:
        return Finding(Kind.RUN.value, self.name, status, observed, limit, reason)

    def on_quantity(
        self, quantity: Quantity, status: Status, reason: str, observed: Limit, limit: Limit
    ) -> Finding:
        undefined = status is Status.NOT_ASSESSABLE and self.needs_statistic
        name, kind = quantity.name, quantity.kind
        return Finding(name, self.name, status, observed, limit, reason, kind, None, undefined)


class Threshold(Criterion):
    """A criterion that holds a number to a limit."""

    setting = or_false(Annotated[Number, Field(gt=0)])
    is_minimum = False

    def status(self, observed: float, limit: Limit) -> Status:
        """The one comparison with a limit: unrounded, met at the limit, and never met by NaN."""
        if limit is None:
            return Status.NOT_APPLICABLE
        if math.isnan(observed):
            return Status.NOT_ASSESSABLE
        within = observed >= limit if self.is_minimum else observed <= limit
        return Status.MET if within else Status.NOT_MET

    def verdict(self, observed: float, limit: Limit, why_undefined: str) -> tuple[Status, str]:
        """The status, and its reason."""
        status = self.status(observed, limit)
        if limit is None:
            return status, SWITCHED_OFF
        if status is Status.NOT_ASSESSABLE:
            return status, f"{self.label} is undefined: {why_undefined}."
        if self.is_minimum:
            relation = "at or above the minimum" if status is Status.MET else "below the minimum"
        else:
            relation = "within the limit" if status is Status.MET else "above the limit"
        value = "infinite" if math.isinf(observed) else against(observed, limit, self.decimals)
        return status, f"{self.label} is {value}, {relation} of {exact(limit)}."

    def shortfall(self, finding: Finding) -> float:
        if finding.observed is None or math.isnan(finding.observed) or not finding.limit:
            return 0
        return self.relative(finding.observed, finding.limit)

    def relative(self, observed: float, limit: float) -> float:
        return 1 / max(observed / limit, 1e-300) if self.is_minimum else observed / limit

    def worst_of(self, findings: Iterable[Finding]) -> Finding:
        """The one with the worst status and then the worst value, among those that have one."""
        sign = 1 if self.is_minimum else -1
        return min(
            findings, key=lambda f: (not f.has_value, f.status.place, sign * (f.observed or 0))
        )

    def is_looser(self, limit: Limit, default: float) -> bool:
        return limit is None or (limit < default if self.is_minimum else limit > default)

    def requirement(self, limit: float) -> str:
        return f"{'At least' if self.is_minimum else 'At most'} {exact(limit)}"
