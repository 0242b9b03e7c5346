import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from jinja2 import UndefinedError
from markupsafe import Markup

from chainqual.errors import OutputError
from chainqual.writers.fonts import printable
from chainqual.writers.page import TEXT_WIDTH

TABLE = "<table id='{}'><caption>Results</caption><tbody><tr><td>1</td></tr></tbody></table>"
REUSED_FIXTURE = settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=20
)


def test_sections_tables_and_references_are_numbered(document_of):
    source = (
        "<p>{{ ref('b') }}, {{ ref('second') }}, {{ ref('last') }}, <a href='#b'>here</a></p>"
        f"<h1>A</h1><h2>A1</h2>{TABLE.format('first')}<h1>B</h1><h2 id='b'>B1</h2><h3>Aside</h3>"
        f"{TABLE.format('second')}<h1 id='last' class='unnumbered'>End</h1>"
    )
    assert document_of(source, number="16.1.9").text == (
        "Section 2.1, Table 16.1.9-2, “End”, here 1 A 1.1 A1 Table 16.1.9-1. Results 1 "
        "2 B 2.1 B1 Aside Table 16.1.9-2. Results 1 End"
    )


def test_contents_list_sections_then_tables_then_figures(plain):
    assert (
        "Contents 1 Methods 1.1 hazard_ratio Listing Tables Table 16.1.9-1 Results by quantity "
        "Table 16.1.9-2 A table that runs over a page Figures Figure 16.1.9-1 Traces of "
        "hazard_ratio 1 Methods"
    ) in plain.text


def test_a_power_stays_a_power_in_the_contents(document_of):
    assert (
        "1 To 10^12 draws"
        in document_of("{{ ui.contents() }}<h1>To 10<sup>12</sup> draws</h1>").text
    )


def test_a_cell_is_as_wide_as_its_longest_line(document_of):
    line = Markup("<strong>ab</strong> c")
    first, second = widths(document_of(ROW, cells=[Markup("ab<br>") + line, line]))
    assert first == second


def test_contents_leave_out_an_empty_list(document_of):
    assert document_of("{{ ui.contents() }}<h1>A</h1>").text == "Contents 1 A 1 A"


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        ("<div>x</div>", "cannot hold <div>"),
        ("<p><img src='file:///absent.png'></p>", "attribute src"),
        ("<p style='font-size: 5pt'>x</p>", "attribute style"),
        ("<p>x</p> loose", "loose text"),
        ("<p>{{ ref('absent') }}</p>", "leads nowhere"),
        ("<p><a href='https://example.org'>x</a></p>", "leads nowhere"),
        ("<p id='a'>{{ ref('a') }}</p>", "needs a section"),
        ("<h1 id='a'>x</h1><h1 id='a'>y</h1>", "used twice"),
        ("<table><tbody></tbody></table>", "needs a row"),
    ],
)
def test_a_faulty_template_is_refused(document_of, source, fault):
    with pytest.raises(ValueError, match=fault):
        document_of(source)


def test_an_undefined_variable_is_an_error(document_of):
    with pytest.raises(UndefinedError):
        document_of("<p>{{ absent }}</p>")


def test_numbers_get_a_minus_sign_and_words_keep_their_hyphen(document_of):
    source = "<p>{{ -1.5e-9 | number }}; {{ 8 | count('half-chain') }}; {{ ['-a'] | listing }}</p>"
    assert document_of(source).text == "−1.50e−9; 8 half-chains; -a"


def test_controls_are_spelt_out():
    assert printable("a\x00\x1b[1m\u202eb\udc80") == r"a\x00\x1b[1m\u202eb\udc80"


@REUSED_FIXTURE
@given(st.text(st.sampled_from([*"<>&\"'/{}%$\\ab;#", "\u0338", "é"]), min_size=1))
def test_users_text_stays_text(document_of, text):
    body = document_of("<p>{{ text }}</p>", text=text).body
    assert [(element.tag, element.text) for element in body] == [("p", text)]


def widths(document):
    return [float(column.get("data-width")) for column in document.body.iter("col")]


ROW = (
    "<table><tbody><tr>{% for cell in cells %}<td>{{ cell }}</td>{% endfor %}</tr></tbody></table>"
)


@REUSED_FIXTURE
@given(st.lists(st.text("iW 1.", max_size=120), min_size=1, max_size=14))
def test_columns_always_fill_the_text_width(document_of, cells):
    found = widths(document_of(ROW, cells=cells))
    assert sum(found) == pytest.approx(TEXT_WIDTH, abs=0.1)
    assert min(found) > 0


def test_a_long_name_gives_way_to_numbers(document_of):
    name, *numbers = widths(document_of(ROW, cells=["W" * 80, *["1,000,000"] * 7]))
    seven_digits_and_two_commas = 9.5 * (7 * 0.5 + 2 * 0.25)
    assert min(numbers) > seven_digits_and_two_commas + 7
    assert name > max(numbers)


def test_a_header_that_cannot_fit_is_refused(document_of):
    with pytest.raises(OutputError, match="too long for a page's header"):
        document_of("<p>x</p>", protocol="word " * 100)
