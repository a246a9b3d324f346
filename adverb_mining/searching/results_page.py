"""The top clips as one web page."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

import jinja2

from adverb_mining.io.output_file import ResultKind
from adverb_mining.searching.index import Ranking

RESULTS_PAGE = ResultKind([".html", ".htm"], mark='<meta name="generator" content="adverb-mining search">')
_YOUTUBE_SPAN = re.compile(r"(?:v_)?([\w-]{11})_(\d+)_(\d+)", re.ASCII)
"""The clip ids of VATEX and ActivityNet."""


def write_page(ranking: Ranking, top: int, videos: Mapping[str, Path], path: Path) -> None:
    """Videos are linked by relative paths, so the page and the clips can move together."""
    clips = ranking.clips.slice(0, top).to_pylist()
    for clip in clips:
        if video := videos.get(clip["clip_id"]):
            relative = os.path.relpath(video.parent.resolve() / video.name, path.parent)
            clip["video"] = quote(os.fsencode(Path(relative).as_posix()))
        elif span := _YOUTUBE_SPAN.fullmatch(clip["clip_id"]):
            clip["link"] = f"https://www.youtube.com/watch?v={span[1]}&t={int(span[2])}s"
    source = Path(__file__).with_name("page.html.jinja").read_text("utf-8")
    template = jinja2.Template(source, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    page = template.render(ranking=ranking, clips=clips, concepts=ranking.concepts.to_pylist(), has_folder=bool(videos))
    path.write_text(page, "utf-8", "replace")
