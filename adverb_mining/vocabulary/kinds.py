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
    folder = Path(clusters).expanduser() if clusters else None
    path = table_path(folder, KINDS_TABLE)
    listed = _read_kinds(path)
    if path.parent != resources.CLUSTERS:
        listed = _kinds_of_recipes_clusters(folder) | listed
    kinds = {}
    for adverb, antonym in antonyms.items():
        stated = {listed[word] for word in (adverb, antonym) if word in listed}
        if len(stated) == 1:
            kinds[adverb] = stated.pop()
        elif stated and path.parent != resources.CLUSTERS:
            raise InputError(f"{path}: {adverb} and its antonym {antonym} are of two kinds. List both under one.")
    return kinds


def _kinds_of_recipes_clusters(folder: Path | None) -> dict[str, str]:
    """The bundled kinds of the clusters that only a recipe has, since the user's table may be the older."""
    own = resources.read_toml(table_path(folder, "adverbs.toml"))
    bundled = _read_kinds(resources.CLUSTERS / KINDS_TABLE)
    return {cluster: kind for cluster, kind in bundled.items() if cluster not in own}


def _read_kinds(path: Path) -> dict[str, str]:
    kinds: dict[str, str] = {}
    for kind, clusters in resources.read_toml(path).items():
        if kind not in KINDS or not is_list_of_strings(clusters):
            raise InputError(f'{path}: {kind} is no list of a kind. Write {", ".join(KINDS)} = ["cluster", "cluster"].')
        for cluster in clusters:
            if kinds.setdefault(cluster, kind) != kind:
                raise InputError(f"{path}: {cluster} is both {kinds[cluster]} and {kind}. Keep one.")
    return kinds
