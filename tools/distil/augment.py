"""Turn the teacher's parses into what the student learns from."""

import random
from collections.abc import Iterable, Iterator, Sequence

from spacy.tokens import Doc, Token

_SHARE_UNPUNCTUATED = 0.3
_SHARE_IMPERATIVE = 0.5


def augment(parses: Iterable[Doc], seed: int = 0) -> Iterator[Doc]:
    """Yield lower-case parses, some without punctuation, and instructions cut out of them.

    The teacher is at its best on punctuated sentences. Changing the text after it has been parsed gives the
    student right answers for the run-on captions and recipe steps that the teacher itself finds hard.

    Args:
        parses: The teacher's parses.
        seed: Decides which of them are changed.
    """
    rng = random.Random(seed)
    for doc in parses:
        tokens = list(doc)
        if rng.random() < _SHARE_UNPUNCTUATED:
            tokens = [token for token in tokens if not _is_loose_punctuation(token)]
        yield _rebuild(tokens)
        for token in doc:
            if _is_infinitive_with_object(token) and rng.random() < _SHARE_IMPERATIVE:
                yield _rebuild(_clause_without_to(token))


def _is_loose_punctuation(token: Token) -> bool:
    return token.dep_ == "punct" and token.text != "-" and token.n_lefts + token.n_rights == 0


def _is_infinitive_with_object(verb: Token) -> bool:
    """Whether a verb heads a clause such as "to slowly cut the bread", which can stand as an instruction."""
    if verb.tag_ != "VB" or verb.dep_ not in ("xcomp", "advcl"):
        return False
    relations = {child.dep_ for child in verb.children}
    if "dobj" not in relations or relations & {"nsubj", "mark", "cc"}:
        return False
    return all(left.tag_ in ("TO", "RB") for left in verb.lefts)


def _clause_without_to(verb: Token) -> list[Token]:
    return [token for token in verb.subtree if token.tag_ != "TO" or token.head != verb]


def _rebuild(tokens: Sequence[Token]) -> Doc:
    """Return the tokens as a lower-case document. One whose head is left out becomes a root."""
    new_position = {token.i: position for position, token in enumerate(tokens)}
    words = []
    spaces = []
    tags = []
    heads = []
    relations = []
    for token in tokens:
        words.append(token.lower_)
        next_is_left_out = token.i + 1 not in new_position
        spaces.append(token.whitespace_ != "" or next_is_left_out)
        tags.append(token.tag_)
        if token.head.i in new_position:
            heads.append(new_position[token.head.i])
            relations.append(token.dep_)
        else:
            heads.append(new_position[token.i])
            relations.append("ROOT")
    return Doc(tokens[0].vocab, words=words, spaces=spaces, tags=tags, heads=heads, deps=relations)
