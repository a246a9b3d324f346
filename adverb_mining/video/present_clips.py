"""Which clips a user has, for `only_clips`."""

import hashlib
import logging
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.clips.clip_names import files_by_id, list_videos
from adverb_mining.clips.folder_listing import ListedFile, report_passed_over
from adverb_mining.clips.path_index import report_refusals
from adverb_mining.clips.video_files import is_cut_otherwise
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.filters import keep_clips
from adverb_mining.errors import InputError, first_few
from adverb_mining.resources import Source
from adverb_mining.video.store import is_store, open_store
from adverb_mining.video.stored_names import find_clips, paths_to_store

_log = logging.getLogger(__name__)


class PresentClips:
    """The clips of a `folder`, which is a clips folder or a feature store."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[str, ListedFile] = {}
        if is_store(folder):
            store = open_store(folder)
            self._names = sorted(store.clip_ids)
            self._paths = store.paths
        else:  # those that `features` would store
            listing = list_videos(folder)
            report_passed_over(folder, listing.passed_over)
            self._files = files_by_id(listing.files)
            self._names = list(self._files)
            self._paths = paths_to_store(self._files)
        if not self._names:
            raise InputError(f"{folder}: holds no clips. Give a folder of clips, or a feature store.")

    def restrict(self, corpora: list[Annotations]) -> list[Annotations]:
        """Return the corpora with only the rows of these clips, and with that noted in their provenance."""
        clips = [_clips(corpus) for corpus in corpora]
        found = self._find(pa.concat_tables(clips)["clip_id"].to_pylist())
        kept = []
        for corpus, own_clips in zip(corpora, clips, strict=True):
            kept.append(keep_clips(corpus, list(found.keys() - self._of_other_spans(own_clips))))
        if not any(corpus.rows.num_rows for corpus in kept):
            raise InputError(
                f"{self._folder}: none of its {len(self._names):,} clips is annotated. Name each by its clip_id."
            )
        digest = hashlib.sha256("\n".join(self._names).encode(errors="replace")).hexdigest()
        for before, after in zip(corpora, kept, strict=True):
            missing = _clip_count(before) - _clip_count(after)
            after.provenance = after.provenance.updated(only_clips=digest, missing_clips=missing)
        return kept

    def _find(self, clip_ids: list[str]) -> dict[str, str]:
        found, refusals = find_clips(clip_ids, self._folder, set(self._names), self._paths)
        for refusal in refusals:
            if refusal.is_tie:
                raise InputError(f"The clip {refusal.reason}. Name it by its path, or remove all but one file.")
        report_refusals(refusals)
        return found

    def _of_other_spans(self, clips: pa.Table) -> set[str]:
        outdated = set()
        for clip_id, start, end in zip(*(column.to_pylist() for column in clips.columns), strict=True):
            if clip_id in self._files and is_cut_otherwise(self._files[clip_id], start, end):
                outdated.add(clip_id)
        if outdated:
            advice = "Run 'adverb-mining download clips' again"
            _log.warning("%s: cut for other spans: %s. %s.", self._folder, first_few(sorted(outdated)), advice)
        return outdated


def present_clips(source: Source) -> PresentClips:
    """List the clips of `source`, which is a clips folder or a feature store."""
    return PresentClips(Path(source).expanduser())


def _clips(corpus: Annotations) -> pa.Table:
    """The id, start and end of each row's clip, with the rows that are set aside."""
    clips = corpus.rows.select(["clip_id", "start_time", "end_time"])
    return pa.concat_tables([clips, _clips(corpus.set_aside)]) if corpus.set_aside else clips


def _clip_count(corpus: Annotations) -> int:
    return int(pc.count_distinct(corpus.rows["clip_id"]).as_py())
