"""An existing Dask cluster. It runs a task again if its worker dies, so no task touches a file."""

import pickle
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import audit
from audit.errors import InputError
from audit.parallel import reproducibly

PATIENCE = 10  # seconds to wait for the scheduler, and then for its first worker
_one_at_a_time = threading.Lock()


class Cluster(Executor):
    def __init__(self, client: Any) -> None:
        self._client, self._executor = client, client.get_executor(pure=False)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._executor.submit(fn, *args, **kwargs)  # type: ignore[no-any-return]

    def share(self, value: Any) -> Any:
        """Send a large value once. The scheduler keeps it, so it outlives any worker."""
        import cloudpickle

        try:
            packed = cloudpickle.dumps(value)
        except (TypeError, pickle.PicklingError) as error:
            cause = f"The model cannot be sent to another machine ({error})."
            raise InputError("--scheduler", cause, "Run without --scheduler.") from None
        return self._client.submit(bytes, packed, pure=False)

    def start(self, function: Callable[..., Any], shared: Any, *args: Any) -> Any:
        """Call a function on a shared value. A task among `args` stands for its result."""
        return self._client.submit(_call, function, shared, *args, pure=False)


_unpacked = lru_cache(maxsize=1)(pickle.loads)


def _call(function: Callable[..., Any], packed: bytes, *args: Any) -> Any:
    """A worker's tasks share one copy of the value, and each spreads its own work over the cores."""
    with _one_at_a_time, reproducibly(None):
        return function(_unpacked(packed), *args)


def installed_version() -> str:
    return audit.__version__


@contextmanager
def cluster(address: str) -> Iterator[Cluster]:
    try:
        from distributed import Client
    except ImportError:
        remedy = "Install the extra: pip install 'dask[distributed]'"
        raise InputError("--scheduler", "It needs Dask, which is not installed.", remedy) from None
    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        cause = f"No Dask scheduler answers at '{address}' ({error})."
        raise InputError("--scheduler", cause, "Give its address, such as tcp://HOST:8786.") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise InputError("--scheduler", "The cluster has no worker.", "Start one.") from None
        try:
            versions = set(client.run(installed_version).values())
        except ImportError:
            versions = set()
        if versions != {audit.__version__}:
            cause = f"Not every worker has version {audit.__version__} of model-audit-reports."
            raise InputError("--scheduler", cause, "Install the same packages on the workers as here.")
        yield Cluster(client)
