"""What the review page reads and writes, apart from HTTP."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from adverb_mining.audit import media
from adverb_mining.audit.answer_log import read_all_answers, read_answers, record, reviewer_name
from adverb_mining.audit.answers import ANSWERS, Answer, Answers, Changes
from adverb_mining.audit.audit_folder import Audit
from adverb_mining.audit.marking import marked
from adverb_mining.clips.video_files import LocalVideo
from adverb_mining.errors import InputError


class AnsweredElsewhere(InputError):
    """The page that sent an answer had not seen the one on disk."""


class ReviewBackend:
    """One audit, open to any number of reviewers. It keeps no answer in memory.

    Args:
        audit: The sample to review.
        clips: The folder of video files, if there is one.
    """

    def __init__(self, audit: Audit, clips: Path | None) -> None:
        self.audit = audit
        self._clips = media.ClipsFolder(clips)
        self._rows = {row["item"]: row for row in audit.rows.to_pylist()}

    def state(self, reviewer: str | None) -> dict[str, Any]:
        """The sample's items with a reviewer's answers or, for no reviewer, with how many each has answered."""
        state: dict[str, Any] = {"name": self.audit.folder.resolve().name, "items": list(self._rows)}
        if reviewer is None:
            # A reviewer sees how far the others are, but never what they answered.
            everyone = read_all_answers(self.audit.folder)
            state["reviewers"] = [(name, len(self._in_sample(answers))) for name, answers in everyone.items()]
        else:
            self._clips.scan()  # a reload finds the clips that have arrived since
            state["reviewer"] = reviewer_name(reviewer)
            state["answers"] = self._in_sample(read_answers(self.audit.folder, reviewer))
        return state

    def question(self, item: str) -> dict[str, Any] | None:
        """What the page shows of an item, or None if it is not in the sample."""
        if item not in self._rows:
            return None
        row = self._rows[item]
        action = row["clustered_action"]
        adverb = row["clustered_adverb"]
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
            "local": video.kind if video else None,
            "embed": media.embed_url(row),
            "watch": media.watch_url(row),
        }

    def video(self, item: str) -> LocalVideo | None:
        """The video file of an item, if it is in the sample and has one."""
        if item not in self._rows:
            return None
        return self._clips.find(self._rows[item])

    def count_videos(self) -> tuple[int, int]:
        """Return how many rows have a file, and how many others are on YouTube."""
        local = 0
        on_youtube = 0
        for row in self._rows.values():
            if self._clips.find(row):
                local += 1
            elif media.watch_url(row):
                on_youtube += 1
        return local, on_youtube

    def answer(self, message: Mapping[str, Any]) -> None:
        """Record an answer, or take one back, if the one before it is still what the page last saw.

        Args:
            message: What the page sent: `reviewer`, `item`, `answer` (None takes one back), and the `previous` answer.
        """
        reviewer = message.get("reviewer")
        item = message.get("item")
        answer = message.get("answer")
        if not isinstance(reviewer, str) or not isinstance(item, str) or item not in self._rows:
            raise InputError("That is not a row of this sample. Reload the page.")
        if "answer" not in message or answer not in (*ANSWERS, None):
            raise InputError(f"That is not an answer. Give one of {', '.join(ANSWERS)}.")

        def changes(earlier: Answers) -> Changes:
            """The one change to make, given the earlier answers, or none if the page only repeats itself."""
            stored = earlier[item].choice if item in earlier else None
            if stored == answer:
                return {}
            if stored != message.get("previous"):
                raise AnsweredElsewhere(f"This row was answered “{stored or 'nothing'}” in another window.")
            return {item: Answer(answer) if answer else None}

        record(self.audit.folder, reviewer, changes)

    def _in_sample(self, answers: Answers) -> list[tuple[str, str]]:
        """The answers to the sample's items, as pairs in the order in which they were given."""
        return [(item, answer.choice) for item, answer in answers.items() if item in self._rows]
