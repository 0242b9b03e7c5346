"""From arguments and patterns to distinct fits, each with a name that shows no absolute path."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from chainqual.errors import DrawsError
from chainqual.inputs import identity_of
from chainqual.readers import fit_files
from chainqual.readers.patterns import expand


@dataclass(frozen=True, slots=True)
class Fit:
    name: str
    location: str  # absolute, for a worker in another folder; never shown


def find_fits(
    arguments: Iterable[str], output: Path, output_names: Collection[str]
) -> tuple[list[Fit], int]:
    """The distinct fits in the order given, and how many repeats were left out.

    A pattern may also match what an earlier run wrote to `output`, which is no fit.
    """
    own = _own_output(output, output_names)
    by_identity: dict[object, str] = {}
    given = 0
    for path in (path for argument in arguments for path in _expanded(argument)):
        if (identity := identity_of(path)) not in own:
            by_identity.setdefault(identity, _absolute(path))
            given += 1
    locations = list(_without_sole_files(by_identity))
    if not locations:
        raise DrawsError("No fit was given but the output of a batch. Give the samplers' files.")
    return list(map(Fit, _names(locations), locations, strict=True)), given - len(locations)


def _expanded(argument: str) -> list[str]:
    """A path that exists is never a pattern, and one that is missing is an unreadable fit."""
    if not argument:
        raise DrawsError("One of the fits has an empty name. Give a file, a folder or a pattern.")
    return expand(argument, brackets=True)


def _absolute(path: str | Path) -> str:
    """A link keeps its own name, unless ".." has to be followed through it."""
    path = Path(path)
    return os.path.realpath(path) if ".." in path.parts else str(path.absolute())


def _own_output(output: Path, names: Collection[str]) -> set[object]:
    own = {identity_of(output / name) for name in names if (output / name).exists()}
    with suppress(OSError):
        if all(path.name in names or path.name.startswith(".") for path in output.iterdir()):
            own.add(identity_of(output))
    return own


def _without_sole_files(by_identity: dict[object, str]) -> Iterator[str]:
    """A folder and the one file of draws in it are the same fit."""

    @cache
    def files_of_given(folder: Path) -> list[Path]:
        with suppress(DrawsError):
            return fit_files(folder) if identity_of(folder) in by_identity else []
        return []

    for location in by_identity.values():
        path = Path(location)
        if files_of_given(path.parent) != [path]:
            yield location


def _names(locations: Sequence[str]) -> list[str]:
    """The shortest endings that tell the paths apart, equally long for paths equally deep."""
    paths = list(map(_parts, locations))
    lengths: dict[int, int] = {}
    depths = set(map(len, paths))
    for length in range(1, max(depths) + 2):
        endings = Counter(path[-length:] for path in paths)
        ambiguous = {len(path) for path in paths if endings[path[-length:]] > 1}
        lengths = dict.fromkeys(depths - ambiguous, length) | lengths
        if not ambiguous:
            break
    return ["/".join(path[-lengths[len(path)] :]) for path in paths]


def _parts(location: str) -> tuple[str, ...]:
    path = Path(location)
    drive = path.drive.strip("\\:").split("\\") if path.drive else []
    return (*drive, *path.parts[1:]) or ("root",)
