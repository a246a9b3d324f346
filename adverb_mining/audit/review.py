"""What the review page reads and writes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from adverb_mining.audit import media
from adverb_mining.audit.answers import (
    ANSWERS,
    Answers,
    Changes,
    read_all_answers,
    read_answers,
    record,
    reviewer_name,
)
from adverb_mining.audit.audit_folder import Audit
from adverb_mining.audit.marking import marked
from adverb_mining.errors import InputError


class AnsweredElsewhere(InputError):
    """The page that sent an answer had not seen the one on disk."""


class Desk:
    """One audit, open to any number of reviewers. It keeps no answer in memory."""

    def __init__(self, audit: Audit, clips: Path | None) -> None:
        self.audit = audit
        self._clips = media.ClipsFolder(clips)
        self._rows = {row["item"]: row for row in audit.rows.to_pylist()}

    def state(self, reviewer: str | None) -> dict[str, Any]:
        """A reviewer sees how far the others are, but never what they answered."""
        state: dict[str, Any] = {"name": self.audit.folder.resolve().name, "items": list(self._rows)}
        if reviewer is None:
            everyone = read_all_answers(self.audit.folder)
            return state | {"reviewers": [(name, len(given.keys() & self._rows)) for name, given in everyone.items()]}
        self._clips.scan()  # a reload finds the clips that have arrived since
        answers = [pair for pair in read_answers(self.audit.folder, reviewer).items() if pair[0] in self._rows]
        return state | {"reviewer": reviewer_name(reviewer), "answers": answers}

    def question(self, item: str) -> dict[str, Any] | None:
        if not (row := self._rows.get(item)):
            return None
        action, adverb = row["clustered_action"], row["clustered_adverb"]
        start, end = media.span(row)
        video = self.video(item)
        return {
            "action": action,
            "adverb": adverb,
            "antonym": row["antonym"],
            "caption": marked(row["caption"] or "", row["action"] or action, row["adverb"] or adverb),
            "corpus": row["corpus"],
            "clip": row["clip_id"],
            "start": start,
            "end": end,
            "local": video and video.kind,
            "embed": media.embed_url(row),
            "watch": media.watch_url(row),
        }

    def video(self, item: str) -> media.LocalVideo | None:
        return self._clips.find(self._rows[item]) if item in self._rows else None

    def count_videos(self) -> tuple[int, int]:
        """Return how many rows have a file, and how many others are on YouTube."""
        remote = [row for row in self._rows.values() if not self._clips.find(row)]
        return len(self._rows) - len(remote), sum(media.watch_url(row) is not None for row in remote)

    def answer(self, message: Mapping[str, Any]) -> None:
        """Record an answer, or take one back, if the one before it is still what the page last saw."""
        reviewer, item, answer, previous = (message.get(key) for key in ("reviewer", "item", "answer", "previous"))
        if not (isinstance(reviewer, str) and isinstance(item, str) and item in self._rows):
            raise InputError("That is not a row of this sample. Reload the page.")
        if "answer" not in message or answer not in (*ANSWERS, None):
            raise InputError(f"That is not an answer. Give one of {', '.join(ANSWERS)}.")

        def decide(answers: Answers) -> Changes:
            if answers.get(item) not in (previous, answer):
                raise AnsweredElsewhere(f"This row was answered “{answers.get(item, 'nothing')}” in another window.")
            return {item: answer} if answers.get(item) != answer else {}

        record(self.audit.folder, reviewer, decide)
