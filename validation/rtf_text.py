"""The text of an RTF file, read from the specification's syntax with none of the writer's code."""

import re
from itertools import groupby

_TOKEN = re.compile(r"\\([a-z]+)(-?\d+)? ?|\\'([0-9a-f]{2})|\\(.)|([{}])|[\r\n]+|([^\\{}\r\n]+)")
_NOT_BODY = {"fonttbl", "colortbl", "stylesheet", "info", "header", "footer", "pict", "*"}
_CHARACTERS = {"tab": "\t", "line": " "}


def paragraphs(content):
    """Each paragraph and table cell of the body that has any text. Braces must be balanced."""
    lines = ("".join(text for text, _ in runs) for runs in marked_paragraphs(content))
    return [line for line in lines if line.strip()]


def marked_paragraphs(content):
    """Each as runs: a text, and the first control word of each group around it, such as b."""
    groups, lines, stand_in, opened = [], [[]], False, False
    for word, number, byte, symbol, brace, plain in _TOKEN.findall(content.decode("ascii")):
        if opened:
            groups[-1] = word or symbol
        opened = brace == "{"
        if brace:
            groups = [*groups, ""] if opened else groups[:-1]
        elif not (word or byte or symbol or plain) or not _NOT_BODY.isdisjoint(groups):
            continue
        elif word in ("par", "cell"):
            lines.append([])
        else:
            text = plain or symbol or bytes.fromhex(byte).decode("cp1252")
            text = chr(int(number) % 2**16) if word == "u" else text or _CHARACTERS.get(word, "")
            lines[-1].append((text[stand_in:], frozenset(groups)))
            stand_in = word == "u"
    if groups:
        raise ValueError("a group is left open")
    return [list(_joined(runs)) for runs in lines]


def _joined(runs):
    """A character beyond the basic plane comes in two halves."""
    for marks, alike in groupby(runs, key=lambda run: run[1]):
        text = "".join(text for text, _ in alike)
        yield text.encode("utf-16", "surrogatepass").decode("utf-16"), marks
