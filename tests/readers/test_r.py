import gzip
import struct
from contextlib import suppress
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import chainqual as cq
from chainqual.readers import packing, read_draws
from chainqual.readers.formats.r import serialisation, streams
from chainqual.readers.formats.r.fits import read_r
from chainqual.readers.source import Source

from .support import DATA, assert_reads, refusal

R_ARRAY = (np.arange(1, 49) / 8).reshape(2, 2, 12).transpose(1, 2, 0)  # as in data/write.R
FORMS = ["gzip", "version_2", "text", "hexadecimal", "native"]
NIL, LIST, REAL, STRINGS = 254, 19, 14, 16


def serialised(*integers):
    return b"X\n" + struct.pack(f">{len(integers) + 3}i", 2, 0, 0, *integers)


def unpacked(path):
    return packing.unpacked(Source("", path.read_bytes())).content


@pytest.mark.parametrize("form", FORMS)
def test_text_and_compact_vectors_in_each_form(form):
    path = DATA / f"everything_{form}.rds"
    value, _ = serialisation.parse(Source("", path.read_bytes()))
    assert value["text"].strings == ["", "", 'a b\n?\\"', "é"]
    assert value["sorted"].numbers.tolist() == [1, 2]


def test_deep_nesting_needs_no_recursion(tmp_path):
    fit = unpacked(DATA / "one_chain.rds")
    start = fit.index(b"UTF-8") + 5
    (tmp_path / "a.rds").write_bytes(
        fit[:start] + struct.pack(">3i", LIST, 2, NIL) * 5000 + fit[start:]
    )
    assert_reads(tmp_path / "a.rds", R_ARRAY[:1], ["mu", "θ"])


@pytest.mark.parametrize(
    ("item", "limit"),
    [
        ((REAL, -1, 1, 0), "1,000,000,000 values"),
        ((LIST, 2**31 - 1), "20,000,000 R objects"),
        ((STRINGS, 2**31 - 1), "20,000,000 R objects"),
        ((24, -1, 5, 0), "16,000,000,000 bytes"),
    ],
)
def test_a_declared_length_is_checked_first(tmp_path, item, limit):
    (tmp_path / "a.rds").write_bytes(serialised(*item))
    assert f"limit of {limit}" in refusal(tmp_path / "a.rds")


def labelled_number(value, symbol, label):
    """A number with one attribute, beside a function whose body is that attribute's name."""
    text = [9, 4, 0x61616161 + label]  # "aaaa", "aaab" and so on
    function = [3, *[6, NIL] * 5, NIL, *symbol(0)]
    attribute = [1026, *symbol(label), STRINGS, 2, *text, *text, NIL]
    return [*function, 13 + 512, 1, value, *attribute]


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans()), max_size=30), st.integers(1, 400))
def test_repeated_stretches_keep_their_meaning(items, chunk_bytes):
    """A name that is defined again takes a new place among the references, each time."""
    places, defined, words = {}, [], []
    for value, (label, define_again) in enumerate(items):

        def symbol(label, define_again=define_again):
            if label in places and not define_again:
                return [places[label] << 8 | 255]
            defined.append(label)
            places[label] = len(defined)
            return [1, 9, 4, 0x61616161 + label]

        words += labelled_number(value, symbol, label)
    with patch.object(streams, "_CHUNK_BYTES", 8 * chunk_bytes):
        read, _ = serialisation.parse(Source("", serialised(LIST, 2 * len(items), *words)))
    assert [
        (each.count, {name: held.strings for name, held in each.attributes.items()})
        for each in read.elements[1::2]
    ] == [
        (value, {name: [name, name]})
        for value, name in enumerate("aaa" + "abcd"[label] for label, _ in items)
    ]


def test_repeated_stretches_count_towards_the_limit():
    function = [3, *[6, NIL] * 500, NIL, NIL]
    content = serialised(LIST, 600, *function * 600)
    with pytest.raises(cq.DrawsError, match="larger than the limit of 1,000,000 bytes"):
        serialisation.parse(Source("", gzip.compress(content), files_in_fit=16_000))


SAMPLES = [unpacked(DATA / f"everything_{form}.rds") for form in ("gzip", "text")] + [
    unpacked(DATA / name) for name in ("rvars.rds", "frame.rds", "workspace.RData")
]
# Small numbers, since a compact sequence or a length within the limits is rightly honoured.
WORDS = st.integers(-2, 30) | st.integers(236, 256) | st.sampled_from([526, 531, 1026, 511])


@given(st.sampled_from(SAMPLES), st.floats(0, 1))
def test_no_cut_goes_unnoticed(content, share):
    with pytest.raises(cq.DrawsError):
        read_r(Source("a.rds", content[: int(share * (len(content) - 2))]))


@settings(max_examples=300)
@given(st.sampled_from(SAMPLES), st.floats(0, 1), st.lists(WORDS, max_size=40), st.booleans())
def test_any_change_gives_whole_draws_or_a_refusal(content, share, words, alone):
    at, change = int(share * len(content)), struct.pack(f">{len(words[:2])}i", *words[:2])
    changed = serialised(*words) if alone else content[:at] + change + content[at + len(change) :]
    with suppress(cq.DrawsError):
        draws = read_r(Source("a.rds", gzip.compress(changed), files_in_fit=1000))
        shapes = {draws[name].shape for name in draws.names}
        assert shapes == {(len(draws.chains), draws.chains[0].draws)}


def test_files_as_people_save_them(corpus):
    folder = corpus.with_name("r-saved")
    if not folder.is_dir():
        pytest.skip("no saved fits beside the checkout")
    for row in pd.read_csv(folder / "expected.csv").itertuples():
        if row.fits > 1:
            assert f"it holds {row.fits} fits" in refusal(folder / row.file)
            continue
        draws = read_draws(folder / row.file)
        (group,) = draws.groups
        assert group.values.shape == (row.chains, row.draws, row.variables), row.file
        assert np.nanmax(cq.rhat(group.values)) == pytest.approx(row.max_rhat, rel=1e-10)
        divergent = draws.sampler.divergent
        assert (
            np.isnan(row.divergences) if divergent is None else divergent.sum() == row.divergences
        )
