"""Read and check the verb, adverb and antonym tables."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from adverb_mining import resources
from adverb_mining.errors import InputError
from adverb_mining.vocabulary.antonyms import checked_antonyms
from adverb_mining.vocabulary.inflection import form_table

HYPHENS = "-\u2010\u2011\u2013"
_HYPHEN = re.compile(f"[{HYPHENS}]")
_MAX_ENTRY_WORDS = 6

WordLists = dict[str, list[str]]
Changes = dict[Literal["add", "remove", "new"], Any]
"""The words that a recipe adds to each cluster and removes from it, and its new clusters, not yet checked."""


class Amendment(NamedTuple):
    """What one recipe's file changes in the tables.

    Attributes:
        path: The file, for messages.
        verbs: Its changes to the verb clusters.
        adverbs: Its changes to the adverb clusters.
        antonyms: The pairs that its new adverb clusters form.
    """

    path: Path
    verbs: Changes
    adverbs: Changes
    antonyms: dict[str, str]


@dataclass(frozen=True)
class Vocabulary:
    """The verbs and adverbs that are mined, and the clusters that they fall into.

    An entry of several words has one space between each two, whether it was written with spaces or with hyphens.

    Attributes:
        actions: The cluster of each verb.
        adverbs: The cluster of each adverb.
        antonyms: The opposite of each adverb cluster, in both directions.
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
    return checked_word_lists(resources.read_toml(path), path)


def load_vocabulary(folder: Path | None, amendments: Sequence[Amendment]) -> Vocabulary:
    """Read the tables, and apply the changes of a recipe to them.

    Args:
        folder: The user's own tables, if there are any.
        amendments: The changes of the recipe, after those of the recipes that it extends.
    """
    actions = _read_clusters(table_path(folder, "verbs.toml"))
    adverbs = _read_clusters(table_path(folder, "adverbs.toml"))
    new_antonyms: dict[str, str] = {}
    for amendment in amendments:
        actions = _amended(actions, amendment.verbs, f"{amendment.path}, verbs")
        adverbs = _amended(adverbs, amendment.adverbs, f"{amendment.path}, adverbs")
        for verb, cluster in _new_clusters(amendment.verbs, f"{amendment.path}, verbs").items():
            actions.setdefault(verb, cluster)
        new_antonyms |= _add_pairs(adverbs, amendment)
    path = table_path(folder, "antonyms.toml")
    antonyms = checked_antonyms(resources.read_toml(path), set(adverbs.values()) - new_antonyms.keys(), path)
    irregular = read_word_lists(table_path(folder, "forms.toml"))
    return Vocabulary(actions, adverbs, antonyms | new_antonyms, form_table(actions, irregular), irregular)


def checked_lists(table: Any, place: Path | str) -> WordLists:
    """Return a `table` from the TOML file at `place`, if it maps names to lists of strings."""
    if not isinstance(table, dict):
        raise InputError(f'{place}: not a table. Write lines such as name = ["word", "word"].')
    for name, words in table.items():
        if not is_list_of_strings(words):
            raise InputError(f'{place}: {name} is not a list of words. Write {name} = ["word", "word"].')
    return table


def checked_word_lists(table: Any, place: Path | str) -> WordLists:
    """As `checked_lists`, for a `table` at `place` whose entries are single words. They come back in lower case."""
    lists: WordLists = {}
    for name, words in checked_lists(table, place).items():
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
    """Return the cluster of each entry of the table at `path`."""
    cluster_of = _cluster_of_each_entry(resources.read_toml(path), path)
    if not cluster_of:
        raise InputError(f'{path}: no clusters. Write lines such as name = ["word", "word"].')
    return cluster_of


def _cluster_of_each_entry(table: Any, place: Path | str) -> dict[str, str]:
    cluster_of: dict[str, str] = {}
    for cluster, entries in _entry_lists(table, place).items():
        if not re.fullmatch(r"\w[\w -]*", cluster):
            raise InputError(f"{place}: {cluster!r} cannot name a cluster. Use letters, digits and hyphens.")
        if not entries:
            raise InputError(f"{place}: {cluster} has no words. List some, or delete the line.")
        for entry in entries:
            if cluster_of.get(entry, cluster) != cluster:
                raise InputError(f"{place}: {entry!r} is in both {cluster_of[entry]} and {cluster}. Keep one.")
            cluster_of[entry] = cluster
    return cluster_of


def _entry_lists(table: Any, place: Path | str) -> WordLists:
    """Return each cluster's entries as a vocabulary spells them. One with hyphens also stands for its closed form."""
    lists: WordLists = {}
    for cluster, entries in checked_lists(table, place).items():
        lists[cluster] = []
        for entry in entries:
            words = _HYPHEN.sub(" ", entry.lower()).split()
            if not 0 < len(words) <= _MAX_ENTRY_WORDS:
                raise InputError(f"{place}: {cluster} lists {entry!r}. Give each entry 1 to {_MAX_ENTRY_WORDS} words.")
            lists[cluster].append(" ".join(words))
            if len(words) > 1 and len(entry.split()) == 1:
                lists[cluster].append("".join(words))
    return lists


def _amended(cluster_of: dict[str, str], changes: Changes, place: str) -> dict[str, str]:
    """Return the cluster of each word, once a recipe has removed some words and added others."""
    removed = _entry_lists(changes.get("remove", {}), f"{place}.remove")
    added = _entry_lists(changes.get("add", {}), f"{place}.add")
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


def _new_clusters(changes: Changes, place: str) -> dict[str, str]:
    return _cluster_of_each_entry(changes.get("new", {}), f"{place}.new")


def _add_pairs(adverbs: dict[str, str], amendment: Amendment) -> dict[str, str]:
    """Add a recipe's new adverb clusters, but for a pair that the tables have in some form. Return their antonyms."""
    new = _new_clusters(amendment.adverbs, f"{amendment.path}, adverbs")
    own_names = {*adverbs, *adverbs.values()}
    antonyms = {}
    for cluster, opposite in checked_antonyms(amendment.antonyms, set(new.values()), amendment.path).items():
        if own_names.isdisjoint([cluster, opposite]):
            antonyms[cluster] = opposite
    for word, cluster in new.items():
        if cluster in antonyms or cluster in adverbs.values():
            adverbs.setdefault(word, cluster)
    return antonyms
