"""A corpus being read: its captions in batches, and a record of what was left out."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora.caption_text import mended
from adverb_mining.errors import InputError, first_few
from adverb_mining.io.tables.inputs import Input
from adverb_mining.io.tables.memory import MemoryTable
from adverb_mining.io.tables.rows import BATCH_ROWS
from adverb_mining.io.user_file import File
from adverb_mining.provenance import InputFile, Provenance, UnusableRecord
from adverb_mining.schema import with_columns

MAX_CAPTION = 20_000
"""In characters."""
_GATHERED_BYTES = 8_000_000
_LISTED_RECORDS = 1000
_LONGEST_RECORD_NAME = 200
_EMPTY = "empty caption"
_log = logging.getLogger(__name__)


@dataclass
class Reading:
    """One corpus's captions, which are read as they are asked for."""

    corpus: str
    parts: list[Iterator[pa.Table]] = field(default_factory=list)
    inputs: dict[str, str] = field(default_factory=dict)
    """The name of each file, by its SHA-256."""
    columns: dict[str, str] = field(default_factory=dict)
    """For a user's tables, where each field was taken from."""
    captions: int = 0
    unusable: Counter[str] = field(default_factory=Counter)
    unusable_records: list[UnusableRecord] = field(default_factory=list)
    skipped_files: list[str] = field(default_factory=list)
    source: Input | None = None
    """The file, folder or table that was named for it."""
    is_known: bool = False
    """Whether its files are those of a known corpus."""
    may_be_empty: bool = False
    """Whether it is no error that there are no rows, or that their captions are all empty."""
    is_spoken: bool = False
    """Whether its captions are transcribed speech. Of tables, this is known once their first captions are read."""

    def batches(self) -> Iterator[pa.Table]:
        """Yield the usable captions, mended, once. The counts are complete when this ends."""
        for part in self.parts:
            for batch in _gathered(part):
                batch = with_columns(batch, caption=mended(batch["caption"]))
                self.captions += batch.num_rows
                yield batch
        is_only_empty = self.unusable.keys() <= {_EMPTY}
        if not self.captions and not (self.may_be_empty and is_only_empty):
            first = self.unusable_records[0] if self.unusable_records else None
            why = f"{first.record}: {first.reason}" if first else "it has no rows"
            kind = "table" if isinstance(self.source, MemoryTable) else "file"
            raise InputError(f"{next(iter(self.inputs.values()))}: no usable caption ({why}). Check the {kind}.")

    def pass_over(self, names: list[str]) -> None:
        """Record and report the `names` of files and folders that are not read."""
        self.skipped_files += names
        if names:
            _log.info(
                "%s: not read, as repeats, subfolders or files of another kind: %s", self.corpus, first_few(names)
            )

    def leave_out(self, file: File, record: str, reason: str) -> None:
        """Count a `record` of a `file` as unusable for this `reason`."""
        self.unusable[reason] += 1
        if len(self.unusable_records) < _LISTED_RECORDS:
            printable = record.encode(errors="replace").decode()[:_LONGEST_RECORD_NAME]
            self.unusable_records.append(UnusableRecord(file=file.name, record=printable, reason=reason))

    def usable(self, captions: pa.Table, file: File, record_of: Callable[[int], str]) -> pa.Table:
        """Return the rows that can be mined, and count the others.

        Args:
            captions: A batch of captions.
            file: The file that they come from.
            record_of: Names the record at a position of the batch.
        """
        if not _is_sound(captions):
            reasons = _reasons_unusable(captions)
            for place in pc.indices_nonzero(reasons.is_valid()).to_pylist():
                self.leave_out(file, record_of(place), reasons[place].as_py())
            captions = captions.filter(reasons.is_null())
        return captions

    def provenance(self) -> Provenance:
        """What the manifest records of the reading."""
        inputs = [InputFile(file=name, sha256=digest) for digest, name in self.inputs.items()]
        provenance = Provenance(inputs=inputs, unusable_records=self.unusable_records, skipped_files=self.skipped_files)
        return provenance.updated(columns=self.columns) if self.columns else provenance


def _is_sound(captions: pa.Table) -> bool:
    """Whether a quick look shows that no row has a fault. A missing value is NaN here, and fails any comparison."""
    sizes = pc.binary_length(captions["caption"]).to_numpy()
    has_texts = ((sizes > 0) & (sizes <= MAX_CAPTION) & (pc.binary_length(captions["clip_id"]).to_numpy() > 0)).all()
    if captions["start_time"].null_count == captions["end_time"].null_count == len(captions):
        return bool(has_texts)
    starts = captions["start_time"].to_numpy()
    ends = captions["end_time"].to_numpy()
    return bool(has_texts and ((starts >= 0) & (starts < ends) & (ends < np.inf)).all())


def _reasons_unusable(captions: pa.Table) -> pa.ChunkedArray:
    """The first fault of each row, or null."""
    start = captions["start_time"]
    end = captions["end_time"]
    text = captions["caption"]
    faults = {
        "no clip id": pc.equal(captions["clip_id"].fill_null(""), ""),
        _EMPTY: pc.equal(text.fill_null(""), ""),
        f"caption of over {MAX_CAPTION:,} characters": pc.greater(pc.utf8_length(text), MAX_CAPTION),
        "span is not two numbers": pc.invert(pc.is_finite(pc.add(start.fill_null(0), end.fill_null(0)))),
        "span starts before zero": pc.less(start, 0),
        "reversed span": pc.less(end, start),
        "empty span": pc.equal(end, start),
    }
    return pc.case_when(pc.make_struct(*faults.values()), *faults)


def _gathered(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """Join small tables, such as those of a file a video, since each batch has a fixed cost in the screen."""
    held: list[pa.Table] = []
    rows = 0
    size = 0
    for table in tables:
        held.append(table)
        rows += len(table)
        size += table.nbytes
        if 2 * rows >= BATCH_ROWS or size >= _GATHERED_BYTES:
            yield pa.concat_tables(held).combine_chunks()
            held = []
            rows = 0
            size = 0
    if held:
        yield pa.concat_tables(held).combine_chunks()
