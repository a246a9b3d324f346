"""What the review page reads and writes, apart from HTTP."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from adverb_mining.audit import media
from adverb_mining.audit.answer_log import read_all_answers, read_history, record, reviewer_name
from adverb_mining.audit.answers import Answer, Answers, Changes, make_answer
from adverb_mining.audit.audit_folder import Audit
from adverb_mining.clips.folder_listing import GIF
from adverb_mining.clips.video_files import LocalVideo
from adverb_mining.errors import InputError
from adverb_mining.mining.marking import marked
from adverb_mining.mining.sentences import sentences_with_pairs


class AnsweredElsewhere(InputError):
    """The page that sent an answer had not seen the one on disk."""


class ReviewBackend:
    """One audit, open to any number of reviewers. It keeps no answer in memory.

    Args:
        audit: The sample to review.
        clips: The folder of video files, if there is one.
        show_captions: Whether the page shows each caption without being asked.

    Attributes:
        id: Stands for this sample in this folder. Two audits may share rows, and a copy shares them all.
    """

    def __init__(self, audit: Audit, clips: Path | None, show_captions: bool = False) -> None:
        self.audit = audit
        self.id = hashlib.sha256(bytes(audit.folder.resolve()) + "".join(audit.items).encode()).hexdigest()[:16]
        self._show_captions = show_captions
        self._youtube = media.YouTubeLinks(audit.rows)
        self._rows = {row["item"]: row for row in audit.rows.to_pylist()}
        self._clips = media.ClipsFolder(clips, self._rows.values())

    def state(self, reviewer: str | None) -> dict[str, Any]:
        """The sample's items with a reviewer's history or, for no reviewer, with how many each has answered."""
        state: dict[str, Any] = {"id": self.id, "name": self.audit.folder.resolve().name, "items": list(self._rows)}
        if reviewer is None:
            # A reviewer sees how far the others are, but never what they answered.
            everyone = read_all_answers(self.audit.folder)
            state["reviewers"] = [(name, len(answers.keys() & self._rows)) for name, answers in everyone.items()]
            return state
        self._clips.scan()  # a reload finds the clips that have arrived since
        history = read_history(self.audit.folder, reviewer)
        state["reviewer"] = reviewer_name(reviewer)
        state["history"] = [(item, asdict(answer)) for item, answer in history if item in self._rows]
        state["labels"] = asdict(self.audit.labels)
        state["show_captions"] = self._show_captions
        return state

    def question(self, item: str) -> dict[str, Any] | None:
        """What the page shows of an item, or None if it is not in the sample."""
        if item not in self._rows:
            return None
        row = self._rows[item]
        start, end = media.span(row)
        video = self.video(item)
        return {
            "item": item,
            "action": row["clustered_action"],
            "adverb": row["clustered_adverb"],
            "antonym": row["antonym"],
            "caption": _marked_sentence(row),
            "corpus": row["corpus"],
            "clip": row["clip_id"],
            "start": start,
            "end": end,
            "local": video.kind if video else None,
            "is_gif": video is not None and video.file.suffix == GIF,
            "refusal": None if video else self._clips.refusal(row),
            "embed": self._youtube.embed_url(row),
            "watch": self._youtube.watch_url(row),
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
            elif self._youtube.watch_url(row):
                on_youtube += 1
        return local, on_youtube

    def answer(self, message: Mapping[str, Any]) -> dict[str, Any] | None:
        """Record an answer, or take one back, if the one before it is still what the page last saw.

        Args:
            message: What the page sent: `reviewer`, `item`, `answer` (None takes one back), the `previous` answer,
                and whether this is an `undo`.

        Returns:
            The answer as it is stored.
        """
        reviewer = message.get("reviewer")
        item = message.get("item")
        if not isinstance(reviewer, str) or not isinstance(item, str) or item not in self._rows:
            raise InputError("That is not a row of this sample. Reload the page.")
        answer = _read_answer(message, "answer")
        previous = _read_answer(message, "previous")

        def changes(earlier: Answers) -> Changes:
            """The one change to make, given the earlier answers, or none if the page only repeats itself."""
            stored = earlier.get(item)
            if stored == answer:
                return {}
            if stored != previous:
                what = f"answered “{stored.choice}”" if stored else "cleared"
                raise AnsweredElsewhere(f"This row was {what} in another window.")
            return {item: answer}

        record(self.audit.folder, reviewer, changes, undo=message.get("undo") is True)
        return asdict(answer) if answer else None


def _marked_sentence(row: media.Row) -> list[tuple[str, str | None]]:
    verb = row["action"] or row["clustered_action"]
    adverb = row["adverb"] or row["clustered_adverb"]
    [sentence] = sentences_with_pairs([row["caption"]], [verb], [adverb])
    return marked(sentence or "", verb, adverb)


def _read_answer(message: Mapping[str, Any], key: str) -> Answer | None:
    try:
        return None if message[key] is None else make_answer(**message[key])
    except (KeyError, TypeError, AttributeError):
        raise InputError("That is not an answer. Reload the page.") from None
