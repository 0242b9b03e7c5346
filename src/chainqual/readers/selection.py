"""Which files make up the fit: those given, or those in a folder that hold its draws."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import islice
from pathlib import Path

from chainqual.errors import DrawsError
from chainqual.formatting import listing
from chainqual.inputs import identity_of
from chainqual.readers import columns, recognition, series
from chainqual.readers.formats import cmdstan, coda
from chainqual.readers.formats.delimited import split_rows
from chainqual.readers.packing import plain_path
from chainqual.readers.recognition import Format, Head, read_head
from chainqual.readers.rows import HEAD_ROWS, filled, find_header, is_number
from chainqual.readers.source import MAX_FILES, Source
from chainqual.readers.table import natural_key
from chainqual.readers.unread import refuse_unread_kind

_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".txt", ".dat"}
_CODA_SUFFIXES = {".txt", ".ind", ".out", ".coda", ""}


@dataclass(frozen=True)
class Selection:
    format: Format
    files: list[Path]  # of draws, in the order of their chains
    indexes: Mapping[Path, Path] = field(default_factory=dict)  # of each CODA chain file
    skipped: Sequence[str] = ()

    @property
    def paths(self) -> list[Path]:
        return [*dict.fromkeys(self.indexes.values()), *self.files]


class _Claim(IntEnum):
    """How strongly a file in a folder claims to hold the fit. The strongest claim is read."""

    NONE = 0
    NUMBERS = 1  # a table without a chain or iteration column
    WORKSPACE = 2  # which may hold only the data
    NOT_MCMC = 3  # read only to say why it is refused
    TABLE = 4
    SAMPLER = 5


def select(paths: Sequence[Path]) -> Selection:
    if not paths:
        raise DrawsError("No draws were given. Give the sampler's files, or their folder.")
    # Path.is_dir raises if the path is too long or may not be entered; reading it says why.
    folders = list(filter(os.path.isdir, paths))
    if folders and len(paths) > 1:
        raise DrawsError(
            f"{folders[0]}: a folder holds one whole fit, so it must be given alone. "
            "Name the files of one fit, or use 'chainqual batch' for many fits."
        )
    if folders:
        return _select_in(folders[0])
    _check_count(len(paths))
    heads = [read_head(path) for path in paths]
    return _selection([*heads, *_coda_partners(heads)])


def _selection(heads: Sequence[Head], others: Sequence[str] = ()) -> Selection:
    _check_distinct([head.path for head in heads])
    for head in heads:
        refuse_unread_kind(head.path, head.content)
        if head.is_damaged:
            raise DrawsError(f"{head.path.name}: the file is cut off or damaged. Copy it again.")
        if head.is_whole and not head.text.strip():
            raise DrawsError(
                f"{head.path.name}: the file is empty. Check that the sampler or export finished."
            )
    kinds = {head.format: head.path.name for head in heads}
    if len(kinds) > 1:
        found = " but ".join(f"{name} is {kind.name}" for kind, name in islice(kinds.items(), 2))
        raise DrawsError(f"The files differ in format: {found}. Give the files of one fit only.")
    format = heads[0].format
    if format is not recognition.CODA:
        return Selection(format, [head.path for head in heads], skipped=others)
    indexes = [head.path for head in heads if coda.is_index(head.text)]
    pairs = {h.path: coda.index_of(h.path, indexes) for h in heads if h.path not in indexes}
    for index in indexes:
        if index not in pairs.values():
            raise DrawsError(
                f"{index.name}: this is a CODA index, but no chain file of its run was found. "
                "Give the index and its chain files together."
            )
    return Selection(format, list(pairs), pairs, others)


def _coda_partners(heads: Sequence[Head]) -> list[Head]:
    """The index of CODA chain files that were given alone, or the chain files of an index."""
    if any(head.format is not recognition.CODA for head in heads):
        return []
    given = [head.path for head in heads]
    indexes = [head.path for head in heads if coda.is_index(head.text)]
    folders = dict.fromkeys(path.parent for path in given)
    beside = [path for folder in folders for path in _files_in(folder) if path not in given]
    if not indexes:
        named = [path for path in beside if any(coda.belongs_to(own, path) for own in given)]
        return [head for head in map(read_head, named) if coda.is_index(head.text)]
    if indexes != given:
        return []
    named = [path for path in beside if any(coda.belongs_to(path, own) for own in given)]
    chains = list(filter(_is_coda_name, named))
    series.check_whole(chains, [p for p in beside if p not in chains and not coda.is_pooled(p)])
    return list(map(read_head, chains))


def _is_coda_name(path: Path) -> bool:
    return plain_path(path).suffix.lower() in _CODA_SUFFIXES and not coda.is_pooled(path)


def _select_in(folder: Path) -> Selection:
    paths = _files_in(folder)
    _check_count(len(paths))
    heads = [read_head(path) for path in paths]
    claims = [_claim(head) for head in heads]
    best = max(claims, default=_Claim.NONE)
    numbers = [p.name for p, claim in zip(paths, claims, strict=True) if claim is _Claim.NUMBERS]
    if best is _Claim.WORKSPACE and len(numbers) > 1 and series.is_series(numbers):
        best = _Claim.NUMBERS
    if best is _Claim.NONE and (folder / ".RData").is_file():  # as save.image() names it
        return _selection([read_head(folder / ".RData")], [path.name for path in paths])
    if best is _Claim.NONE:
        raise DrawsError(
            f"{folder}: no file of draws was found in this folder (subfolders are not searched). "
            "Give the folder that holds the sampler's output, or name the files."
        )
    chosen = [head for head, claim in zip(heads, claims, strict=True) if claim is best]
    if best is not _Claim.NOT_MCMC:
        _check_one_fit(folder, chosen)
    # A damaged chain file may look like nothing at all, and must not be passed over.
    patterns = {series.pattern(head.path) for head in chosen}
    kept = {path for path in paths if series.pattern(path) in patterns and not coda.is_pooled(path)}
    others = [path for path in paths if path not in kept and not coda.is_pooled(path)]
    series.check_whole([path for path in paths if path in kept], others)
    return _selection(
        [head for head in heads if head.path in kept],
        [path.name for path in paths if path not in kept],
    )


def may_hold_draws(path: Path) -> bool:
    """Not code, a log or a table of summaries. A damaged fit counts, so that it is refused."""
    head = read_head(path)
    is_empty_table = head.suffix == ".csv" and not head.text.strip()
    return _claim(head) > _Claim.NONE or head.is_damaged or is_empty_table


def entries_of(folder: Path) -> list[Path]:
    """Its files and folders, but for hidden ones and Office's lock files, in natural order."""
    try:
        paths = [path for path in folder.iterdir() if not path.name.startswith((".", "~$"))]
    except OSError as problem:
        raise DrawsError(f"{folder}: {problem.strerror}. Check its permissions.") from None
    return sorted(paths, key=lambda path: (natural_key(path.name), path.name))


def _files_in(folder: Path) -> list[Path]:
    return [path for path in entries_of(folder) if path.is_file() or not path.exists()]


def _claim(head: Head) -> _Claim:
    format = head.format
    if format is recognition.TEXT:
        return _table_claim(head) if head.suffix in _TABLE_SUFFIXES else _Claim.NONE
    if format is recognition.STAN and not cmdstan.is_chain(head.text):
        return _Claim.NOT_MCMC
    if format is recognition.CODA and not _is_coda_name(head.path):
        return _Claim.NONE
    # NONMEM's .grd, .iph and .vpd files have an ITERATION column too; FILE= may name a .txt.
    if format is recognition.NONMEM and head.suffix != ".ext":
        return _Claim.TABLE if head.suffix in _TABLE_SUFFIXES else _Claim.NONE
    # Word documents are zip files too.
    if format.suffixes and head.suffix not in format.suffixes:
        return _Claim.NONE
    if format is recognition.R and head.suffix != ".rds":
        return _Claim.WORKSPACE
    return _Claim.SAMPLER if format.from_sampler else _Claim.TABLE


def _table_claim(head: Head) -> _Claim:
    try:
        rows = list(islice(filled(split_rows(Source(""), head.text.split("\n"))), HEAD_ROWS))
    except DrawsError:
        return _Claim.NONE
    at = find_header(rows)
    if at is None or columns.is_summary(header := rows[at][1]):
        return _Claim.NONE
    body = [cells for _, cells in rows[at + 1 :]]
    if not any(map(columns.is_structural, header)):
        return _Claim.NUMBERS if body and all(map(is_number, body[0][1:])) else _Claim.NONE
    chain = next((at for at, name in enumerate(header) if columns.is_chain(name)), None)
    if chain is not None and head.is_whole and 0 < len(body) < HEAD_ROWS - at - 1:
        labels = {tuple(cells[chain : chain + 1]) for cells in body}
        return _Claim.NONE if len(labels) == len(body) else _Claim.TABLE  # a row for each chain
    return _Claim.TABLE


def _check_one_fit(folder: Path, heads: Sequence[Head]) -> None:
    kinds = {head.format for head in heads}
    names = [
        h.path.name for h in heads if h.format is not recognition.CODA or coda.is_chain(h.text)
    ]
    if len(kinds) == 1 and series.is_series(names):
        return
    # Some of Stan's interfaces give each chain's file a random name.
    if kinds == {recognition.STAN} and len({cmdstan.chain_id(h.text) for h in heads}) == len(heads):
        return
    raise DrawsError(
        f"{folder}: the folder holds more than one possible fit: {listing(names, 12)}. "
        "Name the files of one fit, or use 'chainqual batch' for many fits."
    )


def _check_count(files: int) -> None:
    if files > MAX_FILES:
        raise DrawsError(
            f"{files:,} files are more than the limit of {MAX_FILES:,} for one fit. "
            "Name the files of one fit, or use 'chainqual batch' for many fits."
        )


def _check_distinct(paths: Sequence[Path]) -> None:
    seen: dict[object, Path] = {}
    for path in paths:
        if (identity := identity_of(path)) in seen:
            raise DrawsError(
                f"{path.name}: the same file is given twice (first as {seen[identity].name}), "
                "which would count one chain as two. Give each file once."
            )
        seen[identity] = path
