"""The numbers of sections, tables and figures, the references to them, and the contents."""

from collections import Counter

from ..audit import words


def hold_numbering(audit, body, prefix):
    counts, names, entries = Counter(), {}, {"Section": [], "Table": [], "Figure": []}
    for block in body.xpath("h1|h2|table[caption]|figure"):
        counts[block.tag] += 1
        counts["h2"] *= block.tag != "h1"
        line = next(block.iter("caption", "figcaption"), block)
        if line is block:
            kind, number = "Section", f"{counts['h1']}.{counts['h2']}".removesuffix(".0")
            label, name = number, f"Section {number}"
        else:
            kind = block.tag.capitalize()
            number = name = f"{kind} {f'{prefix}-' if prefix else ''}{counts[block.tag]}"
            label = f"{number}."
        audit.expect("Number", words(line[0]), label)
        title = words(line[1]) if kind == "Figure" else words(line).removeprefix(label).strip()
        names[target := f"#{block.get('data-target')}"] = name
        entries[kind].append([target, f"{number} {title}".removesuffix(".")])
    for link in body.xpath("//a[not(ancestor::nav)]"):
        audit.expect("Reference", words(link), names.get(link.get("href")))
    found = [[link.get("href"), words(link)] for link in body.xpath("nav/p/a")]
    wanted = [entry for own in entries.values() for entry in own]
    audit.expect("Entries of the contents", len(found), len(wanted))
    for entry, expected in zip(found, wanted, strict=False):
        audit.expect("An entry of the contents", entry, expected)
