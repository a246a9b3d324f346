"""Turn rows into forced choices between an adverb and its antonym, each asked in both orders.

Whatever a model may see of a question is made from the row's clip, its action and its pair of adverbs, never from
which of the two is right. That goes for the ids, the order of the lines, and the order of the options.
"""

import hashlib
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from adverb_mining.dataset.annotations import joined, translated
from adverb_mining.dataset.codes import Codes, Mask, encode, places_in_groups
from adverb_mining.dataset.questions.wording import QuestionWording, kind_of
from adverb_mining.dataset.questions.wording_file import pair_name
from adverb_mining.dataset.scoring.labels import ACTION, ADVERB
from adverb_mining.dataset.splits.split import Split
from adverb_mining.errors import InputError
from adverb_mining.vocabulary.antonyms import only_paired

QUESTION_ID = r"^q[0-9a-f]{16}-[12]$"
"""What every question's id matches. The letter keeps a spreadsheet from reading one as a number."""

_CLIP = ["corpus", "clip_id", "youtube_id", "start_time", "end_time"]
_TEXTS = pa.schema((name, pa.string()) for name in ("question", "right", "wrong", "kind", "sentence", "foil"))
_ID_BYTES = 8
FIELDS = ("id", *_CLIP, "clip_file", "action", "question", "options", "answer", "kind", "sentence", "foil")
"""Those of an exported line."""


def ask(rows: pa.Table, split: Split, wording: QuestionWording) -> pa.Table:
    """Return two neighbouring lines for each row whose adverb has an antonym, in the order of their ids.

    The column `row` is the position in `rows` of a line's row.

    Args:
        rows: Labelled rows of the split.
        split: The split, for its antonyms and kinds.
        wording: The English for its actions and adverbs. Ids do not depend on it.
    """
    antonyms = _mutual_antonyms(split)
    positions = np.flatnonzero(translated(rows[ADVERB], antonyms).is_valid())
    paired = rows.take(positions)
    names, right_is_first = _names_and_orders(paired, antonyms)
    asked = np.repeat(pc.sort_indices(names), 2).astype(np.int64)
    is_second = np.arange(len(asked)) % 2 == 1
    right_is_a = right_is_first[asked] != is_second

    texts = _texts(paired, split, wording).take(asked)
    clips = paired.select(_CLIP).take(asked)
    columns = {
        "id": pc.binary_join_element_wise(names.take(asked), pc.if_else(is_second, "2", "1"), "-"),
        **{name: clips[name] for name in _CLIP},
        "action": paired[ACTION].take(asked),
        "question": texts["question"],
        "options": _options(texts, right_is_a),
        "answer": pc.if_else(right_is_a, "A", "B"),
        **{name: texts[name] for name in ("kind", "sentence", "foil")},
        "row": positions[asked],
    }
    return pa.table(columns)


def _mutual_antonyms(split: Split) -> dict[str, str]:
    """An adverb that is not its antonym's antonym would be the answer wherever the two are the options."""
    paired = only_paired(split.antonyms)
    return {adverb: antonym for adverb, antonym in paired.items() if paired.get(antonym) == adverb}


def _names_and_orders(rows: pa.Table, antonyms: dict[str, str]) -> tuple[pa.Array, Mask]:
    """The start of the ids of each row's two lines, and whether the first of them has the right answer as A."""
    subjects = _subjects(rows, antonyms)
    keys = pa.table({"subject": subjects, "copy": _copy_numbers(rows, subjects)})
    digests = _digests(joined(keys, "subject", "copy").to_pylist())
    names = pa.array([f"q{digest:016x}" for digest in digests.tolist()], pa.string())
    sorts_first = np.asarray(pc.less(rows[ADVERB], translated(rows[ADVERB], antonyms)), bool)
    is_reversed = digests % 2 == 1
    return names, sorts_first != is_reversed


def _subjects(rows: pa.Table, antonyms: dict[str, str]) -> pa.ChunkedArray:
    """What each row asks, of which footage. The corpus is left out, as a renamed folder of CSV files changes it."""
    pairs = {adverb: pair_name(adverb, antonym) for adverb, antonym in antonyms.items()}
    columns = {
        "clip_id": rows["clip_id"],
        "video": rows["youtube_id"].fill_null(""),
        "action": rows[ACTION],
        "pair": translated(rows[ADVERB], pairs),
    }
    for name in ("start_time", "end_time"):
        milliseconds = pc.round(pc.multiply(rows[name], 1000))
        columns[name] = milliseconds.fill_null(-1).cast(pa.int64(), safe=False)
    return joined(pa.table(columns), *columns)


def _copy_numbers(rows: pa.Table, subjects: pa.ChunkedArray) -> Codes:
    """Number the rows of each subject from 0. A published split may repeat a row, or give a clip both adverbs."""
    group, _ = encode(subjects)
    repeated = np.flatnonzero(np.bincount(group)[group] > 1)
    copies = rows.select(["corpus", "clip_id", "caption", ADVERB]).take(repeated)
    # In order of adverb, a copy's number would tell its answer.
    lots = _digests(map(str, copies.to_pylist()))
    corpora = pc.rank(copies["corpus"], tiebreaker="dense")
    order = np.lexsort([lots, corpora, group[repeated]])
    _, sizes = np.unique(group[repeated], return_counts=True)
    numbers = np.zeros(len(rows), np.int64)
    numbers[repeated[order]] = places_in_groups(sizes)
    return numbers


def _digests(texts: Iterable[str]) -> NDArray[np.uint64]:
    digests = [hashlib.blake2b(text.encode(), digest_size=_ID_BYTES).digest() for text in texts]
    return np.frombuffer(b"".join(digests), ">u8").astype(np.uint64)


def _texts(rows: pa.Table, split: Split, wording: QuestionWording) -> pa.Table:
    """Each row's English, which is worked out once for each action and adverb."""
    pair, _ = encode(joined(rows, ACTION, ADVERB))
    _, first_rows = np.unique(pair, return_index=True)
    labels = rows.select([ACTION, ADVERB]).take(first_rows).to_pylist()
    texts = [_worded(label[ACTION], label[ADVERB], split, wording) for label in labels]
    return pa.Table.from_pylist(texts, _TEXTS).take(pair)


def _worded(action: str, adverb: str, split: Split, wording: QuestionWording) -> dict[str, str]:
    antonym = split.antonyms[adverb]
    right = wording.option(action, adverb, split)
    wrong = wording.option(action, antonym, split)
    if right.casefold() == wrong.casefold():
        raise InputError(f"{wording.path}: {adverb} and {antonym} are both {right!r} for {action}. Reword one.")
    return {
        "question": wording.question(action, adverb, split),
        "right": right,
        "wrong": wrong,
        "kind": kind_of(adverb, split),
        "sentence": wording.sentence(action, adverb, split),
        "foil": wording.sentence(action, antonym, split),
    }


def _options(texts: pa.Table, right_is_a: Mask) -> pa.Array:
    """Each line's two options, as a list."""
    count = len(texts)
    both = pa.concat_arrays([texts["right"].combine_chunks(), texts["wrong"].combine_chunks()])
    right = np.arange(count)
    wrong = right + count
    places = np.stack([np.where(right_is_a, right, wrong), np.where(right_is_a, wrong, right)], axis=1)
    return pa.FixedSizeListArray.from_arrays(both.take(places.ravel()), 2)
