"""Give each video one role, so that no video of test or validation can be in another part.

Every row is on the training side or the held side. Its part follows from that and its video's role:

    role        training side   held side
    POOL        train           unlabelled
    CHECKING    validation      dropped
    TESTING     dropped         test
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from adverb_mining.dataset.codes import Codes, Mask, grouped
from adverb_mining.dataset.splits.coded_rows import Coded
from adverb_mining.schema import TEST, TRAIN, UNLABELLED, VALIDATION

POOL, CHECKING, TESTING = range(3)


class Demand(NamedTuple):
    """Each of these keys, among these rows, needs a video in this role."""

    keys: Codes
    among: Mask
    role: int


class Assignment:
    def __init__(self, coded: Coded, held: Mask, chance: np.random.RandomState) -> None:
        self.coded, self.held = coded, held
        count = coded.video.max() + 1
        self.role = np.full(count, POOL)
        self.settled = np.zeros(count, bool)
        self.precious = np.zeros(count)
        """What would be lost elsewhere if the video left the pool."""
        self._rank = chance.permutation(count)
        training_rows, held_rows = (np.bincount(coded.video[side], minlength=count) for side in (~held, held))
        self._loss = {POOL: np.zeros(count), CHECKING: held_rows, TESTING: training_rows}
        self._gain = {CHECKING: training_rows, TESTING: held_rows}

    def assign(self, rows: Mask, role: int, *, settle: bool) -> None:
        videos = self.coded.video[rows]
        videos = videos[~self.settled[videos]]
        self.role[videos], self.settled[videos] = role, settle

    def reserve(self, demands: Iterable[Demand], *, may_move: bool = True) -> None:
        """Settle a video for each key, rarest key first, and at the least loss."""
        needs = [
            (videos, role)
            for keys, among, role in demands
            for videos in grouped(keys[among], self.coded.video[among]).values()
        ]
        for videos, role in sorted(needs, key=lambda need: len(need[0])):
            in_role = self.role[videos] == role
            if (in_role & self.settled[videos]).any():
                continue
            free = videos[~self.settled[videos] & (in_role | may_move)]
            if len(free):
                worth = self.precious[free] * (-1 if role == POOL else 1)
                best = free[np.lexsort((self._rank[free], self._loss[role][free] + worth, self.role[free] != role))[0]]
                self.role[best], self.settled[best] = role, True

    def fill(self, role: int, rows: float, most_lost: float = 0) -> None:
        """Move videos from the pool until the role has about that many rows, those that lose least first."""
        gain, loss = self._gain[role], self._loss[role]
        free = np.flatnonzero(~self.settled & (self.role == POOL) & (gain > 0))
        free = free[np.lexsort((self._rank[free], loss[free] / gain[free]))]
        lacking = rows - gain[self.role == role].sum()
        taken = free[(np.cumsum(gain[free]) - gain[free] / 2 < lacking) & (np.cumsum(loss[free]) <= most_lost)]
        self.role[taken], self.settled[taken] = role, True

    def halve(self) -> None:
        """Send videos that hold only held rows to test, so that each pair's rows fall about half and half."""
        coded = self.coded
        free = ~self.settled & (self.role == POOL) & (self._loss[TESTING] == 0)
        decided = self.held & ~free[coded.video]
        lean = np.select([self.role == TESTING, self.role == POOL], [1, -1])[coded.video[decided]]
        by_pair = np.bincount(coded.pair[decided], lean, coded.pair.max() + 1).tolist()
        by_adverb = np.bincount(coded.adverb[decided], lean, coded.adverb.max() + 1).tolist()
        rows = np.flatnonzero(free[coded.video])
        rows = rows[np.argsort(self._rank[coded.video[rows]], kind="stable")]
        videos, pairs, adverbs = (keys[rows].tolist() for keys in (coded.video, coded.pair, coded.adverb))
        ends = (np.flatnonzero(np.diff(videos, append=-1)) + 1).tolist()
        for start, end in zip([0, *ends], ends, strict=False):
            own = range(start, end)
            excess = sum(by_pair[pairs[row]] for row in own) or sum(by_adverb[adverbs[row]] for row in own)
            step = 1 if excess <= 0 else -1
            for row in own:
                by_pair[pairs[row]] += step
                by_adverb[adverbs[row]] += step
            if step > 0:
                self.role[videos[start]] = TESTING

    def parts(self) -> dict[str, Mask]:
        role = self.role[self.coded.video]
        return {
            TRAIN: (role == POOL) & ~self.held,
            VALIDATION: (role == CHECKING) & ~self.held,
            UNLABELLED: (role == POOL) & self.held,
            TEST: (role == TESTING) & self.held,
        }
