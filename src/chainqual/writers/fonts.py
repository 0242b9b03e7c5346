"""The fonts of a document: matplotlib's own, then the plan's. A system font is never used."""

import atexit
import io
import re
import shutil
import tempfile
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Literal

import matplotlib
from fontTools.ttLib import TTFont

from chainqual.errors import OutputError
from chainqual.inputs import InputFile, read_input

Face = Literal["regular", "bold", "italic", "code"]

BUNDLED = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
TEXT_FILES = {  # by whether the text is bold, and whether it is italic
    (False, False): BUNDLED / "STIXGeneral.ttf",
    (True, False): BUNDLED / "STIXGeneralBol.ttf",
    (False, True): BUNDLED / "STIXGeneralItalic.ttf",
    (True, True): BUNDLED / "STIXGeneralBolIta.ttf",
}
CODE_FILE = BUNDLED / "DejaVuSansMono.ttf"
FALLBACK_FILES = {
    "DejaVu Serif": BUNDLED / "DejaVuSerif.ttf",
    "DejaVu Sans": BUNDLED / "DejaVuSans.ttf",
}

_MEASURED = {
    "regular": TEXT_FILES[False, False],
    "bold": TEXT_FILES[True, False],
    "italic": TEXT_FILES[False, True],
    "code": CODE_FILE,
}
_LARGEST_FONT = 64 * 2**20
_NO_EMBEDDING = 0x0002  # fsType, in the OpenType OS/2 table
_UNEMBEDDABLE_TABLES = ("CBDT", "COLR", "SVG ", "sbix", "fvar")
# Control characters, overrides of the writing direction, and what XML or Unicode excludes.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u200b\u2028-\u202e\u2060-\u206f"
    "\ud800-\udfff\ufeff\ufff9-\ufffb\ufffe\uffff]"
)


@dataclass(frozen=True)
class ExtraFont:
    """A font named in the plan. `file` is a private copy of the very bytes that were hashed."""

    source: InputFile
    family: str
    file: Path


def read_font(path: Path) -> ExtraFont:
    """Read a font named in the plan, and refuse one that cannot be embedded whole."""
    content, source = read_input(path, OutputError, _LARGEST_FONT)
    try:
        font = TTFont(io.BytesIO(content))
        _advances_of(font)  # so that damage shows here
        family = font["name"].getBestFamilyName()
        obstacle = _obstacle(font)
    except Exception:  # fontTools raises errors of many kinds for a damaged file
        obstacle = "this is damaged, a collection of fonts or not a font"
    if obstacle:
        raise OutputError(
            f"{path.name}: {obstacle}. In the plan's [style] fonts, name a static TrueType file "
            "(.ttf) that may be embedded."
        )
    copy = _private_folder() / source.sha256
    if not copy.exists():
        copy.write_bytes(content)
    return ExtraFont(source, family, copy)


def _obstacle(font: TTFont) -> str | None:
    if "OS/2" in font and font["OS/2"].fsType & 0x000F == _NO_EMBEDDING:
        return "the font's licence forbids embedding it"
    if font.flavor or any(table in font for table in _UNEMBEDDABLE_TABLES):
        return "a web, colour or variable font cannot be embedded whole"
    # WeasyPrint addresses a glyph by its position, but a PDF reader looks it up by this number.
    names = enumerate(font.getGlyphOrder())
    numbered = "CFF " in font and hasattr(font["CFF "].cff.topDictIndex[0], "ROS")
    if numbered and any(position and name != f"cid{position:05}" for position, name in names):
        return "this font numbers its glyphs in a way that would print the wrong ones"
    return None


@cache
def _private_folder() -> Path:
    """It lasts as long as the process, since matplotlib and the typesetter keep fonts open."""
    folder = tempfile.mkdtemp(prefix="chainqual-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _files_for(extra_fonts: Iterable[ExtraFont], bold: bool, italic: bool) -> list[Path]:
    """Where to look for a character, in order."""
    others = (*(font.file for font in extra_fonts), *FALLBACK_FILES.values())
    return [TEXT_FILES[bold, italic], *others, TEXT_FILES[False, False]]


def split_by_font(
    text: str, extra_fonts: Iterable[ExtraFont], bold: bool, italic: bool
) -> list[tuple[Path, str]]:
    """A line in pieces, each with the first font that has it."""
    require_glyphs(text, extra_fonts)
    files = _files_for(extra_fonts, bold, italic)
    chosen = [next((f for f in files if ord(each) in _advances(f)), files[0]) for each in text]
    for at in range(1, len(text) - 1):  # words in one piece keep their order from right to left
        file = chosen[at - 1]
        if text[at] == " " and file == chosen[at + 1] and ord(" ") in _advances(file):
            chosen[at] = file
    pieces = groupby(zip(chosen, text, strict=True), key=lambda pair: pair[0])
    return [(file, "".join(character for _, character in piece)) for file, piece in pieces]


def require_glyphs(text: str, extra_fonts: Iterable[ExtraFont]) -> None:
    """Raise OutputError for the first character of `text` that no font can show."""
    if missing := _lacking(text, extra_fonts):
        character = next(character for character in text if ord(character) in missing)
        name = unicodedata.name(character, "unnamed").lower()
        raise OutputError(
            f"No font has the character “{character}” (U+{ord(character):04X}, {name}). "
            "Add a font file that has it to the plan's [style] fonts."
        )


def printable(text: str) -> str:
    """`text` with each invisible control spelt out, as in Python."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def legible(text: str, extra_fonts: Iterable[ExtraFont] = ()) -> str:
    """With an escape for each character that no font has: one odd name must not stop the rest."""
    return text.translate({code: ascii(chr(code))[1:-1] for code in _lacking(text, extra_fonts)})


def _lacking(text: str, extra_fonts: Iterable[ExtraFont]) -> set[int]:
    missing = {ord(character) for character in set(text) if not character.isspace()}
    for file in _files_for(extra_fonts, bold=False, italic=False):
        missing = {code for code in missing if code not in _advances(file)}
    return missing


def text_width(text: str, size: float, face: Face = "regular") -> float:
    """The width of a line in points, without kerning. A character of another font counts an em."""
    advances = _advances(_MEASURED[face])
    return size * sum(advances.get(ord(character), 1.0) for character in text)


@cache
def _advances(file: Path) -> dict[int, float]:
    with TTFont(file) as font:
        return _advances_of(font)


def _advances_of(font: TTFont) -> dict[int, float]:
    metrics, em = font["hmtx"].metrics, font["head"].unitsPerEm
    return {code: metrics[glyph][0] / em for code, glyph in font.getBestCmap().items()}
