"""A command's output folder, in which only what its own manifest vouches for is ever replaced."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from chainqual import clock, identity
from chainqual.errors import OutputError
from chainqual.inputs import InputFile, read_input
from chainqual.writers.manifest import (
    LARGEST_FILE,
    MANIFEST,
    SAP_MANIFEST,
    DamagedManifestError,
    FileRecord,
    Manifest,
    read_manifest,
    sha256,
)
from chainqual.writers.output import check_writable, explained, waiting, write_set

FAILURE_RECORD = "validation-results.json"  # stands alone if no manifest could be made

_ROLES = dict.fromkeys((".pdf", ".docx", ".rtf"), "document")
_ROLES |= dict.fromkeys((".json", ".csv"), "results")


class ChangedOutputError(OutputError):
    """A file that would be replaced may hold the user's work."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} has been changed since chainqual wrote it, so not even --overwrite replaces "
            "it. Move it away, or choose another output folder."
        )
        self.path = path


@dataclass(frozen=True)
class OutputFolder:
    path: Path
    command: str  # such as "report"
    overwrite: bool = False  # what this command wrote here before makes way, if it is unchanged
    discard_changes: bool = False  # and even if it is not

    def check(self, names: Iterable[str], inputs: Iterable[Path] = ()) -> None:
        """Raise, before any work is done, the refusal that `write` would end in."""
        with explained(self.path):
            self._earlier_files(list(names), list(inputs))

    def write(
        self,
        files: Mapping[str, bytes],
        options: Mapping[str, object],
        inputs: Sequence[tuple[str, InputFile]],
    ) -> list[Path]:
        """Write `files` and their manifest, all or nothing, and return the paths written.

        `options` are what affects the content, and each input has a role, such as "draws".
        """
        manifest = Manifest(
            self.command,
            clock.now(),
            {key: each.name if isinstance(each, Path) else each for key, each in options.items()},
            identity.software_versions(),
            identity.build_hash(),
            tuple(FileRecord(file.name, role, file.sha256) for role, file in inputs),
            tuple(_record(name, content) for name, content in files.items()),
        )
        earlier = partial(self._earlier_files, list(files), [file.path for _, file in inputs])
        every = {**files, self._manifest: manifest.to_bytes()}
        return write_set(self.path, every, self._manifest, earlier)

    def write_failure_record(self, content: bytes) -> None:
        """The results of a validation that cannot make a manifest, in place of earlier evidence."""
        earlier = partial(self._earlier_files, [FAILURE_RECORD], [])
        write_set(self.path, {FAILURE_RECORD: content}, MANIFEST, earlier)

    @property
    def _manifest(self) -> str:
        return SAP_MANIFEST if self.command == "plan" else MANIFEST

    def _earlier_files(self, names: list[str], inputs: list[Path]) -> dict[str, bytes]:
        """All that was written here before, which makes way for `names`; or else the refusal."""
        check_writable(self.path, [*names, self._manifest], inputs)
        finished, unfinished = self.path / self._manifest, self.path / waiting(self._manifest)
        manifest = unfinished if unfinished.exists() and not finished.exists() else finished
        hashes = self._hashes_written(manifest)
        check_writable(self.path, hashes, inputs)
        earlier = {}
        for name in dict.fromkeys([*names, *hashes]):
            path = self.path / name
            if name == self._manifest or not os.path.lexists(path):
                continue
            if name not in hashes or path.is_symlink() or not path.is_file():
                raise self._not_its_own(path)
            earlier[name] = path.read_bytes()
            if sha256(earlier[name]) != hashes[name] and not self.discard_changes:
                raise ChangedOutputError(path)
        if manifest.exists():
            earlier[self._manifest] = manifest.read_bytes()
        if earlier and not self.overwrite and manifest == finished:
            raise OutputError(
                f"{self.path / next(iter(earlier))} already exists. Choose another output folder, "
                "or add --overwrite."
            )
        return earlier

    def _hashes_written(self, path: Path) -> dict[str, str]:
        """The hashes in the manifest at `path`, which has to be an intact one of this command."""
        if not os.path.lexists(path):
            return _lone_failure_record(self.path) if self.command == "validate" else {}
        try:
            manifest = read_manifest(self.path, path.name)
        except DamagedManifestError:
            raise self._not_its_own(path) from None
        if manifest.command != self.command:
            raise OutputError(
                f"{self.path}: this folder holds the output of `chainqual {manifest.command}`, and "
                "a folder has one manifest. Choose another output folder."
            )
        return {file.name: file.sha256 for file in manifest.outputs}

    def _not_its_own(self, path: Path) -> OutputError:
        return OutputError(
            f"{path} already exists, and nothing shows that `chainqual {self.command}` wrote it as "
            "it is, so not even --overwrite replaces it. Move it away, or choose another output "
            "folder."
        )


def _lone_failure_record(directory: Path) -> dict[str, str]:
    with suppress(OutputError, ValueError, RecursionError):
        content, file = read_input(directory / FAILURE_RECORD, OutputError, LARGEST_FILE)
        match json.loads(content):
            case {"format": 1, "status": "failed", "build": _, "deviations": [_, *_]}:
                return {FAILURE_RECORD: file.sha256}
    return {}


def _record(name: str, content: bytes) -> FileRecord:
    return FileRecord(name, _ROLES.get(Path(name).suffix, "other"), sha256(content))
