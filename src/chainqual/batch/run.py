"""A batch from its arguments to its output."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from chainqual.batch.checkpoint import Checkpoint, open_checkpoint
from chainqual.batch.cluster import connect, on_cluster
from chainqual.batch.fits import Fit, find_fits
from chainqual.batch.outcome import Job, Outcome
from chainqual.batch.processes import on_processes
from chainqual.batch.table import results_table
from chainqual.batch.tally import Tally
from chainqual.formatting import count
from chainqual.inputs import InputFile
from chainqual.writers import start_typesetter
from chainqual.writers.folder import OutputFolder
from chainqual.writers.manifest import MANIFEST

REPORT, RESULTS = "batch-report.pdf", "batch-results.csv"
FILE_NAMES = (REPORT, RESULTS, MANIFEST)


def run_batch(
    arguments: Iterable[str],
    job: Job,
    directory: Path,
    *,
    scheduler: str | None,
    overwrite: bool,
    progress: Callable[[int, int], None],
    say: Callable[[str], None],
) -> Tally:
    """Assess every fit under one plan, and write the results, the report and the manifest.

    Parameters
    ----------
    arguments
        Files, folders and patterns. Each file or folder is one fit.
    job
        The plan, the run record and the options, which are the same for every fit.
    scheduler
        The address of a Dask scheduler, or None for local processes.
    progress, say
        Called with the fits done and their total, and with each message for the user.

    Raises
    ------
    ChainqualError
        If the batch as a whole cannot run. An unreadable fit is an outcome, not an error.
    """
    fits, repeats = find_fits(arguments, directory, FILE_NAMES)
    folder = OutputFolder(directory, "batch", overwrite)
    folder.check(FILE_NAMES)
    if repeats:
        say(f"Left out {count(repeats, 'repeat')} of a fit that was already given.")
    start_typesetter()
    with ExitStack() as stack:
        assess = on_processes
        if scheduler is not None:
            assess = partial(on_cluster, stack.enter_context(connect(scheduler, say)))
        checkpoint = stack.enter_context(open_checkpoint(directory, job.digest()))
        pending = [fit for fit in fits if not checkpoint.is_current(fit)]
        if reused := len(fits) - len(pending):
            say(f"Resuming: {count(reused, 'fit')} already assessed and unchanged.")
        progress(reused, len(fits))
        with closing(assess(job, pending)) as outcomes:
            for done, outcome in enumerate(outcomes, reused + 1):
                checkpoint.add(outcome)
                progress(done, len(fits))
        return _write(folder, job, fits, checkpoint)


def _write(folder: OutputFolder, job: Job, fits: Sequence[Fit], checkpoint: Checkpoint) -> Tally:
    from chainqual.batch.document import batch_document  # which the workers do without

    plan, tally = job.plan, Tally(job.plan, job.run.analysis)
    for fit in fits:
        tally.add(checkpoint.outcome(fit))
    document = batch_document(tally, job)
    files = document.files(Path(REPORT).stem, ["pdf"])
    files[RESULTS] = results_table(map(checkpoint.outcome, fits), plan)
    draws = (("draws", file) for fit in fits for file in _inputs(fit, checkpoint.outcome(fit)))
    folder.write(files, job.options, [*draws, *job.run.inputs(plan), *document.inputs])
    return tally


def _inputs(fit: Fit, outcome: Outcome) -> Iterator[InputFile]:
    """The fit's files, named so that those of different fits can be told apart."""
    path = Path(fit.location)
    folder, prefix = (
        (path, fit.name) if path.is_dir() else (path.parent, fit.name.rpartition("/")[0])
    )
    for name, sha256, size in outcome.inputs:
        yield InputFile(f"{prefix}/{name}".lstrip("/"), sha256, size, folder / name)
