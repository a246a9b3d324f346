"""A clause for an action that the wording does not list."""

import re
from collections.abc import Container, Mapping

from adverb_mining.vocabulary.inflection import regular_forms

_PARTICLES = frozenset(["up", "down", "in", "out", "on", "off", "away", "back", "over", "apart", "together", "around"])
_WORD = re.compile(r"[a-zà-ÿ]{2,}")
_PARTICIPLE = re.compile(r"[a-z]*[aeiouy][a-z]*ing")  # not "sing" or "bring"
_THIRD_PERSON = re.compile(r"[a-z]*[^siu]s")  # not "press" or "focus"
_IRREGULAR = {"be": "is", "have": "has"}


def phrasal_clause(name: str, clauses: Mapping[str, str]) -> str | None:
    """Return "someone picks something up" for the `name` "pick up", if the `clauses` give its verb an object."""
    verb, _, particle = name.partition(" ")
    clause = clauses.get(verb, "")
    if particle in _PARTICLES and clause.endswith(f" {regular_forms(verb)[0]} something"):
        return f"{clause} {particle}"
    return None


def inflected(name: str, verbs: Container[str]) -> str:
    """Return an action's `name` as it follows "someone". The listed `verbs` tell which of its words is the verb."""
    words = name.split() or [name]
    place = 0
    ends_in_verb = words[-1] in verbs or _PARTICIPLE.fullmatch(words[-1])
    if ends_in_verb and words[0] not in verbs and not _PARTICIPLE.fullmatch(words[0]):
        place = -1  # "ice skate", "horse riding"
    verb = words[place]
    if not _WORD.fullmatch(verb):
        return f'does "{name}"'
    if _PARTICIPLE.fullmatch(verb):
        return f"is {name}"
    if not _THIRD_PERSON.fullmatch(verb):
        words[place] = _IRREGULAR.get(verb) or regular_forms(verb)[0]
    return " ".join(words)
