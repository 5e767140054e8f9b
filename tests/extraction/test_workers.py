import os
import signal
from functools import partial
from itertools import count, islice
from multiprocessing.connection import Connection
from pathlib import Path

import pytest
import torch

from spacy_nested.errors import InputError, PipelineError
from spacy_nested.extraction import workers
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


def die_while_sending(_):
    def send_half(connection, data):
        os.write(connection.fileno(), len(data).to_bytes(4) + bytes(data[:100]))
        os.kill(os.getpid(), signal.SIGKILL)

    Connection._send_bytes = send_half
    return bytes(10_000)


def test_a_worker_that_is_killed_while_it_sends_is_an_error_and_not_a_hang():
    with pytest.raises(PipelineError, match="worker process was killed"):
        list(map_in_order(die_while_sending, [1], 2))


def test_workers_that_cannot_be_forked_are_sent_their_work():
    assert list(map_in_order(partial(pow, 2), range(5), 2, fork=False)) == [1, 2, 4, 8, 16]


@pytest.mark.parametrize(("quota", "threads"), [("max 100", 4), ("250 100", 3), ("10 100", 1)])
def test_threads_stay_within_the_cores_and_the_quota_of_a_container(monkeypatch, quota, threads):
    Path("cpu.max").write_text(quota)
    monkeypatch.setattr(workers, "CPU_QUOTA_FILE", Path("cpu.max"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(4), raising=False)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 64)
    assert workers.choose_threads() == threads
