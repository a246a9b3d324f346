"""The entry point of the command, and of `python -m adverb_mining`."""

import gc
import io
import signal
import sys

from adverb_mining.cli import main

_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def run() -> None:
    """Prepare a process of our own, and run the command in it."""
    # As an exception, a job scheduler's signal lets partial files and workers be cleaned up.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):  # a caption may hold what the terminal cannot show
        sys.stdout.reconfigure(errors="replace")
    # Imports make many objects and little garbage. Searching them for it, as they load and at exit, is wasted time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        main(prog_name="adverb-mining")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
