"""Give each video one role, so that no video of test or validation can be in another part.

The task decides whether a row is on the training side or the held side. The row's part follows from its side and
its video's role:

    role        training side   held side
    POOL        train           unlabelled
    VALIDATING  validation      lost
    TESTING     lost            test
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState

from adverb_mining.dataset.codes import Codes, Mask, grouped
from adverb_mining.dataset.splits.coded_rows import CodedRows
from adverb_mining.schema import TEST, TRAIN, UNLABELLED, VALIDATION

POOL = 0
VALIDATING = 1
TESTING = 2


def parts_of(role: Codes, held: Mask) -> dict[str, Mask]:
    """Return which rows are in each part, by the `role` of each row's video and by whether the row is `held`."""
    return {
        TRAIN: (role == POOL) & ~held,
        VALIDATION: (role == VALIDATING) & ~held,
        UNLABELLED: (role == POOL) & held,
        TEST: (role == TESTING) & held,
    }


class Demand(NamedTuple):
    """A demand that every label which occurs among some rows has one of those rows in a video of some role."""

    labels: Codes
    """The action, the adverb or the pair of every row."""
    among: Mask
    role: int


class Assignment:
    """The role of each video. Every video starts in the pool, and may change its role until it is settled.

    Args:
        coded: The rows to split.
        held: Which rows are on the held side.
        rng: Breaks the ties between videos.
    """

    def __init__(self, coded: CodedRows, held: Mask, rng: RandomState) -> None:
        self.coded = coded
        self.held = held
        self.video_count = coded.video_count
        self.role = np.full(self.video_count, POOL)
        self.dependent_rows = np.zeros(self.video_count)
        """For each video, how many test rows can be kept only while it is in the pool."""
        self._settled = np.zeros(self.video_count, bool)
        self._random_rank = rng.permutation(self.video_count)

        # For each role and video, the rows that the role's part would gain, and the rows that would be lost.
        training_rows = np.bincount(coded.video[~held], minlength=self.video_count)
        held_rows = np.bincount(coded.video[held], minlength=self.video_count)
        self._gain = {VALIDATING: training_rows, TESTING: held_rows}
        self._loss = {POOL: np.zeros(self.video_count), VALIDATING: held_rows, TESTING: training_rows}

    def assign(self, rows: Mask, role: int, *, settle: bool) -> None:
        """Give the `role` to the unsettled videos of these `rows`, and make it final if `settle` is set."""
        videos = self.coded.video[rows]
        videos = videos[~self._settled[videos]]
        self.role[videos] = role
        self._settled[videos] = settle

    def reserve(self, demands: Iterable[Demand], *, may_move: bool = True) -> None:
        """Meet the demands as far as possible, by settling one video for each label.

        Args:
            demands: The labels with the fewest videos are served first, whichever demand they belong to.
            may_move: Whether a video may be taken from another role.
        """
        needs = []
        for demand in demands:
            videos_of_label = grouped(demand.labels[demand.among], self.coded.video[demand.among])
            for videos in videos_of_label.values():
                needs.append((videos, demand.role))
        needs.sort(key=lambda need: len(need[0]))

        for videos, role in needs:
            has_role = self.role[videos] == role
            settled = self._settled[videos]
            if (has_role & settled).any():
                continue
            available = ~settled if may_move else ~settled & has_role
            if available.any():
                self._settle(self._cheapest(videos[available], role), role)

    def fill(self, role: int, wanted_rows: float, most_lost: float = 0) -> None:
        """Move videos from the pool to a role, starting with those that lose the fewest rows for each row gained.

        Args:
            role: VALIDATING or TESTING.
            wanted_rows: About how many rows the role's part should have in the end.
            most_lost: How many rows the moves may lose in all.
        """
        gain = self._gain[role]
        loss = self._loss[role]
        videos = np.flatnonzero(self.free_videos() & (gain > 0))
        loss_per_row = loss[videos] / gain[videos]
        videos = videos[np.lexsort((self._random_rank[videos], loss_per_row))]

        lacking = wanted_rows - gain[self.role == role].sum()
        # A video is needed if at least half of its rows fit, which brings the part nearest to its size.
        needed = np.cumsum(gain[videos]) - gain[videos] / 2 < lacking
        affordable = np.cumsum(loss[videos]) <= most_lost
        self._settle(videos[needed & affordable], role)

    def halve_held_rows(self) -> None:
        """Move videos to test, so that each pair's held rows fall about evenly into test and unlabelled.

        Only videos with no row on the training side are moved, so no row is lost. They are taken in random order.
        Each goes to the part that has fewer rows of its pairs so far or, in a tie, fewer rows of its adverbs.
        """
        coded = self.coded
        movable_videos = self.free_videos() & (self._loss[TESTING] == 0)
        movable = movable_videos[coded.video]
        decided = self.held & ~movable
        pair_surplus = self._test_surplus(coded.pair, decided)
        adverb_surplus = self._test_surplus(coded.adverb, decided)

        rows = np.flatnonzero(movable)
        rows = rows[np.argsort(self._random_rank[coded.video[rows]], kind="stable")]
        # The loop handles one value at a time, which is faster with lists than with arrays.
        videos = coded.video[rows].tolist()
        pairs = coded.pair[rows].tolist()
        adverbs = coded.adverb[rows].tolist()
        video_ends = np.flatnonzero(np.diff(videos, append=-1)) + 1

        for start, end in pairwise([0, *video_ends.tolist()]):
            surplus = sum(pair_surplus[pair] for pair in pairs[start:end])
            if surplus == 0:
                surplus = sum(adverb_surplus[adverb] for adverb in adverbs[start:end])
            if surplus <= 0:
                self.role[videos[start]] = TESTING
                change = 1
            else:
                change = -1
            for row in range(start, end):
                pair_surplus[pairs[row]] += change
                adverb_surplus[adverbs[row]] += change

    def parts(self) -> dict[str, Mask]:
        """Return which rows are in each part, as the roles now stand."""
        return parts_of(self.role[self.coded.video], self.held)

    def free_videos(self) -> Mask:
        """Which videos are in the pool and may still leave it."""
        return ~self._settled & (self.role == POOL)

    def _settle(self, videos: Codes | int, role: int) -> None:
        self.role[videos] = role
        self._settled[videos] = True

    def _cheapest(self, videos: Codes, role: int) -> int:
        """The best video for a role: first one that has the role already, and then the one that loses least."""
        must_move = self.role[videos] != role
        if role == POOL:
            loss = self._loss[role][videos] - self.dependent_rows[videos]
        else:
            loss = self._loss[role][videos] + self.dependent_rows[videos]
        order = np.lexsort((self._random_rank[videos], loss, must_move))  # the last key counts most
        return videos[order[0]]

    def _test_surplus(self, labels: Codes, rows: Mask) -> list[int]:
        """For each label, how many more of these rows are in test than in unlabelled."""
        role = self.role[self.coded.video[rows]]
        label_count = labels.max() + 1
        in_test = np.bincount(labels[rows][role == TESTING], minlength=label_count)
        in_unlabelled = np.bincount(labels[rows][role == POOL], minlength=label_count)
        return (in_test - in_unlabelled).tolist()
