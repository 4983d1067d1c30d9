"""Silence a library's warnings from any number of threads at once."""

import threading
import warnings
from contextlib import ExitStack


class _Quiet:
    """`warnings.catch_warnings`, entered by the first thread to come and left by the last to go.

    The filters belong to the process. Threads that each saved and restored them would do so out of
    order, and could leave the caller's warnings off for good.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._inside = 0
        self._restore = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._restore.enter_context(warnings.catch_warnings(action="ignore"))
                # scikit-learn's forests empty the filters for a moment, when another thread may warn.
                warnings.showwarning = lambda *_, **__: None
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._restore.close()


quiet = _Quiet()
