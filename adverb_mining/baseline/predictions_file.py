"""Read a user's own scores: a column for each adverb, or a row for each clip, action and adverb."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.baseline.labels import ACTION, ADVERB, codes
from adverb_mining.baseline.metrics import Floats
from adverb_mining.dataset.annotations import joined
from adverb_mining.dataset.codes import Codes, encode
from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import Columns
from adverb_mining.io.tables.reader import read_whole
from adverb_mining.io.tables.rows import Rows
from adverb_mining.io.tables.spreadsheet import unguarded
from adverb_mining.io.tables.values import numbers

_FIELDS = {"clip_id": ("id", "clip"), ACTION: ("action",), ADVERB: ("adverb",), "score": ("confidence", "probability")}


def read_predictions(path: Path, wanted: pa.Table, adverbs: list[str]) -> Floats:
    """Return the scores of the wanted rows. Predictions for other clips are ignored."""
    rows = read_whole(path, Columns(dict.fromkeys(adverbs, ()) | _FIELDS, [["clip_id"], [ACTION], [ADVERB, *adverbs]]))
    for name in ("clip_id", ACTION):
        rows.flag(rows.get(name).is_null(), f"no {name.removeprefix('clustered_')}", "Fill it in, or delete the row")
    wanted_key, keys = encode(_keys(wanted["clip_id"], wanted[ACTION]))
    key = codes(_keys(unguarded(rows.get("clip_id")), rows.get(ACTION)), keys)
    if any(adverb in rows.cells for adverb in adverbs):
        if lacking := [adverb for adverb in adverbs if adverb not in rows.cells]:
            raise InputError(f"{path}: no column is named {lacking[0]}. Give a column of scores for each adverb.")
        adverb, values = np.arange(len(adverbs))[None], np.column_stack([_scores(rows, name) for name in adverbs])
    else:
        adverb, values = _long_form(rows, adverbs, key >= 0)
    rows.refuse_faults()
    if not (covered := np.isin(wanted_key, key)).all():
        (row,) = wanted.filter(~covered).slice(0, 1).to_pylist()
        raise InputError(
            f"{path}: has no prediction for {(~covered).sum():,} of the {len(wanted):,} rows, such as clip "
            f"{row['clip_id']} with the action {row[ACTION]}. Give each clip with its clustered_action."
        )
    cells, values = (key[:, None] * len(adverbs) + adverb)[key >= 0], values[key >= 0]
    scores = np.full(len(keys) * len(adverbs), -np.inf)
    filled, first = np.unique(cells, return_index=True)
    scores[filled] = values.flatten()[first]
    differs = np.zeros(len(key), bool)
    # A clip and action with two true adverbs is in the split twice, and batching can change its scores' last digits.
    differs[key >= 0] = ~np.isclose(scores[cells], values, rtol=1e-4, atol=1e-6).all(1)
    rows.flag(pa.array(differs), "repeats an earlier row with another score", "Keep one of them")
    rows.refuse_faults()
    return scores.reshape(len(keys), -1)[wanted_key]


def _keys(clip_ids: pa.Array, actions: pa.Array) -> pa.ChunkedArray:
    return joined(pa.table({"clip": clip_ids, "action": pc.utf8_lower(actions)}), "clip", "action")


def _long_form(rows: Rows, adverbs: list[str], used: np.ndarray) -> tuple[Codes, Floats]:
    """With no score column, the adverbs that are listed tie above the others."""
    adverb = codes(pc.utf8_lower(rows.get(ADVERB)), [adverb.lower() for adverb in adverbs])
    fix = f"Use the split's adverbs: {', '.join(adverbs[:40])}"
    rows.flag(pa.array(used & (adverb < 0)), "unknown adverb", fix, rows.get(ADVERB))
    return adverb[:, None], (_scores(rows, "score") if "score" in rows.cells else np.ones(len(adverb)))[:, None]


def _scores(rows: Rows, name: str) -> Floats:
    scores = numbers(rows, name)
    rows.flag(scores.is_null(), f"{name} is not a number", "Write one such as 0.25", rows.get(name).fill_null(""))
    return np.asarray(scores.fill_null(0))
