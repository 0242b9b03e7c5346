"""Do the first draws of a chain lie far from its later ones?"""

from collections.abc import Iterable, Mapping, Sequence

from chainqual.criteria.base.checks import Fault, VariableCheck, span
from chainqual.criteria.base.criterion import Run
from chainqual.diagnostics.blind_spots import warmup
from chainqual.findings import Finding
from chainqual.formatting import count, listing, round_up

_TRANSIENT = 4  # its length, over that of the part that is far enough out to be seen


class LeftoverWarmup(VariableCheck):
    name, label, position, fewest_draws = "leftover_warmup", "Leftover warm-up", 80, 20
    is_assumed = True
    when_met = "No chain was found to start unusually far from its later draws."
    headline = "Warm-up appears to have been left in."
    meaning = "A chain starts far from where the later draws lie."
    examine_block = staticmethod(warmup.examine)

    def describe(self, faults: Mapping[int, Fault], chains: int) -> str:
        subject = f"Chains {listing(faults)} start"
        if len(faults) == 1:
            subject = f"Chain {min(faults)} starts"
        lengths = {fault["last"] for fault in faults.values()}
        extent = f"{'at most ' if len(lengths) > 1 else ''}{span(1, max(lengths))}"
        return (
            f"{subject} far from where the later draws lie ({extent}). "
            "The warm-up seems not to have been removed in full."
        )

    def advice(self, failed: Sequence[Finding], run: Run) -> Iterable[str]:
        draws, seen = run.draws.chains[0].draws, max(mark.last for mark in failed[0].stretches)
        more = min(round_up(max(_TRANSIENT * seen, draws / 10)), draws // 2)
        how = f"with --warmup {more + (run.draws.warmup_option or 0)}"
        if run.draws.marks_warmup:
            how = "by a rerun with a warm-up that is longer by that much"
        yield f"Drop more warm-up: {count(more, 'more draw')} from each chain, {how}."


CRITERIA = [LeftoverWarmup()]
