"""`chainqual init`."""

import os
from pathlib import Path
from typing import Any

import click

from chainqual.cli import options
from chainqual.cli.terminal import say
from chainqual.errors import OutputError


@click.command(short_help="Write a commented starter plan.")
@options.optional_draws
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    default="plan.toml",
    show_default=True,
    metavar="FILE",
    help="The plan to write.",
)
@options.reading
@options.overwrite
def init(draws: tuple[Path, ...], output: Path, overwrite: bool, **reading: Any) -> None:
    """Write a commented starter plan.

    If DRAWS are given, the plan is filled in from them and marked as not pre-specified.
    """
    from chainqual import read_draws
    from chainqual.documents.starter import starter_plan
    from chainqual.writers.output import is_plain_name, write_file

    if not is_plain_name(output.name) or os.path.isdir(output):  # noqa: PTH112 (never raises)
        raise OutputError(f"{output}: this is not a file's name. Give one, such as plan.toml.")
    fit = read_draws(draws, **reading) if draws else None
    inputs = [file.path for file in fit.inputs] if fit else []
    write_file(output, starter_plan(fit).encode(), overwrite=overwrite, inputs=inputs)
    say(f"Wrote {output}. Open it in a text editor, name the study and add its estimands.")
