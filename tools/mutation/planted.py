"""Faults written out one by one, of kinds that no operator makes, such as two columns swapped."""

import ast
import tomllib

import click

from .mutants import Mutant
from .scope import name_of


def read_faults(root, file):
    faults = tomllib.loads(file.read_text(encoding="utf-8"))["fault"]
    return [_as_mutant(root, **fault) for fault in faults]


def _as_mutant(root, what, file, old, new):
    path = root / file
    text = path.read_text(encoding="utf-8")
    if text.count(old) != 1:
        raise click.ClickException(f"{file} must hold {old!r} once. Correct the fault.")
    span = slice(text.index(old), text.index(old) + len(old))
    lines = range(text.count("\n", 0, span.start) + 1, text.count("\n", 0, span.stop) + 2)
    owner = "(module)"
    for name, body in _bodies(ast.parse(text if path.suffix == ".py" else "")):
        if body.start <= lines.start and lines.stop <= body.stop:
            owner, lines = name, body
    module, in_function = name_of(path, root), owner != "(module)"
    return Mutant(module, path, owner, what, lines, in_function, span, new, is_planted=True)


def _bodies(parent, prefix=""):
    """The name of each function and method, and the lines of its body."""
    for node in parent.body:
        if isinstance(node, ast.ClassDef):
            yield from _bodies(node, f"{prefix}{node.name}.")
        elif isinstance(node, ast.FunctionDef):
            yield prefix + node.name, range(node.body[0].lineno, node.end_lineno + 1)
