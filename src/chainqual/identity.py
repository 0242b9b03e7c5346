"""What identifies this build and the libraries that it runs on."""

import hashlib
import platform
import re
from functools import cache
from importlib import metadata
from pathlib import Path

from chainqual.resources import PACKAGE, shipped_folder

__version__ = metadata.version("chainqual")


@cache
def build_hash() -> str:
    """SHA-256 over the names and hashes of the shipped files; equal for a wheel and its source."""
    digest = hashlib.sha256()
    for name, path in sorted(shipped_files().items()):
        digest.update(f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {name}\n".encode())
    return digest.hexdigest()


def shipped_files() -> dict[str, Path]:
    """Every file of the build, by its name within the installed package."""
    folders = {
        "": PACKAGE,
        "templates/": shipped_folder("templates"),
        "validation/": shipped_folder("validation"),
    }
    return {
        prefix + path.relative_to(folder).as_posix(): path
        for prefix, folder in folders.items()
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.relative_to(folder).parts
    }


def software_versions() -> dict[str, str]:
    """The versions of chainqual, Python and each library that it requires."""
    required = [line for line in metadata.requires("chainqual") or [] if "extra ==" not in line]
    libraries = sorted(re.split(r"[^\w.-]", line, maxsplit=1)[0] for line in required)
    return {"chainqual": __version__, "python": platform.python_version()} | {
        name: metadata.version(name) for name in libraries
    }
