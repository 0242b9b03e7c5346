"""Do chains share their random numbers, without being copies?"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from chainqual.criteria.base.checks import EVIDENCE_LIMIT, evidence_of
from chainqual.criteria.base.criterion import MOST_NAMED, Run
from chainqual.criteria.base.joint_checks import JointCheck, Measured
from chainqual.diagnostics.arguments import Floats
from chainqual.diagnostics.blind_spots import coupling
from chainqual.draws import Chain
from chainqual.findings import Finding, Status
from chainqual.formatting import count, listing

_MOST_LISTED = 8


class CoupledChains(JointCheck):
    name, label, position = "coupled_chains", "Coupled chains", 71
    fewest_chains, fewest_draws = 2, 20
    mimicked_by = ("duplicate_chains", "interleaved_rows")
    when_met = "No chains were found to move in step."
    headline = "The chains share randomness, so they are not independent."
    meaning = "Chains that move in step seem to agree, and to hold more information than they do."

    def measure(self, parts: Sequence[Floats], run: Run) -> Measured:
        found = coupling.within(*parts)
        chains = listing((np.unique(found.pairs) + 1).tolist(), _MOST_LISTED)
        seen = f"The rises and falls of chains {chains} are related more than chance explains."
        return Measured(found.surprise, f"{seen} {self.meaning}", found.by_variable)

    def advice(self, failed: Sequence[Finding], run: Run) -> Iterable[str]:
        software = run.draws.settings.software, run.declared.software, run.planned.software
        if "nonmem" in next(filter(None, software), "").lower():
            # P gives each subject a stream of its own (Introduction to NONMEM 7.5.0, page 144).
            yield (
                "Rerun without the P in RANMETHOD on the $EST record, and with a large, unrelated "
                "SEED for each chain; or use METHOD=NUTS. METHOD=BAYES with RANMETHOD=P and seeds "
                "1, 2, 3, … has given coupled chains, however long the burn-in."
            )
            return
        yield (
            "Rerun with a separate stream of random numbers for each chain: let one call of the "
            "sampler run all chains, or give each a large, unrelated seed. A longer warm-up or run "
            "will not help."
        )
        yield (
            "If the chain numbers were added afterwards, check that they do not deal one chain's "
            "rows out to several."
        )


@dataclass(frozen=True)
class JoinedFits:
    """Two fits that an estimand pairs draw by draw."""

    models: tuple[str, str]
    chains: tuple[Sequence[Chain], Sequence[Chain]]
    operands: Sequence[tuple[Floats, Floats]]  # each (chain, draw, variable)

    @property
    def share_a_stream(self) -> bool:
        one, other = ({(c.seed, c.stream) for c in chains} for chains in self.chains)
        return any(None not in stream for stream in one & other)

    def tables(self) -> Iterator[tuple[Floats, ...]]:
        """The variables that can be compared, in like places, for each size of chains."""
        by_size: dict[tuple[int, ...], list[tuple[Floats, Floats]]] = {}
        for one, other in self.operands:
            ours, theirs = np.moveaxis(one, -1, 0), np.moveaxis(other, -1, 0)
            alike = len(ours) == len(theirs)
            for pair in zip(ours, theirs, strict=True) if alike else product(ours, theirs):
                if all(np.isfinite(x).all() and x.min() < x.max() for x in pair):
                    by_size.setdefault(pair[0].shape, []).append(pair)
        for pairs in by_size.values():
            yield tuple(np.dstack(side) for side in zip(*pairs, strict=True))


class CoupledFits(CoupledChains):
    """The same check between the fits that estimands join."""

    fewest_chains = 1
    when_met = "No fit was found to move in step with another that an estimand joins it to."
    headline = "Fits that an estimand joins share randomness, so their draws are not independent."
    meaning = "The spread of a difference or ratio between such fits is wrong."

    def __init__(self, joined: Sequence[JoinedFits]) -> None:
        super().__init__()
        self._joined = joined

    def examine(self, run: Run) -> Finding | None:
        if alike := [fits for fits in self._joined if fits.share_a_stream]:
            seen = f"The fits of {_pairs(alike)} were run with one seed and chain id."
            return self.on_run(Status.NOT_MET, f"{seen} {self.meaning}", len(alike), 0)
        measured = [
            (coupling.between(one, other).surprise, fits)
            for fits in self._joined
            for one, other in fits.tables()
            if one.shape[1] >= self.fewest_draws
        ]
        if not measured:
            return None
        evidence = evidence_of([surprise for surprise, _ in measured], len(measured))
        failed = [measured[place][1] for place in np.flatnonzero(evidence > EVIDENCE_LIMIT)]
        seen = f"The fits of {_pairs(failed)} rise and fall together more than chance explains."
        return self.on_evidence(float(evidence.max()), f"{seen} {self.meaning}", (), run)

    def advice(self, failed: Sequence[Finding], run: Run) -> Iterable[str]:
        yield (
            "Rerun so that no two of these fits share a seed: give each model, and each chain if "
            "it has its own, a large, unrelated one. A longer warm-up or run will not help."
        )


def _pairs(joined: Sequence[JoinedFits]) -> str:
    pairs = list(dict.fromkeys(" and ".join(fits.models) for fits in joined))
    more = f", and {count(len(pairs) - MOST_NAMED, 'more pair')}," if pairs[MOST_NAMED:] else ""
    return ", of ".join(pairs[:MOST_NAMED]) + more


CRITERIA = [CoupledChains()]
