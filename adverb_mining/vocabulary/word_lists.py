"""Read and check the verb, adverb and antonym tables."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from adverb_mining import resources
from adverb_mining.errors import InputError
from adverb_mining.vocabulary.inflection import form_table

WordLists = dict[str, list[str]]


@dataclass(frozen=True)
class Vocabulary:
    actions: dict[str, str]
    """The cluster of each verb."""
    adverbs: dict[str, str]
    """The cluster of each adverb."""
    antonyms: dict[str, str]
    """The opposite of each adverb cluster, in both directions."""
    forms: dict[str, str]
    """The verb of each inflected form."""
    irregular: WordLists


def table_path(folder: Path | None, name: str) -> Path:
    """Return the user's own table if their folder has it, and else the bundled one."""
    return folder / name if folder and (folder / name).exists() else resources.CLUSTERS / name


def word_lists(table: Any, place: Path | str) -> WordLists:
    """Check that a table maps names to lists of single words, and return them in lower case."""
    if not isinstance(table, dict):
        raise InputError(f'{place}: not a table. Write lines such as name = ["word", "word"].')
    for name, words in table.items():
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise InputError(f'{place}: {name} is not a list of words. Write {name} = ["word", "word"].')
        if odd := [word for word in words if len(word.split()) != 1]:
            raise InputError(f"{place}: {name} lists {odd[0]!r}. Give each entry exactly one word.")
    return {name: [word.strip().lower() for word in words] for name, words in table.items()}


def read_word_lists(path: Path) -> WordLists:
    return word_lists(resources.read_toml(path), path)


def load_vocabulary(folder: Path | None, changes: Mapping[str, Any], changes_path: Path) -> Vocabulary:
    """Read the tables, and apply a recipe's `remove` and `add` lists to them."""
    actions, adverbs = (
        _changed(_clusters(table_path(folder, f"{kind}.toml")), changes.get(kind, {}), f"{changes_path}, {kind}")
        for kind in ("verbs", "adverbs")
    )
    antonyms = _antonyms(table_path(folder, "antonyms.toml"), set(adverbs.values()))
    irregular = read_word_lists(table_path(folder, "forms.toml"))
    return Vocabulary(actions, adverbs, antonyms, form_table(actions, irregular), irregular)


def _clusters(path: Path) -> dict[str, str]:
    cluster_of: dict[str, str] = {}
    for cluster, words in read_word_lists(path).items():
        if not re.fullmatch(r"\w[\w -]*", cluster):
            raise InputError(f"{path}: {cluster!r} cannot name a cluster. Use letters, digits and hyphens.")
        if not words:
            raise InputError(f"{path}: {cluster} has no words. List some, or delete the line.")
        for word in words:
            if cluster_of.setdefault(word, cluster) != cluster:
                raise InputError(f"{path}: {word!r} is in both {cluster_of[word]} and {cluster}. Keep one.")
    if not cluster_of:
        raise InputError(f'{path}: no clusters. Write lines such as name = ["word", "word"].')
    return cluster_of


def _changed(cluster_of: dict[str, str], changes: Any, place: str) -> dict[str, str]:
    """A change never overrides the table, so a user who files a word elsewhere has the last say."""
    if not isinstance(changes, dict) or changes.keys() - {"add", "remove"}:
        raise InputError(f"{place}: only the tables add and remove belong here.")
    removed, added = (word_lists(changes.get(step, {}), f"{place}.{step}") for step in ("remove", "add"))
    clusters = set(cluster_of.values())
    changed = {word: cluster for word, cluster in cluster_of.items() if word not in removed.get(cluster, ())}
    for cluster, words in added.items():
        changed |= {word: cluster for word in words if cluster in clusters and word not in changed}
    return changed


def _antonyms(path: Path, clusters: set[str]) -> dict[str, str]:
    antonyms: dict[str, str] = {}
    for one, other in resources.read_toml(path).items():
        if not isinstance(other, str) or one == other:
            raise InputError(f'{path}: {one} needs one other cluster. Write {one} = "its opposite".')
        for cluster, opposite in ((one, other), (other, one)):
            if cluster not in clusters:
                raise InputError(f"{path}: {cluster} is not a cluster. Add it to adverbs.toml, or correct it.")
            if antonyms.setdefault(cluster, opposite) != opposite:
                raise InputError(f"{path}: {cluster} is opposed to {antonyms[cluster]} and {opposite}. Keep one.")
    if alone := sorted(clusters - antonyms.keys()):
        raise InputError(f'{path}: {alone[0]} has no antonym. Add the line {alone[0]} = "its opposite".')
    return antonyms
