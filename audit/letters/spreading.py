"""Run tasks in this process, on this machine's cores or on a cluster, through one interface."""

import os
import signal
import threading
import time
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
        # Unlike the standard pool, it neither inherits threads' locks nor reruns the caller's script.
        from joblib.externals.loky import ProcessPoolExecutor

        pool = ProcessPoolExecutor(processes, initializer=_follow, initargs=(os.getpid(),))
        try:
            yield pool
        except BaseException:
            pool.shutdown(kill_workers=True)
            raise
        pool.shutdown()


def _follow(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and ends if that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # elsewhere an orphan keeps its parent's id
        threading.Thread(target=watch, daemon=True).start()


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
