"""Score a model's replies to the questions of a split."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.baseline.evaluation import evaluate_scores
from adverb_mining.baseline.results import Evaluation, ReplyCounts, UnreadableReply
from adverb_mining.dataset.annotations import joined
from adverb_mining.dataset.codes import Codes, Mask, encode
from adverb_mining.dataset.questions.asking import FIELDS, QUESTION_ID, ask
from adverb_mining.dataset.questions.replies import LETTERS, read_reply
from adverb_mining.dataset.questions.wording import QuestionWording
from adverb_mining.dataset.scoring.labels import Labels, codes
from adverb_mining.dataset.scoring.metrics import Floats
from adverb_mining.dataset.splits.split import Split
from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import KEY, Column, Columns, MissingColumns, named
from adverb_mining.io.tables.reader import read_whole
from adverb_mining.io.tables.rows import BATCH_ROWS, Rows
from adverb_mining.io.tables.values import identifiers
from adverb_mining.io.user_file import File

_ID = "question_id"
_ANSWER = "answer"
_REPLY = "prediction"
"""Where a table has both, `answer` is the key that came with the questions."""
_REPLY_NAMES = (
    *("pred", "predicted", "pred_answer", "predicted_answer", "response", "reply", "output", "completion"),
    *("generated_text", "model_answer", "model_output", "model_prediction", "model_reply", "model_response"),
)
_ID_NAMES = ("id", "qid", KEY, "accuracy.id")  # the last is in the log of lmms-eval
_FIELDS = {_ID: _ID_NAMES, _REPLY: _REPLY_NAMES, _ANSWER: ("text",)}
_ADDED = "added column"
_UNREADABLE = -1
_SHOWN_REPLIES = 10


class _AnswerColumns(Columns):
    """The columns of answers. In a copy of the questions, they include one that was added and may hold replies."""

    def find(self, columns: Sequence[Column], file: File) -> dict[str, Column]:
        """Return the column of each field that a table has, among the `columns` of this `file`."""
        picked = super().find(columns, file)
        if _REPLY in picked:
            picked.pop(_ANSWER, None)
        elif any(column.name == "options" for column in columns):
            added = [column for column in columns if column.name not in FIELDS and _may_be_replies(column.sample)]
            if added:
                picked[_ADDED] = added[0]
        return picked

    def candidates(self, name: str, columns: Sequence[Column]) -> list[Column]:
        """Those of `columns` that could be the field `name`. A column named id wins over a key or an index."""
        candidates = super().candidates(name, columns)
        return named(["id"], candidates) or candidates


def _may_be_replies(cells: list[str]) -> bool:
    """Whether they vary or name a letter, unlike a model's name, and are words, unlike a time."""
    texts = {cell for cell in cells if cell[:1].isalpha() or read_reply(cell, LETTERS) is not None}
    return len(texts) > 1 or any(read_reply(text, LETTERS) is not None for text in texts)


def read_answers(file: File) -> Rows | None:
    """Return the rows of a `file` that answers questions, or None if it is another kind of table."""
    try:
        rows = read_whole(file, _AnswerColumns(_FIELDS, [[_ID], [_ANSWER, _REPLY]], listed=_ANSWER))
    except MissingColumns:
        return None
    # A table of scores may have such columns too, with clips for ids.
    if not pc.any(pc.match_substring_regex(rows.get(_ID), QUESTION_ID)).as_py():
        return None
    rows.report()
    return rows


def score_answers(given: Rows, split: Split, part: str, wording: QuestionWording, skip_missing: bool) -> Evaluation:
    """Score a table of answers. A row is right or wrong where both of its orders get one adverb, and else a tie.

    Args:
        given: The table. Answers to other questions are ignored.
        split: The split.
        part: The part whose questions were asked.
        wording: The wording of their options.
        skip_missing: Whether to leave out the rows that lack an answer.
    """
    questions = ask(split.parts[part], split, wording)
    if not len(questions):
        raise InputError(f"{split.name}: has no questions, as no adverb of its {part} rows has an antonym.")
    given_ids = identifiers(given, _ID)
    given.refuse_faults()
    is_answered = _answered(questions, given_ids, given, f"{split.name}'s {part} part", skip_missing)
    # In the split's own order, the rows get the same resamples as for any other model.
    questions = questions.filter(is_answered).sort_by("row")

    replies = given.get(_REPLY if _REPLY in given.cells else _ANSWER).fill_null("")
    choices = _choices(questions, given_ids, replies, given)
    right_option = codes(questions["answer"], LETTERS)
    # A row's two questions are neighbours.
    is_right = (choices == right_option).reshape(-1, 2)
    is_wrong = (choices == 1 - right_option).reshape(-1, 2)
    if _ADDED in given.columns and is_right.all():
        raise InputError(
            f"{given.file}: its answer column is the key that came with the questions. Name the column of replies "
            f"prediction. Is that {given.columns[_ADDED].name!r}?"
        )
    rows = split.parts[part].take(questions["row"][::2])
    scores = _scores(rows, Labels.of(split), is_right.all(1), is_wrong.all(1))
    result = evaluate_scores(given.file.name, scores, split, part, rows, forced_choice=True)

    unreadable_ids = questions["id"].filter(choices == _UNREADABLE)
    counts = ReplyCounts(
        questions=len(questions),
        chose_a=int(np.sum(choices == 0)),
        chose_b=int(np.sum(choices == 1)),
        unreadable=len(unreadable_ids),
        commonest_unreadable=_commonest(unreadable_ids, replies.take(codes(unreadable_ids, given_ids))),
        rows_disagreeing=int(np.sum(is_right.any(1) & is_wrong.any(1))),
        rows_unanswered=int(np.sum(~is_answered)) // 2,
    )
    return replace(result, replies=counts)


def _answered(questions: pa.Table, given_ids: pa.Array, given: Rows, asked_of: str, skip_missing: bool) -> Mask:
    """Which questions are of a row whose two orders both have an answer."""
    has_answer = codes(questions["id"], given_ids) >= 0
    is_answered = np.repeat(has_answer.reshape(-1, 2).all(1), 2)
    if not has_answer.any():
        raise InputError(
            f"{given.file}: answers none of the questions of {asked_of}. "
            "Give the split and the `part` whose questions were exported."
        )
    if not is_answered.any():
        raise InputError(f"{given.file}: answers no row in both of its orders. Ask every line of the questions.")
    if not is_answered.all() and not skip_missing:
        missing = questions["id"].filter(~has_answer)
        raise InputError(
            f"{given.file}: has no answer to {len(missing):,} of the {len(questions):,} questions of {asked_of}, such "
            f"as {missing[0]}. Add them, or leave their rows out with `skip_missing=True`."
        )
    return is_answered


def _choices(questions: pa.Table, given_ids: pa.Array, replies: pa.Array, given: Rows) -> Codes:
    """The option that each question's reply chooses. A question that is answered again must get the same one."""
    question = codes(given_ids, questions["id"].combine_chunks())
    used = np.flatnonzero(question >= 0)
    options = questions["options"].take(question[used])
    chosen = _read_replies(replies.take(used), options)

    _, first_reply = np.unique(question[used], return_index=True)
    choices = chosen[first_reply]
    differs = np.zeros(len(given), bool)
    differs[used] = chosen != choices[question[used]]
    given.flag(pa.array(differs), "answers an earlier row's question in another way", "Keep one of them", given_ids)
    given.refuse_faults()
    return choices


def _read_replies(replies: pa.Array, options: pa.ChunkedArray) -> Codes:
    """The option that each reply chooses. A reply that recurs with the same options is read once."""
    cases = pa.table({"A": pc.list_element(options, 0), "B": pc.list_element(options, 1), "reply": replies})
    case, _ = encode(joined(cases, *cases.column_names))
    _, first_places = np.unique(case, return_index=True)
    chosen = []
    for batch in cases.take(first_places).to_batches(BATCH_ROWS):
        for texts in batch.to_pylist():
            option = read_reply(texts["reply"], (texts["A"], texts["B"]))
            chosen.append(_UNREADABLE if option is None else option)
    return np.array(chosen)[case]


def _scores(rows: pa.Table, labels: Labels, is_right: Mask, is_wrong: Mask) -> Floats:
    """A score of 1 for the adverb that each row got in both orders, and of 0 for all the others."""
    truth = labels.adverb_codes(rows)
    scores = np.zeros((len(rows), len(labels.adverbs)), np.float32)
    scores[is_right, truth[is_right]] = 1
    scores[is_wrong, labels.opposite[truth[is_wrong]]] = 1
    return scores


def _commonest(ids: pa.ChunkedArray, replies: pa.Array) -> list[UnreadableReply]:
    texts = replies.to_pylist()
    commonest = Counter(texts).most_common(_SHOWN_REPLIES)
    return [UnreadableReply(ids[texts.index(reply)].as_py(), reply, count) for reply, count in commonest]
