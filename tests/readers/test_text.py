import pytest
from hypothesis import given
from hypothesis import strategies as st

from chainqual import DrawsError
from chainqual.readers.source import Source
from chainqual.readers.text import parse_cells, plain_number

DECIMALS = st.from_regex(r"[+-]?[0-9]{1,25}(\.[0-9]{0,25})?([eE][+-]?[0-9]{1,3})?", fullmatch=True)


def parse(*cells):
    return parse_cells(Source("a.csv"), ",".join(cells), len(cells), "cell {}".format).tolist()


@given(st.lists(DECIMALS | st.floats(allow_nan=False).map(repr), min_size=1, max_size=8))
def test_numbers_are_rounded_as_python_rounds_them(cells):
    assert [x.hex() for x in parse(*cells)] == [float(cell).hex() for cell in cells]


@pytest.mark.parametrize("neighbour", ["1", "NA", "TRUE"])  # each brings another parser
@pytest.mark.parametrize(
    "cell", ["-0", " -0 ", "-0e0", "1e-0", str(2**53 + 1), str(2**80 + 2**27 + 1), "9" * 400]
)
def test_whole_numbers_keep_their_sign_and_rounding(cell, neighbour):
    assert parse(cell, neighbour)[0].hex() == parse(neighbour, cell)[1].hex() == float(cell).hex()


@given(st.text('0123456789.eE+-naifNA# \t"x_[]{}\x1e', max_size=6), st.integers(0, 2))
def test_the_fast_parser_accepts_nothing_that_the_grammar_does_not(cell, place):
    cells = ["1", "2"]
    cells.insert(place, cell)
    if plain_number(cell) is None:
        with pytest.raises(DrawsError, match=f"cell {place}"):
            parse(*cells)
    else:
        assert repr(parse(*cells)[place]) == repr(float(plain_number(cell)))


@pytest.mark.parametrize(
    "cell",
    [
        "1_0",
        "0x10",
        "1.2.3",
        "1e",
        "1 2",
        "１",
        "5%",
        "1\n2",
        "1\x1e2",
        "[1]",
        "1]",
        "null",
        '"1"',
        "\ud800",
    ],
)
def test_near_numbers_are_refused_and_not_quoted(cell):
    with pytest.raises(DrawsError, match="cell 1: the cell holds text") as raised:
        parse("7", cell)
    assert cell not in str(raised.value)
