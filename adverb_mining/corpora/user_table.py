"""A user's own tables of captions: one file, or the files of a folder or a zip."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from adverb_mining.corpora.clip_columns import TableOptions
from adverb_mining.corpora.clip_fields import ClipReader
from adverb_mining.corpora.column_names import CAPTION, CLIP, VIDEO
from adverb_mining.corpora.containers import (
    Glimpse,
    Layout,
    glimpse,
    layout_of,
    layout_of_keys,
    refuse_restarting_clip_ids,
)
from adverb_mining.corpora.file_names import Label, labels_of
from adverb_mining.corpora.reading import Reading
from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import KEY, MissingColumns
from adverb_mining.io.tables.memory import MemoryTable
from adverb_mining.io.tables.reader import READERS, read_batches
from adverb_mining.io.tables.rows import BATCH_ROWS, Fault, Rows
from adverb_mining.io.tables.values import DESTROYED_ID
from adverb_mining.io.user_file import File, Undecodable
from adverb_mining.schema import CAPTIONS, SOURCE_ROW

_SMALL_BYTES = 200_000
_SMALL_ROWS = 2000
_MOST_HELD_BYTES = 30_000_000
_DESTROYED_IDS = (DESTROYED_ID.format(CLIP), DESTROYED_ID.format(VIDEO))


class UserTables:
    """The files of a source that are tables of captions. Each is opened now, so a wrong one costs no work."""

    def __init__(self, source: Path, files: Sequence[File], options: TableOptions) -> None:
        wanted = options.caption_columns()
        self.files: list[File] = []
        self._wanted = wanted
        self._opened: dict[str, Iterator[Rows]] = {}
        self._held_bytes = 0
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
        self._clips = ClipReader(wanted, layout, needs_clips=options.needs_clips)

    def captions(self, reading: Reading) -> Iterator[pa.Table]:
        """Yield the usable captions in batches, and count the others in `reading`."""
        for file, label in zip(self.files, self._labels, strict=True):
            for rows in self._opened.pop(str(file), None) or read_batches(file, self._wanted):
                captions = self._captions_of(rows, label, reading)
                if not reading.columns:
                    self._clips.report(reading.corpus)
                reading.columns = self._clips.taken
                yield captions
            file.forget()

    def _open(self, source: Path, files: Sequence[File]) -> list[Glimpse | None]:
        """Keep the files that hold captions, and return a glimpse of each that does not name its videos."""
        glimpses = []
        refusals = []
        tables = [file for file in files if _may_be_table(file) or len(files) == 1]
        for file, label in _without_twins(tables, source):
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
            if first is not None and (len(files) == 1 or self._can_hold(first)):
                self._opened[str(file)] = chain([first], batches if len(files) == 1 else list(batches))
        if not self.files:
            raise refusals[0] if refusals else InputError(f"{source}: no captions here. Give the folder of the files.")
        return glimpses

    def _can_hold(self, rows: Rows) -> bool:
        """Opening a small file costs more than reading it, so some are kept and not opened again."""
        if rows.file.size > _SMALL_BYTES or len(rows) > _SMALL_ROWS or self._held_bytes > _MOST_HELD_BYTES:
            return False
        self._held_bytes += sum(cells.get_total_buffer_size() for cells in rows.cells.values())
        for column in rows.columns.values():
            del column.sample[1:]
        return True

    def _glimpse(self, rows: Rows, label: Label) -> Glimpse | None:
        if VIDEO in rows.cells or (KEY in rows.cells and layout_of_keys(rows).are_videos):
            return None
        self._has_clip_column |= CLIP in rows.cells
        return glimpse(rows, label.video, label.is_collection)

    def _captions_of(self, rows: Rows, label: Label, reading: Reading) -> pa.Table:
        clips = self._clips.read(rows, label)
        corpus = pa.repeat(pa.scalar(reading.corpus, pa.string()), len(rows))
        captions = pa.table({"corpus": corpus, **clips, "caption": rows.get(CAPTION)}, CAPTIONS)
        if isinstance(rows.file, MemoryTable):
            captions = captions.append_column(SOURCE_ROW, pa.array(rows.numbers - 1))
        reasons = {fault.number: fault.reason for fault in rows.faults}
        # An early fault probably shows how the whole file was saved, and stopping costs nothing yet.
        rows.faults = list(filter(_shows_how_file_was_saved, rows.faults))
        rows.refuse_faults(up_to=BATCH_ROWS)
        for number, reason in reasons.items():
            reading.leave_out(rows.file, rows.place(number), reason)
        numbers = rows.numbers
        if reasons:
            is_sound = ~np.isin(numbers, list(reasons))
            numbers = numbers[is_sound]
            captions = captions.filter(is_sound)
        return reading.usable(captions, rows.file, lambda place: rows.place(numbers[place]))


def _may_be_table(file: File) -> bool:
    """Excel keeps a file beside each workbook that it has open."""
    return isinstance(file, MemoryTable) or (file.suffix in READERS and not file.name.startswith("~$"))


def _without_twins(files: Sequence[File], source: Path) -> list[tuple[File, Label]]:
    """The files with their labels, but for the translations of one and its copies in a worse format."""
    labelled = list(zip(files, labels_of(files, source), strict=True))
    in_english = {label.video for _, label in labelled if not label.is_foreign}
    best: dict[str, File] = {}
    for suffix in READERS:
        for file, label in labelled:
            if file.suffix == suffix and not (label.is_foreign and label.video in in_english):
                best.setdefault(label.name.removesuffix(".gz").rpartition(".")[0], file)
    kept = set(map(id, best.values()))
    return [(file, label) for file, label in labelled if id(file) in kept or file.suffix not in READERS]


def _lacks_clips(seen: Glimpse | None) -> bool:
    return seen is not None and not seen.starts and not seen.has_times and seen.has_header


def _shows_how_file_was_saved(fault: Fault) -> bool:
    """A destroyed id spoils only its own row."""
    return fault.reason not in _DESTROYED_IDS
