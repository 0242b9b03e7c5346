"""The PDF, as this process sees it: the pages as HTML and the pictures as operators."""

import copy
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path

from lxml.html import HtmlElement, tostring
from markupsafe import Markup

from chainqual.writers import fonts, page, start_typesetter, tables
from chainqual.writers.document import Document
from chainqual.writers.drawing import LABEL_SIZE, Plot
from chainqual.writers.templating import fill_layout
from chainqual.writers.vector import as_pdf


def write(document: Document) -> Future[bytes]:
    """A linearized PDF/A-2u file, which the typesetter is still working on."""
    html, files = _html(document), _font_files(document)
    typesetter = start_typesetter()
    typesetter.call("count_pages", html, files)  # it lays out the text while the plots are drawn
    wordings = dict.fromkeys(label.wording for each in document.drawings for label in each.labels)
    label_pages = {wording: position for position, wording in enumerate(wordings)}
    pictures = [as_pdf(drawing, label_pages) for drawing in document.drawings]
    families = _text_families(document)
    labels = fill_layout("labels.html", wordings=wordings, size=LABEL_SIZE, families=families)
    return typesetter.call("write_pdf", html, files, pictures, labels)


def count_pages(document: Document) -> int:
    """From the layout alone, with no plot drawn."""
    pages = start_typesetter().call("count_pages", _html(document), _font_files(document))
    return int(pages.result())


def _font_files(document: Document) -> tuple[tuple[str, Path], ...]:
    """A bundled font goes by its own family name, which holds even if Pango cannot rename it."""
    return (
        *(("STIXGeneral", file) for file in fonts.TEXT_FILES.values()),
        ("DejaVu Sans Mono", fonts.CODE_FILE),
        *((f"extra{position}", font.file) for position, font in enumerate(document.extra_fonts)),
        *fonts.FALLBACK_FILES.items(),
    )


def _text_families(document: Document) -> list[str]:
    return list({name: file for name, file in _font_files(document) if file != fonts.CODE_FILE})


def _html(document: Document) -> str:
    return fill_layout(
        "document.html",
        body=Markup(_for_print(document.body, document.pictures)),
        page=document.page,
        geometry=page,
        tables=tables,
        created=document.created.isoformat(),
        families=_text_families(document),
    )


def _for_print(body: HtmlElement, pictures: Sequence[Plot]) -> str:
    """The body with its measurements as CSS, and a frame in place of each picture."""
    body = copy.deepcopy(body)
    for table in body.findall("table[caption]"):  # or a jump to it would land below the caption
        for name in ("data-target", "data-bookmark", "data-level"):
            table[0].set(name, table.attrib.pop(name))
    linked = {link.get("href") for link in body.iter("a")}
    for element in list(body.iter()):
        element.attrib.pop("id", None)
        if f"#{(target := element.attrib.pop('data-target', None))}" in linked:
            element.set("id", target)
        if width := element.attrib.pop("data-width", None):
            element.set("style", f"width:{width}pt")
        if indent := element.attrib.pop("data-indent", None):
            element.set("style", f"padding-right:{float(indent) + tables.CELL_PADDING:.1f}pt")
        if position := element.get("data-picture"):
            _frame(element, position, pictures[int(position)])
    return "".join(tostring(element, encoding="unicode") for element in body)


def _frame(element: HtmlElement, position: str, picture: Plot) -> None:
    size = f"width:{picture.width * page.MM:.2f}pt;height:{picture.height * page.MM:.2f}pt"
    element.tag = "span"
    element.set("id", f"picture-{position}")
    element.set("class", "picture")
    element.set("style", f"{size};vertical-align:{-picture.depth:.2f}pt")
