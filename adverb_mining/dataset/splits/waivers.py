"""The promises that a split may decline to make. None of them is about a leak."""

from collections.abc import Collection

from adverb_mining.dataset.splits.verdict import Verdict

WAIVABLE = frozenset(
    {
        "train has every adverb",
        "validation has every adverb",
        "every test pair is in the fully labelled training rows",
        "each action and adverb is on both sides where the data allows",
        "each test action has as many rows of an adverb as of its antonym",
        "row ids join unlabelled to the annotations",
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
