"""`chainqual verify`."""

from collections import Counter
from pathlib import Path

import click

from chainqual.cli import options
from chainqual.cli.terminal import finish, inert
from chainqual.formatting import count


@click.command(short_help="Check that an output folder is unchanged and matches its inputs.")
@click.argument("directory", metavar="DIR", type=options.PATH)
@options.optional_draws
@click.option("--plan", type=options.PATH, metavar="FILE", help="The plan that was used.")
@options.run
def verify(directory: Path, draws: tuple[Path, ...], plan: Path | None, run: Path | None) -> None:
    """Check the files in DIR against its manifest.

    Given the DRAWS, plan and run record, check those too, and recompute every number. Hashes
    detect change; they are not a signature.
    """
    from chainqual import verification
    from chainqual.verification import Outcome

    colours = {Outcome.SAME: "green", Outcome.DIFFERS: "red", Outcome.NOT_CHECKED: "yellow"}
    checks = verification.verify(directory, draws, plan, run)
    for check in checks:
        label = click.style(f"{check.outcome:<12}", fg=colours[check.outcome])
        click.echo(label + inert(": ".join(filter(None, [check.subject, check.remark]))))
    tally = Counter(check.outcome for check in checks)
    if tally[Outcome.DIFFERS]:
        verdict = "Not verified: the lines above say what differs."
    elif skipped := tally[Outcome.NOT_CHECKED]:
        verdict = f"Verified, apart from {count(skipped, 'item')} not checked."
    else:
        verdict = "Verified."
    click.secho(f"\n{verdict}", bold=True)
    finish(not tally[Outcome.DIFFERS])
