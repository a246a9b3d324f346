"""What a reviewer says about a row: one of five choices, with the right words and a note."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

from adverb_mining.errors import InputError

RIGHT = "right"
WRONG_ACTION = "wrong action"
WRONG_ADVERB = "wrong adverb"
UNSURE = "unsure"
UNAVAILABLE = "unavailable"
ANSWERS: tuple[str, ...] = (RIGHT, WRONG_ACTION, WRONG_ADVERB, UNSURE, UNAVAILABLE)
JUDGEMENTS = (RIGHT, WRONG_ACTION, WRONG_ADVERB)
_MAX_WORD_LENGTH = 60
_MAX_NOTE_LENGTH = 2000


@dataclass(frozen=True)
class Answer:
    """One reviewer's answer to one row. `make_answer` makes one from what a person typed.

    Attributes:
        choice: One of `ANSWERS`.
        action: The right action, if the choice is "wrong action" and the reviewer gave one.
        adverb: The right adverb, if the choice is one of the two wrong ones and the reviewer gave one.
        note: Whatever else the reviewer wrote.
    """

    choice: str
    action: str | None = None
    adverb: str | None = None
    note: str | None = None


Answers = dict[str, Answer]
"""The answer to each item, the latest last."""
Changes = Mapping[str, Answer | None]
"""A new answer to each item, or None to take its answer back."""


class FaultyAnswer(InputError):
    """An answer cannot be stored for a `reason`, which a `fix` would mend."""

    def __init__(self, reason: str, fix: str) -> None:
        super().__init__(f"{reason}. {fix}.")
        self.reason = reason
        self.fix = fix


def make_answer(choice: str, action: str | None = None, adverb: str | None = None, note: str | None = None) -> Answer:
    """Check an answer and tidy its text. Blank text becomes None.

    Args:
        choice: One of `ANSWERS`.
        action: The right action, in any case and spacing.
        adverb: The right adverb, in any case and spacing.
        note: Free text.

    Raises:
        FaultyAnswer: The choice is unknown or contradicts a correction, or a text is too long.
    """
    if choice not in ANSWERS:
        raise FaultyAnswer("unknown answer", f"Write one of {', '.join(ANSWERS)}")
    answer = Answer(choice, _word(action, "action"), _word(adverb, "adverb"), _text(note, "note", _MAX_NOTE_LENGTH))
    if answer.action and choice != WRONG_ACTION:
        raise FaultyAnswer(
            f"another action is given, but the answer is “{choice}”", f"Answer “{WRONG_ACTION}”, or clear it"
        )
    if answer.adverb and choice not in (WRONG_ACTION, WRONG_ADVERB):
        raise FaultyAnswer(
            f"another adverb is given, but the answer is “{choice}”", f"Answer “{WRONG_ADVERB}”, or clear it"
        )
    return answer


def as_stored(typed: str) -> str:
    """The spelling in which a `typed` word or name is stored, whatever its case and spacing."""
    words = " ".join(typed.lower().split())
    words = words.replace("i\u0307", "i")  # "İ".lower() keeps its dot as a mark of its own
    return unicodedata.normalize("NFC", words.replace("\u2019", "'"))


def _word(text: str | None, name: str) -> str | None:
    if text is None:
        return None
    return _text(as_stored(text), name, _MAX_WORD_LENGTH)


def _text(text: str | None, name: str, max_length: int) -> str | None:
    if text is None:
        return None
    text = text.strip().encode(errors="replace").decode()  # a browser can send half of an emoji
    if len(text) > max_length:
        raise FaultyAnswer(f"the {name} has {len(text):,} characters", f"Shorten it to {max_length:,}")
    return text or None
