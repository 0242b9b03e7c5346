"""The Word file: a ZIP archive of the pictures and of the parts in templates/layout/word."""

import io
import zipfile
from datetime import UTC

from markupsafe import Markup

from chainqual.writers import page, tables
from chainqual.writers.document import Document
from chainqual.writers.flow import twips
from chainqual.writers.templating import fill_layout
from chainqual.writers.word_body import WordBody

_PARTS = ("styles", "numbering", "settings", "fontTable", "theme", "header", "footer")
_TEMPLATES = {
    "[Content_Types].xml": "content-types",
    "_rels/.rels": "package-links",
    "docProps/core.xml": "core",
    "word/_rels/document.xml.rels": "document-links",
    **{f"word/{part}.xml": part for part in ("document", *_PARTS)},
}
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'


def write(document: Document) -> bytes:
    """A .docx file."""
    pngs = document.pngs
    images = [f"image{number}" for number, _ in enumerate(pngs, 1)]
    body = WordBody(document)
    values = {
        "body": Markup(body.blocks(document.body)),
        "lists": body.lists,
        "images": images,
        "parts": _PARTS,
        "page": document.page,
        "fonts": [font.family for font in document.extra_fonts],
        "created": f"{document.created.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "geometry": page,
        "tables": tables,
        "twips": twips,
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, template in _TEMPLATES.items():
            xml = _DECLARATION + fill_layout(f"word/{template}.xml", **values)
            archive.writestr(_undated(name), xml, zipfile.ZIP_DEFLATED)
        for image, png in zip(images, pngs, strict=True):
            archive.writestr(_undated(f"word/media/{image}.png"), png)
    return content.getvalue()


def _undated(name: str) -> zipfile.ZipInfo:
    member = zipfile.ZipInfo(name)
    member.create_system = 0
    return member
