"""Carve a validation part from train, by video, for each split that has none."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import is_pseudo_label, joined, videos
from adverb_mining.dataset.cleaning.draft import Draft
from adverb_mining.dataset.splits.split import SEEN
from adverb_mining.schema import TEST, TRAIN, UNLABELLED, VALIDATION

VALIDATION_SHARE = 0.1


def carve_validation(drafts: list[Draft], seed: int) -> None:
    """Move some training videos of each of the `drafts` to validation. The `seed` decides which.

    Where one split's training rows are among another's, as with labelled fractions, they still are afterwards.
    """
    carved: list[tuple[Draft, set[str]]] = []
    for draft in sorted(drafts, key=lambda draft: len(draft.parts[TRAIN])):
        train = draft.parts[TRAIN]
        if len(draft.parts[VALIDATION]) or not len(train):
            continue
        row_ids = set(train["row_id"].to_pylist())
        staying = set(videos(train.filter(is_pseudo_label(train))).to_pylist())  # a prediction is never scored
        for smaller, smaller_ids in carved:
            if smaller.original.task == draft.original.task and smaller_ids <= row_ids:
                staying.update(videos(smaller.parts[TRAIN]).to_pylist())
        held_out = _Carver(draft, staying, seed).choose_videos()
        is_held_out = pc.is_in(videos(train), pa.array(held_out, pa.string()))
        draft.parts[VALIDATION] = train.filter(is_held_out)
        draft.parts[TRAIN] = train.filter(pc.invert(is_held_out))
        carved.append((draft, row_ids))


class _Carver:
    """Chooses the validation videos of one split: first one for each adverb, then more until the share is reached."""

    def __init__(self, draft: Draft, staying: Collection[str], seed: int) -> None:
        train = draft.parts[TRAIN]
        self._adverbs = _counts_by_video(train, train["clustered_adverb"])
        self._adverbs_left = _total(self._adverbs)
        self._needs = _what_test_needs(draft)
        self._needs_left = _total(self._needs)
        self._rows = len(train)
        self._target = VALIDATION_SHARE * len(train)
        # A video's place depends on nothing else in the split, so splits of one corpus hold out much the same ones.
        movable = [video for video in self._adverbs if video not in staying]
        self._order = sorted(movable, key=lambda video: hashlib.sha256(f"{seed} {video}".encode()).digest())
        self._held_out: set[str] = set()
        self._held_rows = 0

    def choose_videos(self) -> list[str]:
        """Return the videos that move to validation."""
        self._cover_adverbs()
        for video in self._order:
            comes_closer = self._held_rows + self._size(video) / 2 <= self._target
            if comes_closer and self._may_move(video) and not self._is_needed(video):
                self._move(video)
        return sorted(self._held_out)

    def _cover_adverbs(self) -> None:
        videos_of_adverb = defaultdict(list)
        for video in self._order:
            for adverb in self._adverbs[video]:
                videos_of_adverb[adverb].append(video)
        rarest_first = sorted(videos_of_adverb, key=lambda adverb: (self._adverbs_left[adverb], adverb))
        for adverb in rarest_first:
            if not self._held_out.isdisjoint(videos_of_adverb[adverb]):
                continue
            candidates = list(filter(self._may_move, videos_of_adverb[adverb]))
            if candidates:
                self._move(min(candidates, key=self._cost))

    def _cost(self, video: str) -> tuple[bool, float]:
        """A video costs more if test needs it, and then by how far it would take validation past its share."""
        room = max(self._target - self._held_rows, 1)
        return self._is_needed(video), max(self._size(video) - room, 0)

    def _size(self, video: str) -> int:
        return self._adverbs[video].total()

    def _may_move(self, video: str) -> bool:
        """Whether train would keep every adverb, and validation would stay within the budget of labels."""
        if video in self._held_out or _has_the_last(self._adverbs[video], self._adverbs_left):
            return False
        held_rows = self._held_rows + self._size(video)
        return held_rows <= max(self._rows - held_rows, len(self._adverbs_left))

    def _is_needed(self, video: str) -> bool:
        return _has_the_last(self._needs[video], self._needs_left)

    def _move(self, video: str) -> None:
        self._held_out.add(video)
        self._held_rows += self._size(video)
        self._adverbs_left.subtract(self._adverbs[video])
        self._needs_left.subtract(self._needs[video])


def _what_test_needs(draft: Draft) -> dict[str, Counter[str]]:
    """For each video, its training rows of each test pair, or of each test action if the pairs may be unseen."""
    columns = ["clustered_action"]
    trained = draft.parts[TRAIN]
    if draft.original.task == SEEN:
        columns.append("clustered_adverb")
        trained = pa.concat_tables([trained, draft.parts[UNLABELLED]])
    tested = pc.unique(joined(draft.parts[TEST], *columns))
    trained = trained.filter(pc.is_in(joined(trained, *columns), tested))
    return _counts_by_video(trained, joined(trained, *columns))


def _counts_by_video(rows: pa.Table, labels: pa.ChunkedArray) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for video, label in zip(videos(rows).to_pylist(), labels.to_pylist(), strict=True):
        counts[video][label] += 1
    return counts


def _total(counts_by_video: dict[str, Counter[str]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for counts in counts_by_video.values():
        total.update(counts)
    return total


def _has_the_last(counts: Counter[str], left: Counter[str]) -> bool:
    """Whether a video with these counts has all the rows that are left of some label."""
    return any(count == left[label] for label, count in counts.items())
