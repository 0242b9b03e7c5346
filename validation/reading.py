"""Holding the draws that are read, and the account of their run, to what was written."""

from contextlib import contextmanager

import numpy as np

import chainqual as cq

from .evidence import Source
from .sampler_files import NAMES, placed, stacked

X = placed()
STATISTICS = ("divergent", "energy", "tree_depth", "max_depth_hit", "step_size", "acceptance")
SETTINGS = ("software", "version", "model", "algorithm", "warmup", "iterations", "thin")
# What is expected unless a case says otherwise: that the input states nothing.
NOTHING = dict.fromkeys((*STATISTICS, *SETTINGS)) | {
    **dict.fromkeys(("hamiltonian", "pure_hmc", "marks_warmup"), False),
    **dict.fromkeys(("missing", "fixed", "data_files"), ()),
    **dict.fromkeys(("format", "files"), ...),
    "options": {},
}


def facts(draws):
    return {
        **{name: getattr(draws.sampler, name) for name in STATISTICS},
        **{name: getattr(draws.settings, name) for name in (*SETTINGS, "options", "data_files")},
        **{name: getattr(draws, name) for name in ("format", "fixed", "pure_hmc", "marks_warmup")},
        "hamiltonian": bool(draws.signs_of_hmc),
        "missing": draws.missing_chains,
        "labels": [chain.label for chain in draws.chains],
        "files": [chain.file for chain in draws.chains],
        "seeds": [(chain.seed, chain.stream) for chain in draws.chains],
        "rows": [(c.rows_read, c.warmup_dropped, c.draws) for c in draws.chains],
    }


class Reader:
    def __init__(self, each, usual):
        self.each, self.usual, self.number = each, usual, 0

    def gives(self, source, x=X, names=NAMES, *, using=None, dropped=0, noted=None, **stated):
        """`x` is (chain, draw, variable), `using` the options, and `noted` words of the notes."""
        draws, x = cq.read_draws(source, **using or {}), np.asarray(x, float)
        self.number += 1
        what, (chains, length, _) = f"Input {self.number}", x.shape
        self.each.equal(f"{what}: names", draws.names, list(names))
        same = np.array_equal(stacked(draws), x, equal_nan=True)
        self.each.equal(f"{what}: has the draws", same, True)
        usual = NOTHING | {
            "labels": [str(chain + 1) for chain in range(chains)],
            "seeds": [(None, None)] * chains,
            "rows": [(dropped + length, dropped, length)] * chains,
        }
        self.each.equal(what, facts(draws), usual | self.usual | stated)
        if noted:
            self.each.contains(f"{what}: notes", " ".join(draws.notes), noted)
        elif noted is not None:
            self.each.equal(f"{what}: notes", draws.notes, [])
        return draws

    def refuses(self, source, *words, **options):
        """Returns the message."""
        with self.each.refused(cq.DrawsError, *words):
            cq.read_draws(source, **options)
        return self.each.refusal


@contextmanager
def reading(record, what, **usual):
    """One check of many inputs. `usual` are the facts that they share."""
    with record.each(what, source=Source.INPUT) as each:
        yield Reader(each, usual)
