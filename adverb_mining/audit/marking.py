"""Find a row's verb and adverb in its caption. Annotations hold the verb's lemma, and no positions."""

import re
from functools import cache
from itertools import product

from adverb_mining import resources
from adverb_mining.vocabulary.inflection import form_table
from adverb_mining.vocabulary.word_lists import WordLists, read_word_lists

Span = tuple[int, int]
_MOST_PLACES = 50


def marked(caption: str, verb: str, adverb: str) -> list[tuple[str, str | None]]:
    """Cut a caption into pieces, each with its role: "action", "adverb" or None."""
    verbs = _verb_places(caption, verb.lower())
    adverbs = _places(caption, re.escape(adverb)) or _places(caption, re.escape(adverb) + "(?:er|est)")
    apart = [(one, other) for one, other in product(verbs, adverbs) if one[1] <= other[0] or other[1] <= one[0]]
    if apart:  # of repeated words, the two that stand closest
        nearest = min(apart, key=lambda pair: max(pair)[0] - min(pair)[1])
        roles = dict(zip(nearest, ("action", "adverb"), strict=True))
    else:
        roles = {adverbs[0]: "adverb"} if adverbs else dict.fromkeys(verbs[:1], "action")
    pieces: list[tuple[str, str | None]] = []
    done = 0
    for (start, end), role in sorted(roles.items()):
        pieces += [(caption[done:start], None), (caption[start:end], role)]
        done = end
    return [piece for piece in (*pieces, (caption[done:], None)) if piece[0]]


def _verb_places(caption: str, verb: str) -> list[Span]:
    head = re.split(r"[\s_]", verb)[0] or verb  # "picks it up" for "pick up"
    forms = "|".join(map(re.escape, form_table([head], _irregular_forms())))
    # The published rows have faulty lemmas, such as "rid" for "riding".
    return _places(caption, forms) or _places(caption, re.escape(head.removesuffix("e") or head) + r"\w{0,4}")


def _places(caption: str, pattern: str) -> list[Span]:
    return [match.span() for match in re.finditer(rf"(?<!\w)(?:{pattern})(?!\w)", caption, re.I)][:_MOST_PLACES]


@cache
def _irregular_forms() -> WordLists:
    return read_word_lists(resources.CLUSTERS / "forms.toml")
