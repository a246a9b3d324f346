"""A recipe: the vocabulary, and the rules that the miner and the filter apply to it."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel, Field

from adverb_mining import defaults, resources
from adverb_mining.errors import InputError
from adverb_mining.resources import Source
from adverb_mining.vocabulary.word_lists import (
    Changes,
    Vocabulary,
    WordLists,
    is_list_of_strings,
    load_vocabulary,
    read_word_lists,
    table_path,
)

_TABLES = ("verbs.toml", "adverbs.toml", "antonyms.toml", "kinds.toml", "forms.toml", "recipes", "rules")


class _RecipeFile(BaseModel, defer_build=True):
    """The settings of a file in clusters/recipes/."""

    repair_parses: bool = Field(description="true or false")
    drop_contradictions: bool = Field(description="true or false")
    rules: list[str] = Field(description="a list of names")
    verbs: Changes = Field({}, description="only the tables add and remove")
    adverbs: Changes = Field({}, description="only the tables add and remove")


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
    known = _recipe_names(folder)
    if name not in known:
        raise InputError(f"No recipe is named {name!r}. Choose from {', '.join(known)}.")
    path = table_path(folder, f"recipes/{name}.toml")
    settings = resources.read_settings(path, _RecipeFile)
    return Recipe(
        name=name,
        vocabulary=load_vocabulary(folder, settings.verbs, settings.adverbs, path),
        repair_parses=settings.repair_parses,
        drop_contradictions=settings.drop_contradictions,
        rules=settings.rules,
        lists=_read_rule_lists(folder),
        directions=read_word_lists(table_path(folder, "rules/directions.toml")),
        phrases=_read_phrases(table_path(folder, "rules/phrases.toml")),
    )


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


def _read_phrases(path: Path) -> dict[str, list[str]]:
    phrases = resources.read_toml(path)
    for rule, patterns in phrases.items():
        if not is_list_of_strings(patterns):
            raise InputError(f'{path}: {rule} is not a list of patterns. Write {rule} = ["upside [down]"].')
    return phrases
