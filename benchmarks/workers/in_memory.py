"""Print the seconds of each repeat of one library's R-hat or summary.

Arguments: LIBRARY TASK FILE VARIABLES REPEATS LAYOUT. FILE holds float64 (variable, chain, draw).
"""

import sys
import timeit

import numpy as np

LAYOUTS = {
    "C order": np.ascontiguousarray,
    "Fortran order": np.asfortranarray,
    "variable first": lambda x: x,
    "strided": lambda x: np.ascontiguousarray(np.repeat(x, 2, axis=1))[:, ::2],
}
TAILS = (0.05, 0.95)


def chainqual(x):
    import chainqual as cq

    return {"rhat": lambda: cq.rhat(x), "summary": lambda: cq.summary(x)}


def arviz_stats(x):
    from arviz_stats.base import array_stats

    return _arviz_tasks(array_stats, x, chain_axis=0, draw_axis=1)


def arviz(x):
    import arviz as az

    # A plain array, the faster form, is accepted for one variable only.
    return _arviz_tasks(az, x[..., 0] if x.shape[-1] == 1 else az.convert_to_dataset(x))


def _arviz_tasks(library, x, **axes):
    """The peers' summary is the diagnostics alone: R-hat, two ESS and two MCSE."""

    def summary():
        library.rhat(x, **axes)
        library.ess(x, method="bulk", **axes)
        library.ess(x, method="tail", prob=TAILS, **axes)
        library.mcse(x, method="mean", **axes)
        library.mcse(x, method="sd", **axes)

    return {"rhat": lambda: library.rhat(x, **axes), "summary": summary}


def main(library, task, path, variables, repeats, layout):
    prepare = {"chainqual": chainqual, "arviz-stats": arviz_stats, "arviz": arviz}[library]
    x = LAYOUTS[layout](np.fromfile(path).reshape(int(variables), 4, -1).transpose(1, 2, 0))
    prepare(x[:, :100, :2])[task]()  # so that no import is timed
    timer = timeit.Timer(prepare(x)[task])
    for _ in range(int(repeats)):
        calls, seconds = timer.autorange()
        print(seconds / calls)


if __name__ == "__main__":
    main(*sys.argv[1:])
