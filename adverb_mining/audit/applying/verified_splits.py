"""Make an audit's edits in each split, and drop what would then break a promise. No row changes its part."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.audit.applying.audited_dataset import AuditedDataset
from adverb_mining.audit.applying.edits import REMOVALS, Edits
from adverb_mining.dataset.annotations import counted, joined, opposites
from adverb_mining.dataset.cleaning.cleaned_splits import CleanedSplits
from adverb_mining.dataset.cleaning.draft import DROPPED, PAIR, Draft
from adverb_mining.dataset.manifest import SkippedSplit, SplitEntry
from adverb_mining.dataset.splits.coded_rows import CodedRows
from adverb_mining.dataset.splits.contrast import balanced_again
from adverb_mining.dataset.splits.cutting import UNTRAINED_PAIR
from adverb_mining.dataset.splits.plan import SplitPlan
from adverb_mining.dataset.splits.promises import PAIRS_TRAINED
from adverb_mining.dataset.splits.split import CONTRAST, SEEN, UNSEEN_COMPOSITIONS, UPPER_BOUND, Split
from adverb_mining.dataset.splits.verdict import Verdict, within
from adverb_mining.dataset.splits.waivers import with_waivers
from adverb_mining.dataset.verdict_column import is_confirmed, is_corrected, is_right
from adverb_mining.errors import InputError
from adverb_mining.progress import Progress
from adverb_mining.schema import PARTS, TEST, TRAIN, UNLABELLED, VALIDATION

_OTHER_ADVERB = "it was corrected to an adverb that the split leaves out"
_OTHER_SIDE = "it was corrected to a pair of the other side"
_NOT_VERIFIED = "it is a test row that was not judged right"
_UNBALANCED = "test no longer has a row of the antonym to set against it"
_WITHIN_BUDGET = "validation is no larger than train"
_ROW = ("corpus", "row_id")


def verify_splits(dataset: AuditedDataset, edits: Edits, verified_test: bool, progress: Progress) -> CleanedSplits:
    """Apply an audit to the splits of a dataset.

    Args:
        dataset: The dataset as it was.
        edits: What becomes of each row.
        verified_test: Whether test keeps only the rows that were judged right.
        progress: Is told of each split.

    Raises:
        InputError: `verified_test` leaves no split with test rows.
    """
    entries = dataset.manifest.splits
    drafts = {split.name: _edited(split, edits, verified_test) for split in dataset.splits}
    for name, draft in drafts.items():
        _mend(draft, entries[name])
    for draft in drafts.values():
        if draft.original.task == UPPER_BOUND:
            _follow_base(draft, drafts.values())

    splits = []
    verdicts = {}
    skipped = {}
    for name, draft in drafts.items():
        lack = draft.what_is_lacking()
        if lack:
            skipped[name] = SkippedSplit(corpora=draft.original.corpora, reason=lack)
        else:
            split, verdicts[name] = _checked(draft, entries[name])
            splits.append(split)
        progress("Checking", len(splits) + len(skipped), len(drafts))
    if verified_test and not splits:
        raise InputError(
            f"{dataset.path}: no split would have a test part of rows that were judged right. Audit a test part, by "
            "giving `split` to 'adverb-mining audit sample', or leave out `verified_test`."
        )
    dropped = pa.concat_tables([DROPPED.empty_table(), *(draft.dropped() for draft in drafts.values())])
    return CleanedSplits(splits, verdicts, skipped, dropped)


def _edited(split: Split, edits: Edits, verified_test: bool) -> Draft:
    draft = Draft(split)
    adverbs = pa.array(split.antonyms.keys(), pa.string())
    for part in PARTS:
        for reason in REMOVALS:
            draft.drop(part, edits.removes(draft.parts[part], reason), reason)
        rows = edits.relabelled(draft.parts[part])
        draft.parts[part] = rows
        draft.drop(part, pc.and_not(is_corrected(rows), within(rows["clustered_adverb"], adverbs)), _OTHER_ADVERB)
    if verified_test:
        draft.drop(TEST, pc.invert(is_right(draft.parts[TEST])), _NOT_VERIFIED)
    return draft


def _mend(draft: Draft, entry: SplitEntry) -> None:
    """Restore the promise that defines the split's task."""
    task = draft.original.task
    if task == UNSEEN_COMPOSITIONS:
        _keep_sides_apart(draft)
    if task == SEEN and PAIRS_TRAINED in entry.promises_kept:
        trained = pa.concat_tables([draft.parts[TRAIN], draft.parts[UNLABELLED]])
        is_trained = within(joined(draft.parts[TEST], *PAIR), joined(trained, *PAIR))
        draft.drop(TEST, pc.invert(is_trained), UNTRAINED_PAIR)
    if task == CONTRAST and len(draft.parts[TEST]):
        test = draft.parts[TEST]
        rng = SplitPlan([], entry.seed or 0).rng(f"{draft.original.name} audit")
        kept = balanced_again(CodedRows(test, draft.original.antonyms), np.asarray(is_confirmed(test)), rng)
        draft.drop(TEST, pa.array(~kept), _UNBALANCED)


def _keep_sides_apart(draft: Draft) -> None:
    """Where a correction puts a pair on both sides, the corrected row goes, and not the many that were there."""

    def drop_corrected(part: str, other_side: pa.Table) -> None:
        """Drop the part's corrected rows whose pair, or its antonym, the other side has."""
        taken = pa.concat_tables([other_side, opposites(other_side, draft.original.antonyms)])
        rows = draft.parts[part]
        is_taken = within(joined(rows, *PAIR), joined(taken, *PAIR))
        draft.drop(part, pc.and_(is_corrected(rows), is_taken), _OTHER_SIDE)

    training_side = pa.concat_tables([draft.parts[TRAIN], draft.parts[VALIDATION]])
    drop_corrected(TEST, training_side.filter(pc.invert(is_corrected(training_side))))
    drop_corrected(TRAIN, draft.parts[TEST])
    drop_corrected(VALIDATION, draft.parts[TEST])


def _follow_base(upper_bound: Draft, drafts: Iterable[Draft]) -> None:
    """Drop what the split with the same test rows has dropped, so that the two are still scored alike."""
    test_ids = upper_bound.original.parts[TEST]["row_id"]
    for base in drafts:
        if base.original.task != UNSEEN_COMPOSITIONS or not base.original.parts[TEST]["row_id"].equals(test_ids):
            continue
        dropped = base.dropped().filter(pc.field("reason") == _OTHER_SIDE)
        for part in PARTS:
            is_dropped = within(joined(upper_bound.parts[part], *_ROW), joined(dropped, *_ROW))
            upper_bound.drop(part, is_dropped, _OTHER_SIDE)


def _checked(draft: Draft, entry: SplitEntry) -> tuple[Split, list[Verdict]]:
    """The split that a draft has become, and the verdict on each promise that it makes."""
    split = draft.as_split(why_lost="the audit leaves no row")
    lost = counted(draft.dropped()["reason"])
    split = replace(split, unused=dict(Counter(split.unused) + lost))
    if split.eligible:
        split = replace(split, eligible=split.eligible - lost.total())
    # A promise that the dataset broke before the audit is still shown as broken.
    split, verdicts = with_waivers(split, binding=[verdict.promise for verdict in entry.promises_broken])
    was_promised = _is_within_budget(draft.original) or _WITHIN_BUDGET in entry.not_promised
    if was_promised and not _is_within_budget(split):
        sizes = f"it has {len(split.parts[VALIDATION]):,} rows, and train {len(split.parts[TRAIN]):,}"
        split = replace(split, not_promised=split.not_promised | {_WITHIN_BUDGET: sizes})
    return split, verdicts


def _is_within_budget(split: Split) -> bool:
    """No check tests this promise, as the splits of the first release did not make it."""
    adverbs = split.parts[VALIDATION]["clustered_adverb"]
    return len(adverbs) <= max(len(split.parts[TRAIN]), len(pc.unique(adverbs)))
