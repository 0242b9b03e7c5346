"""Estimands as ICH E9(R1) describes them, each computed by an expression over the parameters."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, PlainValidator, model_validator

from chainqual.plan.expressions import Expression, parse_expression
from chainqual.plan.limits import EstimandCriteria
from chainqual.plan.success import SuccessRule
from chainqual.plan.table import ONE_OR_MORE, Probability, Table, Text

MAX_ESTIMANDS = 1_000

Strategy = Literal[
    "treatment policy", "hypothetical", "composite", "while on treatment", "principal stratum"
]


class IntercurrentEvent(Table):
    event: Text
    strategy: Annotated[Strategy, BeforeValidator(lambda name: str(name).lower().replace("-", " "))]


def _quantity(text: object) -> Expression:
    if not isinstance(text, str):
        raise ValueError("should be text in quotes.")
    expression = parse_expression(text)
    if expression.is_comparison:
        raise ValueError(
            "a comparison can't be an estimand: in a convincing trial it is constant, and so not "
            'assessable. Give the quantity itself, and the comparison as success = { when = "< 1", '
            "probability = 0.975 }."
        )
    if not expression.variables:
        raise ValueError("the expression names no parameter.")
    return expression


class Estimand(Table):
    id: Text
    expression: Annotated[Expression, PlainValidator(_quantity)]
    label: Text | None = None
    role: Text | None = None
    treatment: Text | None = None
    population: Text | None = None
    variable: Text | None = None
    intercurrent_events: Annotated[tuple[IntercurrentEvent, ...], ONE_OR_MORE] = ()
    summary: Text | None = None
    credible_level: Probability = 0.95
    criteria: EstimandCriteria = EstimandCriteria.model_construct()
    success: Annotated[tuple[SuccessRule, ...], ONE_OR_MORE] = ()
    for_each: None = None  # a family is expanded before this point; listed for suggestions

    @model_validator(mode="after")
    def _rules_can_be_told_apart(self) -> Self:
        named = [(rule.name, rule.analysis) for rule in self.success if rule.name]
        if len(set(named)) < len(named):
            raise ValueError("two success rules have one name and analysis. Rename one.")
        return self

    @property
    def title(self) -> str:
        return self.label or self.id

    @property
    def is_primary(self) -> bool:
        return (self.role or "").casefold() in ("primary", "co-primary")


def family_members(block: Any) -> list[Any]:
    """A block for each position in the `for_each` lists, with every {key} filled in."""
    if not isinstance(block, dict) or "for_each" not in block:
        return [block]
    template = {key: value for key, value in block.items() if key != "for_each"}
    lists = _family_lists(block["for_each"])
    marks = [f"{{{key}}}" for key in lists]
    if not any(mark in str(block.get("expression")) for mark in marks):
        raise ValueError(f"the expression of a family must use {' or '.join(marks)}.")
    if isinstance(block.get("id"), str) and not any(mark in block["id"] for mark in marks):
        template["id"] += f"[{marks[0]}]"
    rows = zip(*lists.values(), strict=True)
    return [_filled(template, dict(zip(marks, row, strict=True))) for row in rows]


def _family_lists(for_each: object) -> dict[str, list[Any]]:
    if not isinstance(for_each, dict) or not for_each:
        raise ValueError('write for_each like { k = "1:10" } or { arm = ["low", "high"] }.')
    lists = {key: _family_list(key, values) for key, values in for_each.items()}
    if len({len(values) for values in lists.values()}) > 1:
        raise ValueError("the lists in for_each run side by side. Give them one length.")
    return lists


def _family_list(key: str, values: object) -> list[Any]:
    if isinstance(values, str) and (ends := re.fullmatch(r"([0-9]{1,9}):([0-9]{1,9})", values)):
        values = list(range(int(ends[1]), int(ends[2]) + 1)[: MAX_ESTIMANDS + 1])
    if not isinstance(values, list) or not 0 < len(values) <= MAX_ESTIMANDS:
        raise ValueError(
            f'for_each.{key} should be a list, or a range like "1:10", '
            f"of 1 to {MAX_ESTIMANDS:,} values."
        )
    if not all(type(value) in (str, int, float) and len(str(value)) <= 200 for value in values):
        raise ValueError(f"for_each.{key} should hold numbers or short texts.")
    return values


def _filled(value: Any, fillings: dict[str, Any]) -> Any:
    if isinstance(value, str):
        return re.sub(r"\{[^{}]*\}", lambda mark: str(fillings.get(mark[0], mark[0])), value)
    if isinstance(value, list):
        return [_filled(item, fillings) for item in value]
    if isinstance(value, dict):
        return {key: _filled(item, fillings) for key, item in value.items()}
    return value
