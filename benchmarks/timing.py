"""Run a command, and measure its time and memory."""

import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

COMMAND = [sys.executable, "-m", "adverb_mining"]
SECONDS_BETWEEN_SAMPLES = 0.1


class Cost(NamedTuple):
    """The wall time of a command, and its peak resident memory."""

    seconds: float
    largest_process_mb: float
    all_processes_mb: float


def measure(*command: object) -> Cost:
    """Run a `command` to its end, sampling its memory ten times a second."""
    words = [str(word) for word in command]
    start = time.perf_counter()
    largest = 0
    total = 0
    with psutil.Popen(words, stdout=subprocess.DEVNULL) as process:
        while True:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                sizes = [member.memory_info().rss for member in family]
                largest = max(largest, *sizes)
                total = max(total, sum(sizes))
            with suppress(psutil.TimeoutExpired):
                exit_code = process.wait(SECONDS_BETWEEN_SAMPLES)
                break
    if exit_code:
        raise SystemExit(f"Failed: {' '.join(words)}")
    return Cost(time.perf_counter() - start, largest / 1e6, total / 1e6)
