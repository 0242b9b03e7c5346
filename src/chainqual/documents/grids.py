"""The models of a grid differ only in its values, so a document lists them as one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from chainqual.plan.models import Model


@dataclass(frozen=True)
class ModelRow:
    models: Sequence[Model]
    title: str  # such as "Weight 0, 0.5 or 1"
    prior: str


def folded(models: Iterable[Model]) -> Iterator[ModelRow]:
    for _, run in groupby(models, _shared):
        alike = list(run)
        title = _as_one(alike, [model.title for model in alike])
        prior = _as_one(alike, [model.prior or "" for model in alike])
        if title and prior is not None and alike[0].label:
            yield ModelRow(alike, title, prior)
        else:
            yield from (ModelRow([model], model.title, model.prior or "") for model in alike)


def _shared(model: Model) -> object:
    family = model.for_each.family if model.for_each else model.id
    return family, model.role, model.of, model.analyses, model.imputations


def _as_one(models: Sequence[Model], texts: Sequence[str]) -> str | None:
    """Their common text with all the values in place of one, if a single key sets them apart."""
    if len(set(texts)) == 1:
        return texts[0]
    for column in zip(*(m.for_each.values for m in models if m.for_each), strict=True):
        values = [str(value) for _, value in column]
        for text, value in zip(texts, values, strict=True):
            around = text.split(value or None)
            if [each.join(around) for each in values] == texts:
                choice, mark = f"{', '.join(values[:-1])} or {values[-1]}", f"[{column[0][0]}]"
                if around[1:] in ([""], ["."]) and re.search(r"[^\W\d] $", around[0]):
                    return choice.join(around)
                return f"{mark.join(around).removesuffix('.')}, where {mark} is {choice}"
    return None
