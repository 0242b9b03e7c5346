"""Small fits on disk, for the cases on batches."""

import csv

from . import studies

PLAN = studies.HEAD + studies.estimand("mu", 'success = { when = "> -1", probability = 0.7 }')


def write_fit(path, seed=1, shift=0.0, draws=250):
    """A table of four chains of mu and tau. `shift` moves the last chain of tau."""
    mu, tau = studies.healthy(seed, draws=draws), studies.healthy(seed + 1_000, draws=draws)
    tau[-1] += shift
    rows = (
        f"{chain + 1},{mu[chain, draw]:.6f},{tau[chain, draw]:.6f}\n"
        for chain in range(4)
        for draw in range(draws)
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(["chain,mu,tau\n", *rows]).encode())
    return path


def read_rows(folder):
    with (folder / "batch-results.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
