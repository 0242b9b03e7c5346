"""Time `read_draws` against R's `readRDS`, on saved fits.

    python benchmarks/against_readrds.py FILE ... [--rscript PATH]

"Once" is the wall time of a whole process that reads the file, the median of five. "Again" is the
median of five further reads within one process. R needs the packages that made the fits.
"""

import argparse
import sys
from pathlib import Path
from statistics import median

from timing import compile_chainqual, duration, execute, print_table, wall_time

RUNS = 5
OURS = """\
import sys, time, chainqual
for _ in range(int(sys.argv[2])):
    start = time.perf_counter()
    chainqual.read_draws(sys.argv[1])
    print(time.perf_counter() - start)"""
OF_R = (
    "given <- commandArgs(TRUE); for (i in seq_len(given[2])) "
    "{ start <- Sys.time(); readRDS(given[1]); cat(unclass(Sys.time()) - unclass(start), '') }"
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--rscript", type=Path, default="Rscript")
    arguments = parser.parse_args()
    compile_chainqual()
    lines = []
    for file in arguments.files:
        commands = [sys.executable, "-c", OURS, file], [arguments.rscript, "-e", OF_R, file]
        once = [median(wall_time([*each, 1]) for _ in range(RUNS)) for each in commands]
        again = [median(map(float, execute([*each, RUNS + 1]).split()[1:])) for each in commands]
        cells = [f"{duration(a)}, {duration(b)}: {a / b:.1f}" for a, b in (once, again)]
        lines.append((file.name, f"{file.stat().st_size / 1e6:.1f} MB", *cells))
    print_table(("File", "Size", "Once: chainqual, R, ratio", "Again"), lines)


if __name__ == "__main__":
    main()
