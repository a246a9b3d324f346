"""The promises that a split may decline to make. None of them is about a leak."""

from collections.abc import Collection
from dataclasses import replace

from adverb_mining.dataset.splits import promises
from adverb_mining.dataset.splits.split import Split
from adverb_mining.dataset.splits.verdict import Verdict
from adverb_mining.schema import TRAIN, VALIDATION

WAIVABLE = frozenset(
    {
        promises.HAS_EVERY_ADVERB.format(part=TRAIN),
        promises.HAS_EVERY_ADVERB.format(part=VALIDATION),
        promises.PAIRS_TRAINED,
        promises.WORDS_ON_BOTH_SIDES,
        promises.GROUPS_BALANCED,
        promises.IDS_JOIN,
    }
)


def without_waived(verdicts: list[Verdict], not_promised: Collection[str]) -> tuple[list[Verdict], list[Verdict]]:
    """Return the `verdicts` that count, and apart from them those on what does not hold and is `not_promised`.

    A promise that cannot be waived counts whatever the split's record says.
    """
    binding = []
    waived = []
    for verdict in verdicts:
        if not verdict.kept and verdict.promise in not_promised and _may_be_waived(verdict.promise):
            waived.append(verdict)
        else:
            binding.append(verdict)
    return binding, waived


def with_waivers(split: Split, binding: Collection[str] = ()) -> tuple[Split, list[Verdict]]:
    """Return a `split` that declines what it cannot keep, but for the `binding` promises, and the verdicts left."""
    verdicts = promises.check_promises(split)
    verdicts, waived = without_waived(verdicts, {verdict.promise for verdict in verdicts}.difference(binding))
    shortfalls = {}
    for verdict in waived:
        shortfalls[verdict.promise] = verdict.detail or f"{verdict.rows:,} {verdict.part} rows do not"
    return replace(split, not_promised=shortfalls), verdicts


def _may_be_waived(promise: str) -> bool:
    return promise in WAIVABLE or promise.endswith(promises.ROWS_SURVIVE)
