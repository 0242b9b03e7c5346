import os
import threading
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from chainqual import ChainqualError
from chainqual import diagnostics as d
from chainqual.diagnostics import blocks

from .samples import EVERYTHING, mixture


@pytest.mark.parametrize("name", EVERYTHING)
@pytest.mark.parametrize("draws", [61, 300])
def test_a_variable_has_the_same_bits_in_any_company(name, draws, monkeypatch):
    function, x = EVERYTHING[name], mixture(3, draws)
    x[1, 5, 2] = np.nan
    x.flags.writeable = False
    alone = np.stack([function(x[..., column]) for column in range(x.shape[-1])], axis=-1)
    assert_array_equal(function(x), alone, strict=True)
    monkeypatch.setattr(blocks, "BLOCK_DRAWS", 3 * 3 * draws)
    monkeypatch.setenv("CHAINQUAL_THREADS", "3")
    assert_array_equal(function(np.asfortranarray(x)), alone, strict=True)


@pytest.mark.parametrize("name", EVERYTHING)
def test_results_take_the_trailing_shape(name):
    function, x = EVERYTHING[name], mixture()[..., :6]
    flat = function(x)
    own = flat.shape[:-1]
    assert_array_equal(function(x.reshape(4, 50, 2, 3)), flat.reshape(*own, 2, 3), strict=True)
    assert function(x[..., :0]).shape == (*own, 0)
    assert type(function(x[..., 0])) is (np.ndarray if own else float)


def test_the_input_is_never_copied_whole(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_DRAWS", 4000)
    monkeypatch.setenv("CHAINQUAL_THREADS", "1")
    x = np.random.default_rng(1).random((300, 1000, 4), dtype=np.float32).T
    tracemalloc.start()
    d.rhat(x, "split")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < x.nbytes / 4


def test_a_summary_of_long_chains_holds_few_copies_of_them():
    x = np.random.default_rng(1).standard_normal((4, 50_000, 1))
    d.summarise(x)  # so that the table of normal scores is not counted
    tracemalloc.start()
    d.summarise(x)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10 * x.nbytes


@pytest.mark.parametrize(
    ("count", "sizes"), [(3, [3]), (7, [2, 2, 3]), (12, [3] * 4), (16, [2] * 8)]
)
def test_blocks_that_outnumber_the_threads_are_shared_evenly(count, sizes, monkeypatch):
    monkeypatch.setenv("CHAINQUAL_THREADS", "4")
    monkeypatch.setattr(blocks, "BLOCK_DRAWS", 30)
    assert [part.stop - part.start for part in blocks.in_blocks(count, 10)] == sizes


@pytest.mark.parametrize(("threads", "size", "here"), [(1, 8, True), (2, 16, True), (2, 8, False)])
def test_threads_start_only_for_several_blocks(threads, size, here, monkeypatch):
    monkeypatch.setenv("CHAINQUAL_THREADS", str(threads))
    monkeypatch.setattr(blocks, "BLOCK_DRAWS", size)
    caller = threading.get_ident()
    ran_here = blocks.map_blocks(
        lambda block: np.full(len(block), threading.get_ident() == caller), np.ones((2, 4, 2))
    )
    assert ran_here.tolist() == [here, here]


def test_the_thread_count_is_the_setting_or_the_usable_cpus(monkeypatch):
    monkeypatch.setenv("CHAINQUAL_THREADS", " 7 ")
    assert blocks.thread_count() == 7
    monkeypatch.delenv("CHAINQUAL_THREADS")
    monkeypatch.setattr(os, "process_cpu_count", lambda: 6)
    assert blocks.thread_count() == 6
    monkeypatch.setattr(os, "process_cpu_count", lambda: None)
    assert blocks.thread_count() == 1


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="the system has no affinity")
def test_only_the_cpus_that_the_process_may_use_are_counted(monkeypatch):
    monkeypatch.delenv("CHAINQUAL_THREADS", raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", {0: {1, 4, 5}}.get)
    assert blocks.thread_count() == 3


@pytest.mark.parametrize("setting", ["0", "-1", "two", "1.5"])
def test_a_bad_thread_count_is_refused(setting, monkeypatch):
    monkeypatch.setenv("CHAINQUAL_THREADS", setting)
    with pytest.raises(ChainqualError, match=f"CHAINQUAL_THREADS is '{setting}'"):
        d.rhat(mixture())
