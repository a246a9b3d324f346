"""Make one token of each span of a parse, so that attachment and the rules treat it as any other word."""

from typing import NamedTuple

from adverb_mining.mining.parse import Doc, Token
from adverb_mining.mining.spans import Span
from adverb_mining.mining.syntax import is_verb
from adverb_mining.vocabulary.word_lists import HYPHENS, Vocabulary

_NO_ADVERBIAL = ("ROOT", "amod", "compound", "nmod", "poss", "nsubj", "nsubjpass", "conj")
"""The relations that a span keeps. Under any other, such as prep or dobj, it modifies its head as an adverb does."""


class FoldedParse(NamedTuple):
    """A parse in which each span is one token.

    Attributes:
        doc: The parse. A span's `text` is what the caption says, and its `lower_` what it is read as.
        origins: The position among the caption's words at which each token starts.
    """

    doc: Doc
    origins: list[int]


def fold_parse(doc: Doc, spans: dict[int, Span], vocabulary: Vocabulary) -> FoldedParse:
    """Return a parse with each span as one token, which takes the place of the span's highest word.

    Args:
        doc: The parse of a caption.
        spans: Its spans, by the position of their first word.
        vocabulary: The words that they are read as.
    """
    if not spans:
        return FoldedParse(doc, list(range(len(doc))))
    groups = _groups(doc, spans)
    group_of: list[int] = []
    for number, tokens in enumerate(groups):
        group_of += [number] * len(tokens)
    folded = Doc([], [], [], [], [], [])
    for tokens in groups:
        top = _highest(tokens)
        word = spans[tokens[0].i].word if tokens[0].i in spans else top.lower_
        tag = top.tag_
        universal_tag = top.pos_
        relation = top.dep_
        if tokens[0].i in spans and word in vocabulary.adverbs:
            tag = "RB"
            universal_tag = "ADV"
            relation = relation if relation in _NO_ADVERBIAL else "advmod"
        elif word in vocabulary.forms:
            verb = next(filter(is_verb, [top, *tokens]), top)
            tag = verb.tag_
            universal_tag = verb.pos_
        folded.texts.append(_as_written(tokens))
        folded.words.append(word)
        folded.tags.append(tag)
        folded.universal_tags.append(universal_tag)
        folded.relations.append(relation)
        folded.heads.append(group_of[top.head.i])
    return FoldedParse(folded, [tokens[0].i for tokens in groups])


def _groups(doc: Doc, spans: dict[int, Span]) -> list[list[Token]]:
    """Return the words of each span, and each other word alone, in order."""
    groups = []
    start = 0
    while start < len(doc):
        length = spans[start].length if start in spans else 1
        groups.append(doc[start : start + length])
        start += length
    return groups


def _highest(tokens: list[Token]) -> Token:
    if len(tokens) == 1:
        return tokens[0]
    return min(tokens, key=lambda token: len(list(token.ancestors)))


def _as_written(tokens: list[Token]) -> str:
    text = tokens[0].text
    for token in tokens[1:]:
        is_joined = token.text in HYPHENS or text[-1] in HYPHENS or token.text.startswith("'")
        text += token.text if is_joined else f" {token.text}"
    return text
