"""Which kind of sampler made the draws, and what it recorded of each chain."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chainqual.diagnostics import ebfmi
from chainqual.draws import Chain, Draws
from chainqual.sampling import Sampling


def _any_of(*words: str) -> re.Pattern[str]:
    return re.compile("|".join(words), re.IGNORECASE)


_HAMILTONIAN = _any_of("nuts", "hmc", "hamilton", r"u\W*turn", "leap.?frog", r"hybrid\W+monte")
_OTHER_ALGORITHM = _any_of(
    *("gibbs", "metropolis", "hastings", "slice", r"random\W*walk", "conjugate", "langevin"),
    *(r"differential\W+evolution", r"affine\W+invariant", r"\b(mh|rwm|rwmh|mala|de-?mc)\b"),
    "^MCMC Bayesian Analysis",  # NONMEM's title for METHOD=BAYES
)
# Software whose default sampler is Hamiltonian, and software that has no divergences to report.
_HAMILTONIAN_SOFTWARE = _any_of(
    r"stan(?!d|ford|t|ce)",
    *("brms", "rbest", "oncobayes", "multinma", "rethinking", "psborrow", "torsten", "greta"),
    *("pyro", "pymc", "bambi", "nutpie", "blackjax", r"\bturing", "tensorflow", r"\btfp\b"),
    *("nuts", "hmc"),
)
_OTHER_SOFTWARE = _any_of("jags", "bugs", "gemtc", "mcmcglmm", "mcmcpack", "stata", "emcee")
_TUNING = _any_of(
    *("adapt.?delta", "target.?accept", r"max.?(tree)?.?depth", "step.?size", "leapfrog"),
    *("int_time", "^metric", "mass"),
)


@dataclass(frozen=True)
class Sampler:
    hamiltonian: bool | None  # None if nothing shows which kind it is
    signs: tuple[str, ...]  # of a Hamiltonian sampler, even if an algorithm overrules them
    other_kind: str | None = None  # what shows that it is not one
    can_be_overruled: bool = True  # by an algorithm in the run record


def identify(draws: Draws, declared: Sampling, planned: Sampling) -> Sampler:
    """Any sign makes it Hamiltonian, unless an algorithm of another kind is stated.

    So draws that were exported without the sampler's record are not excused.
    """
    stored = (draws.sampler.divergent, draws.sampler.energy, draws.sampler.tree_depth)
    if any(record is not None for record in stored):
        return Sampler(True, ("its own statistics",), can_be_overruled=False)
    files = draws.settings
    statements = [
        ("the input", files.software or "", files.algorithm or "", files.options),
        ("the run record", declared.software or "", declared.algorithm or "", declared.settings),
        ("the plan", planned.software or "", planned.algorithm or "", planned.settings),
    ]
    signs, other_software = list(draws.signs_of_hmc), None
    ran_hamiltonian_software = False
    for place, software, algorithm, settings in statements:
        if _HAMILTONIAN.search(algorithm):
            signs.append(f"the algorithm in {place} ({algorithm})")
            return Sampler(True, tuple(signs), can_be_overruled=place == "the plan")
        # An algorithm that was planned for other software says nothing of what was run.
        is_other = bool(_OTHER_SOFTWARE.search(software))
        if _OTHER_ALGORITHM.search(algorithm) and not (is_other and ran_hamiltonian_software):
            return Sampler(False, tuple(signs), f"the algorithm in {place} ({algorithm})")
        if _HAMILTONIAN_SOFTWARE.search(software):
            signs.append(f"the software in {place} ({software})")
            ran_hamiltonian_software = True
        elif is_other:
            other_software = other_software or f"the software in {place} ({software})"
        signs += [f"the setting {name} in {place}" for name in settings if _TUNING.search(name)]
    if signs:
        return Sampler(True, tuple(signs))
    if draws.format == "CODA":
        other_software = other_software or "the CODA files of JAGS or BUGS"
    return Sampler(False if other_software else None, (), other_software)


def may_be_hamiltonian(planned: Sampling) -> bool:
    no_draws = Draws((), (), "")
    return identify(no_draws, Sampling.model_construct(), planned).hamiltonian is not False


@dataclass(frozen=True)
class ChainSummary:
    """The sampler's statistics are None where they were not stored."""

    number: int
    source: Chain
    divergences: int | None
    max_treedepth_hits: int | None
    ebfmi: float | None
    step_size: float | None  # these three are means over the draws
    acceptance: float | None
    tree_depth: float | None

    @property
    def renumbered(self) -> bool:
        return self.source.label != str(self.number)


def summarise_chains(draws: Draws) -> tuple[ChainSummary, ...]:
    def by_chain(stored: NDArray[Any] | None, reduce: Any) -> list[Any]:
        if stored is None:
            return [None] * len(draws.chains)
        with np.errstate(all="ignore"):
            return list(reduce(stored, axis=1).tolist())

    sampler = draws.sampler
    columns = zip(
        draws.chains,
        by_chain(sampler.divergent, np.sum),
        by_chain(sampler.max_depth_hit, np.sum),
        by_chain(sampler.energy, lambda energy, axis: ebfmi(energy)),
        by_chain(sampler.step_size, np.mean),
        by_chain(sampler.acceptance, np.mean),
        by_chain(sampler.tree_depth, np.mean),
        strict=True,
    )
    return tuple(ChainSummary(number, *row) for number, row in enumerate(columns, 1))
