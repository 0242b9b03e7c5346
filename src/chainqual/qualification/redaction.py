"""Keeping this machine's paths, which can hold a user's name, out of the evidence."""

import os
import re
import sys
import tempfile
from functools import cache
from pathlib import Path

from chainqual.resources import PACKAGE

_LONGEST_TEXT = 320
_NAME = r"[^\s\\/'\"“”]+"
_START = r"(?<![^\s'\"“(\[=,:])"
_ANY_FOLDER = rf"(?:[A-Za-z]:[\\/]+|file:///|\\\\+|/(?={_NAME}/))"


def without_paths(text: str) -> str:
    """The text with each absolute path cut down to its last name."""
    return _folders().sub("", text)


def excerpt(text: str) -> str:
    """The start of a text on one line, without paths, short enough for a table's cell."""
    line = " ".join(without_paths(text).split())
    return line if len(line) <= _LONGEST_TEXT else line[:_LONGEST_TEXT] + " …"


def describe(error: BaseException) -> str:
    """An exception's type and message."""
    return excerpt(f"{type(error).__name__}: {error}")


@cache
def _folders() -> re.Pattern[str]:
    """Known folders come first, as only they can be recognised with a space in their names."""
    home = os.path.expanduser("~")  # noqa: PTH111 (Path.home raises for a user without one)
    paths = [PACKAGE, PACKAGE.parents[1], *map(Path, [home, tempfile.gettempdir(), *sys.path])]
    names = {str(path) for path in paths if path.is_absolute() and path != path.parent}
    spellings = [
        r"[\\/]+".join(map(re.escape, re.split(r"[\\/]", name)))
        for name in sorted(names, key=len, reverse=True)
    ]
    start = "|".join(rf"{spelling}(?:[\\/]+|(?![\w.-]))" for spelling in spellings)
    return re.compile(rf"{_START}(?:{start}|{_ANY_FOLDER})(?:{_NAME}[\\/]+)*")
