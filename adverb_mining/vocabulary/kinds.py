"""The kind of each adverb cluster: manner, direction or place."""

from collections.abc import Mapping
from pathlib import Path

from adverb_mining import resources
from adverb_mining.defaults import KINDS
from adverb_mining.errors import InputError
from adverb_mining.resources import Source
from adverb_mining.vocabulary.word_lists import is_list_of_strings, table_path

KINDS_TABLE = "kinds.toml"


def load_kinds(antonyms: Mapping[str, str], clusters: Source | None = None) -> dict[str, str]:
    """Return the kind of each adverb that has one.

    Args:
        antonyms: The adverbs, each with its antonym. Where the table lists one of the two, both have its kind.
        clusters: A folder whose own table of kinds, if it has one, replaces the bundled table.
    """
    path = table_path(Path(clusters).expanduser() if clusters else None, KINDS_TABLE)
    listed = _read_kinds(path)
    kinds = {}
    for adverb, antonym in antonyms.items():
        stated = {listed[word] for word in (adverb, antonym) if word in listed}
        if len(stated) == 1:
            kinds[adverb] = stated.pop()
        elif stated and path.parent != resources.CLUSTERS:
            raise InputError(f"{path}: {adverb} and its antonym {antonym} are of two kinds. List both under one.")
    return kinds


def _read_kinds(path: Path) -> dict[str, str]:
    kinds: dict[str, str] = {}
    for kind, clusters in resources.read_toml(path).items():
        if kind not in KINDS or not is_list_of_strings(clusters):
            raise InputError(f'{path}: {kind} is no list of a kind. Write {", ".join(KINDS)} = ["cluster", "cluster"].')
        for cluster in clusters:
            if kinds.setdefault(cluster, kind) != kind:
                raise InputError(f"{path}: {cluster} is both {kinds[cluster]} and {kind}. Keep one.")
    return kinds
