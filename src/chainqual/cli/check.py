"""`chainqual check`."""

from typing import TYPE_CHECKING, Any

import click

from chainqual.cli import options
from chainqual.cli.terminal import finish, print_file, say

if TYPE_CHECKING:
    from chainqual.assessment import Result


@click.command(short_help="Say whether a fit meets the criteria, and what to change.")
@options.draws
@options.plan
@options.run
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    default="table",
    help="csv and json print what results.csv and results.json would hold.",
)
@options.model
@options.reading
@options.blinded
def check(form: str, **inputs: Any) -> None:
    """Say whether a fit meets the criteria, and what to change if it does not.

    DRAWS are the sampler's files, or a folder that holds one fit. If the plan has models, give the
    folder that holds a fit of each.
    """
    _defer_numpy_tools()
    from chainqual.cli.verdict import print_assessment
    from chainqual.documents.results import results_csv, results_json

    result = assess_files(**inputs)
    if form == "table":
        print_assessment(result)
    else:
        print_file(results_csv(result) if form == "csv" else results_json(result))
    finish(result.status == "met")


def _defer_numpy_tools() -> None:
    """SciPy's `from numpy import *` would load these two, and with them pytest, for nothing."""
    import lazy_loader
    import numpy

    for name in ("testing", "f2py"):
        setattr(numpy, name, lazy_loader.load(f"numpy.{name}", suppress_warning=True))


def assess_files(**inputs: Any) -> Result:
    """`assess`, with what was set aside said on the terminal."""
    from chainqual.assessment import Assessment, assess

    result = assess(**inputs)
    for fit in [result] if isinstance(result, Assessment) else result.assessed.values():
        for note in fit.source.notes:
            say(note if fit is result else f"{fit.plan.model_id}: {note}")
    return result
