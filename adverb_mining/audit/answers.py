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


def make_answer(choice: str, action: str | None = None, adverb: str | None = None, note: str | None = None) -> Answer:
    """Check an answer and tidy its text. Blank text becomes None.

    Args:
        choice: One of `ANSWERS`.
        action: The right action, in any case and spacing.
        adverb: The right adverb, in any case and spacing.
        note: Free text.

    Raises:
        InputError: The choice is unknown or contradicts a correction, or a text is too long.
    """
    if choice not in ANSWERS:
        raise InputError(f"unknown answer. Write one of {', '.join(ANSWERS)}.")
    answer = Answer(choice, _word(action, "action"), _word(adverb, "adverb"), _text(note, "note", _MAX_NOTE_LENGTH))
    if answer.action and choice != WRONG_ACTION:
        raise InputError(
            f"another action is given, but the answer is “{choice}”. Answer “{WRONG_ACTION}”, or clear it."
        )
    if answer.adverb and choice not in (WRONG_ACTION, WRONG_ADVERB):
        raise InputError(
            f"another adverb is given, but the answer is “{choice}”. Answer “{WRONG_ADVERB}”, or clear it."
        )
    return answer


def _word(text: str | None, name: str) -> str | None:
    if text is None:
        return None
    words = unicodedata.normalize("NFC", " ".join(text.lower().split()))
    return _text(words, name, _MAX_WORD_LENGTH)


def _text(text: str | None, name: str, max_length: int) -> str | None:
    if text is None:
        return None
    text = text.strip().encode(errors="replace").decode()  # a browser can send half of an emoji
    if len(text) > max_length:
        raise InputError(f"the {name} has {len(text):,} characters. Shorten it to {max_length:,}.")
    return text or None
