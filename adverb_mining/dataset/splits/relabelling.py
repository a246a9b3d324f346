"""Derive a split from another by hiding the adverbs of training rows, or by giving hidden adverbs back."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
from numpy.random import RandomState

from adverb_mining.dataset.annotations import actions_only
from adverb_mining.dataset.codes import Codes, encode, places_in_groups
from adverb_mining.dataset.splits.split import UPPER_BOUND, Split, TooSmall
from adverb_mining.schema import ACTIONS_ONLY, ANNOTATIONS, TRAIN, UNLABELLED, VALIDATION

_OVER_BUDGET = "validation may be no larger than the labelled part"


def labelled_fraction(base: Split, percent: float, rng: RandomState) -> Split:
    """Keep the adverbs of some training rows, and move the other rows to the unlabelled part.

    Args:
        base: A split with no unlabelled rows.
        percent: How much of train keeps its adverbs.
        rng: Decides which rows do. From the same state, a fraction holds every smaller one.

    Raises:
        TooSmall: The fraction has fewer rows than there are adverbs.
    """
    rows = base.parts[TRAIN]
    adverb, adverb_names = encode(rows["clustered_adverb"])
    wanted = round(len(rows) * percent / 100)
    if wanted < len(adverb_names):
        raise TooSmall(
            f"{percent:g}% of {len(rows):,} training rows is {wanted}, too few for {len(adverb_names)} adverbs"
        )
    order = _stratified_order(adverb, rng)
    labelled = np.zeros(len(rows), bool)
    labelled[order[:wanted]] = True
    hidden = rows.filter(~labelled)
    parts = base.parts | {TRAIN: rows.filter(labelled), UNLABELLED: actions_only(hidden)}
    return replace(base, parts=parts, hidden=hidden)


def within_label_budget(split: Split, rng: RandomState) -> Split:
    """Cut the validation part of a `split` to the size of its labelled part, or to one row an adverb if that is more.

    From the same state of `rng`, a smaller budget keeps some of the rows that a larger one keeps.
    """
    rows = split.parts[VALIDATION]
    adverb, adverb_names = encode(rows["clustered_adverb"])
    budget = max(len(split.parts[TRAIN]), len(adverb_names))
    if len(rows) <= budget:
        return split
    kept = np.sort(_stratified_order(adverb, rng)[:budget])
    surplus = len(rows) - budget
    return replace(
        split,
        parts=split.parts | {VALIDATION: rows.take(kept)},
        eligible=(split.eligible or 0) - surplus,
        unused=split.unused | {_OVER_BUDGET: split.unused.get(_OVER_BUDGET, 0) + surplus},
    )


def with_labels_back(base: Split) -> Split:
    """Return the upper bound in which the unlabelled rows of `base` join train, with their adverbs."""
    train = pa.concat_tables([base.parts[TRAIN], base.hidden])
    parts = base.parts | {TRAIN: train, UNLABELLED: ACTIONS_ONLY.empty_table()}
    return replace(base, task=UPPER_BOUND, parts=parts, hidden=ANNOTATIONS.empty_table())


def _stratified_order(adverb: Codes, rng: RandomState) -> Codes:
    """Shuffle the rows so that one row of each adverb comes first, and its others are spread evenly after."""
    random_rank = rng.permutation(len(adverb))
    sizes = np.bincount(adverb)
    by_adverb = np.argsort(adverb * len(adverb) + random_rank)
    place_in_adverb = np.empty(len(adverb))
    place_in_adverb[by_adverb] = places_in_groups(sizes)
    relative_place = place_in_adverb / sizes[adverb]
    return np.lexsort((random_rank, relative_place))
