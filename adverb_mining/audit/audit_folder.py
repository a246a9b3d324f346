"""An audit's folder: the sample, and the manifest that says what it was drawn from and how."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from adverb_mining.audit.answers import read_all_answers
from adverb_mining.errors import InputError, OutputError
from adverb_mining.io.output_folder import read_manifest, updating
from adverb_mining.io.user_file import sha256
from adverb_mining.resources import Source
from adverb_mining.schema import ANNOTATIONS, conform

KIND = "audit"
SAMPLE_FILE = "sample.parquet"
SAMPLE = pa.schema(
    [("item", pa.string()), *ANNOTATIONS, ("antonym", pa.string())],
    metadata=ANNOTATIONS.metadata | {b"adverb_mining.table": b"audit sample"},
)


@dataclass(frozen=True)
class Audit:
    folder: Path
    rows: pa.Table
    """The sample, in the order of review."""
    population: dict[str, dict[str, int]]
    """The number of rows of each adverb in each corpus that was sampled."""
    stratified: bool

    @property
    def items(self) -> list[str]:
        return self.rows["item"].to_pylist()

    @property
    def population_rows(self) -> int:
        return sum(sum(adverbs.values()) for adverbs in self.population.values())


def write_audit(audit: Audit, design: dict[str, Any]) -> None:
    """Replace an earlier sample only by one that still has every row that was answered."""
    items = set(audit.items)
    with updating(audit.folder, KIND) as update:
        for reviewer, answers in read_all_answers(audit.folder).items():
            if lost := len(answers.keys() - items):
                raise OutputError(
                    f"{audit.folder}: the new sample lacks {lost:,} rows that {reviewer} has answered. "
                    "Give another --out, or enlarge the sample with the same annotations, seed and design."
                )
        pq.write_table(conform(audit.rows, SAMPLE), update.stage(SAMPLE_FILE))
        update.publish({"design": design, "rows": len(items), "population": audit.population})


def read_audit(source: Source) -> Audit:
    folder = Path(source).expanduser()
    manifest = read_manifest(folder, KIND)
    if not manifest:
        raise InputError(f"{folder}: not an audit. Give the folder that `audit sample` wrote.")
    path = folder / SAMPLE_FILE
    if not path.is_file() or sha256(path) != manifest["files"].get(SAMPLE_FILE):
        raise InputError(f"{path}: is missing or has changed. Move it away, and run the same `audit sample` again.")
    with pq.ParquetFile(path) as file:
        return Audit(folder, file.read(), manifest["population"], manifest["design"]["stratify"])
