import hashlib
import io
import zipfile
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
from fontTools.ttLib import newTable
from PIL import Image

from chainqual.errors import OutputError
from chainqual.plan.style import HouseStyle
from chainqual.writers import fonts
from chainqual.writers.drawing import Plot
from chainqual.writers.fonts import read_font
from validation.pdf_pages import read_pages
from validation.pdf_profile import violations

from .specimen import docx_of, pdf_of
from .specimen_font import square_font

FIGURE = "<p>{{ text }}</p>{% call ui.figure('f', plot, 'alt') %}Caption{% endcall %}"
MISSING = r"“試” \(U\+8A66.*\[style\] fonts"


def titled(text):
    return Plot(lambda figure: figure.write(48, 8, text), height=10)


def test_a_character_without_a_font_is_named_with_the_setting(document_of):
    with pytest.raises(OutputError, match=MISSING):
        document_of("<p>a 試験</p>")
    with pytest.raises(OutputError, match=MISSING):
        document_of("<p>a</p>", style=HouseStyle(sponsor="試"))
    with pytest.raises(OutputError, match=MISSING):
        docx_of(document_of(FIGURE, text="a", plot=titled("試")))


def test_an_extra_font_serves_text_header_and_figure(document_of, tmp_path):
    file = tmp_path / "squares.ttf"
    square_font().save(file)
    original = file.read_bytes()
    style = HouseStyle(fonts=(file,))
    document = document_of(FIGURE, style=style, protocol="験", text="一", plot=titled("試"))
    file.write_bytes(b"changed after it was hashed")
    content = pdf_of(document)
    file.write_bytes(original)

    assert violations(content, fonts=[file]) == []
    (page,) = read_pages(content)
    assert {run.text for run in page.runs if run.font == "Squares"} == {"一", "試", "験"}
    assert [(font.name, font.sha256) for _, font in document.inputs] == [
        ("squares.ttf", hashlib.sha256(original).hexdigest())
    ]
    with zipfile.ZipFile(io.BytesIO(docx_of(document))) as word:
        image = Image.open(word.open("word/media/image1.png")).convert("L")
        assert b'w:eastAsia="Squares"' in word.read("word/styles.xml")
    square = 0.8 * 0.7 * (9 * 200 / 72) ** 2
    assert (np.asarray(image) < 128).sum() == pytest.approx(square, rel=0.1)


def test_words_of_another_script_stay_in_one_piece():
    pieces = fonts.split_by_font("a مرحبا بك b", [], bold=True, italic=False)
    assert [(file.stem, text) for file, text in pieces] == [
        ("STIXGeneralBol", "a "),
        ("DejaVuSans", "مرحبا بك"),
        ("STIXGeneralBol", " b"),
    ]


def web_font():
    font = square_font()
    font.flavor = "woff"
    return font


def variable_font():
    font = square_font()
    font["fvar"] = newTable("fvar")
    return font


@pytest.mark.parametrize(
    ("font", "cause"),
    [(square_font(embedding=2), "licence"), (web_font(), "web"), (variable_font(), "variable")],
)
def test_a_font_that_cannot_be_embedded_is_refused(tmp_path, font, cause):
    font.save(tmp_path / "font.ttf")
    with pytest.raises(OutputError, match=rf"font\.ttf: .*{cause}.*\[style\] fonts"):
        read_font(tmp_path / "font.ttf")


@pytest.mark.parametrize(("second", "refused"), [("cid00001", False), ("cid00002", True)])
def test_glyphs_numbered_with_gaps_are_refused(monkeypatch, tmp_path, second, refused):
    font = square_font()
    font.save(tmp_path / "font.otf")
    font["CFF "] = SimpleNamespace(cff=SimpleNamespace(topDictIndex=[SimpleNamespace(ROS=())]))
    font.setGlyphOrder([".notdef", second])
    monkeypatch.setattr(fonts, "TTFont", lambda _: font)
    with pytest.raises(OutputError, match="wrong ones") if refused else nullcontext():
        assert read_font(tmp_path / "font.otf").family == "Squares"


def test_a_missing_or_damaged_font_is_refused(tmp_path):
    with pytest.raises(OutputError, match=r"font\.ttf"):
        read_font(tmp_path / "font.ttf")
    (tmp_path / "font.ttf").write_text("not a font")
    with pytest.raises(OutputError, match="not a font"):
        read_font(tmp_path / "font.ttf")
