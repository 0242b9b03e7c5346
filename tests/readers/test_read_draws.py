import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

from chainqual import DrawsError
from chainqual.readers import read_draws
from validation import sampler_files as files
from validation.sampler_files import lines, long_rows, wide_rows, write

from .support import ROWS, X, assert_reads

NAMES = ("a", "b", "c")
SHAPES = st.tuples(st.integers(1, 3), st.integers(3, 6), st.just(3))


def frame_of(x):
    header, *rows = wide_rows(x, NAMES)
    return pd.DataFrame(rows, columns=header)


def write_rds(path, x):
    """A draws_array, in R's text form."""

    def strings(*texts):
        return [16, len(texts), *(part for text in texts for part in (9, len(text), text))]

    def attribute(name, *value):
        return [1026, 1, 9, len(name), name, *value]

    values = x.transpose(2, 0, 1).ravel().tolist()
    items = [
        *("A", 2, 0, 0, 526, len(values), *values),
        *attribute("dim", 13, 3, x.shape[1], x.shape[0], x.shape[2]),
        *attribute("dimnames", 19, 3, 254, 254, *strings(*NAMES)),
        *attribute("class", *strings("draws_array", "draws")),
        254,
    ]
    write(path, lines([item] for item in items))


def exact_formats(folder, x):
    arrays = dict(zip(NAMES, x.transpose(2, 0, 1), strict=True))
    dataset = xr.Dataset({name: (("chain", "draw"), array) for name, array in arrays.items()})
    dataset.to_netcdf(folder / "a.nc", group="posterior", engine="h5netcdf")
    frame_of(x).to_parquet(folder / "a.parquet")
    write_rds(folder / "a.rds", x)
    yield from (arrays, dataset, frame_of(x))
    yield from (folder / name for name in ("a.nc", "a.parquet", "a.rds"))
    yield files.write_stan(folder / "stan", x, columns=NAMES)
    yield files.write_coda(folder / "coda", x, NAMES)
    yield files.write_nonmem(folder / "nonmem", x, names=NAMES)
    yield write(folder / "wide.csv", lines(wide_rows(x, NAMES)))
    yield write(folder / "long.tsv", lines(long_rows(x, NAMES), "\t"))


@settings(max_examples=25)
@given(npst.arrays(float, SHAPES))
def test_the_same_draws_give_the_same_numbers_through_every_format(x):
    with tempfile.TemporaryDirectory() as folder:
        for source in exact_formats(Path(folder), x):
            assert_reads(source, x, NAMES)


@settings(max_examples=15)
@given(npst.arrays(np.int32, SHAPES))
def test_and_through_the_formats_that_hold_fewer_numbers(integers):
    x = integers / 64
    with tempfile.TemporaryDirectory() as name:
        folder, frame = Path(name), frame_of(x).rename(columns={"iteration": "iter"})
        frame.to_excel(folder / "a.xlsx")
        pyreadstat.write_dta(frame, folder / "a.dta")
        for version in (5, 8):
            pyreadstat.write_xport(frame, folder / f"{version}.xpt", file_format_version=version)
        for path in folder.iterdir():
            assert_reads(path, x, NAMES)


TEXTS = [files.stan_text(ROWS), files.nonmem_text(ROWS), lines(wide_rows(X)), lines(long_rows(X))]


@settings(max_examples=200)
@given(
    st.sampled_from(TEXTS), st.floats(0, 1), st.integers(0, 30), st.text('\n,;"#x1 .-', max_size=3)
)
def test_a_spoilt_file_is_accounted_for_or_refused(tmp_path_factory, text, place, lost, added):
    at = int(place * len(text))
    path = write(tmp_path_factory.getbasetemp() / "spoilt", text[:at] + added + text[at + lost :])
    try:
        draws = read_draws(path)
    except DrawsError:
        return
    assert all(chain.rows_read == chain.warmup_dropped + chain.draws for chain in draws.chains)
    assert all(len(group.values) == len(draws.chains) for group in draws.groups)


def test_a_path_that_the_system_rejects_is_refused():
    with pytest.raises(DrawsError, match="Check the path"):
        read_draws("a" * 300)


def test_an_array_is_not_copied():
    x = np.arange(48.0).reshape(2, 4, 2, 3)
    draws = read_draws(x)
    assert np.shares_memory(draws.groups[0].values, x)
    assert read_draws(draws) is draws
