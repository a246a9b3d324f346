"""How many threads a model computes with."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits

from adverb_mining.errors import InputError


@contextmanager
def limited_threads(count: int) -> Iterator[None]:
    """Hold PyTorch and BLAS to `count` threads, and then give the caller's numbers back.

    A step is many small operations, and at the end of each the threads spin until the last is done. So if one of them
    has to wait for a core, the work takes many times as long as on a single thread.
    """
    if not isinstance(count, int) or count < 1:
        raise InputError(f"`threads` cannot be {count!r}. Give a whole number, at least 1.")
    with ExitStack() as limits:
        torch = sys.modules.get("torch")  # a model that needs it has imported it by now
        if torch is not None:
            limits.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(count)
        limits.enter_context(threadpool_limits(count, "blas"))
        yield
