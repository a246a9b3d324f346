"""Each verb's forms. A table of them replaces the lemmatizer, which turns "riding" into "rid"."""

import re
from collections.abc import Collection, Mapping, Sequence

_CONSONANT_AND_Y = re.compile(r"[^aeiou]y$")
_SHORT_ENDING = re.compile(r"(?:qu|[^aeiou])[aeiou][^aeiouwxy]$")
_ONE_SYLLABLE = re.compile(r"(?:s?qu|[^aeiou])*[aeiou][^aeiou]")
_ENDINGS_THAT_TAKE_ES = ("s", "x", "z", "o", "ch", "sh")


def regular_forms(verb: str) -> list[str]:
    """Return the forms in -s, -ed and -ing of a `verb`, with every spelling that it might take."""
    if _CONSONANT_AND_Y.search(verb):
        return [f"{verb[:-1]}ies", f"{verb[:-1]}ied", f"{verb}ing"]
    if verb.endswith("e"):
        participle = f"{verb[:-2]}ying" if verb.endswith("ie") else f"{verb[:-1]}ing"
        return [f"{verb}s", f"{verb}d", participle, f"{verb}ing"]
    third_person = f"{verb}es" if verb.endswith(_ENDINGS_THAT_TAKE_ES) else f"{verb}s"
    forms = [third_person]
    for stem in _stems(verb):
        forms += [f"{stem}ed", f"{stem}ing"]
    return forms


def _stems(verb: str) -> list[str]:
    """The spellings of a verb before -ed and -ing."""
    if not _SHORT_ENDING.search(verb):
        return [verb]
    doubled = verb + verb[-1]
    # "hop" must double, or "hoping" would be its form; "pedal" may go either way.
    if _ONE_SYLLABLE.fullmatch(verb):
        return [doubled]
    return [verb, doubled]


def form_table(verbs: Collection[str], irregular: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Return the verb of each form. A form that two verbs share goes to the one listed first.

    Args:
        verbs: The base forms.
        irregular: Further forms of some verbs.
    """
    table = {verb: verb for verb in verbs}
    for verb in verbs:
        for form in _forms(verb, irregular):
            table.setdefault(form, verb)
    return table


def _forms(verb: str, irregular: Mapping[str, Sequence[str]]) -> list[str]:
    """The inflected forms of a verb. Of several words, any one may inflect: "picks up", "stir fries"."""
    words = verb.split()
    forms = []
    for place, word in enumerate(words):
        for form in (*irregular.get(word, ()), *regular_forms(word)):
            forms.append(" ".join([*words[:place], form, *words[place + 1 :]]))
    return forms
