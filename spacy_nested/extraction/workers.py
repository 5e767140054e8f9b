"""Mapping a function over a stream of batches, in order, with several processes."""

import math
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

import torch
from threadpoolctl import threadpool_limits

from spacy_nested.errors import PipelineError

Item = TypeVar("Item")
Result = TypeVar("Result")

BATCH_CHARS = 50_000
BATCH_ITEMS = 500
CPU_QUOTA_FILE = Path("/sys/fs/cgroup/cpu.max")


def count_cores() -> int:
    """The cores that this process may run on, within any quota of its container."""
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    # The file is missing or says "max" where there is no quota.
    with suppress(OSError, ValueError):
        quota, period = map(int, CPU_QUOTA_FILE.read_text(encoding="ascii").split())
        cores = min(cores, math.ceil(quota / period))
    return cores


def limit_threads(count: int) -> None:
    """For the rest of this process: torch's, which the encoders follow, and numpy's."""
    torch.set_num_threads(count)
    threadpool_limits(count, "blas")


def choose_threads() -> int:
    """For a lone process. Torch counts the machine's cores, of which a container may get few."""
    return min(torch.get_num_threads(), count_cores())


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
    work: Callable[[Item], Result], items: Iterable[Item], n_process: int, *, fork: bool = True
) -> Generator[Result, None, None]:
    """Like `map`. It reads only a few items ahead, where `Executor.map` would read them all.

    The workers of a `ProcessPoolExecutor` share one pipe, so that one which is killed while it
    sends leaves the parent waiting for ever. Here each has its own, which ends when it does.
    """
    if n_process == 1:
        yield from map(work, items)
        return
    idle: SimpleQueue[_Worker] = SimpleQueue()

    def call(item: Item) -> Result:
        worker = idle.get()
        try:
            return worker.call(item)
        finally:
            idle.put(worker)

    # Forked workers start at once and share the loaded weights, but only Linux forks safely.
    pickled = None if fork and sys.platform == "linux" else pickle.dumps(work)
    with ExitStack() as cleanup:
        # It starts no thread until it has work, which is after the last fork.
        threads = ThreadPoolExecutor(n_process)
        cleanup.callback(threads.shutdown, cancel_futures=True)
        for _ in range(n_process):
            idle.put(worker := _Worker(work, pickled))
            cleanup.callback(worker.stop)
        waiting: deque[Future[Result]] = deque()
        for item in items:
            waiting.append(threads.submit(call, item))
            while waiting and (len(waiting) >= 4 * n_process or waiting[0].done()):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


class _Worker:
    """It is forked, unless its work comes `pickled`."""

    def __init__(self, work: Callable[[Any], Any], pickled: bytes | None):
        context: Any = multiprocessing.get_context("spawn" if pickled else "fork")
        self.connection, far_end = context.Pipe()
        # As an argument it would hold up `start`, so that workers would import torch in turn.
        self.unsent = pickled
        arguments = None if pickled else work, far_end
        self.process = context.Process(target=_serve, args=arguments, daemon=True)
        with far_end:
            self.process.start()

    def call(self, item: Any) -> Any:
        try:
            if self.unsent:
                self.connection.send_bytes(self.unsent)
                self.unsent = None
            self.connection.send(item)
            result, error = self.connection.recv()
        except (EOFError, OSError):
            raise PipelineError(
                "A worker process was killed, most likely for lack of memory. Lower --n-process."
            ) from None
        if error is not None:
            raise error
        return result

    def stop(self) -> None:
        self.process.kill()
        self.process.join()


def _serve(work: Callable[[Any], Any] | None, connection: Connection) -> None:
    # The other workers need the cores, and a forked process has none of its parent's threads.
    limit_threads(1)
    # Only the parent has anything to clean up or report.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        work = work or connection.recv()
        while True:
            item = connection.recv()
            try:
                reply = work(item), None
            except Exception as error:
                error.add_note(f"In a worker process:\n{traceback.format_exc()}")
                connection.send((None, error))
            else:
                connection.send(reply)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
