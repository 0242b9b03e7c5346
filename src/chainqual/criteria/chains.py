"""Are all the chains there? The one that was left out may be the one that disagreed."""

from collections.abc import Iterable, Iterator, Sequence

from chainqual.criteria.base.criterion import Criterion, Run
from chainqual.findings import Finding, Note, Problem, Standing, Status
from chainqual.formatting import count, listing

_ALONE = (
    "There is only one chain, and no plan specifies that. R-hat compares its two halves, "
    "which cannot show whether another start would give another answer."
)


class Chains(Criterion):
    name, label, position, shown_blinded = "chains", "Number of chains", 52, True
    is_assumed = True

    def judge(self, run: Run) -> Iterator[Finding]:
        """Several chains, with none missing, need no finding."""
        found, missing = len(run.chains), _what_is_missing(run)
        if _is_alone(run):
            status, reason = Status.NOT_ASSESSABLE, _ALONE
        elif missing and (why := run.reasons.get("chains")):
            status, reason = Status.MET, f"{missing} The run record gives this reason: {why}"
        elif missing:
            status = Status.NOT_ASSESSABLE
            reason = f"{missing} The others can agree where the whole run does not."
        elif found == 1:
            status = Status.MET
            reason = "There is one chain, as planned. R-hat compares its two halves."
        else:
            return
        yield self.on_run(status, reason, found, run.planned.chains)

    def problems(self, failed: Sequence[Finding], run: Run) -> Iterable[Problem]:
        headline = "One chain is not enough." if _is_alone(run) else "A chain is missing."
        yield Problem(Status.NOT_ASSESSABLE, headline, failed[0].reason)

    def advice(self, failed: Sequence[Finding], run: Run) -> Iterable[str]:
        if _is_alone(run):
            chains = run.planned.chains or "at least four"
            yield f"Run {chains} chains from dispersed starting values, and give them all."
        else:
            yield (
                "Give every chain that was run. If one can't be given, say why in the run record: "
                'chains = "..." under [deviations].'
            )

    def notes(self, findings: Sequence[Finding], run: Run) -> Iterator[Note]:
        for finding in findings:
            if finding.status is Status.MET:
                yield Note("sampler", finding.reason, Standing.BESIDE_STATUS)
        # With a stream of its own, as in Stan, each chain gets other numbers from one seed.
        streams = {chain.stream for chain in run.draws.chains} - {None}
        place, seeds = "run record", run.declared.seeds
        if not seeds:
            place, seeds = "plan", run.planned.seeds
        if len(set(seeds)) < len(seeds) and len(streams) < len(run.chains):
            chains = "all" if len(set(seeds)) == 1 else "two"
            text = (
                f"The {place} gives {chains} chains the same seed, so they may not be independent."
            )
            yield Note("sampler", text, Standing.BESIDE_STATUS)


def _is_alone(run: Run) -> bool:
    return len(run.chains) == 1 and run.planned.chains != 1


def _what_is_missing(run: Run) -> str | None:
    if gaps := run.draws.missing_chains:
        return f"The chains' numbers skip {listing(gaps)}."
    for place, sampling in (("plan", run.planned), ("run record", run.declared)):
        if (expected := sampling.implied_chains or 0) > len(run.chains):
            return f"The {place} has {count(expected, 'chain')}, and the input {len(run.chains)}."
    return None


CRITERIA = [Chains()]
