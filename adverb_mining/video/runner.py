"""Extract clips here, in worker processes or on a Dask cluster, and keep each finished one until the store has it."""

import hashlib
import json
import shutil
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from adverb_mining.io.executors import Workers
from adverb_mining.video.extraction import Extracted, ExtractionJob, extract_many

_BYTES_TO_START_A_CLIP = 20_000
"""Opening a clip and summing it up take as long as decoding this much."""
_BYTES_A_TASK = 300_000
_TASKS_WORTH_A_WORKER = 3
_MOST_ON_A_GPU = 8
"""Each holds its own copy of the model there."""
_TASKS_AHEAD = 4
"""For each worker: enough to keep it busy behind a long clip, and no more results than that in memory."""


class Pieces:
    """Finished clips. A piece's name is a hash of all that decides it, so a stale one is never found."""

    def __init__(self, folder: Path, job: ExtractionJob, checksums: dict[str, str]) -> None:
        self._folder, self._job, self._checksums = folder, job, checksums

    def save(self, clip_id: str, extracted: Extracted) -> None:
        self._folder.mkdir(exist_ok=True)
        arrays: dict[str, Any] = {"widths": np.array(list(extracted.streams.values()))} | extracted.vectors
        np.savez(self._path(clip_id), **arrays)

    def load(self, clip_id: str) -> Extracted:
        with self._path(clip_id).open("rb") as file, np.load(file, allow_pickle=False) as piece:
            streams = dict(zip(self._job.streams, piece["widths"].tolist(), strict=True))
            return Extracted(streams, {view: piece[view] for view in self._job.views})

    def __contains__(self, clip_id: str) -> bool:
        try:
            self.load(clip_id)
        except (FileNotFoundError, BadZipFile, EOFError, KeyError, ValueError):  # a kill cut it short
            return False
        return True

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _path(self, clip_id: str) -> Path:
        key = json.dumps([self._job.settings(), clip_id, self._checksums[clip_id]])
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()}.npz"


def run(
    job: ExtractionJob, clips: dict[str, Path], workers: Workers, on_cluster: bool
) -> Iterator[tuple[str, Extracted | str]]:
    """Yield each clip's vectors or its fault. A cluster is sent the files, so it need not see our disk."""
    least = _BYTES_A_TASK if job.encoder else _BYTES_TO_START_A_CLIP
    tasks = list(_tasks({clip_id: path.stat().st_size + least for clip_id, path in clips.items()}))
    if not on_cluster:
        workers.count = max(1, min(workers.count, len(tasks) // _TASKS_WORTH_A_WORKER))
        if job.encoder and workers.count > _MOST_ON_A_GPU and _uses_gpu(job):
            workers.count = _MOST_ON_A_GPU
        workers.start()
    started: deque[tuple[list[str], Callable[[], list[Extracted | str]]]] = deque()
    for number, task in enumerate(tasks, 1):
        videos = [(clip_id, clips[clip_id].read_bytes() if on_cluster else clips[clip_id]) for clip_id in task]
        started.append((task, workers.submit(extract_many, job, videos)))
        while len(started) > (_TASKS_AHEAD * workers.count if number < len(tasks) else 0):
            clip_ids, result = started.popleft()
            yield from zip(clip_ids, result(), strict=True)


def _uses_gpu(job: ExtractionJob) -> bool:
    from adverb_mining.video.devices import choose_device

    return choose_device(job.device).type != "cpu"


def _tasks(costs: dict[str, int]) -> Iterator[list[str]]:
    task, total = [], 0
    for clip_id, cost in costs.items():
        task.append(clip_id)
        total += cost
        if total >= _BYTES_A_TASK:
            yield task
            task, total = [], 0
    if task:
        yield task
