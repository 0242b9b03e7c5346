"""Which cases run which lines, and so which are worth trying on a mutant, in what order."""

import functools
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from unittest.mock import patch

import coverage
from jinja2 import FileSystemLoader

from .suite import is_dependent


class Reach:
    def __init__(self):
        self.kills = defaultdict(Counter)
        self.templates = defaultdict(set)
        # From before the cases are collected, so that what runs on import is seen too.
        self.lines = coverage.Coverage(data_file=None, config_file=False, source=["src"])
        self.lines.set_option("run:core", "ctrace")  # the default can't tell cases apart
        self.lines.start()

    def measure(self, suite):
        load, running = FileSystemLoader.get_source, [None]

        def before_each(case):
            _empty_caches()
            running[0] = case.name
            self.lines.switch_context(case.name)

        def noted(*arguments):
            found = load(*arguments)
            self.templates[found[1]].add(running[0])
            return found

        with patch.object(FileSystemLoader, "get_source", noted):
            suite.run_unmutated(before_each)
        self.lines.stop()
        _empty_caches()
        self.by_line = functools.cache(self.lines.get_data().contexts_by_lineno)
        self.shares = functools.cache(self._shares)
        self.cases = suite.cases

    def as_it_runs(self, mutant):
        """A function that is called on import can't be swapped afterwards."""
        by_line = self.by_line(str(mutant.path))
        on_import = any("" in by_line.get(line, ()) for line in mutant.lines)
        return replace(mutant, in_function=False) if on_import else mutant

    def cases_for(self, mutant, first=None):
        """The cases that run the mutant's statement, the likeliest to kill it soon first."""
        if mutant.is_template:
            reaching = self.templates[str(mutant.path)]
        else:
            by_line = self.by_line(str(mutant.path))
            reaching = {name for line in mutant.lines for name in by_line.get(line, ())} - {""}
            if not (reaching or mutant.in_function):
                reaching = {name for names in by_line.values() for name in names}

        own = self.shares(str(mutant.path))

        def promise(case):
            kills = sum(self.kills[near][case.name] * weight for near, weight in _near(mutant))
            return (
                case.name == first,
                case.name in reaching,
                (kills + own[case.name] + 0.02) / case.seconds**0.5,
            )

        # What takes effect on import, such as a constant, may be used anywhere.
        anywhere = not (mutant.in_function or mutant.is_template)
        cases = [case for case in self.cases if anywhere or case.name in reaching]
        return sorted(cases, key=promise, reverse=True)

    def _shares(self, path):
        """A case that runs lines which few others do was probably written for that module."""
        shares = Counter()
        for names in self.by_line(path).values():
            shares.update(dict.fromkeys(names, 1 / len(names)))
        return shares

    def learn(self, mutant, killer):
        for near, _ in _near(mutant):
            self.kills[near][killer] += 1


def _near(mutant):
    """Its function, module and package, and how much a kill in each says of the next."""
    return (mutant.place, 1), (mutant.module, 0.3), (mutant.module.rpartition(".")[0], 0.03)


def within(seconds, cases):
    """As many of the cases as fit in that time, the earlier ones first."""
    for case in cases:
        if case.seconds <= seconds:
            seconds -= case.seconds
            yield case


def _empty_caches():
    """A cached result would hide a line from the next case, and a mutant from all."""
    for name, module in list(sys.modules.items()):
        if is_dependent(name):
            for value in vars(module).values():
                if isinstance(value, functools._lru_cache_wrapper):
                    value.cache_clear()
