"""From a TOML file to a checked table, with messages that a statistician can act on."""

import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from chainqual.errors import PlanError
from chainqual.formatting import suggestion
from chainqual.inputs import InputFile, read_input
from chainqual.schema import Table

FORMAT = 1
MAX_BYTES = 1_000_000
MAX_KEY_PARTS = 16

# Each matches to the end if it is never closed, so that the search stays linear.
_STRING_OR_COMMENT = re.compile(
    r'"""(?:\\.|[^\\])*?(?:"{3,5}|\\?\Z)|"(?:\\.|[^"\\\n])*"?'
    r"|'''.*?(?:'{3,5}|\Z)|'[^'\n]*'?|#[^\n]*",
    re.DOTALL,
)


_PLAIN_WORDS = {
    "missing": "is missing. Add it.",
    "string_type": "should be text in quotes.",
    "string_too_short": "is empty. Fill it in or leave it out.",
    "int_type": "should be a whole number, without quotes.",
    "float_type": "should be a number, without quotes.",
    "bool_type": "should be true or false.",
    "model_type": "should be a table of keys and values.",
    "dict_type": "should be a table of keys and values.",
    "tuple_type": "should be a list.",
    "path_type": "should be a file name in quotes.",
}


def load[T: Table](path: object, model: type[T]) -> tuple[T, dict[str, Any], InputFile]:
    """The checked table, the values as they were written, and the record of the file."""
    if not isinstance(path, str | os.PathLike):
        raise PlanError(f"Give the path of a TOML file, not a {type(path).__name__}.")
    path = Path(path)
    content, file = read_input(path, PlanError, MAX_BYTES)
    try:
        text = content.decode("utf-8-sig")
        _check_key_depth(text)
        written = tomllib.loads(text)
    except UnicodeDecodeError:
        raise PlanError(f"{file.name}: the file is not UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise PlanError(f"{file.name}: values are nested too deeply. Check the file.") from None
    except ValueError as problem:
        raise PlanError(f"{file.name}: this is not valid TOML: {problem}.") from None
    _check_format(written.get("format"), file.name)
    try:
        table = model.model_validate(written, context={"folder": path.absolute().parent})
    except ValidationError as invalid:
        # A misspelt key also shows as a missing one; the misspelling is the cause.
        error = min(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
        raise PlanError(f"{file.name}{_line(error, text)}: {_describe(error, model)}") from None
    return table, written, file


def _check_key_depth(text: str) -> None:
    """tomllib takes memory in proportion to the square of the parts in a dotted key."""
    pieces = re.split(r"[=,\n\[\]{}]", _STRING_OR_COMMENT.sub("", text))
    if any(piece.count(".") >= MAX_KEY_PARTS for piece in pieces):
        raise ValueError(f"a key has more than the limit of {MAX_KEY_PARTS} dotted parts")


def _check_format(version: object, name: str) -> None:
    if type(version) is int and version > FORMAT:
        raise PlanError(
            f"{name}: the file has format {version}, and this release of chainqual reads "
            f"format {FORMAT}. Upgrade chainqual."
        )
    if type(version) is not int or version != FORMAT:
        raise PlanError(f'{name}: the file must begin with the line "format = {FORMAT}". Add it.')


def _describe(error: ErrorDetails, model: type[Table]) -> str:
    place = _place(error["loc"])
    if error["type"] == "extra_forbidden":
        return f'unknown key "{place}".{_remedy_for_unknown(error["loc"], model)}'
    if error["type"] == "value_error":
        return f"{place}: {error['ctx']['error']}".removeprefix(": ")
    return f'"{place}" {_PLAIN_WORDS.get(error["type"], error["msg"].removeprefix("Input ") + ".")}'


def _place(location: tuple[int | str, ...]) -> str:
    parts = (f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in location)
    return "".join(parts).removeprefix(".")


def _line(error: ErrorDetails, text: str) -> str:
    """The line of the key, if only one line sets it: tomllib keeps no positions."""
    keys = [part for part in error["loc"] if isinstance(part, str)]
    if not keys or error["type"] == "missing":
        return ""
    key = re.escape(keys[-1])
    sets_key = re.compile(rf"(?:^|[\s{{,.]){key}\s*=|[\[.]{key}\]")
    lines = [
        number
        for number, line in enumerate(text.split("\n"), 1)
        if sets_key.search(line.partition("#")[0])
    ]
    return f", line {lines[0]}" if len(lines) == 1 else ""


def _remedy_for_unknown(location: tuple[int | str, ...], model: type[Table]) -> str:
    *parents, key = (part for part in location if isinstance(part, str))
    if parents[:1] == ["fits"] and (id := parents.pop(1)) and key[:1].isdecimal():
        return f' Put an id that holds a dot in quotes: [fits."{id}.{key}"].'
    tables = dict(_keys_by_table(model))
    known = tables[tuple(parents)]
    homes = [path for path, keys in tables.items() if key in keys]
    if homes:
        home = max(homes, key=lambda path: list(path[: len(parents)]) == parents)
        return f" It belongs in [{'.'.join(home)}]." if home else " It belongs above every table."
    return suggestion(key, known) or f" The keys here are {', '.join(known)}."


def _keys_by_table(
    annotation: object, path: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    if isinstance(annotation, type) and issubclass(annotation, Table):
        yield path, list(annotation.model_fields)
        for key, field in annotation.model_fields.items():
            yield from _keys_by_table(field.annotation, (*path, key))
    for argument in get_args(annotation):
        yield from _keys_by_table(argument, path)
