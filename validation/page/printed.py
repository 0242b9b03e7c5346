"""The PDF against the filled template. Lengths are in points.

A PDF has neither ids nor cells, so the template serves as a map: it says which cell comes next and
where its column is. The text of each cell must then be printed there, and nowhere else.
"""

import re
from itertools import accumulate

from ..evidence import Source
from ..pdf_pages import squeezed
from .audit import is_bold, list_mark, words

SAME = Source.INVARIANCE
_LEFT_MARGIN = 25.5 * 72 / 25.4


def _is_mark(run):
    """A bullet or a number in the indent of a list. These are printed last on their page."""
    indented = _LEFT_MARGIN + 1 < run.box.left < _LEFT_MARGIN + 30
    return indented and re.fullmatch(r"(•|\d+\.) ", run.text)


def _is_body(run):
    """Running lines and the labels of figures are told by their size."""
    return (run.size != 9 or "Mono" in run.font) and not _is_mark(run)


def hold_pdf(record, written, running):
    """`running` are the texts of each page's header and footer."""
    runs = [(page.number, run) for page in written.pages for run in page.runs if _is_body(run)]
    misplaced, place = [], 0
    for table in written.body.iter("table"):
        place = _find_table(table, runs, place, misplaced)
    rows = len(written.body.xpath("//tr"))
    record.equal(f"PDF: rows that are not in place, of {rows}", misplaced, [], source=SAME)

    letters = [(page, run) for page, run in runs for _ in squeezed(run.text)]
    text, place, lacking, page_of = squeezed("".join(run.text for _, run in runs)), 0, [], {}
    lines = written.body.xpath("//h1|//h2|//h3|//p|//li|//caption|//figcaption")
    for line in lines:
        if (found := text.find(wanted := squeezed(words(line)), place)) < 0:
            lacking.append(words(line))
        elif wanted:
            place, page_of[line] = found + len(wanted), (letters[found][0], found + len(wanted))
            lacking += _unmarked(line, [run for _, run in letters[found:place]])
    record.equal(f"PDF: passages that it lacks, of {len(lines)}", lacking, [], source=SAME)
    _hold_contents(record, written.body, text, page_of)

    marks = [run.text.strip() for page in written.pages for run in page.runs if _is_mark(run)]
    same = marks == [list_mark(item) for item in written.body.iter("li")]
    record.equal("PDF: the items of lists have their numbers", same, True, source=SAME)
    total, lacking = len(written.pages), []
    for page in written.pages:
        small = squeezed("".join(run.text for run in page.runs if run.size == 9))
        wanted = [*running, f"Page {page.number} of {total}"]
        lacking += [(page.number, each) for each in wanted if squeezed(each) not in small]
    record.equal("PDF: what its headers and footers lack", lacking, [], source=SAME)


def _unmarked(line, runs):
    """What is not bold, raised or lowered as it should be. There is a run for each letter."""
    place = len(squeezed(line.text or ""))
    for child in line:
        own = squeezed(words(child))
        rise = runs[place].baseline - runs[place - 1].baseline if own else 0
        heavy = not own[:1].isalnum() or "Bold" in runs[place].font
        if not {"strong": heavy, "sup": rise > 0, "sub": rise < 0}.get(child.tag, True):
            yield f"{own} as <{child.tag}>"
        place += len(own + squeezed(child.tail or ""))


def _hold_contents(record, body, text, page_of):
    wrong = []
    for entry in body.xpath("nav/p[a]"):
        (target,) = body.xpath("*[@data-target=$name]", name=entry[0].get("href")[1:])
        line = next(target.iter("caption", "figcaption"), target)
        (page, _), (_, end) = page_of[line], page_of[entry]
        if not re.match(rf"\.*{page}", text[end : end + 200]):
            wrong.append(words(entry))
    record.equal("PDF: entries of the contents with a wrong page", wrong, [], source=SAME)
    if first := body.xpath("nav[@class='new-page'][preceding::p[@class='headline']]/p[1]"):
        record.at_most("PDF: the page of the contents", page_of[first[0]][0], 2, source=SAME)


def _find_table(table, runs, place, misplaced):
    """Where it ends."""
    widths = (float(column.get("data-width")) for column in table.iter("col"))
    edges, above = list(accumulate(widths, initial=_LEFT_MARGIN)), (0, 0)
    for row in table.iter("tr"):
        cells = [(squeezed(words(c)), int(c.get("colspan", 1)), is_bold(c)) for c in row]
        ends = ((start, _row_at(runs, start, cells, edges)) for start in range(place, len(runs)))
        start, end = next(((start, end) for start, end in ends if end is not None), (place, None))
        heights = [(page, -run.baseline) for page, run in runs[start:end]]
        if end is None or (heights and min(heights) <= above):
            misplaced.append(words(row))
        else:
            place, above = end, max([above, *heights])
    return place


def _row_at(runs, place, cells, edges):
    """Where the row ends, or None if it does not start here."""
    column = 0
    for text, span, should_be_bold in cells:
        left, right = edges[column], edges[column + span]
        column, bold = column + span, bool(text)
        has_words = any(map(str.isalnum, text))
        while text:
            if place == len(runs):
                return None
            run = runs[place][1]
            piece = squeezed(run.text)
            if not (text.startswith(piece) and left < run.box.left < run.box.right < right):
                return None
            bold &= "Bold" in run.font or not any(map(str.isalnum, piece))
            text, place = text[len(piece) :], place + 1
        if has_words and bold != should_be_bold:
            return None
    return place
