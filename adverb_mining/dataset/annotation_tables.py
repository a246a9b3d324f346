"""Read one table of annotations, row for row: ours, the authors' or a user's."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from adverb_mining.corpora.clip_columns import NO_OPTIONS, TableOptions
from adverb_mining.corpora.clip_fields import ClipReader
from adverb_mining.corpora.containers import Layout
from adverb_mining.corpora.file_names import Label
from adverb_mining.dataset.annotations import row_ids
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
    VERSION_KEY,
    conform,
    padded,
    with_columns,
)

_TEXTS = ("row_id", "corpus", "action", "adverb", "caption", "clustered_action", "clustered_adverb", *LATER_COLUMNS)


def read_rows(
    path: Path, corpus: str, options: TableOptions = NO_OPTIONS, *, labelled: bool = True, quiet: bool = False
) -> pa.Table:
    """Return a file's rows in our layout.

    Args:
        path: The table.
        corpus: The corpus of rows that name none.
        options: What the user has said of its columns and its encoding.
        labelled: Whether every row must have an adverb.
        quiet: Whether to leave unsaid which column was taken for what.
    """
    file = File(path, encoding=options.encoding)
    needed = ["clip_id", "clustered_action", "clustered_adverb"] if labelled else ["clip_id", "clustered_action"]
    is_ours = TABLE_KEY in metadata_of(file)
    table = _as_we_wrote_it(file, needed) if is_ours and not options.columns else None
    if table is not None:
        return table
    wanted = options.annotation_columns(labelled=labelled)
    rows = read_whole(file, wanted)
    if not len(rows):
        return ANNOTATIONS.empty_table()
    reader = ClipReader(wanted, Layout(), id_names_clip=True)
    cells = reader.read(rows, Label(file.name, file.stem)) | _labels(rows, corpus)
    if not quiet:
        reader.report(f"{corpus}, {file.name}")
    for name in needed:
        rows.flag(cells[name].is_null(), f"no {name}", "Fill it in, or delete the row")
    rows.refuse_faults()
    table = conform(pa.table(cells), ANNOTATIONS).filter(rows.get("rejected_by").is_null())
    if not _has_row_ids(table):
        filled = with_columns(table, clustered_adverb=table["clustered_adverb"].fill_null(""))
        table = with_columns(table, row_id=row_ids(filled))
    return table


def metadata_of(file: File) -> dict[bytes, bytes]:
    """Return the metadata of a Parquet `file`, and refuse one that a later version wrote."""
    if file.suffix != ".parquet":
        return {}
    try:
        with file.open() as raw:
            metadata = pq.read_schema(raw).metadata or {}
    except (pa.ArrowException, OSError):
        return {}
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
