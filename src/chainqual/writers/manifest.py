"""manifest.json: what a command read and wrote, by hash.

The manifest holds its own hash too: the SHA-256 of the file with that value written as 64 zeros.
Hashes detect change. They are not a signature: anyone can compute new ones.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from chainqual.errors import OutputError
from chainqual.inputs import read_input
from chainqual.writers.output import is_plain_name, waiting
from chainqual.writers.serialise import to_json

MANIFEST = "manifest.json"
SAP_MANIFEST = "sap-manifest.json"  # so that both appendices of a study can share a folder
FORMAT = 1

_OWN_HASH = "manifest_sha256"
_ZEROS = "0" * 64
LARGEST_FILE = 256 * 2**20


class DamagedManifestError(OutputError):
    """The manifest is there, but is not as it was written."""


@dataclass(frozen=True)
class FileRecord:
    """A file by its base name (an input) or its name within the output folder.

    Its size is left out: that of a file of draws counts their minus signs, and so could unblind.
    """

    name: str
    role: str
    sha256: str


@dataclass(frozen=True)
class Manifest:
    command: str
    created: datetime
    options: Mapping[str, Any]
    software: Mapping[str, str]
    build_hash: str
    inputs: tuple[FileRecord, ...]
    outputs: tuple[FileRecord, ...]

    def to_bytes(self) -> bytes:
        """The content of manifest.json."""
        files = {key: list(map(vars, getattr(self, key))) for key in ("inputs", "outputs")}
        blank = to_json({"format": FORMAT, **vars(self), **files, _OWN_HASH: _ZEROS})
        return sha256(blank).encode().join(blank.rsplit(_ZEROS.encode(), 1))


def read_manifest(directory: Path, name: str = MANIFEST) -> Manifest:
    """The manifest of an output folder.

    Raises
    ------
    DamagedManifestError
        If any byte of it has changed.
    OutputError
        If there is none, or a later release of chainqual wrote it in a newer format.
    """
    path = directory / name
    if not path.exists() and (directory / waiting(name)).exists():
        raise OutputError(
            f"{directory}: writing was interrupted, so there is no {name}. Run the command "
            "that wrote here again."
        )
    content, _ = read_input(path, OutputError, LARGEST_FILE)
    try:
        return _parse(content, path)
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        raise DamagedManifestError(
            f"{path}: the file has been changed or damaged since it was written. "
            "Restore it from a copy, or run the command again with another output folder."
        ) from None


def _parse(content: bytes, path: Path) -> Manifest:
    fields = json.loads(content)
    own = fields.get(_OWN_HASH, _ZEROS).encode()
    # A changed digit of the format is damage: put back, it makes the file match its hash again.
    as_current = content.replace(b'"format": %d' % fields["format"], b'"format": %d' % FORMAT, 1)
    if fields["format"] > FORMAT and not _matches(as_current, own):
        raise OutputError(
            f"{path}: the manifest has format {fields['format']}, and this release of chainqual "
            f"reads up to format {FORMAT}. Install a newer release."
        )
    inputs, outputs = (
        tuple(FileRecord(**record) for record in fields[key]) for key in ("inputs", "outputs")
    )
    if not _matches(content, own) or not all(is_plain_name(file.name) for file in outputs):
        raise ValueError("not as written")
    created = datetime.fromisoformat(fields["created"])
    options, software, build_hash = fields["options"], fields["software"], fields["build_hash"]
    return Manifest(fields["command"], created, options, software, build_hash, inputs, outputs)


def _matches(content: bytes, own_hash: bytes) -> bool:
    return sha256(_ZEROS.encode().join(content.rsplit(own_hash, 1))).encode() == own_hash


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
