"""Read the answers of a sheet that someone has filled in."""

import re
from collections.abc import Collection
from dataclasses import replace

from adverb_mining.audit.answers import (
    ANSWERS,
    RIGHT,
    UNAVAILABLE,
    UNSURE,
    WRONG_ACTION,
    WRONG_ADVERB,
    Answer,
    Answers,
    FaultyAnswer,
    make_answer,
)
from adverb_mining.io.tables.columns import Columns
from adverb_mining.io.tables.reader import read_whole
from adverb_mining.io.tables.rows import Fault
from adverb_mining.io.tables.spreadsheet import unguarded
from adverb_mining.io.tables.values import choice, without_gaps
from adverb_mining.io.user_file import File

NO_CHOICE = ""
"""The choice of a row that has only a note."""
_COLUMNS = Columns(
    {
        "item": (),
        "answer": ("answers", "your answer"),
        "right_action": ("correct_action", "corrected_action"),
        "right_adverb": ("correct_adverb", "corrected_adverb"),
        "note": ("notes",),
    },
    [["item"], ["answer"]],
)
_MEANINGS = {
    **{answer: answer for answer in ANSWERS},
    **{str(key): answer for key, answer in enumerate(ANSWERS, 1)},  # the page's keys
    **dict.fromkeys(("yes", "y", "correct", "ok", "true"), RIGHT),
    **dict.fromkeys(("not sure", "?"), UNSURE),
    "video unavailable": UNAVAILABLE,
}
_BETWEEN_WORDS = re.compile(r"(?<=\w)[\s_-]+(?=\w)")
_ZERO_DECIMALS_OR_FULL_STOP = re.compile(r"(?<=\d)[.,]0+$|(?<=\w)\.$")


def read_filled_sheet(file: File, items: Collection[str] | None = None) -> Answers:
    """Return what is filled in. Rows are matched by their item, so a sheet may be sorted or cut.

    Args:
        file: The sheet.
        items: The items of the sample, if any other is to be refused.
    """
    rows = read_whole(file, _COLUMNS)
    rows.report()
    rows.add("answer", [_tidy(cell) for cell in rows.get("answer").to_pylist()])
    columns = [
        rows.get("item").fill_null(""),
        choice(rows, "answer", _MEANINGS, f"Write one of {', '.join(ANSWERS)}, or 1 to 5 for them"),
        without_gaps(unguarded(rows.get("right_action"))),
        without_gaps(unguarded(rows.get("right_adverb"))),
        unguarded(rows.get("note")),
    ]
    answers: Answers = {}
    for number, item_cell, *cells in zip(rows.numbers, *(column.to_pylist() for column in columns), strict=True):
        if not any(cells):
            continue
        try:
            answer = _answer(*cells)
        except FaultyAnswer as error:
            rows.faults.append(Fault(number, error.reason, error.fix))
            continue
        item = item_cell.lower()
        if items is not None and item not in items:
            fix = "Restore the item column, or give the audit that the sheet came from"
            rows.faults.append(Fault(number, "the item is not in this sample", fix, item_cell))
        elif answers.setdefault(item, answer) != answer:
            earlier = "in other words" if answers[item].choice == answer.choice else repr(answers[item].choice)
            rows.faults.append(Fault(number, f"an earlier row answers this item {earlier}", "Keep one", item))
    rows.refuse_faults()
    return answers


def _answer(chosen: str | None, action: str | None, adverb: str | None, note: str | None) -> Answer:
    """The answer in a row's cells. Where none is chosen, a right word says which one is wrong."""
    if chosen:
        return make_answer(chosen, action, adverb, note)
    if action or adverb:
        return make_answer(WRONG_ACTION if action else WRONG_ADVERB, action, adverb, note)
    return replace(make_answer(UNSURE, note=note), choice=NO_CHOICE)


def _tidy(cell: str | None) -> str | None:
    """An answer without the stray punctuation of "Wrong_action", "right." or pandas's "2.0"."""
    if cell is None:
        return None
    words = _BETWEEN_WORDS.sub(" ", cell)
    return _ZERO_DECIMALS_OR_FULL_STOP.sub("", words)
