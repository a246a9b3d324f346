"""Accuracy and speed of `audit consensus`. DATA is a folder with `votes/{rte,bluebirds,tennis}-{votes,truth}.csv`.

accuracy DATA  real votes, as they are and with copies of a guesser added
copies DATA    real and simulated votes, with and without the merging of voters who move as one
audits         simulated audits of 200 rows, 90% of them right, beside the majority
one-sided      simulated voters who only say yes, or only no, beside the majority
speed          a million simulated votes, beside DawidSkene (pip install crowd-kit)
"""

import argparse
import time
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
import pandas as pd

from adverb_mining.consensus.blocs import Blocs
from adverb_mining.consensus.votes import NoEstimate, consensus

REAL_SETS = ("rte", "bluebirds", "tennis")
AUDIT_ROWS = 200
AUDIT_PRECISION = 0.9
REVIEWERS = {
    # The ranges of the chance to accept a right row, and to reject a wrong one.
    "alike": ((0.93, 0.93), (0.85, 0.85)),
    "good": ((0.97, 1), (0.9, 1)),
    "mixed": ((0.8, 0.99), (0.6, 0.95)),
    "lenient": ((0.97, 1), (0.4, 0.8)),
    "poor": ((0.7, 0.85), (0.7, 0.85)),
}
PANELS = (
    # The independent reviewers' accuracies, and how often one more, who is 70% right, is counted.
    ((0.95, 0.9, 0.85, 0.8, 0.7), 0),
    ((0.95, 0.9, 0.85, 0.8, 0.7), 2),
    ((0.95, 0.9, 0.85), 2),
    ((0.9, 0.85), 2),
)
COPIED_ACCURACY = 0.7
ONE_SIDED_ITEMS = 400
ONE_SIDED_PANELS = {
    # Each voter's chances of a yes and of a no on a yes item, and then on a no item.
    "3 two-sided, 2 yes, 2 no": 3 * [(0.24, 0.06, 0.06, 0.24)] + 2 * [(0.55, 0, 0.05, 0), (0, 0.05, 0, 0.55)],
    "3 two-sided, 4 yes": 3 * [(0.24, 0.06, 0.06, 0.24)] + 4 * [(0.55, 0, 0.05, 0)],
    "3 yes, 3 no": 3 * [(0.55, 0, 0.05, 0), (0, 0.05, 0, 0.55)],
    "2 yes, 1 no": 2 * [(0.55, 0, 0.05, 0)] + [(0, 0.05, 0, 0.55)],
    "nearly: 3 yes, 3 no": 3 * [(0.55, 0.01, 0.05, 0.03), (0.03, 0.05, 0.01, 0.55)],
    "sparse: 30 yes, 30 no": 30 * [(0.05, 0, 0.007, 0), (0, 0.007, 0, 0.05)],
    "2 yes, 2 no, 1 always yes": 2 * [(0.55, 0, 0.05, 0), (0, 0.05, 0, 0.55)] + [(1, 0, 1, 0)],
}
CROWDS = ((200_000, 30_000), (50_000, 100), (2_000, 30_000))  # items and voters


class Task(NamedTuple):
    """Votes, and the true answers as a series indexed by item."""

    items: np.ndarray
    voters: np.ndarray
    votes: np.ndarray
    truth: pd.Series


def share_right(probability, truth):
    """The share of items that are labelled right. A tie counts half."""
    return np.where(probability == 0.5, 0.5, (probability > 0.5) == truth).mean()


def accuracy_of(task, method):
    """The share of a task's known items that a method labels right."""
    probability = consensus(task.items, task.voters, task.votes, method=method).probability
    return share_right(probability[task.truth.index], task.truth)


def accuracy_or_majority(task):
    """The default method's accuracy, and whether it had no estimate, so that the majority stood in."""
    try:
        return accuracy_of(task, "em"), False
    except NoEstimate:
        return accuracy_of(task, "majority"), True


def full_task(votes, truth):
    """The task of a matrix of items by voters with no gaps."""
    items, voters = np.indices(votes.shape).reshape(2, -1)
    return Task(items, voters, votes.ravel(), pd.Series(truth))


def real_task(data, name, copies, flipped):
    """Real votes, with this many copies of a guesser added, each with a share of its votes flipped."""
    votes = pd.read_csv(data / f"votes/{name}-votes.csv")
    truth = pd.read_csv(data / f"votes/{name}-truth.csv", index_col="item").truth == "yes"
    item_count = votes["item"].max() + 1
    rng = np.random.default_rng(0)
    guesser = rng.random((item_count, 1)) < 0.5
    copied = guesser ^ (rng.random((item_count, copies)) < flipped)
    items, voters = np.indices(copied.shape).reshape(2, -1)
    return Task(
        items=np.r_[votes["item"], items],
        voters=np.r_[votes.voter, voters + votes.voter.max() + 1],
        votes=np.r_[votes.vote == "yes", copied.ravel()],
        truth=truth,
    )


def real_tasks(data, additions):
    """Yield a label and a task for each real set with each addition of copies."""
    for name in REAL_SETS:
        for copies, flipped in additions:
            yield f"{name}, {copies} copies, {flipped:.0%} flipped", real_task(data, name, copies, flipped)


def accuracy(data):
    """Print each method's accuracy on the real votes."""
    rows = {}
    for label, task in real_tasks(data, [(0, 0), (10, 0), (10, 0.05)]):
        rows[label] = {method: accuracy_of(task, method) for method in ("majority", "spectral", "em")}
    print(pd.DataFrame(rows).T.round(3).to_string())


def merging_accuracies(task):
    """The accuracy of the majority, and of the default method without and with the merging of voters."""
    with mock.patch("adverb_mining.consensus.votes.find_blocs", Blocs.unmerged):
        unmerged, _ = accuracy_or_majority(task)
    merged, _ = accuracy_or_majority(task)
    return {"majority": accuracy_of(task, "majority"), "without merging": unmerged, "with merging": merged}


def panel_task(accuracies, copies, rng):
    """An audit by independent reviewers, and by one more whose answers are counted `copies` times."""
    truth = rng.random(AUDIT_ROWS) < AUDIT_PRECISION
    independent = truth[:, None] ^ (rng.random((AUDIT_ROWS, len(accuracies))) > accuracies)
    copied = truth[:, None] ^ (rng.random((AUDIT_ROWS, 1)) > COPIED_ACCURACY)
    return full_task(np.hstack([independent, copied.repeat(copies, axis=1)]), truth)


def merging(data, repeats):
    """Print what the merging of voters who move as one earns."""
    rows = {}
    for label, task in real_tasks(data, [(0, 0), (3, 0), (10, 0), (10, 0.05)]):
        rows[label] = merging_accuracies(task)
    rng = np.random.default_rng(0)
    for accuracies, copies in PANELS:
        trials = [merging_accuracies(panel_task(accuracies, copies, rng)) for _ in range(repeats)]
        rows[f"{len(accuracies)} reviewers, {copies} copies"] = pd.DataFrame(trials).mean().to_dict()
    print(pd.DataFrame(rows).T.round(3).to_string())


def audit_task(accept_range, reject_range, reviewers, rng):
    """An audit by reviewers whose chances to accept a right row and to reject a wrong one lie in these ranges."""
    truth = rng.random(AUDIT_ROWS) < AUDIT_PRECISION
    accepts = rng.uniform(*accept_range, reviewers)
    rejects = rng.uniform(*reject_range, reviewers)
    votes = rng.random((AUDIT_ROWS, reviewers)) < np.where(truth[:, None], accepts, 1 - rejects)
    return full_task(votes, truth)


def audits(repeats):
    """Print the accuracy of the majority and of the default method on small simulated audits."""
    rng = np.random.default_rng(2027)
    for kind, (accept_range, reject_range) in REVIEWERS.items():
        for reviewers in (3, 4, 5):
            trials = []
            for _ in range(repeats):
                task = audit_task(accept_range, reject_range, reviewers, rng)
                ours, refused = accuracy_or_majority(task)
                trials.append({"majority": accuracy_of(task, "majority"), "ours": ours, "refused": refused})
            results = pd.DataFrame(trials)
            gains = results.ours - results.majority
            print(
                f"{kind:8}{reviewers} reviewers: majority {results.majority.mean():.4f}, "
                f"ours {results.ours.mean():.4f}, difference {gains.mean():+.4f} "
                f"(standard error {gains.sem(ddof=0):.4f}); no estimate in {results.refused.sum()}"
            )


def one_sided_task(panel, yes_share, rng):
    """Votes by a panel whose voters may abstain more on one class. Each vote's chance varies by up to a fifth."""
    truth = rng.random(ONE_SIDED_ITEMS) < yes_share
    chances = np.array(panel)
    chances = np.where(chances < 1, chances * rng.uniform(0.8, 1.2, chances.shape), 1)
    yes_chance = np.where(truth[:, None], chances[:, 0], chances[:, 2])
    no_chance = np.where(truth[:, None], chances[:, 1], chances[:, 3])
    draws = rng.random(yes_chance.shape)
    items, voters = np.nonzero(draws < yes_chance + no_chance)
    return Task(items, voters, (draws < yes_chance)[items, voters], pd.Series(truth)[np.unique(items)])


def one_sided(repeats):
    """Print the accuracy of the majority and of the default method where voters keep to one side."""
    rng = np.random.default_rng(2028)
    rows = {}
    for name, panel in ONE_SIDED_PANELS.items():
        for yes_share in (0.1, 0.35, 0.5):
            trials = []
            for _ in range(repeats):
                task = one_sided_task(panel, yes_share, rng)
                majority = accuracy_of(task, "majority")
                ours, refused = accuracy_or_majority(task)
                trials.append({"majority": majority, "ours": ours, "lost": ours < majority, "refused": refused})
            rows[name, yes_share] = pd.DataFrame(trials).mean()
    print(pd.DataFrame(rows).T.round(3).to_string())


def crowd_task(vote_count, item_count, voter_count):
    """A crowd in which a few voters do much of the work, and a fifth of them guess."""
    rng = np.random.default_rng(0)
    truth = rng.random(item_count) < 0.6
    activity = rng.lognormal(0, 1.2, voter_count)
    is_guesser = rng.random(voter_count) < 0.2
    skills = np.where(is_guesser, 0.5, rng.uniform(0.6, 0.95, voter_count))
    # Twice as many are drawn as are needed, since a voter votes only once on an item.
    items = rng.integers(item_count, size=2 * vote_count)
    voters = rng.choice(voter_count, 2 * vote_count, p=activity / activity.sum())
    pairs = pd.unique(items * voter_count + voters)[:vote_count]
    items, voters = np.divmod(pairs, voter_count)
    votes = truth[items] ^ (rng.random(len(items)) > skills[voters])
    return Task(items, voters, votes, pd.Series(truth))


def speed(vote_count):
    """Print the time and the accuracy of the default method and of crowd-kit's DawidSkene."""
    from crowdkit.aggregation import DawidSkene

    for item_count, voter_count in CROWDS:
        task = crowd_task(vote_count, item_count, voter_count)
        frame = pd.DataFrame({"task": task.items, "worker": task.voters, "label": task.votes.astype(int)})
        start = time.perf_counter()
        ours = consensus(task.items, task.voters, task.votes).probability
        our_seconds = time.perf_counter() - start
        start = time.perf_counter()
        theirs = DawidSkene().fit_predict(frame)
        their_seconds = time.perf_counter() - start
        seen = theirs.index.to_numpy()
        truth = task.truth.to_numpy()[seen]
        print(
            f"{len(task.votes):,} votes, {len(seen):,} items, {len(np.unique(task.voters)):,} voters: "
            f"ours {our_seconds:.2f} s (accuracy {share_right(ours[seen], truth):.4f}), "
            f"DawidSkene {their_seconds:.2f} s ({share_right(theirs.to_numpy(), truth):.4f}), "
            f"{their_seconds / our_seconds:.1f} times"
        )


def main():
    """Run the benchmark that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["accuracy", "copies", "audits", "one-sided", "speed"])
    parser.add_argument("data", type=Path, nargs="?", default=Path("../shared/data"))
    parser.add_argument("--repeats", type=int, default=300)
    parser.add_argument("--votes", type=int, default=1_000_000)
    arguments = parser.parse_args()
    if arguments.what == "accuracy":
        accuracy(arguments.data)
    elif arguments.what == "copies":
        merging(arguments.data, arguments.repeats)
    elif arguments.what == "audits":
        audits(arguments.repeats)
    elif arguments.what == "one-sided":
        one_sided(arguments.repeats)
    else:
        speed(arguments.votes)


if __name__ == "__main__":
    main()
