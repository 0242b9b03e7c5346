"""The arguments and options that several commands share."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click


class _HomePath(click.Path):
    """The shells of Windows pass ~ on as it was typed."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = value if os.path.lexists(value) else os.path.expanduser(value)  # noqa: PTH111
        return super().convert(path, param, ctx)


def _expanded(_: click.Context, __: click.Parameter, paths: tuple[Path, ...]) -> tuple[Path, ...]:
    if not paths:
        return ()
    from chainqual.readers.patterns import expand

    # Brackets are part of a name here, so that a missing fit[1].csv is never read from fit1.csv.
    return tuple(Path(match) for path in paths for match in expand(str(path), brackets=False))


# Whether a path can be read is for the code that reads it to say, in one voice.
PATH = _HomePath(path_type=Path, readable=False)

draws = click.argument("draws", nargs=-1, required=True, type=PATH, callback=_expanded)
optional_draws = click.argument("draws", nargs=-1, type=PATH, callback=_expanded)
plan = click.option(
    "--plan", type=PATH, metavar="FILE", help="The plan. Without it the default criteria apply."
)
run = click.option("--run", type=PATH, metavar="FILE", help="The run record.")
_warmup = click.option(
    "--warmup",
    type=click.IntRange(min=0),
    metavar="N",
    help="Drop the first N stored rows of each chain, if the files do not mark their warm-up.",
)
_same_data = click.option(
    "--same-data",
    is_flag=True,
    help="Vouch that chains whose headers name different data files had the same data.",
)
model = click.option(
    "--model", metavar="ID", help="The one model of the plan that the draws are of."
)
_object = click.option(
    "--object",
    metavar="NAME",
    help="The fit to read, if an R file holds several. Write 'a$b' for one within a list.",
)
blinded = click.option(
    "--blinded", is_flag=True, help="Reveal neither the size nor the direction of any effect."
)
output = click.option(
    "-o", "--output", required=True, type=PATH, metavar="DIR", help="The folder to write to."
)
rtf = click.option(
    "--rtf", is_flag=True, help="Write RTF too: the whole, and each table and figure in rtf/."
)
overwrite = click.option("--overwrite", is_flag=True, help="Replace earlier output.")


def reading(command: Callable[..., None]) -> Callable[..., None]:
    """The options of `read_draws`, under its own names."""
    return _object(_warmup(_same_data(command)))
