"""Fits on a Dask cluster that shares the file system."""

import os
import pickle
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import islice
from typing import Any

from chainqual.batch.fits import Fit
from chainqual.batch.outcome import (
    ONE_THREAD,
    UNREADABLE,
    WORKER_DIED,
    Job,
    Outcome,
    assess_sent,
    installation,
)
from chainqual.errors import ChainqualError
from chainqual.formatting import listing

CONNECT_SECONDS = 10
MOST_SUBMITTED = 1_000  # at one time, so that memory does not grow with the fits

_REMEDY = "Start the scheduler and every worker from the same installation as this command."
_ENCRYPTED = ("tls", "wss")
_CERTIFICATES = (
    "Set DASK_DISTRIBUTED__COMM__TLS__CA_FILE, DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT and "
    "DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY to the files that the cluster's administrator issued."
)
_installation_here = cache(installation)


@contextmanager
def connect(address: str, say: Callable[[str], None]) -> Iterator[Any]:
    """A Dask client. `say` is told if the run will have to wait for workers."""
    try:
        from distributed import Client
        from distributed.comm.addressing import get_address_host_port, parse_address
    except ImportError:
        raise ChainqualError(
            '--scheduler needs Dask, which is not installed. Install "dask[distributed]", or leave '
            "the option out to use local processes."
        ) from None
    encrypted = False
    try:
        get_address_host_port(address)  # a client with a malformed one hangs when it is closed
        encrypted = parse_address(address)[0] in _ENCRYPTED
        _check_certificates(address, encrypted)
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except OSError, ValueError, RuntimeError:
        trust = ", that it accepts your certificates" if encrypted else ""
        raise ChainqualError(
            f'--scheduler: no Dask scheduler answers at "{address}". Check that it is running'
            f"{trust}, and give the address that 'dask scheduler' prints."
        ) from None
    with client:
        if not client.nthreads():  # type: ignore[no-untyped-call]
            say("The cluster has no workers yet. The batch waits for the first.")
        yield client


def on_cluster(client: Any, job: Job, fits: Sequence[Fit]) -> Generator[Outcome]:
    """An outcome for each fit, in the order that they finish. Dask reruns a dead worker's fits."""
    from distributed import as_completed

    # Pickled here, so that a worker compares installations before it unpickles the plan.
    shared = (installation(), pickle.dumps(job))
    waiting, submitted = iter(fits), {}
    finished = as_completed(loop=client.loop)  # type: ignore[no-untyped-call]

    def submit(number: int) -> None:
        for fit in islice(waiting, number):
            visible = os.path.lexists(fit.location)
            future = client.submit(assess_on_worker, *shared, fit, visible, pure=False)
            submitted[future.key] = fit
            finished.add(future)  # type: ignore[no-untyped-call]

    try:
        submit(MOST_SUBMITTED)
        for future in finished:
            yield _outcome(future, submitted.pop(future.key))
            submit(1)
    except ChainqualError:
        raise
    except Exception as error:  # from the scheduler or a worker, never from an assessment
        raise ChainqualError(
            f"The cluster failed with {type(error).__name__}: its scheduler has stopped, or it "
            f"cannot run this chainqual. {_REMEDY} Then repeat the command to resume."
        ) from None


def assess_on_worker(expected: Mapping[str, str], job: bytes, fit: Fit, visible: bool) -> Outcome:
    """`assess_fit`, on a worker that is fit for it. Workers can join at any time."""
    found = _installation_here()
    if differing := [name for name in expected if found.get(name) != expected[name]]:
        raise ChainqualError(f"A worker has another version of: {listing(differing)}. {_REMEDY}")
    if visible and not os.path.lexists(fit.location):
        raise ChainqualError(
            f"{fit.name}: a worker cannot see this fit. The workers need the same files under the "
            "same paths as this command."
        )
    os.environ.update(ONE_THREAD)
    return assess_sent(job, fit)


def _check_certificates(address: str, encrypted: bool) -> None:
    """Dask takes them from its own settings, and raises a TypeError if there are none."""
    from distributed import Security

    try:
        context = Security().get_connection_args("client")["ssl_context"]  # type: ignore[no-untyped-call]
    except OSError as problem:
        raise ChainqualError(
            f"--scheduler: the certificates in Dask's settings cannot be used "
            f"({problem.strerror}). {_CERTIFICATES}"
        ) from None
    if encrypted and context is None:
        raise ChainqualError(
            f'--scheduler: "{address}" needs certificates, and Dask\'s settings name none. '
            f"{_CERTIFICATES}"
        )


def _outcome(future: Any, fit: Fit) -> Outcome:
    from distributed import KilledWorker

    try:
        outcome: Outcome = future.result()
    except KilledWorker:
        return Outcome(fit.name, UNREADABLE, WORKER_DIED)
    return outcome
