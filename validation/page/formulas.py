"""The value of a printed formula, so that it can be held to the statistic that it defines."""

import math
import re

import numpy as np
from scipy import stats

_NOT_MATHEMATICS = re.compile(r"\\(?:,|left|right)|(?:\\,)?[.,]$")
_NAME = r"\\(?:mathrm|hat|bar)\{(?:[^{}]|\{[^{}]*\})*\}|\\rho|[A-Za-z]"
_TOKEN = re.compile(
    rf"\\sum_\{{[^}}]*\}}(?:\^\{{\w\}})?|\\Phi\^\{{-1\}}|\\(?:dfrac|sqrt|pm|lfloor|rfloor)|T(?=\()"
    rf"|(?:{_NAME})(?:_(?:\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}}|\w))?|\d+|\S"
)
_ENDS = {"+", "-", r"\pm", ")", "}", r"\rfloor", "$"}


def values_in(source, known):
    """Of each expression in turn, by the name that it defines or else by its position.

    `known` has the value of each symbol, and for a function such as T(b) one under "T()". A symbol
    with an index is a function of it, and a sum runs to its upper limit or else to `known["last"]`.
    """
    found, known = {}, dict(known)
    for position, part in enumerate(re.split(r",? \\qquad (?:\\mathrm\{and\} \\qquad )?", source)):
        name, _, expression = part.rpartition(" = ")
        tokens = _TOKEN.findall(_NOT_MATHEMATICS.sub("", _NOT_MATHEMATICS.sub("", expression)))
        value = _Parser(tokens).sum()(known)
        found[_plain(name) or position] = known[_plain(name)] = value
    return found


def _plain(name):
    return re.sub(r"\\(mathrm|text)|[{}\\]", "", name)


class _Parser:
    """Each method reads a part, and gives the function that computes it from the symbols."""

    def __init__(self, tokens):
        self._tokens = [*tokens, "$"]

    def sum(self):
        terms = [(1, self._product())]
        while self._tokens[0] in ("+", "-", r"\pm"):
            sign = {"+": 1, "-": -1, r"\pm": np.array([-1, 1])}[self._tokens.pop(0)]
            terms.append((sign, self._product()))
        return lambda known: sum(sign * term(known) for sign, term in terms)

    def _product(self):
        factors = []
        while self._tokens[0] not in _ENDS:
            power = -1.0 if self._tokens[0] == "/" and self._tokens.pop(0) else 1
            factors.append((self._power(), power))
        return lambda known: math.prod(factor(known) ** power for factor, power in factors)

    def _power(self):
        base = self._atom()
        if self._tokens[0] != "^":
            return base
        self._tokens.pop(0)
        exponent = self._atom()
        return lambda known: base(known) ** exponent(known)

    def _atom(self):
        token = self._tokens.pop(0)
        if token in ("(", "{", r"\lfloor"):
            inner = self.sum()
            self._tokens.pop(0)
            return (lambda known: math.floor(inner(known))) if token == r"\lfloor" else inner
        if token == r"\dfrac":
            above, below = self._atom(), self._atom()
            return lambda known: above(known) / below(known)
        if token in (r"\sqrt", r"\Phi^{-1}") or (token == "T" and self._tokens[0] == "("):
            inner, function = self._atom(), {r"\sqrt": np.sqrt, r"\Phi^{-1}": stats.norm.ppf}
            return lambda known: (function.get(token) or known["T()"])(inner(known))
        if token.startswith(r"\sum"):
            return self._series(token)
        return (lambda _: int(token)) if token.isdigit() else _symbol(token)

    def _series(self, token):
        index, first, last = re.fullmatch(r"\\sum_\{(\w)\D+(\d)\}(?:\^\{(\w)\})?", token).groups()
        term = self._product()

        def total(known):
            places = range(int(first), known[last or "last"] + 1)
            return sum(term(known | {index: place}) for place in places)

        return total


def _symbol(token):
    name, _, index = token.partition("_")
    if not index:
        return lambda known: known[_plain(name)]
    place = _Parser(_TOKEN.findall(index)).sum()
    return lambda known: known[f"{_plain(name)}_"][place(known) - 1]
