"""The result of a comparison, and the table of its differences."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from adverb_mining.dataset.comparison.pairing import CorpusPair
from adverb_mining.dataset.comparison.reasons import REASONS
from adverb_mining.io.output_file import ResultKind
from adverb_mining.io.reprs import Records, Result, data_frame, named
from adverb_mining.schema import ANNOTATIONS, FORMAT_VERSION, TABLE_KEY

if TYPE_CHECKING:
    import pandas as pd


DIFFERENCES = pa.schema(
    [("only_in", pa.string()), *REASONS, *ANNOTATIONS],
    metadata=ANNOTATIONS.metadata | {TABLE_KEY: b"differences"},
)
DIFFERENCES_FILE = ResultKind([".csv", ".parquet"], DIFFERENCES.names)
_EXAMPLE_COLUMNS = ["clip_id", "clustered_action", "clustered_adverb", "caption", "detail"]


@dataclass(frozen=True)
class ComparedCorpus(Result):
    """How one corpus differs between the sets A and B. An annotation that a set repeats counts once.

    Attributes:
        corpus_a: The corpus's name in A.
        corpus_b: Its name in B.
        rows_a: The number of its rows in A, with repeats.
        rows_b: The number of its rows in B, with repeats.
        shared: The number of annotations that both sets have.
        only_a: The number that only A has.
        only_b: The number that only B has.
        by_adverb: Those three counts for each adverb, the commonest adverb first.
        reasons: For each side, reason and rule: "only_in", "reason", "rule", the number of "rows" and an "example".
    """

    corpus_a: str
    corpus_b: str
    rows_a: int
    rows_b: int
    shared: int
    only_a: int
    only_b: int
    by_adverb: dict[str, dict[str, int]]
    reasons: list[dict[str, Any]]

    def to_pandas(self) -> "pd.DataFrame":
        """Return `by_adverb` as a DataFrame."""
        return data_frame(named("adverb", self.by_adverb))

    def _counts(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("by_adverb", "reasons")}

    def _tables(self) -> dict[str, Records]:
        return {"by_adverb": named("adverb", self.by_adverb), "reasons": self.reasons}


@dataclass(frozen=True)
class Compared(Result):
    """What two sets of annotations share, and why they differ.

    Attributes:
        corpora: The counts of each corpus that both sets have.
        differences: Each annotation that only one set has, with the reason that the other lacks it.
        notes: What was not compared, or could not be explained in full.
        path: The file that the differences were written to, if any.
    """

    corpora: list[ComparedCorpus]
    differences: pa.Table
    notes: list[str]
    path: Path | None

    def as_json(self) -> dict[str, Any]:
        """Return everything but the table of differences, as values that JSON can hold."""
        return {
            "format_version": FORMAT_VERSION,
            "corpora": [asdict(corpus) for corpus in self.corpora],
            "notes": self.notes,
            "path": str(self.path) if self.path else None,
        }

    def to_pandas(self) -> "pd.DataFrame":
        """Return the `differences` as a DataFrame."""
        return data_frame(self.differences)

    def _tables(self) -> dict[str, Records]:
        return {"corpora": [corpus._counts() for corpus in self.corpora], "differences": self.differences}


def summarise(pair: CorpusPair, differences: pa.Table) -> ComparedCorpus:
    """Return the counts of a `pair` of corpora, given their `differences` with reasons."""
    return ComparedCorpus(
        corpus_a=pair.a.corpus,
        corpus_b=pair.b.corpus,
        rows_a=len(pair.a.rows),
        rows_b=len(pair.b.rows),
        shared=len(pair.difference.shared),
        only_a=len(pair.difference.only_a),
        only_b=len(pair.difference.only_b),
        by_adverb=pair.difference.by_adverb(),
        reasons=_tally_reasons(differences),
    )


def _tally_reasons(differences: pa.Table) -> list[dict[str, Any]]:
    """Count the rows of each side, reason and rule, the commonest first. Each one's first row is its example."""
    keys = ["only_in", "reason", "rule"]
    places = pa.array(range(len(differences)), pa.int64())
    numbered = differences.select(keys).append_column("place", places)
    groups = numbered.group_by(keys).aggregate([("place", "count"), ("place", "min")])
    groups = groups.sort_by([("only_in", "ascending"), ("place_count", "descending"), ("place_min", "ascending")])
    examples = differences.select(_EXAMPLE_COLUMNS).take(groups["place_min"]).to_pylist()
    tallies = groups.select(keys).append_column("rows", groups["place_count"]).to_pylist()
    for tally, example in zip(tallies, examples, strict=True):
        tally["example"] = example
    return tallies
