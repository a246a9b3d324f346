"""The steps that the tasks share: draw test videos, and fill test and validation to their sizes."""

import numpy as np
from numpy.random import RandomState

from adverb_mining.dataset.codes import Mask, grouped
from adverb_mining.dataset.splits.assignment import POOL, TESTING, VALIDATING, Assignment, Demand
from adverb_mining.dataset.splits.coded_rows import CodedRows
from adverb_mining.dataset.splits.definitions import Definition
from adverb_mining.schema import TEST, TRAIN, VALIDATION

TEST_SHARE_OF_HELD = 0.45
# A split may lose the rows beyond its min_survival. Filling a part may use up only a share of that allowance.
_ALLOWANCE_FOR_TEST = 0.5
_ALLOWANCE_FOR_VALIDATION = 0.25


def around_test(coded: CodedRows, test: Mask, definition: Definition, rng: RandomState) -> dict[str, Mask]:
    """The parts of a split of seen compositions that has these test rows."""
    assignment = Assignment(coded, test, rng)
    assignment.assign(test, TESTING, settle=True)
    assignment.assign(coded.own_validation(), VALIDATING, settle=False)

    # A test row is dropped unless train has its pair, so the videos that train such a pair should stay in the pool.
    in_pool = assignment.role[coded.video] == POOL
    test_rows_of_pair = np.bincount(coded.pair[test], minlength=coded.pair_count)
    for pair, videos in grouped(coded.pair[in_pool], coded.video[in_pool]).items():
        if len(videos) == 1:
            assignment.dependent_rows[videos] += test_rows_of_pair[pair]
    has_tested_pair = test_rows_of_pair[coded.pair] > 0

    assignment.reserve(adverbs_in_train_and_validation(assignment))
    assignment.reserve([Demand(coded.pair, in_pool & has_tested_pair, POOL)], may_move=False)
    fill_validation(assignment, definition)
    return assignment.parts()


def with_validation(coded: CodedRows, test: Mask, definition: Definition, rng: RandomState) -> dict[str, Mask]:
    """The parts of a split that has these test rows, and takes its validation rows from all the others."""
    assignment = Assignment(coded, test, rng)
    assignment.assign(test, TESTING, settle=True)
    assignment.reserve(adverbs_in_train_and_validation(assignment))
    fill_validation(assignment, definition)
    return assignment.parts()


def draw_test(coded: CodedRows, share: float, rng: RandomState) -> Mask:
    """Choose test rows, by video, leaving a video of each pair for train and one of each adverb for validation."""
    all_rows = np.ones(len(coded), bool)
    assignment = Assignment(coded, held=all_rows, rng=rng)
    assignment.assign(coded.own_validation(), VALIDATING, settle=True)
    assignment.reserve([Demand(coded.pair, all_rows, POOL)])
    assignment.reserve([Demand(coded.adverb, all_rows, VALIDATING)])
    assignment.fill(TESTING, share * len(coded))
    return assignment.parts()[TEST]


def adverbs_in_train_and_validation(assignment: Assignment) -> list[Demand]:
    """The demands that give each adverb of an `assignment` a row in train and one in validation."""
    adverbs = assignment.coded.adverb
    training_side = ~assignment.held
    return [Demand(adverbs, training_side, POOL), Demand(adverbs, training_side, VALIDATING)]


def _allowance(assignment: Assignment, definition: Definition) -> float:
    """How many rows the split may lose."""
    return (1 - definition.min_survival) * len(assignment.coded)


def fill_test(assignment: Assignment, definition: Definition) -> None:
    """Give test about half of the held rows of an `assignment`, losing no more than the `definition` allows."""
    assignment.halve_held_rows()
    # Where most videos have rows on both sides, a test part near half has to be paid for with training rows.
    wanted_rows = TEST_SHARE_OF_HELD * assignment.held.sum()
    most_lost = _ALLOWANCE_FOR_TEST * _allowance(assignment, definition)
    assignment.fill(TESTING, wanted_rows, most_lost)


def fill_validation(assignment: Assignment, definition: Definition) -> None:
    """Top up the validation part of an `assignment` to the share that the `definition` gives."""
    parts = assignment.parts()
    wanted_rows = definition.validation_share * (parts[TRAIN] | parts[VALIDATION]).sum()
    most_lost = _ALLOWANCE_FOR_VALIDATION * _allowance(assignment, definition)
    assignment.fill(VALIDATING, wanted_rows, most_lost)
