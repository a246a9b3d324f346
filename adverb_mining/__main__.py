"""The entry point of the command, and of `python -m adverb_mining`."""

import io
import signal
import sys

from adverb_mining.cli import main
from adverb_mining.extras import skip_torch


def run() -> None:
    """Prepare a process of our own, and run the command in it."""
    # As an exception, a job scheduler's signal lets partial files and workers be cleaned up.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):  # a caption may hold what the terminal cannot show
        sys.stdout.reconfigure(errors="replace")
    words = sys.argv[1:]
    parses = words[:1] in (["build"], ["mine"], ["explain"], ["compare"], ["clusters"])
    if parses and not any(word.startswith("--model") for word in words):
        skip_torch()
    main(prog_name="adverb-mining")


if __name__ == "__main__":
    run()
