"""Does a chain repeat another, or itself?"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from chainqual.criteria.base.checks import Fault, VariableCheck, clauses, span
from chainqual.criteria.base.criterion import Run
from chainqual.diagnostics.arguments import Floats
from chainqual.diagnostics.blind_spots import duplicates
from chainqual.diagnostics.blocks import Columns
from chainqual.draws import Chain
from chainqual.errors import DrawsError
from chainqual.findings import Finding, Status, Stretch
from chainqual.formatting import count, listing
from chainqual.grouping import grouped

MOST_CHAINS = 1024  # the time grows with the number of pairs


class DuplicateChains(VariableCheck):
    name, label, position, fewest_draws = "duplicate_chains", "Duplicated chains", 70, 30
    is_assumed = voids_others = True
    mimicked_by = ("interleaved_rows",)
    when_met = "No chain was found to repeat another or itself."
    headline = "Draws are duplicated, so the chains are not independent."
    meaning = "A copy adds no information, and makes the chains seem to agree."
    remedies = ("Rerun with a distinct seed (or chain id) for each chain; repeat no draws.",)

    def examiner(self, values: Floats) -> Callable[[Floats], Columns]:
        if len(values) > MOST_CHAINS:
            raise DrawsError(
                f"The draws have {len(values):,} chains. The search for duplicated chains compares "
                f"every pair, and its limit is {MOST_CHAINS:,} chains. Set {self.key} = false in "
                "the plan's [criteria]."
            )
        return partial(duplicates.examine, alignments=duplicates.alignments(values))

    def examine(self, run: Run) -> Finding | None:
        finding = super().examine(run)
        if finding and finding.failed:
            return finding
        return self._shared_streams(run.draws.chains) or finding

    def describe(self, faults: Mapping[int, Fault], chains: int) -> str:
        return f"{clauses([_copy(chain, fault) for chain, fault in faults.items()])} {self.meaning}"

    def stretches(self, chain: int, fault: Fault) -> Iterable[Stretch]:
        """The copy, and the draws that it copies."""
        first, last, offset = fault["first"], fault["last"], fault["offset"]
        original = Stretch(fault["original"] + 1, first - offset, last - offset)
        return [Stretch(chain, first, last), original]

    def _shared_streams(self, chains: Sequence[Chain]) -> Finding | None:
        """Chains that used the same random numbers are dependent, even if their draws differ.

        A seed without a stream proves nothing: many samplers derive every chain from one seed.
        """
        users = grouped(((chain.seed, chain.stream), at) for at, chain in enumerate(chains, 1))
        shared = [numbers for key, numbers in users.items() if numbers[1:] and None not in key]
        if not shared:
            return None
        said = clauses([f"chains {listing(n)} were run with one seed and chain id" for n in shared])
        reason = f"{said} They share their random numbers, so their agreement proves nothing."
        concerned = sorted(number for numbers in shared for number in numbers)
        return replace(
            self.on_run(Status.NOT_MET, reason, len(concerned), 0),
            stretches=tuple(Stretch(number, 1, chains[number - 1].draws) for number in concerned),
        )


def _copy(chain: int, fault: Fault) -> str:
    first, last, offset = fault["first"], fault["last"], fault["offset"]
    if fault["original"] + 1 == chain:
        earlier = span(first - offset, last - offset)
        return f"chain {chain} repeats its own {earlier} in {span(first, last)}"
    text = f"chain {chain} repeats chain {fault['original'] + 1} in {span(first, last)}"
    if offset:
        text += f", {count(abs(offset), 'draw')} {'behind' if offset > 0 else 'ahead of'} it"
    return text


CRITERIA = [DuplicateChains()]
