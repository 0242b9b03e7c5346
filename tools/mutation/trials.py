"""Try each mutant against the cases, in a forked process that ends at the first failure."""

import gc
import mmap
import os
import resource
import signal
import sys
import traceback
import warnings
from collections import defaultdict, deque
from dataclasses import dataclass, replace
from enum import IntEnum
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType

from jinja2 import FileSystemLoader

from .suite import Case, SuiteError, forget_package, import_again

_MEMORY_BYTES = 8 * 2**30
_SPARE_SECONDS, _SLOWDOWN = 3, 10  # a case may take this much CPU time, beyond its usual


class Fate(IntEnum):
    """The exit status of a trial."""

    SURVIVED = 10
    FAILED = 11
    TIMED_OUT = -signal.SIGPROF


@dataclass(frozen=True)
class Outcome:
    fate: Fate
    case: Case | None  # the one that ended the trial


class Trials:
    def __init__(self, suite, workers):
        self.suite, self.workers = suite, workers
        self.sound, self.unsound = defaultdict(set), defaultdict(set)
        self.functions = defaultdict(list)
        for function in gc.get_objects():
            if type(function) is FunctionType:
                code = function.__code__
                self.functions[code.co_filename, code.co_qualname].append(function)
        gc.freeze()  # or each fork would copy all memory as its collector ran

    def run(self, mutants, cases_for):
        """Yield each mutant with its outcome, as they finish."""
        waiting, running = deque(mutants), {}
        while waiting or running:
            while waiting and len(running) < self.workers:
                mutant, reached = waiting.popleft(), memoryview(mmap.mmap(-1, 4)).cast("i")
                cases = cases_for(mutant, self.unsound[_needs_no_import(mutant)])
                running[self._start(mutant, cases, reached)] = mutant, cases, reached
            mutant, outcome = _finished(running)
            if outcome.fate is Fate.SURVIVED or self._is_sound(mutant, outcome.case):
                yield mutant, outcome
            else:
                waiting.appendleft(mutant)

    def _is_sound(self, mutant, case):
        """Whether the case passes in such a trial without the mutant.

        One whose fixtures hold on to the first import may not, and is then no longer used.
        """
        sound, unsound = (
            self.sound[_needs_no_import(mutant)],
            self.unsound[_needs_no_import(mutant)],
        )
        if case.name not in sound | unsound:
            harmless = replace(mutant, span=slice(0, 0), replacement="")
            _, status = os.waitpid(self._start(harmless, [case], [0]), 0)
            (sound if os.waitstatus_to_exitcode(status) == Fate.SURVIVED else unsound).add(
                case.name
            )
        return case.name in sound

    def _start(self, mutant, cases, reached):
        sys.stdout.flush()
        # The other threads are idle: they only wait for calls to a child process.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            if process := os.fork():
                return process
        try:
            os._exit(self._trial(mutant, cases, reached))
        except BaseException:
            traceback.print_exc()
            os._exit(1)

    def _trial(self, mutant, cases, reached):
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
        if mutant.is_template:
            _replace_template(mutant)
            loaded = True
        else:
            code = compile(mutant.source(), mutant.path, "exec")
            loaded = mutant.in_function and self._replace_function(mutant, code)
            if not loaded:
                _replace_module(mutant, code)
        for reached[0], case in enumerate(cases):
            signal.setitimer(signal.ITIMER_PROF, _SPARE_SECONDS + _SLOWDOWN * case.seconds)
            if not ((loaded or _imports(case)) and self.suite.passes(case)):
                return Fate.FAILED
        return Fate.SURVIVED

    def _replace_function(self, mutant, code):
        """Much quicker than importing the package again. False if the function is not loaded."""
        code = [each for each in _nested(code) if each.co_qualname == mutant.owner][-1]
        # A decorator has run already, so the functions that it made are changed too.
        made = [each for each in _nested(code) if not each.co_name.startswith(("<", "__"))]
        for each in (code, *made):
            for function in self.functions[str(mutant.path), each.co_qualname]:
                if function.__code__.co_freevars != each.co_freevars:
                    return False
                function.__code__ = each
        return bool(self.functions[str(mutant.path), mutant.owner])


def _nested(code):
    """At any depth, since a generic function lies within the scope of its type parameters."""
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield constant
            yield from _nested(constant)


def _needs_no_import(mutant):
    return mutant.in_function or mutant.is_template


def _replace_template(mutant):
    usual = FileSystemLoader.get_source

    def get_source(*arguments):
        text, path, is_current = usual(*arguments)
        return mutant.source() if path == str(mutant.path) else text, path, is_current

    FileSystemLoader.get_source = get_source


def _replace_module(mutant, code):
    forget_package()
    usual = SourceFileLoader.get_code
    SourceFileLoader.get_code = lambda loader, name: (
        code if loader.path == str(mutant.path) else usual(loader, name)
    )


def _imports(case):
    try:
        import_again(case)
    except Exception:
        return False
    return True


def _finished(running):
    process, status = os.wait()
    mutant, cases, reached = running.pop(process)
    try:
        fate = Fate(os.waitstatus_to_exitcode(status))
    except ValueError:
        raise SuiteError(f"The trial of {mutant.key} broke down.") from None
    return mutant, Outcome(fate, None if fate is Fate.SURVIVED else cases[reached[0]])
