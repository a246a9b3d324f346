"""Which clips a user has, for `only_clips`."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import pyarrow.compute as pc

from adverb_mining.clips.clip_names import list_videos, name_of
from adverb_mining.clips.folder_listing import ListedFile, report_passed_over
from adverb_mining.clips.path_index import Refusal
from adverb_mining.clips.video_files import VideoFiles, report_refusals
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.filters import keep_clips
from adverb_mining.errors import InputError
from adverb_mining.resources import Source
from adverb_mining.video.store import is_store, open_store


class PresentClips:
    """The clips of a `folder`, which is a clips folder or a feature store."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._store = open_store(folder) if is_store(folder) else None
        self._files: list[ListedFile] = []
        if self._store:
            self._names = sorted(self._store.clip_ids)
        else:
            listing = list_videos(folder)
            report_passed_over(folder, listing.passed_over)
            self._files = listing.files
            self._names = sorted(set(map(name_of, listing.files)))
        if not self._names:
            raise InputError(f"{folder}: holds no clips. Give a folder of clips, or a feature store.")

    def restrict(self, corpora: list[Annotations]) -> list[Annotations]:
        """Return the corpora with only the rows of these clips, and with that noted in their provenance."""
        present = self._among(_clip_ids(corpora))
        kept = [keep_clips(corpus, present) for corpus in corpora]
        if not any(corpus.rows.num_rows for corpus in kept):
            raise InputError(
                f"{self._folder}: none of its {len(self._names):,} clips is annotated. Name each by its clip_id."
            )
        digest = hashlib.sha256("\n".join(self._names).encode(errors="replace")).hexdigest()
        for before, after in zip(corpora, kept, strict=True):
            missing = _clip_count(before) - _clip_count(after)
            after.provenance = after.provenance.updated(only_clips=digest, missing_clips=missing)
        return kept

    def _among(self, clip_ids: list[str]) -> list[str]:
        if self._store:
            present = self._store.names.present(clip_ids)
            refusals = list(self._store.names.refusals.values())
        else:
            files = VideoFiles(self._folder, self._files, [(clip_id, None) for clip_id in clip_ids])
            found = {clip_id: files.trimmed(clip_id) for clip_id in clip_ids}
            present = [clip_id for clip_id, file in found.items() if isinstance(file, ListedFile)]
            refusals = [refusal for refusal in found.values() if isinstance(refusal, Refusal)]
        for refusal in refusals:
            if refusal.is_tie:
                raise InputError(f"The clip {refusal.reason}. Name it by its path, or remove all but one file.")
        report_refusals(refusals)
        return present


def present_clips(source: Source) -> PresentClips:
    """List the clips of `source`, which is a clips folder or a feature store."""
    return PresentClips(Path(source).expanduser())


def _clip_ids(corpora: Iterable[Annotations]) -> list[str]:
    clip_ids = []
    for corpus in corpora:
        clip_ids += pc.unique(corpus.rows["clip_id"]).to_pylist()
        if corpus.set_aside:
            clip_ids += _clip_ids([corpus.set_aside])
    return clip_ids


def _clip_count(corpus: Annotations) -> int:
    return int(pc.count_distinct(corpus.rows["clip_id"]).as_py())
