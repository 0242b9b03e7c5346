"""The sampler's settings as planned and as run."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from chainqual.draws import Draws
from chainqual.formatting import exact, suggestion
from chainqual.plan import Plan, RunRecord
from chainqual.sampling import SETTING_LABELS, Sampling, kept_per_chain, setting_label

Scalar = float | str
Value = Scalar | tuple[Scalar | None, ...]  # a tuple has a value for each chain

_BUILT_ON_STAN = {"brms", "rstanarm", "rbest", "oncobayes2", "multinma"}


class Origin(StrEnum):
    FILES = "read from the files"
    DECLARED = "declared"
    NOT_STATED = "not stated"


class Agreement(StrEnum):
    AS_PLANNED = "as planned"
    DEVIATION = "deviation"
    UNCONFIRMED = "not confirmed"  # planned, but what was run is not stated
    UNPLANNED = "not in the plan"


@dataclass(frozen=True)
class Setting:
    name: str
    planned: Value | None
    actual: Value | None
    origin: Origin
    agreement: Agreement
    reason: str | None  # from the run record

    @property
    def label(self) -> str:
        return setting_label(self.name)

    @property
    def mention(self) -> str:
        """How a sentence names it."""
        if self.name in ("chains", "draws"):
            return f"the number of {self.name}"
        return self.name if self.label == self.name else f"the {self.label.lower()}"

    @property
    def unexplained(self) -> bool:
        return self.agreement is Agreement.DEVIATION and self.reason is None

    @property
    def needs_listing(self) -> bool:
        """A deviation, or whatever else the run record gives a reason for."""
        return self.agreement is Agreement.DEVIATION or self.reason is not None

    def shown(self, value: Value | None, separator: str = "; ") -> str:
        """The planned or the actual value as text."""
        if value is None:
            return "not stated"
        if isinstance(value, tuple):
            return separator.join(map(self.shown, value))
        return str(value) if isinstance(value, str) or self.name == "seeds" else exact(value)


def compare_settings(draws: Draws, plan: Plan, run: RunRecord) -> tuple[Setting, ...]:
    planned, declared, read = _stated(plan.sampling), _stated(run.sampling), _read(draws)
    names = list(dict.fromkeys([*SETTING_LABELS, *planned, *declared, *read]))
    _check_record(run, names, declared, read)
    actual = declared | read
    _check_length(run, draws, actual.get("thin"))
    planned |= _draws_implied(plan.sampling, planned, actual)
    origins = dict.fromkeys(declared, Origin.DECLARED) | dict.fromkeys(read, Origin.FILES)
    return tuple(
        Setting(
            name,
            planned.get(name),
            actual.get(name),
            origins.get(name, Origin.NOT_STATED),
            _agreement(name, planned, actual),
            run.deviations.get(name),
        )
        for name in names
    )


def _stated(sampling: Sampling) -> dict[str, Value]:
    return _known({name: getattr(sampling, name) for name in SETTING_LABELS} | sampling.settings)


def _read(draws: Draws) -> dict[str, Value]:
    values = {name: getattr(draws.settings, name, None) for name in SETTING_LABELS}
    values["chains"] = len(draws.chains)
    values["draws"] = sum(chain.draws for chain in draws.chains)
    values["seeds"] = tuple(chain.seed for chain in draws.chains)
    return _known(values | dict(draws.settings.options))


def _known(values: Mapping[str, Value | None]) -> dict[str, Value]:
    """Without what is unknown, and with one value where all chains share it."""
    known = {}
    for name, value in values.items():
        if isinstance(value, tuple) and len(set(value)) <= 1:
            value = value[0] if value else None
        if value is not None:
            known[name] = value
    return known


def _check_record(
    run: RunRecord, names: list[str], declared: dict[str, Value], read: dict[str, Value]
) -> None:
    for name in run.deviations:
        if name not in names:
            remedy = suggestion(name, names) or f" The settings are {', '.join(names)}."
            raise run.refusal(f'"deviations.{name}" names no setting.{remedy}')
    for name in declared:
        if name in read and not _agrees(name, declared[name], read):
            raise run.refusal(
                f'"{name}" is declared as {declared[name]}, but the draws show {read[name]}. '
                "Correct it or leave it out, and check that these are the right draws."
            )


def _check_length(run: RunRecord, draws: Draws, thin: Value | None) -> None:
    """Rows that the declared iterations can't explain mean leftover warm-up, or a part missing."""
    iterations, chain = run.sampling.iterations, draws.chains[0]
    if not iterations or draws.settings.iterations or len(draws.groups) > 1:
        return
    most, least = kept_per_chain(iterations, thin) if isinstance(thin, int) else (iterations, 0)
    # A sampler may store its starting point too, and --warmup may drop more than the warm-up.
    stored = (chain.draws, chain.rows_read) if draws.warmup_option else (chain.draws,)
    if not any(least <= rows <= most + 1 for rows in stored):
        thinned = f" thinned by {thin}" if isinstance(thin, int) and thin > 1 else ""
        raise run.refusal(
            f'"iterations" is declared as {iterations:,}{thinned}, but each chain has '
            f"{chain.draws:,} draws. Correct it, or check that these are the right draws and that "
            "their warm-up is left out (--warmup)."
        )


def _draws_implied(
    sampling: Sampling, planned: dict[str, Value], actual: dict[str, Value]
) -> dict[str, Value]:
    """The number of draws can reveal a shortened run where the files state no settings.

    It is no deviation of its own if a deviation in the chains, iterations or thinning causes it.
    """
    causes = (_agreement(name, planned, actual) for name in ("chains", "iterations", "thin"))
    if sampling.draws or not sampling.iterations or Agreement.DEVIATION in causes:
        return {}
    chains, thin = actual["chains"], sampling.thin or actual.get("thin", 1)
    if not isinstance(chains, int) or not isinstance(thin, int):
        return {}
    totals = [chains * kept for kept in kept_per_chain(sampling.iterations, thin)]
    return {"draws": actual["draws"] if actual["draws"] in totals else totals[0]}


def _agreement(name: str, planned: dict[str, Value], actual: dict[str, Value]) -> Agreement:
    if name not in planned:
        return Agreement.UNPLANNED
    if name not in actual:
        return Agreement.UNCONFIRMED
    return Agreement.AS_PLANNED if _agrees(name, planned[name], actual) else Agreement.DEVIATION


def _agrees(name: str, stated: Value, actual: dict[str, Value]) -> bool:
    found = actual[name]
    if not isinstance(stated, str) or not isinstance(found, str):
        return stated == found or str(stated) == str(found)
    if name == "software":  # a plan may give the version with the name
        return _is_same_software(stated, found) or _is_release(stated, found, actual.get("version"))
    if name == "version":
        return _is_release(stated, "", found)
    return _words(stated) == _words(found)


def _is_same_software(stated: str, found: str) -> bool:
    """Files name the engine or one of its interfaces, and a plan may well name the other."""
    ours, theirs = ("".join(_words(name)) for name in (stated, found))
    if ours == "stan":
        return "stan" in theirs or theirs in _BUILT_ON_STAN
    if theirs in ("cmdstan", "rstan") and ours in _BUILT_ON_STAN:
        return True
    return ours == theirs or (theirs in ours and not re.search(r"\d\W\d|\s\d", stated))


def _is_release(stated: str, software: str, version: Value | None) -> bool:
    """Whether the text names this release: 2.39 covers 2.39.0, but 2.3 does not."""
    words, release = _words(stated), _words(f"{software} {version}")
    return len(words) > len(_words(software)) and words == release[: len(words)]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())
