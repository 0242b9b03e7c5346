"""What other software gives where it differs from this package. measure.py wrote the JSON files."""

import csv
import json
from pathlib import Path

import numpy as np

from ..inputs import ar1

FOLDER = Path(__file__).parent
DATA = FOLDER.parent / "data"

# The stored inputs that the other programs are given.
ODD = "AR(-0.5) of 25"
SHORT = "AR(0.9) of 22"


def stored(software):
    return json.loads((FOLDER / f"{software}.json").read_text(encoding="utf-8"))


def stan_columns(run):
    """The columns of a stored CmdStan run without warm-up rows, each of shape (chain, draw)."""
    chains = []
    for path in sorted((DATA / run).glob("output_*.csv")):
        lines = path.read_text(encoding="utf-8").splitlines()
        names, *rows = csv.reader(line for line in lines if not line.startswith("#"))
        chains.append(np.array(rows, dtype=float))
    return dict(zip(names, np.moveaxis(np.array(chains), -1, 0), strict=True))


def damaged_runs():
    """The healthy CmdStan run, with one fault planted in its fourth chain."""
    healthy = stan_columns("stan_healthy")
    runs = {
        fault: {name: x.copy() for name, x in healthy.items()}
        for fault in ["NaN", "frozen", "duplicated", "low E-BFMI"]
    }
    runs["NaN"]["mu"][3, 400] = np.nan
    runs["frozen"]["mu"][3] = healthy["mu"][3, 0]
    for x in runs["duplicated"].values():
        x[3] = x[0]
    energy = healthy["energy__"]
    runs["low E-BFMI"]["energy__"][3] = energy.mean() + energy.std() * ar1(1, (1, 800), 0.95)[0]
    return runs
