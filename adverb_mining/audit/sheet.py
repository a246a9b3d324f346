"""Write the sample as a CSV for a spreadsheet, and record the answers that come back in it."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from adverb_mining.audit.answer_log import record, reviewer_name
from adverb_mining.audit.answers import ANSWERS, RIGHT, UNAVAILABLE, UNSURE, Answer, Answers
from adverb_mining.audit.audit_folder import Audit
from adverb_mining.audit.media import watch_url
from adverb_mining.errors import InputError, OutputError
from adverb_mining.io.output_file import ResultKind
from adverb_mining.io.tables.columns import Columns
from adverb_mining.io.tables.reader import read_whole
from adverb_mining.io.tables.rows import Fault
from adverb_mining.io.tables.spreadsheet import write_csv
from adverb_mining.io.tables.values import choice
from adverb_mining.io.user_file import File
from adverb_mining.resources import Source

_COLUMNS = Columns({"item": (), "answer": ("answers", "your answer")}, [["item"], ["answer"]])
_MEANINGS = {
    **{answer: answer for answer in ANSWERS},
    **{str(key): answer for key, answer in enumerate(ANSWERS, 1)},  # the page's keys
    **dict.fromkeys(("yes", "y", "correct", "ok", "true"), RIGHT),
    **dict.fromkeys(("not sure", "?"), UNSURE),
    "video unavailable": UNAVAILABLE,
}
_BETWEEN_WORDS = re.compile(r"(?<=\w)[\s_-]+(?=\w)")
_ZERO_DECIMALS_OR_FULL_STOP = re.compile(r"(?<=\d)[.,]0+$|(?<=\w)\.$")


@dataclass(frozen=True)
class Sheet:
    """A sample that was written for a spreadsheet.

    Attributes:
        path: The CSV file.
        rows: Its number of rows.
    """

    path: Path
    rows: int


@dataclass(frozen=True)
class Imported:
    """What a filled-in sheet did to a reviewer's answers.

    Attributes:
        reviewer: The reviewer's name, as it is stored.
        added: The number of answers to rows that had none.
        changed: The number of earlier answers that the sheet replaced.
        unchanged: The number of its answers that were already recorded.
        unanswered: The number of rows of the sample that this reviewer has still to answer.
    """

    reviewer: str
    added: int
    changed: int
    unchanged: int
    unanswered: int


def export_sheet(audit: Audit, answers: Answers, out: Source) -> Sheet:
    """Write an audit's sample to the CSV file `out`, with these answers filled in."""
    table = _sheet_table(audit, answers)
    kind = ResultKind([".csv"], table.column_names)
    path = kind.path(out)
    with kind.replacing(path) as partial:
        if path.exists() and kind.recognises(path):
            lost = _read_sheet(File(path)).items() - answers.items()
            if lost:
                raise OutputError(f"{path}: holds answers that would be lost. Give another `out`.")
        write_csv(table, partial, for_excel=True)
    return Sheet(path, len(table))


def import_sheet(audit: Audit, file: File, reviewer: str, replace: bool) -> Imported:
    """Record the answers of a sheet: all of them, or none if a row is faulty.

    Args:
        audit: The audit that the sheet came from.
        file: The sheet.
        reviewer: Whose answers these are.
        replace: Whether the sheet may change this reviewer's earlier answers.
    """
    name = reviewer_name(reviewer)
    items = set(audit.items)
    filled = _read_sheet(file, items)
    if not filled:
        raise InputError(f"{file}: the answer column is empty. Fill it in, and save the sheet.")

    def new_answers(earlier: Answers) -> Answers:
        """The sheet's answers that differ from the earlier ones."""
        changed = _changed_items(earlier, filled)
        if changed and not replace:
            example = changed[0]
            raise InputError(
                f"{file}: would change {len(changed):,} of {name}'s answers, such as {example} from "
                f"{earlier[example].choice!r} to {filled[example].choice!r}. "
                "Add `replace=True`, or give another `reviewer`."
            )
        return {item: answer for item, answer in filled.items() if earlier.get(item) != answer}

    earlier = record(audit.folder, name, new_answers)
    return Imported(
        reviewer=name,
        added=len(filled.keys() - earlier.keys()),
        changed=len(_changed_items(earlier, filled)),
        unchanged=len(filled.items() & earlier.items()),
        unanswered=len(items - earlier.keys() - filled.keys()),
    )


def _changed_items(earlier: Answers, filled: Answers) -> list[str]:
    return [item for item in filled if item in earlier and earlier[item] != filled[item]]


def _sheet_table(audit: Audit, answers: Answers) -> pa.Table:
    rows = audit.rows
    return pa.table(
        {
            "item": rows["item"],
            "answer": pa.array(
                [answers[item].choice if item in answers else None for item in audit.items], pa.string()
            ),
            "action": rows["clustered_action"],
            "adverb": rows["clustered_adverb"],
            "caption": rows["caption"],
            "link": pa.array(map(watch_url, rows.to_pylist()), pa.string()),
            "start_time": rows["start_time"],
            "end_time": rows["end_time"],
            "corpus": rows["corpus"],
            "clip_id": rows["clip_id"],
            "choices": pa.repeat(" / ".join(ANSWERS), len(rows)),
        }
    )


def _read_sheet(file: File, items: Collection[str] | None = None) -> Answers:
    """Return the answers that are filled in. Rows are matched by their item, so a sheet may be sorted or cut."""
    rows = read_whole(file, _COLUMNS)
    rows.report()
    rows.add("answer", [_tidy(cell) for cell in rows.get("answer").to_pylist()])
    meanings = choice(rows, "answer", _MEANINGS, f"Write one of {', '.join(ANSWERS)}, or 1 to 5 for them")
    item_cells = rows.get("item").fill_null("").to_pylist()
    answers: Answers = {}
    for number, item_cell, answer in zip(rows.numbers, item_cells, meanings.to_pylist(), strict=True):
        if answer is None:
            continue
        item = item_cell.lower()
        if items is not None and item not in items:
            fix = "Restore the item column, or give the audit that the sheet came from"
            rows.faults.append(Fault(number, "the item is not in this sample", fix, item_cell))
        elif item not in answers:
            answers[item] = Answer(answer)
        elif answers[item].choice != answer:
            rows.faults.append(
                Fault(number, f"an earlier row answers this item {answers[item].choice!r}", "Keep one", item)
            )
    rows.refuse_faults()
    return answers


def _tidy(cell: str | None) -> str | None:
    """An answer without the stray punctuation of "Wrong_action", "right." or pandas's "2.0"."""
    if cell is None:
        return None
    words = _BETWEEN_WORDS.sub(" ", cell)
    return _ZERO_DECIMALS_OR_FULL_STOP.sub("", words)
