"""Reading an input once, so that its hash is of the very bytes that are analysed."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from chainqual.errors import ChainqualError


@dataclass(frozen=True)
class InputFile:
    """A file that was read. Documents show `name`, never `path`, which can hold a user's name."""

    name: str
    sha256: str
    size: int
    path: Path = field(compare=False, repr=False)


def read_input(path: Path, error: type[ChainqualError], max_bytes: int) -> tuple[bytes, InputFile]:
    """The content of a file and its record; `error` if it is unreadable or too large."""
    try:
        if path.stat().st_size > max_bytes:
            raise error(
                f"{path.name}: the file is larger than the limit of {max_bytes:,} bytes. "
                "Check that it is the right file."
            )
        content = path.read_bytes()
    except OSError as problem:
        raise error(unreadable(path, problem)) from None
    return content, InputFile(path.name, hashlib.sha256(content).hexdigest(), len(content), path)


def sha256_of(path: Path, error: type[ChainqualError]) -> str:
    """The hash of a file that is compared but not analysed; `error` if it is unreadable."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as problem:
        raise error(unreadable(path, problem)) from None


def identity_of(path: str | Path) -> object:
    """The same for every spelling of a path, and for every link to it."""
    with suppress(OSError):
        status = Path(path).stat()
        if status.st_ino:  # some network drives number no file
            return status.st_dev, status.st_ino
    return os.path.normcase(os.path.realpath(path))


def unreadable(path: Path, problem: OSError) -> str:
    return f"{path}: {problem.strerror}. Check the path and its permissions."
