"""The profile checker finds each fault that is planted in a sound file."""

import io

import pikepdf
import pytest
from pikepdf import Array, Dictionary, Name

from chainqual.plan.style import HouseStyle
from chainqual.writers.document import render
from validation.pdf_profile import violations

from .specimen import pdf_of

SOURCE = """{{ ui.title(title) }}<p>Text x<sup>2</sup>, {{ ref("a") }}.</p>{{ ui.contents(false) }}
<h1 id="a" class="new-page">Section</h1><p>More.</p>"""


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    template = tmp_path_factory.mktemp("profile") / "sound.html"
    template.write_text(SOURCE)
    return pdf_of(render(template, {}, title="Title", protocol="P-1", style=HouseStyle()))


def font(pdf, name="STIXGeneral-Regular"):
    fonts = pdf.pages[0].Resources.Font
    return next((key, entry) for key, entry in fonts.items() if entry.BaseFont == f"/{name}")


def paint(pdf, operators):
    pdf.pages[0].contents_add(operators.encode(), prepend=True)


def write(pdf, text, x=300, y=300, size=12, colour="0 0 0", bold=False):
    """Print glyph 1, 2, ... of a font that is mapped to the letters of `text`."""
    _, model = font(pdf, "STIXGeneral-Bold" if bold else "STIXGeneral-Regular")
    pairs = "".join(f"<{code:04x}> <{ord(letter):04x}>" for code, letter in enumerate(text, 40))
    mapping = pdf.make_stream(f"begincmap 1 beginbfchar {pairs} endbfchar endcmap".encode())
    name = f"/Planted{len(pdf.objects)}"
    pdf.pages[0].Resources.Font[name] = Dictionary({**dict(model.items()), "/ToUnicode": mapping})
    codes = "".join(f"{code:04x}" for code in range(40, 40 + len(text)))
    paint(pdf, f"q {colour} rg BT {name} {size} Tf {x} {y} Td <{codes}> Tj ET Q\n")


def descendant(pdf):
    return font(pdf)[1].DescendantFonts[0]


def add_annotation(pdf, **entries):
    pdf.pages[0].Annots.append(Dictionary(Rect=[100, 100, 110, 110], **entries))


def nest_bookmarks(pdf):
    with pdf.open_outline() as outline:
        item = outline.root[0]
        for _ in range(4):
            item.children.append(pikepdf.OutlineItem("Deeper", item.destination))
            item = item.children[0]


def fix_zoom(pdf):
    pdf.Root.Names.Dests.Names[-1].D[4] = 2


def drop_claim(pdf):
    with pdf.open_metadata(set_pikepdf_as_editor=False) as metadata:
        metadata["pdfaid:conformance"] = "B"


FAULTS = {
    "PDF/A-2u": drop_claim,
    "no language": lambda pdf: pdf.Root.__delitem__("/Lang"),
    "no title": lambda pdf: pdf.docinfo.__delitem__("/Title"),
    "open with its bookmarks": lambda pdf: pdf.Root.__delitem__("/PageMode"),
    "own layout": lambda pdf: setattr(pdf.Root, "PageLayout", Name.TwoPageLeft),
    "/JS": lambda pdf: setattr(pdf.Root, "AA", Dictionary(WC=Dictionary(JS="1"))),
    "/EF": lambda pdf: pdf.attachments.__setitem__("a", pikepdf.AttachedFileSpec(pdf, b"a")),
    "/AcroForm": lambda pdf: setattr(pdf.Root, "AcroForm", Dictionary()),
    "not a link": lambda pdf: add_annotation(pdf, Subtype=Name.Text),
    "link within it": lambda pdf: add_annotation(pdf, Subtype=Name.Link, A=Dictionary(URI="a:b")),
    "not embedded": lambda pdf: descendant(pdf).FontDescriptor.__delitem__("/FontFile2"),
    "as a subset": lambda pdf: setattr(descendant(pdf), "BaseFont", Name("/ABCDEF+STIX")),
    "not the whole": lambda pdf: (file := descendant(pdf).FontDescriptor.FontFile2).write(
        file.read_bytes()[:-4]
    ),
    "cannot be searched": lambda pdf: font(pdf)[1].ToUnicode.write(b"begincmap endcmap"),
    "no bookmarks": lambda pdf: pdf.Root.__delitem__("/Outlines"),
    "four levels": nest_bookmarks,
    "lead to one place": nest_bookmarks,
    "inherit the zoom": fix_zoom,
    "no link to the bookmark '1 Section'": lambda pdf: setattr(pdf.pages[0], "Annots", Array()),
    "Table 7. has no bookmark": lambda pdf: write(pdf, "Table 7.", size=10, bold=True),
    "caption of Table 8.": lambda pdf: write(pdf, "Table 8.", y=70, size=10, bold=True),
    "heading 'Alone' is stranded": lambda pdf: write(pdf, "Alone", y=70, size=13, bold=True),
    "neither Letter nor A4": lambda pdf: setattr(pdf.pages[0], "MediaBox", [0, 0, 612, 1008]),
    "'Left' is in the margin": lambda pdf: write(pdf, "Left", x=65),
    "a shape is in the margin": lambda pdf: paint(pdf, "300 20 5 5 re f\n"),
    "175 × 259": lambda pdf: paint(pdf, "570 300 5 5 re f\n"),
    "lacks the protocol": lambda pdf: setattr(pdf.docinfo, "Title", "Other: Title"),
    '"Page 1 of 3" is missing': lambda pdf: pdf.add_blank_page(),
    "below 9 pt": lambda pdf: write(pdf, "Small", size=8.5),
    "neither narrative nor table": lambda pdf: write(pdf, "Between", size=11),
    "not black": lambda pdf: write(pdf, "Grey", colour="0.3 0.3 0.3"),
    "not blue": lambda pdf: setattr(pdf.pages[0].Annots[0], "Rect", [0, 0, 612, 792]),
    "overlap": lambda pdf: (write(pdf, "One"), write(pdf, "Two", x=305, y=303)),
}


def saved(pdf, **options):
    content = io.BytesIO()
    pdf.save(content, **({"linearize": True, "compress_streams": False} | options))
    return content.getvalue()


def test_the_sound_file_passes_even_when_saved_again(sound, tmp_path):
    with pikepdf.open(io.BytesIO(sound)) as pdf:
        (tmp_path / "sound-1.pdf").write_bytes(saved(pdf))
    assert violations(tmp_path / "sound-1.pdf") == []


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(sound, fault):
    with pikepdf.open(io.BytesIO(sound)) as pdf:
        FAULTS[fault](pdf)
        assert fault in "\n".join(violations(saved(pdf)))


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"linearize": False}, "not linearized"),
        ({"force_version": "1.4"}, "not PDF 1.7"),
        ({"encryption": pikepdf.Encryption(owner="owner", R=4)}, "is encrypted"),
    ],
)
def test_a_file_saved_wrongly_is_found(sound, options, fault):
    with pikepdf.open(io.BytesIO(sound)) as pdf:
        assert fault in "\n".join(violations(saved(pdf, **options)))


@pytest.mark.parametrize("name", ["Report.pdf", "a_b.pdf", f"{'a' * 61}.pdf"])
def test_a_bad_file_name_is_found(sound, name):
    assert [name in fault for fault in violations(sound, name=name)] == [True]
