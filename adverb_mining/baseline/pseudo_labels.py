"""Confident predictions as annotations, and their file."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from adverb_mining.baseline.saved_run import SavedRun
from adverb_mining.dataset.annotation_files import write_annotations
from adverb_mining.dataset.annotations import Annotations, row_ids
from adverb_mining.dataset.scoring.labels import ADVERB, codes
from adverb_mining.io.output_file import ResultKind, write_table
from adverb_mining.schema import ANNOTATIONS, padded

PSEUDO_LABELS = ResultKind([".parquet", ".csv"], [*ANNOTATIONS.names, "confidence"])


def select_pseudo_labels(
    run: SavedRun, rows: pa.Table, predictions: pa.Table, min_confidence: float | None
) -> pa.Table:
    """Return the confident predictions for known actions, as annotations with a confidence.

    Args:
        run: The run that made the predictions.
        rows: The rows that they were made for.
        predictions: The predictions, with the number of their row in the column "row".
        min_confidence: The confidence to pass, or None for the run's threshold of each adverb.
    """
    confidence = np.asarray(predictions["confidence"])
    if min_confidence is None:
        thresholds = run.model.min_confidence()
        passed = confidence > thresholds[codes(predictions["adverb"], run.labels.adverbs)]
    else:
        passed = confidence > min_confidence
    is_known = codes(predictions["given_action"], run.labels.actions) >= 0
    kept = predictions.filter(passed & is_known)

    labels = rows.take(kept["row"]).drop_columns("row_id")
    labels = labels.append_column("adverb", kept["adverb"])
    labels = labels.append_column(ADVERB, kept["adverb"])
    labels = labels.append_column("caption_count", pa.array(np.zeros(len(kept), np.int64)))
    labels = labels.append_column("row_id", row_ids(labels))
    return padded(labels, ANNOTATIONS).append_column("confidence", kept["confidence"])


def write_pseudo_labels(run: SavedRun, labels: pa.Table, path: Path, inputs: list[Path]) -> None:
    """Write a run's labels to `path` as CSV or Parquet, unless that would replace one of the inputs."""
    with PSEUDO_LABELS.replacing(path, inputs) as partial:
        if path.suffix.lower() == ".parquet":  # which also keeps the antonyms
            write_annotations(Annotations("", labels, dict(run.labels.antonyms)), partial)
        else:
            write_table(labels, partial, path.suffix)
