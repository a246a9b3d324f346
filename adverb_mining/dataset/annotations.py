"""One corpus's annotations, with what is needed to split them."""

import hashlib
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.provenance import Provenance, Summary

KEY = ["corpus", "clip_id", "clustered_action", "clustered_adverb"]


@dataclass
class Annotations:
    corpus: str
    rows: pa.Table
    antonyms: dict[str, str]
    provenance: Provenance = field(default_factory=Provenance)

    def summary(self) -> Summary:
        """The corpus's line of the paper's Table 1."""
        distinct = {
            "clips": self.rows["clip_id"],
            "adverbs": self.rows["clustered_adverb"],
            "actions": self.rows["clustered_action"],
            "pairs": joined(self.rows, "clustered_action", "clustered_adverb"),
        }
        counts = {name: len(pc.unique(cells)) for name, cells in distinct.items()}
        return Summary(rows=self.rows.num_rows, **counts)


def joined(rows: pa.Table, *columns: str, by: str = "\t") -> pa.ChunkedArray:
    """One key from several columns."""
    return pc.binary_join_element_wise(*(rows[name].cast(pa.string()) for name in columns), by)


def opposites(rows: pa.Table, antonyms: dict[str, str]) -> pa.Table:
    """The rows with each adverb cluster replaced by its antonym."""
    adverbs, others = (pa.array(side, pa.string()) for side in (antonyms.keys(), antonyms.values()))
    opposed = others.take(pc.index_in(rows["clustered_adverb"], adverbs))
    return rows.drop_columns("clustered_adverb").append_column("clustered_adverb", opposed)


def videos(rows: pa.Table) -> pa.ChunkedArray:
    """The source video of each row. A clip that names none is a video of its own."""
    return pc.coalesce(rows["youtube_id"], rows["clip_id"])


def row_ids(rows: pa.Table) -> pa.Array:
    """Ids that depend only on what a row says, so they survive a rebuild. A repeated row gets a new one."""
    ids: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for key in joined(rows, *KEY).to_pylist():
        if (row_id := hashlib.sha256(key.encode()).hexdigest()[:16]) in ids:
            repeats[row_id] = repeats.get(row_id, 1) + 1
            row_id = f"{row_id}-{repeats[row_id]}"
        ids[row_id] = None
    return pa.array(ids.keys(), pa.string())
