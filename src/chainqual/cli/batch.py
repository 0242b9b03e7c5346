"""`chainqual batch`."""

from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any

import click

from chainqual.cli import options
from chainqual.cli.terminal import finish, inert, progress, say, say_written
from chainqual.formatting import count, percent


@click.command(short_help="Judge many fits under one plan.")
@click.argument("fits", nargs=-1, required=True)
@options.plan
@options.run
@options.output
@click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Use the Dask cluster at this address in place of local processes.",
)
@options.model
@options.reading
@options.overwrite
def batch(
    fits: tuple[str, ...],
    plan: Path | None,
    run: Path | None,
    output: Path,
    scheduler: str | None,
    model: str | None,
    overwrite: bool,
    **reading: Any,
) -> None:
    """Judge many fits under one plan, and write a table of results and a short report.

    Each of FITS is one fit (a file, or a folder of chain files) or a pattern such as "sims/*".
    Repeat an interrupted command to resume it. The exit status is 0 only if every fit meets the
    criteria.
    """
    from chainqual.assessment.locating import Reading
    from chainqual.batch import FILE_NAMES, run_batch
    from chainqual.batch.outcome import job_for
    from chainqual.batch.tally import MOST_NOTES
    from chainqual.plan import plan_and_record

    job = job_for(*plan_and_record(plan, run), model, Reading(**reading))
    with ExitStack() as stack:
        # Shown from its first update, so that it can't run into the messages before that.
        bar = cache(lambda: stack.enter_context(progress("Fits")))
        tally = run_batch(
            fits,
            job,
            output,
            scheduler=scheduler,
            overwrite=overwrite,
            progress=lambda done, total: bar()(done, total),
            say=say,
        )
    say_written(output, FILE_NAMES)
    click.echo(f"Criteria met in {tally.met:,} of {count(tally.fits, 'fit')}.")
    for status, fits_with_it in tally.statuses.items():
        if fits_with_it and status != "met":
            click.echo(f"  {status}: {fits_with_it:,} ({percent(fits_with_it / tally.fits)})")
    for note, fits_with_it in tally.notes.most_common(MOST_NOTES):
        click.echo(inert(f"In {count(fits_with_it, 'fit')}: {note}"))
    finish(tally.all_met)
