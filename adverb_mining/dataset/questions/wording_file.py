"""Read and check a file of wording. clusters/wording.toml describes the format."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from adverb_mining import resources
from adverb_mining.defaults import KINDS
from adverb_mining.errors import InputError
from adverb_mining.vocabulary.names import spaced
from adverb_mining.vocabulary.word_lists import checked_lists

GENERAL = ""
"""The name of the section that a file begins with, which holds for every adverb."""
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")

_PLACEHOLDERS = {"question": ("action", "gapped"), "sentence": ("action",), "unlisted": ("verb",)}
_TABLES = ("actions", "adverbs")
_SETTINGS = (*_PLACEHOLDERS, *_TABLES)


@dataclass
class Phrases:
    """What a file says of every adverb, of one kind, or of one pair. Names are as `spaced` gives them.

    Attributes:
        templates: Its question, its sentence and its clause for unlisted actions, of those that it has.
        actions: The clause of each action.
        adverbs: The option for each adverb.
        options: The option for an action and an adverb together.
    """

    templates: dict[str, str] = field(default_factory=dict)
    actions: dict[str, str] = field(default_factory=dict)
    adverbs: dict[str, str] = field(default_factory=dict)
    options: dict[tuple[str, str], str] = field(default_factory=dict)


def pair_name(adverb: str, antonym: str) -> str:
    """Return the name of a pair, which is the same from the side of an `adverb` and of its `antonym`."""
    return "/".join(sorted([adverb, antonym]))


def read_wording_file(path: Path) -> dict[str, Phrases]:
    """Return the sections of the file at `path`, by the name of their kind or pair."""
    table = resources.read_toml(path)
    general = {name: value for name, value in table.items() if name in _SETTINGS}
    sections = {GENERAL: _phrases(general, str(path))}
    for name, value in table.items():
        if name in _SETTINGS:
            continue
        if not isinstance(value, dict) or not (name in KINDS or "/" in name):
            raise InputError(
                f"{path}: {name} is no setting or section. Choose from {', '.join([*_SETTINGS, *KINDS])}, or name a "
                'pair, as in ["quickly/slowly"]. A clause goes under [actions], and an option under [adverbs].'
            )
        place = f"{path}, {name}"
        if name in KINDS:
            sections[name] = _phrases(value, place)
            continue
        adverbs = [spaced(adverb) for adverb in _two_sides(name, str(path))]
        if pair_name(*adverbs) in sections:
            raise InputError(f"{place}: the pair has two sections. Keep one.")
        sections[pair_name(*adverbs)] = _pair_phrases(value, adverbs, place)
    return sections


def _phrases(table: dict[str, Any], place: str, settings: Collection[str] = _SETTINGS) -> Phrases:
    phrases = Phrases()
    for name, value in table.items():
        if name not in settings:
            raise InputError(f"{place}: {name} is not a setting. Choose from {', '.join(settings)}.")
        if name in _PLACEHOLDERS:
            phrases.templates[name] = _template(name, value, place)
    phrases.actions = _texts(table.get("actions", {}), ["adverb"], f"{place}, actions")
    phrases.adverbs = _texts(table.get("adverbs", {}), [], f"{place}, adverbs")
    return phrases


def _pair_phrases(table: dict[str, Any], adverbs: list[str], place: str) -> Phrases:
    phrases = _phrases(table, place, [*_SETTINGS, "options"])
    place = f"{place}, options"
    for line, actions in checked_lists(table.get("options", {}), place).items():
        options = _two_sides(_text(line, [], place), place)
        for action in map(spaced, actions):
            for adverb, option in zip(adverbs, options, strict=True):
                if phrases.options.setdefault((action, adverb), option) != option:
                    raise InputError(f"{place}: {action} is on two lines. Keep one.")
    return phrases


def _two_sides(text: str, place: str) -> list[str]:
    sides = [side.strip() for side in text.split("/")]
    if len(sides) != 2 or not all(sides) or sides[0] == sides[1]:
        raise InputError(f'{place}: {text!r} is not two different adverbs. Write them as "quickly/slowly".')
    return sides


def _template(name: str, value: Any, place: str) -> str:
    allowed = _PLACEHOLDERS[name]
    text = _text(value, allowed, f"{place}, {name}")
    if name != "question" and not PLACEHOLDER.search(text):
        raise InputError(f"{place}, {name}: {text!r} is the same for every row. Put {{{allowed[0]}}} in it.")
    return text


def _texts(table: Any, placeholders: Collection[str], place: str) -> dict[str, str]:
    if not isinstance(table, dict):
        raise InputError(f'{place}: not a table. Under its heading, write lines such as name = "its wording".')
    texts = {}
    for name, value in table.items():
        if name in (*_PLACEHOLDERS, "options") and PLACEHOLDER.search(str(value)):
            raise InputError(f"{place}: {name} stands under this heading. Move it above the heading.")
        texts[spaced(name)] = _text(value, placeholders, f"{place}, {name}")
    return texts


def _text(value: Any, placeholders: Collection[str], place: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"{place}: has no text. Write some, in quotes.")
    for name in PLACEHOLDER.findall(value):
        if name not in placeholders:
            fix = " or ".join(f"{{{allowed}}}" for allowed in placeholders)
            raise InputError(f"{place}: {{{name}}} cannot stand here. Use {fix or 'plain text'}.")
    if re.search("[{}]", PLACEHOLDER.sub("", value)):
        raise InputError(f"{place}: {value!r} has a brace without its partner. Add that, or delete the brace.")
    return value.strip()
