import numpy as np
import pandas as pd
import pytest

from adverb_mining import InputError
from adverb_mining.consensus.votes import NoEstimate, consensus


def simulate(skills, items=1000, yes=0.5, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.random(items) < yes
    return truth, truth[:, None] ^ (rng.random((items, len(skills))) > skills)


def agree(votes, cast=None, **options):
    cast = np.ones(votes.shape, bool) if cast is None else cast
    return consensus(*np.nonzero(cast), votes[cast], **options)


def accuracy(result, truth):
    return ((result.probability > 0.5) == truth).mean()


def real(shared, name):
    votes = pd.read_csv(shared / f"data/votes/{name}-votes.csv")
    truth = pd.read_csv(shared / f"data/votes/{name}-truth.csv")
    grid = votes.pivot(index="item", columns="voter", values="vote")
    return (grid == "yes").to_numpy(), grid.notna().to_numpy(), truth["item"], truth.truth == "yes"


@pytest.mark.parametrize(("name", "least"), [("rte", 0.92), ("bluebirds", 0.88), ("tennis", 0.885)])
@pytest.mark.parametrize(("copies", "flipped"), [(0, 0), (10, 0), (10, 0.05)])
def test_real_votes_reach_their_marks_even_beside_copies_of_a_guesser(shared, name, least, copies, flipped):
    votes, cast, known, truth = real(shared, name)
    _, copied = simulate([1 - flipped] * copies, len(votes))
    result = agree(np.hstack([votes, copied]), np.hstack([cast, np.ones(copied.shape, bool)]))
    assert ((result.probability[known] > 0.5) == truth).mean() >= least
    assert any("move as one" in note for note in result.notes) == bool(copies)


@pytest.mark.parametrize("method", ["em", "spectral"])
def test_reliabilities_are_balanced_accuracies_with_most_votes_missing(method):
    skills = [0.95, 0.9, 0.8, 0.8, 0.7, 0.6, 0.5, 0.2]
    truth, votes = simulate(skills, 8000, yes=0.7)
    cast = np.random.default_rng(1).random(votes.shape) < 0.45
    cast[-1] = True
    result = agree(votes, cast, method=method)
    assert result.reliability == pytest.approx(skills, abs=0.04)
    assert accuracy(result, truth) > accuracy(agree(votes, cast, method="majority"), truth) + 0.05


def test_probabilities_are_calibrated():
    truth, votes = simulate([0.8, 0.75, 0.7, 0.6], 20_000, yes=0.7)
    probability = agree(votes).probability
    for chosen in (probability < 0.3, abs(probability - 0.5) < 0.2, probability > 0.7):
        assert truth[chosen].mean() == pytest.approx(probability[chosen].mean(), abs=0.03)


@pytest.mark.parametrize("skills", [[0.9] * 3, [0.98] * 3, [0.98, 0.85, 0.8], [0.92] * 4, [1, 1, 1, 0.8, 0.8]])
def test_a_small_audit_does_no_worse_than_the_majority(skills):
    gains = []
    for seed in range(25):
        truth, votes = simulate(skills, 200, yes=0.9, seed=seed)
        share = votes.mean(axis=1)
        gains.append(accuracy(agree(votes), truth) - np.where(share == 0.5, 0.5, (share > 0.5) == truth).mean())
    assert np.mean(gains) > -0.001


def test_mirrored_copies_are_one_voter():
    truth, votes = simulate([0.85, 0.8, 0.8, 0.75, 0.5])
    result = agree(np.hstack([votes, *[votes[:, -1:], ~votes[:, -1:]] * 5]))
    assert result.probability == pytest.approx(agree(votes).probability)
    assert result.reliability[-1] == pytest.approx(1 - result.reliability[-2])
    assert accuracy(result, truth) > 0.88


@pytest.mark.parametrize("skills", [[0.95, 0.9, 0.85, 0.7], [0.9, 0.85, 0.7], [0.9, 0.9, 0.8]])
@pytest.mark.parametrize("yes", [0.5, 0.9])
def test_a_reviewer_who_is_counted_twice_does_not_take_over_a_small_panel(skills, yes):
    gains = []
    for seed in range(8):
        truth, votes = simulate(skills, 200, yes=yes, seed=seed)
        votes = np.hstack([votes, votes[:, -1:]])
        share = votes.mean(axis=1)
        gains.append(accuracy(agree(votes), truth) - np.where(share == 0.5, 0.5, (share > 0.5) == truth).mean())
    assert np.mean(gains) > 0.04


def test_experts_who_agree_are_not_taken_for_copies():
    assert agree(simulate([0.99, 0.99, 0.99, 0.7, 0.7, 0.7, 0.7, 0.7])[1]).notes == []


def test_teams_with_their_own_items_are_neither_merged_nor_turned_round():
    teams = [simulate([0.92, 0.9, 0.9, 0.7, 0.6], 100, seed=seed) for seed in range(30)]
    items, voters = np.indices((3000, 5)).reshape(2, -1)
    result = consensus(items, voters + items // 100 * 5, np.vstack([votes for _, votes in teams]).ravel())
    right = (result.probability > 0.5) == np.concatenate([truth for truth, _ in teams])
    assert right.reshape(30, -1).mean(axis=1).min() > 0.85
    assert result.notes == []


def test_thousands_of_voters_with_a_few_votes_each():
    rng = np.random.default_rng(0)
    truth = rng.random(10_000) < 0.5
    skills = rng.choice([0.5, 0.9], 5000)
    items = np.repeat(np.arange(10_000), 7)
    voters = rng.integers(5000, size=70_000)
    cast = items, voters, truth[items] ^ (rng.random(70_000) > skills[voters])
    assert accuracy(consensus(*cast), truth) > accuracy(consensus(*cast, method="majority"), truth) + 0.03


def test_a_voter_who_never_varies_or_is_alone_gets_no_estimate():
    truth, votes = simulate([0.9] * 5, 300)
    votes[:, 3] = True
    cast = np.ones(votes.shape, bool)
    cast[:290, 4] = cast[290:, :4] = False
    result = agree(votes, cast, names=list("abcde"))
    assert np.isnan(result.reliability).tolist() == [False, False, False, True, True]
    assert [note[-2] for note in result.notes] == ["d", "e"]
    assert accuracy(result, truth) > 0.94


@pytest.mark.parametrize(
    ("votes", "reason"),
    [
        (np.zeros((0, 3), bool), "no votes"),
        (simulate([0.9, 0.9])[1], "three voters, not 2"),
        (np.ones((50, 4), bool), "vote both ways, not 0"),
        (np.indices((2, 2, 2)).reshape(3, -1).T.astype(bool), "chance"),
    ],
)
def test_no_estimate_says_why(votes, reason):
    with pytest.raises(NoEstimate, match=reason):
        agree(votes)


def test_voters_who_share_nothing_give_no_estimate():
    with pytest.raises(NoEstimate, match="share items"):
        consensus(np.arange(6), np.arange(6) // 2, np.arange(6) % 2 == 0)


def test_any_small_table_gives_probabilities_or_no_estimate():
    rng = np.random.default_rng(0)
    estimated = 0
    for seed in range(150):
        _, votes = simulate(rng.choice([0, 0.5, 0.9, 1], rng.integers(3, 8)), rng.integers(1, 60), seed=seed)
        try:
            result = agree(votes, rng.random(votes.shape) < rng.choice([0.3, 1]))
        except NoEstimate:
            continue
        estimated += 1
        assert (abs(result.probability - 0.5) <= 0.5).all()
        assert not (abs(result.reliability - 0.5) > 0.5).any()
    assert estimated > 50


def test_an_unknown_method_is_refused():
    with pytest.raises(InputError, match="Choose from em"):
        agree(np.ones((2, 3), bool), method="best")
