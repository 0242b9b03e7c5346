"""Rich Text Format (RTF): the whole document, and each table and figure as a file of its own.

rtflite does not serve: it has no narrative, and passes braces and backslashes on as markup.
"""

import re
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterator
from datetime import UTC
from itertools import takewhile

from lxml.html import HtmlElement

from chainqual import identity
from chainqual.writers import page, rtf_body
from chainqual.writers.document import Document
from chainqual.writers.flow import twips
from chainqual.writers.rtf_body import RtfBody, escaped, field, paragraph
from chainqual.writers.structure import has_class

FOLDER = "rtf"
_LONGEST_STEM = 64 - len(".rtf")


def write(document: Document) -> bytes:
    """An .rtf file of the whole document."""
    return _file(document, document.page.title, RtfBody(document).blocks(document.body))


def exhibits(document: Document, prefix: str) -> dict[str, bytes]:
    """Each captioned table and figure with its title, footnotes and source line, by file name."""
    body, counts, files = RtfBody(document, linked=False), Counter[str](), {}
    for exhibit in document.body.xpath("table[caption]|figure[figcaption]"):
        counts[exhibit.tag] += 1
        label, title = (
            exhibit.xpath(".//span[@class='number']")[0].text,
            exhibit.get("data-bookmark"),
        )
        stem = _stem(f"{prefix} {exhibit.tag} {counts[exhibit.tag]:02} {title[len(label) :]}")
        files[f"{FOLDER}/{stem}.rtf"] = _file(
            document, title, "".join(_alone(exhibit, body, document))
        )
    return files


def _alone(exhibit: HtmlElement, body: RtfBody, document: Document) -> Iterator[str]:
    caption = next(exhibit.iter("caption", "figcaption"))
    notes = list(takewhile(lambda each: has_class(each, "note"), exhibit.itersiblings()))
    title, legend = _title_and_legend(caption, body)
    yield paragraph("caption", title, r"\keepn\b")
    yield body.exhibit(exhibit)
    if legend:
        yield paragraph("note", legend)
    yield body.blocks(notes)
    refers = any(each.find(".//a") is not None for each in (exhibit, *notes))
    yield paragraph("note", escaped(_source(exhibit, document, refers)))


def _title_and_legend(caption: HtmlElement, body: RtfBody) -> tuple[str, str]:
    """A caption in two parts, if a <strong> that follows its number is its title."""
    number, *rest = caption
    if not rest or rest[0].tag != "strong" or number.tail.strip():
        return body.line(caption), ""
    legend = body.continued((rest[0].tail or "").lstrip(), rest[1:])
    return f"{escaped(number.text)} {body.line(rest[0])}", legend


def _source(exhibit: HtmlElement, document: Document, refers: bool) -> str:
    """Where the exhibit stands, and the verdict that a reader of the whole would have seen."""
    headings = exhibit.xpath("(preceding-sibling::h1|preceding-sibling::h2)[last()]")
    place = "".join(f", under “{heading.get('data-bookmark')}”" for heading in headings)
    verdicts = document.body.xpath("aside[not(preceding-sibling::h1)]/p[@class='headline']")
    opening = "".join(
        f" That document opens with “{verdict.text_content()}”." for verdict in verdicts
    )
    references = " References are to its numbering." * refers
    made = (
        f"chainqual {identity.__version__}, {document.created.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    )
    return f"Source: {document.page.title}{place}.{opening}{references} Made by {made}."


def _stem(title: str) -> str:
    """As many of its first words as a file's name may hold, in the characters that it may have."""
    letters = unicodedata.normalize("NFKD", title.lower())
    plain = "".join(each for each in letters if not unicodedata.combining(each))
    words = " ".join(re.findall("[a-z0-9]+", plain))
    return textwrap.wrap(words, _LONGEST_STEM)[0].strip().replace(" ", "-")


def _file(document: Document, title: str, body: str) -> bytes:
    sheet, created = document.page, document.created.astimezone(UTC)
    date = (
        rf"\yr{created.year}\mo{created.month}\dy{created.day}\hr{created.hour}\min{created.minute}"
    )
    lengths = {
        "paperw": sheet.width,
        "paperh": sheet.height,
        "margl": page.BINDING_MARGIN,
        "margr": sheet.right,
        "margt": sheet.top,
        "margb": sheet.bottom,
    }
    number = f"Page {field('PAGE', '1')} of {field('NUMPAGES', '1')}"
    mark = escaped(f"{sheet.mark}\N{EM SPACE}\N{EM SPACE}")
    right = rf"\tqr\tx{twips(page.TEXT_WIDTH)}"
    header = paragraph("header", rf"{escaped(sheet.protocol)}\tab {escaped(sheet.title)}", right)
    footer = paragraph("footer", rf"{escaped(sheet.sponsor)}\tab {mark}{number}", right)
    parts = [
        r"{\rtf1\ansi\ansicpg1252\uc1\deff0\deflang2057",
        rtf_body.TABLES,
        rf"{{\info{{\title {escaped(f'{sheet.protocol}: {title}')}}}{{\creatim{date}}}}}",
        "".join(rf"\{word}{twips(length)}" for word, length in lengths.items()),
        rf"\widowctrl\sectd\headery{twips(sheet.edge)}\footery{twips(sheet.edge)}",
        rf"{{\header {header}}}",
        rf"{{\footer {footer}}}",
        body,
        "}\n",
    ]
    return "\n".join(parts).encode("ascii")
