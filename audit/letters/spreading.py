"""Run tasks in this process, on this machine's cores or on a cluster, through one interface."""

import gc
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from typing import Any, TypeVar

from audit.cluster import cluster

T = TypeVar("T")


class _Here(Executor):
    def submit(self, task: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future = Future[T]()
        future.set_result(task(*args, **kwargs))
        return future


@contextmanager
def executor_for(processes: int, scheduler: str | None) -> Iterator[Executor]:
    if scheduler:
        with cluster(scheduler) as executor:
            yield executor
    elif processes == 1:
        yield _Here()
    else:
        # Unlike the standard pool, it neither forks a process that has threads nor reruns the caller's script.
        from joblib.externals.loky import ProcessPoolExecutor

        pool = ProcessPoolExecutor(processes, initializer=_collect_rarely)
        try:
            yield pool
        finally:
            pool.shutdown(kill_workers=True)


def _collect_rarely() -> None:
    """Laying out a page makes many thousands of objects that live until it is done."""
    gc.set_threshold(50_000)


def as_finished(executor: Executor, tasks: Iterable[Callable[[], T]], in_flight: int) -> Iterator[T]:
    """Each task's answer. At most `in_flight` tasks and answers exist at a time."""
    pending: set[Future[T]] = set()
    waiting = iter(tasks)
    while True:
        while len(pending) < in_flight and (task := next(waiting, None)):
            pending.add(executor.submit(task))
        if not pending:
            return
        done, pending = wait(pending, return_when=FIRST_COMPLETED)
        while done:
            yield done.pop().result()
