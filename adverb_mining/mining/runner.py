"""Run shards here, in worker processes or on a Dask cluster, and keep finished ones until the run succeeds."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from adverb_mining.io.executors import Workers
from adverb_mining.mining.miner import Finding
from adverb_mining.mining.shards import Findings, MiningJob, mine_shard, start_worker

_BYTES_WORTH_WORKERS = 5_000_000
_SHARDS_WORTH_KEEPING = 4


class Runner:
    def __init__(self, job: MiningJob, workers: Workers, checkpoints: Path) -> None:
        self.job, self._workers, self._checkpoints = job, workers, checkpoints
        self.resumed = 0
        """How many captions an earlier run had already parsed."""

    def spread(self) -> None:
        """Start the workers, which load the parser while this process reads."""
        self._workers.start(partial(start_worker, self.job))

    def map(self, shards: Iterable[list[str]]) -> Iterator[Findings]:
        started = [self._start(texts) for texts in shards]
        keep = len(started) >= _SHARDS_WORTH_KEEPING
        started.reverse()
        while started:
            path, result = started.pop()
            findings = result()
            if keep and path:
                with suppress(FileNotFoundError):  # another run on the same output has finished
                    self._checkpoints.mkdir(parents=True, exist_ok=True)
                    path.write_text(json.dumps(findings), encoding="utf-8")
            yield findings

    def _start(self, texts: list[str]) -> tuple[Path | None, Callable[[], Findings]]:
        # The name is a hash of all that decides the result, so a stale shard is never found.
        name = hashlib.sha256(json.dumps([self.job.key, self.job.keep_rejected, texts]).encode()).hexdigest()
        path = self._checkpoints / f"{name}.json"
        try:
            findings = [(number, Finding(*fields)) for number, fields in json.loads(path.read_bytes())]
        except (FileNotFoundError, ValueError):  # a file cut short is not valid JSON
            return path, self._workers.submit(mine_shard, self.job, texts)
        self.resumed += len(texts)
        return None, lambda: findings


@contextmanager
def open_runner(job: MiningJob, workers: Workers, inputs: Iterable[Path], checkpoints: Path) -> Iterator[Runner]:
    with workers:
        runner = Runner(job, workers, checkpoints)
        if sum(path.stat().st_size for path in inputs) > _BYTES_WORTH_WORKERS:
            runner.spread()
        yield runner
    shutil.rmtree(checkpoints, ignore_errors=True)
