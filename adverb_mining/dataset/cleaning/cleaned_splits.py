"""Clean splits: drop the rows that their captions do not bear out, mend the leaks, and add validation."""

from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import counted
from adverb_mining.dataset.cleaning.caption_check import CaptionCheck
from adverb_mining.dataset.cleaning.carving import carve_validation
from adverb_mining.dataset.cleaning.draft import Draft
from adverb_mining.dataset.comparison.judging import UNKNOWN_ADVERB, UNKNOWN_VERB
from adverb_mining.dataset.manifest import SkippedSplit
from adverb_mining.dataset.splits.split import Split
from adverb_mining.dataset.splits.verdict import Verdict
from adverb_mining.dataset.splits.waivers import with_waivers
from adverb_mining.errors import InputError
from adverb_mining.progress import Progress
from adverb_mining.schema import VALIDATION

_FEW_UNKNOWN = 0.01
_SHOWN_WORDS = 5


@dataclass(frozen=True)
class CleanedSplits:
    """The splits after cleaning.

    Attributes:
        splits: Those that still have training and test rows.
        verdicts: By name, the verdict on each promise that one of them makes.
        skipped: The others, by name.
        dropped: Every row that was dropped, with its split, its part and the reason.
    """

    splits: list[Split]
    verdicts: dict[str, list[Verdict]]
    skipped: dict[str, SkippedSplit]
    dropped: pa.Table


def clean_splits(originals: list[Split], captions: CaptionCheck, seed: int, progress: Progress) -> CleanedSplits:
    """Clean some splits.

    Args:
        originals: The splits, with whole rows in their unlabelled parts.
        captions: What the captions say of their rows.
        seed: Decides which videos go to validation.
        progress: Is told of each split.

    Raises:
        InputError: No split has both training and test rows left.
    """
    drafts = [Draft(split) for split in originals]
    for draft in drafts:
        draft.drop_faults(captions.faults)
        draft.mend_shared_videos()
        draft.mend_shared_pairs()
    carve_validation(drafts, seed)

    splits = []
    verdicts = {}
    skipped = {}
    for draft in drafts:
        draft.mend_shared_videos()  # unlabelled may have clips of the videos that have just moved
        name = draft.original.name
        lack = draft.what_is_lacking()
        if lack:
            skipped[name] = SkippedSplit(corpora=draft.original.corpora, reason=lack)
        else:
            split, verdicts[name] = with_waivers(_finished(draft, captions))
            splits.append(split)
        progress("Cleaning", len(splits) + len(skipped), len(drafts))
    if not splits:
        name, first = next(iter(skipped.items()))
        raise InputError(
            f"{name}: {first.reason}. Check that the captions are in the right column and that the parts differ, "
            "or give a vocabulary that has the rows' words with `clusters`."
        )
    return CleanedSplits(splits, verdicts, skipped, pa.concat_tables(draft.dropped() for draft in drafts))


def _finished(draft: Draft, captions: CaptionCheck) -> Split:
    """The split that a draft has become. It does not yet say what it cannot promise."""
    return replace(
        draft.as_split(why_lost="cleaning leaves no row"),
        eligible=None,  # however few rows are right, no more can be kept
        dropped=dict(counted(draft.dropped()["reason"]).most_common()),
        unused={},
        notes=_notes(draft, captions),
    )


def _notes(draft: Draft, captions: CaptionCheck) -> list[str]:
    notes = []
    rows = pa.concat_tables(draft.parts.values())
    unjudged = captions.count_unjudged(rows)
    if unjudged:
        notes.append(f"{unjudged:,} of its {len(rows):,} rows have no caption to judge them by, and are kept unjudged")
    notes += _note_unknown_words(draft)
    if not len(draft.parts[VALIDATION]):
        notes.append("it has no validation part, as train can spare no video")
    if draft.original.unread_files:
        notes.append(f"not read, as no part of the split: {', '.join(draft.original.unread_files)}")
    return notes


def _note_unknown_words(draft: Draft) -> list[str]:
    """Warn where many rows go only because the set was made with another vocabulary."""
    dropped = draft.dropped()
    unknown = dropped.filter(pc.is_in(dropped["reason"], pa.array([UNKNOWN_ADVERB, UNKNOWN_VERB])))
    if len(unknown) <= _FEW_UNKNOWN * sum(map(len, draft.original.parts.values())):
        return []
    words = [word for word, _ in counted(unknown["detail"].drop_null()).most_common(_SHOWN_WORDS)]
    examples = f" ({', '.join(words)})" if words else ""
    return [f"{len(unknown):,} dropped rows may be right: the recipe's vocabulary lacks their words{examples}"]
