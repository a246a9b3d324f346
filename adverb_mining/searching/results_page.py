"""The top clips as one web page."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from adverb_mining.clips.video_files import WHOLE, NamedSpan, VideoFiles, span_named_by
from adverb_mining.corpora import youtube
from adverb_mining.io.output_file import ResultKind
from adverb_mining.searching.index import Ranking

RESULTS_PAGE = ResultKind([".html", ".htm"], mark='<meta name="generator" content="adverb-mining search">')


def write_page(ranking: Ranking, top: int, videos: Mapping[str, Path], path: Path) -> None:
    """Write a page that shows a ranking's concepts and plays its best clips.

    Args:
        ranking: The result of a search.
        top: How many clips to show.
        videos: The files of the clips folder, as `clips_in` lists them.
        path: Where the page goes.
    """
    files = VideoFiles(videos)
    clips = ranking.clips.slice(0, top).to_pylist()
    for clip in clips:
        clip.update(_where_to_watch(clip["clip_id"], files, path.parent))
    source = Path(__file__).with_name("page.html.jinja").read_text("utf-8")
    template = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    page = template.render(ranking=ranking, clips=clips, concepts=ranking.concepts.to_pylist(), has_folder=bool(videos))
    path.write_text(page, "utf-8", "replace")


def _where_to_watch(clip_id: str, files: VideoFiles, page_folder: Path) -> dict[str, Any]:
    """The template's fields for one clip. A ranking holds only ids, so only an id can tell a clip's video and span."""
    span = span_named_by(clip_id)
    video = files.find(clip_id, span.video if span else None)
    if video is None:
        on_youtube = youtube.clip_start(clip_id)
        return {"link": youtube.watch_address(*on_youtube)} if on_youtube else {}
    address = _relative_address(video.path, page_folder)
    if span and video.kind == WHOLE:
        # A loop would go back to the video's own start.
        return {"video": address + _time_fragment(span), "loop": False}
    return {"video": address, "loop": True}


def _time_fragment(span: NamedSpan) -> str:
    """The end of an address that makes a browser play only the span."""
    if span.end <= span.start:  # a browser would ignore the whole fragment
        return f"#t={span.start:.10g}"
    return f"#t={span.start:.10g},{span.end:.10g}"


def _relative_address(file: Path, page_folder: Path) -> str:
    """Addresses are relative, so that the page and the clips can move together."""
    relative = os.path.relpath(file.parent.resolve() / file.name, page_folder)
    return quote(os.fsencode(Path(relative).as_posix()))
