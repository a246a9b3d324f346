"""Scores that never see the video: they count the training rows of each action and adverb."""

import numpy as np
import pyarrow as pa

from adverb_mining.dataset.codes import Codes
from adverb_mining.dataset.scoring.labels import Labels
from adverb_mining.dataset.scoring.metrics import Floats, ScoredRows
from adverb_mining.dataset.splits.split import Split
from adverb_mining.defaults import PRIORS
from adverb_mining.errors import InputError
from adverb_mining.schema import TEST, TRAIN


def prior_scores(labels: Labels, training: pa.Table, rows: pa.Table, kind: str) -> Floats:
    """Return a prior's score for each row and adverb.

    Args:
        labels: The split's actions and adverbs.
        training: The rows to count.
        rows: The rows to score.
        kind: "normalised" divides each count by its adverb's total. "counts" breaks ties by that total.
    """
    return prior_table(labels.count_pairs(training), kind)[labels.action_codes(rows)]


def prior_without_action(counts: Codes, kind: str, rows: int) -> Floats:
    """Return one `kind` of prior's scores for some `rows` of unknown action, from the training `counts`."""
    return np.tile(prior_table(counts, kind).max(0), (rows, 1))


def prior_table(counts: Codes, kind: str) -> Floats:
    """Return one `kind` of prior's score for each action and adverb, from the `counts` of their training rows."""
    if kind not in PRIORS:
        raise InputError(f"No prior is named {kind!r}. Choose from {', '.join(PRIORS)}.")
    totals = counts.sum(0)
    if kind == "normalised":
        return counts / np.maximum(totals, 1)
    tie_breaks = totals / (totals.sum() + 1)  # always below 1
    return counts + tie_breaks


def evaluate_prior(split: Split, kind: str) -> dict[str, float]:
    """Return the four metrics of one kind of prior on a split's test part."""
    labels = Labels.of(split)
    rows = split.parts[TEST]
    if not len(rows):
        raise InputError(f"{split.name}: the test part has no rows. Give another split.")
    scores = prior_scores(labels, split.parts[TRAIN], rows, kind)
    return ScoredRows(scores, labels.adverb_codes(rows), labels.opposite).metrics()
