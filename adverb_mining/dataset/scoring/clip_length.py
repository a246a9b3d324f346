"""A model that sees only how long a clip is: it learns which side of an antonym pair has the longer clips."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.codes import Codes, encode
from adverb_mining.dataset.scoring.labels import ACTION, ADVERB, Labels
from adverb_mining.dataset.scoring.metrics import Floats
from adverb_mining.dataset.scoring.paired import Comparisons, PairedGroups

MIN_SIDE_ROWS = 5
"""An action with fewer training rows of an adverb or of its antonym follows the pair's rows of all actions."""
_LENGTH = "length"
_LENGTH_DECIMALS = 3  # so that 10.1 - 0.1 and 10.3 - 0.3 tie
_MEAN_DECIMALS = 9


def compare_by_length(labels: Labels, training: pa.Table, rows: pa.Table) -> Comparisons | None:
    """Fit the model and compare rows by it. Only rows with times count, and without any the result is None.

    Args:
        labels: The split's actions and adverbs.
        training: The rows to fit on.
        rows: The rows to compare.
    """
    training = _with_lengths(training)
    rows = _with_lengths(rows)
    if not len(training) or not len(rows):
        return None
    groups = PairedGroups(rows, labels)
    actions = labels.action_codes(rows)[groups.members]
    directions = _fit_directions(labels, training)[actions, groups.first_adverb[groups.group]]
    return Comparisons(groups, directions * np.asarray(rows[_LENGTH])[groups.members])


def _with_lengths(rows: pa.Table) -> pa.Table:
    lengths = np.asarray(pc.subtract(rows["end_time"], rows["start_time"]), np.float64).round(_LENGTH_DECIMALS)
    rows = rows.select(["corpus", ACTION, ADVERB]).append_column(_LENGTH, pa.array(lengths))
    is_known = np.isfinite(lengths) & (lengths > 0)
    return rows if is_known.all() else rows.filter(is_known)


def _fit_directions(labels: Labels, training: pa.Table) -> Floats:
    """Return [actions, adverbs] with 1 where an adverb's clips are longer than its antonym's, -1 or 0."""
    log_lengths = np.log(np.asarray(training[_LENGTH]))
    # Rows are only ever compared within a corpus, so a corpus of long clips must not speak for its common adverbs.
    corpora, _ = encode(training["corpus"])
    corpus_means = np.bincount(corpora, log_lengths) / np.bincount(corpora)
    log_lengths -= corpus_means[corpora]

    shape = (len(labels.actions), len(labels.adverbs))
    cells = labels.pair_codes(training)
    counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
    sums = np.asarray(np.bincount(cells, log_lengths, counts.size), np.float64).reshape(shape)
    of_action = _lead_over_antonym(labels, sums, counts, MIN_SIDE_ROWS)
    of_pair = _lead_over_antonym(labels, sums.sum(0), counts.sum(0), 1)
    leads = np.where(np.isnan(of_action), np.nan_to_num(of_pair), of_action)
    return np.sign(leads.round(_MEAN_DECIMALS))


def _lead_over_antonym(labels: Labels, sums: Floats, counts: Codes, min_rows: int) -> Floats:
    """Each adverb's mean less its antonym's, or NaN where either has too few rows."""
    means = np.divide(sums, counts, out=np.full(sums.shape, np.nan), where=counts >= min_rows)
    return means - means[..., labels.opposite]
