import os
from pathlib import Path

import pytest

from validation.sampler_files import (
    stan_text,
    write,
)

from .support import ROWS, X, assert_reads, refusal


def test_the_same_file_twice_but_not_a_copy(tmp_path):
    first, copy = (write(tmp_path / name, stan_text(ROWS)) for name in ("a.csv", "b.csv"))
    assert_reads([first, copy], X[[0, 0]])
    os.link(first, tmp_path / "link.csv")
    for again in (tmp_path / ".." / tmp_path.name / "a.csv", tmp_path / "link.csv"):
        assert "given twice" in refusal([first, again])


def test_a_folder_that_cannot_be_listed(tmp_path, monkeypatch):
    def deny(path):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "iterdir", deny)
    assert "Permission denied" in refusal(tmp_path)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_a_pipe_is_refused_unread(tmp_path):
    os.mkfifo(tmp_path / "draws.csv")
    assert "not an ordinary file" in refusal(tmp_path / "draws.csv")
