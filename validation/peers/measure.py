"""Measure another program and store its values. Run from the repository's root:

python -m validation.peers.measure arviz             in an environment with ArviZ 0.23
python -m validation.peers.measure arviz-stats       in one with arviz-stats 1.3
python -m validation.peers.measure cmdstan 2.39.0    with that CmdStan's bin folder on the PATH
"""

import csv
import json
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import numpy as np

from .. import r
from . import DATA, FOLDER, ODD, SHORT, damaged_runs, stan_columns


def arviz():
    import arviz

    return {
        "version": version("arviz"),
        "rhat, odd length": arviz.rhat(r.draws(ODD)),
        "bulk ESS, short chains": arviz.ess(r.draws(SHORT)),
    }


def arviz_stats():
    import xarray
    from arviz_stats import ess

    x = xarray.DataArray(r.draws("autocorrelated"), dims=["chain", "draw"], name="x")
    return {"version": version("arviz-stats"), "tail ESS": float(ess(x, method="tail"))}


def run_cmdstan(program, columns, *options):
    """Give `program` the columns as CmdStan files, under the comments of the healthy run."""
    lines = (DATA / "stan_healthy" / "output_1.csv").read_text(encoding="utf-8").splitlines()
    header = next(i for i, line in enumerate(lines) if not line.startswith("#"))
    adaptation = [line for line in lines[header:] if line.startswith("#")][:4]
    table = np.stack(list(columns.values()), axis=-1)
    preamble = "\n".join([*lines[:header], ",".join(columns), *adaptation])
    preamble = preamble.replace("num_samples = 800", f"num_samples = {table.shape[1]}")
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{chain}.csv") for chain in range(len(table))]
        for file, rows in zip(files, table, strict=True):
            np.savetxt(file, rows, "%.17g", ",", header=preamble, comments="")
        command = [program, *options, *files]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def stansummary(x):
    printed = run_cmdstan("stansummary", {"lp__": x, "x": x}, "--sig_figs=17")
    rows = list(csv.reader(printed.splitlines(), delimiter=" ", skipinitialspace=True))
    names = next(row for row in rows if "R_hat" in row)
    values = next(row for row in rows if row[:1] == ["x"])
    return dict(zip(names, values[1:], strict=True))


def cmdstan():
    tau = stansummary(stan_columns("stan_divergent")["tau"])
    return {
        "version": sys.argv[2],
        "rhat, odd length": float(stansummary(r.draws(ODD))["R_hat"]),
        "MCSE of the mean, tau": float(tau["MCSE"]),
        "tail ESS, tau": float(tau["ESS_tail"]),
        "diagnose": {
            fault: run_cmdstan("diagnose", columns).strip().splitlines()[-1]
            for fault, columns in damaged_runs().items()
        },
    }


if __name__ == "__main__":
    software = sys.argv[1]
    measured = {"arviz": arviz, "arviz-stats": arviz_stats, "cmdstan": cmdstan}[software]()
    text = json.dumps(measured, indent=2) + "\n"
    (FOLDER / f"{software}.json").write_text(text, encoding="utf-8", newline="\n")
