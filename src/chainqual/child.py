"""A process of our own that runs the functions of one module.

multiprocessing would run the user's script again, and can't set a process's environment. In its
pools and in loky's, one death fails every waiting call; in pebble's, a death at a handover does.
"""

import gc
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
import traceback
import weakref
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from chainqual.errors import ChainqualError, OutputError


class ChildEndedError(OutputError):
    """The process ended before it answered."""


class Child:
    """It starts at once, and again at the next call if it has ended, as by Ctrl-C in a notebook."""

    def __init__(self, module: str, environment: Mapping[str, str]) -> None:
        self._module, self._environment = module, environment
        self._queue, self._starting = ThreadPoolExecutor(1), threading.Lock()
        self._start()

    def call(self, function: str, *arguments: object) -> Future[Any]:
        """After the calls that were asked for earlier."""
        with self._starting:
            if self.process.poll() is not None:
                self._queue.submit(self._finalizer)
                self._start()
            return self._queue.submit(_ask, self.process, self._log, (function, *arguments))

    def stop(self) -> None:
        self._finalizer()

    def _start(self) -> None:
        folder = tempfile.mkdtemp(prefix="chainqual-")
        own = {"TMPDIR": folder, "PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        self._log = Path(folder, "log")
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", _SERVE, self._module, folder],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env={**self._environment, **own},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        self._finalizer = weakref.finalize(self, _stop, self.process, folder, os.getpid())


_SERVE = f"import sys; from {__name__} import serve; serve(*sys.argv[1:])"


def serve(name: str, folder: str) -> None:
    """The child's life, which ends when its parent's pipe closes, even by a kill."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not be taken for an answer
    gc.set_threshold(500_000)  # imports and layout make millions of lasting objects
    with suppress(ChainqualError):  # which each call then raises again
        import_module(name)
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            function, *arguments = pickle.load(sys.stdin.buffer)
            try:
                answer = getattr(import_module(name), function)(*arguments)
            except (ChainqualError, MemoryError) as error:
                answer = error
            except Exception:
                answer = RuntimeError(traceback.format_exc())
            _send(answer, answers)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)  # freeing a layout object by object would outlast the parent by seconds


def _ask(process: Any, log: Path, request: tuple[Any, ...]) -> Any:
    try:
        _send(request, process.stdin)
        answer = pickle.load(process.stdout)
    except OSError, EOFError, pickle.UnpicklingError:
        process.kill()
        last_words = log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
        status = process.wait()
        raise ChildEndedError(
            f"A process that chainqual started has ended ({last_words or status}). Check the free "
            "memory and the installation, and run the command again."
        ) from None
    if isinstance(answer, Exception):
        raise answer
    return answer


def _send(message: object, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _stop(process: subprocess.Popen[bytes], folder: str, parent: int) -> None:
    if os.getpid() == parent:
        with suppress(OSError), process:
            process.kill()
        shutil.rmtree(folder, ignore_errors=True)
