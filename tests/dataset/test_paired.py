import itertools
import math
from collections import defaultdict
from statistics import mean

import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import norm

from adverb_mining.dataset.scoring.blind import blind_scores
from adverb_mining.dataset.scoring.intervals import paired_interval
from adverb_mining.dataset.scoring.labels import Labels, rows_by_kind
from adverb_mining.dataset.scoring.paired import Comparisons, PairedGroups
from adverb_mining.dataset.scoring.priors import evaluate_prior
from adverb_mining.dataset.splits.split import SEEN, Split
from adverb_mining.schema import ANNOTATIONS, padded, with_columns

ANTONYMS = {"down": "up", "up": "down", "quickly": "slowly", "slowly": "quickly"}
LABELS = Labels([f"action{number}" for number in range(6)], ANTONYMS)


def random_rows(rng, count):
    starts = rng.random(count).round(1) * 100
    columns = {
        "corpus": rng.choice(["one", "other"], count),
        "clip_id": np.arange(count).astype(str),
        "clustered_action": rng.choice(LABELS.actions, count),
        "clustered_adverb": rng.choice(LABELS.adverbs, count, p=[0.5, 0.2, 0.2, 0.1]),
        "start_time": starts,
        "end_time": starts + rng.integers(1, 9, count) + 0.1,
    }
    return padded(pa.table(columns), ANNOTATIONS)


def rows_of(*rows):
    names = ["clip_id", "clustered_action", "clustered_adverb", "end_time"]
    listed = [{"corpus": "one", "start_time": 0} | dict(zip(names, row, strict=False)) for row in rows]
    return pa.Table.from_pylist(listed, ANNOTATIONS)


def split_of(train, test):
    empty = ANNOTATIONS.empty_table()
    return Split("made-up", SEEN, {"train": train, "validation": empty, "unlabelled": empty, "test": test}, ANTONYMS)


def compare(rows, scores):
    groups = PairedGroups(rows, LABELS)
    return Comparisons(groups, groups.margins(np.asarray(scores)))


def by_plain_loops(rows, scores):
    """Return paired accuracy and its number of rows. Each group is seen from its last adverb, unlike in the code."""
    margins = defaultdict(list)
    for row, line in zip(rows.to_pylist(), scores, strict=True):
        last = max(row["clustered_adverb"], ANTONYMS[row["clustered_adverb"]])
        own = float(line[LABELS.adverbs.index(last)])
        opposite = float(line[LABELS.adverbs.index(ANTONYMS[last])])
        margin = 0 if own == opposite else own - opposite
        margins[row["corpus"], row["clustered_action"], row["clustered_adverb"]].append(margin)
    total = 0
    weights = 0
    row_count = 0
    for (corpus, action, adverb), own_margins in margins.items():
        other_margins = margins.get((corpus, action, ANTONYMS[adverb]))
        if other_margins and adverb > ANTONYMS[adverb]:
            pairs = itertools.product(own_margins, other_margins)
            weight = min(len(own_margins), len(other_margins))
            total += weight * mean(0.5 if own == other else float(own > other) for own, other in pairs)
            weights += weight
            row_count += len(own_margins) + len(other_margins)
    return total / weights, row_count


@pytest.mark.parametrize("count", [30, 400])
@pytest.mark.parametrize("levels", [[0, 1], [-np.inf, 0, 2, np.inf], np.linspace(-1, 1, 1025), [0, 1e-30, 3e-30]])
def test_paired_accuracy_matches_plain_loops(count, levels):
    rng = np.random.default_rng(count)
    rows = random_rows(rng, count)
    scores = rng.choice(levels, (count, 4))
    comparisons = compare(rows, scores)
    assert (comparisons.accuracy(), len(comparisons.groups.members)) == pytest.approx(by_plain_loops(rows, scores))


@pytest.mark.parametrize("unlisted", [0, 0.5, 1])
def test_a_blind_model_gets_exactly_a_half_despite_rounding_infinities_and_repeats(unlisted):
    rng = np.random.default_rng(0)
    rows = random_rows(rng, 300)
    rows = pa.concat_tables([rows, rows[:77]])
    table = rng.normal(0, 5, (6, 4))
    table[0] = 0
    table[rng.random(table.shape) < unlisted] = -np.inf
    # The worst case: the rounding follows the label, as it does if batches are sorted by it.
    noise = 1e-6 * np.eye(4)[LABELS.adverb_codes(rows)]
    comparisons = compare(rows, (table[LABELS.action_codes(rows)] + noise).astype(np.float32))
    every_group = np.ones(len(comparisons.groups), bool)
    assert comparisons.accuracy() == 0.5
    assert paired_interval(comparisons, comparisons.groups.members, every_group) == (0.5, 0.5)


def test_a_model_that_sees_keeps_its_smallest_differences():
    rows = rows_of(("a", "action0", "down"), ("b", "action0", "up"), ("c", "action1", "down"), ("d", "action1", "up"))
    scores = [[1 - 1e-9, 0, 0, 1e-9], [1 - 1e-8, 0, 0, 1e-8], [0.9, 0, 0, 0.1], [0.2, 0, 0, 0.8]]
    assert compare(rows, scores).accuracy() == 1


def test_a_clip_on_both_sides_ties_with_itself():
    rows = rows_of(("a", "action0", "down"), ("a", "action0", "up"), ("b", "action0", "up"))
    assert compare(rows, [[1 + 1e-7, 0, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1]]).accuracy() == 0.75


def test_sides_in_different_corpora_or_actions_make_no_group():
    rows = rows_of(("a", "action0", "down"), ("b", "action1", "up"), ("c", "action0", "up"))
    comparisons = compare(with_columns(rows, corpus=pa.array(["one", "one", "other"])), np.eye(4)[:3])
    assert comparisons.accuracy() is None
    assert paired_interval(comparisons, comparisons.groups.members, np.ones(0, bool)) is None


def simulated_intervals(sides, accuracy, copies=1):
    """Return 400 estimates and their intervals. A video has `copies` rows with one margin, in as many groups."""
    rng = np.random.default_rng(0)
    listed = []
    for group, (first_rows, second_rows) in enumerate(sides * copies):
        listed += [("clip", str(group), "down")] * first_rows + [("clip", str(group), "up")] * second_rows
    groups = PairedGroups(rows_of(*listed), LABELS)
    video_count = len(listed) // copies
    videos = np.tile(np.arange(video_count), copies)
    means = np.where(groups.is_first[:video_count], norm.ppf(accuracy) * 2**0.5, 0)
    estimates = []
    intervals = []
    for _ in range(400):
        comparisons = Comparisons(groups, rng.normal(means)[videos])
        estimates.append(comparisons.accuracy())
        intervals.append(paired_interval(comparisons, videos, np.ones(len(groups), bool)))
    return np.array(estimates), np.array(intervals)


@pytest.mark.parametrize("accuracy", [0.5, 0.8])
@pytest.mark.parametrize(
    ("sides", "copies"),
    [([(1, 1)] * 100, 1), ([(1, 1)] * 8, 1), ([(1, 6), (2, 2)] * 15, 1), ([(40, 30)], 1), ([(15, 15)] * 2, 4)],
)
def test_the_interval_covers_the_truth_and_is_not_much_wider_than_it_must_be(sides, copies, accuracy):
    estimates, intervals = simulated_intervals(sides, accuracy, copies)
    lows, highs = intervals.T
    assert np.mean((lows <= accuracy) & (accuracy <= highs)) > 0.92
    assert np.mean(highs - lows) < 1.2 * 2 * 1.96 * estimates.std()


def test_a_few_right_rows_or_one_video_are_no_certainty():
    comparisons = compare(rows_of(("a", "action0", "down"), ("b", "action0", "up")), np.eye(4)[[0, 3]])
    low, high = paired_interval(comparisons, np.array([0, 1]), np.array([True]))
    assert low < 0.1 and high == 1
    assert paired_interval(comparisons, np.array([0, 0]), np.array([True])) == (0, 1)


def length_scores(train, test):
    """The model of clip length, in plain loops."""
    logs = defaultdict(list)
    for row in train.to_pylist():
        logs[row["corpus"]].append(math.log(row["end_time"] - row["start_time"]))
    lengths = defaultdict(list)
    for row in train.to_pylist():
        length = math.log(row["end_time"] - row["start_time"]) - mean(logs[row["corpus"]])
        lengths[row["clustered_action"], row["clustered_adverb"]].append(length)
        lengths["any", row["clustered_adverb"]].append(length)
    scores = np.zeros((len(test), 4))
    for line, row in zip(scores, test.to_pylist(), strict=True):
        for adverb in ("up", "slowly"):
            action = row["clustered_action"]
            if min(len(lengths[action, adverb]), len(lengths[action, ANTONYMS[adverb]])) < 5:
                action = "any"
            direction = np.sign(mean(lengths[action, adverb]) - mean(lengths[action, ANTONYMS[adverb]]))
            line[LABELS.adverbs.index(adverb)] = direction * round(row["end_time"] - row["start_time"], 3)
    return scores


@pytest.mark.parametrize("training_rows", [40, 200, 600])
def test_the_blind_figures_match_the_priors_and_plain_loops(training_rows):
    rng = np.random.default_rng(training_rows)
    train = random_rows(rng, training_rows)
    test = random_rows(rng, 120)
    split = split_of(train, test)
    blind = blind_scores(split)
    for prior in ("normalised", "counts"):
        expected = evaluate_prior(split, prior)
        for metric, value in blind.from_action[prior]:
            assert value == pytest.approx(expected[metric])
    assert (blind.from_length, blind.paired_rows) == pytest.approx(by_plain_loops(test, length_scores(train, test)))


def test_length_is_learned_from_training_alone_and_only_where_there_are_times():
    train = rows_of(("a", "action0", "slowly", 9), ("b", "action0", "quickly", 2), ("c", "action0", "quickly"))
    untimed = rows_of(("d", "action1", "slowly"), ("e", "action1", "quickly"))
    agreeing = rows_of(("f", "action1", "slowly", 5), ("g", "action1", "quickly", 4))
    opposed = rows_of(("f", "action1", "slowly", 4), ("g", "action1", "quickly", 5))
    assert blind_scores(split_of(train, opposed)).from_length == 0
    partly_timed = blind_scores(split_of(train, pa.concat_tables([untimed, agreeing])))
    assert (partly_timed.from_length, partly_timed.paired_rows) == (1, 4)
    assert blind_scores(split_of(train, untimed)).from_length is None
    assert blind_scores(split_of(untimed, agreeing)).from_length is None
    assert blind_scores(split_of(train, agreeing[:1])).from_length is None


def test_a_split_that_cannot_be_scored_has_no_blind_figures():
    rows = rows_of(("a", "action0", "slowly"))
    assert blind_scores(split_of(rows, rows[:0])) is None
    assert blind_scores(split_of(rows, rows_of(("b", "action0", "oddly")))) is None


def test_rows_are_counted_by_kind():
    rows = rows_of(("a", "action0", "up"), ("b", "action0", "slowly"), ("c", "action0", "quickly"))
    counts = rows_by_kind(rows, {"slowly": "manner", "quickly": "manner"})
    assert list(counts.items()) == [("manner", 2), ("no kind", 1)]
