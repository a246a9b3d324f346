"""What a run that fills a feature store reports: its progress, its result, or that no clip could be used."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from adverb_mining.errors import InputError
from adverb_mining.io.reprs import FolderResult, Records
from adverb_mining.progress import Progress
from adverb_mining.video.store import FeatureStore


@dataclass(frozen=True)
class StoredFeatures(FolderResult):
    """The result of `features` or `import_features`.

    Attributes:
        store: The feature store, opened.
        added: How many clips this run extracted or imported.
        resumed: How many clips of the input an earlier run had done.
        broken: For each clip that could not be read, by id, its file and what is wrong with it.
        passed_over: Why each file of the input that is no clip was not used, by its path within its folder.
        removed: The ids that were taken out of the store: of a clip whose video or span changed and that has no new
            file, or of one that now goes by its path.
    """

    store: FeatureStore
    added: int
    resumed: int
    broken: dict[str, str]
    passed_over: dict[str, str]
    removed: list[str]

    def _tables(self) -> dict[str, Records]:
        return {
            "broken": [{"clip_id": clip_id, "reason": reason} for clip_id, reason in self.broken.items()],
            "passed_over": [{"file": place, "reason": reason} for place, reason in self.passed_over.items()],
        }

    @property
    def folder(self) -> Path:  # type: ignore[override]
        """The store's folder."""
        return self.store.folder


def with_progress(clip_ids: Collection[str], task: str, progress: Progress) -> Iterator[str]:
    """Yield the clip ids, and report the task's progress as each one is done with."""
    for done, clip_id in enumerate(clip_ids, 1):
        yield clip_id
        progress(task, done, len(clip_ids))


def require_a_sound_clip(broken: dict[str, str], total: int) -> None:
    """Raise an error if `broken`, which holds each broken clip's fault, has all of the `total` clips."""
    if len(broken) < total:
        return
    fault = next(iter(broken.values()))
    if total > 1:
        fault += f", and none of the other {total - 1:,} clips can be used either"
    raise InputError(f"{fault}. Check the files, or fetch them again.")
