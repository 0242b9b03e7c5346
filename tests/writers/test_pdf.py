import hashlib
import io
import os
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path

import pikepdf
import pytest

from chainqual.plan.style import HouseStyle
from chainqual.writers import fonts
from chainqual.writers.drawing import Plot
from validation.pdf_pages import read_pages, squeezed
from validation.pdf_profile import violations

from .specimen import docx_of, pdf_of, specimen
from .specimen_font import square_font

LONG_NAME = "Very_long_name_" * 5 + "WWWWW"
EXTREME = {"chains": 16, "paper": "a4", "protocol": LONG_NAME, "sponsor": "Sponsor " * 20}


def test_the_specimen_meets_the_profile(plain_pdf):
    assert violations(plain_pdf) == []


def test_long_names_wrap_and_can_be_found():
    content = pdf_of(specimen(LONG_NAME, rows=2, **EXTREME))
    assert violations(content) == []
    # The header, the subtitle, the panel, two facts and a row of the table.
    assert read_pages(content)[0].text.count(LONG_NAME) == 6


def test_every_page_has_its_running_lines_and_a_table_its_header(plain_pdf):
    pages = read_pages(plain_pdf)
    for part in ("MP-001", "Appendix 16.1.9: Specimen appendix", "Example Sponsor", "DRAFT"):
        assert all(squeezed(part) in page.text for page in pages)
    listing = [page for page in pages if "theta[" in page.text]
    assert len(listing) == 2
    assert all("ParameterPositionRemark" in page.text for page in listing)


def test_contents_give_the_page_on_which_a_section_stands(plain_pdf):
    pages = read_pages(plain_pdf)
    (actual,) = (page.number for page in pages if "Thestatistic" in page.text)
    assert f"1Methods{actual}1.1" in pages[1].text.replace("..", "").replace("s.", "s")


def test_page_numbers_of_the_contents_stand_at_the_right_margin(plain_pdf):
    ends = [run.box.right for run in read_pages(plain_pdf)[1].runs if run.text.isdigit()]
    assert ends == pytest.approx([(25.5 + 170) * 72 / 25.4] * 6, abs=0.5)


def test_bookmarks_nest_tables_and_figures_under_their_section(plain_pdf):
    def tree(items):
        return {item.title: tree(item.children) for item in items}

    with pikepdf.open(io.BytesIO(plain_pdf)) as pdf:
        assert tree(pdf.open_outline().root) == {
            "Specimen appendix": {"Table 16.1.9-1 Results by quantity": {}},
            "Contents": {},
            "1 Methods": {"1.1 hazard_ratio": {"Figure 16.1.9-1 Traces of hazard_ratio": {}}},
            "Listing": {"Table 16.1.9-2 A table that runs over a page": {}},
        }


def test_each_bookmark_leads_to_its_own_heading_or_caption(plain_pdf):
    def flat(items):
        return [each for item in items for each in (item, *flat(item.children))]

    pages = read_pages(plain_pdf)
    with pikepdf.open(io.BytesIO(plain_pdf)) as pdf:
        places = []
        for item in flat(pdf.open_outline().root):
            sheet, _, _, top, _ = item.destination
            page = pages[pikepdf.Page(sheet).index]
            below = [run for run in page.runs if run.box.top <= top]
            if not item.title.startswith("Figure"):  # whose caption follows the picture
                below = [run for run in below if run.box.top > top - 15]
            assert item.title.split()[-1] in squeezed("".join(run.text for run in below))
            places.append((page.number, -top))
    assert places == sorted(set(places))


def test_numbers_align_on_the_decimal_point(plain_pdf):
    boxes = {run.text: run.box for run in read_pages(plain_pdf)[0].runs}
    digit, point = 9.5 * 0.5, 9.5 * 0.25
    units = boxes["1,204"].right
    assert boxes["0.213"].right - 3 * digit - point == pytest.approx(units, abs=0.3)
    assert boxes["−14.2"].right - digit - point == pytest.approx(units, abs=0.3)


FOOT_OF_PAGE = """
{% for lines in range(first, last) %}
<p class="new-page">{% for line in range(lines) %}x<br>{% endfor %}</p>
<h1>Heading</h1><h2>Subheading</h2>
<table><caption>Caption</caption><thead><tr><th>Head</th></tr></thead>
<tbody>{% for row in range(rows) %}<tr><td>Row</td></tr>{% endfor %}</tbody></table>
{% endfor %}{{ ui.contents() }}
"""


@pytest.mark.parametrize("rows", [3, 10])
def test_headings_and_captions_move_with_their_table(document_of, rows):
    content = pdf_of(document_of(FOOT_OF_PAGE, first=33, last=42, rows=rows))
    assert violations(content) == []
    with_heading = [page.text for page in read_pages(content) if "Contents" not in page.text]
    assert all("HeadRowRow" in text for text in with_heading if "Heading" in text)
    assert "".join(with_heading).count("Row") == 9 * rows


def test_the_footer_says_that_a_table_goes_on(document_of):
    rows = "<tr><td>Row</td></tr>" * 100
    table = f"<table><caption>Long</caption><tbody>{rows}</tbody></table>"
    pages = read_pages(pdf_of(document_of(f"{table}{'<p>After</p>' * 30}")))
    assert [("Row" in page.text, "overleaf" in page.text) for page in pages] == [
        (True, True),
        (True, True),
        (True, False),
        (False, False),
    ]


def test_a_letter_first_met_under_an_accent_is_still_found(document_of):
    (page,) = read_pages(pdf_of(document_of("<p>Q\u0302 and Q and office</p>")))
    assert page.text.startswith("Q\u0302andQandoffice")


def test_pages_are_counted_without_drawing_a_plot(document_of, plain, plain_pdf):
    assert plain.page_count() == len(read_pages(plain_pdf))
    source = "{% call ui.figure('f', plot, 'alt') %}Caption{% endcall %}<p>x</p>"
    never = pytest.fail
    counts = [document_of(source, plot=Plot(never, height=h)).page_count() for h in (100, 225)]
    assert counts == [1, 2]


def test_joined_letters_can_be_found(document_of):
    (page,) = read_pages(pdf_of(document_of("<p>بيت</p>")))
    assert sorted(unicodedata.normalize("NFKC", page.text[:3])) == sorted("بيت")


BUILD = """
import hashlib
from tests.writers.specimen import specimen
document = specimen("Ωμέγα é", rows=1)
print(*(hashlib.sha256(content).hexdigest() for content in document.files("a").values()))
"""
OTHER_FONTS = """<fontconfig><dir>{}</dir><cachedir>{}</cachedir>
<match target="pattern"><edit name="family" mode="assign_replace" binding="strong">
<string>DejaVu Sans</string></edit></match></fontconfig>"""


def test_the_surroundings_change_no_byte(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1800000000")
    here = specimen("Ωμέγα é", rows=1)
    (tmp_path / "matplotlibrc").write_text(
        "font.size: 20\nlines.linewidth: 5\ntext.usetex: True\nfigure.autolayout: True\n"
        "axes.formatter.use_locale: True\nmathtext.fontset: cm\ntext.antialiased: False\n"
    )
    (tmp_path / "fonts.conf").write_text(OTHER_FONTS.format(fonts.BUNDLED, tmp_path))
    (tmp_path / "é 試").mkdir()
    elsewhere = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[2]), *sys.path]),
        "FC_DEBUG": "1",
        "TMPDIR": str(tmp_path / "é 試"),
        "FONTCONFIG_FILE": str(tmp_path / "fonts.conf"),
        "PYTHONHASHSEED": "7",
        "TZ": "Asia/Tokyo",
        "LC_ALL": "C",
        "LANGUAGE": "tr",
        "PANGO_LANGUAGE": "tr",
        "USER": "someone",
        "OMP_NUM_THREADS": "1",
    }
    command = [sys.executable, "-X", "utf8", "-c", BUILD]
    there = subprocess.run(command, cwd=tmp_path, env=elsewhere, capture_output=True, text=True)
    hashes = [hashlib.sha256(content).hexdigest() for content in (pdf_of(here), docx_of(here))]
    assert (there.stdout.split(), there.stderr) == (hashes, "")
    assert list((tmp_path / "é 試").iterdir()) == []


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("verapdf"), reason="veraPDF is not installed")
def test_verapdf_passes_the_extremes(tmp_path, document_of):
    square_font().save(tmp_path / "squares.ttf")
    documents = [
        specimen(LONG_NAME, **EXTREME),
        specimen("Ωμέγα Привет مرحبا Q\u0302 \x1b"),
        document_of("<p>試験</p>", style=HouseStyle(fonts=(tmp_path / "squares.ttf",))),
    ]
    for position, document in enumerate(documents):
        (tmp_path / f"{position}.pdf").write_bytes(pdf_of(document))
    command = ["verapdf", "--flavour", "2u", "--format", "text", *tmp_path.glob("*.pdf")]
    report = subprocess.run(command, capture_output=True, text=True).stdout
    assert [line.split()[0] for line in report.splitlines()] == ["PASS"] * 3
