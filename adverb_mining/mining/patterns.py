"""The small language of clusters/rules/phrases.toml, whose header describes it."""

import fnmatch
import math
from typing import NamedTuple

from adverb_mining.errors import InputError
from adverb_mining.mining.words import split_words
from adverb_mining.vocabulary.inflection import form_table
from adverb_mining.vocabulary.recipe import Recipe
from adverb_mining.vocabulary.word_lists import HYPHENS

EDGE_MARK = "EDGE"
_MAX_OPTIONAL = 12
"""Each optional slot doubles the work."""


class Slot(NamedTuple):
    """One place in a pattern.

    Attributes:
        words: The words that may stand there.
        edge: Whether the start or end of the caption is among the choices.
        negated: Whether the slot takes everything but those choices.
    """

    words: frozenset[str]
    edge: bool
    negated: bool


class Pattern(NamedTuple):
    """A run of slots, none of them optional.

    Attributes:
        anchor: The bracketed slot that is looked for first. In a rule, it is the word that a match rejects.
        context: The other slots, by their offset from it.
        span: The offsets of the bracketed slots.
    """

    anchor: Slot
    context: dict[int, Slot]
    span: range


_ANY_WORD = Slot(frozenset(), edge=True, negated=True)
_HYPHEN = Slot(frozenset(HYPHENS), edge=False, negated=False)


def parse_pattern(text: str, place: str, recipe: Recipe) -> list[Pattern]:
    """Return a pattern for each way of taking or leaving the optional slots.

    Args:
        text: The pattern as it is written, such as "upside -? [down]".
        place: Where it is written, for messages.
        recipe: The recipe whose lists and vocabulary it refers to.
    """
    place = f"{place}, {text!r}"
    parts = text.split()
    opening = [number for number, part in enumerate(parts) if part.startswith("[") and part != "["]
    closing = [number for number, part in enumerate(parts) if part.endswith("]") and part != "]"]
    if len(opening) != 1 or len(closing) != 1 or closing < opening:
        raise InputError(f"{place}: put one pair of square brackets around the words that it is about.")
    bracketed = range(opening[0], closing[0] + 1)
    parts = [part.strip("[]") for part in parts]
    optional = {number for number, part in enumerate(parts) if part.endswith("?")}
    if len(bracketed) == 1:
        optional -= set(bracketed)
    if optional.issuperset(bracketed) or len(optional) > _MAX_OPTIONAL:
        raise InputError(f"{place}: too many words are optional. Take a question mark away.")
    return _patterns([_parse_slot(part, recipe, place) for part in parts], optional, bracketed)


def entry_patterns(entry: str) -> list[Pattern]:
    """Return the patterns of an `entry` of several words, with and without hyphens between them."""
    slots = []
    for word in split_words(entry):
        slots.append(Slot(frozenset([word]), edge=False, negated=False))
        slots.append(_HYPHEN)
    slots.pop()
    return _patterns(slots, set(range(1, len(slots), 2)), range(len(slots)))


def _patterns(slots: list[Slot], optional: set[int], bracketed: range) -> list[Pattern]:
    required = [number for number in bracketed if number not in optional]
    anchor = max(required, key=lambda number: _rarity(slots[number]))
    patterns = []
    for taken in _variants(len(slots), optional):
        offsets = {number: position - taken.index(anchor) for position, number in enumerate(taken)}
        context = {offsets[number]: slots[number] for number in taken if number != anchor}
        inside = [offsets[number] for number in taken if number in bracketed]
        patterns.append(Pattern(slots[anchor], context, range(inside[0], inside[-1] + 1)))
    return patterns


def _rarity(slot: Slot) -> float:
    """A guess at how seldom a slot fits. Long words are rare, and a slot of many words is not."""
    if slot.negated:
        return 0
    if not slot.words:
        return math.inf
    return 1 / sum(2.0 ** -min(len(word), 12) for word in slot.words)


def _variants(slots: int, optional: set[int]) -> list[list[int]]:
    """Return the numbers of the slots that are taken, for each way of taking or leaving the optional ones."""
    variants: list[list[int]] = [[]]
    for number in range(slots):
        with_slot = [[*taken, number] for taken in variants]
        if number in optional:
            variants += with_slot
        else:
            variants = with_slot
    return variants


def _parse_slot(part: str, recipe: Recipe, place: str) -> Slot:
    part = part.removesuffix("?")
    if part == "*":
        return _ANY_WORD
    if part == "-":
        return _HYPHEN
    choices = part.removeprefix("!").split("|")
    words = []
    for choice in choices:
        if choice != EDGE_MARK:
            words += expand(choice, recipe, place)
    return Slot(frozenset(words), edge=EDGE_MARK in choices, negated=part.startswith("!"))


def expand(choice: str, recipe: Recipe, place: str) -> list[str]:
    """Return the words that a choice stands for.

    Args:
        choice: A plain word, "$list", "@verb", "%cluster" or "*ending".
        recipe: The recipe whose lists and vocabulary it refers to.
        place: Where it is written, for messages.
    """
    name = choice[1:]
    if not name:  # a sign on its own is a word
        return [choice.lower()]
    if choice.startswith("@"):
        return list(form_table([name], recipe.vocabulary.irregular))
    if choice.startswith("%"):
        return [word for word, cluster in recipe.vocabulary.adverbs.items() if cluster == name]
    if choice.startswith("$"):
        return _expand_list(name, recipe, place)
    if "*" in choice:
        return fnmatch.filter(recipe.vocabulary.adverbs, choice.lower())
    return [choice.lower()]


def _expand_list(name: str, recipe: Recipe, place: str) -> list[str]:
    if name == "verb":
        return list(recipe.vocabulary.forms)
    if name == "adverb":
        return list(recipe.vocabulary.adverbs)
    if name not in recipe.lists:
        raise InputError(f"{place}: no list is named {name}. Add it to lists.toml.")
    words = []
    for entry in recipe.lists[name]:
        if entry.startswith("$") and entry != "$":
            raise InputError(f"lists.toml, {name}: {entry} puts a list in a list. Write its words out.")
        words += expand(entry, recipe, place)
    return words
