"""The commands that audit annotations."""

from __future__ import annotations

import json
import shlex
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

import adverb_mining
from adverb_mining import defaults
from adverb_mining.cli import options
from adverb_mining.cli.audit_display import show_report, show_verified
from adverb_mining.cli.display import progress_bars, say

if TYPE_CHECKING:
    from adverb_mining.audit.server import Review

_folder = click.argument("audit", metavar="AUDIT_FOLDER")


class _InOrderOfUse(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """The commands in the order in which they were added, and not by the alphabet."""
        return list(self.commands)


@click.group(cls=_InOrderOfUse)
def audit() -> None:
    """Measure a dataset's precision by watching a sample of it, and correct it."""


@audit.command()
@click.argument("annotations", metavar="ANNOTATIONS...", nargs=-1, required=True)
@click.option("--out", required=True, metavar="FOLDER", help="Where the sample goes, and later the answers.")
@click.option(
    "--count", type=int, metavar="N", help=f"Rows to draw.  [default: {defaults.AUDIT_ROWS}, or a whole part]"
)
@click.option("--margin", type=float, metavar="FRACTION", help="Draw enough for this margin: 0.05 is ±5 points.")
@click.option(
    "--expected-precision",
    default=defaults.EXPECTED_PRECISION,
    metavar="FRACTION",
    help="What the margin assumes. 0.5 is the worst case.",
)
@click.option("--stratify", is_flag=True, help="Draw from each adverb, so that rare ones are seen.")
@click.option(
    "--allocation",
    type=click.Choice(defaults.ALLOCATIONS),
    help=f"With --stratify, how an adverb's share follows its size.  [default: {defaults.ALLOCATION}]",
)
@click.option("--corpus", metavar="NAME", help="Draw from this corpus only.")
@click.option("--split", metavar="NAME", help="Draw from one part of this split.")
@click.option(
    "--part",
    type=click.Choice(["train", "validation", "unlabelled", "test"]),
    help="With --split, the part to draw from.  [default: test]",
)
@options.seed
def sample(**settings: Any) -> None:
    """Draw rows to audit.

    ANNOTATIONS is a folder that build wrote, a folder of the published release, or Parquet or CSV files.
    """
    drawn = adverb_mining.audit_sample(**settings)
    source = ", ".join(drawn.corpora)
    if drawn.part:
        source += f" in {drawn.part}"
    if drawn.rows == drawn.population:
        say(f"Took all {drawn.rows:,} rows of {source}.")
    else:
        how = "stratified by adverb" if settings["stratify"] else "uniformly"
        say(f"Drew {drawn.rows:,} of the {drawn.population:,} rows of {source}, {how}.")
        say(f"Expect ±{drawn.margin * 100:.1f} points if the precision is {settings['expected_precision']:.0%}.")
    say(f"Next: adverb-mining audit review {shlex.quote(str(drawn.folder))}")


@audit.command()
@_folder
@click.option("--reviewer", metavar="NAME", help="Whose answers these are.  [default: the page asks]")
@click.option("--clips", metavar="FOLDER", help="Play videos from here. Those that it lacks play from YouTube.")
@click.option(
    "--port",
    default=defaults.PORT,
    type=click.IntRange(0, 65535),
    metavar="N",
    help="0 is a free one, the same each time.",
)
@click.option("--show-captions", is_flag=True, help="Show each row's caption, which may sway the reviewer.")
@click.option("--browser/--no-browser", default=True, help="Open the page.")
def review(browser: bool, **settings: Any) -> None:
    """Answer the rows one at a time, in a local web page."""
    import webbrowser

    with adverb_mining.audit_review(**settings) as page, suppress(KeyboardInterrupt):
        _show_video_sources(page, settings["clips"])
        say(f"Review at {page.url}")
        say("Every answer is saved at once. Ctrl-C stops, and the same command resumes.")
        if browser:
            webbrowser.open(page.url)
        page.wait()
    say(f"Next: adverb-mining audit report {shlex.quote(settings['audit'])}")


@audit.command()
@_folder
@click.option("--out", required=True, metavar="FILE.csv", help="Where the sheet goes.")
@click.option("--reviewer", metavar="NAME", help="Fill in this reviewer's answers so far.")
@click.option("--show-captions", is_flag=True, help="Add each row's caption, which may sway the reviewer.")
def export(**settings: Any) -> None:
    """Write the sample as a CSV, to answer in a spreadsheet."""
    sheet = adverb_mining.audit_export(**settings)
    say(f"Wrote {sheet.rows:,} rows to {sheet.path}. Fill in the answer column, and save it as CSV or .xlsx.")
    command = ["audit", "import", settings["audit"], str(sheet.path), "--reviewer", settings["reviewer"] or "NAME"]
    say(f"Next: adverb-mining {shlex.join(command)}")


@audit.command("import")
@_folder
@click.argument("sheet", metavar="SHEET.csv")
@click.option("--reviewer", required=True, metavar="NAME", help="Whose answers these are.")
@click.option("--replace", is_flag=True, help="Let the sheet change this reviewer's earlier answers.")
@options.encoding
def import_(**settings: Any) -> None:
    """Read the answers of a filled-in sheet: CSV or .xlsx."""
    imported = adverb_mining.audit_import(**settings)
    say(
        f"{imported.reviewer}: {imported.added:,} new answers, {imported.changed:,} changed, "
        f"{imported.unchanged:,} as before. Still unanswered: {imported.unanswered:,}."
    )


@audit.command()
@_folder
@click.option("--out", metavar="FILE.csv", help="Also write each row with its verdict, weight, answers and notes.")
@options.as_json
def report(as_json: bool, **settings: Any) -> None:
    """Show precision with 95% intervals, and agreement."""
    result = adverb_mining.audit_report(**settings)
    if as_json:
        click.echo(json.dumps(result.as_json(), indent=2))
    else:
        show_report(result)


@audit.command()
@_folder
@click.argument("dataset", metavar="DATASET")
@click.option("--out", required=True, metavar="FOLDER", help="Where the verified dataset goes.")
@click.option("--verified-test", is_flag=True, help="Keep in test only the rows that were judged right.")
def apply(**settings: Any) -> None:
    """Write the dataset without its wrong rows.

    DATASET is the folder or the table that was sampled. Corrections are made, and each row gets its verdict. No row
    changes its part, every promise is checked again, and a contrast test is balanced again.
    """
    with progress_bars() as progress:
        verified = adverb_mining.audit_apply(**settings, progress=progress)
    show_verified(verified)


def _show_video_sources(page: Review, clips: str | None) -> None:
    counts = {
        "from local files": page.local_videos,
        "from YouTube": page.youtube_videos,
        "with no video": page.rows - page.local_videos - page.youtube_videos,
    }
    tally = ", ".join(f"{count:,} {source}" for source, count in counts.items() if count)
    say(f"{page.rows:,} rows: {tally}.")
    if clips and not page.local_videos:
        say(f"{clips}: no video here is named after a row's clip_id or youtube_id.")
        say("A symbolic link that leads out of the folder is ignored.")
