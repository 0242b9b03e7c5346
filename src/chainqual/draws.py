"""One fit as it was read: the draws after warm-up, and what the files say of the run."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from chainqual.inputs import InputFile


@dataclass(frozen=True, eq=False)
class VariableGroup:
    """Variables that were stored at the same iterations. Most fits have a single group."""

    names: tuple[str, ...]
    values: NDArray[np.float64]  # (chain, draw, variable), in any memory layout
    iterations: NDArray[np.float64] | None = None  # as the first chain numbers its draws

    def only(self, columns: Sequence[int]) -> VariableGroup:
        """Those variables, without a copy if they are neighbours."""
        names, first = tuple(self.names[column] for column in columns), min(columns, default=0)
        if list(columns) == list(range(first, end := first + len(columns))):
            return VariableGroup(names, self.values[..., first:end], self.iterations)
        return VariableGroup(names, self.values[..., columns], self.iterations)

    def without(self, names: Container[str]) -> VariableGroup:
        kept = [column for column, name in enumerate(self.names) if name not in names]
        return self if len(kept) == len(self.names) else self.only(kept)


@dataclass(frozen=True)
class Chain:
    """What became of one chain's rows: `rows_read` = `warmup_dropped` + `draws`."""

    label: str  # as the input names the chain; documents number chains from 1, in order
    rows_read: int
    warmup_dropped: int
    draws: int
    file: str | None = None
    seed: int | None = None
    stream: int | None = None  # CmdStan's chain id, which picks a stream of the seed

    def after(self, warmup_rows: int) -> Chain:
        """With the rows of a warm-up that was stored apart from the draws."""
        return replace(self, rows_read=self.draws + warmup_rows, warmup_dropped=warmup_rows)


@dataclass(frozen=True, eq=False)
class SamplerStatistics:
    """Hamiltonian Monte Carlo's own record, each (chain, draw); None where it was not stored."""

    divergent: NDArray[np.bool_] | None = None
    energy: NDArray[np.float64] | None = None
    tree_depth: NDArray[np.float64] | None = None
    max_depth_hit: NDArray[np.bool_] | None = None
    step_size: NDArray[np.float64] | None = None
    acceptance: NDArray[np.float64] | None = None

    def __getitem__(self, part: slice | tuple[slice, slice]) -> SamplerStatistics:
        return SamplerStatistics(**{k: v[part] for k, v in vars(self).items() if v is not None})


@dataclass(frozen=True)
class Settings:
    """How the sampler was run, as far as its files state it; None where they do not.

    A setting that differs between chains is a tuple with a value for each chain.
    """

    software: str | None = None
    version: str | None = None
    model: str | None = None
    algorithm: str | None = None
    warmup: int | tuple[int, ...] | None = None  # iterations per chain
    iterations: int | tuple[int, ...] | None = None  # per chain after warm-up, before thinning
    thin: int | tuple[int, ...] | None = None
    # The algorithm's settings, such as adapt_delta and max_depth.
    options: Mapping[str, float | str | tuple[float | str, ...]] = field(default_factory=dict)
    data_files: tuple[str, ...] = ()  # distinct base names


@dataclass(frozen=True, eq=False)
class Draws:
    """The draws of one fit. `draws[name]` is that variable as (chain, draw)."""

    groups: tuple[VariableGroup, ...]
    chains: tuple[Chain, ...]
    format: str  # as documents name it, such as "CmdStan CSV"
    sampler: SamplerStatistics = SamplerStatistics()
    settings: Settings = Settings()
    inputs: tuple[InputFile, ...] = ()
    notes: tuple[str, ...] = ()  # sentences on the files, rows and columns that were set aside
    missing_chains: tuple[int, ...] = ()  # gaps in the numbers of the chains or of their files
    # What shows that the sampler was Hamiltonian, each as a phrase such as "the column lp__".
    signs_of_hmc: tuple[str, ...] = ()
    pure_hmc: bool = False  # the input shows that each step moved all parameters together
    fixed: tuple[str, ...] = ()  # the variables that the input itself marks as not sampled
    object_option: str | None = None  # the fit that the user chose among several in one file
    warmup_option: int | None = None  # rows of each chain that the user asked to drop
    same_data: bool = False  # the user vouched that differently named data files are equal
    marks_warmup: bool = False  # the input itself says which rows, if any, are warm-up

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self._places)

    def group_of(self, name: str) -> VariableGroup:
        return self._places[name][0]

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __getitem__(self, name: str) -> NDArray[np.float64]:
        group, column = self._places[name]
        return group.values[:, :, column]

    def __repr__(self) -> str:
        return f"<Draws: {len(self.chains)} chains, {len(self.names)} variables, {self.format}>"

    @cached_property
    def _places(self) -> dict[str, tuple[VariableGroup, int]]:
        return {
            name: (group, column)
            for group in self.groups
            for column, name in enumerate(group.names)
        }
