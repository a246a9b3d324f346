"""The clips and actions that a prediction is asked for, as action-only rows."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotation_files import corpus_name
from adverb_mining.dataset.annotation_tables import read_rows
from adverb_mining.dataset.annotations import joined
from adverb_mining.dataset.codes import encode
from adverb_mining.dataset.part_files import held_parts
from adverb_mining.dataset.scoring.labels import ACTION
from adverb_mining.dataset.splits.split_folder import read_split
from adverb_mining.errors import InputError
from adverb_mining.io.tables.inputs import Input
from adverb_mining.schema import ACTIONS_ONLY, UNLABELLED, padded


def read_requested_rows(path: Input) -> pa.Table:
    """Return the rows of the table at `path`, or the action-only rows of the split there."""
    if isinstance(path, Path) and path.is_dir():
        rows = read_split(path).parts[UNLABELLED]
    else:
        rows = read_rows(held_parts(path).get(UNLABELLED, path), corpus_name(path), labelled=False)
    if not len(rows):
        raise InputError(f"{path}: has no action-only rows. Give a table with the columns clip_id and action.")
    return rows.select(ACTIONS_ONLY.names)


def rows_of_clips(clip_ids: list[str], action: str | None) -> pa.Table:
    """Return a row for each of the clip ids, all with this action. With none, the clustered action is empty."""
    shared = {"corpus": "clips", "action": action, ACTION: (action or "").strip()}
    rows = [shared | {"clip_id": clip_id} for clip_id in clip_ids]
    return padded(pa.Table.from_pylist(rows), ACTIONS_ONLY)


def distinct_rows(rows: pa.Table, known_actions: list[str]) -> pa.Table:
    """Keep one of the rows for each clip and action. An action takes the letter case of the known one, if any."""
    known = pa.array(known_actions)
    given = rows[ACTION]
    respelled = known.take(pc.index_in(pc.utf8_lower(given), pc.utf8_lower(known)))
    actions = pc.if_else(pc.is_in(given, known), given, pc.coalesce(respelled, given))
    rows = rows.set_column(rows.schema.get_field_index(ACTION), ACTION, actions)
    keys, _ = encode(joined(rows, "corpus", "clip_id", ACTION))
    _, first_rows = np.unique(keys, return_index=True)
    return rows.take(first_rows)
