"""Read which clips, or which videos, a user wants."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from adverb_mining.clips.addresses import is_web_address, short_name, youtube_id
from adverb_mining.clips.ledger import Entry
from adverb_mining.corpora.user_table import USUAL_NAMES
from adverb_mining.dataset.annotation_files import annotation_files, corpus_name, read_rows
from adverb_mining.dataset.splits.split_folder import read_split
from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import Columns, MissingColumns
from adverb_mining.io.tables.reader import read_whole
from adverb_mining.io.tables.spreadsheet import unguarded
from adverb_mining.io.user_file import File
from adverb_mining.resources import Source

_VIDEO_FIELDS = {"youtube_id": USUAL_NAMES["youtube_id"], "url": ("video_url", "youtube_url", "link"), "id": ()}
_VIDEO_COLUMNS = Columns(_VIDEO_FIELDS, [list(_VIDEO_FIELDS)])


def wanted_clips(paths: Sequence[Path]) -> list[Entry]:
    clips: dict[str, Entry] = {}
    for path, rows in (found for given in paths for found in _tables(given)):
        columns = (rows[name].to_pylist() for name in ("clip_id", "youtube_id", "start_time", "end_time"))
        for clip_id, video, start, end in zip(*columns, strict=True):
            clip = Entry(clip_id, video and short_name(video), start, end)
            if (first := clips.setdefault(clip_id, clip)) != clip:
                clips[clip_id] = _covering(first, clip, path)
    if not clips:
        raise InputError(f"{paths[0]}: holds no rows. Give annotations with at least one clip.")
    return list(clips.values())


def _tables(path: Path) -> Iterator[tuple[Path, pa.Table]]:
    if any(path.glob("train.*")) and any(path.glob("test.*")):
        yield from ((path, rows) for rows in read_split(path, join_back=False).parts.values())
    else:
        for file in annotation_files(path):
            yield file, read_rows(File(file), corpus_name(file), labelled=False)[0]


def _covering(first: Entry, second: Entry, path: Path) -> Entry:
    """ActivityNet's ids round the times down, so one id can stand for spans that differ by under a second."""
    starts, ends = (
        [time for time in pair if time is not None] for pair in ((first.start, second.start), (first.end, second.end))
    )
    if first.video != second.video or any(
        len(pair) == 1 or (pair and max(pair) - min(pair) >= 1) for pair in (starts, ends)
    ):
        spans = " and ".join(f"{clip.video} from {clip.start} to {clip.end}" for clip in (first, second))
        raise InputError(f"{path}: the clip {first.id[:80]!r} is both {spans}. Give each span its own clip_id.")
    return first._replace(start=min(starts, default=None), end=max(ends, default=None))


def wanted_videos(sources: Sequence[Source]) -> list[str]:
    """Each source is a list, a table, a folder of annotations, or itself a YouTube id or an address."""
    videos = list(dict.fromkeys(short_name(video) for source in sources for video in _videos_of(source)))
    if not videos:
        raise InputError(f"{sources[0]}: names no video. Write one YouTube id or address on each line.")
    return videos


def _videos_of(source: Source) -> Iterator[str]:
    if isinstance(source, str) and (is_web_address(source) or (youtube_id(source) and not Path(source).exists())):
        yield source
        return
    for file in map(File, annotation_files(Path(source).expanduser())):
        try:
            rows = read_whole(file, _VIDEO_COLUMNS)
        except MissingColumns as no_table:
            yield from _lines(file, no_table)
        else:
            column = next((name for name in _VIDEO_FIELDS if name in rows.cells), "id")
            yield from unguarded(rows.get(column).drop_null()).to_pylist()


def _lines(file: File, no_table: MissingColumns) -> Iterator[str]:
    """Read a list with no header, as yt-dlp's --batch-file is."""
    if file.suffix not in ("", ".txt", ".csv", ".tsv", ".list"):
        raise no_table
    for number, line in enumerate(file.text().splitlines(), 1):
        video = re.sub(r"(^|\s)#.*", "", line).strip(' \t\xa0",;')
        if re.search(r"\s" if is_web_address(video) else r"[\s,;]", video):
            if file.suffix in (".csv", ".tsv"):
                raise no_table
            raise InputError(f"{file}, line {number}: {video[:60]!r} is not one id or address. Put # before a comment.")
        if video:
            yield video
