"""Draw the base split of each task, and the upper bound that needs a draw of its own.

Each draw goes the same way: decide which rows are held, reserve videos for the labels that must be in a part,
fill test and validation to their sizes, and cut. Each raises `TooSmall` if the rows cannot give the split.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.random import RandomState

from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.codes import Mask
from adverb_mining.dataset.splits.assignment import POOL, TESTING, VALIDATING, Assignment, Demand
from adverb_mining.dataset.splits.coded_rows import CodedRows
from adverb_mining.dataset.splits.contrast import UNMATCHED, contrast_sides
from adverb_mining.dataset.splits.cutting import cut_split
from adverb_mining.dataset.splits.definitions import Definition
from adverb_mining.dataset.splits.filling import (
    TEST_SHARE_OF_HELD,
    adverbs_in_train_and_validation,
    around_test,
    draw_test,
    fill_test,
    fill_validation,
    with_validation,
)
from adverb_mining.dataset.splits.refining import refined
from adverb_mining.dataset.splits.sides import held_side
from adverb_mining.dataset.splits.split import (
    CONTRAST,
    SEEN,
    UNSEEN_COMPOSITIONS,
    UNSEEN_DOMAINS,
    UPPER_BOUND,
    Split,
    TooSmall,
)
from adverb_mining.schema import TEST

_SOURCE_TEST = "it is of the source's test division"
_SMALL_TEST = 0.75
"""A test part that has less of its share than this is pointed out."""


def seen_compositions(corpus: Annotations, definition: Definition, rng: RandomState) -> Split:
    """Draw a split of the `corpus` in which every test pair is also in train.

    Args:
        corpus: The annotations. Their own test division is the test part, if they have one.
        definition: The sizes of the parts.
        rng: Decides the draw.
    """
    coded = CodedRows(corpus.rows, corpus.antonyms)
    _refuse_partial_divisions(corpus.rows)
    test = coded.in_division(TEST)
    if test.all():
        raise TooSmall("all its rows are in the corpus's test division")
    if not test.any():
        parts = around_test(coded, draw_test(coded, definition.test_share, rng), definition, rng)
        return _with_test_share(coded, parts, SEEN, definition, rng)
    drawn = _test_rows_of_other_corpora(corpus, coded, definition, rng)
    split = cut_split(coded, around_test(coded, test | drawn, definition, rng), SEEN, definition.min_survival)
    return replace(split, own_test=not drawn.any())


def unseen_compositions(corpus: Annotations, definition: Definition, rng: RandomState) -> Split:
    """Draw a split of the `corpus` in which no test pair is in train.

    Args:
        corpus: The annotations.
        definition: The sizes of the parts.
        rng: Decides the draw.
    """
    coded = CodedRows(corpus.rows, corpus.antonyms)
    held = held_side(coded, rng)
    assignment = Assignment(coded, held, rng)
    demands = [
        *adverbs_in_train_and_validation(assignment),
        Demand(coded.action, ~held, POOL),
        Demand(coded.adverb, held, TESTING),
        Demand(coded.action, held, TESTING),
    ]
    assignment.reserve(demands)
    fill_test(assignment, definition)
    fill_validation(assignment, definition)
    return _with_test_share(coded, assignment.parts(), UNSEEN_COMPOSITIONS, definition, rng)


def unseen_domains(source: Annotations, target: Annotations, definition: Definition, rng: RandomState) -> Split:
    """Draw a split that trains on one corpus and tests on another. Both have only their `shared_adverbs`.

    Args:
        source: The corpus to train on. Its test division is not used.
        target: The corpus to test on.
        definition: The sizes of the parts.
        rng: Decides the draw.
    """
    source_rows = _outside_test(source.rows)
    rows = pa.concat_tables([source_rows, target.rows])
    coded = CodedRows(rows, target.antonyms)
    held = np.asarray(pc.equal(rows["corpus"], target.corpus))
    assignment = Assignment(coded, held, rng)
    assignment.assign(coded.own_validation(among=~held), VALIDATING, settle=False)
    assignment.reserve([*adverbs_in_train_and_validation(assignment), Demand(coded.adverb, held, TESTING)])
    fill_test(assignment, definition)
    fill_validation(assignment, definition)
    split = cut_split(coded, assignment.parts(), UNSEEN_DOMAINS, definition.min_survival)
    split = _noting_small_test(split, TEST_SHARE_OF_HELD * held.sum())
    return replace(split, unused={_SOURCE_TEST: len(source.rows) - len(source_rows)})


def shared_adverbs(source: Annotations, target: Annotations) -> list[str]:
    """The adverbs that have rows in the training rows of a `source` and in a `target`, as do their antonyms."""
    source_adverbs = set(pc.unique(_outside_test(source.rows)["clustered_adverb"]).to_pylist())
    in_both = source_adverbs & set(pc.unique(target.rows["clustered_adverb"]).to_pylist())
    adverbs = []
    for adverb, antonym in target.antonyms.items():
        if adverb in in_both and antonym in in_both and source.antonyms.get(adverb) == antonym:
            adverbs.append(adverb)
    if not adverbs:
        raise TooSmall(f"{target.corpus} and the training rows of {source.corpus} share no adverb and its antonym")
    return adverbs


def contrast(corpus: Annotations, definition: Definition, rng: RandomState) -> Split:
    """Draw a split of the `corpus` whose test has, for each action, as many rows of an adverb as of its antonym.

    Args:
        corpus: The annotations. Their training division, if they have one, is never tested on.
        definition: The sizes of the parts.
        rng: Decides the draw.
    """
    _refuse_partial_divisions(corpus.rows)
    sides = contrast_sides(CodedRows(corpus.rows, corpus.antonyms), definition.test_share, rng)
    used = sides.training | sides.test
    coded = CodedRows(corpus.rows.filter(used), corpus.antonyms)
    parts = with_validation(coded, sides.test[used], definition, rng)
    split = cut_split(coded, parts, CONTRAST, definition.min_survival)
    split = _noting_small_test(split, sides.wanted_rows)
    return replace(split, unused={UNMATCHED: int((~used).sum())})


def unlabelled_alone(base: Split, definition: Definition, rng: RandomState) -> Split:
    """Draw the upper bound that trains only on a split's unlabelled rows, with their adverbs given back.

    Validation is taken from those rows too, so that nothing of the base split's training side is used.

    Args:
        base: The split of an unseen task. Its test rows stay the test rows.
        definition: The sizes of the parts.
        rng: Decides the draw.
    """
    rows = pa.concat_tables([base.hidden, base.parts[TEST]])
    coded = CodedRows(rows, base.antonyms)
    test = np.asarray(pc.is_in(rows["row_id"], base.parts[TEST]["row_id"].combine_chunks()))
    split = cut_split(coded, with_validation(coded, test, definition, rng), UPPER_BOUND, definition.min_survival)
    return replace(split, notes=base.notes)


def _with_test_share(
    coded: CodedRows, parts: dict[str, Mask], task: str, definition: Definition, rng: RandomState
) -> Split:
    """Cut a split whose test is drawn. Where long videos have kept it from its share, search for better parts."""
    better = refined(coded, parts, task, definition, rng)
    split = replace(cut_split(coded, better, task, definition.min_survival), was_searched=better is not parts)
    return _noting_small_test(split, definition.test_share * len(coded))


def _noting_small_test(split: Split, wanted_rows: float) -> Split:
    rows = len(split.parts[TEST])
    if rows >= _SMALL_TEST * wanted_rows:
        return split
    note = f"test has only {rows:,} rows, where its share is {wanted_rows:,.0f}: too few videos or pairs can be spared"
    return replace(split, notes=[note])


def _test_rows_of_other_corpora(pool: Annotations, coded: CodedRows, definition: Definition, rng: RandomState) -> Mask:
    """Among pooled corpora, each that has no test division gives the test rows that it would have alone.

    A video that it shares with a corpus that has a test division goes where that corpus puts it.
    """
    own_test = coded.in_division(TEST)
    lacks_test = np.zeros(len(coded), bool)
    drawn = np.zeros(len(coded), bool)
    for name in pc.unique(pool.rows["corpus"]).to_pylist():
        is_own = np.asarray(pc.equal(pool.rows["corpus"], name))
        if own_test[is_own].any():
            continue
        lacks_test |= is_own
        rows = pool.rows.filter(is_own)
        with suppress(TooSmall):
            alone = seen_compositions(replace(pool, rows=rows), definition, rng)
            drawn[is_own] = np.asarray(pc.is_in(rows["row_id"], pc.unique(alone.parts[TEST]["row_id"])))
    drawn &= ~coded.in_videos_of(~lacks_test)
    return lacks_test & coded.in_videos_of(drawn | own_test)


def _refuse_partial_divisions(rows: pa.Table) -> None:
    """Raise `TooSmall` if a corpus gives the division of only some of its `rows`."""
    if rows["division"].null_count in (0, len(rows)):
        return
    is_unknown = rows["division"].is_null()
    divided = pc.unique(rows["corpus"].filter(pc.invert(is_unknown)))
    unknown = pc.sum(pc.and_(is_unknown, pc.is_in(rows["corpus"], divided))).as_py()
    if unknown:
        raise TooSmall(f"{unknown:,} rows do not say whether they are train, validation or test, and the others do")


def _outside_test(rows: pa.Table) -> pa.Table:
    return rows.filter(pc.not_equal(rows["division"], TEST).fill_null(True))
