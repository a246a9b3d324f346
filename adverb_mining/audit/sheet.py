"""The sample as a CSV for a spreadsheet, and the answers that come back in it."""

import re
from collections.abc import Collection
from pathlib import Path

import pyarrow as pa

from adverb_mining.audit.answers import ANSWERS, RIGHT, UNAVAILABLE, UNSURE, Answers
from adverb_mining.audit.audit_folder import Audit
from adverb_mining.audit.media import watch_url
from adverb_mining.errors import InputError, OutputError
from adverb_mining.io.output_file import ResultKind
from adverb_mining.io.tables.columns import Columns
from adverb_mining.io.tables.reader import read_whole
from adverb_mining.io.tables.rows import Fault
from adverb_mining.io.tables.spreadsheet import write_csv
from adverb_mining.io.tables.values import choice

_COLUMNS = Columns({"item": (), "answer": ("answers", "your answer")}, [["item"], ["answer"]])
_MEANINGS = (
    {answer: answer for answer in ANSWERS}
    | {str(key): answer for key, answer in enumerate(ANSWERS, 1)}  # the page's keys
    | dict.fromkeys(("yes", "y", "correct", "ok", "true"), RIGHT)
    | dict.fromkeys(("not sure", "?"), UNSURE)
    | {"video unavailable": UNAVAILABLE}
)
_CHOICES = " / ".join(ANSWERS)


def write_sheet(audit: Audit, answers: Answers, path: Path) -> None:
    rows = audit.rows
    sheet = pa.table(
        {
            "item": rows["item"],
            "answer": pa.array([answers.get(item) for item in audit.items], pa.string()),
            "action": rows["clustered_action"],
            "adverb": rows["clustered_adverb"],
            "caption": rows["caption"],
            "link": pa.array(map(watch_url, rows.to_pylist()), pa.string()),
            **{name: rows[name] for name in ("start_time", "end_time", "corpus", "clip_id")},
            "choices": pa.repeat(_CHOICES, len(rows)),
        }
    )
    kind = ResultKind([".csv"], sheet.column_names)
    with kind.replacing(path) as partial:
        if path.exists() and kind.recognises(path) and not read_sheet(path).items() <= answers.items():
            raise OutputError(f"{path}: holds answers that would be lost. Give another `out`.")
        write_csv(sheet, partial, for_excel=True)


def read_sheet(path: Path, items: Collection[str] | None = None) -> Answers:
    """Return the answers that are filled in. Rows are matched by `item`, so a sheet may be sorted or cut."""
    rows = read_whole(path, _COLUMNS)
    rows.add("answer", [cell and _tidy(cell) for cell in rows.get("answer").to_pylist()])
    meant = choice(rows, "answer", _MEANINGS, f"Write one of {', '.join(ANSWERS)}, or 1 to 5 for them")
    answers: Answers = {}
    for number, cell, answer in zip(rows.numbers, rows.get("item").to_pylist(), meant.to_pylist(), strict=True):
        if answer is None:
            continue
        item = (cell or "").lower()
        if items is not None and item not in items:
            fix = "Restore the item column, or give the audit that the sheet came from"
            rows.faults.append(Fault(number, "the item is not in this sample", fix, cell or ""))
        elif answers.setdefault(item, answer) != answer:
            rows.faults.append(Fault(number, f"an earlier row answers this item {answers[item]!r}", "Keep one", item))
    rows.refuse_faults()
    return answers


def refuse_changes(path: Path, reviewer: str, earlier: Answers, sheet: Answers) -> None:
    if changed := [item for item, answer in sheet.items() if earlier.get(item, answer) != answer]:
        raise InputError(
            f"{path}: would change {len(changed):,} of {reviewer}'s answers, such as {changed[0]} from "
            f"{earlier[changed[0]]!r} to {sheet[changed[0]]!r}. Add --replace, or give another --reviewer."
        )


def _tidy(cell: str) -> str:
    """Read "Wrong_action", "right." and pandas's "2.0"."""
    words = re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", cell)
    return re.sub(r"(?<=\d)[.,]0+$|(?<=\w)\.$", "", words)
