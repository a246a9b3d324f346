"""Simulate how often paired accuracy's interval holds the true figure, and time it on many rows."""

import argparse
import time
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.stats import norm

from adverb_mining.dataset.scoring.blind import blind_scores
from adverb_mining.dataset.scoring.intervals import Z_95, paired_interval
from adverb_mining.dataset.scoring.labels import ACTION, ADVERB, Labels
from adverb_mining.dataset.scoring.paired import Comparisons, PairedGroups
from adverb_mining.dataset.splits.split import SEEN, Split
from adverb_mining.schema import TEST, TRAIN, UNLABELLED, VALIDATION

ACCURACIES = (0.5, 0.75, 0.95)
VIDEO_EFFECT = 1.5
ACTIONS = 150
ADVERBS = 34
PART_SHARES = {TRAIN: 0.72, VALIDATION: 0.08, UNLABELLED: 0, TEST: 0.2}


class Design(NamedTuple):
    """A test part: the rows of each group's two sides, and how many videos they share, if not one each."""

    sides: list[tuple[int, int]]
    videos: int | None = None


DESIGNS = {
    "200 groups of 1 and 1": Design([(1, 1)] * 200),
    "8 groups of 1 and 1": Design([(1, 1)] * 8),
    "30 groups of 1 and 9": Design([(1, 9)] * 30),
    "1 group of 3 and 4": Design([(3, 4)]),
    "1 group of 60 and 40": Design([(60, 40)]),
    "43 groups of mixed sizes": Design([(1, 1)] * 40 + [(30, 50), (2, 7), (5, 5)]),
    "150 groups of 1 and 1, from 5 videos": Design([(1, 1)] * 150, videos=5),
    "15 groups of 10 and 10, from 20 videos": Design([(10, 10)] * 15, videos=20),
}


def groups_of(design: Design) -> PairedGroups:
    """Return the groups of a `design`, each with an action of its own."""
    actions = []
    adverbs = []
    for group, (first_rows, second_rows) in enumerate(design.sides):
        actions += [str(group)] * (first_rows + second_rows)
        adverbs += ["quickly"] * first_rows + ["slowly"] * second_rows
    rows = pa.table({"corpus": ["made-up"] * len(actions), ACTION: actions, ADVERB: adverbs})
    return PairedGroups(rows, Labels(sorted(set(actions)), {"quickly": "slowly", "slowly": "quickly"}))


def simulate(design: Design, accuracy: float, trials: int) -> tuple[float, float]:
    """Return the intervals' coverage over some `trials` of a `design`, and their width as a multiple of the ideal.

    Margins are normal, and as far apart as gives this `accuracy`. A shared video moves all its rows' margins together.
    """
    rng = np.random.default_rng(0)
    groups = groups_of(design)
    row_count = len(groups.members)
    sides = np.where(groups.is_first, 0.5, -0.5)
    separation = norm.ppf(accuracy) * 2**0.5
    estimates = np.empty(trials)
    intervals = np.empty((trials, 2))
    for trial in range(trials):
        videos = np.arange(row_count)
        separations = np.full(row_count, separation)
        if design.videos:
            videos = rng.integers(design.videos, size=row_count)
            separations += rng.normal(0, VIDEO_EFFECT, design.videos)[videos]
        comparisons = Comparisons(groups, rng.normal(sides * separations))
        estimates[trial] = comparisons.accuracy()
        intervals[trial] = paired_interval(comparisons, videos, np.ones(len(groups), bool))

    truth = estimates.mean() if design.videos else accuracy
    lows, highs = intervals.T
    coverage = np.mean((lows <= truth) & (truth <= highs))
    return float(coverage), float(np.mean(highs - lows) / (2 * Z_95 * estimates.std()))


def random_rows(count: int, rng: np.random.Generator) -> pa.Table:
    """Return this `count` of rows of three corpora, drawn with `rng`."""
    columns = {"clip_id": pa.array(np.arange(count)).cast(pa.string())}
    for name, choices in {"corpus": 3, ACTION: ACTIONS, ADVERB: ADVERBS}.items():
        words = pa.array([f"word{number}" for number in range(choices)])
        columns[name] = words.take(rng.integers(choices, size=count))
    return pa.table(columns | {"start_time": np.zeros(count), "end_time": rng.uniform(1, 30, count)})


def time_both(row_count: int) -> None:
    """Print the CPU time of a split's blind figures, and of paired accuracy, on this `row_count`."""
    rng = np.random.default_rng(0)
    antonyms = {f"word{number}": f"word{number ^ 1}" for number in range(ADVERBS)}
    parts = {part: random_rows(int(share * row_count), rng) for part, share in PART_SHARES.items()}
    split = Split("made-up", SEEN, parts, antonyms)
    blind_scores(split)  # the first call also loads libraries
    start = time.process_time()
    blind_scores(split)
    print(f"A split's blind figures: {time.process_time() - start:.2f} s")

    rows = random_rows(row_count, rng)
    scores = rng.random((row_count, ADVERBS), np.float32)
    start = time.process_time()
    groups = PairedGroups(rows, Labels.of(split))
    paired_interval(Comparisons(groups, groups.margins(scores)), groups.members, np.ones(len(groups), bool))
    print(f"Paired accuracy with its interval: {time.process_time() - start:.2f} s")


def main() -> None:
    """Print the table of coverage, and the times."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    parser.add_argument("--rows", type=int, default=1_000_000)
    arguments = parser.parse_args()
    for name, design in DESIGNS.items():
        cells = [name]
        for accuracy in ACCURACIES:
            coverage, width = simulate(design, accuracy, arguments.trials)
            cells.append(f"{coverage:.1%} ({width:.2f})")
        print(f"| {' | '.join(cells)} |")
    time_both(arguments.rows)


if __name__ == "__main__":
    main()
