"""Reading a document until nothing in it is unchecked.

Each check strikes out the sentence, cell or figure that it has held to its expected values. At the
end no cell or figure may be left, and no number, name or text of the results. So a value that is
added to a template fails the validation until a check accounts for it.
"""

import re
from dataclasses import dataclass
from itertools import takewhile

from .cells import Absent, Judged, flattened, numbers_in, phrase, reference, shows

_PASSAGES = ("h1", "h2", "h3", "p", "li", "caption", "figcaption")
_BREAK = re.compile(r"(?<=[.?!])\s+|(?<=\.”)\s+|\s*¶\s*")
# What is left where a template prints a value that is missing.
_DEBRIS = re.compile(r".None\b|\bnan\b|\(\)|\( | [.,;)](?!\d)")
_WORD = re.compile(r"[^\s():,]+")


def words(element, references=None):
    """An element's text. With `references`, by target, it has these in place of any numbering."""
    parts = [element.text or ""]
    for child in element:
        if references is not None and child.tag == "a":
            parts.append(references[child.get("href")])
        elif references is None or child.get("class") != "number":
            parts.append(" " if child.tag == "br" else _inner(child, references))
        parts.append(child.tail or "")
    return " ".join("".join(parts).split())


def _inner(element, references):
    text = element.text_content()
    return " " * text[:1].isspace() + words(element, references) + " " * text[-1:].isspace()


def is_bold(cell):
    plain = cell.xpath(".//text()[not(ancestor::strong or ancestor::th)]")
    return bool(cell.xpath("self::th|.//strong") and words(cell)) and not any(
        map(str.isalnum, "".join(plain))
    )


def list_mark(element):
    """The bullet or number before an item of a list."""
    parent = element.getparent()
    return {"ul": "•", "ol": f"{parent.index(element) + 1}."}.get(parent.tag, "")


@dataclass
class Passage:
    """A heading, paragraph, item or caption, and the rest of it that is not struck out."""

    text: str
    rest: str


class Audit:
    """The faults of one document. `figures` gets, by id, the check of what each should draw."""

    def __init__(self, body):
        self.faults, self.values, self.figures = [], 0, {}
        self._references = {
            f"#{each.get('data-target')}": reference(each.get("id"))
            for each in body.xpath("//*[@data-target]")
        }
        blocks = [each for each in body if each.tag != "nav"]
        self.passages = {
            each: Passage(self.text(each), self.text(each))
            for block in blocks
            for each in block.iter(*_PASSAGES)
        }
        self.tables = {each: Table(self, each) for each in body.iter("table")}
        self.whole = Part(self, blocks)
        self.cues = []

    def text(self, element):
        return words(element, self._references)

    def expect(self, what, found, wanted):
        self.values += 1
        if found != wanted:
            self.faults.append(f"{what}: {found}, not {wanted}")

    def finish(self, texts):
        """Whatever is left is a fault, if it is a cell, a figure, a number or one of `texts`."""
        for part, cue in self.cues:
            self.faults += [f"should not say “{each}”" for _, each in part.sentences(cue)]
        known = re.compile("|".join(phrase(text).pattern for text in texts) or "$^")
        for _, each in self.whole.sentences(""):
            if numbers_in(each) or known.search(re.sub("⟦.*?⟧", "", each)):
                self.faults.append(f"unchecked “{each}”")
        printed = [passage.text for passage in self.passages.values()]
        printed += [self.text(cell) for table in self.tables for cell in table.iter("td", "th")]
        self.faults += [f"debris in “{text}”" for text in printed if _DEBRIS.search(text)]
        self.faults += ["debris" for passage in self.passages.values() if passage.text == "None"]
        for table in self.tables.values():
            widths = {len(row) for row in table.rows}
            self.expect(f"{table.name}: columns", widths - {len(table.headings)}, set())
            if left := [text for cell, text in table.unchecked.items() if text]:
                self.faults.append(f"{table.name}: unchecked {left[:5]}")
        drawn = [each.get("id") for each in self.whole.elements if each.tag == "figure"]
        self.expect("Figures", sorted(drawn), sorted(self.figures))
        return self


class Part:
    """Some of a document's blocks, such as a section."""

    def __init__(self, audit, elements):
        self.audit, self.elements = audit, list(elements)

    def __bool__(self):
        return bool(self.elements)

    def __add__(self, other):
        return Part(self.audit, [*self.elements, *other.elements])

    def select(self, path):
        """The blocks, or what is within them, that an XPath such as self::aside finds."""
        return Part(self.audit, (found for each in self.elements for found in each.xpath(path)))

    def section(self, id, expected=True):
        """The table or figure of this id, or the heading and what stands under it."""
        found = [each for each in self.elements if each.get("id") == id]
        self.audit.expect(f"“{id}” is there", bool(found), bool(expected))
        return self.under(found[0]) if found else Part(self.audit, [])

    def under(self, first):
        ends = _PASSAGES[: _PASSAGES.index(first.tag) + 1] if first.tag in _PASSAGES[:3] else None
        later = self.elements[self.elements.index(first) + 1 :] if ends else []
        return Part(self.audit, [first, *takewhile(lambda each: each.tag not in ends, later)])

    def until(self, *tags):
        first, rest = self.elements[:1], self.elements[1:]
        return Part(self.audit, [*first, *takewhile(lambda each: each.tag not in tags, rest)])

    def table(self, id, *caption, expected=True):
        """With its caption, which must have these values."""
        found = self.section(id, expected)
        if found and caption:
            found.says("", *caption, once=False)
        return self.audit.tables[found.elements[0]] if found else Table(self.audit, None)

    def headed(self, *headings, expected=True):
        """The table that has no id, and whose first heading is one of these."""
        tables = (self.audit.tables[each] for each in self.select("self::table[not(@id)]").elements)
        found = [table for table in tables if table.headings[0] in headings]
        self.audit.expect(f"Tables headed {headings}", len(found), int(bool(expected)))
        return found[0] if found else Table(self.audit, None)

    def figure(self, id, check):
        """The figure's caption. `check` takes a record and the figure as it was drawn."""
        self.audit.figures[id] = check
        return self.section(id)

    @property
    def passages(self):
        known = self.audit.passages
        return [known[each] for block in self.elements for each in block.iter(*_PASSAGES)]

    def sentences(self, cue):
        cue = re.compile(cue)
        return [
            (passage, each)
            for passage in self.passages
            if not cue.pattern or cue.search(passage.rest) or "^" in cue.pattern
            for each in _BREAK.split(passage.rest)
            if each and cue.search(each)
        ]

    def says(self, cue, *values, when=True, once=True):
        """A sentence that matches `cue` has these values, or there is none unless `when`."""
        if once:
            self.audit.cues.append((self, cue))
        self.audit.values += max(1, sum(not isinstance(v, Absent) for v in flattened(values)))
        found = self.sentences(cue) if when else []
        for passage, sentence in found:
            if shows(sentence, values):
                passage.rest = passage.rest.replace(sentence, "¶", 1)
                return
        if when:
            said = [sentence for _, sentence in found[:3]]
            self.audit.faults.append(f"no sentence on “{cue}” has {values}, among {said}")

    def refers(self, *ids):
        """Its references are to these, in this order. An id that is not text is left out."""
        found = re.findall("⟦(.*?)⟧", " ".join(passage.text for passage in self.passages))
        self.audit.expect("References", found, [id for id in ids if id and isinstance(id, str)])

    def has(self, text):
        return any(" ".join(text.split()) in passage.rest for passage in self.passages)

    def quotes(self, *texts):
        """Each text stands here word for word."""
        for text in (" ".join(each.split()) for each in texts):
            found = [passage for passage in self.passages if text in passage.rest]
            self.audit.expect(f"“{text}” is printed", bool(found), True)
            for passage in sorted(found, key=lambda each: each.text != text)[:1]:
                passage.rest = passage.rest.replace(text, "¶", 1)

    def reads(self, *lines):
        """Its passages are these, in this order. Each is a text or a list of values."""
        self.audit.expect(f"Passages beside {lines[:1]}", len(self.passages), len(lines))
        for passage, line in zip(self.passages, lines, strict=False):
            self.audit.expect(f"“{passage.text}” shows {line}", shows(passage.text, line), True)
            passage.rest = ""

    def states(self, *constants, apart_from="$^"):
        """The numbers that are left, other than in what matches `apart_from`, are these."""
        text = re.sub(apart_from, "", " ".join(passage.rest for passage in self.passages))
        self.audit.values += len(constants)
        if not shows(text, constants):
            self.audit.faults.append(f"“{text[:40]}…” states {numbers_in(text)}, not {constants}")
        for passage in self.passages:
            passage.rest = re.sub(r"\d|n/a", "", passage.rest)


class Table:
    """Without an element, it stands for one that is missing, and nothing is asked of it."""

    def __init__(self, audit, element):
        self._audit, self._element = audit, element
        self.name, self.headings, self.rows, self.unchecked = "", [], [], {}
        if element is None:
            return
        head, self.rows = (
            [[cell for cell in row for _ in range(int(cell.get("colspan", 1)))] for row in rows]
            for rows in (element.findall("thead/tr"), element.findall("tbody/tr"))
        )
        self.name = element.get("id") or words(next(element.iter("th")))
        self.headings = [" ".join(map(words, each)).strip() for each in zip(*head, strict=True)]
        self.headings = self.headings or ["", ""]
        self.unchecked = {cell: audit.text(cell) for row in self.rows for cell in row}
        self.unchecked |= {n: text for n, text in enumerate(self.headings) if numbers_in(text)}

    def __bool__(self):
        return self._element is not None

    def texts(self, column=0):
        return [self._audit.text(row[column]) for row in self.rows]

    def holds(self, rows):
        """It has just these rows. Each gives what is expected by heading, or by position."""
        if self:
            self._audit.expect(f"{self.name}: rows", len(self.rows), len(rows))
        for row, expected in zip(self.rows, rows, strict=False):
            for heading, wanted in expected.items():
                self._hold(row, heading, wanted)

    def has_columns(self, headings):
        lacking = [heading for heading in headings if self._column(heading) is None]
        self._audit.expect(f"{self.name} lacks", lacking, [])

    def is_headed(self, *headings):
        right = len(headings) == len(self.headings) and all(
            map(shows, self.headings, headings, strict=True)
        )
        self._audit.expect(f"{self.name}: {self.headings} are {headings}", right, True)

    def lists(self, facts):
        """It has just these facts, each under a key that starts so, in any order."""
        by_key = dict(zip(self.texts(), self.rows, strict=True))
        if self:
            self._audit.expect(f"{self.name}: facts", len(self.rows), len(facts))
        for start, wanted in facts.items() if self else ():
            keys = [key for key in by_key if key.startswith(start)]
            self._audit.expect(f"{self.name}: has “{start}”", bool(keys), True)
            for key in sorted(keys, key=len)[:1]:
                self._hold(by_key[key], 0, [start])
                self._hold(by_key[key], 1, wanted)

    def _hold(self, row, heading, wanted):
        column = heading if isinstance(heading, int) else self._column(heading)
        if column is None or column >= len(row):
            self._audit.faults.append(f"{self.name}: no single “{heading}” in {self.headings}")
            return
        cell, text = row[column], self._audit.text(row[column])
        value, fails = (wanted.value, wanted.fails) if isinstance(wanted, Judged) else (wanted, 0)
        bold = cell.tag == "td" and is_bold(cell)
        self._audit.values += 1
        if not shows(text, value) or bold != bool(fails):
            place = f"{self.name}, {words(row[0])}, {heading}"
            self._audit.faults.append(f"{place}: {text}{' in bold' * bold}, not {wanted}")
        self.unchecked.pop(cell, None)

    def _column(self, heading):
        """The one that is headed so, or else the one with these words and no other numbers."""
        wanted, texts = heading.casefold(), [text.casefold() for text in self.headings]
        found = [n for n, text in enumerate(texts) if text == wanted] or [
            n
            for n, text in enumerate(texts)
            if set(_WORD.findall(wanted)) <= set(_WORD.findall(text))
            and numbers_in(wanted) == numbers_in(text)
        ]
        if len(found) != 1:
            return None
        self.unchecked.pop(found[0], None)
        return found[0]
