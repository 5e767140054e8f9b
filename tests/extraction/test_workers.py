import os
from itertools import count, islice

import pytest
import torch

from spacy_nested.errors import InputError, PipelineError
from spacy_nested.extraction.workers import BATCH_CHARS, make_batches, map_in_order


def test_batches_stay_within_their_size_unless_one_item_is_larger():
    half = BATCH_CHARS // 2
    sizes = [half, half, 1, 3 * half, 1]
    assert list(make_batches(sizes, int)) == [[half, half], [1], [3 * half], [1]]


def test_workers_keep_the_order_and_read_only_a_little_ahead():
    endless = count()
    results = map_in_order(str, endless, 2)
    assert list(islice(results, 20)) == [str(number) for number in range(20)]
    results.close()
    assert next(endless) < 30


def multiply(size):
    return int(
        (torch.ones(size, size) @ torch.ones(size, size)).exp().isinf().sum()
    ), torch.get_num_threads()


def test_workers_use_one_thread_each_even_after_torch_has_started_more():
    torch.set_num_threads(2)
    try:
        assert multiply(300) == (90_000, 2)
        assert list(map_in_order(multiply, [300] * 3, 2)) == [(90_000, 1)] * 3
    finally:
        torch.set_num_threads(1)


def refuse(line):
    raise InputError("no good", "a.txt", line)


def test_an_error_in_a_worker_reaches_the_caller_whole():
    with pytest.raises(InputError, match="In a worker process") as raised:
        list(map_in_order(refuse, [3], 2))
    assert str(raised.value) == "a.txt:3: no good"


def test_a_worker_that_dies_is_an_error_and_not_a_hang():
    with pytest.raises(PipelineError, match="worker process was killed"):
        list(map_in_order(os._exit, [1], 2))
