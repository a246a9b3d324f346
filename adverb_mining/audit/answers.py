"""Each reviewer's answers, in a log of their own that only grows.

A line is one change, `{"version": 1, "time": ..., "answers": {item: answer}}`, and null takes an answer back. A last
line that a kill or a full disk cut short was never confirmed, so it does not count.
"""

import json
import os
import re
import unicodedata
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from adverb_mining.errors import InputError
from adverb_mining.io.output_folder import WORK, sync
from adverb_mining.io.versions import refuse_later_version
from adverb_mining.schema import FORMAT_VERSION

RIGHT = "right"
WRONG_ACTION = "wrong action"
WRONG_ADVERB = "wrong adverb"
UNSURE = "unsure"
UNAVAILABLE = "unavailable"
ANSWERS = (RIGHT, WRONG_ACTION, WRONG_ADVERB, UNSURE, UNAVAILABLE)
JUDGEMENTS = (RIGHT, WRONG_ACTION, WRONG_ADVERB)
_FOLDER = "answers"
_NAME = re.compile(r"\w[\w .@'-]{0,39}")

Answers = dict[str, str]
"""The answer to each item, the latest last."""
Changes = Mapping[str, str | None]


def reviewer_name(text: str) -> str:
    """Names are also file names, and on most laptops those ignore case."""
    name = unicodedata.normalize("NFC", " ".join(text.lower().split()))
    if not _NAME.fullmatch(name):
        raise InputError(f"{text[:60]!r} cannot name a reviewer. Use 1 to 40 letters, digits, spaces and hyphens.")
    return name


def read_answers(folder: Path, reviewer: str) -> Answers:
    return _replay(_log(folder, reviewer))[0]


def read_all_answers(folder: Path) -> dict[str, Answers]:
    logs = (path for path in sorted((folder / _FOLDER).glob("*.jsonl")) if not path.name.startswith("."))
    return {path.stem: answers for path in logs if (answers := _replay(path)[0])}


def record(folder: Path, reviewer: str, decide: Callable[[Answers], Changes]) -> Changes:
    """Put on disk, all or nothing, the changes that `decide` makes of the reviewer's answers so far."""
    path = _log(folder, reviewer)
    for parent in (path.parent, folder / WORK):
        parent.mkdir(exist_ok=True)
    with FileLock(folder / WORK / "answers.lock"):
        answers, sound = _replay(path)
        if changes := decide(answers):
            time = datetime.now(UTC).isoformat(timespec="seconds")
            line = json.dumps({"version": FORMAT_VERSION, "time": time, "answers": changes}).encode() + b"\n"
            _append(path, len(sound), line if sound[-1:] in (b"", b"\n") else b"\n" + line)
    return changes


def _append(path: Path, start: int, line: bytes) -> None:
    path.touch()
    os.truncate(path, start)
    try:
        with path.open("ab") as log:
            log.write(line)
        sync(path)
    except OSError:  # what is reported as not saved must not count
        os.truncate(path, start)
        raise


def _log(folder: Path, reviewer: str) -> Path:
    return folder / _FOLDER / f"{reviewer_name(reviewer)}.jsonl"


def _replay(path: Path) -> tuple[Answers, bytes]:
    """Return the answers, and the log without a line that was cut short."""
    content = path.read_bytes() if path.exists() else b""
    answers: Answers = {}
    for number, line in enumerate(content.splitlines(keepends=True), 1):
        if not line.strip():
            continue
        try:
            change = json.loads(line)
            refuse_later_version(change["version"], path)
            for item, answer in change["answers"].items():
                if answer not in (*ANSWERS, None):
                    raise InputError(f"{path}, line {number}: unknown answer. Write one of {', '.join(ANSWERS)}.")
                answers.pop(item, None)
                answers |= {item: answer} if answer else {}
        except (ValueError, KeyError, TypeError, AttributeError):
            if line.endswith((b"\n", b"\r")):
                raise InputError(f"{path}, line {number}: not a record of answers. Correct or delete it.") from None
            return answers, content.removesuffix(line)
    return answers, content
