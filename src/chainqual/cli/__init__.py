"""The command line: arguments, terminal output and exit status.

Each command imports the libraries that it needs when it runs, so that `--help` answers at once.
"""

import traceback
from typing import Any

import click

from chainqual.cli.batch import batch
from chainqual.cli.check import check
from chainqual.cli.demo import demo
from chainqual.cli.init import init
from chainqual.cli.plan import plan
from chainqual.cli.report import report
from chainqual.cli.terminal import COULD_NOT_RUN, say
from chainqual.cli.validate import validate
from chainqual.cli.verify import verify
from chainqual.errors import ChainqualError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of a study's life

    def invoke(self, ctx: click.Context) -> Any:
        # Python and click would exit with 1, which a script would take for "not met".
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except ChainqualError as error:
            say(f"Error: {error}")
        except KeyboardInterrupt:
            say("Interrupted.")
        except MemoryError:
            say("Error: out of memory. Thin the draws, or store fewer variables.")
        except Exception:
            traceback.print_exc()
            say("Error: this is a fault in chainqual, not in your input. Please report it.")
        ctx.exit(COULD_NOT_RUN)


@click.group(
    cls=_Commands,
    commands=[demo, init, plan, check, report, verify, validate, batch],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="chainqual", message="chainqual %(version)s")
def main() -> None:
    """Judge and document the MCMC convergence of a Bayesian clinical trial's analysis.

    \b
    Exit status: 0  criteria met (verified, qualified)
                 1  not met, or not assessable
                 2  could not run
    """
