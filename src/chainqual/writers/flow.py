"""What Word and RTF, which break the pages themselves, must both be told of an element."""

import re

from lxml.html import HtmlElement

from chainqual.writers.structure import has_class

EXHIBIT_NUMBER = re.compile(r"((Table|Figure) .*?)(\d+)\.")


def twips(points: float | str) -> int:
    """Their unit of length, a twentieth of a point."""
    return round(20 * float(points))


def starts_page(element: HtmlElement) -> bool:
    opens_parent = element.getprevious() is None and has_class(element.getparent(), "new-page")
    return opens_parent or has_class(element, "new-page")


def stays_with_next(element: HtmlElement) -> bool:
    """Of a paragraph or a table's row."""
    if element.tag == "caption" or has_class(element, "keep") or element.getparent().tag == "thead":
        return True
    ends_exhibit = element.tag in ("figcaption", "tr") and element.getnext() is None
    return ends_exhibit and leads_on(next(element.iterancestors("figure", "table")))


def leads_on(exhibit: HtmlElement) -> bool:
    """Whether a table or figure must share its page with what follows."""
    return has_class(exhibit, "keep") or followed_by_note(exhibit)


def followed_by_note(element: HtmlElement) -> bool:
    return (following := element.getnext()) is not None and has_class(following, "note")
