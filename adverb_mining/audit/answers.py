"""Each reviewer's answers, in a log of their own that only grows.

A line is one change, `{"version": 1, "time": ..., "answers": {item: answer}}`, and null takes an answer back.
"""

import re
import unicodedata
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from adverb_mining.errors import InputError
from adverb_mining.io.line_log import LineLog
from adverb_mining.io.output_folder import WORK

RIGHT = "right"
WRONG_ACTION = "wrong action"
WRONG_ADVERB = "wrong adverb"
UNSURE = "unsure"
UNAVAILABLE = "unavailable"
ANSWERS: tuple[str, ...] = (RIGHT, WRONG_ACTION, WRONG_ADVERB, UNSURE, UNAVAILABLE)
JUDGEMENTS = (RIGHT, WRONG_ACTION, WRONG_ADVERB)
_FOLDER = "answers"
_NAME = re.compile(r"\w[\w .@'-]{0,39}")

Answers = dict[str, str]
"""The answer to each item, the latest last."""
Changes = Mapping[str, str | None]
"""A new answer to each item, or None to take its answer back."""


def reviewer_name(text: str) -> str:
    """The one spelling of a reviewer's name that is stored, whatever the case and spacing of `text`."""
    # Names are also file names, and on most laptops those ignore case.
    name = unicodedata.normalize("NFC", " ".join(text.lower().split()))
    if not _NAME.fullmatch(name):
        raise InputError(f"{text[:60]!r} cannot name a reviewer. Use 1 to 40 letters, digits, spaces and hyphens.")
    return name


def read_answers(folder: Path, reviewer: str) -> Answers:
    """The answers of one reviewer in an audit's folder."""
    return _replay(_log_path(folder, reviewer))


def read_all_answers(folder: Path) -> dict[str, Answers]:
    """The answers in an audit's folder, for each reviewer who has any."""
    by_reviewer = {}
    for path in sorted((folder / _FOLDER).glob("*.jsonl")):
        if path.name.startswith("."):
            continue
        answers = _replay(path)
        if answers:
            by_reviewer[path.stem] = answers
    return by_reviewer


def record(folder: Path, reviewer: str, decide: Callable[[Answers], Changes]) -> Answers:
    """Put changes to a reviewer's answers on the disk, all or nothing, and return the answers as they were before.

    Args:
        folder: The audit's folder.
        reviewer: Whose answers these are.
        decide: Gets the answers so far and returns the changes. No one else can write while it runs.
    """
    path = _log_path(folder, reviewer)
    path.parent.mkdir(exist_ok=True)
    (folder / WORK).mkdir(exist_ok=True)
    with FileLock(folder / WORK / "answers.lock"):
        earlier = _replay(path)
        changes = decide(earlier)
        if changes:
            time = datetime.now(UTC).isoformat(timespec="seconds")
            _log(path).append({"time": time, "answers": changes}, durable=True)
    return earlier


def _log_path(folder: Path, reviewer: str) -> Path:
    return folder / _FOLDER / f"{reviewer_name(reviewer)}.jsonl"


def _log(path: Path) -> LineLog:
    return LineLog(path, version_key="version")


def _replay(path: Path) -> Answers:
    """The answers that stand after every change of a log."""
    answers: Answers = {}
    for changes in _log(path).read(_parse_changes):
        for item, answer in changes.items():
            answers.pop(item, None)  # a changed answer moves to the end, where the page's undo starts
            if answer is not None:
                answers[item] = answer
    return answers


def _parse_changes(fields: dict[str, Any]) -> Changes:
    changes = fields["answers"]
    for answer in changes.values():
        if answer is not None and answer not in ANSWERS:
            raise InputError(f"unknown answer. Write one of {', '.join(ANSWERS)}.")
    return changes
