"""The top clips as one web page."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from adverb_mining.clips.video_files import WHOLE, LocalVideo, NamedSpan, VideoFiles, span_named_by
from adverb_mining.corpora import youtube
from adverb_mining.io.output_file import ResultKind
from adverb_mining.io.script_hash import script_hash
from adverb_mining.searching.index import Ranking

RESULTS_PAGE = ResultKind([".html", ".htm"], mark='<meta name="generator" content="adverb-mining search">')
_PLAYABLE_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".ogv", ".3gp")
"""The containers that a browser may play. Only it can tell whether it knows the codec inside."""
_HERE = Path(__file__).parent


def write_page(ranking: Ranking, top: int, videos: Mapping[str, Path], path: Path, final_path: Path) -> None:
    """Write a page that shows a ranking's concepts and plays its best clips.

    Args:
        ranking: The result of a search.
        top: How many clips to show.
        videos: The files of the clips folder, as `clips_in` lists them.
        path: Where to write the page.
        final_path: Where the user will open it.
    """
    files = VideoFiles(videos)
    clips = ranking.clips.slice(0, top).to_pylist()
    spans = [span_named_by(clip["clip_id"]) for clip in clips]
    videos_named = [span.video if span else clip["clip_id"] for clip, span in zip(clips, spans, strict=True)]
    youtube_ids = youtube.ids_on_youtube(videos_named)
    # A ranking holds only ids, so only an id can tell a clip's video and span.
    for clip, span, video in zip(clips, spans, videos_named, strict=True):
        file = files.find(clip["clip_id"], video)
        if file:
            clip.update(_local_file(file, span, final_path))
        if video in youtube_ids:
            clip["link"] = youtube.watch_address(youtube_ids[video], span.start if span else None)
    source = (_HERE / "page.html.jinja").read_text("utf-8")
    script = (_HERE / "page.js").read_text("utf-8")
    page = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(
        ranking=ranking,
        clips=clips,
        concepts=ranking.concepts.to_pylist(),
        has_folder=bool(videos),
        script=script,
        script_hash=script_hash(script),
    )
    path.write_text(page, "utf-8", "replace")


def _local_file(video: LocalVideo, span: NamedSpan | None, page: Path) -> dict[str, Any]:
    """The template's fields for a clip's file."""
    # A browser follows ".." by name. Behind a symbolic link, the way to the file depends on how the page was opened.
    address = _relative_address(video.path, page.parent)
    real_address = _relative_address(video.path.parent.resolve() / video.path.name, page.resolve().parent)
    suffix = video.path.suffix.lower()
    return {
        "file": address,
        "other": real_address if real_address != address else None,
        "suffix": suffix,
        "is_playable": suffix in _PLAYABLE_SUFFIXES,
        "times": _time_fragment(span) if span and video.kind == WHOLE else "",
    }


def _time_fragment(span: NamedSpan) -> str:
    """The end of an address that makes a browser play only the span."""
    if span.end <= span.start:  # a browser would ignore the whole fragment
        return f"#t={span.start:.10g}"
    return f"#t={span.start:.10g},{span.end:.10g}"


def _relative_address(file: Path, page_folder: Path) -> str:
    """Addresses are relative, so that the page and the clips can move together."""
    relative = os.path.relpath(file, page_folder)
    return "./" + quote(os.fsencode(Path(relative).as_posix()))
