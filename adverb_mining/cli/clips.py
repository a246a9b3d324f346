"""The commands that fetch clips and subtitles."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import adverb_mining
from adverb_mining import defaults
from adverb_mining.cli import options
from adverb_mining.cli.display import progress_bars, say, say_note, table
from adverb_mining.cli.flags import with_flags
from adverb_mining.clips import states

if TYPE_CHECKING:
    from adverb_mining.clips.fetched import Fetched
    from adverb_mining.clips.ledger import Entry

_download_options = options.together(
    click.option("--cookies", metavar="FILE", help="A cookies.txt, to ask as a signed-in viewer. It is only read."),
    click.option("--cookies-from-browser", metavar="NAME[:PROFILE]", help="Use a browser's cookies, such as firefox."),
    click.option("--url-template", metavar="ADDRESS", help="For ids of another site, as https://vimeo.com/{id}."),
    click.option(
        "--per-hour",
        default=defaults.PER_HOUR,
        type=click.FloatRange(min=0),
        metavar="N",
        help="Videos to ask for in an hour, or 0 for no pacing.",
    ),
    click.option(
        "--pause",
        default=defaults.PAUSE,
        type=click.FloatRange(min=0),
        metavar="SECONDS",
        help="The first pause at a rate limit, or 0 to stop there.",
    ),
    click.option(
        "--retry",
        multiple=True,
        type=click.Choice(states.RETRIED_ON_REQUEST),
        metavar="STATE",
        help=f"Also ask again for those in this state: {', '.join(states.RETRIED_ON_REQUEST)}.",
    ),
    click.option("--limit", type=click.IntRange(min=0), metavar="N", help="Take at most N videos. 0 only reports."),
    click.option(
        "--workers",
        default=defaults.DOWNLOAD_WORKERS,
        type=click.IntRange(min=1),
        metavar="N",
        help="Videos at a time.",
    ),
)


@click.command()
@click.argument("annotations", metavar="ANNOTATIONS...", nargs=-1, required=True)
@click.option("--out", required=True, metavar="FOLDER", help="Where the clips go.")
@click.option("--from", "from_", metavar="FOLDER", help="Cut from these videos, and download nothing.")
@click.option(
    "--resolution",
    default=defaults.RESOLUTION,
    metavar="PIXELS",
    help="Shrink the shorter side to this, or 0 for the video's own size.",
)
@_download_options
def clips(**settings: Any) -> None:
    """Fetch the clips of a dataset, a split or a table of annotations.

    Run it again to resume: it asks only for what can still succeed.
    """
    with progress_bars() as progress:
        fetched = adverb_mining.download_clips(**settings, progress=progress)
    _show_summary(fetched, "clips", settings["limit"])


@click.command()
@click.argument("videos", metavar="VIDEOS...", nargs=-1, required=True)
@click.option("--out", required=True, metavar="FOLDER", help="Where the subtitle files go.")
@click.option("--language", default=defaults.LANGUAGE, metavar="CODE", help="The language of the subtitles.")
@click.option(
    "--prefer",
    type=click.Choice(defaults.SUBTITLE_KINDS),
    default=defaults.SUBTITLE_KIND,
    help="Which to take where a video has both.",
)
@_download_options
def subtitles(**settings: Any) -> None:
    """Fetch videos' subtitles, for build to mine.

    VIDEOS are YouTube ids, addresses, a file with one on each line, or a table with a column of them.
    """
    with progress_bars() as progress:
        fetched = adverb_mining.download_subtitles(**settings, progress=progress)
    _show_summary(fetched, "subtitle files", settings["limit"])


def _show_summary(fetched: Fetched, things: str, limit: int | None) -> None:
    rows = []
    for state, count in fetched.counts.items():
        rows.append((state, count, with_flags(states.MEANINGS[state])))
    table(f"{things.capitalize()} by state", ["State", "Count", "Meaning"], rows)
    say()
    for state, entry in sorted(_first_failures(fetched).items()):
        say_note(f"{state}, such as {entry.id[:60]}: {entry.detail}")
    file_count = len(fetched.files)
    say(f"{file_count:,} of {len(fetched.entries):,} {things} are in {fetched.folder}, {fetched.new:,} new.")
    say(f"Every state and reason is in {fetched.ledger}")
    if fetched.stopped:
        raise click.ClickException(with_flags(fetched.stopped))
    if file_count == 0 and limit != 0:
        raise click.ClickException(f"None of the {things} could be had. The table says why.")


def _first_failures(fetched: Fetched) -> dict[str, Entry]:
    """For each state without a file, the first entry that gives a reason."""
    failures: dict[str, Entry] = {}
    for entry in fetched.entries:
        if entry.detail and entry.state not in states.ON_DISK:
            failures.setdefault(entry.state, entry)
    return failures


COMMANDS: list[click.Command] = []
DOWNLOADS: list[click.Command] = [clips, subtitles]
