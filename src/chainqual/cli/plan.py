"""`chainqual plan`."""

from pathlib import Path

import click

from chainqual.cli import options
from chainqual.cli.terminal import say, say_written


@click.command(short_help="Write the appendix for the statistical analysis plan.")
@click.argument("path", metavar="PLAN", type=options.PATH)
@options.output
@options.rtf
@options.overwrite
def plan(path: Path, output: Path, rtf: bool, overwrite: bool) -> None:
    """Write the SAP appendix as PDF and Word, from the plan alone.

    It says how convergence will be judged, and simulates how the criteria behave at the planned
    chains and draws.
    """
    from chainqual.writers import start_typesetter

    start_typesetter()
    from chainqual.documents.sap import FILE_NAMES, write_sap_appendix
    from chainqual.plan import read_plan

    warnings = write_sap_appendix(read_plan(path), output, overwrite=overwrite, rtf=rtf)
    say_written(output, [*FILE_NAMES, *(("sap-appendix.rtf", "rtf/") if rtf else ())])
    for warning in warnings:
        say(f"Warning: {warning}")
