"""Read which clips, or which videos, a user wants."""

import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from adverb_mining.clips.addresses import is_web_address
from adverb_mining.clips.ledger import Entry
from adverb_mining.corpora.clip_columns import NO_OPTIONS
from adverb_mining.corpora.column_names import BARE_ID, VIDEO
from adverb_mining.corpora.video_ids import stored_videos, without_path
from adverb_mining.corpora.youtube import without_address, youtube_id
from adverb_mining.dataset.annotation_files import annotation_files, corpus_name, set_aside_name
from adverb_mining.dataset.annotation_tables import read_rows
from adverb_mining.dataset.part_files import holds_split
from adverb_mining.dataset.spans import clip_spans
from adverb_mining.dataset.splits.split_folder import read_split
from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import MissingColumns
from adverb_mining.io.tables.inputs import Input, on_disk
from adverb_mining.io.tables.memory import MemoryTable
from adverb_mining.io.tables.opening import open_table
from adverb_mining.io.tables.reader import read_whole
from adverb_mining.io.tables.spreadsheet import unguarded
from adverb_mining.io.tables.values import flag_destroyed
from adverb_mining.io.user_file import File
from adverb_mining.resources import Source
from adverb_mining.schema import with_columns

_CLIP_COLUMNS = ["clip_id", "youtube_id", "start_time", "end_time"]
_TABLE_SUFFIXES = (".csv", ".tsv")
_LIST_SUFFIXES = ("", ".txt", ".list", *_TABLE_SUFFIXES)
_COMMENT = re.compile(r"(^|\s)#.*")
_PADDING = ' \t\xa0",;'
_log = logging.getLogger(__name__)


def wanted_clips(paths: Sequence[Input]) -> list[Entry]:
    """Return one waiting entry for each clip of the datasets, splits or tables at `paths`, in their order."""
    tables = []
    for path in paths:
        for table in _annotation_tables(path):
            tables.append(table.select(_CLIP_COLUMNS))
    if not any(table.num_rows for table in tables):
        raise InputError(f"{paths[0]}: holds no rows. Give annotations with at least one clip.")
    rows = pa.concat_tables(tables, promote_options="default")
    rows = with_columns(rows, youtube_id=stored_videos(rows["youtube_id"]))
    spans = clip_spans(rows, " and ".join(map(str, paths)))
    columns = [spans[name].to_pylist() for name in _CLIP_COLUMNS]
    return list(map(Entry, *columns))


def warn_of_open_ends(clips: Sequence[Entry]) -> None:
    """Log how many of the clips have no end time, since each of those may be very long."""
    count = sum(clip.end is None for clip in clips)
    if count:
        _log.warning("Clips with no end_time run to the end of their video: %s of %s.", count, len(clips))


def _annotation_tables(path: Input) -> Iterator[pa.Table]:
    if isinstance(path, MemoryTable):
        yield read_rows(path, corpus_name(path), labelled=False)
        return
    if holds_split(path):
        yield from read_split(path).parts.values()
        return
    files = on_disk(annotation_files(path))
    for file in files + _set_aside_files(path, files):
        yield read_rows(file, corpus_name(file), labelled=False)


def _set_aside_files(folder: Path, annotations: Sequence[Path]) -> list[Path]:
    """The files of the rows that a dataset has set aside. Only pooled splits use them, which take several corpora."""
    if len(annotations) == 1:
        return []
    files = [folder / set_aside_name(file.stem) for file in annotations]
    return [file for file in files if file.is_file()]


def wanted_videos(sources: Sequence[Source | MemoryTable]) -> list[str]:
    """Return each video that the sources name, once and in their order.

    Args:
        sources: Each is a list, a table, a folder of annotations, or itself a YouTube id or an address.
    """
    videos: list[str] = []
    for source in sources:
        videos.extend(map(without_address, _videos_of(source)))
    if not videos:
        raise InputError(f"{sources[0]}: names no video. Write one YouTube id or address on each line.")
    return list(dict.fromkeys(videos))


def _videos_of(source: Source | MemoryTable) -> Iterator[str]:
    if isinstance(source, str) and _is_one_video(source):
        yield source
        return
    tables = source.tables if isinstance(source, MemoryTable) else annotation_files(Path(source).expanduser())
    for file in map(open_table, tables):
        try:
            rows = read_whole(file, NO_OPTIONS.video_list_columns())
        except MissingColumns as no_table:
            yield from _listed_videos(file, no_table)
        else:
            field = VIDEO if VIDEO in rows.cells else BARE_ID
            videos = unguarded(rows.get(field))
            flag_destroyed(rows, VIDEO, videos)
            rows.refuse_faults()
            rows.report()
            yield from map(without_path, videos.drop_null().to_pylist())


def _is_one_video(source: str) -> bool:
    if is_web_address(source):
        return True
    return youtube_id(source) is not None and not Path(source).exists()


def _listed_videos(file: File, no_table: MissingColumns) -> Iterator[str]:
    """Read a list with no header, as yt-dlp's batch file is. For what looks more like a table, raise `no_table`."""
    if isinstance(file, MemoryTable) or file.suffix not in _LIST_SUFFIXES:
        raise no_table
    for number, line in enumerate(file.text().splitlines(), 1):
        video = _COMMENT.sub("", line).strip(_PADDING)
        separators = r"\s" if is_web_address(video) else r"[\s,;]"
        if re.search(separators, video):
            if file.suffix in _TABLE_SUFFIXES:
                raise no_table
            raise InputError(f"{file}, line {number}: {video[:60]!r} is not one id or address. Put # before a comment.")
        if video:
            yield video
