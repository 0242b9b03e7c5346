"""Where the folders that ship beside the code are."""

from pathlib import Path
from typing import Literal

PACKAGE = Path(__file__).resolve().parent


def shipped_folder(name: Literal["templates", "validation"]) -> Path:
    """Inside the package in a wheel; at the top of the repository in an editable install."""
    installed = PACKAGE / name
    return installed if installed.is_dir() else PACKAGE.parents[1] / name
