"""The Jinja environment: strict, escaping, and with the layout's macros and the number formats."""

import inspect
import re
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

from jinja2 import BytecodeCache, Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.bccache import Bucket
from markupsafe import Markup

from chainqual import formatting
from chainqual.resources import shipped_folder
from chainqual.writers import drawing
from chainqual.writers.drawing import Plot
from chainqual.writers.fonts import printable

Filters = Mapping[str, Callable[..., Any]]

_WORD_FORMATS = ("listing", "suggestion")
_SIGN = re.compile(r"^-|(?<=\de)-")


def fill_template(
    template: str | Path, context: Mapping[str, Any], shared: Mapping[str, Any], filters: Filters
) -> tuple[str, list[Plot]]:
    """The HTML of a template, and the pictures that its <img> elements stand for, by position.

    Imported macros see `shared`, but not `context`.
    """
    pictures: list[Plot] = []

    def place(picture: Plot, alt: str) -> Markup:
        pictures.append(picture)
        return Markup('<img data-picture="{}" alt="{}">').format(len(pictures) - 1, alt)

    def math(source: str, alt: str) -> Markup:
        return place(drawing.formula(source), alt)

    def formula(source: str, alt: str) -> Markup:
        return Markup('<p class="formula">{}</p>').format(math(source, alt))

    if isinstance(template, Path):
        environment, template = _environment(template.parent), template.name
    else:
        environment = _environment()
    environment.filters.update({name: _at_run_time(each) for name, each in filters.items()})
    environment.globals.update(shared, place=place, math=math, formula=formula, ref=_reference)
    environment.globals["ui"] = environment.get_template("layout/macros.html").module
    html = environment.get_template(template).render(context)
    return printable(html), pictures


def fill_layout(name: str, **context: Any) -> str:
    """One of the templates that wrap a document's body."""
    return _environment().get_template(f"layout/{name}").render(context)


class _CompiledTemplates(BytecodeCache):
    """Compiling takes longer than filling, and a page may be filled many times to see what fits."""

    def __init__(self) -> None:
        self._code: dict[tuple[str, str], CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._code.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key, bucket.checksum] = bucket.code


_COMPILED = _CompiledTemplates()


def _at_run_time(function: Callable[..., Any]) -> Callable[..., Any]:
    """Jinja would compile in a filter's value for a constant, and the next document share it."""
    return pass_context(lambda _, *values, **options: function(*values, **options))


def _environment(*folders: Path) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([*folders, shipped_folder("templates")]),
        bytecode_cache=_COMPILED,
        undefined=StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(_number_formats())
    return environment


@cache
def _number_formats() -> Filters:
    return {
        name: function if name in _WORD_FORMATS else _with_minus_sign(function)
        for name, function in inspect.getmembers(formatting, inspect.isfunction)
        if function.__module__ == formatting.__name__ and not name.startswith("_")
    }


def _with_minus_sign(number_format: Callable[..., str]) -> Callable[..., str]:
    return lambda *values, **options: _SIGN.sub("−", number_format(*values, **options))


def _reference(target: str) -> Markup:
    return Markup('<a href="#{}"></a>').format(target)
