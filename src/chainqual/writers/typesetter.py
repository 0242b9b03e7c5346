"""In a process of its own, WeasyPrint sets all the text, and pikepdf finishes the file.

Pictures bypass WeasyPrint because its SVG reader lays out every letter and point on its own.
"""

import io
import logging
import sys
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, cast

import pikepdf
from pikepdf import Array, Dictionary, Name, OutlineItem

from chainqual.errors import OutputError
from chainqual.writers.embedding import embed_whole_fonts
from chainqual.writers.pdf_picture import PdfPicture

Fonts = tuple[tuple[str, Path], ...]  # a family's name in the CSS, and one of its files

_VARIANT = "pdf/a-2u"
_POINTS_PER_PIXEL = 0.75
_INSTALL_PANGO = {
    "darwin": "brew install pango. If it is still not found: "
    'export DYLD_FALLBACK_LIBRARY_PATH="$(brew --prefix)/lib:$DYLD_FALLBACK_LIBRARY_PATH"',
    "win32": "install MSYS2, then in its shell: pacman -S mingw-w64-ucrt-x86_64-pango. If it is "
    "still not found, set WEASYPRINT_DLL_DIRECTORIES to the folder of its DLL files, such as "
    r"C:\msys64\ucrt64\bin",
    "linux": "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 "
    "(on Red Hat or Fedora: sudo dnf install pango)",
}

try:
    from weasyprint import CSS, HTML, URLFetcher
    from weasyprint.text.fonts import FontConfiguration
except OSError:
    remedy = _INSTALL_PANGO.get(sys.platform, _INSTALL_PANGO["linux"])
    raise OutputError(f"Writing a PDF needs the Pango library. To get it: {remedy}") from None


def _refuse(record: logging.LogRecord) -> bool:
    """Turn what WeasyPrint would log and pass over, such as a failed load, into an error."""
    # How a font is cut down does not matter, since the whole font replaces it.
    if record.levelno >= logging.WARNING and "HarfBuzz-Subset" not in record.getMessage():
        raise OutputError(f"The PDF could not be typeset faithfully: {record.getMessage()}")
    return False


logging.getLogger("weasyprint").addFilter(_refuse)


def count_pages(html: str, fonts: Fonts) -> int:
    """Lay out a document. `write_pdf` reuses the layout if it is the next call."""
    return len(_lay_out(html, fonts).pages)


def write_pdf(html: str, fonts: Fonts, pictures: Sequence[PdfPicture], labels: str) -> bytes:
    """A linearized PDF/A-2u file.

    Each picture goes where `html` has its frame. `labels` has a page for each distinct label of the
    pictures; these pages become stamps, which share the document's fonts.
    """
    layout = _lay_out(html, fonts)
    label_pages = _lay_out(labels, fonts).pages
    # pikepdf packs the streams when it saves the file.
    typeset = layout.copy(layout.pages + label_pages).write_pdf(
        pdf_variant=_VARIANT, uncompressed_pdf=True
    )
    with pikepdf.open(io.BytesIO(typeset)) as pdf:
        embed_whole_fonts(pdf, [file for _, file in fonts])
        sheets, count = list(pdf.pages), len(layout.pages)
        stamps = [_stamp(pdf, *pair) for pair in zip(sheets[count:], label_pages, strict=True)]
        for sheet, page in zip(sheets, layout.pages, strict=False):
            _add_pictures(pdf, sheet, page, pictures, stamps)
        del pdf.pages[count:]
        bookmarks = layout.make_bookmark_tree(_POINTS_PER_PIXEL, transform_pages=True)
        _aim(pdf.open_outline().root, bookmarks, sheets)
        pdf.Root.PageMode = Name.UseOutlines
        finished = io.BytesIO()
        pdf.save(finished, linearize=True, deterministic_id=True, fix_metadata_version=False)
    return finished.getvalue()


@lru_cache(maxsize=1)
def _lay_out(html: str, fonts: Fonts) -> Any:
    source = HTML(string=html, url_fetcher=URLFetcher(allowed_protocols=()))
    return source.render(_configuration(fonts), pdf_variant=_VARIANT)


@cache
def _configuration(fonts: Fonts) -> Any:
    configuration = FontConfiguration()
    faces = (f'@font-face {{font-family: {name}; src: url("{f.as_uri()}")}}' for name, f in fonts)
    files_only = URLFetcher(allowed_protocols={"file"})
    CSS(string="".join(faces), font_config=configuration, url_fetcher=files_only)
    return configuration


def _aim(items: Sequence[OutlineItem], bookmarks: Any, sheets: Sequence[pikepdf.Page]) -> None:
    """Give each bookmark its own place. WeasyPrint 71 lets those on one page share a named one."""
    for item, (_, (page, x, y), children, _) in zip(items, bookmarks, strict=True):
        cast(Dictionary, item.obj).Dest = Array([sheets[page].obj, Name.XYZ, x, y, 0])
        _aim(item.children, children, sheets)


def _stamp(pdf: pikepdf.Pdf, sheet: pikepdf.Page, page: Any) -> pikepdf.Stream:
    """A label's page as a form, with its origin at the start of the baseline."""
    return pdf.make_stream(
        sheet.Contents.read_bytes(),
        Type=Name.XObject,
        Subtype=Name.Form,
        BBox=sheet.mediabox,
        Matrix=[1, 0, 0, 1, *(-page.height * _POINTS_PER_PIXEL / 2,) * 2],
        Resources=sheet.Resources,
    )


def _add_pictures(
    pdf: pikepdf.Pdf,
    sheet: pikepdf.Page,
    page: Any,
    pictures: Sequence[PdfPicture],
    stamps: Sequence[pikepdf.Stream],
) -> None:
    forms, steps = {}, []
    for anchor, (left, _, _, bottom) in page.anchors.items():
        if anchor.startswith("picture-"):
            picture = pictures[int(anchor.removeprefix("picture-"))]
            forms[f"/{anchor}"] = _form(pdf, picture)
            x, y = left * _POINTS_PER_PIXEL, (page.height - bottom) * _POINTS_PER_PIXEL
            steps.append(f"q 1 0 0 1 {x:.3f} {y:.3f} cm /{anchor} Do")
            for label, matrix in picture.labels:
                forms[f"/label-{label}"] = stamps[label]
                steps.append(f"q {matrix} cm /label-{label} Do Q")
            steps.append("Q")
    # Resources of its own: if every page listed every picture, linearizing would be quadratic.
    sheet.Resources = Dictionary({**dict(sheet.Resources.items()), "/XObject": Dictionary(forms)})
    sheet.Contents.write(b"q\n%b\nQ\n%b" % (sheet.Contents.read_bytes(), "\n".join(steps).encode()))


def _form(pdf: pikepdf.Pdf, picture: PdfPicture) -> pikepdf.Stream:
    states = {
        f"/G{position}": Dictionary(ca=fill, CA=stroke)
        for position, (fill, stroke) in enumerate(picture.opacities)
    }
    return pdf.make_stream(
        picture.operators,
        Type=Name.XObject,
        Subtype=Name.Form,
        BBox=[0, 0, round(picture.width, 2), round(picture.height, 2)],
        Resources=Dictionary(ExtGState=Dictionary(states)),
    )
