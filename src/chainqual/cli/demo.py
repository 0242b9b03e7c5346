"""`chainqual demo`."""

from pathlib import Path

import click

from chainqual.cli import options
from chainqual.cli.terminal import finish, say, say_written


@click.command(short_help="Run a bundled example, start to finish.")
@click.option("--study", is_flag=True, help="A whole study of nine models, in place of one fit.")
@click.option(
    "-o",
    "--output",
    type=options.PATH,
    show_default="chainqual-demo, or chainqual-study",
    metavar="DIR",
    help="The folder to write to.",
)
@click.option("--overwrite", is_flag=True, help="Also replace files that you have changed.")
def demo(study: bool, output: Path | None, overwrite: bool) -> None:
    """Write both appendices for the 6-MP leukaemia trial of Freireich et al. (1963).

    With --study, write them for the secukinumab trial of Baeten et al. (2013): a primary and a
    secondary model, two other priors and a tipping-point grid.

    The plan, the run record and the draws are left beside them, as a starting point for your own.
    """
    from chainqual.writers import start_typesetter

    start_typesetter()
    from chainqual.cli.verdict import print_assessment
    from chainqual.demo import write_demo, write_study_demo

    trial, write, folder = (
        ("secukinumab", write_study_demo, "chainqual-study")
        if study
        else ("6-MP", write_demo, "chainqual-demo")
    )
    output = output or Path(folder)
    say(f"Writing the SAP appendix and the convergence appendix of the {trial} trial...")
    result, names = write(output, overwrite=overwrite)
    print_assessment(result)
    say("")
    say_written(output, names)
    finish(result.status == "met")
