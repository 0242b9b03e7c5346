"""The outcomes so far, on disk: they survive an interruption and take no memory.

The file is only ever appended to. A line is a checksum, a key and an outcome in JSON. The key
stands for the fit's name and the job; a line that fails its checksum is passed over.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from chainqual.batch.fits import Fit
from chainqual.batch.outcome import UNREADABLE, Outcome
from chainqual.errors import DrawsError, OutputError
from chainqual.inputs import sha256_of
from chainqual.readers import fit_files

CHECKPOINT = ".batch-checkpoint"


class Checkpoint:
    """The latest outcome of each fit under one job."""

    def __init__(self, file: BinaryIO, job_digest: str) -> None:
        self._file, self._job_digest = file, job_digest
        self._offsets: dict[bytes, int] = {}
        offset = file.seek(0)
        for line in file:
            if parts := _checked(line):
                self._offsets[parts[0]] = offset
            offset += len(line)

    def add(self, outcome: Outcome) -> None:
        key = self._key(outcome.fit)
        entry = b"%s %s" % (key, json.dumps(vars(outcome), separators=(",", ":")).encode())
        # Begins with a line end, in case the line before it was torn.
        line = b"\n%s %s" % (_sha256(entry), entry)
        self._file.write(line)
        self._file.flush()
        self._offsets[key] = self._file.tell() - len(line) + 1

    def outcome(self, fit: Fit) -> Outcome:
        key = self._key(fit.name)
        self._file.seek(self._offsets[key])
        parts = _checked(self._file.readline())
        if parts is None or parts[0] != key:
            raise OutputError(f"{CHECKPOINT} was changed during the run. Repeat the command.")
        return Outcome(**json.loads(parts[1]))

    def is_current(self, fit: Fit) -> bool:
        """Whether the fit was assessed under this job, from the very bytes that it has now."""
        if self._key(fit.name) not in self._offsets:
            return False
        outcome = self.outcome(fit)
        if outcome.status == UNREADABLE:
            return False
        try:
            now = [(path.name, sha256_of(path, DrawsError)) for path in fit_files(fit.location)]
        except DrawsError, OSError:
            return False
        return now == [(name, sha256) for name, sha256, _ in outcome.inputs]

    def _key(self, name: str) -> bytes:
        return _sha256(json.dumps([self._job_digest, name]).encode())


@contextmanager
def open_checkpoint(directory: Path, job_digest: str) -> Iterator[Checkpoint]:
    """The checkpoint in an output folder, which is made if it is missing."""
    try:
        directory.mkdir(parents=True, exist_ok=True)
        with (directory / CHECKPOINT).open("a+b") as file:
            yield Checkpoint(file, job_digest)
    except OSError as problem:
        raise OutputError(
            f"{directory}: the batch could not go on ({problem.strerror}). Check the free space "
            "and the permissions, then repeat the command to resume."
        ) from None


def _checked(line: bytes) -> tuple[bytes, bytes] | None:
    """The key and the JSON of a whole line."""
    checksum, _, entry = line.removesuffix(b"\n").partition(b" ")
    key, _, outcome = entry.partition(b" ")
    return (key, outcome) if checksum == _sha256(entry) else None


def _sha256(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()
