"""Sampler settings, as a plan fixes them or a run record declares them."""

import math
from typing import Annotated, Self

from pydantic import Field, PlainValidator, model_validator

from chainqual.schema import ONE_OR_MORE, Positive, Table, Text, Whole

# The settings that have a key of their own, in the order that documents list them.
SETTING_LABELS = {
    "software": "Software",
    "version": "Software version",
    "algorithm": "Algorithm",
    "chains": "Chains",
    "warmup": "Warm-up iterations per chain",
    "iterations": "Iterations per chain after warm-up",
    "thin": "Thinning interval",
    "draws": "Draws kept, all chains",
    "seeds": "Seeds",
    "initial_values": "Initial values",
}
STAN_LABELS = {
    "adapt_delta": "Target acceptance rate",
    "adapt_engaged": "Adaptation",
    "init": "Initial values",
    "max_depth": "Maximum tree depth",
    "stepsize": "Initial step size",
    "stepsize_jitter": "Step size jitter",
    "metric": "Mass matrix",
}


def setting_label(name: str) -> str:
    return (
        f"{STAN_LABELS[name]} ({name})" if name in STAN_LABELS else SETTING_LABELS.get(name, name)
    )


def _option(value: object) -> float | str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    raise ValueError("should be a number, text, true or false.")


class Sampling(Table):
    software: Text | None = None
    version: Text | None = None
    algorithm: Text | None = None
    chains: Positive | None = None
    warmup: Whole | None = None  # iterations per chain
    iterations: Positive | None = None  # per chain after warm-up, before thinning
    thin: Positive | None = None
    draws: Positive | None = None  # kept, all chains together
    seeds: Annotated[tuple[Annotated[int, Field(strict=True)], ...], ONE_OR_MORE] = ()
    initial_values: Text | None = None
    settings: dict[str, Annotated[float | str, PlainValidator(_option)]] = Field(
        default_factory=dict
    )

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        if self.chains and len(self.seeds) not in (0, 1, self.chains):
            raise ValueError(
                f"there are {len(self.seeds)} seeds for {self.chains} chains. "
                "Give one seed, or one for each chain."
            )
        if self.iterations and self.thin and self.thin > self.iterations:
            raise ValueError('"thin" is more than "iterations". Correct one of them.')
        if self.draws and self.chains and self.iterations:
            kept = [self.chains * n for n in kept_per_chain(self.iterations, self.thin or 1)]
            if self.draws not in kept:
                raise ValueError(
                    f"{self.chains} chains × {self.iterations:,} iterations / {self.thin or 1} "
                    f'keep {kept[0]:,} draws, but "draws" is {self.draws:,}. Correct one of them.'
                )
        if clash := sorted(self.settings.keys() & SETTING_LABELS.keys()):
            raise ValueError(f'"{clash[0]}" belongs in [sampling], not in its settings.')
        return self

    @property
    def implied_chains(self) -> int | None:
        """As stated, or as the seeds or the draws kept show."""
        if self.chains or len(self.seeds) > 1:
            return self.chains or len(self.seeds)
        per_chain = self.draws_per_chain
        return round(self.draws / per_chain) or None if self.draws and per_chain else None

    @property
    def draws_per_chain(self) -> int | None:
        if self.draws and self.chains:
            return self.draws // self.chains
        return kept_per_chain(self.iterations, self.thin or 1)[0] if self.iterations else None


def kept_per_chain(iterations: int, thin: int) -> tuple[int, int]:
    """Rounded up and down: a sampler may keep the first iteration of each interval, or the last."""
    return -(-iterations // thin), iterations // thin
