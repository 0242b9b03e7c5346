"""Print the seconds of one summary of VARIABLES variables, and its peak bytes beyond the input."""

import sys
import time
from pathlib import Path

import numpy as np

import chainqual as cq


def peak_bytes():
    # Not getrusage, whose peak starts at that of the parent process.
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024


def main(variables):
    x = np.random.default_rng(1).standard_normal((4, 1000, int(variables)))
    cq.summary(x[..., :2])  # so that no import is measured
    before, start = peak_bytes(), time.perf_counter()
    cq.summary(x)
    print(time.perf_counter() - start, peak_bytes() - before)


if __name__ == "__main__":
    main(*sys.argv[1:])
