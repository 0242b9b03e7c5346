"""Fits on local processes. Each has one fit at a time, so a death touches no other."""

import os
import pickle
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack

from chainqual.batch.fits import Fit
from chainqual.batch.outcome import ONE_THREAD, UNREADABLE, WORKER_DIED, Job, Outcome
from chainqual.child import Child
from chainqual.threads import thread_count


def on_processes(job: Job, fits: Sequence[Fit]) -> Generator[Outcome]:
    """An outcome for each fit, in the order that they finish. One that dies is tried again."""
    waiting, retried, sent = deque(fits), set(), pickle.dumps(job)
    busy: dict[Future[Outcome], tuple[Child, Fit]] = {}
    with ExitStack() as stack:
        idle = [Child(Job.__module__, os.environ | ONE_THREAD) for _ in fits[: thread_count()]]
        for worker in idle:
            stack.callback(worker.stop)
        while waiting or busy:
            while waiting and idle:
                worker, fit = idle.pop(), waiting.popleft()
                busy[worker.call("assess_sent", sent, fit)] = worker, fit
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                worker, fit = busy.pop(future)
                idle.append(worker)
                if not future.exception():
                    yield future.result()
                elif fit in retried:
                    yield Outcome(fit.name, UNREADABLE, WORKER_DIED)
                else:
                    retried.add(fit)
                    waiting.append(fit)
