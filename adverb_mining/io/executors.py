"""Where tasks run: in this process, in worker processes, or on a Dask cluster."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor
from contextlib import ExitStack
from functools import partial
from typing import Any, Self, TypeVar

import loky

from adverb_mining.errors import AdverbMiningError, InputError
from adverb_mining.extras import require_extra

Result = TypeVar("Result")
_MOST_BY_DEFAULT = 16
_SECONDS_TO_CONNECT = 15
_WORKER_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    # glibc then reuses each batch's arrays, and does not ask the kernel for fresh pages: a tenth faster.
    "MALLOC_MMAP_THRESHOLD_": str(1 << 25),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 27),
}


class Workers(ExitStack):
    """Tasks run in this process until `start` is called, so that a small job pays for no workers."""

    def __init__(self, count: int | None = None, scheduler: str | None = None) -> None:
        super().__init__()
        if count is not None and count < 1:
            raise InputError(f"workers is {count}. Give 1 or more.")
        self.count = count or min(loky.cpu_count(), _MOST_BY_DEFAULT)
        self._scheduler = scheduler
        self._executor: Executor | None = None

    def __enter__(self) -> Self:
        if self._scheduler:
            require_extra("dask", "distributed")
            from distributed import Client

            try:
                client = self.enter_context(Client(self._scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False))
            except (OSError, ValueError) as error:
                raise InputError(
                    f"{self._scheduler}: no Dask scheduler answers there ({error}). Check the address."
                ) from None
            self._executor = client.get_executor(pure=False)
            self.count = max(self.count, sum(client.nthreads().values()))
        return self

    def start(self, warm_up: Callable[[], Any] | None = None) -> None:
        if self._executor is None and self.count > 1:
            # Unlike the standard pool, loky's needs no `if __name__ == "__main__"` in a user's script.
            pool = self._executor = loky.ProcessPoolExecutor(
                self.count, initializer=_die_with, initargs=(os.getpid(),), env=_WORKER_ENVIRONMENT
            )
            self.callback(pool.shutdown, kill_workers=True)
            for _ in range(self.count if warm_up else 0):
                pool.submit(warm_up)

    def submit(self, task: Callable[..., Result], *arguments: Any) -> Callable[[], Result]:
        """Return a function that waits for the task's result."""
        if self._executor is None:
            return partial(task, *arguments)
        return partial(_guarded, _guarded(partial(self._executor.submit, task, *arguments)).result)


def _die_with(parent: int) -> None:
    """A worker whose parent is killed would otherwise wait for ever."""

    def watch() -> None:
        while os.getppid() == first:
            time.sleep(0.5)
        os._exit(1)

    first = parent if os.name == "posix" else os.getppid()  # on Windows a launcher stands between
    threading.Thread(target=watch, daemon=True).start()


def _guarded(call: Callable[[], Result]) -> Result:
    try:
        return call()
    except BrokenExecutor:
        raise AdverbMiningError(
            "A worker was killed, perhaps for memory. Run again to resume, with fewer --workers."
        ) from None
