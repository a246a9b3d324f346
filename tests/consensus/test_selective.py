import numpy as np
import pandas as pd
import pytest

import adverb_mining
from adverb_mining.consensus.votes import consensus


def two_sided(rng, truth, count=3, coverage=0.3):
    right = rng.random((count, len(truth))) < 0.8
    return list(np.where(right == truth, 1, -1) * (rng.random(right.shape) < coverage))


def one_sided(rng, truth, yes, no, hits=0.55, misses=0.05, slips=0.0):
    columns = []
    for side in [1] * yes + [-1] * no:
        draws = rng.random(len(truth))
        speaks = draws < np.where(truth == (side > 0), hits, misses)
        columns.append(side * (speaks.astype(int) - (draws > 1 - slips)))
    return columns


def copied(rng, truth):
    return two_sided(rng, truth) + one_sided(rng, truth, 1, 2) + one_sided(rng, truth, 1, 0, misses=0.2) * 3


def exclusive(rng, truth):
    share = rng.integers(4, size=len(truth))
    yes, no = one_sided(rng, truth, 1, 1, hits=0.85, misses=0.12)
    return [column * (share == part) for column in (yes, no) for part in range(4)]


def lenient_on_one_batch(rng, truth):
    return two_sided(rng, truth, coverage=0.9) + [np.arange(len(truth)) < size for size in (120, 160, 200)]


PANELS = {
    "some": lambda rng, truth: two_sided(rng, truth) + one_sided(rng, truth, 2, 2),
    "only yes": lambda rng, truth: two_sided(rng, truth) + one_sided(rng, truth, 4, 0),
    "all": lambda rng, truth: one_sided(rng, truth, 2, 1),
    "nearly": lambda rng, truth: two_sided(rng, truth) + one_sided(rng, truth, 2, 2, slips=0.02),
    "sparse": lambda rng, truth: one_sided(rng, truth, 30, 30, hits=0.05, misses=0.007),
    "never contradicted": lambda rng, truth: one_sided(rng, truth, 8, 8, hits=0.7, misses=0),
    "copied": copied,
    "exclusive": exclusive,
    "lenient on one batch": lenient_on_one_batch,
}


def combined(columns):
    """Each item's margin by the default method, its sum of votes and its number of votes."""
    signs = np.array(columns, int).T
    items, voters = np.nonzero(signs)
    margins = np.zeros(len(signs))
    probability = consensus(items, voters, signs[items, voters] > 0).probability
    margins[: len(probability)] = probability - 0.5
    return margins, signs.sum(axis=1), np.abs(signs).sum(axis=1)


def share_right(margins, truth):
    return np.where(margins == 0, 0.5, (margins > 0) == truth).mean()


def test_the_shared_case_beats_the_majority_and_keeps_every_unanimous_item(shared):
    case = shared / "cases/one-sided-voters"
    truth = pd.read_csv(case / "truth.csv", dtype=str, index_col="item").truth
    agreed = adverb_mining.audit_consensus(case / "votes.csv")
    labels = agreed.labels.to_pandas().set_index("item").label
    votes = pd.read_csv(case / "votes.csv", dtype=str).groupby("item").vote
    unanimous = votes.first()[votes.nunique() == 1]
    assert (labels == truth[labels.index]).mean() > 0.94
    assert (labels[unanimous.index] == unanimous).all()
    reliability = agreed.voters.to_pandas().set_index("voter").reliability
    assert reliability.filter(like="only").min() > reliability.filter(like="both").max()
    assert agreed.notes[0].count("only") == 4


@pytest.mark.parametrize("panel", PANELS)
@pytest.mark.parametrize("yes_share", [0.35, 0.85])
def test_one_sided_voters_do_no_worse_than_the_majority(panel, yes_share):
    gains = []
    for seed in range(100, 104):
        rng = np.random.default_rng(seed)
        truth = rng.random(600) < yes_share
        margins, sums, counts = combined(PANELS[panel](rng, truth))
        voted = counts > 0
        gains.append(share_right(margins[voted], truth[voted]) - share_right(sums[voted], truth[voted]))
        assert (margins * sums > 0)[voted & (np.abs(sums) == counts)].all()
    assert np.mean(gains) >= 0


@pytest.mark.parametrize("side", [1, -1])
def test_a_voter_who_gives_everything_one_answer_changes_no_label(side):
    rng = np.random.default_rng(0)
    truth = rng.random(400) < 0.35
    columns = two_sided(rng, truth, 4, coverage=0.9)
    without, _, counts = combined(columns)
    margins, _, _ = combined([*columns, np.full(400, side)])
    assert (np.sign(margins) == np.sign(without))[counts > 0].all()


def test_a_rare_class_in_a_thin_crowd_is_not_turned_round():
    for seed in range(8):
        rng = np.random.default_rng(seed)
        truth = rng.random(400) < 0.1
        margins, sums, counts = combined(two_sided(rng, truth, 60, coverage=0.05))
        voted = counts > 0
        assert share_right(margins[voted], truth[voted]) > share_right(sums[voted], truth[voted])
