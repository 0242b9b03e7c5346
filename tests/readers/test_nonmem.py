import re

from hypothesis import given
from hypothesis import strategies as st

from chainqual.readers.formats.nonmem import read_nonmem
from chainqual.readers.source import Source
from validation.sampler_files import nonmem_text


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=5))
def test_fortrans_exponents(values):
    cells = [[re.sub(r"E(?=.\d{3})", "", f"{value:.16E}")] for value in values]
    draws = read_nonmem(Source("1.ext", nonmem_text(cells, ["THETA1"]).encode()))
    assert draws["THETA1"].tolist() == [values]
