"""Write the sample as a CSV for a spreadsheet, and record the answers that come back in it."""

import logging
from dataclasses import asdict, dataclass
from pathlib import Path

import pyarrow as pa

from adverb_mining.audit.answer_log import record, reviewer_name
from adverb_mining.audit.answers import ANSWERS, Answer, Answers
from adverb_mining.audit.audit_folder import Audit
from adverb_mining.audit.filled_sheet import NO_CHOICE, read_filled_sheet
from adverb_mining.audit.media import YouTubeLinks
from adverb_mining.errors import InputError, OutputError
from adverb_mining.io.output_file import ResultKind
from adverb_mining.io.reprs import Result
from adverb_mining.io.tables.spreadsheet import write_csv
from adverb_mining.io.user_file import File
from adverb_mining.resources import Source

_SHOWN_COLUMNS = ["item", "answer", "action", "adverb"]
_DETAIL_COLUMNS = ["right_action", "right_adverb", "note"]
_CLIP_COLUMNS = ["link", "start_time", "end_time", "corpus", "clip_id", "choices"]
_HIDING_CAPTIONS = ResultKind([".csv"], [*_SHOWN_COLUMNS, *_DETAIL_COLUMNS, *_CLIP_COLUMNS])
_SHOWING_CAPTIONS = ResultKind([".csv"], [*_SHOWN_COLUMNS, *_DETAIL_COLUMNS, "caption", *_CLIP_COLUMNS])
_OF_FIRST_RELEASE = ResultKind([".csv"], [*_SHOWN_COLUMNS, "caption", *_CLIP_COLUMNS])
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sheet(Result):
    """A sample that was written for a spreadsheet.

    Attributes:
        path: The CSV file.
        rows: Its number of rows.
    """

    path: Path
    rows: int

    def __fspath__(self) -> str:
        return str(self.path)


@dataclass(frozen=True)
class Imported(Result):
    """What a filled-in sheet did to a reviewer's answers.

    Attributes:
        reviewer: The reviewer's name, as it is stored.
        added: The number of answers to rows that had none.
        changed: The number of earlier answers that the sheet replaced or added to.
        unchanged: The number of its answers that were already recorded.
        unanswered: The number of rows of the sample that this reviewer has still to answer.
    """

    reviewer: str
    added: int
    changed: int
    unchanged: int
    unanswered: int


def export_sheet(audit: Audit, answers: Answers, out: Source, show_captions: bool) -> Sheet:
    """Write an audit's sample to the CSV file `out`, with these answers filled in, and the captions if asked."""
    kind = _SHOWING_CAPTIONS if show_captions else _HIDING_CAPTIONS
    table = _sheet_table(audit, answers).select(kind.columns)
    path = kind.path(out)
    earlier_kind = _kind_of(path)
    with (earlier_kind or kind).replacing(path) as partial:
        if earlier_kind:
            for item, filled in read_filled_sheet(File(path)).items():
                if _merged(answers.get(item), filled) != answers.get(item):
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
    filled = read_filled_sheet(file, items)
    if not filled:
        raise InputError(f"{file}: the answer column is empty. Fill it in, and save the sheet.")

    def new_answers(earlier: Answers) -> Answers:
        """The sheet's answers that differ from the earlier ones."""
        answers = _answers_after(earlier, filled)
        overwritten = [item for item in answers if item in earlier and _overwrites(earlier[item], answers[item])]
        if overwritten and not replace:
            example = overwritten[0]
            raise InputError(
                f"{file}: would change {len(overwritten):,} of {name}'s answers, such as {example} from "
                f"{_in_words(earlier[example])!r} to {_in_words(answers[example])!r}. "
                "Add `replace=True`, or give another `reviewer`."
            )
        return {item: answer for item, answer in answers.items() if earlier.get(item) != answer}

    earlier = record(audit.folder, name, new_answers)
    answers = _answers_after(earlier, filled)
    if len(answers) < len(filled):
        _log.warning("%s: %d rows have a note but no answer, and are not recorded.", file, len(filled) - len(answers))
    added = len(answers.keys() - earlier.keys())
    unchanged = len(answers.items() & earlier.items())
    return Imported(
        reviewer=name,
        added=added,
        changed=len(answers) - added - unchanged,
        unchanged=unchanged,
        unanswered=len(items - earlier.keys() - answers.keys()),
    )


def _kind_of(path: Path) -> ResultKind | None:
    """The layout of the sheet at `path`, if there is one."""
    for kind in (_HIDING_CAPTIONS, _SHOWING_CAPTIONS, _OF_FIRST_RELEASE):
        if path.is_file() and kind.recognises(path):
            return kind
    return None


def _answers_after(earlier: Answers, filled: Answers) -> Answers:
    """The answers that the filled rows stand for. A note on a row that was never answered is none."""
    answers = {item: _merged(earlier.get(item), answer) for item, answer in filled.items()}
    return {item: answer for item, answer in answers.items() if answer.choice != NO_CHOICE}


def _merged(earlier: Answer | None, filled: Answer) -> Answer:
    """An empty cell changes nothing, except that a new choice takes the earlier corrections away."""
    if earlier is None:
        return filled
    note = filled.note or earlier.note
    if filled.choice not in (NO_CHOICE, earlier.choice):
        return Answer(filled.choice, filled.action, filled.adverb, note)
    return Answer(earlier.choice, filled.action or earlier.action, filled.adverb or earlier.adverb, note)


def _overwrites(earlier: Answer, later: Answer) -> bool:
    """Whether the later answer loses anything. To add a correction or a note does not."""
    return any(text and text != getattr(later, field) for field, text in asdict(earlier).items())


def _in_words(answer: Answer) -> str:
    return ": ".join(filter(None, asdict(answer).values()))[:80]


def _sheet_table(audit: Audit, answers: Answers) -> pa.Table:
    def cells(field: str) -> pa.Array:
        """One field of each row's answer."""
        return pa.array([getattr(answers.get(item), field, None) for item in audit.items], pa.string())

    rows = audit.rows
    return pa.table(
        {
            "item": rows["item"],
            "answer": cells("choice"),
            "action": rows["clustered_action"],
            "adverb": rows["clustered_adverb"],
            "right_action": cells("action"),
            "right_adverb": cells("adverb"),
            "note": cells("note"),
            "caption": rows["caption"],
            "link": pa.array(map(YouTubeLinks(rows).watch_url, rows.to_pylist()), pa.string()),
            "start_time": rows["start_time"],
            "end_time": rows["end_time"],
            "corpus": rows["corpus"],
            "clip_id": rows["clip_id"],
            "choices": pa.repeat(" / ".join(ANSWERS), len(rows)),
        }
    )
