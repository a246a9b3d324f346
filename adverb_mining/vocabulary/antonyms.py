"""The opposite of each adverb cluster.

A mapping of antonyms has every adverb as a key, and an unpaired adverb is its own antonym there. A pair and an
unpaired adverb are thus alike to whatever keeps or drops an adverb together with its antonym.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from adverb_mining.errors import InputError

_UNPAIRED = "unpaired"


def only_paired(antonyms: Mapping[str, str]) -> dict[str, str]:
    """Return the `antonyms` without the unpaired adverbs."""
    return {adverb: antonym for adverb, antonym in antonyms.items() if adverb != antonym}


def checked_antonyms(table: Mapping[str, Any], clusters: set[str], path: Path) -> dict[str, str]:
    """Return the opposite of each of the `clusters`. The `table` at `path` may give a pair in either direction."""
    antonyms: dict[str, str] = {}
    for cluster, opposite in _stated_opposites(table, path):
        if cluster not in clusters:
            raise InputError(f"{path}: {cluster} is not a cluster. Add it to adverbs.toml, or correct it.")
        earlier = antonyms.setdefault(cluster, opposite)
        if earlier == opposite:
            continue
        if cluster in (earlier, opposite):
            raise InputError(f"{path}: {cluster} is unpaired, and has an antonym too. Keep one.")
        raise InputError(f"{path}: {cluster} is opposed to {earlier} and {opposite}. Keep one.")
    lacking = sorted(clusters - antonyms.keys())
    if lacking:
        raise InputError(f"{path}: {lacking[0]} has no antonym. {_how_to_state(lacking[0])}")
    return antonyms


def _stated_opposites(table: Mapping[str, Any], path: Path) -> Iterator[tuple[str, str]]:
    for name, value in table.items():
        if name == _UNPAIRED and isinstance(value, list):
            for cluster in map(str, value):
                yield cluster, cluster
        elif isinstance(value, str) and value not in ("", name):
            yield name, value
            yield value, name
        else:
            raise InputError(f"{path}: {name} needs one other cluster. {_how_to_state(name)}")


def _how_to_state(cluster: str) -> str:
    return f'Write {cluster} = "its opposite", or if it has none, list it as {_UNPAIRED} = ["{cluster}"].'
