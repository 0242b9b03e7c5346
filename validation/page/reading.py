"""A document as a command wrote it.

Typesetting takes far longer than all the rest. So some documents are written in full, and each
file is held to the filled template. The others stop at that template, or at its figures, and
a batch of theirs has no worker processes.
"""

import copy
import hashlib
import json
import math
import tempfile
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from unittest.mock import patch

import pytest

import chainqual as cq
from chainqual.batch.outcome import assess_fit
from chainqual.writers.document import Document

from ..pdf_pages import read_pages
from ..studies import command
from .drawn import read_figure

EPOCH, TIME = "1800000123", "2027-01-15 08:02:03 UTC"


class Written:
    """The output of a command. Unless `in_full`, page one has `room` for so many characters.

    If it is run `twice`, this is the output of the second run.
    """

    def __init__(self, name, given, *, in_full=False, room=math.inf, twice=False):
        self.given, self.in_full, self.room = given, in_full, room
        with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as setting:
            setting.setenv("SOURCE_DATE_EPOCH", EPOCH)
            setting.setenv("CHAINQUAL_THREADS", "1")
            if not in_full:
                setting.setattr(Document, "page_count", lambda each: 1 + (len(each.text) > room))
                setting.setattr("chainqual.batch.run.on_processes", _in_this_process)
            arguments = given.write(Path(folder), name)
            self.hashes = {
                path: hashlib.sha256(content).hexdigest()
                for path, content in _contents(Path(folder)).items()
            }
            write = Document.files if in_full else lambda *_, **__: {}
            with patch.object(Document, "files", autospec=True, side_effect=write) as files:
                if name == "in memory":
                    self.hashes = {}
                    cq.write_appendix(cq.assess(given.fits["fit"]), Path(folder, "out"))
                else:
                    for again in [[], ["--overwrite"]][: 1 + twice]:
                        run = command(name, *arguments, *again, "-o", Path(folder, "out"))
            if not files.called:
                raise RuntimeError(f"chainqual {name} wrote nothing: {run.output}")
            self.files = _contents(Path(folder, "out"))
        self._document = files.call_args.args[0]
        self.body = self._document.body

    def file(self, extension):
        names = (name for name in self.files if name.endswith(extension) and "/" not in name)
        (content,) = (self.files[name] for name in names)
        return content

    @cached_property
    def results(self):
        return json.loads(self.files["results.json"])

    @cached_property
    def manifest(self):
        return json.loads(self.file("manifest.json"))

    @property
    def running(self):
        """What the header and the footer of each page must hold, but for the title."""
        plan = self.given.plan
        style = [plan["style"].get("sponsor"), plan["style"].get("mark", "").upper()]
        return [plan["study"]["protocol"], *filter(None, style)]

    @cached_property
    def pages(self):
        return read_pages(self.file("pdf"))

    @property
    def formulas(self):
        """The source of each, which the files have only as a drawing."""
        places = self.body.xpath("p[@class='formula']/img/@data-picture")
        return [self._document.pictures[int(place)].source for place in places]

    def figures(self, ids):
        """By id, as the PDF has them. If there is none, they are typeset by themselves."""
        body = self.body
        if self.in_full:
            pdf, pages = self.file("pdf"), self.pages
        else:
            body, pictures = copy.deepcopy(body), []
            body[:] = [each for each in body.findall("figure") if each.get("id") in ids]
            for image, caption in body:
                caption.drop_tree()
                pictures.append(self._document.pictures[int(image.get("data-picture"))])
                image.set("data-picture", str(len(pictures) - 1))
            (pdf,) = (
                replace(self._document, body=body, pictures=pictures).files("", ["pdf"]).values()
            )
            pages = read_pages(pdf)
        numbers = {each.get("id"): each[0].get("data-picture") for each in body.findall("figure")}
        return {id: read_figure(pdf, pages, numbers[id]) for id in ids}


def _in_this_process(job, fits):
    """In place of a batch's workers, which are slow to start and hidden from code coverage."""
    return (assess_fit(job, fit) for fit in fits)


def _contents(folder):
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
