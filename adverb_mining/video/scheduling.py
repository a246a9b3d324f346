"""Group clips into tasks, and extract them here, in worker processes or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from adverb_mining.io.executors import Workers
from adverb_mining.video.extraction import ExtractedClip, ExtractionJob, extract_many

_BYTES_TO_START_A_CLIP = 20_000
"""Opening a clip and summing it up take as long as decoding this much."""
_BYTES_A_TASK = 300_000
_TASKS_WORTH_A_WORKER = 3
_MOST_WORKERS_ON_A_GPU = 8
"""Each holds its own copy of the model there."""
_TASKS_AHEAD = 4
"""For each worker: enough to keep it busy behind a long clip, and no more results than that in memory."""


class _SubmittedTask(NamedTuple):
    clip_ids: list[str]
    wait: Callable[[], list[ExtractedClip | str]]

    def results(self) -> Iterator[tuple[str, ExtractedClip | str]]:
        """Wait for the task, and return each clip's id with its result."""
        return zip(self.clip_ids, self.wait(), strict=True)


def extract_on_workers(
    job: ExtractionJob, videos: dict[str, Path], workers: Workers, on_cluster: bool
) -> Iterator[tuple[str, ExtractedClip | str]]:
    """Yield each clip's id, with its vectors or what is wrong with it.

    Args:
        job: What to extract.
        videos: Each clip's file, by id.
        workers: Where the tasks run. Local processes are started only if the work is worth it.
        on_cluster: Whether the workers are a cluster's. They are sent the files, so they need not see our disk.
    """
    tasks = _group_into_tasks(job, videos)
    if not on_cluster:
        workers.count = _useful_workers(job, len(tasks), workers.count)
        workers.start()
    submitted: deque[_SubmittedTask] = deque()
    for clip_ids in tasks:
        clips: list[tuple[str, Path | bytes]] = []
        for clip_id in clip_ids:
            path = videos[clip_id]
            clips.append((clip_id, path.read_bytes() if on_cluster else path))
        submitted.append(_SubmittedTask(clip_ids, workers.submit(extract_many, job, clips)))
        if len(submitted) > _TASKS_AHEAD * workers.count:
            yield from submitted.popleft().results()
    while submitted:
        yield from submitted.popleft().results()


def _group_into_tasks(job: ExtractionJob, videos: dict[str, Path]) -> list[list[str]]:
    # With an encoder, even the smallest clip is worth a task of its own.
    overhead = _BYTES_A_TASK if job.encoder else _BYTES_TO_START_A_CLIP
    tasks = []
    task: list[str] = []
    cost = 0
    for clip_id, path in videos.items():
        task.append(clip_id)
        cost += path.stat().st_size + overhead
        if cost >= _BYTES_A_TASK:
            tasks.append(task)
            task = []
            cost = 0
    if task:
        tasks.append(task)
    return tasks


def _useful_workers(job: ExtractionJob, tasks: int, allowed: int) -> int:
    count = max(1, min(allowed, tasks // _TASKS_WORTH_A_WORKER))
    if job.encoder and count > _MOST_WORKERS_ON_A_GPU and _uses_gpu(job):
        return _MOST_WORKERS_ON_A_GPU
    return count


def _uses_gpu(job: ExtractionJob) -> bool:
    from adverb_mining.video.devices import choose_device

    return choose_device(job.device).type != "cpu"
