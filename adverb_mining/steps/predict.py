"""A trained run and clips to adverbs, descriptions and pseudo-labels."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.baseline.labels import ACTION, ADVERB, codes
from adverb_mining.baseline.runs import Run, load_run
from adverb_mining.dataset.annotation_files import corpus_name, read_rows, write_annotations
from adverb_mining.dataset.annotations import Annotations, joined, row_ids
from adverb_mining.dataset.codes import Codes, encode, grouped
from adverb_mining.dataset.splits.split_folder import read_split
from adverb_mining.errors import InputError, OutputError
from adverb_mining.io.output_file import ResultKind
from adverb_mining.io.tables.spreadsheet import write_csv
from adverb_mining.io.user_file import File
from adverb_mining.resources import Source
from adverb_mining.schema import ACTIONS_ONLY, ANNOTATIONS, UNLABELLED, padded

if TYPE_CHECKING:
    from adverb_mining.baseline.clips import Clips
    from adverb_mining.baseline.guesses import Guesses

_PSEUDO_LABELS = [*ANNOTATIONS.names, "confidence"]


@dataclass(frozen=True)
class Predictions:
    guesses: pa.Table
    """clip_id, given_action, rank, action, adverb, confidence (against the antonym) and distance."""
    descriptions: dict[str, list[str]]
    """For each action outside the vocabulary, the known pairs nearest to its clips as a whole."""
    pseudo_labels: pa.Table
    """The guesses for known actions that pass their threshold, as annotations with a `confidence`."""
    rows_without_features: int
    path: Path | None


def predict(
    run: Source,
    clips: str | Iterable[str] = (),
    *,
    action: str | None = None,
    rows: Source | None = None,
    features: Source | None = None,
    out: Source | None = None,
    top: int | None = None,
    min_confidence: float | None = None,
    word_vectors: Source | None = None,
    skip_missing: bool = False,
    device: str = "cpu",
) -> Predictions:
    """Say how an action is done in some clips, or in all of the store's.

    `rows` gives each clip its own action: a table with `clip_id` and `action`, or a split for its action-only part.
    An action that the run does not know, or none, gets the nearest known pairs. `out` gets the pseudo-labels.
    """
    clip_ids = [clips] if isinstance(clips, str) else list(clips)
    path, table = (Path(one).expanduser() if one else None for one in (out, rows))
    _check_options(bool(clip_ids), action, table, path, top, min_confidence)
    model = load_run(run, device)
    source = model.features(features)
    wanted = _read(table) if table else _listed(clip_ids or source.stores.clip_ids, action)
    present, missing = source.stores.present({"requested": _distinct(wanted, model)}, skip_missing)
    (wanted,) = present.values()
    top = top or (model.settings.picks if path else 3)
    guesses, descriptions = _guess(model, wanted, source.of_ids(wanted["clip_id"].to_pylist()), top, word_vectors)
    labelled = _pseudo_labels(model, wanted, guesses, min_confidence)
    if path:
        if not (model.labels.action_codes(wanted) >= 0).any():
            raise InputError(f"{model.folder}: knows none of these actions, so it has no pseudo-labels. Drop --out.")
        _write(labelled, model, path, [table] if table else [])
    return Predictions(guesses.drop_columns("row"), descriptions, labelled, sum(missing.values()), path)


def _check_options(
    has_clips: bool, action: str | None, table: Path | None, out: Path | None, top: int | None, least: float | None
) -> None:
    if table and (has_clips or action):
        raise InputError("--rows names its own clips and actions. Give it without CLIP and --action.")
    if out and not (table or action):
        raise InputError("A pseudo-label needs the clip's action. Give --action or --rows with --out.")
    if out and out.suffix.lower() not in (".parquet", ".csv"):
        raise OutputError(f"{out}: pseudo-labels are written as Parquet or CSV. End --out with .parquet or .csv.")
    if top is not None and top < 1:
        raise InputError(f"--top cannot be {top}. Give at least 1.")
    if least is not None and not 0 <= least <= 1:
        raise InputError(f"--min-confidence cannot be {least}. Give a number from 0 to 1.")


def _read(path: Path) -> pa.Table:
    if path.is_dir():
        rows = read_split(path, join_back=False).parts[UNLABELLED]
    else:
        rows, _ = read_rows(File(path), corpus_name(path), labelled=False)
    if not len(rows):
        raise InputError(f"{path}: has no action-only rows. Give a table with the columns clip_id and action.")
    return rows.select(ACTIONS_ONLY.names)


def _listed(clip_ids: list[str], action: str | None) -> pa.Table:
    same = {"corpus": "clips", "action": action, ACTION: (action or "").strip()}
    return padded(pa.Table.from_pylist([same | {"clip_id": clip_id} for clip_id in clip_ids]), ACTIONS_ONLY)


def _distinct(rows: pa.Table, run: Run) -> pa.Table:
    """Keep one row for each clip and action, and spell known actions as the run does."""
    known = pa.array(run.labels.actions)
    respelled = known.take(pc.index_in(pc.utf8_lower(rows[ACTION]), pc.utf8_lower(known)))
    actions = pc.if_else(pc.is_in(rows[ACTION], known), rows[ACTION], pc.coalesce(respelled, rows[ACTION]))
    rows = rows.set_column(rows.schema.get_field_index(ACTION), ACTION, actions)
    return rows.take(np.unique(encode(joined(rows, "corpus", "clip_id", ACTION))[0], return_index=True)[1])


def _guess(
    run: Run, rows: pa.Table, clips: "Clips", top: int, word_vectors: Source | None
) -> tuple[pa.Table, dict[str, list[str]]]:
    from adverb_mining.baseline.guesses import likely_adverbs, likely_pairs, nearest_pairs

    action, found, descriptions = run.labels.action_codes(rows), [], {}
    if len(known := np.flatnonzero(action >= 0)):
        found.append(_as_table(run, rows, known, likely_adverbs(run, clips[known], action[known], top)))
    others = np.flatnonzero(action < 0)
    group, names = encode(rows[ACTION].take(others))
    places = {names[number].as_py(): members for number, members in grouped(group, others).items()}
    if (bare := places.pop("", None)) is not None:
        found.append(_as_table(run, rows, bare, likely_pairs(run, clips[bare], top)))
    for (name, members), word in zip(places.items(), run.words(list(places), word_vectors), strict=True):
        each, overall = nearest_pairs(run, clips[members], word, top)
        found.append(_as_table(run, rows, members, each))
        descriptions[name] = joined(_as_table(run, rows, members[:1], overall), "action", "adverb", by=" ").to_pylist()
    return pa.concat_tables(found).sort_by([("row", "ascending"), ("rank", "ascending")]), descriptions


def _as_table(run: Run, rows: pa.Table, places: Codes, guesses: "Guesses") -> pa.Table:
    count = guesses.adverbs.shape[1]
    row = np.repeat(places, count)
    given = rows[ACTION].take(row)
    return pa.table(
        {
            "row": row,
            "clip_id": rows["clip_id"].take(row),
            "given_action": pc.if_else(pc.equal(given, ""), None, given),
            "rank": np.tile(np.arange(1, count + 1), len(places)),
            "action": pa.array(run.labels.actions).take(guesses.actions.flatten()),
            "adverb": pa.array(run.labels.adverbs).take(guesses.adverbs.flatten()),
            "confidence": guesses.confidence.flatten().astype(float).round(6),
            "distance": guesses.distance.flatten().astype(float).round(6),
        }
    )


def _pseudo_labels(run: Run, rows: pa.Table, guesses: pa.Table, min_confidence: float | None) -> pa.Table:
    # An adverb that training never picked has a threshold of 0, but no label may be less likely than its antonym.
    least = run.thresholds.clamp(min=0.5).numpy()[codes(guesses["adverb"], run.labels.adverbs)]
    passed = np.asarray(guesses["confidence"]) > (least if min_confidence is None else min_confidence)
    kept = guesses.filter(passed & (codes(guesses["given_action"], run.labels.actions) >= 0))
    labels = rows.take(kept["row"]).drop_columns("row_id")
    for name, column in (("adverb", kept["adverb"]), (ADVERB, kept["adverb"]), ("caption_count", [[0] * len(kept)])):
        labels = labels.append_column(name, column)
    labels = padded(labels.append_column("row_id", row_ids(labels)), ANNOTATIONS)
    return labels.append_column("confidence", kept["confidence"])


def _write(labels: pa.Table, run: Run, path: Path, inputs: list[Path]) -> None:
    with ResultKind([".parquet", ".csv"], _PSEUDO_LABELS).replacing(path, inputs) as partial:
        if path.suffix.lower() == ".csv":
            write_csv(labels, partial)
        else:
            write_annotations(Annotations("", labels, dict(run.labels.antonyms)), partial)
