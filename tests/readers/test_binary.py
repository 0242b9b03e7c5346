import gzip
import sys

import h5netcdf
import openpyxl
import pandas as pd
import pytest

from chainqual.readers import source
from validation.sampler_files import FORMATS, wide_rows
from validation.studies import DATA as STUDIES

from .support import X, refusal

HEADER, *BODY = wide_rows(X.round(10))
FRAME = pd.DataFrame(BODY, columns=HEADER)


@pytest.fixture
def samples(tmp_path):
    FRAME.to_excel(tmp_path / "a.xlsx", index=False)
    FRAME.to_parquet(tmp_path / "a.parquet")
    made = [tmp_path / "a.xlsx", tmp_path / "a.parquet"]
    stored = [p for p in FORMATS.iterdir() if p.suffix in (".rds", ".xpt", ".dta", ".sas7bdat")]
    return [*made, *stored, STUDIES / "netcdf_numpyro_arviz1" / "weibull.nc"]


def test_cut_off_files_are_refused(tmp_path, samples):
    for path in samples:
        content = path.read_bytes()
        for end in (3, len(content) // 2, len(content) - 160, len(content) - 90):
            if path.name == "outpost_5.xpt" and end % 80 == 0 and end > len(content) // 2:
                continue  # version 5 states no count, and its rows here are half a record each
            cut = tmp_path / f"cut{path.suffix}"
            cut.write_bytes(content[:end])
            assert refusal(cut).startswith(cut.name), (path.name, end)


def test_the_limit_on_values_holds_for_every_format(samples, monkeypatch):
    monkeypatch.setattr(source, "MAX_VALUES", 71)
    for path in [*samples, FORMATS / "write_csv2.csv", STUDIES / "jags_ragged_monitor"]:
        assert "limit of 71 values" in refusal(path), path.name


def test_the_limit_on_bytes_holds_once_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "MAX_BYTES", 20_000)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"a\n" + b"1\n" * 10_000))
    pd.DataFrame({"a": [0.5] * 500}).to_excel(tmp_path / "a.xlsx")
    pd.DataFrame({"a": [0.5] * 5000}).to_parquet(tmp_path / "a.parquet", use_dictionary=False)
    for path in tmp_path.iterdir():
        assert "unpacked, the file is larger than the limit" in refusal(path)


def test_netcdf_is_sized_before_it_is_loaded(tmp_path):
    with h5netcdf.File(tmp_path / "a.nc", "w") as file:
        file.dimensions = {"chain": 4, "draw": 10**11}
        file.create_variable("a", ("chain", "draw"), "f8", chunks=(1, 1000))
    assert "limit of 1,000,000,000 values" in refusal(tmp_path / "a.nc")


def test_a_cell_far_outside_the_table(tmp_path):
    FRAME.to_excel(path := tmp_path / "a.xlsx", sheet_name="A", index=False)
    book = openpyxl.load_workbook(path)
    book["A"]["XFD1048576"] = 1
    book.save(path)
    assert "the sheet A spans too many cells" in refusal(path)


def test_parquet_without_its_extra(tmp_path, monkeypatch):
    FRAME.to_parquet(tmp_path / "a.parquet")
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    assert "pip install pyarrow" in refusal(tmp_path / "a.parquet")
