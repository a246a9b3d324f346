"""A recipe: the vocabulary, and the rules that the miner and the filter apply to it."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from adverb_mining import resources
from adverb_mining.errors import InputError
from adverb_mining.resources import Source
from adverb_mining.vocabulary.word_lists import (
    Vocabulary,
    WordLists,
    load_vocabulary,
    read_word_lists,
    table_path,
)

_SETTINGS = {"repair_parses": bool, "drop_contradictions": bool, "rules": list}
_TABLES = ("verbs.toml", "adverbs.toml", "antonyms.toml", "forms.toml", "recipes", "rules")


@dataclass(frozen=True)
class Recipe:
    name: str
    vocabulary: Vocabulary
    repair_parses: bool
    drop_contradictions: bool
    rules: list[str]
    """The names of the rules in use. The first that objects to a candidate rejects it."""
    lists: WordLists
    directions: WordLists
    """For each particle, the verbs after which it is a literal direction."""
    phrases: dict[str, list[str]]
    """The patterns of each rule that goes by wording alone."""

    @cached_property
    def digest(self) -> str:
        """A hash of all that decides the result."""
        return hashlib.sha256(json.dumps(asdict(self)).encode()).hexdigest()


def load_recipe(name: str = "clean", clusters: Source | None = None) -> Recipe:
    """Read and check a recipe. Tables in the folder `clusters` replace the bundled ones of that name."""
    folder = Path(clusters).expanduser() if clusters else None
    if folder and not any((folder / table).exists() for table in _TABLES):
        raise InputError(f"{folder}: holds none of {', '.join(_TABLES)}. Start from `adverb-mining clusters copy`.")
    known = sorted({path.stem for root in (resources.CLUSTERS, folder) if root for path in root.glob("recipes/*.toml")})
    if name not in known:
        raise InputError(f"No recipe is named {name!r}. Choose from {', '.join(known)}.")
    path = table_path(folder, f"recipes/{name}.toml")
    settings = resources.read_toml(path)
    if unknown := sorted(settings.keys() - {*_SETTINGS, "verbs", "adverbs"}):
        raise InputError(f"{path}: {unknown[0]} is not a setting. Choose from {', '.join(_SETTINGS)}.")
    for setting, kind in _SETTINGS.items():
        if not isinstance(settings.get(setting), kind):
            raise InputError(f"{path}: set {setting} to {'true or false' if kind is bool else 'a list of names'}.")
    return Recipe(
        name,
        load_vocabulary(folder, settings, path),
        settings["repair_parses"],
        settings["drop_contradictions"],
        [str(rule) for rule in settings["rules"]],
        read_word_lists(resources.CLUSTERS / "rules/lists.toml")
        | read_word_lists(table_path(folder, "rules/lists.toml")),
        read_word_lists(table_path(folder, "rules/directions.toml")),
        _phrases(table_path(folder, "rules/phrases.toml")),
    )


def _phrases(path: Path) -> dict[str, list[str]]:
    phrases = resources.read_toml(path)
    for rule, patterns in phrases.items():
        if not isinstance(patterns, list) or not all(isinstance(pattern, str) for pattern in patterns):
            raise InputError(f'{path}: {rule} is not a list of patterns. Write {rule} = ["upside [down]"].')
    return phrases
