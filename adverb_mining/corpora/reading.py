"""A corpus being read: its captions in batches, and an account of what was left out."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.errors import InputError
from adverb_mining.io.user_file import File
from adverb_mining.provenance import InputFile, Provenance, UnusableRecord

MAX_CAPTION = 20_000
"""In characters."""
_LISTED_RECORDS = 1000


@dataclass
class Reading:
    corpus: str
    parts: list[Iterator[pa.Table]] = field(default_factory=list)
    inputs: dict[str, str] = field(default_factory=dict)
    """The name of each file, by its SHA-256."""
    captions: int = 0
    unusable: Counter[str] = field(default_factory=Counter)
    unusable_records: list[dict[str, str]] = field(default_factory=list)
    skipped_files: list[str] = field(default_factory=list)

    def batches(self) -> Iterator[pa.Table]:
        """Yield the usable captions, once. The counts are complete when this ends."""
        for part in self.parts:
            for batch in part:
                self.captions += batch.num_rows
                yield batch
        if not self.captions:
            why = "{record}: {reason}".format(**self.unusable_records[0]) if self.unusable else "it has no rows"
            raise InputError(f"{next(iter(self.inputs.values()))}: no usable caption ({why}). Check the file.")

    def leave_out(self, file: File, record: str, reason: str) -> None:
        self.unusable[reason] += 1
        if len(self.unusable_records) < _LISTED_RECORDS:
            printable = record.encode(errors="replace").decode()[:200]
            self.unusable_records.append({"file": file.name, "record": printable, "reason": reason})

    def usable(self, captions: pa.Table, file: File, record_of: Callable[[int], str]) -> pa.Table:
        """Return the rows that can be mined, and count the others."""
        start, end, text = captions["start_time"], captions["end_time"], captions["caption"]
        faults = {
            "no clip id": pc.equal(captions["clip_id"].fill_null(""), ""),
            "empty caption": pc.equal(text.fill_null(""), ""),
            f"caption of over {MAX_CAPTION:,} characters": pc.greater(pc.utf8_length(text), MAX_CAPTION),
            "span is not two numbers": pc.invert(pc.is_finite(pc.add(start.fill_null(0), end.fill_null(0)))),
            "span starts before zero": pc.less(start, 0),
            "reversed span": pc.less(end, start),
            "empty span": pc.equal(end, start),
        }
        reasons = pc.case_when(pc.make_struct(*faults.values()), *faults)
        if reasons.null_count == len(reasons):
            return captions
        for place in pc.indices_nonzero(reasons.is_valid()).to_pylist():
            self.leave_out(file, record_of(place), reasons[place].as_py())
        return captions.filter(reasons.is_null())

    def provenance(self) -> Provenance:
        """What the manifest records of the reading."""
        return Provenance(
            inputs=[InputFile(file=name, sha256=digest) for digest, name in self.inputs.items()],
            unusable_records=[UnusableRecord(**record) for record in self.unusable_records],
            skipped_files=self.skipped_files,
        )
