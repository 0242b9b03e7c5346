"""Finding the objects that carry draws, by class and structure, wherever in a file they are."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from chainqual.readers import columns
from chainqual.readers.formats.r import chains, stan
from chainqual.readers.formats.r.packages import Package, package_of
from chainqual.readers.formats.r.values import ENVIRONMENT, LIST, PAIRLIST, S4, RValue

SHUFFLED = ("sims.list", "sims.matrix")

_CONTAINERS = (LIST, PAIRLIST, ENVIRONMENT, S4)
_WARMUP = re.compile(r"draws_warmup(_diag)?|warmup_(draws|sampler_diagnostics)")
_CHAIN_NAME = re.compile(r"(chain[ ._:]?\d+)?", re.IGNORECASE)
_SUMMARY_COLUMNS = {"mean", "median"}
_STEP = re.compile(r"""\[\[(\d+)\]\]|\[\[["'](.*?)["']\]\]|[$@]?(?:`([^`]*)`|([^$@\[]+))|(.)""")


class Kind(Enum):
    STANFIT = auto()
    CMDSTANR = auto()
    BUGS = auto()
    MCMCGLMM = auto()
    CHAINS = auto()
    TABLE = auto()


@dataclass(frozen=True, eq=False, repr=False)
class Place:
    """An object, and how it is reached from the file's own."""

    value: RValue
    name: str = ""
    step: str = ""  # as R writes it: $fit, @sim or [[2]]
    parent: Place | None = None
    in_classed: bool = False

    @property
    def path(self) -> str:
        steps, place = [], self
        while place.parent:
            steps.append(place.step)
            place = place.parent
        return "".join(reversed(steps)).lstrip("$@")

    @property
    def short_path(self) -> str:
        """That of the package's object, where this is the fit within one."""
        package = self.package
        return self.parent.path if self.parent and package and package.member else self.path

    @property
    def package(self) -> Package | None:
        """That of the object which holds this one."""
        return package_of(self.parent.value) if self.parent else None

    def children(self) -> Iterator[Place]:
        members = list(self.value.members())
        counts = Counter(name for name, _ in members)
        mark = "@" if self.value.kind == S4 else "$"
        classed = self.in_classed or bool(self.value.classes)
        for number, (name, value) in enumerate(members, 1):
            if not name or counts[name] > 1 or "`" in name:
                step = f"[[{number}]]"
            else:
                step = mark + (name if re.fullmatch(r"[\w.]+", name) else f"`{name}`")
            yield Place(value, name, step, self, classed)


def resolve(root: Place, path: str) -> Place | None:
    """The object that a path such as results$primary or fits[[2]] names."""
    place: Place | None = root
    for number, *names, _ in _STEP.findall(path.strip()):
        name = "".join(names)
        found = [
            child
            for at, child in enumerate(place.children() if place else (), 1)
            if (at == int(number) if number else name and child.name == name)
        ]
        place = found[0] if len(found) == 1 else None
    return place


def find(start: Place) -> Iterator[tuple[Place, Kind]]:
    """In the file's order. Functions and formulas, with their environments, are left alone."""
    pending, seen = [start], set()
    while pending:
        place = pending.pop()
        value = place.value
        if id(value) in seen:
            continue
        seen.add(id(value))
        if kind := _kind(place, is_start=place is start):
            yield place, kind
        elif value.kind in _CONTAINERS and not value.inherits("data.frame", "stanfit", "stanmodel"):
            package = package_of(value)
            only = package.member if package and value[package.member] else ""
            found = [
                child
                for child in place.children()
                if (child.name == only if only else _may_hold_draws(child))
            ]
            pending += reversed(found)


def _may_hold_draws(place: Place) -> bool:
    value = place.value
    has_structure = value.kind in _CONTAINERS or bool(value.stored_attributes)
    return has_structure and place.name not in SHUFFLED and not _WARMUP.fullmatch(place.name)


def _kind(place: Place, is_start: bool) -> Kind | None:
    value = place.value
    if value.kind == S4 and value["sim"] and value["stan_args"]:  # a stanfit, or of a subclass
        return Kind.STANFIT if stan.has_draws(value) else None
    if value.inherits("CmdStanFit"):
        return Kind.CMDSTANR
    if value.kind == LIST and value["sims.array"].is_numeric:
        return Kind.BUGS
    if value.inherits("MCMCglmm"):
        return Kind.MCMCGLMM
    if value.inherits("draws_df"):
        return Kind.TABLE
    if value.inherits("draws", "mcmc.list", "mcmc") or chains.is_mcarrays(value):
        return Kind.CHAINS
    # Within a package's object, plain arrays and tables are its data and summaries.
    return _plain_kind(place, is_start) if is_start or not place.in_classed else None


def _plain_kind(place: Place, is_start: bool) -> Kind | None:
    value = place.value
    axes = len(value.shape) if value.is_numeric else 0
    if axes and (chains.has_chain_axis(value) or (is_start and axes > 2)):
        return Kind.CHAINS
    if axes == 2 or value.inherits("data.frame"):
        names = chains.column_names(value)
        chain = next(filter(columns.is_chain, names), None)
        marked = chain and not columns.is_summary(names) and not _is_distinct(value[chain])
        # NIMBLE's list of one chain's samples and their summary.
        nimble = axes and place.name == "samples" and names
        return Kind.TABLE if is_start or marked or nimble else None
    runs = value.elements
    if not runs or not all(map(_CHAIN_NAME.fullmatch, value.names)):
        return None
    if all(run.inherits("MCMCglmm") for run in runs):
        return Kind.MCMCGLMM if len({_design(run) for run in runs}) == 1 else None
    if all(map(_is_chain, runs)) and len({tuple(chains.column_names(run)) for run in runs}) == 1:
        return Kind.CHAINS
    return None


def _is_distinct(labels: RValue) -> bool:
    """A table with a row for each chain, as of run times, holds no draws."""
    stored = labels.strings or labels.numbers.tolist()
    return bool(labels) and len(set(stored)) == len(stored)


def _is_chain(value: RValue) -> bool:
    if value.inherits("mcmc"):
        return True
    if not value.is_numeric or len(value.shape) != 2 or value.classes:
        return False
    names = chains.column_names(value)
    summary = set(map(str.lower, names)) >= _SUMMARY_COLUMNS or columns.is_summary(names)
    return bool(names) and not summary and not any(map(columns.is_chain, names))


def _design(run: RValue) -> tuple[object, ...]:
    """What MCMCglmm's runs of one model share."""
    matrices = (run[name] for name in ("X", "Z"))
    return (
        *(tuple(chains.column_names(run[name])) for name in ("Sol", "VCV")),
        *(matrix[slot].numbers.tobytes() for matrix in matrices for slot in ("i", "x")),
        run["Sol"].attribute("mcpar").numbers.tobytes(),
    )
