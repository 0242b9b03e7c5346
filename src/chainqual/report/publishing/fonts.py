"""The fonts of a document: matplotlib's own, then the plan's. A system font is never used."""

import io
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

import matplotlib
from fontTools.ttLib import TTFont

from chainqual.errors import OutputError
from chainqual.inputs import InputFile, read_input

Face = Literal["regular", "bold", "italic", "code"]

BUNDLED = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
TEXT_FILES = {
    ("normal", 400): "STIXGeneral.ttf",
    ("normal", 700): "STIXGeneralBol.ttf",
    ("italic", 400): "STIXGeneralItalic.ttf",
    ("italic", 700): "STIXGeneralBolIta.ttf",
}
CODE_FILE = "DejaVuSansMono.ttf"
FALLBACK_FILES = ("DejaVuSerif.ttf", "DejaVuSans.ttf")

_MEASURED = {
    "regular": TEXT_FILES["normal", 400],
    "bold": TEXT_FILES["normal", 700],
    "italic": TEXT_FILES["italic", 400],
    "code": CODE_FILE,
}
_LARGEST_FONT = 64 * 2**20
_NO_EMBEDDING = 0x0002  # fsType, in the OpenType OS/2 table
_PICTURE_TABLES = ("CBDT", "COLR", "SVG ", "sbix")
_REMEDY = "Name a TrueType or OpenType font file (.ttf or .otf) in the plan's [style] fonts."


@dataclass(frozen=True)
class ExtraFont:
    """A font file named in the plan, held as the very bytes that were hashed."""

    source: InputFile
    family: str
    content: bytes = field(repr=False)
    characters: frozenset[int] = field(repr=False)


def read_font(path: Path) -> ExtraFont:
    """Read a font named in the plan, and refuse one that cannot be embedded whole."""
    content, source = read_input(path, OutputError, _LARGEST_FONT)
    try:
        font = TTFont(io.BytesIO(content))
        characters = frozenset(font.getBestCmap())
        family = font["name"].getBestFamilyName()
        restricted = "OS/2" in font and font["OS/2"].fsType & 0x000F == _NO_EMBEDDING
    except Exception:  # fontTools raises errors of many kinds for a damaged file
        raise OutputError(f"{path.name}: this is not a single, whole font. {_REMEDY}") from None
    if restricted:
        raise OutputError(f"{path.name}: the font's licence forbids embedding it. {_REMEDY}")
    if font.flavor or any(table in font for table in _PICTURE_TABLES):
        raise OutputError(f"{path.name}: a web or colour font cannot be embedded. {_REMEDY}")
    if "fvar" in font:
        raise OutputError(
            f"{path.name}: a variable font cannot be embedded whole. "
            "Name one of its static files, such as the regular weight, in the plan's [style] fonts."
        )
    return ExtraFont(source, family, content, characters)


def require_glyphs(text: str, extra_fonts: Iterable[ExtraFont]) -> None:
    """Raise OutputError for the first character of `text` that no font can show."""
    missing = {ord(character) for character in set(text) if not character.isspace()}
    for font in extra_fonts:
        missing -= font.characters
    for name in (_MEASURED["regular"], *FALLBACK_FILES):
        missing = missing and missing - _advances(name).keys()
    if missing:
        character = next(character for character in text if ord(character) in missing)
        name = unicodedata.name(character, "unnamed").lower()
        raise OutputError(
            f"No font has the character “{character}” (U+{ord(character):04X}, {name}). "
            "Add a font file that has it to the plan's [style] fonts."
        )


def text_width(text: str, size: float, face: Face = "regular") -> float:
    """The width of a line in points, without kerning. A character of another font counts an em."""
    advances = _advances(_MEASURED[face])
    return size * sum(advances.get(ord(character), 1.0) for character in text)


@cache
def _advances(name: str) -> dict[int, float]:
    with TTFont(BUNDLED / name) as font:
        metrics, em = font["hmtx"].metrics, font["head"].unitsPerEm
        return {code: metrics[glyph][0] / em for code, glyph in font.getBestCmap().items()}
