"""Mapping a function over a stream of batches, in order, with several processes."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

import torch

from spacy_nested.errors import PipelineError

Item = TypeVar("Item")
Result = TypeVar("Result")

BATCH_CHARS = 50_000
BATCH_ITEMS = 500
# Forked workers start at once and share the loaded weights, but only Linux forks safely.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"

_work: Callable[[Any], Any]


def count_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def make_batches(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Lists of items that stay within `BATCH_CHARS`, unless one item alone is larger."""
    batch: list[Item] = []
    total = 0
    for item in items:
        if batch and (total + size(item) > BATCH_CHARS or len(batch) == BATCH_ITEMS):
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size(item)
    if batch:
        yield batch


def map_in_order(
    work: Callable[[Item], Result], items: Iterable[Item], n_process: int
) -> Iterator[Result]:
    """Like `map`. It reads only a few items ahead, where `Executor.map` would read them all."""
    if n_process == 1:
        yield from map(work, items)
        return
    context = multiprocessing.get_context(START_METHOD)
    pool = ProcessPoolExecutor(n_process, context, _start_worker, (work,))
    waiting: deque[Future[Result]] = deque()
    try:
        for item in items:
            waiting.append(pool.submit(_run, item))
            if len(waiting) >= 4 * n_process:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    except BrokenProcessPool:
        raise PipelineError(
            "A worker process was killed, most likely for lack of memory. Lower --n-process."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    # A forked process has none of its parent's threads, and would wait for them for ever.
    torch.set_num_threads(1)
    # Only the parent has anything to clean up or report.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(item: Any) -> Any:
    return _work(item)
