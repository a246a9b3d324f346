import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import average_precision_score

from adverb_mining.dataset.scoring.intervals import wilson
from adverb_mining.dataset.scoring.metrics import ScoredRows, bootstrap

OPPOSITE = np.array([1, 0, 3, 2, 5, 4])


@pytest.mark.parametrize("levels", [2, 5, 10**6])
def test_metrics_match_scikit_learn_and_a_plain_count_whatever_the_ties(levels):
    rng = np.random.default_rng(levels)
    scores = rng.integers(levels, size=(80, 6)).astype(float)
    truth = rng.integers(5, size=80)
    right = np.array([(np.sign(row[m] - row[OPPOSITE[m]]) + 1) / 2 for row, m in zip(scores, truth, strict=True)])
    assert ScoredRows(scores, truth, OPPOSITE).metrics() == pytest.approx(
        {
            "antonym_accuracy": right.mean(),
            "antonym_accuracy_macro": np.mean([right[truth == adverb].mean() for adverb in range(5)]),
            "map_weighted": average_precision_score(np.eye(5)[truth], scores[:, :5], average="weighted"),
            "map_macro": average_precision_score(np.eye(5)[truth], scores[:, :5], average="macro"),
        }
    )


def test_a_weight_counts_as_that_many_copies_of_the_row():
    rng = np.random.default_rng(0)
    scores = rng.integers(4, size=(20, 6)).astype(float)
    truth = rng.integers(6, size=20)
    weights = rng.integers(3, size=(4, 20))
    weights[0, truth == truth[0]] = 0
    weighted = ScoredRows(scores, truth, OPPOSITE).by_adverb(weights.astype(float)).metrics()
    for draw, counts in enumerate(weights):
        copied = ScoredRows(scores.repeat(counts, 0), truth.repeat(counts), OPPOSITE).metrics()
        assert {name: values[draw] for name, values in weighted.items()} == pytest.approx(copied)


def test_copies_within_a_video_do_not_narrow_the_interval():
    rng = np.random.default_rng(0)
    scores = rng.random((200, 6))
    truth = rng.integers(6, size=200)
    scored = ScoredRows(scores.repeat(4, 0), truth.repeat(4), OPPOSITE)
    (drawn,) = bootstrap([scored], np.arange(200).repeat(4), 400, 0)
    assert drawn.metrics()["antonym_accuracy"].std() == pytest.approx(0.5 / 200**0.5, rel=0.15)


@pytest.mark.parametrize(("right", "rows"), [(0, 3), (7, 12), (50, 50)])
def test_an_adverbs_interval_is_wilsons(right, rows):
    expected = binomtest(right, rows).proportion_ci(method="wilson")
    assert wilson(right / rows, rows) == pytest.approx(tuple(expected), abs=1e-4)
