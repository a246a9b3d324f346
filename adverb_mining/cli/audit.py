"""The commands that audit annotations."""

from __future__ import annotations

import json
import shlex
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

import adverb_mining
from adverb_mining.cli import options
from adverb_mining.cli.display import say, table

if TYPE_CHECKING:
    from adverb_mining.audit.precision import Precision
    from adverb_mining.audit.report import AuditReport

_folder = click.argument("audit", metavar="AUDIT_FOLDER")


class _InOrderOfUse(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_InOrderOfUse)
def audit() -> None:
    """Measure a dataset's precision by watching a sample of it."""


@audit.command()
@click.argument("annotations", metavar="ANNOTATIONS...", nargs=-1, required=True)
@click.option("--out", required=True, metavar="FOLDER", help="Where the sample goes, and later the answers.")
@click.option("--count", type=int, metavar="N", help="Rows to draw.  [default: 200]")
@click.option("--margin", type=float, metavar="FRACTION", help="Draw enough for this margin: 0.05 is ±5 points.")
@click.option(
    "--expected-precision", default=0.5, metavar="FRACTION", help="What the margin assumes. 0.5 is the worst case."
)
@click.option("--stratify", is_flag=True, help="Draw from each adverb, so that rare ones are seen.")
@click.option(
    "--allocation",
    type=click.Choice(["equal", "square-root", "proportional"]),
    help="With --stratify, how an adverb's share follows its size.  [default: equal]",
)
@click.option("--corpus", metavar="NAME", help="Draw from this corpus only.")
@options.seed
def sample(**settings: Any) -> None:
    """Draw rows to audit.

    ANNOTATIONS is a folder that build wrote, a folder of the published release, or Parquet or CSV files.
    """
    drawn = adverb_mining.audit_sample(**settings)
    how = "stratified by adverb" if settings["stratify"] else "uniformly"
    say(f"Drew {drawn.rows:,} of the {drawn.population:,} rows of {', '.join(drawn.corpora)}, {how}.")
    say(f"Expect ±{drawn.margin * 100:.1f} points if the precision is {settings['expected_precision']:.0%}.")
    say(f"Next: adverb-mining audit review {shlex.quote(str(drawn.folder))}")


@audit.command()
@_folder
@click.option("--reviewer", metavar="NAME", help="Whose answers these are.  [default: the page asks]")
@click.option("--clips", metavar="FOLDER", help="Play videos from here. Those that it lacks play from YouTube.")
@click.option("--port", default=0, type=click.IntRange(0, 65535), metavar="N", help="0 takes any free port.")
@click.option("--browser/--no-browser", default=True, help="Open the page.")
def review(browser: bool, **settings: Any) -> None:
    """Answer the rows one at a time, in a local web page."""
    import webbrowser

    with adverb_mining.audit_review(**settings) as page, suppress(KeyboardInterrupt):
        neither = page.rows - page.local_videos - page.youtube_videos
        places = {"from local files": page.local_videos, "from YouTube": page.youtube_videos, "with no video": neither}
        shown = ", ".join(f"{count:,} {place}" for place, count in places.items() if count)
        say(f"{page.rows:,} rows: {shown}.")
        if settings["clips"] and not page.local_videos:
            say(f"{settings['clips']}: no video here is named after a row's clip_id or youtube_id.")
            say("A symbolic link that leads out of the folder is ignored.")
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
def export(**settings: Any) -> None:
    """Write the sample as a CSV, to answer in a spreadsheet."""
    sheet = adverb_mining.audit_export(**settings)
    say(f"Wrote {sheet.rows:,} rows to {sheet.path}. Fill in the answer column, and save it as CSV.")
    command = ["audit", "import", settings["audit"], str(sheet.path), "--reviewer", settings["reviewer"] or "NAME"]
    say(f"Next: adverb-mining {shlex.join(command)}")


@audit.command("import")
@_folder
@click.argument("sheet", metavar="SHEET.csv")
@click.option("--reviewer", required=True, metavar="NAME", help="Whose answers these are.")
@click.option("--replace", is_flag=True, help="Let the sheet change this reviewer's earlier answers.")
def import_(**settings: Any) -> None:
    """Read the answers of a filled-in CSV."""
    done = adverb_mining.audit_import(**settings)
    say(
        f"{done.reviewer}: {done.added:,} new answers, {done.changed:,} changed, {done.unchanged:,} as before. "
        f"Still unanswered: {done.unanswered:,}."
    )


@audit.command()
@_folder
@click.option("--out", metavar="FILE.csv", help="Also write each row with its verdict, weight and answers.")
@options.as_json
def report(as_json: bool, **settings: Any) -> None:
    """Show precision with 95% intervals, and agreement."""
    found = adverb_mining.audit_report(**settings)
    if as_json:
        click.echo(json.dumps(found.as_json(), indent=2))
        return
    _show_precision("By adverb", "Adverb", {name: one for name, one in found.adverbs.items() if one.sampled})
    if unsampled := [name for name, one in found.adverbs.items() if not one.sampled]:
        say(f"Not in the sample: {', '.join(unsampled)}. A sample drawn with --stratify has every adverb.")
    if len(found.corpora) > 1:
        _show_precision("By corpus", "Corpus", found.corpora)
    if len(found.reviewers) > 1:
        _show_reviewers(found)
    _show_overall(found)


def _show_overall(found: AuditReport) -> None:
    overall = found.overall
    say()
    if overall.precision is None:
        say("Precision: unknown, as no row was judged right or wrong.")
    else:
        weighted = ", weighted by adverb" * found.stratified
        say(f"Precision: {overall.precision:.1%} (95% interval {_interval(overall)}){weighted}")
    tally = ", ".join(f"{count:,} {verdict}" for verdict, count in overall.counts.items() if count)
    by = f", by {found.method}" * (len(found.reviewers) > 1)
    say(f"{overall.sampled:,} of {overall.population:,} rows{by}: {tally}")
    for note in found.notes:
        say(note)


def _show_precision(title: str, heading: str, groups: dict[str, Precision]) -> None:
    rows = (
        (name, one.population, one.judged, one.counts["unsure"], one.counts["unavailable"], *_figures(one))
        for name, one in groups.items()
    )
    table(title, [heading, "Rows", "Judged", "Unsure", "Unavailable", "Precision", "95% interval"], rows)


def _show_reviewers(found: AuditReport) -> None:
    header = ["Reviewer", "Judged", "Precision", "95% interval", *["Reliability"] * bool(found.reliability)]
    rows = ((name, one.judged, *_figures(one), found.reliability.get(name)) for name, one in found.reviewers.items())
    table("By reviewer", header, (row[: len(header)] for row in rows))
    agreement = found.agreement
    if not agreement or not agreement.rows:
        say("Agreement: unknown, as no row was judged by two reviewers.")
        return
    if agreement.pairs:
        pairs = ((" and ".join(one.reviewers), one.rows, f"{one.observed:.1%}", one.kappa) for one in agreement.pairs)
        table("Agreement on right or wrong", ["Reviewers", "Rows", "Same", "Cohen's kappa"], pairs)
    alpha, with_fault = (
        "undefined (all alike)" if value is None else f"{value:.3f}"
        for value in (agreement.alpha, agreement.alpha_with_fault)
    )
    say(f"Krippendorff's alpha over {agreement.rows:,} rows: {alpha}, and {with_fault} with the kind of fault")


def _figures(one: Precision) -> tuple[str, str]:
    return ("", "") if one.precision is None else (f"{one.precision:6.1%}", _interval(one))


def _interval(one: Precision) -> str:
    return f"{one.low:.1%} to {one.high:.1%}"
