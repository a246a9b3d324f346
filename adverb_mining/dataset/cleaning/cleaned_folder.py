"""Write cleaned splits as a dataset folder, which they share with neither a build nor the release."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from adverb_mining.dataset.annotation_files import annotations_name, write_annotations
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.cleaning.cleaned_splits import CleanedSplits
from adverb_mining.dataset.cleaning.originals import Originals
from adverb_mining.dataset.dataset_folder import KIND, Dataset, publish_dataset
from adverb_mining.dataset.manifest import CLEANED, DatasetManifest, SplitEntry, refuse_other_contents
from adverb_mining.dataset.replacing import refuse_overlap, source_digest
from adverb_mining.dataset.splits.split_folder import write_split
from adverb_mining.errors import OutputError
from adverb_mining.io.output_folder import check_writable, read_manifest, updating
from adverb_mining.io.tables.inputs import Input
from adverb_mining.io.tables.spreadsheet import write_csv
from adverb_mining.provenance import Cleaning

DROPPED_FILE = "dropped.csv"


@dataclass(frozen=True)
class Cleaned(Dataset):
    """What `clean` wrote. It has all that a `Dataset` has.

    Attributes:
        dropped: Each row that a split lost, with its "split", "part", "reason", "rule" and "detail".
    """

    dropped: pa.Table

    @property
    def dropped_file(self) -> Path:
        """The path of the CSV file that lists the dropped rows."""
        return self.folder / DROPPED_FILE

    def _facts(self) -> dict[str, Any]:
        return super()._facts() | {"dropped": self.dropped}


class CleanedFolder:
    """The place for cleaned splits. One that they could not go to is refused at once, before any long work.

    Args:
        folder: Where they go.
        source: The folder of the splits that are cleaned, or the split in memory.
        replace: Whether they may replace splits that were cleaned from another source.
    """

    def __init__(self, folder: Path, source: Input, replace: bool) -> None:
        self._folder = folder
        self._source = source.resolve() if isinstance(source, Path) else source
        self._replace = replace
        refuse_overlap(folder, source)
        check_writable(folder, KIND)
        refuse_other_contents(read_manifest(folder), folder, CLEANED)

    def record(self, originals: Originals, recipe: str) -> Cleaning:
        """Return the record of cleaning these `originals` with a `recipe`, if that would lose no other result."""
        digest = originals.digest()
        source = source_digest(self._source, self._folder) if isinstance(self._source, Path) else digest
        cleaning = Cleaning(folder=self._source.name, source=source, rows_sha256=digest, recipe=recipe)
        self._refuse_another_source(read_manifest(self._folder), cleaning)
        return cleaning

    def write(
        self, cleaned: CleanedSplits, corpora: Mapping[str, Annotations], cleaning: Cleaning, seed: int
    ) -> Cleaned:
        """Write the dataset, in place of all that an earlier cleaning wrote.

        Args:
            cleaned: Its splits.
            corpora: Its annotations, by name.
            cleaning: The record of this run.
            seed: The seed that carved validation.
        """
        with updating(self._folder, KIND) as update:
            self._refuse_another_source(update.earlier, cleaning)  # another run may have finished in the meantime
            for name, corpus in corpora.items():
                write_annotations(corpus, update.stage(annotations_name(name)))
            entries = {}
            for split in cleaned.splits:
                write_split(split, seed, update.stage)
                entries[split.name] = SplitEntry.of(split, cleaned.verdicts[split.name], seed)
            write_csv(cleaned.dropped, update.stage(DROPPED_FILE), for_excel=True)
            provenances = {name: corpus.provenance for name, corpus in corpora.items()}
            manifest = DatasetManifest(
                cleaned=cleaning, seed=seed, corpora=provenances, splits=entries, skipped_splits=cleaned.skipped
            )
            dataset = publish_dataset(update, whole=manifest, written=manifest, corpora=corpora)
        return Cleaned(**vars(dataset), dropped=cleaned.dropped)

    def _refuse_another_source(self, stored: Mapping[str, Any] | None, cleaning: Cleaning) -> None:
        earlier = refuse_other_contents(stored, self._folder, CLEANED).cleaned
        if earlier is None or self._replace:
            return
        if earlier.source != cleaning.source and earlier.rows_sha256 != cleaning.rows_sha256:
            raise OutputError(
                f"{self._folder}: holds splits cleaned from another folder, {earlier.folder}, which would be lost. "
                "Give another `out`, or add `replace=True`."
            )
