"""The files that a search writes: the ranked clips, the concepts used, and the page."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from adverb_mining.clips.clip_names import list_videos
from adverb_mining.clips.folder_listing import Listing, report_passed_over
from adverb_mining.errors import InputError
from adverb_mining.io.output_file import ResultKind, refuse_one_name
from adverb_mining.io.tables.spreadsheet import write_csv
from adverb_mining.resources import Source, TableSource
from adverb_mining.searching.index import CLIP_COLUMNS, CONCEPT_COLUMNS, Ranking
from adverb_mining.searching.results_page import RESULTS_PAGE, write_page

_RANKED_CLIPS = ResultKind([".csv"], CLIP_COLUMNS)
_CONCEPTS_USED = ResultKind([".csv"], CONCEPT_COLUMNS)


@dataclass(frozen=True)
class SearchFiles:
    """Where to write each result, or None for one that was not asked for, and the videos that the page plays."""

    clips_file: Path | None
    concepts_file: Path | None
    page_file: Path | None
    final_page: Path
    videos: Listing | None

    def write(self, ranking: Ranking, top: int) -> None:
        """Write the ranking. The page shows only its `top` clips."""
        if self.clips_file:
            write_csv(ranking.clips, self.clips_file)
        if self.concepts_file:
            write_csv(ranking.concepts, self.concepts_file)
        if self.page_file:
            write_page(ranking, top, self.videos, self.page_file, self.final_page)


@contextmanager
def staged_files(
    *,
    out: Source | None,
    concepts_out: Source | None,
    html: Source | None,
    clips: Source | None,
    scores: TableSource | None,
) -> Iterator[SearchFiles]:
    """Check the results' paths before the long work. The files get their names only if the block succeeds.

    Args:
        out: Where the ranked clips go.
        concepts_out: Where the concepts used go.
        html: Where the page goes.
        clips: The folder of videos that the page plays.
        scores: The table that the search reads, which no result may replace.
    """
    if clips and not html:
        raise InputError("`clips` is for the page. Give `html` too, or leave it out.")
    refuse_one_name(out, concepts_out)
    videos = list_videos(Path(clips).expanduser()) if clips else None
    if videos:
        report_passed_over(videos.folder, videos.passed_over)
    inputs = [Path(scores).expanduser()] if isinstance(scores, str | os.PathLike) else []
    with (
        _RANKED_CLIPS.staged(out, inputs) as clips_file,
        _CONCEPTS_USED.staged(concepts_out, inputs, "concepts_out") as concepts_file,
        RESULTS_PAGE.staged(html, inputs, "html") as page_file,
    ):
        yield SearchFiles(clips_file, concepts_file, page_file, Path(html or "").expanduser(), videos)
