"""Read and check the verb, adverb and antonym tables."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from adverb_mining import resources
from adverb_mining.errors import InputError
from adverb_mining.vocabulary.antonyms import read_antonym_table
from adverb_mining.vocabulary.inflection import form_table

WordLists = dict[str, list[str]]
Changes = dict[Literal["add", "remove"], Any]
"""The words that a recipe adds to each cluster and removes from it, not yet checked."""


@dataclass(frozen=True)
class Vocabulary:
    """The verbs and adverbs that are mined, and the clusters that they fall into.

    Attributes:
        actions: The cluster of each verb.
        adverbs: The cluster of each adverb.
        antonyms: The opposite of each adverb cluster, in both directions. An unpaired cluster is its own.
        forms: The verb of each inflected form.
        irregular: The irregular and misspelt forms of each verb that has some.
    """

    actions: dict[str, str]
    adverbs: dict[str, str]
    antonyms: dict[str, str]
    forms: dict[str, str]
    irregular: WordLists

    def action_of_each_form(self) -> dict[str, str]:
        """Return the cluster of each inflected form of a verb."""
        return {form: self.actions[verb] for form, verb in self.forms.items()}


def table_path(folder: Path | None, name: str) -> Path:
    """Return the table of this `name` in the user's `folder` if it is there, and else the bundled one."""
    if folder and (folder / name).exists():
        return folder / name
    return resources.CLUSTERS / name


def read_word_lists(path: Path) -> WordLists:
    """Read the TOML file at `path`, which maps names to lists of single words."""
    return _checked_word_lists(resources.read_toml(path), path)


def load_vocabulary(
    folder: Path | None, verb_changes: Changes, adverb_changes: Changes, recipe_path: Path
) -> Vocabulary:
    """Read the tables, and apply a recipe's changes to them.

    Args:
        folder: The user's own tables, if there are any.
        verb_changes: The recipe's "remove" and "add" tables for verbs.
        adverb_changes: The same for adverbs.
        recipe_path: The recipe's file, for messages.
    """
    actions = _read_clusters(table_path(folder, "verbs.toml"))
    actions = _apply_changes(actions, verb_changes, f"{recipe_path}, verbs")
    adverbs = _read_clusters(table_path(folder, "adverbs.toml"))
    adverbs = _apply_changes(adverbs, adverb_changes, f"{recipe_path}, adverbs")
    antonyms = read_antonym_table(table_path(folder, "antonyms.toml"), set(adverbs.values()))
    irregular = read_word_lists(table_path(folder, "forms.toml"))
    return Vocabulary(actions, adverbs, antonyms, form_table(actions, irregular), irregular)


def _checked_word_lists(table: Any, place: Path | str) -> WordLists:
    """Check that a table maps names to lists of single words, and return them in lower case."""
    if not isinstance(table, dict):
        raise InputError(f'{place}: not a table. Write lines such as name = ["word", "word"].')
    lists: WordLists = {}
    for name, words in table.items():
        if not is_list_of_strings(words):
            raise InputError(f'{place}: {name} is not a list of words. Write {name} = ["word", "word"].')
        lists[name] = []
        for word in words:
            if len(word.split()) != 1:
                raise InputError(f"{place}: {name} lists {word!r}. Give each entry exactly one word.")
            lists[name].append(word.strip().lower())
    return lists


def is_list_of_strings(value: Any) -> bool:
    """Whether a `value` from a TOML file is a list of strings."""
    return isinstance(value, list) and all(isinstance(entry, str) for entry in value)


def _read_clusters(path: Path) -> dict[str, str]:
    """Return the cluster of each word of a table."""
    cluster_of: dict[str, str] = {}
    for cluster, words in read_word_lists(path).items():
        if not re.fullmatch(r"\w[\w -]*", cluster):
            raise InputError(f"{path}: {cluster!r} cannot name a cluster. Use letters, digits and hyphens.")
        if not words:
            raise InputError(f"{path}: {cluster} has no words. List some, or delete the line.")
        for word in words:
            if cluster_of.get(word, cluster) != cluster:
                raise InputError(f"{path}: {word!r} is in both {cluster_of[word]} and {cluster}. Keep one.")
            cluster_of[word] = cluster
    if not cluster_of:
        raise InputError(f'{path}: no clusters. Write lines such as name = ["word", "word"].')
    return cluster_of


def _apply_changes(cluster_of: dict[str, str], changes: Changes, place: str) -> dict[str, str]:
    """Return the cluster of each word, once a recipe has removed some words and added others."""
    removed = _checked_word_lists(changes.get("remove", {}), f"{place}.remove")
    added = _checked_word_lists(changes.get("add", {}), f"{place}.add")
    changed = {}
    for word, cluster in cluster_of.items():
        if word not in removed.get(cluster, ()):
            changed[word] = cluster
    clusters = set(cluster_of.values())
    for cluster, words in added.items():
        if cluster in clusters:
            for word in words:
                # A recipe never overrides the table, so a user who files a word elsewhere has the last say.
                changed.setdefault(word, cluster)
    return changed
