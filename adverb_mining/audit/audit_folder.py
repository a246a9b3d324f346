"""An audit's folder: the sample, and the manifest that says what it was drawn from and how."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from adverb_mining.audit.answer_log import read_all_answers
from adverb_mining.audit.audit_manifest import AuditManifest, Design, KnownLabels, SampledPart
from adverb_mining.errors import InputError, OutputError
from adverb_mining.io.output_folder import read_manifest, updating
from adverb_mining.io.user_file import sha256
from adverb_mining.resources import Source
from adverb_mining.schema import ANNOTATIONS, TABLE_KEY, conform, padded

KIND = "audit"
SAMPLE_FILE = "sample.parquet"
SAMPLE = pa.schema(
    [("item", pa.string()), *ANNOTATIONS, ("antonym", pa.string())],
    metadata=ANNOTATIONS.metadata | {TABLE_KEY: b"audit sample"},
)


@dataclass(frozen=True)
class Audit:
    """A sample of annotations, and the size of what it was drawn from.

    Attributes:
        folder: Where the sample and the answers are kept.
        rows: The sample, in the order of review.
        population: For each corpus that was sampled, the number of its rows of each adverb.
        stratified: Whether the sample was drawn from each adverb separately.
        part: The part of a split that it was drawn from, or None for all the annotations.
        labels: The labels that its rows may be corrected to.
    """

    folder: Path
    rows: pa.Table
    population: dict[str, dict[str, int]]
    stratified: bool
    part: SampledPart | None = None
    labels: KnownLabels = field(default_factory=lambda: KnownLabels([], []))

    @property
    def items(self) -> list[str]:
        """The id of each row of the sample."""
        return self.rows["item"].to_pylist()

    @property
    def population_rows(self) -> int:
        """The number of rows that the sample was drawn from."""
        return sum(sum(adverbs.values()) for adverbs in self.population.values())


def write_audit(audit: Audit, design: Design) -> None:
    """Write an audit and the design of its sample. It replaces an earlier one only if it keeps every answered row."""
    items = set(audit.items)
    with updating(audit.folder, KIND) as update:
        for reviewer, answers in read_all_answers(audit.folder).items():
            lost = answers.keys() - items
            if lost:
                raise OutputError(
                    f"{audit.folder}: the new sample lacks {len(lost):,} rows that {reviewer} has answered. "
                    "Give another `out`, or enlarge the sample with the same annotations, seed and design."
                )
        pq.write_table(conform(audit.rows, SAMPLE), update.stage(SAMPLE_FILE))
        update.publish(asdict(AuditManifest(design, len(items), audit.population, audit.part, audit.labels)))


def read_audit(source: Source) -> Audit:
    """Open the audit in the folder `source`, if its sample is as it was written."""
    folder = Path(source).expanduser()
    stored = read_manifest(folder, KIND)
    if not stored:
        raise InputError(f"{folder}: not an audit. Give the folder that 'adverb-mining audit sample' wrote.")
    path = folder / SAMPLE_FILE
    if not path.is_file() or sha256(path) != stored["files"].get(SAMPLE_FILE):
        raise InputError(
            f"{path}: is missing or has changed. Move it away, and run the same 'adverb-mining audit sample' again."
        )
    manifest = AuditManifest.parse(stored, folder)
    with pq.ParquetFile(path) as file:
        rows = padded(file.read(), SAMPLE)
    labels = manifest.labels or _labels_in_sight(rows, manifest)
    return Audit(folder, rows, manifest.population, manifest.design.stratify, manifest.part, labels)


def _labels_in_sight(rows: pa.Table, manifest: AuditManifest) -> KnownLabels:
    """The sample's actions and the population's adverbs, for an audit that records no labels."""
    actions = set(rows["clustered_action"].to_pylist())
    adverbs: set[str] = set().union(*manifest.population.values())
    return KnownLabels(sorted(actions), sorted(adverbs))
