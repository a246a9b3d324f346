"""A run's scores for its test rows. They let runs be compared row by row, without their split, features or model."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from adverb_mining.dataset.annotations import KEY, joined
from adverb_mining.dataset.codes import Codes
from adverb_mining.dataset.scoring.labels import Labels
from adverb_mining.dataset.scoring.metrics import Floats
from adverb_mining.dataset.splits.split import Split
from adverb_mining.schema import TRAIN

SCORES = "scores.parquet"
_ROW_COLUMNS = [*KEY, "youtube_id"]
_WITH_ACTION = "scores"
_WITHOUT_ACTION = "scores_without_action"
_SPLIT_KEY = b"adverb_mining.split"


@dataclass(frozen=True)
class StoredScores:
    """Test rows in sorted order, with a score for each adverb and what the priors need.

    Attributes:
        rows: The rows' corpora, clips, videos and labels.
        scores: Each row's score for each adverb, given its action.
        without_action: Each row's score for each adverb, with no action label.
        labels: The split's actions and adverbs.
        training_counts: The split's training rows of each pair, as [actions, adverbs].
        training_hash: A hash of those rows.
    """

    rows: pa.Table
    scores: Floats
    without_action: Floats
    labels: Labels
    training_counts: Codes
    training_hash: str

    @classmethod
    def of(cls, split: Split, rows: pa.Table, scores: Floats, without_action: Floats) -> Self:
        """Gather the `scores` of some `rows` of a `split`, and their scores `without_action`."""
        labels = Labels.of(split)
        training = split.parts[TRAIN]
        order = _sorted_order(rows)
        return cls(
            rows=rows.select(_ROW_COLUMNS).take(order),
            scores=scores[order],
            without_action=without_action[order],
            labels=labels,
            training_counts=labels.count_pairs(training),
            training_hash=_hash(training.take(_sorted_order(training))),
        )

    @classmethod
    def parse(cls, content: bytes) -> Self:
        """Read the `content` of a file that `write` made."""
        table = pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False)
        split = json.loads(table.schema.metadata[_SPLIT_KEY])
        return cls(
            rows=table.select(_ROW_COLUMNS),
            scores=np.stack(table[_WITH_ACTION].to_numpy()),
            without_action=np.stack(table[_WITHOUT_ACTION].to_numpy()),
            labels=Labels(split["actions"], split["antonyms"]),
            training_counts=np.array(split["training_counts"]),
            training_hash=split["training_hash"],
        )

    def write(self, path: Path) -> None:
        """Write the scores to `path` as Parquet."""
        split = {
            "actions": self.labels.actions,
            "antonyms": dict(self.labels.antonyms),
            "training_counts": self.training_counts.tolist(),
            "training_hash": self.training_hash,
        }
        table = self.rows.append_column(_WITH_ACTION, pa.array(list(self.scores)))
        table = table.append_column(_WITHOUT_ACTION, pa.array(list(self.without_action)))
        pq.write_table(table.replace_schema_metadata({_SPLIT_KEY: json.dumps(split)}), path)

    def test_hash(self) -> str:
        """Return a hash of the test rows, and of the adverbs that they were scored for."""
        return _hash(self.rows, json.dumps(dict(self.labels.antonyms)))


def _sorted_order(rows: pa.Table) -> Codes:
    return np.asarray(pc.sort_indices(joined(rows, *KEY)), np.int64)


def _hash(rows: pa.Table, heading: str = "") -> str:
    lines = [heading, *joined(rows, *KEY).to_pylist()]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()
