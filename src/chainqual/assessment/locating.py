"""Where each model's fit is, and each imputation's within it."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from chainqual.draws import Draws
from chainqual.errors import DrawsError, SeveralFitsError
from chainqual.formatting import count, listing
from chainqual.plan import Plan, RunRecord
from chainqual.plan.models import known_model
from chainqual.readers import read_draws
from chainqual.readers.packing import plain_path
from chainqual.readers.selection import entries_of, may_hold_draws


@dataclass(frozen=True)
class Reading:
    """The options of `read_draws`."""

    warmup: int | None = None
    same_data: bool = False
    object: str | None = None

    def read(self, source: Any) -> Draws:
        return read_draws(source, **vars(self))


@dataclass(frozen=True)
class Located:
    sources: Mapping[str, Any]  # by model, whatever `read_draws` takes
    unused: Sequence[Path] = ()  # in the folder, but of no model


def locate_fits(given: Any, plan: Plan, run: RunRecord) -> Located:
    """`given` is the study's folder, or a mapping from ids to fits."""
    ids = [model.id for model in plan.models]
    recorded = {id: list(fit.draws) for id, fit in run.fits.items() if fit.draws}
    if isinstance(given, Mapping):
        named = {known_model(id, ids, "The fits", DrawsError): given[id] for id in given}
        return Located(recorded | named)
    folder = _sole_folder(given)
    found = _by_id(folder, ids) if folder else {}
    if len(ids) == 1 and not (found or recorded):
        return Located({ids[0]: given})
    if folder is None:
        return Located(_in_one_file(given, ids, run) | recorded)
    sources = {id: _only(folder, id, paths) for id, paths in found.items() if id not in recorded}
    used = [*sources.values(), *(path for paths in recorded.values() for path in paths)]
    used += [path for fit in run.fits.values() for path in (*fit.code, *fit.data)]
    used += [file.path for _, file in run.inputs(plan)]
    within = {place for path in map(_real, used) for place in (path, *path.parents)}
    unused = [entry for entry in entries_of(folder) if _real(entry) not in within]
    return Located(sources | recorded, unused)


def _in_one_file(given: Any, ids: Sequence[str], run: RunRecord) -> dict[str, Path]:
    """An R workspace or list may stand for the folder, if the run record names its objects."""
    path = _sole_path(given)
    if path and not os.path.exists(path):  # noqa: PTH110 (never raises)
        raise DrawsError(f"{path}: there is no such file or folder. Check the path.")
    named = {
        id: path
        for id, fit in run.fits.items()
        if path and fit.object and all(_real(each) == _real(path) for each in fit.draws)
    }
    if not named:
        raise DrawsError(
            f"The plan has {count(len(ids), 'model')}. Give the one folder that holds their fits, "
            "or say with --model which of them these draws are. If one R file holds them all, "
            'give each its "object" in the run record.'
        )
    return named


def locate_fit(given: Any, id: str, plan: Plan, run: RunRecord) -> Any:
    """One model's fit: what was given, unless that is the folder of the whole study."""
    fit = run.fits.get(id)
    if fit and fit.not_run:
        raise run.refusal(
            f'the model "{id}" is said not to have been run. Leave out "not_run" to judge it.'
        )
    if (folder := _sole_folder(given)) is None:
        return given
    found = _by_id(folder, [model.id for model in plan.models])
    holders = {
        other
        for other, record in run.fits.items()
        if record.draws and _real(folder) in _real(record.draws[0]).parents
    }
    if not (found or holders):
        return given
    if fit and fit.draws:
        return list(fit.draws)
    if id not in found:
        raise DrawsError(
            f'{folder}: there is no fit of the model "{id}", only of '
            f"{listing(sorted({*found, *holders}), 3)}. Name its own file or folder."
        )
    return _only(folder, id, found[id])


def imputed_fits(
    source: Any, imputations: int, chains: int | None, reading: Reading
) -> Iterator[Callable[[], Draws]]:
    """A function that gives each imputation's draws, so that they can be read one at a time."""
    folder = _sole_folder(source)
    parts = source if isinstance(source, list | tuple) else [source]
    if folder:
        parts = [entry for entry in entries_of(folder) if entry.is_dir() or may_hold_draws(entry)]
    if len(parts) == imputations:
        yield from (partial(reading.read, part) for part in parts)
        return
    wrong = f"the plan has {imputations:,} imputations, but"
    remedy = (
        "Give a file or a subfolder for each, or one fit with that many equal groups of chains."
    )
    try:
        whole = reading.read(folder or (parts[0] if len(parts) == 1 else parts))
    except DrawsError as error:
        if len(parts) == 1 and not folder:
            if isinstance(error, SeveralFitsError):  # no one of them is the model's fit
                raise DrawsError(f"{error.cause} {remedy}") from None
            raise
        raise DrawsError(
            f"{wrong} {count(len(parts), 'fit was', 'fits were')} given. {remedy}"
        ) from None
    each, left = divmod(len(whole.chains), imputations)
    if left or (chains and each != chains):
        planned = f" and {chains} are planned for each" if chains else ""
        raise DrawsError(
            f"{wrong} the draws have {count(len(whole.chains), 'chain')}{planned}. {remedy}"
        )
    for first in range(0, len(whole.chains), each):
        yield partial(_of_chains, whole, slice(first, first + each))


def _of_chains(draws: Draws, which: slice) -> Draws:
    def of_each(value: Any) -> Any:
        if not isinstance(value, tuple):
            return value
        return value[which][0] if len(set(value[which])) == 1 else value[which]

    settings = draws.settings
    return replace(
        draws,
        groups=tuple(replace(group, values=group.values[which]) for group in draws.groups),
        chains=draws.chains[which],
        sampler=draws.sampler[which],
        settings=replace(
            settings,
            **{name: of_each(getattr(settings, name)) for name in ("warmup", "iterations", "thin")},
            options={name: of_each(value) for name, value in settings.options.items()},
        ),
    )


def _sole_path(given: Any) -> Path | None:
    paths = given if isinstance(given, list | tuple) else [given]
    return Path(paths[0]) if len(paths) == 1 and isinstance(paths[0], str | os.PathLike) else None


def _sole_folder(given: Any) -> Path | None:
    path = _sole_path(given)
    return path if path and os.path.isdir(path) else None  # noqa: PTH112 (never raises)


def _by_id(folder: Path, ids: Sequence[str]) -> dict[str, list[Path]]:
    """The folder <id>, or the file <id>.<extension>. An id may hold dots itself."""
    known = {id.casefold(): id for id in ids}
    found: dict[str, list[Path]] = {}
    for entry in entries_of(folder):
        name = entry.name if entry.is_dir() else plain_path(entry).stem
        if (id := known.get(name.casefold())) and (entry.is_dir() or may_hold_draws(entry)):
            found.setdefault(id, []).append(entry)
    return found


def _only(folder: Path, id: str, paths: Sequence[Path]) -> Path:
    if len(paths) > 1:
        raise DrawsError(
            f"{folder}: {listing(path.name for path in paths)} could each be the fit of the model "
            f'"{id}". Keep one, or name it as "draws" under [fits."{id}"] in the run record.'
        )
    return paths[0]


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
