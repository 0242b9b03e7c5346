"""Checks a finished PDF against the submission profile, with none of the code that wrote it.

Full conformance to PDF/A is for veraPDF to judge; here only the file's claim is read.
"""

import hashlib
import io
import re
from importlib.util import find_spec
from pathlib import Path

import pikepdf

from .pdf_pages import UNMAPPED, Box, read_pages, squeezed

_MM = 72 / 25.4
_PAPERS_MM = {(216, 279), (210, 297)}
_FORBIDDEN_KEYS = {"/JS", "/JavaScript", "/AA", "/EmbeddedFiles", "/EF", "/AcroForm", "/URI"}
_VIEW_KEYS = ("/OpenAction", "/PageLayout", "/ViewerPreferences")
_CAPTION = re.compile(r"(Table|Figure) .*\d\.")
_HEADER_DEPTH = 46 * _MM
_PAGES_WITHOUT_CONTENTS = 4


def violations(source, *, name=None, fonts=()):
    """Each way in which a PDF departs from the profile, as a sentence. None is a pass.

    Parameters
    ----------
    source : Path or bytes
        The PDF.
    name : str, optional
        Its file name, if `source` is bytes and the name is to be checked.
    fonts : iterable of Path
        The font files that the plan adds.
    """
    if isinstance(source, Path):
        source, name = source.read_bytes(), source.name
    with pikepdf.open(io.BytesIO(source)) as pdf:
        pages = read_pages(source)
        found = [
            *_file_name(name),
            *_format(pdf),
            *_absent(pdf),
            *_fonts(pdf, fonts),
            *_navigation(pdf, pages),
            *_narrative(pages),
        ]
        title = str(pdf.docinfo.get("/Title", ""))
        for page, sheet in zip(pages, pdf.pages, strict=True):
            faults = (
                *_margins(page),
                *_running_lines(page, len(pages), title),
                *_sizes(page),
                *_colours(page, _links(sheet)),
                *_legibility(page),
                *(_stranded(page) if page is not pages[-1] else ()),
            )
            found += [f"Page {page.number}: {fault}" for fault in faults]
    return list(dict.fromkeys(found))


def _file_name(name):
    if name is not None and not re.fullmatch(r"[a-z0-9-]{1,60}\.pdf", name):
        yield f"The file name {name!r} is not at most 64 of a-z, 0-9 and hyphen."


def _format(pdf):
    metadata = pdf.open_metadata()
    rules = {
        "is not PDF 1.7": pdf.pdf_version == "1.7",
        "does not claim PDF/A-2u or better": metadata.pdfa_status in ("2U", "2A"),
        "is not linearized": pdf.is_linearized,
        "is encrypted": not pdf.is_encrypted,
        "has no title": str(pdf.docinfo.get("/Title", "")) and metadata.get("dc:title"),
        "has no language": str(pdf.Root.get("/Lang", "")),
        "does not open with its bookmarks": pdf.Root.get("/PageMode") == "/UseOutlines",
        "sets its own layout or magnification": not any(key in pdf.Root for key in _VIEW_KEYS),
    }
    yield from (f"The file {fault}." for fault, kept in rules.items() if not kept)


def _absent(pdf):
    for dictionary in _dictionaries(pdf):
        for key in sorted(_FORBIDDEN_KEYS & set(dictionary.keys())):
            yield f"The file holds a script, attachment, form or web link ({key})."
    for sheet in pdf.pages:
        for annotation in sheet.get("/Annots", ()):
            if annotation.Subtype != "/Link" or "/Dest" not in annotation:
                yield "The file holds an annotation that is not a link within it."


def _dictionaries(pdf):
    waiting = list(pdf.objects)
    while waiting:
        item = waiting.pop()
        if isinstance(item, pikepdf.Dictionary):
            yield item
            waiting += [
                value
                for _, value in item.items()
                if isinstance(value, pikepdf.Dictionary) and not value.is_indirect
            ]


def _fonts(pdf, added):
    bundled = Path(find_spec("matplotlib").origin).parent / "mpl-data" / "fonts" / "ttf"
    files = (*bundled.glob("*.ttf"), *added)
    known = {hashlib.sha256(file.read_bytes()).digest() for file in files}
    for font in _dictionaries(pdf):
        if font.get("/Type") != "/Font" or font.Subtype == "/Type0":
            continue
        name, descriptor = str(font.get("/BaseFont", "/"))[1:], font.get("/FontDescriptor", {})
        program = descriptor.get("/FontFile2", descriptor.get("/FontFile3"))
        if font.Subtype == "/Type3" or program is None:
            yield f"The font {name} is of Type 3 or is not embedded."
        elif re.match(r"[A-Z]{6}\+", name):
            yield f"The font {name} is tagged as a subset."
        elif hashlib.sha256(program.read_bytes()).digest() not in known:
            yield f"The font {name} is not the whole of a bundled font or of one in the plan."


def _navigation(pdf, pages):
    named = pikepdf.NameTree(pdf.Root.Names.Dests) if "/Dests" in pdf.Root.get("/Names", {}) else {}
    links = [link.Dest for sheet in pdf.pages for link in _links(sheet) if "/Dest" in link]
    bookmarks = list(_bookmarks(pdf.open_outline().root, 1))
    places = [_place(to, named) for to in links + [mark.destination for mark, _ in bookmarks]]
    if None in places:
        yield "A link or bookmark leads nowhere, or does not inherit the zoom."
    if len(set(places[len(links) :])) < len(bookmarks):
        yield "Two bookmarks lead to one place."
    if not bookmarks or max(depth for _, depth in bookmarks) > 4:
        yield "The file has no bookmarks, or more than four levels of them."
    titles = [mark.title for mark, _ in bookmarks]
    if "Contents" in titles or len(pages) > _PAGES_WITHOUT_CONTENTS:
        linked = set(places[: len(links)])
        for mark, _ in bookmarks[1:]:  # the first is the title
            if mark.title != "Contents" and _place(mark.destination, named) not in linked:
                yield f"The contents have no link to the bookmark {mark.title!r}."
    for run in (run for page in pages for run in page.runs if _is_caption(run)):
        if not any(title.startswith(f"{run.text.strip()[:-1]} ") for title in titles):
            yield f"{run.text.strip()} has no bookmark."


def _links(sheet):
    return [link for link in sheet.get("/Annots", ()) if link.Subtype == "/Link"]


def _bookmarks(items, depth):
    for item in items:
        yield item, depth
        yield from _bookmarks(item.children, depth + 1)


def _place(destination, named):
    """The page and height of a destination that keeps the reader's zoom."""
    if isinstance(destination, pikepdf.String):
        destination = named.get(str(destination))
    if isinstance(destination, pikepdf.Dictionary):
        destination = destination.get("/D")
    if destination is None or destination[1] != "/XYZ" or destination[4]:
        return None
    return destination[0].objgen, round(float(destination[3]))


def _narrative(pages):
    if not any(run.size == 12 for page in pages for run in page.runs):
        yield "The file has no searchable text at 12 pt."


def _margins(page):
    if (round(page.width / _MM), round(page.height / _MM)) not in _PAPERS_MM:
        yield "the paper is neither Letter nor A4."
    allowed = Box(25 * _MM, 10 * _MM, page.width - 10 * _MM, page.height - 10 * _MM)
    ink = [(repr(run.text), run.box) for run in page.runs] + [("a shape", s) for s in page.shapes]
    for what, box in ink:
        if _union([allowed, box]) != allowed:
            yield f"{what} is in the margin."
    whole = _union([box for _, box in ink]) if ink else Box(0, 0, 0, 0)
    if whole.right - whole.left > 175 * _MM or whole.top - whole.bottom > 259 * _MM:
        yield "the ink does not fit inside 175 × 259 mm."


def _union(boxes):
    left, bottom, right, top = zip(*boxes, strict=True)
    return Box(min(left), min(bottom), max(right), max(top))


def _running_lines(page, pages, title):
    """The file's title is "protocol: document title", and each part must head the page."""
    header = "".join(run.text for run in page.runs if run.baseline > page.height - _HEADER_DEPTH)
    parts = [part for part in title.split(": ") if squeezed(part) not in squeezed(header)]
    if parts or ": " not in title:
        yield "the header lacks the protocol or the title."
    if not any(run.text.endswith(f"Page {page.number} of {pages}") for run in page.runs):
        yield f'"Page {page.number} of {pages}" is missing.'


def _sizes(page):
    for run in page.runs:
        if 10 < run.size < 12:
            yield f"{run.text!r} is at {run.size} pt, which is neither narrative nor table size."
        elif run.size < 9 and not any(_is_script(run, base) for base in page.runs):
            yield f"{run.text!r} is at {run.size} pt, below 9 pt."


def _is_script(run, base):
    shift = abs(run.baseline - base.baseline) / base.size
    return base.size > run.size and 0.1 < shift < 0.7 and run.box.overlap(base.box) > -base.size


def _colours(page, links):
    areas = [Box(*_upright(link.Rect)) for link in links]
    for run in page.runs:
        red, green, blue = run.colour[:3]
        linked = any(area.overlap(run.box) > 2 for area in areas)
        if linked and not blue > 0.5 > max(red, green):
            yield f"the link {run.text!r} is not blue."
        elif not linked and any(run.colour):
            yield f"{run.text!r} is not black."


def _upright(rectangle):
    x, y, other_x, other_y = map(float, rectangle)
    return min(x, other_x), min(y, other_y), max(x, other_x), max(y, other_y)


def _legibility(page):
    runs = sorted(page.runs, key=lambda run: run.box.bottom)
    for position, run in enumerate(runs, 1):
        if UNMAPPED in run.text:
            yield f"{run.text!r} cannot be searched for."
        for other in runs[position:]:
            if other.box.bottom > run.box.top:
                break
            if run.box.overlap(other.box) > 1:
                yield f"{run.text!r} and {other.text!r} overlap."


def _stranded(page):
    """A heading with nothing beneath it, or a table's caption without the table's top rule."""
    footer = [run for run in page.runs if re.search(r"Page \d+ of \d+$", run.text)]
    floor = min((run.box.top for run in footer), default=0)
    body = [run for run in page.runs if run.box.bottom > floor]
    lowest_shape = min((shape.bottom for shape in page.shapes), default=page.height)
    bare = [run for run in body if run.baseline < lowest_shape]
    last = min((run.baseline for run in bare), default=0)
    line = [run for run in bare if run.baseline - last < 1 and "Mono" not in run.font]
    if line and all("Bold" in run.font and run.size >= 12 for run in line):
        yield f"the heading {line[-1].text!r} is stranded at the foot."
    for run in bare:
        if _is_caption(run) and run.text.startswith("Table"):
            yield f"the caption of {run.text.strip()} is stranded at the foot."


def _is_caption(run):
    return "Bold" in run.font and run.size == 10 and _CAPTION.fullmatch(run.text.strip())
