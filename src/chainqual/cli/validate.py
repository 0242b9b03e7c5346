"""`chainqual validate`."""

import json
from pathlib import Path

import click

from chainqual.cli import options
from chainqual.cli.terminal import finish, inert, progress, say, say_written
from chainqual.errors import ChainqualError, OutputError

_DEVIATIONS_SHOWN = 10
_RESULTS = "validation-results.json"


@click.command(short_help="Qualify this installation and write the validation report.")
@options.output
@options.overwrite
def validate(output: Path, overwrite: bool) -> None:
    """Check the files of chainqual and its libraries, run the cases, and write the evidence.

    The conclusion is qualified, incomplete or failed, and the exit status is 0 only for the
    first. It takes a minute or two and uses no network.
    """
    try:
        qualified = _validate(output, overwrite)
    except ChainqualError:
        raise
    except Exception as error:
        _record_breakdown(error, output, overwrite)
        qualified = False
    finish(qualified)


def _validate(output: Path, overwrite: bool) -> bool:
    from chainqual.formatting import count
    from chainqual.qualification.evidence_files import FILE_NAMES, write_evidence
    from chainqual.qualification.qualify import qualify
    from chainqual.resources import shipped_folder
    from chainqual.writers.folder import OutputFolder

    folder = OutputFolder(output, "validate", overwrite)
    folder.check(FILE_NAMES)
    suite = shipped_folder("validation")
    say("Checking the installation and loading the validation cases")
    with progress("Tests") as update:
        result = qualify(suite, update)
    say("Writing the report and its summary")
    result, names = write_evidence(result, suite, folder)
    say_written(output, names)

    passed = sum(case.result == "passed" for case in result.cases)
    deviations = count(len(result.deviations), "deviation")
    tally = f"{passed} of {len(result.cases)} cases passed"
    click.echo(f"{result.status.capitalize()}: {deviations}; {tally}.")
    for deviation in result.deviations[:_DEVIATIONS_SHOWN]:
        click.echo(inert(f"  {deviation.subject}: {deviation.description}"))
    if (more := len(result.deviations) - _DEVIATIONS_SHOWN) > 0:
        click.echo(f"  and {more} more, listed in validation-results.json")
    return result.status == "qualified"


def _record_breakdown(error: Exception, output: Path, overwrite: bool) -> None:
    """The validation code is itself damaged. Nothing else in the package can be relied on here."""
    place = getattr(error, "name", None) or Path(getattr(error, "filename", None) or "").name
    cause = f"{type(error).__name__} in {place}" if place else type(error).__name__
    description = f"The validation code could not run ({cause}). Reinstall chainqual."
    deviation = {"subject": "Installation", "description": description, "effect": "failed"}
    results = {"format": 1, "status": "failed", "build": None, "deviations": [deviation]}
    click.echo(inert(f"Failed: {description}"))

    content = (json.dumps(results, indent=2) + "\n").encode()
    try:
        from chainqual.writers.folder import OutputFolder

        OutputFolder(output, "validate", overwrite).write_failure_record(content)
    except ChainqualError:
        raise
    except Exception:
        _write_without_replacing(output, content)
    say_written(output, [_RESULTS])


def _write_without_replacing(output: Path, results: bytes) -> None:
    """The code that could tell whose files these are is damaged too."""
    names = _RESULTS, "validation-report.pdf", "validation-summary.pdf", "manifest.json"
    if any((output / name).exists() for name in names):
        raise OutputError(f"{output} holds earlier output. Choose another folder.")
    try:
        output.mkdir(parents=True, exist_ok=True)
        with (output / _RESULTS).open("xb") as file:
            file.write(results)
    except OSError as problem:
        raise OutputError(f"{output}: {problem.strerror}. Choose another folder.") from None
