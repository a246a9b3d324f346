"""Which of two options a model's reply chooses.

This file imports only the standard library, since an export of questions carries a copy for lmms-eval.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

LETTERS = ("A", "B")

_BEFORE_THE_REPLY = re.compile(r"</think(?:ing)?>|◁/think▷|\bassistant[:\n]|\[/INST\]", re.IGNORECASE)
"""The end of a thought, or of a prompt that was decoded with the reply."""
_AFTER_THE_REPLY = re.compile(r"<think(?:ing)?>|◁think▷|(?<=[\w.])\n+Question:", re.IGNORECASE)
"""A thought that was cut short, or a further question that the model has made up."""
_ANSWER_TAG = re.compile(r"<answer>|\\boxed\b|<\|begin_of_box\|>", re.IGNORECASE)
_MARKUP = re.compile(r"<[^<>\n]{1,40}>|\\[a-z]+|[\\*_`$#\"\u201c\u201d{}]|(?<![a-z])['\u2018\u2019]|['\u2019](?![a-z])")
_THE_CLIP = r"(?:the|this) (?:video|clip|footage|image|scene|frame)s?"
_ABOUT_THE_CLIP = re.compile(
    rf"\b(?:(?:in|on|carefully \w+(?: at)?) {_THE_CLIP}|(?<!in ){_THE_CLIP} carefully)\b", re.IGNORECASE
)
_CANNOT = re.compile(r"\b(?:(?:hard|difficult|impossible|unable) to|n/a)\b", re.IGNORECASE)
_REFUSAL = re.compile(r"(?=\bcan(?:not|['\u2019]t) (?:tell|say|judge|determine|answer)\b)", re.IGNORECASE)

_VERDICT = re.compile(
    r"\b(?<!wrong )(?<!incorrect )(?:answer|(?:correct|best|right|final|my) (?:option|choice))"
    r"(?: to (?:the|this|your) question)?(?: ?[:=] ?| (?:is|would be|should be|must be)\b:?)"
    r"|\bI(?: would| will|'d|'ll)? (?:choose|pick|select|go with)\b|答案[是为:]+"
    r"|(?:\bso |\btherefore,? |(?<=[a-z]\.)\s)(?=(?-i:[AB])\.?$)",  # a letter alone at the end
    re.IGNORECASE,
)
_END_OF_CLAUSE = re.compile(r"[.,;:!?\n]|\b(?:but|so|because|since|therefore)\b", re.IGNORECASE)
_DENIAL = re.compile(
    r"\b(?:not|no|nothing|never|neither|nor|cannot|without|unclear|unsure|whether|if|than|instead of|opposed to)\b"
    r"|n['\u2019]t\b|\b(?:far from|rules? out|consider|says)\b",
    re.IGNORECASE,
)
_DENIAL_AFTER = re.compile(
    r"[)\]]? (?:is|would be|seems) ?(?:not\b|n['\u2019]t|wrong|incorrect|unlikely)|[?:] no[.,]| says\b", re.IGNORECASE
)
_DENIAL_REACH = 80
"""How many characters before an option a denial may stand."""
_BETWEEN_MENTIONS = re.compile(r"(?:\W|\b(?:or|and|option|choice)\b)*", re.IGNORECASE)
_PARTICIPLE = re.compile(r" \w+ing\b")
_LIST_ITEM = re.compile(r"^\W{0,4}(?:option )?([AB])[.):]", re.MULTILINE | re.IGNORECASE)

_LETTER = (
    r"B|(?<=option )A|(?<=choice )A"
    # "A" is the article before most words. So is a small one after most, even where the reply was cut short.
    r"|(?:(?-i:A)|(?<!\w )a|(?<=or )a|(?<=and )a|(?<=but )a)"
    r"(?! (?!(?:is|or|and|because|since|as|seems|would|{options})\b)\w)"
)
_COMMON_WORDS = frozenset({"in", "out", "on", "off", "up", "down", "left", "right", "away"})
"""Options that stand in any sentence. They count only where a clause ends with them."""
_PADDING = re.compile(r"^(to the|only) |( from)? something$")
"""What a reply may leave out of "to the left" or "away from something"."""
_BEFORE_A_PAUSE = r"(?! (?!(?:or|and|because|since|rather|instead|not|is|from)\b)\w)"
_BEFORE_A_MANNER = r"(?= (?:pace|speed|rate|manner|fashion|movements?)\b)"


class _Mention(NamedTuple):
    """A place where a reply names an option, by its letter or its words."""

    option: int
    start: int
    end: int


def read_reply(reply: str, options: Sequence[str]) -> int | None:
    """Return 0 if a reply chooses option A, 1 if it chooses B, and None if it chooses neither or both.

    The last stated verdict ("the answer is B") decides. Without one, the option that the reply opens with does, and
    failing that the only option that it names and does not deny.

    Args:
        reply: What the model said.
        options: The words of the two options.
    """
    if reply in LETTERS:
        return LETTERS.index(reply)
    text = _plain_text(reply)
    pattern = _mention_pattern(*options)
    for verdict in reversed(_VERDICT.split(text)[1:]):
        first_clause = _END_OF_CLAUSE.split(verdict.strip())[0]
        mentions = _opening(verdict, pattern) or _mentions(first_clause, pattern)
        if mentions:
            return _only_option(mentions)
    # A reply that goes through the options one by one opens with the first, whichever it chooses.
    is_list = len({letter.upper() for letter in _LIST_ITEM.findall(text)}) > 1
    opening = [] if is_list else _opening(text, pattern)
    after_refusal = _REFUSAL.split(text)[-1]
    return _only_option(opening or _mentions(after_refusal, pattern))


def _plain_text(reply: str) -> str:
    """The reply without its prompt, its thinking and its markup."""
    text = _BEFORE_THE_REPLY.split(unicodedata.normalize("NFKC", reply))[-1]
    text = _AFTER_THE_REPLY.split(text)[0]
    text = _ANSWER_TAG.sub(" answer: ", text)
    text = _ABOUT_THE_CLIP.sub(" ", _MARKUP.sub(" ", text))
    text = _CANNOT.sub("cannot", text)
    lines = [" ".join(line.split()) for line in text.splitlines()]
    return "\n".join(filter(None, lines))


@lru_cache(maxsize=1024)
def _mention_pattern(first: str, second: str) -> re.Pattern[str]:
    """A pattern with a group for each option's words, named after its letter, and one for a letter alone."""
    groups = [f"(?P<A>{_spellings(first)})", f"(?P<B>{_spellings(second)})"]
    if len(second) > len(first):  # "straight down" before "straight"
        groups.reverse()
    letter = _LETTER.format(options=f"{_spellings(first)}|{_spellings(second)}")
    return re.compile(rf"(?<![\w-])(?:{'|'.join(groups)}|(?P<letter>{letter}))(?![\w-])", re.IGNORECASE)


def _spellings(option: str) -> str:
    """A pattern for the ways in which an option is written: "counter clockwise", "backward" or "It is slow."."""
    option = option.lower()
    short = _PADDING.sub("", option)
    if short != option:
        return rf"{re.escape(option)}(?! of\b)|{_spellings(short)}"  # "to the left of" is a place
    if option in _COMMON_WORDS:
        return f"{option}(?:wards?|{_BEFORE_A_PAUSE})"
    words = map(re.escape, re.split(r"[\s_-]+", option))
    pattern = re.sub(r"(ward|door)s?\b", r"\1s?", "[ -]?".join(words))
    pattern = re.sub(r"^(counter|anti)(?=\w)", "(?:counter|anti)[ -]?", pattern)
    if pattern.endswith("ly"):
        return f"{pattern.removesuffix('ly')}(?:ly|{_BEFORE_A_PAUSE}|{_BEFORE_A_MANNER})"
    return pattern


def _all_mentions(text: str, pattern: re.Pattern[str]) -> Iterator[_Mention]:
    for match in pattern.finditer(text):
        letter = match["letter"] or str(match.lastgroup)
        yield _Mention(LETTERS.index(letter.upper()), *match.span())


def _mentions(text: str, pattern: re.Pattern[str]) -> list[_Mention]:
    """The mentions that the text does not deny."""
    return [mention for mention in _all_mentions(text, pattern) if not _is_denied(mention, text)]


def _opening(text: str, pattern: re.Pattern[str]) -> list[_Mention]:
    """The mentions that the first line begins with, as in "B. slowly" or "A or B"."""
    line = text.strip().partition("\n")[0]
    opening: list[_Mention] = []
    position = 0
    for mention in _all_mentions(line, pattern):
        if not _BETWEEN_MENTIONS.fullmatch(line, position, mention.start):
            break
        if not opening and _PARTICIPLE.match(line, mention.end):  # "Quickly scanning the frames, I see"
            break
        if _is_denied(mention, line):
            return [earlier for earlier in opening if earlier.option != mention.option]
        opening.append(mention)
        position = mention.end
    return opening


def _is_denied(mention: _Mention, text: str) -> bool:
    before = text[max(mention.start - _DENIAL_REACH, 0) : mention.start]
    clause = _END_OF_CLAUSE.split(before)[-1]
    return bool(_DENIAL.search(clause) or _DENIAL_AFTER.match(text, mention.end))


def _only_option(mentions: list[_Mention]) -> int | None:
    options = {mention.option for mention in mentions}
    return options.pop() if len(options) == 1 else None
