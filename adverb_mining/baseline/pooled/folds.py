"""Cross-validation by video, and the weights that make a rare class count as much as a common one."""

from collections.abc import Iterator

import numpy as np

from adverb_mining.dataset.codes import Codes, Mask, renumber
from adverb_mining.dataset.scoring.metrics import Floats

FOLDS = 5
ENOUGH_HELD_OUT = 3000
"""More held-out rows than this hardly change what is chosen."""


def held_out_folds(videos: Codes, rng: np.random.Generator) -> Iterator[Mask]:
    """Yield the rows that each fold holds out, which are those of whole `videos`. A large set needs only some folds."""
    video_codes = renumber(videos)
    fold_of_row = rng.permutation(video_codes.max() + 1)[video_codes] % FOLDS
    for fold in np.unique(fold_of_row):
        yield fold_of_row == fold
        if np.count_nonzero(fold_of_row <= fold) >= ENOUGH_HELD_OUT:
            return


def balanced_weights(classes: Codes) -> Floats:
    """Return a weight for each row, of mean 1, with which all the `classes` that occur weigh the same."""
    counts = np.bincount(classes)
    return len(classes) / (np.count_nonzero(counts) * counts[classes])
