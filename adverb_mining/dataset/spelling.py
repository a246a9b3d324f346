"""Give each label one spelling, so that `Cut` and `cut` are never two actions."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import translated
from adverb_mining.schema import with_columns


def with_one_spelling(tables: Sequence[pa.Table], known_adverbs: Iterable[str]) -> list[pa.Table]:
    """The `tables`, with labels that differ only in case or spacing spelled alike, and as `known_adverbs` are."""
    respelled = list(tables)
    for column, known in (("clustered_action", ()), ("clustered_adverb", known_adverbs)):
        labels: set[str] = set()
        for table in tables:
            labels.update(pc.unique(table[column]).drop_null().to_pylist())
        changes = _changes(labels, set(known))
        if changes:
            respelled = [_respelled(table, column, changes) for table in respelled]
    return respelled


def folded(label: str) -> str:
    """What all spellings of a `label` have in common."""
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", label).casefold()).strip()


def _changes(labels: set[str], known: set[str]) -> dict[str, str]:
    """The new spelling of each label that needs one. A known spelling wins, and then one in lower case."""
    spellings = defaultdict(list)
    for label in sorted(labels | known, key=lambda label: (label not in known, not label.islower(), label)):
        spellings[folded(label)].append(label)
    changes: dict[str, str] = {}
    for best, *others in spellings.values():
        changes |= dict.fromkeys(set(others) - known, best)
    return changes


def _respelled(table: pa.Table, column: str, changes: dict[str, str]) -> pa.Table:
    return with_columns(table, **{column: pc.coalesce(translated(table[column], changes), table[column])})
