"""Turn the teacher's parses into what the student learns from."""

import random
from collections.abc import Iterable, Iterator, Sequence

from spacy.tokens import Doc, Token

_SHARE_UNPUNCTUATED = 0.3
_SHARE_IMPERATIVE = 0.5


def lessons(parses: Iterable[Doc], seed: int = 0) -> Iterator[Doc]:
    """Yield lower-case parses, some without punctuation, and instructions cut out of them.

    The teacher is at its best on punctuated sentences. Changing the text after it has been parsed gives the
    student right answers for the run-on captions and recipe steps that the teacher itself finds hard.
    """
    chance = random.Random(seed)
    for doc in parses:
        bare = chance.random() < _SHARE_UNPUNCTUATED
        yield _rebuild([token for token in doc if not (bare and _is_loose_punctuation(token))])
        for verb in doc:
            if _is_infinitive_with_object(verb) and chance.random() < _SHARE_IMPERATIVE:
                yield _rebuild([token for token in verb.subtree if token.tag_ != "TO" or token.head != verb])


def _is_loose_punctuation(token: Token) -> bool:
    return token.dep_ == "punct" and token.text != "-" and token.n_lefts + token.n_rights == 0


def _is_infinitive_with_object(verb: Token) -> bool:
    relations = {child.dep_ for child in verb.children}
    bare = not relations & {"nsubj", "mark", "cc"} and all(left.tag_ in ("TO", "RB") for left in verb.lefts)
    return verb.tag_ == "VB" and verb.dep_ in ("xcomp", "advcl") and "dobj" in relations and bare


def _rebuild(tokens: Sequence[Token]) -> Doc:
    """Return the tokens as a lower-case document. One whose head is left out becomes a root."""
    place = {token.i: number for number, token in enumerate(tokens)}
    return Doc(
        tokens[0].vocab,
        words=[token.lower_ for token in tokens],
        spaces=[bool(token.whitespace_) or token.i + 1 not in place for token in tokens],
        tags=[token.tag_ for token in tokens],
        heads=[place.get(token.head.i, place[token.i]) for token in tokens],
        deps=[token.dep_ if token.head.i in place else "ROOT" for token in tokens],
    )
