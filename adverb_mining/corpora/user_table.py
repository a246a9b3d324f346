"""A user's own tables of captions: one file, or the files of a folder or a zip."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from adverb_mining.corpora.clip_fields import (
    ClipReader,
    Glimpse,
    Layout,
    glimpse,
    layout_of,
    layout_of_keys,
    refuse_restarting_clip_ids,
)
from adverb_mining.corpora.column_names import CAPTION, CLIP, VIDEO
from adverb_mining.corpora.file_names import Label, labels_of
from adverb_mining.corpora.reading import Reading
from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import KEY, Columns, MissingColumns
from adverb_mining.io.tables.reader import READERS, read_batches
from adverb_mining.io.tables.rows import BATCH_ROWS, Fault, Rows
from adverb_mining.io.tables.values import DESTROYED_ID
from adverb_mining.io.user_file import File, Undecodable
from adverb_mining.schema import CAPTIONS

_DESTROYED_IDS = (DESTROYED_ID.format(CLIP), DESTROYED_ID.format(VIDEO))


class UserTables:
    """The files of a source that are tables of captions. Each is opened now, so a wrong one costs no work."""

    def __init__(self, source: Path, files: Sequence[File], wanted: Columns) -> None:
        self.files: list[File] = []
        self._wanted = wanted
        self._opened: Iterator[Rows] | None = None
        self._has_clip_column = False
        glimpses = self._open(source, files)
        if not all(map(_lacks_clips, glimpses)):  # beside real tables, such a file is a note or a list of labels
            self.files = [file for file, seen in zip(self.files, glimpses, strict=True) if not _lacks_clips(seen)]
            glimpses = [seen for seen in glimpses if not _lacks_clips(seen)]
        self._labels = labels_of(self.files, source)
        named = []
        for label, seen in zip(self._labels, glimpses, strict=True):
            if seen:
                named.append(seen._replace(is_collection=label.is_collection))
        layout = layout_of(named, self._has_clip_column)
        if self._has_clip_column and VIDEO not in wanted.chosen:
            refuse_restarting_clip_ids(layout, named, source)
        elif self._has_clip_column:
            layout = Layout()
        self._clips = ClipReader(wanted, layout)

    def captions(self, reading: Reading) -> Iterator[pa.Table]:
        """Yield the usable captions in batches, and count the others in `reading`."""
        for file, label in zip(self.files, self._labels, strict=True):
            for rows in self._opened or read_batches(file, self._wanted):
                yield self._captions_of(rows, label, reading)
                if not reading.columns:
                    self._clips.report(reading.corpus)
                reading.columns = self._clips.taken
            file.forget()

    def _open(self, source: Path, files: Sequence[File]) -> list[Glimpse | None]:
        """Keep the files that hold captions, and return a glimpse of each that does not name its videos."""
        glimpses = []
        refusals = []
        tables = [file for file in files if file.suffix in READERS or len(files) == 1]
        for file, label in zip(tables, labels_of(tables, source), strict=True):
            try:
                batches = read_batches(file, self._wanted)
                first = next(batches, None)
            except (MissingColumns, Undecodable) as refusal:
                if isinstance(refusal, Undecodable) and file.suffix != ".txt":
                    raise
                refusals.append(refusal)
                continue
            finally:
                file.forget()
            self.files.append(file)
            glimpses.append(self._glimpse(first, label) if first is not None else None)
            if len(files) == 1 and first is not None:
                self._opened = chain([first], batches)
        if not self.files:
            raise refusals[0] if refusals else InputError(f"{source}: no captions here. Give the folder of the files.")
        return glimpses

    def _glimpse(self, rows: Rows, label: Label) -> Glimpse | None:
        if VIDEO in rows.cells or (KEY in rows.cells and layout_of_keys(rows).are_videos):
            return None
        self._has_clip_column |= CLIP in rows.cells
        return glimpse(rows, label.video, label.is_collection)

    def _captions_of(self, rows: Rows, label: Label, reading: Reading) -> pa.Table:
        clips = self._clips.read(rows, label)
        captions = pa.table({"corpus": pa.repeat(reading.corpus, len(rows)), **clips, "caption": rows.get(CAPTION)})
        reasons = {fault.number: fault.reason for fault in rows.faults}
        # An early fault probably shows how the whole file was saved, and stopping costs nothing yet.
        rows.faults = list(filter(_shows_how_file_was_saved, rows.faults))
        rows.refuse_faults(up_to=BATCH_ROWS)
        for number, reason in reasons.items():
            reading.leave_out(rows.file, rows.place(number), reason)
        is_sound = ~np.isin(rows.numbers, list(reasons))
        numbers = rows.numbers[is_sound]
        if reasons:
            captions = captions.filter(is_sound)
        return reading.usable(captions.cast(CAPTIONS), rows.file, lambda place: rows.place(numbers[place]))


def _lacks_clips(seen: Glimpse | None) -> bool:
    return seen is not None and not seen.has_ids and not seen.has_times and seen.has_header


def _shows_how_file_was_saved(fault: Fault) -> bool:
    """A destroyed id spoils only its own row."""
    return fault.reason not in _DESTROYED_IDS
