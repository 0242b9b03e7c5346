"""The models of a study: each is fitted by itself, and judged under its own part of the plan."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, Field, InstanceOf, ValidationError

from chainqual.errors import PlanError
from chainqual.formatting import listing, suggestion
from chainqual.plan.families import expand, family_lists
from chainqual.plan.limits import ParameterCriteria, RunCriteria
from chainqual.sampling import Sampling
from chainqual.schema import Positive, Table, Text, Texts

Refusal = Callable[[str], Exception]

MAX_IMPUTATIONS = 10_000
_OF_THE_SOFTWARE = ("version", "algorithm", "settings")


class Parameters(Table):
    constant: Texts = ()  # names, base names or patterns with *
    exclude: Texts = ()
    count: Positive | None = None  # how many the model is expected to have
    criteria: ParameterCriteria = ParameterCriteria.model_construct()


@dataclass(frozen=True)
class GridPoint:
    """A model's place in the family that `for_each` made."""

    family: str  # the id as it is written
    values: tuple[tuple[str, Any], ...]  # each key, with this member's value


def _file_name(text: str) -> str:
    if text.startswith(".") or re.search(r'[\\/:*?"<>|`]', text):
        raise ValueError("it names the model's file, so it can't hold \\ / : * ? \" < > | or `.")
    return text


class Model(Table):
    id: Annotated[Text, AfterValidator(_file_name)]
    label: Text | None = None
    role: Text | None = None
    prior: Text | None = None
    of: Text | None = None
    analyses: Texts = ()  # none: every analysis
    imputations: Annotated[Positive, Field(ge=2, le=MAX_IMPUTATIONS)] | None = None
    sampling: Sampling = Sampling.model_construct()
    criteria: RunCriteria = RunCriteria.model_construct()
    parameters: Parameters = Parameters.model_construct()
    for_each: InstanceOf[GridPoint] | None = None

    @property
    def title(self) -> str:
        return self.label or self.id

    @property
    def mention(self) -> str:
        """How a sentence names it."""
        return f"“{self.title}”"

    @property
    def is_primary(self) -> bool:
        """Without a role, only a model that varies no other can hold a primary estimand."""
        if self.role is None:
            return self.of is None
        return self.role.casefold() in ("primary", "co-primary")

    def is_run_at(self, analysis: str | None) -> bool:
        listed = [name.casefold() for name in self.analyses]
        return not (analysis and listed) or analysis.casefold() in listed


def with_grids_expanded(blocks: object) -> list[Any]:
    if isinstance(blocks, list):
        blocks = list(map(_with_whole_numbers, blocks))
    members = expand(blocks, "models", "id")
    assert isinstance(blocks, list)
    position = 0
    for block in blocks:
        if not (isinstance(block, dict) and "for_each" in block):
            position += 1
            continue
        lists = family_lists(block["for_each"])
        for row in zip(*lists.values(), strict=True):
            point = GridPoint(str(block["id"]), tuple(zip(lists, row, strict=True)))
            members[position]["for_each"] = point
            position += 1
    return members


def _with_whole_numbers(block: Any) -> Any:
    """1.0 is 1 to the plan's fingerprint, and to R when it names a file. So it is to an id."""
    if not (isinstance(block, dict) and "for_each" in block):
        return block
    lists = {
        key: [int(v) if isinstance(v, float) and v.is_integer() else v for v in values]
        for key, values in family_lists(block["for_each"]).items()
    }
    return block | {"for_each": lists}


def lineages(models: Sequence[Model]) -> dict[str, list[Model]]:
    """For each model, those that it takes after, from the first of them down to itself."""
    by_id = {model.id: model for model in models}
    folded = [model.id.casefold() for model in models]
    if len(set(folded)) < len(folded):
        name = next(name for name in folded if folded.count(name) > 1)
        raise ValueError(f'two models have the id "{name}", letter case apart. Give each its own.')
    found = {}
    for model in models:
        line = {model.id: model}
        while (parent := next(reversed(line.values())).of) is not None:
            if parent in line:
                circle = listing([*line][[*line].index(parent) :], 8)
                raise ValueError(
                    f'"of" goes in a circle through {circle}. Take it from one of them.'
                )
            line[parent] = by_id[
                known_model(parent, list(by_id), f'"of" of the model "{model.id}"')
            ]
        found[model.id] = list(reversed(line.values()))
    return found


def known_model(name: str, ids: Sequence[str], place: str, error: Refusal = PlanError) -> str:
    if name not in ids:
        others = f" The models are {listing(ids, 12)}." if ids else " The plan has no [[models]]."
        raise error(f'{place}: there is no model "{name}".{suggestion(name, ids) or others}')
    return name


def overlaid[T: Table](general: T, own: T) -> T:
    """`general` with each key that `own` writes, in tables within it too."""
    values = _written(general)
    for key, value in _written(own).items():
        inherited = values.get(key)
        if isinstance(value, Table) and isinstance(inherited, Table):
            value = overlaid(inherited, value)
        values[key] = value
    return type(general).model_construct(**values)


def overlaid_sampling(general: Sampling, own: Sampling, place: str) -> Sampling:
    values = _written(without_overridden(general, own)) | _written(own)
    values["settings"] = without_overridden(general, own).settings | own.settings
    try:
        return Sampling.model_validate(values)
    except ValidationError as invalid:
        raise ValueError(
            f"{place}: with what it inherits, {invalid.errors()[0]['ctx']['error']}"
        ) from None


def without_overridden(general: Sampling, own: Sampling) -> Sampling:
    """Less what `own` writes, and less what that makes untrue."""
    dropped = own.model_fields_set - {"settings"}
    if own.software and general.software and own.software.casefold() != general.software.casefold():
        dropped |= {*_OF_THE_SOFTWARE}
    if dropped & {"chains", "iterations", "thin"}:
        dropped |= {"draws"}
    values = {key: value for key, value in _written(general).items() if key not in dropped}
    if "settings" in values:
        values["settings"] = {k: v for k, v in general.settings.items() if k not in own.settings}
    return Sampling.model_construct(**values)


def differences(own: Sampling, general: Sampling) -> Sampling:
    """What `own` states otherwise than `general`."""
    values = {key: value for key, value in _written(own).items() if value != getattr(general, key)}
    settings = {k: v for k, v in own.settings.items() if v != general.settings.get(k)}
    return Sampling.model_construct(None, **values | {"settings": settings})


def _written(table: Table) -> dict[str, Any]:
    return {key: getattr(table, key) for key in table.model_fields_set}
