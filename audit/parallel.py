"""Spread independent pieces of work over threads, with results that do not depend on how many."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import lru_cache
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_jobs: ContextVar[int | None] = ContextVar("jobs", default=None)


def jobs() -> int:
    """How many workers the caller may use: the enclosing `workers(n)`, or every usable core."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return _jobs.get() or cores or 1


@contextmanager
def workers(count: int | None) -> Iterator[None]:
    token = _jobs.set(count)
    try:
        yield
    finally:
        _jobs.reset(token)


@contextmanager
def reproducibly(count: int | None) -> Iterator[None]:
    """BLAS adds in an order that depends on its threads, so it gets one; callers spread their own work."""
    import scipy.linalg  # noqa: F401  (only a library that is loaded can be limited)
    from threadpoolctl import threadpool_limits

    with workers(count), threadpool_limits({"blas": 1} | ({"openmp": count} if count else {})):
        yield


@lru_cache(maxsize=1)
def _openmp(_modules_loaded: int) -> Any:
    """The OpenMP libraries in this process. Finding them is slow, and only an import adds one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="openmp")


def thread_map(function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """`map` over threads, in order. Work nested inside a piece runs on that piece's thread.

    Callers cut their work by its size and never by `jobs()`, so that sums keep one order.
    """
    pieces = list(items)
    count = min(jobs(), len(pieces))
    if count <= 1:
        return [function(piece) for piece in pieces]

    def alone(piece: T) -> R:
        with workers(1), openmp.limit(limits=1):  # its limit belongs to the thread that sets it
            return function(piece)

    pool, openmp = ThreadPoolExecutor(count), _openmp(len(sys.modules))
    try:
        with openmp.limit(limits=1):
            futures = [pool.submit(copy_context().run, alone, piece) for piece in pieces]
            return [future.result() for future in futures]
    finally:
        pool.shutdown(cancel_futures=True)
