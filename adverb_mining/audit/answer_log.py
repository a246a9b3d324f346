"""Each reviewer's answers, in a log of their own that only grows.

A line is one change: `{"version": 2, "time": ..., "answers": {item: choice}}`, where null takes an answer back. It may
also have `"details": {item: {"action": ..., "adverb": ..., "note": ...}}` and `"undo": true`. Version 1 had neither.
"""

import heapq
import re
import unicodedata
from collections.abc import Callable
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from adverb_mining.audit.answers import ANSWERS, Answer, Answers, Changes, as_stored, make_answer
from adverb_mining.errors import InputError
from adverb_mining.io.line_log import LineLog
from adverb_mining.io.output_folder import WORK

_FOLDER = "answers"
_VERSION = 2
_PLAIN_ANSWERS = {choice: Answer(choice) for choice in ANSWERS}  # a log is read whole for each new answer
_MAX_NAME_BYTES = 240  # a file name has at most 255
_NAME = re.compile(r"\w[\w .@'·・\u200c\u200d-]{0,39}")  # Persian and Sinhala are spelled with the two joiners

History = list[tuple[str, Answer]]
"""Each item with an answer that it was given and that has not been undone, oldest first."""


class _Line(NamedTuple):
    time: str
    changes: Changes
    is_undo: bool


def reviewer_name(text: str) -> str:
    """The one spelling of a reviewer's name that is stored, whatever the case and spacing of `text`."""
    name = as_stored(text)  # it is also a file's name, and on most laptops those ignore case
    # Python's \w leaves out combining marks, such as the vowel signs of Devanagari.
    letters = "".join(character for character in name if not unicodedata.category(character).startswith("M"))
    if not _NAME.fullmatch(letters) or len(name.encode()) > _MAX_NAME_BYTES:
        raise InputError(f"{text[:60]!r} cannot name a reviewer. Use 1 to 40 letters, digits, spaces and hyphens.")
    return name


def read_history(folder: Path, reviewer: str) -> History:
    """What one reviewer can undo in an audit's folder. An item's last answer in it is the one that stands."""
    return _replay(_read_lines(_files_by_reviewer(folder).get(reviewer_name(reviewer), [])))


def read_answers(folder: Path, reviewer: str) -> Answers:
    """The answers of one reviewer in an audit's folder."""
    return _standing(read_history(folder, reviewer))


def read_all_answers(folder: Path) -> dict[str, Answers]:
    """The answers in an audit's folder, for each reviewer who has any."""
    by_reviewer = {}
    for name, paths in sorted(_files_by_reviewer(folder).items()):
        answers = _standing(_replay(_read_lines(paths)))
        if answers:
            by_reviewer[name] = answers
    return by_reviewer


def record(folder: Path, reviewer: str, decide: Callable[[Answers], Changes], *, undo: bool = False) -> Answers:
    """Put changes to a reviewer's answers on the disk, all or nothing, and return the answers as they were before.

    Args:
        folder: The audit's folder.
        reviewer: Whose answers these are.
        decide: Gets the answers so far and returns the changes. No one else can write while it runs.
        undo: The changes bring back earlier answers, and so shorten the history.
    """
    name = reviewer_name(reviewer)
    (folder / _FOLDER).mkdir(exist_ok=True)
    (folder / WORK).mkdir(exist_ok=True)
    with FileLock(folder / WORK / "answers.lock"):
        lines = _read_lines(_files_by_reviewer(folder).get(name, []))
        earlier = _standing(_replay(lines))
        changes = decide(earlier)
        if changes:
            now = datetime.now(UTC).isoformat(timespec="milliseconds")
            # A copy from a machine whose clock is ahead must not outrank what is answered here afterwards.
            time = max([now, *(line.time for line in lines)])
            _log(folder / _FOLDER / f"{name}.jsonl").append(_fields(_Line(time, changes, undo)), durable=True)
    return earlier


def _files_by_reviewer(folder: Path) -> dict[str, list[Path]]:
    """Each reviewer's files. A copy may be named in another case, such as Bo.jsonl beside bo.jsonl."""
    files: dict[str, list[Path]] = {}
    for path in sorted((folder / _FOLDER).glob("[!.]*.jsonl")):
        files.setdefault(as_stored(path.stem), []).append(path)
    return files


def _log(path: Path) -> LineLog:
    return LineLog(path, version_key="version", version=_VERSION)


def _read_lines(paths: list[Path]) -> list[_Line]:
    """The lines of a reviewer's files, by time. At equal times, the file that is written to comes last."""
    copies_first = sorted(paths, key=lambda path: path.stem == as_stored(path.stem))
    logs = [_log(path).read(_parse_line) for path in copies_first]
    return list(heapq.merge(*logs, key=lambda line: line.time))


def _replay(lines: list[_Line]) -> History:
    """The history that these lines leave."""
    history: dict[tuple[int, str], Answer] = {}  # by the line's number and the item
    steps_of_item: dict[str, list[int]] = {}
    for number, line in enumerate(lines):
        for item, answer in line.changes.items():
            steps = steps_of_item.setdefault(item, [])
            if answer is None or line.is_undo:
                while steps and history[steps[-1], item] != answer:
                    del history[steps.pop(), item]
            is_repeat = bool(steps) and history[steps[-1], item] == answer  # a copy repeats its original
            if answer is not None and not is_repeat:
                history[number, item] = answer
                steps.append(number)
    return [(item, answer) for (_, item), answer in history.items()]


def _standing(history: History) -> Answers:
    answers: Answers = {}
    for item, answer in history:
        answers.pop(item, None)  # a changed answer moves to the end
        answers[item] = answer
    return answers


def _parse_line(fields: dict[str, Any]) -> _Line:
    details = fields.get("details", {})
    changes: dict[str, Answer | None] = {}
    for item, choice in fields["answers"].items():
        if choice is None:
            changes[item] = None
        elif choice in _PLAIN_ANSWERS and item not in details:
            changes[item] = _PLAIN_ANSWERS[choice]
        else:
            changes[item] = make_answer(choice, **details.get(item, {}))
    return _Line(str(fields.get("time", "")), changes, is_undo=fields.get("undo") is True)


def _fields(line: _Line) -> dict[str, Any]:
    """A line as it is stored, without the fields that it does not need."""
    choices: dict[str, str | None] = {}
    details = {}
    for item, answer in line.changes.items():
        if answer is None:
            choices[item] = None
            continue
        given = {name: text for name, text in asdict(answer).items() if text}
        choices[item] = given.pop("choice")
        if given:
            details[item] = given
    fields = {"time": line.time, "answers": choices, "details": details, "undo": line.is_undo}
    return {name: value for name, value in fields.items() if value}
