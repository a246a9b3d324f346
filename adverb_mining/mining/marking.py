"""Find a row's verb and adverb in its caption. Annotations hold the verb's lemma, and no positions."""

import re
from functools import cache
from itertools import pairwise

from adverb_mining import resources
from adverb_mining.vocabulary.inflection import form_table
from adverb_mining.vocabulary.word_lists import WordLists, read_word_lists

Span = tuple[int, int]


def marked(caption: str, verb: str, adverb: str) -> list[tuple[str, str | None]]:
    """Cut a caption into pieces at its verb and its adverb. Each piece has a role: "action", "adverb" or None."""
    pieces: list[tuple[str, str | None]] = []
    position = 0
    for (start, end), role in sorted(pair_spans(caption, verb, adverb).items()):
        pieces.append((caption[position:start], None))
        pieces.append((caption[start:end], role))
        position = end
    pieces.append((caption[position:], None))
    return [(text, role) for text, role in pieces if text]


def pair_spans(caption: str, verb: str, adverb: str) -> dict[Span, str]:
    """Where the `verb` and the `adverb` are in a `caption`, with their roles. Of repeats, the closest two count."""
    verbs = _verb_spans(caption, verb.lower())
    adverbs = _adverb_spans(caption, adverb)
    roles = dict.fromkeys(verbs, "action") | dict.fromkeys(adverbs, "adverb")
    gaps = {}
    for earlier, later in pairwise(sorted(roles)):
        gap = later[0] - earlier[1]
        if roles[earlier] != roles[later] and gap >= 0:
            gaps[earlier, later] = gap
    if gaps:
        return {span: roles[span] for span in min(gaps, key=gaps.__getitem__)}
    if adverbs:
        return {adverbs[0]: "adverb"}
    if verbs:
        return {verbs[0]: "action"}
    return {}


def _verb_spans(caption: str, verb: str) -> list[Span]:
    head = re.split(r"[\s_]", verb)[0] or verb  # "picks it up" for "pick up"
    forms = form_table([head], irregular_forms())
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
    return [match.span() for match in matches]


@cache
def irregular_forms() -> WordLists:
    """The bundled forms of verbs that no rule gives."""
    return read_word_lists(resources.CLUSTERS / "forms.toml")
