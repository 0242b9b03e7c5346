"""`chainqual report`."""

from pathlib import Path
from typing import Any

import click

from chainqual.cli import options
from chainqual.cli.check import assess_files
from chainqual.cli.terminal import finish, say_written


@click.command(short_help="Write the convergence appendix of a fit.")
@options.draws
@options.plan
@options.run
@options.output
@options.blinded
@click.option(
    "--validation",
    type=options.PATH,
    metavar="DIR",
    help="The output of `validate` for this build, for the appendix to cite.",
)
@options.model
@options.reading
@options.rtf
@options.overwrite
def report(
    output: Path, validation: Path | None, rtf: bool, overwrite: bool, **inputs: Any
) -> None:
    """Write the convergence appendix as PDF and Word, with its results and a manifest.

    DRAWS are the sampler's files, or a folder that holds one fit. If the plan has models, give the
    folder that holds a fit of each. The appendix is written whether or not the criteria are met.
    """
    from chainqual.writers import start_typesetter

    start_typesetter()
    from chainqual.cli.verdict import print_verdict
    from chainqual.documents.appendix import FILE_NAMES, write_appendix
    from chainqual.writers.folder import OutputFolder

    paths = [*inputs["draws"], *filter(None, (inputs["plan"], inputs["run"]))]
    OutputFolder(output, "report", overwrite).check(FILE_NAMES, paths)
    result = assess_files(**inputs)
    write_appendix(result, output, overwrite=overwrite, validation=validation, rtf=rtf)
    say_written(output, [*FILE_NAMES, *(("convergence-appendix.rtf", "rtf/") if rtf else ())])
    print_verdict(result)
    finish(result.status == "met")
