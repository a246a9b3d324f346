"""What a model gets on a split's test part without the video: from the action, and from the clip's length."""

import numpy as np

from adverb_mining.dataset.codes import Codes
from adverb_mining.dataset.scoring.clip_length import compare_by_length
from adverb_mining.dataset.scoring.labels import Labels
from adverb_mining.dataset.scoring.metrics import Floats, antonym_credit
from adverb_mining.dataset.scoring.paired import PairedGroups
from adverb_mining.dataset.scoring.priors import prior_table
from adverb_mining.dataset.splits.split import Split
from adverb_mining.defaults import PRIORS
from adverb_mining.errors import InputError
from adverb_mining.provenance import StoredRecord
from adverb_mining.schema import TEST, TRAIN


class PriorAccuracy(StoredRecord):
    """A prior's antonym accuracy, over rows and over adverbs."""

    antonym_accuracy: float
    antonym_accuracy_macro: float


class BlindScores(StoredRecord):
    """The figures of the models that never see a frame."""

    from_action: dict[str, PriorAccuracy]
    """The accuracy of each prior."""
    from_length: float | None
    """The paired accuracy of the model of clip length. It is None without times, or without a group."""
    paired_rows: int
    """The number of test rows that are in a group, and so count for any model's paired accuracy."""

    def best_prior(self, metric: str) -> float:
        """Return the highest figure that a prior gets on a `metric`."""
        return float(max(getattr(accuracy, metric) for accuracy in self.from_action.values()))


def blind_scores(split: Split) -> BlindScores | None:
    """Return the figures of a `split`, or None if no test row has an antonym, or an adverb's is not declared."""
    training = split.parts[TRAIN]
    rows = split.parts[TEST]
    if not len(rows):
        return None
    try:
        labels = Labels.of(split)
    except InputError:
        return None

    training_counts = labels.count_pairs(training)
    test_counts = np.where(labels.has_antonym, labels.count_pairs(rows), 0)
    if not test_counts.any():
        return None
    from_action = {}
    for prior in PRIORS:
        from_action[prior] = _accuracy(prior_table(training_counts, prior), test_counts, labels)

    by_length = compare_by_length(labels, training, rows)
    if by_length is not None and len(by_length.groups.rows) == len(rows):
        groups = by_length.groups
    else:
        groups = PairedGroups(rows, labels)
    from_length = None if by_length is None else by_length.accuracy()
    return BlindScores(from_action=from_action, from_length=from_length, paired_rows=len(groups.members))


def _accuracy(scores: Floats, counts: Codes, labels: Labels) -> PriorAccuracy:
    """Score each pair once and not each row. Both tables are [actions, adverbs]."""
    right = (counts * antonym_credit(scores, scores[:, labels.opposite])).sum(0)
    rows = counts.sum(0)
    by_adverb = right[rows > 0] / rows[rows > 0]
    return PriorAccuracy(antonym_accuracy=right.sum() / rows.sum(), antonym_accuracy_macro=np.mean(by_adverb))
