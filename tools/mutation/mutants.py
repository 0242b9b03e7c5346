"""Small faults, each made by one of mutmut's operators at one place in a module.

mutmut's own walk passes over decorated functions and module-level code. Properties and constants
carry verdicts here, so this one visits them too.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import libcst as cst
import libcst.matchers as m
from libcst.metadata import (
    MetadataWrapper,
    PositionProvider,
    WhitespaceInclusivePositionProvider,
)
from mutmut.mutation.mutators import mutation_operators

_PAIRS = [
    ("min", "max"),
    ("minimum", "maximum"),
    ("fmin", "fmax"),
    ("argmin", "argmax"),
    ("any", "all"),
    ("floor", "ceil"),
]
_OPPOSITES = {one: other for pair in _PAIRS for one, other in (pair, pair[::-1])}
_NEVER_RUN = (
    m.Import()
    | m.ImportFrom()
    | m.Assign(targets=[m.AssignTarget(m.Name("__all__"))])
    | m.FunctionDef(decorators=[m.Decorator(m.Name("overload"))])
)
_RECORD = m.Decorator(m.Call(m.Name("dataclass")))
_STRICT = re.compile(r"strict=⟦True|⟦strict=True")
_TOKEN = re.compile(r"""\s*(?:"\w*"|[-+]?\d[\d.e]*|\w+|[<>=!&|+-]=|\*\*|//|<<|>>|\S)""")
_BEFORE, _AFTER = 20, 10  # characters of context
_LONGEST_CHANGE = 44


@dataclass(frozen=True)
class Mutant:
    module: str  # such as diagnostics.r_hat
    path: Path
    owner: str  # the function, class or constant that is changed
    change: str  # such as "if draws ⟦< → <=⟧ min_draws"
    lines: range  # of the statement
    in_function: bool  # otherwise the change takes effect on import
    span: slice
    replacement: str
    is_planted: bool = False

    @property
    def place(self):
        return f"{self.module}:{self.owner}"

    @property
    def is_template(self):
        return self.path.suffix != ".py"

    @property
    def key(self):
        """A name that stays the same when other code is edited."""
        return f"{self.place}: {self.change}"

    def source(self):
        text = self.path.read_text(encoding="utf-8")
        return text[: self.span.start] + self.replacement + text[self.span.stop :]


def mutants_of(module, path):
    text = path.read_text(encoding="utf-8")
    walk = _Walk(module, path, text)
    MetadataWrapper(cst.parse_module(text), unsafe_skip_copy=True).visit(walk)
    # Whether zip checks its lengths has no effect while they are equal.
    return numbered(each for each in walk.mutants if not _STRICT.search(each.change))


def numbered(mutants):
    """Those that read alike within a function get numbers."""
    seen = Counter()
    for mutant in mutants:
        seen[mutant.key] += 1
        count = seen[mutant.key]
        yield mutant if count == 1 else replace(mutant, change=f"{mutant.change} (no. {count})")


def _opposite(name):
    """An operator that mutmut lacks: R-hat is a maximum, and tail ESS a minimum."""
    if name.value in _OPPOSITES:
        yield name.with_changes(value=_OPPOSITES[name.value])


def _is_idle(node, changed):
    """Prose that is taken away, or a change of case in a string that is also altered otherwise."""
    if isinstance(node, cst.SimpleString):
        return node.value.lower() == changed.value.lower()
    return isinstance(node, cst.Assign) and _is_prose(node.value)


def _is_prose(node):
    return isinstance(node, cst.SimpleString) and " " in node.value and "r" not in node.prefix


_OPERATORS = [(kind, operator) for kind, _, operator in mutation_operators]
_OPERATORS.append((cst.Name, _opposite))


class _Walk(cst.CSTVisitor):
    METADATA_DEPENDENCIES = (PositionProvider, WhitespaceInclusivePositionProvider)

    def __init__(self, module, path, text):
        self.module, self.path, self.text = module, path, text
        self.line_starts = [0, *(newline.end() for newline in re.finditer("\n", text))]
        self.ancestors = []
        self.mutants = []

    def on_visit(self, node):
        self.ancestors.append(node)
        if isinstance(node, cst.BaseSmallStatement | cst.FunctionDef) and m.matches(
            node, _NEVER_RUN
        ):
            return False
        if _is_prose(node) or (isinstance(node, cst.Decorator) and m.matches(node, _RECORD)):
            return False
        # A call within an annotation is one of pydantic's checks, and does run.
        if self._within(cst.Call) or not self._within(cst.Annotation):
            self.mutants += [
                self._mutant(node, changed)
                for kind, operator in _OPERATORS
                if isinstance(node, kind)
                for changed in operator(node)
                if not _is_idle(node, changed)
            ]
        return True

    def on_leave(self, original_node):
        self.ancestors.pop()

    def _within(self, kind):
        return [node for node in self.ancestors if isinstance(node, kind)]

    def _mutant(self, node, changed):
        span = self._span(node, WhitespaceInclusivePositionProvider)
        replacement = self.ancestors[0].code_for_node(changed)
        statement = self._statement()
        around = self._span(statement, WhitespaceInclusivePositionProvider)
        before, after = self.text[around.start : span.start], self.text[span.stop : around.stop]
        position = self.get_metadata(PositionProvider, statement)
        functions = self._within(cst.FunctionDef)
        return Mutant(
            module=self.module,
            path=self.path,
            owner=self._owner(),
            change=describe(before + self.text[span] + after, before + replacement + after),
            lines=range(position.start.line, position.end.line + 1),
            in_function=bool(functions) and functions[0].body in self.ancestors,
            span=span,
            replacement=replacement,
        )

    def _span(self, node, provider):
        position = self.get_metadata(provider, node)
        ends = (position.start, position.end)
        return slice(*(self.line_starts[end.line - 1] + end.column for end in ends))

    def _statement(self):
        """The simple statement that is being visited, or the part of a compound one's header."""
        innermost = self._within(cst.BaseStatement)[-1]
        return self.ancestors[self.ancestors.index(innermost) + 1]

    def _owner(self):
        names = [node.name.value for node in self._within(cst.ClassDef)]
        names += [node.name.value for node in self._within(cst.FunctionDef)[:1]]
        return ".".join(names) or "(module)"


def describe(original, mutated):
    """The tokens that differ, in brackets, between a few words that don't."""
    old, new = (_TOKEN.findall(" ".join(code.split())) for code in (original, mutated))
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    removed, added = ("".join(tokens[start : len(tokens) - end]) for tokens in (old, new))
    before = "".join(old[:start]) + " " * (removed or added).startswith(" ")
    after = "".join(old[len(old) - end :])
    before, after = _words(before[::-1], _BEFORE)[::-1], _words(after, _AFTER)
    return f"{before}⟦{_shortened(removed)} → {_shortened(added)}⟧{after}".strip()


def _words(text, least):
    """The first `least` characters, and the rest of the word in which they end."""
    return text[:least] + text[least:].partition(" ")[0]


def _shared(one, other):
    """The length of the common beginning."""
    pairs = enumerate(zip(one, other, strict=False))
    differing = (index for index, (a, b) in pairs if a.strip() != b.strip())
    return next(differing, min(len(one), len(other)))


def _shortened(code):
    half = _LONGEST_CHANGE // 2
    return (code if len(code) <= _LONGEST_CHANGE else f"{code[:half]}…{code[-half:]}").strip()
