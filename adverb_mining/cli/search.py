"""The command that finds clips by a sentence."""

from typing import Any

import click

import adverb_mining
from adverb_mining import defaults
from adverb_mining.cli import options
from adverb_mining.cli.display import progress_bars, say, say_note, table


@click.command()
@click.argument("sentence")
@click.option("--run", metavar="RUN", help="A trained run, whose actions and pairs are the concepts.")
@click.option("--features", metavar="FOLDER", help="The clips to search with --run.  [default: the run's own]")
@click.option("--scores", metavar="SCORES.csv", help="In place of a run: clip_id, then a column a concept.")
@click.option("--out", metavar="FILE.csv", help="Write every clip, in order.")
@click.option("--concepts-out", metavar="FILE.csv", help="Write the concepts used.")
@click.option("--html", metavar="FILE.html", help="Write the top clips as a page.")
@click.option("--clips", metavar="FOLDER", help="The videos that the page plays.")
@click.option(
    "--top", default=defaults.TOP_CLIPS, type=click.IntRange(min=1), metavar="N", help="Clips to print and to show."
)
@click.option(
    "--min-relevance",
    default=defaults.MIN_RELEVANCE,
    type=click.FloatRange(0, 1),
    metavar="X",
    help="Use no concept that fits less.",
)
@click.option(
    "--word-vectors",
    metavar="FILE_OR_NAME",
    help="A GloVe text file or a Hugging Face encoder.  [default: the run's, or a small encoder]",
)
@options.clusters
@options.device
@options.threads
def search(**settings: Any) -> None:
    """Rank clips by a sentence, with no examples.

    If no concept fits the sentence, this says so and exits with 1.
    """
    with progress_bars() as progress:
        ranking = adverb_mining.search(**settings, progress=progress)
    top = ranking.clips.slice(0, settings["top"])
    table("Concepts", ["Concept", "Relevance", "Reliability", "Weight"], _rows(ranking.concepts))
    for note in ranking.notes:
        say_note(note)
    table(f"The top {len(top):,} of {len(ranking.clips):,} clips", ["Rank", "Clip", "Score"], _rows(top))
    written = [settings[name] for name in ("out", "concepts_out", "html") if settings[name]]
    if written:
        say()
        say(f"Wrote {', '.join(written)}")


def _rows(arrow_table: Any) -> list[list[Any]]:
    return [list(row.values()) for row in arrow_table.to_pylist()]


COMMANDS = [search]
