"""Run shards here, in worker processes or on a Dask cluster, and keep finished ones until the run succeeds."""

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from adverb_mining.io.checkpoints import Checkpoints
from adverb_mining.io.executors import Workers
from adverb_mining.mining.miner import Finding
from adverb_mining.mining.shards import Findings, MiningJob, mine_shard, start_worker

_BYTES_WORTH_WORKERS = 5_000_000
_SHARDS_WORTH_KEEPING = 4


class _StartedShard(NamedTuple):
    """A shard's checkpoint key, the function that waits for its findings, and whether an earlier run left them."""

    key: Any
    wait: Callable[[], Findings]
    resumed: bool


class Runner:
    """Hands a job's shards to the workers, except those that an earlier run left in the folder `checkpoints`.

    Attributes:
        job: What is mined.
        resumed: How many sentences an earlier run had already parsed.
    """

    def __init__(self, job: MiningJob, workers: Workers, checkpoints: Path | None) -> None:
        self.job = job
        self.resumed = 0
        self._workers = workers
        self._checkpoints = Checkpoints(checkpoints) if checkpoints else None

    def start_workers(self) -> None:
        """Start the workers, which load the parser while this process reads."""
        self._workers.start(partial(start_worker, self.job))

    def map(self, job: MiningJob, shards: Iterable[list[str]]) -> Iterator[Findings]:
        """Start all the `shards` of a `job`, ours or its like for speech, and yield the findings of each in order."""
        started = deque(self._start(job, texts) for texts in shards)
        worth_keeping = len(started) >= _SHARDS_WORTH_KEEPING
        while started:
            shard = started.popleft()  # this frees each shard's memory as it finishes
            findings = shard.wait()
            if self._checkpoints and worth_keeping and not shard.resumed:
                with suppress(FileNotFoundError):  # another run on the same output has finished, and cleared the folder
                    self._checkpoints.save(shard.key, json.dumps(findings).encode())
            yield findings

    def clear_checkpoints(self) -> None:
        """Delete the finished shards."""
        if self._checkpoints:
            self._checkpoints.clear()

    def _start(self, job: MiningJob, texts: list[str]) -> _StartedShard:
        key = [job.key, job.keep_rejected, texts]
        stored = self._checkpoints.load(key) if self._checkpoints else None
        if stored is None:
            return _StartedShard(key, self._workers.submit(mine_shard, job, texts), resumed=False)
        self.resumed += len(texts)
        return _StartedShard(key, partial(_decode_findings, stored), resumed=True)


def _decode_findings(stored: bytes) -> Findings:
    return [(number, Finding(*fields)) for number, fields in json.loads(stored)]


@contextmanager
def open_runner(job: MiningJob, workers: Workers, input_bytes: int, checkpoints: Path | None) -> Iterator[Runner]:
    """Yield a runner. Its workers stop at the end, and its checkpoints are deleted if nothing went wrong.

    Args:
        job: What is mined.
        workers: Where the shards run.
        input_bytes: The size of the captions. If it is large, the workers start at once.
        checkpoints: The folder for finished shards, or None to keep none.
    """
    with workers:
        runner = Runner(job, workers, checkpoints)
        if input_bytes > _BYTES_WORTH_WORKERS:
            runner.start_workers()
        yield runner
    runner.clear_checkpoints()
