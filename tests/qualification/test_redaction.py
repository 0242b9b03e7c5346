import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chainqual.qualification import redaction
from chainqual.qualification.redaction import excerpt, without_paths
from chainqual.resources import PACKAGE


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No such file: '/home/ann/fit/a.csv'", "No such file: 'a.csv'"),
        ("/Users/ann/a.csv: line 3", "a.csv: line 3"),
        ("/u/ann/a.csv and /2026/ann/b.csv", "a.csv and b.csv"),
        (r"in C:\Users\ann\a.csv", "in a.csv"),
        (r"'C:\\Users\\ann\\a.csv'", "'a.csv'"),
        (r"\\server\ann\a.csv", "a.csv"),
        ("(file:///home/ann/a.css)", "(a.css)"),
        (f"from ({PACKAGE / 'diagnostics' / 'a.py'})", "from (a.py)"),
    ],
)
def test_a_path_is_cut_to_its_last_name(text, expected):
    assert without_paths(text) == expected


@pytest.mark.parametrize(
    "text", ["V = 3/4 × W + B/4/2", "(a + b)/n/m", "a / b / c", "fit/a.csv", "1 /2", "</b>"]
)
def test_arithmetic_and_relative_paths_are_kept(text):
    assert without_paths(text) == text


def test_a_known_folder_may_hold_a_space(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(tmp_path / "Ann Lee" / "lib")])
    monkeypatch.setattr(redaction, "_folders", redaction._folders.__wrapped__)
    assert without_paths(f"in {tmp_path / 'Ann Lee' / 'lib' / 'a.py'}") == "in a.py"


@given(st.lists(st.text("abcé019._-", min_size=1), min_size=1), st.integers(0, 400))
def test_no_folder_survives_wherever_the_text_is_cut(folders, padding):
    assert "/" not in excerpt(f"{'x' * padding} /{'/'.join(folders)}/a.csv")
