import hashlib
import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from chainqual.errors import OutputError
from chainqual.inputs import read_input
from chainqual.writers.folder import OutputFolder
from chainqual.writers.manifest import DamagedManifestError, FileRecord, Manifest, read_manifest

# The SHA-256 of "abc", from FIPS 180-2.
ABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
SMALL = Manifest(
    "report",
    datetime(2027, 1, 15, 8, tzinfo=UTC),
    {"blinded": False},
    {"chainqual": "0.1.0"},
    "0" * 64,
    (FileRecord("draws.csv", "draws", ABC),),
    (FileRecord("results.csv", "results", ABC),),
)


@pytest.fixture
def written(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1800000000")
    (tmp_path / "draws.csv").write_bytes(b"abc")
    _, draws = read_input(tmp_path / "draws.csv", OutputError, 10)
    OutputFolder(tmp_path, "report").write(
        {"results.csv": b"abc"}, {"validation": tmp_path / "evidence"}, [("draws", draws)]
    )
    return tmp_path


def test_it_records_what_was_read_and_written_and_no_path(written):
    manifest = read_manifest(written)
    assert (manifest.inputs, manifest.outputs) == (SMALL.inputs, SMALL.outputs)
    assert (manifest.created, manifest.options) == (SMALL.created, {"validation": "evidence"})
    assert {"chainqual", "python", "numpy"} <= set(manifest.software)
    assert written.name not in (written / "manifest.json").read_text()


def test_its_own_hash_is_as_documented(written):
    content = (written / "manifest.json").read_text()
    own = json.loads(content)["manifest_sha256"]
    assert hashlib.sha256(content.replace(own, "0" * 64).encode()).hexdigest() == own


def test_every_changed_byte_is_damage(tmp_path):
    content = SMALL.to_bytes()
    changes = [content + b"\n", content[:-1], b"", b"[]", content.replace(b": 1,", b": 2,", 1)]
    for position, byte in enumerate(content):
        other = b"\t" if bytes([byte]).isspace() else bytes([byte ^ 1])
        changes.append(content[:position] + other + content[position + 1 :])
    for changed in changes:
        (tmp_path / "manifest.json").write_bytes(changed)
        with pytest.raises(DamagedManifestError, match=r"manifest\.json: .*changed or damaged"):
            read_manifest(tmp_path)


def test_a_manifest_of_format_1_can_be_opened():
    assert read_manifest(Path(__file__).parent / "manifest-format-1") == SMALL


def test_a_newer_format_asks_for_a_newer_release(tmp_path):
    (tmp_path / "manifest.json").write_text('{"format": 2, "files": []}')
    with pytest.raises(OutputError, match=r"has format 2.*newer release"):
        read_manifest(tmp_path)


def test_an_output_outside_the_folder_is_damage(tmp_path):
    outside = Manifest(**vars(SMALL) | {"outputs": (FileRecord("../a", "other", ABC),)})
    (tmp_path / "manifest.json").write_bytes(outside.to_bytes())
    with pytest.raises(DamagedManifestError):
        read_manifest(tmp_path)


def test_an_interrupted_write_is_explained(tmp_path):
    (tmp_path / ".chainqual-unfinished-manifest.json").touch()
    with pytest.raises(OutputError, match="interrupted"):
        read_manifest(tmp_path)


def test_another_commands_manifest_is_never_replaced(written):
    with pytest.raises(OutputError, match="output of `chainqual report`"):
        OutputFolder(written, "batch", overwrite=True).check(["batch-report.pdf"])
    OutputFolder(written, "plan").check(["sap-appendix.pdf"])
    with pytest.raises(OutputError, match="--overwrite"):
        OutputFolder(written, "report").check([])
