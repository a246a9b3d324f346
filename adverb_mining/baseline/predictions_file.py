"""Score a user's own predictions: a column for each adverb, or a row for each clip, action and adverb."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.baseline.evaluation import evaluate_scores
from adverb_mining.baseline.results import Evaluation
from adverb_mining.corpora.column_names import BARE_ID, CLIP, CLIP_NAMES, LABEL_NAMES
from adverb_mining.dataset.codes import Codes, Mask, encode
from adverb_mining.dataset.scoring.labels import ACTION, ADVERB, Labels, codes
from adverb_mining.dataset.scoring.metrics import Floats
from adverb_mining.dataset.splits.split import Split
from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import Columns, MissingColumns
from adverb_mining.io.tables.reader import read_whole
from adverb_mining.io.tables.rows import Rows
from adverb_mining.io.tables.values import identifiers, numbers
from adverb_mining.io.user_file import File
from adverb_mining.schema import TRAIN

_CORPUS = "corpus"
_SCORE = "score"
_FIELDS = {
    CLIP: (*CLIP_NAMES[CLIP], BARE_ID),
    ACTION: ("action", *LABEL_NAMES["action"], *LABEL_NAMES[ACTION]),
    ADVERB: ("adverb",),
    _SCORE: ("confidence", "probability"),
}


def score_predictions(file: File, split: Split, part: str, skip_missing: bool) -> Evaluation:
    """Score the `file` of predictions on a `part` of a `split`. Its other clips are ignored.

    With `skip_missing`, so are the rows that it has no prediction for.
    """
    wanted = split.parts[part]
    adverbs = Labels.of(split).adverbs
    rows = _read_rows(file, wanted, adverbs)
    wanted_clips = wanted[CLIP]
    given_clips = identifiers(rows, CLIP)
    if _CORPUS in rows.cells:
        wanted_clips = _with_corpus(wanted_clips, wanted[_CORPUS])
        given_clips = _with_corpus(given_clips, rows.get(_CORPUS))

    given_keys = _keys(given_clips, rows.get(ACTION))
    wanted_keys = _keys(wanted_clips, wanted[ACTION])
    is_covered = codes(wanted_keys, given_keys) >= 0
    rows.refuse_faults()
    if not skip_missing or not is_covered.any():
        _require_every_row(rows, wanted, is_covered)
    wanted = wanted.filter(is_covered)
    wanted_clips = wanted_clips.filter(is_covered)
    scores = _scores_of_keys(rows, given_keys, wanted_keys.filter(is_covered), adverbs)
    labelled = pa.concat_tables([split.parts[TRAIN], wanted])
    actions = pc.unique(pc.utf8_lower(labelled[ACTION]))
    without_action = _best_over_actions(rows, given_clips, wanted_clips, actions, adverbs)
    return evaluate_scores(file.name, scores, split, part, wanted, int(np.sum(~is_covered)), without_action)


def _read_rows(file: File, wanted: pa.Table, adverbs: list[str]) -> Rows:
    fields = dict.fromkeys(adverbs, ()) | _FIELDS
    keys = _keys(wanted[CLIP], wanted[ACTION])
    if pc.count_distinct(_with_corpus(keys, wanted[_CORPUS])) != pc.count_distinct(keys):
        fields[_CORPUS] = ()  # pooled corpora share a clip's id
    try:
        rows = read_whole(file, Columns(fields, [[CLIP], [ACTION], [ADVERB, *adverbs]]))
    except MissingColumns as error:
        other_kind = "Or, to score answers, give the columns id and answer, with the ids of the questions."
        raise MissingColumns(f"{error} {other_kind}") from None
    rows.report()
    rows.flag(rows.get(ACTION).is_null(), "no action", "Fill it in, or delete the row")
    return rows


def _scores_of_keys(rows: Rows, given_keys: pa.Array, wanted_keys: pa.ChunkedArray, adverbs: list[str]) -> Floats:
    """The scores of each wanted row, from the file's rows that have its key."""
    wanted_key, keys = encode(wanted_keys)
    key = codes(given_keys, keys)
    is_used = key >= 0
    adverb, values = _adverbs_and_scores(rows, adverbs, is_used)

    cells = (key[:, None] * len(adverbs) + adverb)[is_used]
    values = values[is_used]
    scores = np.full(len(keys) * len(adverbs), -np.inf)
    filled, first = np.unique(cells, return_index=True)
    scores[filled] = values.flatten()[first]
    # A clip and action with two true adverbs is in the split twice, and batching can change its scores' last digits.
    differs = np.zeros(len(key), bool)
    differs[is_used] = ~np.isclose(scores[cells], values, rtol=1e-4, atol=1e-6).all(1)
    rows.flag(pa.array(differs), "repeats an earlier row with another score", "Keep one of them")
    rows.refuse_faults()
    return scores.reshape(len(keys), -1)[wanted_key]


def _best_over_actions(
    rows: Rows, given_clips: pa.Array, wanted_clips: pa.ChunkedArray, actions: pa.Array, adverbs: list[str]
) -> Floats | None:
    """Each wanted row's best score for each adverb, or None unless the file scores every clip for all the actions."""
    wanted_clip, clips = encode(wanted_clips)
    clip = codes(given_clips, clips)
    action = codes(pc.utf8_lower(rows.get(ACTION)), actions)
    is_used = (clip >= 0) & (action >= 0)
    if len(np.unique((clip * len(actions) + action)[is_used])) < len(clips) * len(actions):
        return None
    adverb, values = _adverbs_and_scores(rows, adverbs, is_used)
    best = np.full(len(clips) * len(adverbs), -np.inf)
    np.maximum.at(best, (clip[:, None] * len(adverbs) + adverb)[is_used], values[is_used])
    return best.reshape(len(clips), -1)[wanted_clip]


def _adverbs_and_scores(rows: Rows, adverbs: list[str], is_used: Mask) -> tuple[Codes, Floats]:
    if any(adverb in rows.cells for adverb in adverbs):
        adverb, values = _wide_form(rows, adverbs)
    else:
        adverb, values = _long_form(rows, adverbs, is_used)
    rows.refuse_faults()
    return adverb, values


def _require_every_row(rows: Rows, wanted: pa.Table, is_covered: Mask) -> None:
    if not is_covered.all():
        row = wanted.filter(~is_covered).slice(0, 1).to_pylist()[0]
        raise InputError(
            f"{rows.file}: has no prediction for {(~is_covered).sum():,} of the {len(wanted):,} rows, such as clip "
            f"{row[CLIP]} with the action {row[ACTION]}. Give each clip with its clustered_action, or leave "
            "those rows out with `skip_missing=True`."
        )


def _keys(clip_ids: pa.Array, actions: pa.Array) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(clip_ids, pc.utf8_lower(actions), "\t")


def _with_corpus(keys: pa.ChunkedArray, corpora: pa.Array) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(corpora, keys, "\t")


def _wide_form(rows: Rows, adverbs: list[str]) -> tuple[Codes, Floats]:
    """The adverbs' codes and their scores, where each adverb has a column."""
    for adverb in adverbs:
        if adverb not in rows.cells:
            raise InputError(f"{rows.file}: no column is named {adverb}. Give a column of scores for each adverb.")
    return np.arange(len(adverbs))[None], np.column_stack([_scores(rows, adverb) for adverb in adverbs])


def _long_form(rows: Rows, adverbs: list[str], is_used: Mask) -> tuple[Codes, Floats]:
    """The same, where each row names one adverb. With no score column, those that are listed tie above the others."""
    adverb = codes(pc.utf8_lower(rows.get(ADVERB)), [adverb.lower() for adverb in adverbs])
    fix = f"Use the split's adverbs: {', '.join(adverbs[:40])}"
    rows.flag(pa.array(is_used & (adverb < 0)), "unknown adverb", fix, rows.get(ADVERB))
    scores = _scores(rows, _SCORE) if _SCORE in rows.cells else np.ones(len(adverb))
    return adverb[:, None], scores[:, None]


def _scores(rows: Rows, name: str) -> Floats:
    scores = numbers(rows, name)
    rows.flag(scores.is_null(), f"{name} is not a number", "Write one such as 0.25", rows.get(name).fill_null(""))
    return np.asarray(scores.fill_null(0))
