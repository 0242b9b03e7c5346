"""Reading the chosen files: each is read once, hashed, and parsed from those same bytes."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from chainqual.draws import Draws
from chainqual.errors import DrawsError
from chainqual.formatting import listing
from chainqual.inputs import InputFile, read_input
from chainqual.readers.combine import combine
from chainqual.readers.numbering import with_missing_chains
from chainqual.readers.packing import plain_path, unpacked
from chainqual.readers.selection import Selection
from chainqual.readers.source import Source
from chainqual.threads import thread_count

_THREADS_FROM_BYTES = 1_000_000  # of one file; below this they cost more than they save
_MAX_THREADS = 4


def _load(path: Path, files_in_fit: int) -> tuple[Source, InputFile]:
    source = Source(path.name, files_in_fit=files_in_fit)
    content, record = read_input(path, DrawsError, source.max_bytes)
    return replace(source, content=content), record


_load_shared = ContextVar("load_shared", default=_load)


@contextmanager
def sharing_files() -> Iterator[None]:
    """Within it, a file from which several objects are read in turn is read and parsed once."""
    token = _load_shared.set(lru_cache(maxsize=1)(_load))
    try:
        yield
    finally:
        _load_shared.reset(token)


def read_files(selection: Selection, same_data: bool, object: str | None) -> Draws:
    files = selection.files
    indexes = {path: _load(path, len(files)) for path in dict.fromkeys(selection.indexes.values())}

    def read(path: Path) -> tuple[Draws, InputFile]:
        source, record = (_load_shared.get() if object else _load)(path, len(files))
        if path in selection.indexes:
            source = replace(source, index=unpacked(indexes[selection.indexes[path]][0]))
        part = selection.format.read(replace(source, object=object))
        chains = tuple(replace(chain, file=record.name) for chain in part.chains)
        return replace(part, chains=chains), record

    if selection.format.looks_like and files[0].stat().st_size >= _THREADS_FROM_BYTES:
        with ThreadPoolExecutor(min(thread_count(), _MAX_THREADS)) as pool:
            results = list(pool.map(read, files))
    else:
        results = list(map(read, files))
    draws = combine([part for part, _ in results], same_data)
    if len(files) == len(draws.chains):
        draws = with_missing_chains(draws, [str(plain_path(path)) for path in files])
    others = listing(selection.skipped, 20)
    skipped = [f"The input folder also contained {others}, from which no draws were taken."]
    return replace(
        draws,
        object_option=object,
        chains=_labelled_apart(draws).chains,
        inputs=tuple(record for _, record in [*indexes.values(), *results]),
        notes=(*draws.notes, *(skipped if selection.skipped else ())),
    )


def _labelled_apart(draws: Draws) -> Draws:
    """Number the chains in order where their files do not tell them apart."""
    if len({chain.label for chain in draws.chains}) == len(draws.chains):
        return draws
    numbered = (replace(chain, label=str(at)) for at, chain in enumerate(draws.chains, 1))
    return replace(draws, chains=tuple(numbered))
