"""One call from a template to a document, which gives its bytes in each format."""

import copy
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from lxml.html import HtmlElement

from chainqual import clock
from chainqual.inputs import InputFile
from chainqual.plan.style import HouseStyle
from chainqual.writers.drawing import Drawing, Plot
from chainqual.writers.fonts import ExtraFont, printable, read_font, require_glyphs
from chainqual.writers.page import Page, design_page
from chainqual.writers.structure import build_structure
from chainqual.writers.tables import lay_out_table
from chainqual.writers.templating import Filters, fill_template

# By file extension, the module whose `write(document)` gives the bytes, or a Future of them.
# The PDF stands first, so that it is typeset while the others are written.
FORMATS = {
    "pdf": "chainqual.writers.pdf",
    "docx": "chainqual.writers.word",
    "rtf": "chainqual.writers.rtf",
}


@dataclass(frozen=True)
class Document:
    """A filled template. Nothing is drawn or paginated until it is asked for."""

    body: HtmlElement
    page: Page
    pictures: Sequence[Plot]
    extra_fonts: Sequence[ExtraFont]
    created: datetime

    @property
    def text(self) -> str:
        """The words of the body, with single spaces between them."""
        blocks = "|".join(f"//{tag}" for tag in ("p", "li", "th", "td", "br", "caption"))
        body = copy.deepcopy(self.body)
        for element in body.xpath(f"/body/*|//figcaption|{blocks}"):
            element.tail = f" {element.tail or ''}"
        return " ".join(body.text_content().split())

    @property
    def inputs(self) -> list[tuple[str, InputFile]]:
        """The font files that the plan added, for the manifest."""
        return [("font", font.source) for font in self.extra_fonts]

    def files(
        self, stem: str, formats: Sequence[str] = ("pdf", "docx"), *, rtf: bool = False
    ) -> dict[str, bytes]:
        """The document in each format, by file name.

        `rtf` adds the whole as RTF, and each table and figure as a file in rtf/. Their names begin
        with the first word of `stem`, so that two documents can share that folder.
        """
        in_order = sorted({*formats, "rtf"} if rtf else formats, key=list(FORMATS).index)
        started = {each: import_module(FORMATS[each]).write(self) for each in in_order}
        apart = import_module(FORMATS["rtf"]).exhibits(self, stem.split("-")[0]) if rtf else {}
        return {
            f"{stem}.{extension}": content.result() if isinstance(content, Future) else content
            for extension, content in started.items()
        } | apart

    def page_count(self) -> int:
        """How many pages the PDF has."""
        from chainqual.writers.pdf import count_pages

        return count_pages(self)

    @cached_property
    def drawings(self) -> list[Drawing]:
        """The pictures as shapes and labels."""
        return [picture.drawn(self.extra_fonts) for picture in self.pictures]

    @cached_property
    def pngs(self) -> list[bytes]:
        """The pictures as images, for the formats that take no drawings."""
        from chainqual.writers.raster import as_pngs

        return as_pngs(self.drawings)


def render(
    template: str | Path,
    context: Mapping[str, Any],
    *,
    title: str,
    protocol: str,
    style: HouseStyle,
    number: str | None = None,
    filters: Filters | None = None,
) -> Document:
    """Fill a template, and number and link its sections, tables and figures.

    Parameters
    ----------
    template : str or Path
        A name within templates/, or the path of a template elsewhere.
    context : mapping
        The template's variables.
    title, protocol : str
        For the header of every page.
    style : HouseStyle
        Paper, sponsor, draft or final mark, and extra fonts.
    number : str, optional
        The appendix number, which goes before the number of each table and figure.
    filters : mapping, optional
        Jinja filters beyond the number formats of `chainqual.formatting`.

    Raises
    ------
    OutputError
        If a font file is unusable, or no font has one of the characters.
    """
    extra_fonts = [read_font(path) for path in style.fonts]
    shared = {
        "title": title,
        "protocol": protocol,
        "style": style,
        "appendix_number": number,
        "extra_fonts": [font.source for font in extra_fonts],
    }
    html, pictures = fill_template(template, context, shared, filters or {})
    body = build_structure(html, _one_line(number or ""))
    for table in body.iter("table"):
        lay_out_table(table)
    heading = f"Appendix {number}: {title}" if number else title
    running = [_one_line(text) for text in (protocol, heading, style.sponsor or "")]
    require_glyphs("".join([*running, body.text_content()]), extra_fonts)
    return Document(body, design_page(style, *running), pictures, extra_fonts, clock.now())


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())
