"""Questions about a parse that the attachment and the rules share."""

from typing import NamedTuple

from adverb_mining.mining.parse import Token
from adverb_mining.mining.patterns import expand
from adverb_mining.vocabulary.recipe import Recipe

MAX_LINKS = 12
"""How many links of a parse are followed, so that a caption of endless clauses costs no more than its length."""


class Candidate(NamedTuple):
    """An adverb of a parsed caption, and the verb that it belongs to."""

    verb: Token
    adverb: Token


class RuleLists(dict[str, frozenset[str]]):
    """The lists of clusters/rules/lists.toml as sets of words, with the other tables that the rules read.

    Attributes:
        forms: The verb of each inflected form.
        actions: The cluster of each verb.
        adverbs: The cluster of each adverb.
        directions: For each particle, the verbs after which it is a literal direction.
    """

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        for name in recipe.lists:
            self[name] = frozenset(expand(f"${name}", recipe, "lists.toml"))
        self.forms = recipe.vocabulary.forms
        self.actions = recipe.vocabulary.actions
        self.adverbs = recipe.vocabulary.adverbs
        self.directions = {particle: frozenset(verbs) for particle, verbs in recipe.directions.items()}


def is_verb(token: Token) -> bool:
    """Whether the `token` is tagged as a verb."""
    return token.tag_.startswith("VB") or token.pos_ == "VERB"


def is_noun(token: Token) -> bool:
    """Whether the `token` is tagged as a noun or a pronoun."""
    return token.tag_.startswith(("NN", "PRP")) or token.pos_ in ("NOUN", "PROPN", "PRON")


def children(token: Token, *relations: str) -> list[Token]:
    """Return the children of the `token` that have one of these dependency `relations`."""
    return [child for child in token.children if child.dep_ in relations]


def child_words(token: Token, *relations: str) -> set[str]:
    """Return the lower-case words of the children of the `token` that have one of these `relations`."""
    return {child.lower_ for child in token.children if child.dep_ in relations}


def has_child(token: Token, *relations: str) -> bool:
    """Whether the `token` has a child with one of these dependency `relations`."""
    return any(child.dep_ in relations for child in token.children)


def word_at(token: Token, offset: int) -> str:
    """Return the lower-case word at that `offset` from the `token`, or "" beyond the caption."""
    position = token.i + offset
    if 0 <= position < len(token.doc):
        return token.doc[position].lower_
    return ""
