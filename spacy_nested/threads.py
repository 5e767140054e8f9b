"""Using torch inside someone else's process: after a fork, and without touching their state."""

import multiprocessing
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache

import torch


@cache
def survive_forks() -> None:
    """Torch's thread pool is dead in a forked child, which would wait on it for ever."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


@contextmanager
def one_thread_in_workers() -> Iterator[None]:
    """The other workers of `multiprocessing` need the cores. The count is put back afterwards."""
    threads = torch.get_num_threads()
    if threads == 1 or not multiprocessing.parent_process():
        yield
        return
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def keeping_random_state() -> AbstractContextManager:
    """For building modules whose random weights are about to be replaced."""
    return torch.random.fork_rng(devices=[])
