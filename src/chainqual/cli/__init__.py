"""The command line: arguments, terminal output and exit status.

Each command imports the libraries that it needs when it runs, so that `--help` answers at once.
"""

import errno
import gc
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from chainqual.cli.terminal import COULD_NOT_RUN, say
from chainqual.errors import ChainqualError

_COMMANDS = ("demo", "init", "plan", "check", "report", "verify", "validate", "batch")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)  # in the order of a study's life

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # One at a time, so that `validate` can report another command's file as damaged.
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"chainqual.cli.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        # Python and click would exit with 1, which a script would take for "not met".
        try:
            return super().invoke(ctx)
        except click.ClickException, click.exceptions.Exit:
            raise
        except BrokenPipeError:
            pass  # the reader, such as `head`, has had enough
        except ChainqualError as error:
            say(f"Error: {error}")
        except KeyboardInterrupt:
            say("Interrupted.")
        except MemoryError:
            say("Error: out of memory. Thin the draws, or store fewer variables.")
        except Exception as error:
            if isinstance(error, OSError) and error.errno == errno.ENOSPC:
                say("Error: the disk is full. Free some space, or send the output elsewhere.")
            else:
                import traceback  # a tenth of the time of `--help`

                traceback.print_exc()
                say("Error: this is a fault in chainqual, not in your input. Please report it.")
        ctx.exit(COULD_NOT_RUN)


@click.group(
    cls=_Commands,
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


def run() -> None:
    """`main` as a process of its own."""
    # Imports and layout make millions of lasting objects. Searching them for garbage, as they
    # are made and once more at exit, would take a tenth of the time.
    gc.set_threshold(200_000)
    # The work has threads of its own. OpenBLAS's would spin idly while NumPy and SciPy load.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        # On Windows click would expand patterns in any order, and read fit1.csv for fit[1].csv.
        main(prog_name="chainqual", windows_expand_args=False)
    finally:
        gc.freeze()
        with suppress(OSError):  # or Python would retry a failed write at exit, and complain
            sys.stdout.close()
