"""An existing Dask cluster, behind the standard library's `Executor`."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from audit.errors import InputError

PATIENCE = 10  # seconds to wait for the scheduler, and then for its first worker


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """The scheduler runs a task again if its worker dies, so a task must not depend on where it runs."""
    try:
        from distributed import Client
    except ImportError:
        remedy = "Install the extra: pip install 'dask[distributed]'"
        raise InputError("--scheduler", "It needs Dask, which is not installed.", remedy) from None
    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        cause = f"No Dask scheduler answers at '{address}' ({error})."
        raise InputError("--scheduler", cause, "Give its address, such as tcp://HOST:8786.") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise InputError("--scheduler", "The cluster has no worker.", "Start one.") from None
        yield client.get_executor(pure=False)
