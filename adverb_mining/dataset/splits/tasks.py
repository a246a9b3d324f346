"""Draw the base split of each task, and the upper bound that needs a draw of its own.

Each draw goes the same way: decide which rows are held, reserve videos for the labels that must be in a part,
fill test and validation to their sizes, and cut. Each raises `TooSmall` if the rows cannot give the split.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.random import RandomState

from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.codes import Mask, grouped
from adverb_mining.dataset.splits.assignment import POOL, TESTING, VALIDATING, Assignment, Demand
from adverb_mining.dataset.splits.coded_rows import CodedRows
from adverb_mining.dataset.splits.cutting import cut_split
from adverb_mining.dataset.splits.definitions import Definition
from adverb_mining.dataset.splits.sides import held_side
from adverb_mining.dataset.splits.split import SEEN, UNSEEN_COMPOSITIONS, UNSEEN_DOMAINS, UPPER_BOUND, Split, TooSmall
from adverb_mining.schema import TEST, TRAIN, VALIDATION

_TEST_SHARE_OF_HELD = 0.45
# A split may lose the rows beyond its min_survival. Filling a part may use up only a share of that allowance.
_ALLOWANCE_FOR_TEST = 0.5
_ALLOWANCE_FOR_VALIDATION = 0.25


def seen_compositions(corpus: Annotations, definition: Definition, rng: RandomState) -> Split:
    """Draw a split of the `corpus` in which every test pair is also in train.

    Args:
        corpus: The annotations. Their own test division is the test part, if they have one.
        definition: The sizes of the parts.
        rng: Decides the draw.
    """
    coded = CodedRows(corpus.rows, corpus.antonyms)
    unknown = corpus.rows["division"].null_count
    if 0 < unknown < len(coded):
        raise TooSmall(f"{unknown:,} rows do not say whether they are train, validation or test, and the others do")
    test = coded.in_division(TEST)
    if test.all():
        raise TooSmall("all its rows are in the corpus's test division")
    own_test = bool(test.any())
    if not own_test:
        test = _draw_test(coded, definition.test_share, rng)

    assignment = Assignment(coded, test, rng)
    assignment.assign(test, TESTING, settle=True)
    assignment.assign(coded.in_division(VALIDATION), VALIDATING, settle=False)

    # A test row is dropped unless train has its pair, so the videos that train such a pair should stay in the pool.
    in_pool = assignment.role[coded.video] == POOL
    test_rows_of_pair = np.bincount(coded.pair[test], minlength=coded.pair_count)
    for pair, videos in grouped(coded.pair[in_pool], coded.video[in_pool]).items():
        if len(videos) == 1:
            assignment.dependent_rows[videos] += test_rows_of_pair[pair]
    has_tested_pair = test_rows_of_pair[coded.pair] > 0

    assignment.reserve(_adverbs_in_train_and_validation(assignment))
    assignment.reserve([Demand(coded.pair, in_pool & has_tested_pair, POOL)], may_move=False)
    _fill_validation(assignment, definition)
    split = cut_split(assignment, SEEN, definition.min_survival)
    return replace(split, own_test=own_test)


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
        *_adverbs_in_train_and_validation(assignment),
        Demand(coded.action, ~held, POOL),
        Demand(coded.adverb, held, TESTING),
        Demand(coded.action, held, TESTING),
    ]
    assignment.reserve(demands)
    _fill_test(assignment, definition)
    _fill_validation(assignment, definition)
    return cut_split(assignment, UNSEEN_COMPOSITIONS, definition.min_survival)


def unseen_domains(source: Annotations, target: Annotations, definition: Definition, rng: RandomState) -> Split:
    """Draw a split that trains on one corpus and tests on another, for the adverbs that both have.

    Args:
        source: The corpus to train on. Its test division is not used.
        target: The corpus to test on.
        definition: The sizes of the parts.
        rng: Decides the draw.
    """
    outside_test = pc.not_equal(source.rows["division"], TEST).fill_null(True)
    source = replace(source, rows=source.rows.filter(outside_test))
    antonyms = _shared_antonyms(source, target)
    if not antonyms:
        raise TooSmall(f"{target.corpus} and the training rows of {source.corpus} share no adverb and its antonym")
    rows = pa.concat_tables([source.rows, target.rows])
    rows = rows.filter(pc.is_in(rows["clustered_adverb"], pa.array(antonyms.keys())))

    coded = CodedRows(rows, antonyms)
    held = np.asarray(pc.equal(rows["corpus"], target.corpus))
    assignment = Assignment(coded, held, rng)
    assignment.assign(coded.in_division(VALIDATION) & ~held, VALIDATING, settle=False)
    assignment.reserve([*_adverbs_in_train_and_validation(assignment), Demand(coded.adverb, held, TESTING)])
    _fill_test(assignment, definition)
    _fill_validation(assignment, definition)
    return cut_split(assignment, UNSEEN_DOMAINS, definition.min_survival)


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
    assignment = Assignment(coded, test, rng)
    assignment.assign(test, TESTING, settle=True)
    assignment.reserve(_adverbs_in_train_and_validation(assignment))
    _fill_validation(assignment, definition)
    return cut_split(assignment, UPPER_BOUND, definition.min_survival)


def _draw_test(coded: CodedRows, share: float, rng: RandomState) -> Mask:
    """Choose test rows, by video, leaving a video of each pair for train and one of each adverb for validation."""
    all_rows = np.ones(len(coded), bool)
    assignment = Assignment(coded, held=all_rows, rng=rng)
    assignment.assign(coded.in_division(VALIDATION), VALIDATING, settle=True)
    assignment.reserve([Demand(coded.pair, all_rows, POOL)])
    assignment.reserve([Demand(coded.adverb, all_rows, VALIDATING)])
    assignment.fill(TESTING, share * len(coded))
    return assignment.parts()[TEST]


def _shared_antonyms(source: Annotations, target: Annotations) -> dict[str, str]:
    """The adverbs that have rows in both corpora, as do their antonyms, each with its antonym."""
    source_adverbs = set(pc.unique(source.rows["clustered_adverb"]).to_pylist())
    target_adverbs = set(pc.unique(target.rows["clustered_adverb"]).to_pylist())
    shared = source_adverbs & target_adverbs
    antonyms = {}
    for adverb, antonym in target.antonyms.items():
        if adverb in shared and antonym in shared and source.antonyms.get(adverb) == antonym:
            antonyms[adverb] = antonym
    return antonyms


def _adverbs_in_train_and_validation(assignment: Assignment) -> list[Demand]:
    adverbs = assignment.coded.adverb
    training_side = ~assignment.held
    return [Demand(adverbs, training_side, POOL), Demand(adverbs, training_side, VALIDATING)]


def _allowance(assignment: Assignment, definition: Definition) -> float:
    """How many rows the split may lose."""
    return (1 - definition.min_survival) * len(assignment.coded)


def _fill_test(assignment: Assignment, definition: Definition) -> None:
    assignment.halve_held_rows()
    # Where most videos have rows on both sides, a test part near half has to be paid for with training rows.
    wanted_rows = _TEST_SHARE_OF_HELD * assignment.held.sum()
    most_lost = _ALLOWANCE_FOR_TEST * _allowance(assignment, definition)
    assignment.fill(TESTING, wanted_rows, most_lost)


def _fill_validation(assignment: Assignment, definition: Definition) -> None:
    parts = assignment.parts()
    wanted_rows = definition.validation_share * (parts[TRAIN] | parts[VALIDATION]).sum()
    most_lost = _ALLOWANCE_FOR_VALIDATION * _allowance(assignment, definition)
    assignment.fill(VALIDATING, wanted_rows, most_lost)
