"""Find a row's verb and adverb in its caption. Annotations hold the verb's lemma, and no positions."""

import re
from functools import cache
from itertools import product

from adverb_mining import resources
from adverb_mining.vocabulary.inflection import form_table
from adverb_mining.vocabulary.word_lists import WordLists, read_word_lists

Span = tuple[int, int]
_MAX_MATCHES = 50


def marked(caption: str, verb: str, adverb: str) -> list[tuple[str, str | None]]:
    """Cut a caption into pieces at its verb and its adverb. Each piece has a role: "action", "adverb" or None."""
    roles = _choose_spans(_verb_spans(caption, verb.lower()), _adverb_spans(caption, adverb))
    pieces: list[tuple[str, str | None]] = []
    position = 0
    for (start, end), role in sorted(roles.items()):
        pieces.append((caption[position:start], None))
        pieces.append((caption[start:end], role))
        position = end
    pieces.append((caption[position:], None))
    return [(text, role) for text, role in pieces if text]


def _choose_spans(verbs: list[Span], adverbs: list[Span]) -> dict[Span, str]:
    """The spans to mark, with their roles. Of repeated words, they are the two that stand closest."""
    separate_pairs = [pair for pair in product(verbs, adverbs) if _gap(pair) >= 0]
    if separate_pairs:
        verb, adverb = min(separate_pairs, key=_gap)
        return {verb: "action", adverb: "adverb"}
    if adverbs:
        return {adverbs[0]: "adverb"}
    if verbs:
        return {verbs[0]: "action"}
    return {}


def _gap(pair: tuple[Span, Span]) -> int:
    """The number of characters between two spans. It is negative if they overlap."""
    earlier, later = sorted(pair)
    return later[0] - earlier[1]


def _verb_spans(caption: str, verb: str) -> list[Span]:
    head = re.split(r"[\s_]", verb)[0] or verb  # "picks it up" for "pick up"
    forms = form_table([head], _irregular_forms())
    spans = _word_spans(caption, "|".join(map(re.escape, forms)))
    if spans:
        return spans
    # The published rows have faulty lemmas, such as "rid" for "riding".
    stem = head.removesuffix("e") or head
    return _word_spans(caption, re.escape(stem) + r"\w{0,4}")


def _adverb_spans(caption: str, adverb: str) -> list[Span]:
    spans = _word_spans(caption, re.escape(adverb))
    if spans:
        return spans
    return _word_spans(caption, re.escape(adverb) + "(?:er|est)")


def _word_spans(caption: str, pattern: str) -> list[Span]:
    """Where the pattern matches whole words, in any case."""
    matches = re.finditer(rf"(?<!\w)(?:{pattern})(?!\w)", caption, re.IGNORECASE)
    return [match.span() for match in matches][:_MAX_MATCHES]


@cache
def _irregular_forms() -> WordLists:
    return read_word_lists(resources.CLUSTERS / "forms.toml")
