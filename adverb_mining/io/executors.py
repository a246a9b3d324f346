"""Where tasks run: in this process, in worker processes, or on a Dask cluster."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack, contextmanager
from functools import partial
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, Self, TypeVar

import loky

from adverb_mining.errors import AdverbMiningError, InputError
from adverb_mining.extras import require_extra

Result = TypeVar("Result")
_MOST_BY_DEFAULT = 16
_SECONDS_TO_CONNECT = 15
_MEBIBYTE = 1 << 20
_WORKER_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    # glibc then reuses each batch's arrays, and does not ask the kernel for fresh pages: a tenth faster.
    "MALLOC_MMAP_THRESHOLD_": str(32 * _MEBIBYTE),
    "MALLOC_TRIM_THRESHOLD_": str(128 * _MEBIBYTE),
}


class Workers(ExitStack):
    """A pool of workers, used as a context manager.

    Tasks run in this process until `start` is called, so that a small job pays for no workers.

    Args:
        count: How many processes to start. The default is one for each core, up to 16.
        scheduler: The address of a Dask scheduler, whose workers run every task in their place.
    """

    def __init__(self, count: int | None = None, scheduler: str | None = None) -> None:
        super().__init__()
        if count is not None and count < 1:
            raise InputError(f"`workers` is {count}. Give 1 or more.")
        self.count = count or min(loky.cpu_count(), _MOST_BY_DEFAULT)
        self._scheduler = scheduler
        self._executor: Executor | None = None

    def __enter__(self) -> Self:
        if self._scheduler:
            self._connect(self._scheduler)
        return self

    def start(self, warm_up: Callable[[], Any] | None = None) -> None:
        """Start the processes, unless they are running or there would be only one. Each is sent `warm_up`."""
        if self._executor is not None or self.count <= 1:
            return
        lifeline, parents_end = Pipe(duplex=False)
        self.enter_context(lifeline)
        self.enter_context(parents_end)
        # Unlike the standard pool, loky's needs no `if __name__ == "__main__"` in a user's script.
        pool = loky.ProcessPoolExecutor(
            self.count, initializer=_exit_with_parent, initargs=(lifeline,), env=_WORKER_ENVIRONMENT
        )
        self._executor = pool
        self.callback(pool.shutdown, kill_workers=True)
        if warm_up is not None:
            for _ in range(self.count):
                pool.submit(warm_up)

    def submit(self, task: Callable[..., Result], *arguments: Any) -> Callable[[], Result]:
        """Submit a `task` with its `arguments`, and return a function that waits for its result."""
        if self._executor is None:
            return partial(task, *arguments)
        with _explaining_a_killed_worker():
            future = self._executor.submit(task, *arguments)
        return partial(_wait_for, future)

    def _connect(self, scheduler: str) -> None:
        require_extra("dask", "distributed")
        from distributed import Client

        try:
            client = self.enter_context(Client(scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False))
        except (OSError, ValueError) as error:
            raise InputError(f"{scheduler}: no Dask scheduler answers there ({error}). Check the address.") from None
        self._executor = client.get_executor(pure=False)
        cluster_threads = sum(client.nthreads().values())
        self.count = max(self.count, cluster_threads)


def _exit_with_parent(lifeline: Connection) -> None:
    """End this worker when its parent is killed. It would otherwise wait for ever.

    Only the parent holds the other end of the `lifeline`, and every system closes a dead process's pipes.
    The parent's id would not tell, as on Windows it never changes.
    """

    def watch() -> None:
        wait([lifeline])
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _wait_for(future: Future[Result]) -> Result:
    with _explaining_a_killed_worker():
        return future.result()


@contextmanager
def _explaining_a_killed_worker() -> Iterator[None]:
    try:
        yield
    except BrokenExecutor:
        raise AdverbMiningError(
            "A worker was killed, perhaps for memory. Run again to resume, with fewer `workers`."
        ) from None
