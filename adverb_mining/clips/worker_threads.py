"""Share groups of entries among threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass
from threading import Event

from adverb_mining.clips.ledger import Entry
from adverb_mining.clips.states import Stopped
from adverb_mining.progress import Progress


@dataclass(frozen=True)
class WorkerThreads:
    """The workers of a run. An error in one of them, or Ctrl-C, sets `stopping`, which ends the others."""

    count: int
    stopping: Event
    progress: Progress

    def run(self, task: str, work: Callable[[list[Entry]], None], groups: list[list[Entry]]) -> None:
        """Call `work` on each of the groups, and report the finished entries under the name `task`."""
        done = 0
        total = sum(map(len, groups))
        if total:
            self.progress(task, done, total)
        with ThreadPoolExecutor(self.count) as pool:
            try:
                sizes = {pool.submit(work, group): len(group) for group in groups}
                for future in as_completed(sizes):
                    with suppress(Stopped):
                        future.result()
                        done += sizes[future]
                        self.progress(task, done, total)
            except BaseException:
                self.stopping.set()
                pool.shutdown(cancel_futures=True)
                raise
