"""What a run says of clips: adverbs for an action that it knows, and its nearest pairs for any other."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining import defaults
from adverb_mining.baseline import top_pairs
from adverb_mining.baseline.clip_features import ClipFeatures, FeatureLoader
from adverb_mining.baseline.pseudo_labels import select_pseudo_labels, write_pseudo_labels
from adverb_mining.baseline.requested_rows import distinct_rows, read_requested_rows, rows_of_clips
from adverb_mining.baseline.saved_run import SavedRun
from adverb_mining.baseline.stores import REQUESTED, RunStores
from adverb_mining.dataset.codes import Codes, encode, grouped
from adverb_mining.dataset.scoring.labels import ACTION
from adverb_mining.errors import InputError
from adverb_mining.io.reprs import Result, data_frame
from adverb_mining.io.tables.inputs import Input, on_disk

if TYPE_CHECKING:
    import pandas as pd


_DECIMALS = 6


@dataclass(frozen=True)
class Predictions(Result):
    """What a run says of some clips.

    Attributes:
        guesses: Each clip's best pairs, with the columns clip_id, given_action, rank, action, adverb, confidence
            (against the antonym) and distance (minus the model's score).
        descriptions: For each action that the run does not know, the known pairs nearest to its clips as a whole.
        pseudo_labels: The predictions for known actions that pass their threshold, as annotations with a confidence.
        rows_without_features: The number of rows that were left out for having no features.
        path: The file that the pseudo-labels were written to, if any.
    """

    guesses: pa.Table
    descriptions: dict[str, list[str]]
    pseudo_labels: pa.Table
    rows_without_features: int
    path: Path | None

    def to_pandas(self) -> "pd.DataFrame":
        """Return the `guesses` as a DataFrame."""
        return data_frame(self.guesses)


@dataclass(frozen=True)
class PredictionRequest:
    """The options of `predict`, which are checked against each other before a run is loaded."""

    clip_ids: list[str]
    action: str | None
    rows: Input | None
    out: Path | None
    top: int | None
    min_confidence: float | None
    skip_missing: bool

    def __post_init__(self) -> None:
        if self.rows and (self.clip_ids or self.action):
            raise InputError("`rows` names its own clips and actions. Give it without clip ids and `action`.")
        if self.out and not (self.rows or self.action):
            raise InputError("A pseudo-label needs the clip's action. Give `action` or `rows` with `out`.")
        if self.top is not None and self.top < 1:
            raise InputError(f"`top` cannot be {self.top}. Give at least 1.")
        if self.min_confidence is not None and not 0 <= self.min_confidence <= 1:
            raise InputError(f"`min_confidence` cannot be {self.min_confidence}. Give a number from 0 to 1.")


def make_predictions(run: SavedRun, loader: FeatureLoader, request: PredictionRequest) -> Predictions:
    """Answer a request with a run and the loader's features, and write the pseudo-labels if it asks for that."""
    rows, rows_without_features = _rows_to_predict(run, loader.stores, request)
    if request.out and (run.labels.action_codes(rows) < 0).all():
        raise InputError(f"{run.folder}: knows none of these actions, so it has no pseudo-labels. Leave out `out`.")
    usual_top = (run.settings.picks or 1) if request.out else defaults.TOP_PREDICTIONS
    clips = loader.of_ids(rows["clip_id"].to_pylist())
    predictions, descriptions = _predict_rows(run, rows, clips, request.top or usual_top)
    pseudo_labels = select_pseudo_labels(run, rows, predictions, request.min_confidence)
    if request.out:
        write_pseudo_labels(run, pseudo_labels, request.out, on_disk([request.rows]))
    return Predictions(predictions.drop_columns("row"), descriptions, pseudo_labels, rows_without_features, request.out)


def _rows_to_predict(run: SavedRun, stores: RunStores, request: PredictionRequest) -> tuple[pa.Table, int]:
    """Return the requested rows that have features, and how many have none."""
    if request.rows:
        rows = read_requested_rows(request.rows)
    else:
        rows = rows_of_clips(request.clip_ids or stores.clip_ids, request.action)
    rows = distinct_rows(rows, run.labels.actions)
    present, missing = stores.rows_with_features({REQUESTED: rows}, request.skip_missing)
    return present[REQUESTED], missing.get(REQUESTED, 0)


def _predict_rows(
    run: SavedRun, rows: pa.Table, clips: ClipFeatures, top: int
) -> tuple[pa.Table, dict[str, list[str]]]:
    """Return every row's best pairs, and the description of each new action."""
    tables = []
    actions = run.labels.action_codes(rows)
    known = np.flatnonzero(actions >= 0)
    if len(known):
        pairs = top_pairs.for_known_actions(run, clips[known], actions[known], top)
        tables.append(_as_table(run, rows, known, pairs))

    descriptions = {}
    for action, members in _group_by_action(rows, np.flatnonzero(actions < 0)).items():
        pairs = top_pairs.for_other_action(run, clips[members], action or None, top)
        tables.append(_as_table(run, rows, members, pairs))
        if action:
            descriptions[action] = top_pairs.describe(run, clips[members], action, top)
    return pa.concat_tables(tables).sort_by([("row", "ascending"), ("rank", "ascending")]), descriptions


def _group_by_action(rows: pa.Table, positions: Codes) -> dict[str, Codes]:
    action_codes, actions = encode(rows[ACTION].take(positions))
    return {actions[code].as_py(): members for code, members in grouped(action_codes, positions).items()}


def _as_table(run: SavedRun, rows: pa.Table, positions: Codes, pairs: top_pairs.TopPairs) -> pa.Table:
    """Return a line for each pair of the rows at these positions."""
    pairs_per_row = pairs.adverbs.shape[1]
    row_numbers = np.repeat(positions, pairs_per_row)
    given_actions = rows[ACTION].take(row_numbers)
    return pa.table(
        {
            "row": row_numbers,
            "clip_id": rows["clip_id"].take(row_numbers),
            "given_action": pc.if_else(pc.equal(given_actions, ""), None, given_actions),
            "rank": np.tile(np.arange(1, pairs_per_row + 1), len(positions)),
            "action": pa.array(run.labels.actions).take(pairs.actions.flatten()),
            "adverb": pa.array(run.labels.adverbs).take(pairs.adverbs.flatten()),
            "confidence": pairs.confidence.flatten().astype(float).round(_DECIMALS),
            "distance": -pairs.scores.flatten().astype(float).round(_DECIMALS),
        }
    )
