"""Keep a second run out of a folder that a long one is using."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from adverb_mining.errors import OutputError


@contextmanager
def only_run(folder: Path, lock: Path, activity: str) -> Iterator[None]:
    """Hold a folder. A second run is refused rather than kept waiting, since the first may take days.

    Args:
        folder: The folder that the user named.
        lock: The lock file, somewhere inside it.
        activity: What the run does there, such as "training".
    """
    lock.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(lock, blocking=False).acquire()
    except Timeout:
        raise OutputError(f"{folder}: another run is {activity} here. Wait for it, or give another `out`.") from None
    with held:
        yield
