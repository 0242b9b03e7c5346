"""The list of mutants that are known to survive, and the figures of a run."""

import tomllib
from collections import Counter
from pathlib import Path

from .trials import Fate

LIST = Path(__file__).with_name("survivors.toml")
KINDS = {
    "no effect": "change no result",
    "speed": "change only speed or memory",
    "rounding": "change only rounding, within the tolerance",
    "wording": "change only the wording of a message",
    "alive": "change a result, and no case notices",
}


def read_list(modules):
    """The kind of each listed survivor in these modules, by its key."""
    groups = tomllib.loads(LIST.read_text(encoding="utf-8"))["group"]
    return {
        f"{place}: {change}": KINDS[group["kind"]]
        for group in groups
        for place, changes in group["mutants"].items()
        if place.partition(":")[0] in modules
        for change in changes
    }


def complaints(fates, listed):
    """Survivors that aren't listed, and entries that name no survivor."""
    survivors = [key for key, fate in fates.items() if fate is Fate.SURVIVED]
    yield from (f"Not listed: {key}" for key in survivors if key not in listed)
    for key in listed:
        if key not in survivors:
            yield f"Listed, but {'killed' if key in fates else 'no longer made'}: {key}"


def figures(fates, listed):
    """Rows of a count and what it counts."""
    counts = Counter(fates.values())
    kinds = Counter(listed.get(key) for key, fate in fates.items() if fate is Fate.SURVIVED)
    yield len(fates), "mutants"
    yield counts[Fate.FAILED], "killed by a failing case"
    yield counts[Fate.TIMED_OUT], "killed by the time limit"
    yield from ((kinds[kind], f"survive and {kind}") for kind in KINDS.values())
    yield kinds[None], "survive and are not listed"
