import io

import docx
import pytest

from chainqual.plan.style import HouseStyle
from chainqual.writers.document import render

from .specimen import docx_of, specimen


@pytest.fixture(scope="module")
def word(plain):
    return docx.Document(io.BytesIO(docx_of(plain)))


def styled(word, style):
    return [paragraph.text for paragraph in word.paragraphs if paragraph.style.name == style]


def test_headings_and_captions_have_words_own_styles(word):
    assert styled(word, "Title") == ["Specimen appendix"]
    assert styled(word, "Heading 1") == ["1  Methods", "Listing"]
    assert styled(word, "Heading 2") == ["1.1  hazard_ratio"]
    assert styled(word, "Caption")[:2] == [
        "Table 16.1.9-1. Results by quantity",
        "Figure 16.1.9-1. Traces of hazard_ratio. A line for each chain.",
    ]


def test_it_holds_the_same_words_as_the_html(word, plain):
    assert "".join("".join(word.element.xpath("//w:t/text()")).split()) == plain.text.replace(
        " ", ""
    )


def test_header_rows_repeat_and_no_others(word):
    results = word.tables[2]._tbl
    assert [bool(row.xpath("w:trPr/w:tblHeader")) for row in results.tr_lst] == [True] * 2 + [
        False
    ] * 4


def test_every_style_link_and_list_leads_somewhere(word):
    body = word.element
    used = set(body.xpath("//w:pStyle/@w:val | //w:rStyle/@w:val | //w:tblStyle/@w:val"))
    assert used <= {style.style_id for style in word.styles}
    fields = [code.split() for code in body.xpath("//w:instrText/text()")]
    targets = {code[1] for code in fields if code[0] in ("REF", "PAGEREF")}
    assert targets | set(body.xpath("//@w:anchor")) <= set(body.xpath("//w:bookmarkStart/@w:name"))
    assert [code[1] for code in fields if code[0] == "SEQ"] == ["Table", "Figure", "Table"]
    defined = word.part.numbering_part.element.xpath("w:num/@w:numId")
    assert sorted(set(body.xpath("//w:numId/@w:val"))) == defined == ["1", "2", "3", "4"]


def test_page_header_and_page_numbers(word):
    (section,) = word.sections
    assert (section.page_width.inches, section.page_height.inches) == (8.5, 11)
    assert section.header.paragraphs[0].text == "MP-001\tAppendix 16.1.9: Specimen appendix"
    assert section.footer.paragraphs[0].text.split()[:3] == ["Example", "Sponsor", "DRAFT"]
    assert section.footer.part.element.xpath("//w:fldSimple/@w:instr") == ["PAGE", "NUMPAGES"]


def test_pictures_have_their_size_and_alternative_text(word):
    assert word.element.xpath("//wp:docPr/@descr")[::3] == ["R-hat", "hazard_ratio"]
    figure = word.inline_shapes[3]
    assert (round(figure.width.mm), round(figure.height.mm)) == (170, 60)


def test_no_author_is_invented(word):
    assert (word.core_properties.author, word.core_properties.comments) == ("", "")


def test_users_text_stays_text():
    text = '</w:t>&amp;"{{ 7*7 }}" $x$ \x07'
    word = docx.Document(io.BytesIO(docx_of(specimen(text, rows=1, protocol=text))))
    shown = text.replace("\x07", r"\x07")
    assert styled(word, "Heading 2") == [f"1.1  {shown}"]
    assert word.sections[0].header.paragraphs[0].text.startswith(shown)
    assert word.element.xpath("//wp:docPr/@descr")[-1] == shown


@pytest.mark.parametrize("kept", [True, False])
def test_a_table_may_stay_with_what_follows(tmp_path, kept):
    table = f'<table class="{"keep" * kept}"><tbody><tr><td>cell</td></tr></tbody></table>'
    (tmp_path / "a.html").write_text(f"{table}<p>next</p>")
    files = render(tmp_path / "a.html", {}, title="A", protocol="P", style=HouseStyle()).files(
        "a", ["docx", "rtf"]
    )
    word = docx.Document(io.BytesIO(files["a.docx"]))
    cell, gap = word.tables[0].cell(0, 0).paragraphs[0], word.paragraphs[-2]
    assert [bool(each.paragraph_format.keep_with_next) for each in (cell, gap)] == [kept, kept]
    assert files["a.rtf"].partition(b"\\trowd")[2].count(b"\\keepn") == 2 * kept
