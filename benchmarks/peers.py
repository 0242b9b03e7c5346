"""The programs that chainqual is timed against, each in an environment of its own."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

FROM_PYPI = {"arviz-stats": "arviz-stats[xarray]==1.4.0", "arviz": "arviz==0.23.4"}
FROM_CONDA_FORGE = {"posterior": "r-posterior=1.6.1", "cmdstan": "cmdstan=2.39.0"}
PROGRAMS = {
    "arviz-stats": "bin/python",
    "arviz": "bin/python",
    "posterior": "bin/Rscript",
    "cmdstan": "bin/cmdstan/bin/stansummary",
}


@dataclass(frozen=True)
class Peers:
    folder: Path
    python: str

    def program(self, name: str) -> Path:
        """The peer's interpreter or executable, installed first if its folder is absent."""
        home = self.folder / name
        if not home.exists():
            try:
                self._install(name, home)
            except BaseException:
                shutil.rmtree(home, ignore_errors=True)  # or the next run would reuse half of it
                raise
        return home / PROGRAMS[name]

    def _install(self, name: str, home: Path) -> None:
        if name in FROM_PYPI:
            _run(self.python, "-m", "venv", home)
            _run(home / PROGRAMS[name], "-m", "pip", "install", "--quiet", FROM_PYPI[name])
        else:
            _run(
                "micromamba",
                "create",
                "-qy",
                "-p",
                home,
                "-c",
                "conda-forge",
                FROM_CONDA_FORGE[name],
            )


def _run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=sys.stderr)
