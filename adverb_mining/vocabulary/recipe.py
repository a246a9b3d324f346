"""A recipe: the vocabulary, and the rules that the miner and the filter apply to it."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, model_validator

from adverb_mining import defaults, resources
from adverb_mining.errors import InputError
from adverb_mining.resources import Source
from adverb_mining.schema import EVIDENCE
from adverb_mining.vocabulary.word_lists import (
    Amendment,
    Changes,
    Vocabulary,
    WordLists,
    checked_word_lists,
    is_list_of_strings,
    load_vocabulary,
    read_word_lists,
    table_path,
)

_TABLES = ("verbs.toml", "adverbs.toml", "antonyms.toml", "kinds.toml", "forms.toml", "recipes", "rules")


class _RecipeFile(BaseModel, defer_build=True):
    """The settings of a file in clusters/recipes/."""

    extends: str | None = Field(None, description="the name of another recipe")
    repair_parses: bool | None = Field(None, description="true or false")
    drop_contradictions: bool | None = Field(None, description="true or false")
    rules: list[str] = Field([], description="a list of names")
    verbs: Changes = Field({}, description="only the tables add and remove, and new")
    adverbs: Changes = Field({}, description="only the tables add and remove, and new")
    antonyms: dict[str, Any] = Field({}, description="a table of pairs")
    only_with: WordLists = Field({}, description="a table of lists of clusters")
    senses: dict[str, str] = Field({}, description="a table of the action cluster of each sense")
    lists: dict[str, Any] = Field({}, description="a table of lists of words")
    phrases: dict[str, Any] = Field({}, description="a table of lists of patterns")
    evidence: dict[str, dict[str, Any]] = Field({}, description=f"tables named {', '.join(EVIDENCE)}")

    @model_validator(mode="after")
    def _is_complete(self) -> "_RecipeFile":
        for name in ("repair_parses", "drop_contradictions", "rules"):
            if not self.extends and name not in self.model_fields_set:
                raise ValueError(f"set {name} to {_RecipeFile.model_fields[name].description}")
        for kind in self.evidence:
            if kind not in EVIDENCE:
                raise ValueError(f"{kind} is no kind of evidence. Choose from {', '.join(EVIDENCE)}")
        return self


@dataclass(frozen=True)
class Recipe:
    """A recipe's settings, with every table that they refer to.

    Attributes:
        name: The name of the recipe's file, without its suffix.
        vocabulary: The tables of words, with the recipe's changes.
        repair_parses: Whether an adverb is followed to its verb past the parser's usual slips.
        drop_contradictions: Whether a clip's action is dropped where it has both an adverb and its antonym.
        rules: The names of the rules in use. The first that objects to a candidate rejects it.
        lists: The word lists that the rules refer to.
        directions: For each particle, the verbs after which it is a literal direction.
        phrases: The patterns of each rule that goes by wording alone.
        reversals: The patterns of a word after a prefix that reverses it.
        evidence: For each kind of evidence and each adverb, the patterns that say the same in other words.
        only_with: The action clusters that an adverb cluster is kept to, and the adverb clusters that a verb is.
        senses: The action cluster of a verb that has one of these senses.
    """

    # Manifests store the digest, which depends on the names and order of these fields and of Vocabulary's.
    name: str
    vocabulary: Vocabulary
    repair_parses: bool
    drop_contradictions: bool
    rules: list[str]
    lists: WordLists
    directions: WordLists
    phrases: dict[str, list[str]]
    reversals: list[str]
    evidence: dict[str, dict[str, list[str]]]
    only_with: WordLists
    senses: dict[str, str]

    @cached_property
    def digest(self) -> str:
        """The hash of the settings and the tables."""
        return hashlib.sha256(json.dumps(asdict(self)).encode()).hexdigest()


def load_recipe(name: str = defaults.RECIPE, clusters: Source | None = None) -> Recipe:
    """Read and check a recipe.

    Args:
        name: The recipe's name.
        clusters: A folder whose tables replace the bundled ones of the same name.
    """
    folder = Path(clusters).expanduser() if clusters else None
    if folder and not any((folder / table).exists() for table in _TABLES):
        raise InputError(f"{folder}: holds none of {', '.join(_TABLES)}. To start, run 'adverb-mining clusters copy'.")
    files = _read_recipe_files(name, folder)
    settings: dict[str, Any] = {}
    rules: list[str] = []
    lists = _read_rule_lists(folder)
    phrases = _read_patterns(table_path(folder, "rules/phrases.toml"))
    evidence: dict[str, dict[str, list[str]]] = {kind: {} for kind in EVIDENCE}
    only_with: WordLists = {}
    senses: dict[str, str] = {}
    amendments = []
    for path, file in files.items():
        settings |= file.model_dump(include={"repair_parses", "drop_contradictions"}, exclude_none=True)
        rules += file.rules
        only_with |= file.only_with
        senses |= file.senses
        amendments.append(Amendment(path, file.verbs, file.adverbs, file.antonyms))
        _extend(lists, checked_word_lists(file.lists, f"{path}, lists"))
        _extend(phrases, _checked_patterns(file.phrases, path))
        for kind, patterns in file.evidence.items():
            _extend(evidence[kind], _checked_patterns(patterns, path))
    vocabulary = load_vocabulary(folder, amendments)
    return Recipe(
        name=name,
        vocabulary=vocabulary,
        rules=rules,
        lists=lists,
        directions=read_word_lists(table_path(folder, "rules/directions.toml")),
        phrases=phrases,
        reversals=_read_patterns(table_path(folder, "rules/prefixes.toml")).get("reversed", []),
        evidence={kind: _of_known_adverbs(patterns, vocabulary, name) for kind, patterns in evidence.items()},
        only_with=only_with,
        senses=senses,
        **settings,
    )


def bundled_antonyms(clusters: Source | None = None) -> dict[str, str]:
    """Return the opposite of each adverb cluster that any bundled recipe has, with the tables in `clusters`."""
    antonyms: dict[str, str] = {}
    for name in _recipe_names(None):
        antonyms |= load_recipe(name, clusters).vocabulary.antonyms
    return antonyms


def _read_recipe_files(name: str, folder: Path | None) -> dict[Path, _RecipeFile]:
    """Return the file of a recipe, after those of the recipes that it extends."""
    known = _recipe_names(folder)
    files: dict[Path, _RecipeFile] = {}
    wanted: str | None = name
    while wanted is not None:
        if wanted not in known:
            raise InputError(f"No recipe is named {wanted!r}. Choose from {', '.join(known)}.")
        path = table_path(folder, f"recipes/{wanted}.toml")
        if path in files:
            raise InputError(f"{path}: the recipe extends itself. Set extends to another recipe's name.")
        files[path] = resources.read_settings(path, _RecipeFile)
        wanted = files[path].extends or None
    return dict(reversed(files.items()))


def _of_known_adverbs(patterns: dict[str, list[str]], vocabulary: Vocabulary, recipe: str) -> dict[str, list[str]]:
    """Return each adverb's patterns, but for the bundled adverbs that a user has taken out of the tables."""
    lacking = patterns.keys() - vocabulary.adverbs.keys()
    for adverb in sorted(lacking):
        if adverb not in _bundled_adverbs():
            raise InputError(f"Recipe {recipe}: has evidence for {adverb}, which no adverb cluster lists. Add it.")
    return {adverb: texts for adverb, texts in patterns.items() if adverb not in lacking}


@cache
def _bundled_adverbs() -> frozenset[str]:
    return frozenset().union(*(load_recipe(name).vocabulary.adverbs for name in _recipe_names(None)))


def _extend(table: dict[str, list[str]], more: dict[str, list[str]]) -> None:
    for name, entries in more.items():
        table.setdefault(name, []).extend(entries)


def _recipe_names(folder: Path | None) -> list[str]:
    paths = list(resources.CLUSTERS.glob("recipes/*.toml"))
    if folder:
        paths += folder.glob("recipes/*.toml")
    return sorted({path.stem for path in paths})


def _read_rule_lists(folder: Path | None) -> WordLists:
    """Return the user's lists, and the bundled ones that they lack, since the rules ask for those by name."""
    lists = read_word_lists(resources.CLUSTERS / "rules/lists.toml")
    if folder:
        lists |= read_word_lists(table_path(folder, "rules/lists.toml"))
    return lists


def _read_patterns(path: Path) -> dict[str, list[str]]:
    return _checked_patterns(resources.read_toml(path), path)


def _checked_patterns(table: dict[str, Any], path: Path) -> dict[str, list[str]]:
    for name, patterns in table.items():
        if not is_list_of_strings(patterns):
            raise InputError(f'{path}: {name} is not a list of patterns. Write {name} = ["upside [down]"].')
    return table
