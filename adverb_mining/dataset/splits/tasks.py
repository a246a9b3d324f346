"""Draw the split of each task, and the fractions and upper bounds that follow from it."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.random import RandomState

from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.codes import Mask, encode, grouped
from adverb_mining.dataset.splits.assignment import CHECKING, POOL, TESTING, Assignment, Demand
from adverb_mining.dataset.splits.coded_rows import Coded
from adverb_mining.dataset.splits.definitions import Definition
from adverb_mining.dataset.splits.sides import held_side
from adverb_mining.dataset.splits.split import SEEN, UPPER_BOUND, Split, TooSmall
from adverb_mining.schema import ACTIONS_ONLY, ANNOTATIONS, TEST, TRAIN, UNLABELLED, VALIDATION, conform

LOST_ADVERB = "its adverb or the antonym cannot be in both train and validation"


def seen(corpus: Annotations, definition: Definition, chance: RandomState) -> Split:
    coded = _coded(corpus.rows, corpus.antonyms)
    if 0 < (unknown := corpus.rows["division"].null_count) < len(coded):
        raise TooSmall(f"{unknown:,} rows do not say whether they are train, validation or test, and the others do")
    test = coded.in_division(TEST)
    if test.all():
        raise TooSmall("all its rows are in the corpus's test division")
    assignment = _with_fixed_test(coded, test if test.any() else _draw_test(coded, definition, chance), chance)
    train_videos = assignment.role[coded.video] == POOL
    tested = np.bincount(coded.pair[assignment.held], minlength=coded.pair.max() + 1)
    for pair, videos in grouped(coded.pair[train_videos], coded.video[train_videos]).items():
        assignment.precious[videos] += tested[pair] * (len(videos) == 1)
    assignment.reserve(_adverbs_in_train_and_validation(assignment))
    assignment.reserve([Demand(coded.pair, train_videos & (tested[coded.pair] > 0), POOL)], may_move=False)
    _fill_validation(assignment, definition)
    return replace(_finish(assignment, definition, SEEN), own_test=bool(test.any()))


def _draw_test(coded: Coded, definition: Definition, chance: RandomState) -> Mask:
    everything = np.ones(len(coded), bool)
    draw = Assignment(coded, everything, chance)
    draw.assign(coded.in_division(VALIDATION), CHECKING, settle=True)
    draw.reserve([Demand(coded.pair, everything, POOL)])
    draw.reserve([Demand(coded.adverb, everything, CHECKING)])
    draw.fill(TESTING, definition.test_share * len(coded))
    return draw.parts()[TEST]


def _with_fixed_test(coded: Coded, test: Mask, chance: RandomState, own_validation: bool = True) -> Assignment:
    assignment = Assignment(coded, test, chance)
    assignment.assign(test, TESTING, settle=True)
    assignment.assign(coded.in_division(VALIDATION) & own_validation, CHECKING, settle=False)
    return assignment


def unseen_compositions(corpus: Annotations, definition: Definition, chance: RandomState) -> Split:
    coded = _coded(corpus.rows, corpus.antonyms)
    held = held_side(coded, chance)
    assignment = Assignment(coded, held, chance)
    in_test = [Demand(keys, held, TESTING) for keys in (coded.adverb, coded.action)]
    assignment.reserve([*_adverbs_in_train_and_validation(assignment), Demand(coded.action, ~held, POOL), *in_test])
    _fill_test(assignment, definition)
    _fill_validation(assignment, definition)
    return _finish(assignment, definition, definition.task)


def unseen_domains(source: Annotations, target: Annotations, definition: Definition, chance: RandomState) -> Split:
    source_rows = source.rows.filter(pc.not_equal(source.rows["division"], TEST).fill_null(True))
    shared = set.intersection(
        *(set(pc.unique(rows["clustered_adverb"]).to_pylist()) for rows in (source_rows, target.rows))
    )
    antonyms = {
        one: other
        for one, other in target.antonyms.items()
        if {one, other} <= shared and source.antonyms.get(one) == other
    }
    if not antonyms:
        raise TooSmall(f"{target.corpus} and the training rows of {source.corpus} share no adverb and its antonym")
    rows = pa.concat_tables([source_rows, target.rows])
    coded = _coded(rows.filter(pc.is_in(rows["clustered_adverb"], pa.array(antonyms.keys()))), antonyms)
    held = np.asarray(pc.equal(coded.rows["corpus"], target.corpus))
    assignment = Assignment(coded, held, chance)
    assignment.assign(coded.in_division(VALIDATION) & ~held, CHECKING, settle=False)
    assignment.reserve([*_adverbs_in_train_and_validation(assignment), Demand(coded.adverb, held, TESTING)])
    _fill_test(assignment, definition)
    _fill_validation(assignment, definition)
    return _finish(assignment, definition, definition.task)


def labelled_fraction(full: Split, percent: float, chance: RandomState) -> Split:
    """With the same `chance`, a fraction holds every smaller one."""
    rows = full.parts[TRAIN]
    adverb, names = encode(rows["clustered_adverb"])
    wanted = round(len(rows) * percent / 100)
    if wanted < len(names):
        raise TooSmall(f"{percent:g}% of {len(rows):,} training rows is {wanted}, too few for {len(names)} adverbs")
    # Each adverb's rows are spread evenly along the order, its first at the very start.
    luck, counts = chance.permutation(len(rows)), np.bincount(adverb)
    place = np.empty(len(rows))
    place[np.lexsort((luck, adverb))] = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
    labelled = np.zeros(len(rows), bool)
    labelled[np.lexsort((luck, place / counts[adverb]))[:wanted]] = True
    hidden = rows.filter(~labelled)
    parts = full.parts | {TRAIN: rows.filter(labelled), UNLABELLED: conform(hidden, ACTIONS_ONLY)}
    return replace(full, parts=parts, hidden=hidden)


def with_labels_back(base: Split) -> Split:
    parts = {
        TRAIN: pa.concat_tables([base.parts[TRAIN], base.hidden]),
        UNLABELLED: ACTIONS_ONLY.empty_table(),
    }
    return replace(base, task=UPPER_BOUND, parts=base.parts | parts, hidden=ANNOTATIONS.empty_table())


def labels_back_alone(base: Split, definition: Definition, chance: RandomState) -> Split:
    """Validation is carved from the new training rows too, so that nothing of the source is used."""
    coded = _coded(pa.concat_tables([base.hidden, base.parts[TEST]]), base.antonyms)
    test = np.asarray(pc.is_in(coded.rows["row_id"], base.parts[TEST]["row_id"].combine_chunks()))
    assignment = _with_fixed_test(coded, test, chance, own_validation=False)
    assignment.reserve(_adverbs_in_train_and_validation(assignment))
    _fill_validation(assignment, definition)
    return _finish(assignment, definition, UPPER_BOUND)


def _coded(rows: pa.Table, antonyms: dict[str, str]) -> Coded:
    if not rows.num_rows:
        raise TooSmall("the corpus has no annotations")
    return Coded(rows, antonyms)


def _adverbs_in_train_and_validation(assignment: Assignment) -> list[Demand]:
    return [Demand(assignment.coded.adverb, ~assignment.held, role) for role in (POOL, CHECKING)]


def _spare_rows(assignment: Assignment, definition: Definition) -> float:
    return (1 - definition.min_survival) * len(assignment.coded)


def _fill_test(assignment: Assignment, definition: Definition) -> None:
    assignment.halve()
    # Where most videos have rows on both sides, a test part near half has to be paid for with training rows.
    assignment.fill(TESTING, 0.45 * assignment.held.sum(), most_lost=_spare_rows(assignment, definition) / 2)


def _fill_validation(assignment: Assignment, definition: Definition) -> None:
    parts = assignment.parts()
    rows = definition.validation_share * (parts[TRAIN] | parts[VALIDATION]).sum()
    assignment.fill(CHECKING, rows, most_lost=_spare_rows(assignment, definition) / 4)


def _finish(assignment: Assignment, definition: Definition, task: str) -> Split:
    """Drop the rows that would break a promise, and count them."""
    coded, parts = assignment.coded, assignment.parts()
    placed = np.any(list(parts.values()), axis=0)
    covered = np.isin(coded.adverb, np.intersect1d(coded.adverb[parts[TRAIN]], coded.adverb[parts[VALIDATION]]))
    usable = placed & ~np.isin(coded.axis, coded.axis[~covered])
    untrained = usable & parts[TEST] & ~np.isin(coded.pair, coded.pair[parts[TRAIN]]) & (task == SEEN)
    dropped = {
        "shares a video with test or validation": (~placed).sum(),
        LOST_ADVERB: (placed & ~usable).sum(),
        "its pair is not in train": untrained.sum(),
    }
    tables = {name: coded.rows.filter(rows & usable & ~untrained) for name, rows in parts.items()}
    if empty := [name for name in (TRAIN, VALIDATION, TEST) if not tables[name].num_rows]:
        raise TooSmall(f"its {len(coded):,} rows from {len(assignment.role):,} videos leave none for {empty[0]}")
    adverbs = sorted(pc.unique(tables[TRAIN]["clustered_adverb"]).to_pylist())
    return Split(
        name="",
        task=task,
        parts=tables | {UNLABELLED: conform(tables[UNLABELLED], ACTIONS_ONLY)},
        antonyms={adverb: coded.antonyms[adverb] for adverb in adverbs},
        hidden=tables[UNLABELLED],
        eligible=len(coded),
        dropped={reason: int(count) for reason, count in dropped.items() if count},
        min_survival=definition.min_survival,
    )
