"""The top clips as one web page."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
import pyarrow.compute as pc

from adverb_mining.clips.folder_listing import GIF, Listing
from adverb_mining.clips.path_index import report_refusals
from adverb_mining.clips.video_files import WHOLE, LocalVideo, NamedSpan, VideoFiles, span_named_by
from adverb_mining.clips.video_path import VideoPath
from adverb_mining.corpora import youtube
from adverb_mining.io.output_file import ResultKind
from adverb_mining.io.script_hash import script_hash
from adverb_mining.searching.index import Ranking

RESULTS_PAGE = ResultKind([".html", ".htm"], mark='<meta name="generator" content="adverb-mining search">')
_PLAYABLE_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".ogv", ".3gp")
"""The containers that a browser may play. Only it can tell whether it knows the codec inside."""
_HERE = Path(__file__).parent


def write_page(ranking: Ranking, top: int, videos: Listing | None, path: Path, final_path: Path) -> None:
    """Write a page that shows a ranking's concepts and plays its best clips.

    Args:
        ranking: The result of a search.
        top: How many clips to show.
        videos: The files of the clips folder, if there is one.
        path: Where to write the page.
        final_path: Where the user will open it.
    """
    clips = ranking.clips.slice(0, top).to_pylist()
    youtube_ids = youtube.ids_on_youtube(_video_of(clip["clip_id"]) for clip in clips)
    files = _files_for(ranking, top, videos) if videos else VideoFiles(Path(), [], [])
    for clip in clips:
        span = span_named_by(clip["clip_id"])
        video = _video_of(clip["clip_id"])
        matches = files.matches(clip["clip_id"], video)
        if matches:
            clip.update(_local_file(matches[0], span, final_path))
        else:
            clip["refusal"] = files.refusal(clip["clip_id"], video)
        if video in youtube_ids:
            clip["link"] = youtube.watch_address(youtube_ids[video], span.start if span else None)
    report_refusals(clip.get("refusal") for clip in clips)
    source = (_HERE / "page.html.jinja").read_text("utf-8")
    script = (_HERE / "page.js").read_text("utf-8")
    page = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(
        ranking=ranking,
        clips=clips,
        concepts=ranking.concepts.to_pylist(),
        has_folder=bool(videos and videos.files),
        script=script,
        script_hash=script_hash(script),
    )
    path.write_text(page, "utf-8", "replace")


def _video_of(clip_id: str) -> str:
    """A ranking holds only ids, so only an id can tell a clip's video."""
    span = span_named_by(clip_id)
    return span.video if span else clip_id


def _files_for(ranking: Ranking, top: int, videos: Listing) -> VideoFiles:
    """A clip that is not shown may have a better claim to a file, if its id is a path that ends alike."""
    shown = ranking.clips["clip_id"].slice(0, top).to_pylist()
    stems = {VideoPath.of(_video_of(clip_id)).stem for clip_id in shown}
    others = ranking.clips["clip_id"].slice(top)
    paths = others.filter(pc.match_substring_regex(others, r"[/\\]")).to_pylist()
    rivals = [path for path in paths if VideoPath.of(_video_of(path)).stem in stems]
    return VideoFiles(videos.folder, videos.files, [(clip_id, _video_of(clip_id)) for clip_id in shown + rivals])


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
        "is_gif": suffix == GIF,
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
