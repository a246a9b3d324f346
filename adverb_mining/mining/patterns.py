"""The small language of clusters/rules/phrases.toml, whose header describes it."""

from typing import NamedTuple

from adverb_mining.errors import InputError
from adverb_mining.vocabulary.inflection import form_table
from adverb_mining.vocabulary.recipe import Recipe

EDGE_MARK = "EDGE"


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
        judged: The slot of the word that a match rejects.
        context: The other slots, by their offset from that word.
    """

    judged: Slot
    context: dict[int, Slot]


_ANY_WORD = Slot(frozenset(), edge=True, negated=True)


def parse_pattern(text: str, rule: str, recipe: Recipe) -> list[Pattern]:
    """Return a pattern for each way of taking or leaving the optional slots.

    Args:
        text: The pattern as it is written, such as "upside -? [down]".
        rule: The name of its rule, for messages.
        recipe: The recipe whose lists and vocabulary it refers to.
    """
    place = f"phrases.toml, {rule}, {text!r}"
    parts = text.split()
    bracketed = [number for number, part in enumerate(parts) if _is_bracketed(part)]
    if len(bracketed) != 1:
        raise InputError(f"{place}: put square brackets around exactly one word.")
    judged = bracketed[0]
    slots = [_parse_slot(part, recipe, place) for part in parts]
    patterns = []
    for taken in _variants(parts):
        centre = taken.index(judged)
        context = {}
        for position, number in enumerate(taken):
            if number != judged:
                context[position - centre] = slots[number]
        patterns.append(Pattern(slots[judged], context))
    return patterns


def _is_bracketed(part: str) -> bool:
    return part.startswith("[") and part.endswith("]")


def _variants(parts: list[str]) -> list[list[int]]:
    """Return the numbers of the parts that are taken, for each way of taking or leaving the optional ones."""
    variants: list[list[int]] = [[]]
    for number, part in enumerate(parts):
        with_part = [[*taken, number] for taken in variants]
        if part.endswith("?"):
            variants += with_part
        else:
            variants = with_part
    return variants


def _parse_slot(part: str, recipe: Recipe, place: str) -> Slot:
    part = part.strip("[]").removesuffix("?")
    if part == "*":
        return _ANY_WORD
    choices = part.removeprefix("!").split("|")
    words = []
    for choice in choices:
        if choice != EDGE_MARK:
            words += expand(choice, recipe, place)
    return Slot(frozenset(words), edge=EDGE_MARK in choices, negated=part.startswith("!"))


def expand(choice: str, recipe: Recipe, place: str) -> list[str]:
    """Return the words that a choice stands for.

    Args:
        choice: A plain word, "$list", "@verb" or "%cluster".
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
