"""Which clips a user has, for `only_clips`."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import pyarrow.compute as pc

from adverb_mining.clips.clip_names import clips_in
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.filters import keep_clips
from adverb_mining.errors import InputError
from adverb_mining.resources import Source
from adverb_mining.video.store import is_store, open_store


class PresentClips(NamedTuple):
    """The sorted ids of the clips in a clips folder or a feature store."""

    folder: Path
    ids: list[str]

    def restrict(self, corpora: list[Annotations]) -> list[Annotations]:
        """Return the corpora with only the rows of these clips, and with that noted in their provenance."""
        kept = [keep_clips(corpus, self.ids) for corpus in corpora]
        if not any(corpus.rows.num_rows for corpus in kept):
            raise InputError(
                f"{self.folder}: none of its {len(self.ids):,} clips is annotated. Name each by its clip_id."
            )
        digest = hashlib.sha256("\n".join(self.ids).encode(errors="replace")).hexdigest()
        for before, after in zip(corpora, kept, strict=True):
            missing = _clip_count(before) - _clip_count(after)
            after.provenance = after.provenance.updated(only_clips=digest, missing_clips=missing)
        return kept


def present_clips(source: Source) -> PresentClips:
    """List the clips of `source`, which is a clips folder or a feature store."""
    folder = Path(source).expanduser()
    ids = sorted(open_store(folder).clip_ids if is_store(folder) else clips_in(folder))
    if not ids:
        raise InputError(f"{folder}: holds no clips. Give a folder of clips, or a feature store.")
    return PresentClips(folder, ids)


def _clip_count(corpus: Annotations) -> int:
    return int(pc.count_distinct(corpus.rows["clip_id"]).as_py())
