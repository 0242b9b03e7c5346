"""The Word and RTF files against the filled template, and their pictures against the PDF's."""

import io
import re
from collections import Counter
from itertools import takewhile, zip_longest

import docx
import numpy as np
from PIL import Image

from .. import rtf_text
from ..evidence import Source
from .audit import list_mark, words
from .reading import TIME

SAME = Source.INVARIANCE
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_LINES = ("h1", "h2", "h3", "p", "li", "th", "td", "caption", "figcaption")
_IN_RTF = {"b": "strong", "i": "em", "sub": "sub", "super": "sup"}
_IN_WORD = {
    "strong": "w:b",
    "em": "w:i",
    "sub": "w:vertAlign[@w:val='subscript']",
    "sup": "w:vertAlign[@w:val='superscript']",
}
_FRAMES = {"good": (rb"\brdrs", 15), "bad": (rb"\brdrs", 45), "open": (rb"\brdrdash", 30)}
_PICTURE = re.compile(rb"(?<=\\pichgoal)\d+\n([0-9a-f\n]+)")


def _line(runs):
    """A paragraph's text, and what of it is bold, italic, lowered and raised."""
    runs = list(runs)
    marked = ("".join(text for text, marks in runs if tag in marks) for tag in _IN_WORD)
    return " ".join("".join(text for text, _ in runs).split()), *(
        "".join(m.split()) for m in marked
    )


def _runs(element, marks=frozenset()):
    yield element.text or "", marks
    for child in element:
        is_label = child.get("class") == "number" and element.tag.endswith("caption")
        yield from _runs(child, marks | {"strong" if is_label else child.tag})
        yield " " * (child.tag == "br") + (child.tail or ""), marks


def _lines(*blocks):
    lines = (_line(_runs(each)) for block in blocks for each in block.iter(*_LINES))
    return [line for line in lines if line[0]]


def _word_lines(body):
    namespace = {"w": _W[1:-1]}
    for paragraph in body.iter(f"{_W}p"):
        runs = []
        for run in paragraph.iter(f"{_W}r"):
            marks = {
                m
                for m, path in _IN_WORD.items()
                if run.find(f"w:rPr/{path}", namespace) is not None
            }
            pieces = run.iter(f"{_W}t", f"{_W}br", f"{_W}tab")
            runs.append(("".join(piece.text or " " for piece in pieces), marks))
        yield _line(runs)


def _rtf_lines(content):
    for runs in rtf_text.marked_paragraphs(content):
        yield _line((text, {_IN_RTF.get(mark) for mark in marks}) for text, marks in runs)


def _hold_lines(record, name, found, wanted):
    pairs = zip_longest((line for line in found if line[0]), wanted)
    first = next(([ours, theirs] for ours, theirs in pairs if ours != theirs), None)
    what = f"{name}: the first of {len(wanted):,} paragraphs and cells that differs"
    record.equal(what, first, None, source=SAME)


def _spans(table):
    return [[int(cell.get("colspan", 1)) for cell in row] for row in table.iter("tr")]


def _rtf_spans(content):
    """A table's first row has a top border, and a cell spans as far as its right edge."""
    tables = []
    for row in re.findall(rb"\\trowd.*?\\row\b", content, flags=re.DOTALL):
        if b"\\clbrdrt" in row:
            tables.append([])
        tables[-1].append([int(edge) for edge in re.findall(rb"\\cellx(\d+)", row)])
    for rows in tables:
        edges = sorted({edge for row in rows for edge in row})
        yield [np.diff([0, *(edges.index(edge) + 1 for edge in row)]).tolist() for row in rows]


def _hold_grids(record, name, body, found):
    wanted = [_spans(each) or [[1]] for each in body.iter("table", "aside")]
    differ = sum(ours != theirs for ours, theirs in zip_longest(found, wanted))
    record.equal(f"{name}: tables of another shape, of {len(wanted)}", differ, 0, source=SAME)


def _hold_pictures(record, written, images):
    """`images` are of the figures and the formulas, in order."""
    order, shares = written.body.xpath("//img"), []
    record.equal("Word: pictures", len(images), len(order), source=SAME)
    figures = written.figures(written.body.xpath("figure/@id"))
    for element, content in zip(order, images, strict=True):
        if element.getparent().tag == "figure":
            image = np.asarray(Image.open(io.BytesIO(content)).convert("RGB"), int)[::-1]
            shares += _likeness(figures[element.getparent().get("id")], image)
    if shares:
        what = "Word: share of a figure's corners, shapes or labels that are as in the PDF"
        record.at_least(what, shares, 0.999, source=SAME)


def _likeness(figure, image):
    grey = image.min(axis=2)

    def pixels(points):
        return ((np.asarray(points) - figure.corner) * grey.shape[1] / figure.size[0]).astype(int).T

    solid = [shape for shape in figure.shapes if shape.stroke and not shape.dashes]
    points = np.vstack([shape.points for shape in solid])
    for marker in (shape for shape in figure.shapes if shape.is_open):
        points = points[np.hypot(*(points - marker.centre).T) > 2]
    x, y = pixels(points)
    around = [grey[y + up, x + along] < 250 for up in (-1, 0, 1) for along in (-1, 0, 1)]
    alike = []
    for shape in figure.shapes:
        x, y = pixels(shape.points if shape.dashes or not shape.is_marker else [shape.centre])
        patch = grey[max(y.min() - 1, 0) : y.max() + 2, max(x.min() - 1, 0) : x.max() + 2]
        alike.append((patch.min() < 250) != shape.is_open or np.ptp(shape.points[:, 1]) == 0)
        if shape.stroke and len(shape.points) > 20:
            alike.append(np.abs(image[y, x] - 255 * np.array(shape.stroke)).max(axis=1).min() < 60)
        if shape.is_limit:
            x, y = pixels(np.linspace(*shape.points[[0, -1]], 200))
            darkest = np.min([image[y + k, x + k].max(axis=1) for k in (-1, 0, 1)], axis=0)
            alike.append(0.3 < np.mean(darkest < 128) < 0.9)
    for label in figure.labels:
        (left, right), (bottom, top) = pixels([label.box[:2], label.box[2:]])
        ink = grey[max(bottom, 0) : top, max(left, 0) : right] < 200
        alike.append(ink[:, :7].any() and ink[:, -7:].any())
    return [np.any(around, axis=0).mean(), np.mean(alike)]


def _word_marks(document):
    """Each item's bullet or number, as Word would count it."""
    numbering, counts = document.part.numbering_part.element, Counter()
    for id in document.element.body.xpath("//w:numPr/w:numId/@w:val"):
        (kind,) = numbering.xpath(f"w:num[@w:numId={id}]/w:abstractNumId/@w:val")
        level = f"w:abstractNum[@w:abstractNumId={kind}]/w:lvl[1]"
        start, text = numbering.xpath(f"{level}/w:start/@w:val|{level}/w:lvlText/@w:val")
        yield text.replace("%1", str(int(start) + counts[id]))
        counts[id] += 1


def _hold_fields(record, name, body, fields):
    """Word fills these in again: an exhibit's number, a reference to it, and an entry's page."""
    wanted = []
    for each in body.xpath("//*[@data-target]|//a[@class='exhibit-reference']|nav/p/a"):
        if each.tag == "a":
            kind = "REF" if each.get("class") else "PAGEREF"
            wanted.append(f"{kind} {each.get('href')[1:]}")
        elif each.tag == "figure" or each.find("caption") is not None:
            wanted += [each.get("data-target"), f"SEQ {each.tag.capitalize()}"]
        elif each.tag != "table":
            wanted.append(each.get("data-target"))
    found = re.findall(r"(?:SEQ|PAGEREF|REF) \w+|(?<!\")_Ref\d+", fields)
    record.equal(
        f"{name}: its fields and bookmarks are in place", found == wanted, True, source=SAME
    )


def _word_images(document):
    ids = document.element.body.xpath("//a:blip/@r:embed")
    return [document.part.related_parts[id].blob for id in ids]


def hold_word(record, written, running):
    """`running` are the texts of the header and the footer."""
    document = docx.Document(io.BytesIO(written.file("docx")))
    body, section = document.element.body, document.sections[0]
    _hold_lines(record, "Word", _word_lines(body), _lines(written.body))
    grids = [[[c.grid_span for c in row.tc_lst] for row in table.tr_lst] for table in body.tbl_lst]
    _hold_grids(record, "Word", written.body, grids)
    margins = " ".join(part.paragraphs[0].text for part in (section.header, section.footer))
    record.contains("Word: header and footer", margins, *running, source=SAME)
    frames = [name for name in body.xpath("//w:tblStyle/@w:val") if name.startswith("Verdict")]
    same = frames == [f"Verdict-{each.get('class')}" for each in written.body.iter("aside")]
    same &= list(_word_marks(document)) == list(map(list_mark, written.body.iter("li")))
    record.equal("Word: the verdict's frame, and the marks of lists", same, True, source=SAME)
    fields = "\n".join(body.xpath("//w:instrText/text()|//w:bookmarkStart/@w:name"))
    _hold_fields(record, "Word", written.body, fields)
    _hold_pictures(record, written, _word_images(document))


def _without_pictures(content):
    images = [bytes.fromhex(digits.decode()) for digits in _PICTURE.findall(content)]
    return _PICTURE.sub(b"0", content), images


def _margins(content):
    inner = re.findall(rb"\{\\(?:header|footer) (.*?\\par)\b", content, flags=re.DOTALL)
    return " ".join(rtf_text.paragraphs(b"{%b}" % b"\n".join(inner)))


def hold_rtf(record, written, running):
    content, images = _without_pictures(written.file("rtf"))
    wanted = []
    for each in written.body.iter(*_LINES):
        wanted += [line for line in [_line([(f"{list_mark(each)} ", ()), *_runs(each)])] if line[0]]
    _hold_lines(record, "RTF", _rtf_lines(content), wanted)
    _hold_grids(record, "RTF", written.body, _rtf_spans(content))
    fields = re.findall(r"\\(?:fldinst|bkmkstart) ([^}]*)", content.decode("ascii"))
    _hold_fields(record, "RTF", written.body, "\n".join(fields))
    record.contains("RTF: header and footer", _margins(content), *running, source=SAME)
    frames = [
        (kind, int(width)) for kind, width in re.findall(rb"\\clbrdrl(\\\w+)\\brdrw(\d+)", content)
    ]
    same = frames == [_FRAMES[each.get("class")] for each in written.body.iter("aside")]
    same &= images == _word_images(docx.Document(io.BytesIO(written.file("docx"))))
    record.equal("RTF: the frames, and the pictures of the Word file", same, True, source=SAME)
    _hold_exhibits(
        record, written, running, dict(zip(written.body.iter("img"), images, strict=True))
    )


def _hold_exhibits(record, written, running, images):
    """Each table and figure with a caption has a file, with its notes and the place it is from."""
    files = {name: content for name, content in written.files.items() if name.startswith("rtf/")}
    verdicts = written.body.xpath("aside[not(preceding-sibling::h1)]/p[@class='headline']")
    exhibits, wrong = written.body.xpath("table[caption]|figure"), []
    for exhibit in exhibits:
        number = 1 + len(
            [each for each in exhibits[: exhibits.index(exhibit)] if each.tag == exhibit.tag]
        )
        names = [name for name in files if f"-{exhibit.tag}-{number:02}-" in name]
        content, own = _without_pictures(files[names[0]] if names else b"")
        *found, source = [line for line in _rtf_lines(content) if line[0]] or [("",)]
        notes = takewhile(lambda each: "note" in each.get("class", ""), exhibit.itersiblings())
        wanted = _lines(exhibit, *notes)
        heading = exhibit.xpath("(preceding-sibling::h1|preceding-sibling::h2)[last()]")
        place = [*(f"“{words(each)}”" for each in (*heading, *verdicts)), TIME[:16]]
        if (
            " ".join(line[0] for line in found) != " ".join(line[0] for line in wanted)
            or (exhibit.tag == "table" and found[1:] != wanted[1:])
            or list(_rtf_spans(content)) != [_spans(each) for each in exhibit.iter("table")]
            or own != [images[each] for each in exhibit.iter("img")]
            or not all(each in source[0] for each in place)
            or not all(each in _margins(content) for each in running)
        ):
            wrong.append(exhibit.get("data-bookmark"))
    record.equal("RTF: files of single exhibits", len(files), len(exhibits), source=SAME)
    record.equal("RTF: those that differ from the document", wrong, [], source=SAME)
