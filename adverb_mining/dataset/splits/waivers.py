"""The promises that a split may decline to make. None of them is about a leak."""

from collections.abc import Collection

from adverb_mining.dataset.splits import promises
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
    waived_promises = WAIVABLE.intersection(not_promised)
    binding = []
    waived = []
    for verdict in verdicts:
        if not verdict.kept and verdict.promise in waived_promises:
            waived.append(verdict)
        else:
            binding.append(verdict)
    return binding, waived


def shortfalls(verdicts: list[Verdict]) -> dict[str, str]:
    """For the promise of each of the `verdicts`, the way in which it does not hold."""
    return {verdict.promise: verdict.detail or f"{verdict.rows:,} {verdict.part} rows do not" for verdict in verdicts}
