"""python -m tools.mutation [PART ...]"""

import contextlib
import json
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import click

from . import planted, scope, survivors
from .reach import Reach, within
from .suite import Suite
from .trials import Fate, Trials

CHECKOUT = Path(__file__).resolve().parents[2]


@click.command()
@click.argument("parts", nargs=-1)
@click.option(
    "--planted",
    "faults",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path),
    help="Try the faults in a file such as tools/mutation/planted.toml, before PARTS.",
)
@click.option("--sample", type=click.IntRange(1), help="Try only this many mutants of each part.")
@click.option("--seed", default=1, show_default=True, help="Of the sample.")
@click.option(
    "--workers", type=click.IntRange(1), default=os.process_cpu_count(), help="Trials at once."
)
@click.option(
    "--seconds",
    type=click.FloatRange(0),
    default=10.0,
    show_default=True,
    help="The CPU time of the cases that a mutant faces. inf: all that reach it.",
)
@click.option("--cases", default="", help="Use only these cases, chosen as by pytest -k.")
@click.option(
    "--record",
    type=click.Path(dir_okay=False, resolve_path=True, path_type=Path),
    help="A file that keeps the case that killed each mutant, which is tried first next time.",
)
@click.option("--unsettled", is_flag=True, help="Leave out those listed or recorded as killed.")
def main(parts, faults, sample, seed, workers, seconds, cases, record, unsettled):
    """Check that the validation cases notice small faults between the file and the page.

    PARTS, such as criteria, diagnostics.geyer or templates.sap, limit the run. The exit status is
    1 if a survivor is not listed, or an entry of the list is stale.
    """
    with _scratch_copy() as root:
        groups, stale = ({"planted": planted.read_faults(root, faults)} if faults else {}), []
        for part in parts or (() if faults else scope.PARTS):
            if not (files := scope.files_of(part, root)):
                raise click.UsageError(f"{part} is not within {', '.join(scope.PARTS)}.")
            made = scope.mutants_in(files)
            stale += survivors.no_longer_made(part, made)
            groups[part] = scope.shuffled(made, seed)
        run = Run(groups, sample, workers, seconds, record, unsettled)
        if Suite(run.work, cases).start() != 0 or run.problems is None:
            raise click.ClickException("The run did not finish.")
    for key in stale:
        click.echo(f"Listed, but no longer made: {key}")
    sys.exit(1 if run.problems or stale else 0)


class Run:
    def __init__(self, groups, sample, workers, seconds, record, unsettled):
        self.groups, self.workers, self.seconds, self.record = groups, workers, seconds, record
        self.killers = json.loads(record.read_bytes()) if record and record.exists() else {}
        self.listed = survivors.read_list()
        settled = self.killers.keys() | self.listed.keys() if unsettled else ()
        self.chosen = {
            part: [m for m in made[: None if part == "planted" else sample] if m.key not in settled]
            for part, made in groups.items()
        }
        self.reach = Reach()
        for mutant in (m for made in groups.values() for m in made if m.key in self.killers):
            self.reach.learn(mutant, self.killers[mutant.key])
        self.problems = None

    def work(self, suite):
        self.reach.measure(suite)
        click.echo(f"{len(suite.cases):,} cases pass without a mutant.")
        trials, problems = Trials(suite, self.workers), 0
        for part, mutants in self.chosen.items():
            start, fates = time.monotonic(), {}
            for mutant, outcome in trials.run(map(self.reach.as_it_runs, mutants), self._cases_for):
                fates[mutant.key] = outcome.fate
                problems += self._note(mutant, outcome, aloud=part == "planted")
            click.echo(f"{part}: {len(self.groups[part]):,} mutants")
            for count, what in survivors.figures(fates, self.listed):
                click.echo(f"{count:8,}  {what}")
            click.echo(f"{time.monotonic() - start:8.0f}  seconds")
        self.problems = problems

    def _cases_for(self, mutant, unsound):
        cases = self.reach.cases_for(mutant, first=self.killers.pop(mutant.key, None))
        cases = [case for case in cases if case.name not in unsound]
        return cases if mutant.is_planted else list(within(self.seconds, cases))

    def _note(self, mutant, outcome, aloud):
        """Tell and keep an outcome. True if the list of survivors says otherwise."""
        listed = mutant.key in self.listed
        if outcome.fate is Fate.SURVIVED:
            if not listed:
                click.echo(f"Not listed: {mutant.key}")
            return not listed
        if listed or aloud or outcome.fate is Fate.TIMED_OUT:
            how = "Timed out in" if outcome.fate is Fate.TIMED_OUT else "Killed by"
            click.echo(f"{how} {outcome.case.name}{', but listed' * listed}: {mutant.key}")
        self.reach.learn(mutant, outcome.case.name)
        self.killers[mutant.key] = outcome.case.name
        if self.record:
            self.record.write_text(json.dumps(self.killers, indent=0))
        return listed


@contextlib.contextmanager
def _scratch_copy():
    """Work in a copy of the checkout, and import chainqual and its cases from there."""
    os.environ["CHAINQUAL_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name in ("src", "templates", "validation"):
            shutil.copytree(CHECKOUT / name, name, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(CHECKOUT / "pyproject.toml", ".")
        sys.path[:0] = [str(Path.cwd() / "src"), str(Path.cwd())]
        yield Path.cwd()


if __name__ == "__main__":
    main()
