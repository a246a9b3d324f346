"""Read one table of annotations, row for row: ours, the authors' or a user's."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from adverb_mining.corpora.clip_columns import NO_OPTIONS, TableOptions
from adverb_mining.corpora.clip_fields import ClipReader
from adverb_mining.corpora.containers import Layout
from adverb_mining.corpora.file_names import Label, division_in
from adverb_mining.dataset.annotations import row_ids
from adverb_mining.dataset.part_files import held_parts
from adverb_mining.errors import InputError
from adverb_mining.io.tables.inputs import Input
from adverb_mining.io.tables.memory import MemoryTable
from adverb_mining.io.tables.opening import open_table
from adverb_mining.io.tables.reader import read_whole
from adverb_mining.io.tables.rows import Rows
from adverb_mining.io.tables.spreadsheet import unguarded
from adverb_mining.io.tables.values import numbers
from adverb_mining.io.user_file import File
from adverb_mining.io.versions import refuse_later_version
from adverb_mining.schema import (
    ACTIONS_ONLY,
    ANNOTATIONS,
    LATER_COLUMNS,
    TABLE_KEY,
    TABLE_VERSION,
    UNLABELLED,
    VERSION_KEY,
    conform,
    padded,
    with_columns,
)

_TEXTS = ("row_id", "corpus", "action", "adverb", "caption", "clustered_action", "clustered_adverb", *LATER_COLUMNS)


def read_rows(
    source: Input, corpus: str, options: TableOptions = NO_OPTIONS, *, labelled: bool = True, quiet: bool = False
) -> pa.Table:
    """Return a table's rows in our layout.

    Args:
        source: The table. Of one in memory that has parts, their names give the divisions.
        corpus: The corpus of rows that name none.
        options: What the user has said of its columns and its encoding.
        labelled: Whether every row must have an adverb.
        quiet: Whether to leave unsaid which column was taken for what.
    """
    file = open_table(source, encoding=options.encoding)
    needed = ["clip_id", "clustered_action", "clustered_adverb"] if labelled else ["clip_id", "clustered_action"]
    is_ours = TABLE_KEY in metadata_of(file)
    table = _as_we_wrote_it(file, needed) if is_ours and isinstance(source, Path) and not options.columns else None
    if table is not None:
        return table
    if labelled and UNLABELLED in held_parts(source):
        raise InputError(f"{source}: holds a split, not annotations. Give its dataset, or one part such as test.")
    wanted = options.annotation_columns(labelled=labelled)
    parts: Sequence[File] = source.tables if isinstance(source, MemoryTable) else [file]
    tables = [ANNOTATIONS.empty_table()]
    for part in parts:
        rows = read_whole(part, wanted)
        if not len(rows):
            continue
        reader = ClipReader(wanted, Layout(), id_names_clip=True)
        division = division_in(part.name) if len(parts) > 1 else None
        cells = reader.read(rows, Label(part.name, part.stem, division=division)) | _labels(rows, corpus)
        if not quiet:
            reader.report(f"{corpus}, {part.name}")
        for name in needed:
            rows.flag(cells[name].is_null(), f"no {name}", "Fill it in, or delete the row")
        rows.refuse_faults()
        tables.append(conform(pa.table(cells), ANNOTATIONS).filter(rows.get("rejected_by").is_null()))
    table = pa.concat_tables(tables).combine_chunks()
    if not _has_row_ids(table):
        filled = with_columns(table, clustered_adverb=table["clustered_adverb"].fill_null(""))
        table = with_columns(table, row_id=row_ids(filled))
    return table


def metadata_of(file: File) -> dict[bytes, bytes]:
    """Return the metadata of a `file` of Parquet or Arrow, and refuse one that a later version wrote."""
    metadata = file.metadata if isinstance(file, MemoryTable) else {}
    if file.suffix == ".parquet":
        with suppress(pa.ArrowException, OSError), file.open() as raw:
            metadata = pq.read_schema(raw).metadata or {}
    refuse_later_version(int(metadata.get(VERSION_KEY, 0)), file, TABLE_VERSION)
    return metadata


def _labels(rows: Rows, corpus: str) -> dict[str, pa.Array]:
    """The columns that do not describe the clip."""
    cells = {name: unguarded(rows.get(name)) for name in _TEXTS}
    for word in ("action", "adverb"):
        if f"clustered_{word}" not in rows.cells:
            cells[f"clustered_{word}"] = cells[word]
    cells["corpus"] = cells["corpus"].fill_null(corpus)
    counts = numbers(rows, "caption_count")
    is_unread = pc.and_(counts.is_null(), rows.get("caption_count").is_valid())
    rows.flag(is_unread, "caption_count is not a number", "Correct it", rows.get("caption_count"))
    counts = pc.if_else(pc.less(counts, 0), None, counts)  # Hugging Face writes a gap as -1
    cells["caption_count"] = counts.cast(pa.int32(), safe=False)
    return cells


def _as_we_wrote_it(file: File, needed: list[str]) -> pa.Table | None:
    """Our own sound Parquet needs no trip through text. Anything else is left to the reader that names faults."""
    try:
        with file.open() as raw:
            table = pq.ParquetFile(raw).read(use_threads=False)
    except (pa.ArrowException, OSError):
        return None
    # The release's unlabelled parts have some of the other columns too.
    if not set(ACTIONS_ONLY) <= set(table.schema) <= set(ANNOTATIONS) or len(set(table.schema)) < table.num_columns:
        return None
    table = padded(table, ANNOTATIONS)
    is_whole = not any(table[name].null_count for name in ("corpus", *needed))
    return table if is_whole and _has_row_ids(table) else None


def _has_row_ids(table: pa.Table) -> bool:
    return not table["row_id"].null_count and len(pc.unique(table["row_id"])) == len(table)
