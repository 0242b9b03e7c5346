"""R's .rds, .RData and .rda files: the one fit that a file holds, or that the user names."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from chainqual.draws import Draws
from chainqual.errors import DrawsError, SeveralFitsError
from chainqual.formatting import count, listing
from chainqual.readers import samplers
from chainqual.readers.formats.r import chains, gibbs, search, stan
from chainqual.readers.formats.r.packages import package_of
from chainqual.readers.formats.r.search import Kind, Place
from chainqual.readers.formats.r.serialisation import parse
from chainqual.readers.formats.r.values import RValue
from chainqual.readers.source import Source

MAX_FITS = 1_000

_SAVE = 'Save the fit itself, with: saveRDS(fit, "fit.rds")'
_SHUFFLED = f"its draws were shuffled, which hides their chains and their order. {_SAVE}"


@dataclass(frozen=True, eq=False)
class _Fit:
    place: Place
    draws: Draws | None  # None if it cannot be read

    @cached_property
    def columns(self) -> set[bytes]:
        """A digest of each variable's draws, under whatever name."""
        assert self.draws
        arrays = (np.ascontiguousarray(self.draws[name]) for name in self.draws.names)
        return {hashlib.sha256(array.data).digest() + b"%d" % len(array) for array in arrays}

    @property
    def knowledge(self) -> tuple[int, ...]:
        """Of two copies of the draws, the one that tells more of the run is read."""
        if self.draws is None:
            return ()
        draws = self.draws
        stated = bool(draws.settings.software), bool(draws.settings.thin)
        return draws.sampler.divergent is not None, len(draws.names), *stated

    def __str__(self) -> str:
        if self.draws is None:
            return f"{self.place.short_path} (cannot be assessed)"
        draws = self.draws
        size = f"{count(len(draws.chains), 'chain')} of {count(draws.chains[0].draws, 'draw')}"
        return f"{self.place.short_path} ({size}, {count(len(draws.names), 'variable')})"


def read_r(source: Source) -> Draws:
    with source.parsed_as("an R object"):
        source.parsed[:] = value, is_workspace = source.parsed or parse(source)
        root = Place(value)
        if source.object is None:
            objects = list(islice(root.children(), 2)) if is_workspace else []
            return _only_fit(source, objects[0] if len(objects) == 1 else root)
        start = search.resolve(root, source.object)
        if start is None:
            paths = [place.short_path for place, _ in islice(search.find(root), MAX_FITS)]
            choice = f"Choose from {listing(paths, 30)}." if any(paths) else "Leave out --object."
            raise source.error(f"it holds no object {source.object}. {choice}")
        return _only_fit(replace(source, name=f"{source.name}, object {start.path}"), start)


def _only_fit(source: Source, start: Place) -> Draws:
    if any(name in start.path for name in search.SHUFFLED):
        raise source.error(_SHUFFLED)
    found = list(islice(search.find(start), MAX_FITS + 1))
    if len(found) > MAX_FITS:
        cause = f"{source.name}: it holds more than the limit of {MAX_FITS:,} fits."
        raise SeveralFitsError(cause, "Choose one with --object.")
    records = [place for place, _ in found if _holds_only_statistics(place.value)]
    found = [(place, kind) for place, kind in found if place not in records]
    if not found:
        raise _no_fit(source, start.value)
    if len(found) == 1:
        place, kind = found[0]
        beside = [record.value for record in records if record.parent is place.parent]
        return _read(source, place, kind, beside[0] if len(beside) == 1 else None)
    fits = _distinct([_tried(source, place, kind) for place, kind in found])
    if len(fits) == 1 and fits[0].draws:
        return fits[0].draws
    example = next((fit for fit in fits if fit.draws), fits[0]).place.short_path
    cause = f"{source.name}: it holds {len(fits)} fits: {listing(fits, 30)}."
    raise SeveralFitsError(cause, f"Choose one with --object, as in: --object '{example}'")


def _read(source: Source, place: Place, kind: Kind, record: RValue | None = None) -> Draws:
    """`record` holds the sampler's statistics, where they are kept beside the draws."""
    value, package = place.value, place.package
    holder = place.parent.value if place.parent else value
    if kind is Kind.STANFIT:
        stan.check_sampled(source, holder["algorithm"].text if package else "")
        draws = stan.read_stanfit(source, value, package.hidden if package else "")
    elif kind is Kind.CMDSTANR:
        draws = stan.read_cmdstanr(source, value)
    elif kind is Kind.BUGS:
        draws = gibbs.read_bugs(source, value)
    elif kind is Kind.MCMCGLMM:
        draws = gibbs.read_mcmcglmm(source, [value] if value["Sol"] else value.elements)
    elif record and (kind is Kind.CHAINS or value.inherits("draws_df")):
        statistics = chains.read_chains(source, record).columns
        draws = chains.read_chains(source, value).as_fit(source, statistics)
    elif kind is Kind.CHAINS:
        draws = chains.read_chains(source, value).as_fit(source)
    else:
        draws = chains.read_table(source, value)
    notes = list(draws.notes)
    if value.elements and not value.classes and not value.names:
        notes.append("The elements of an unnamed list were read as the chains of one fit.")
    if place.short_path and not source.object:
        notes.append(f"The draws are those of the R object {place.short_path}.")
    draws = replace(draws, notes=tuple(notes))
    return package.completed(draws, holder) if package else draws


def _tried(source: Source, place: Place, kind: Kind) -> _Fit:
    try:
        with source.parsed_as("an R object"):
            return _Fit(place, _read(source, place, kind))
    except DrawsError:
        return _Fit(place, None)  # choosing it shows why


def _distinct(fits: Sequence[_Fit]) -> list[_Fit]:
    """Without those that only copy all or some of another's variables."""
    kept: list[_Fit] = []
    for fit in sorted(fits, key=lambda fit: fit.knowledge, reverse=True):
        if not (fit.draws and any(other.draws and fit.columns <= other.columns for other in kept)):
            kept.append(fit)
    return [fit for fit in fits if fit in kept]


def _holds_only_statistics(value: RValue) -> bool:
    """As CmdStanR's sampler_diagnostics() does."""
    if not value.inherits("draws"):
        return False
    listed = value.elements[0] if value.inherits("draws_list") and value.elements else value
    names = [name for name in chains.column_names(listed) if not name.startswith(".")]
    return bool(names) and all(map(samplers.is_reserved, names))


def _no_fit(source: Source, value: RValue) -> DrawsError:
    """Say what the object is instead."""
    if package_of(value):
        stan.check_sampled(source, value["algorithm"].text)
    if value["par"] and value["value"]:
        stan.check_sampled(source, "an optimiser")
    if value.inherits("stanmodel", "stanfit", "CmdStanModel", "brmsfit", "jags"):
        return source.error(f"this is a model without draws. Run the sampler first. {_SAVE}")
    if value.elements and (value["lp__"].is_numeric or value["deviance"].shape):
        return source.error(f"this seems to be from rstan::extract() or a sims.list: {_SHUFFLED}")
    if value.classes:
        what = f"an object of class {value.classes[0]}"
    elif names := [name for name, _ in value.members() if name[:1].isalpha()]:
        what = f"the objects {listing(names, 12)}"
    else:
        what = "an object without a class"
    return source.error(f"it holds {what}, in which no MCMC draws were found. {_SAVE}")
