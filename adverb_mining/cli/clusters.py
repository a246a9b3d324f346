"""The commands for a vocabulary of one's own."""

from typing import Any

import click

import adverb_mining
from adverb_mining import defaults
from adverb_mining.cli import options
from adverb_mining.cli.display import progress_bars, say, table


@click.group()
def clusters() -> None:
    """Copy the vocabulary to edit it, and find the words that it misses."""


@clusters.command()
@click.option("--out", required=True, metavar="FOLDER", help="Where the tables go.")
def copy(out: str) -> None:
    """Write the bundled tables to a folder, to edit and then pass as --clusters."""
    tables = adverb_mining.copy_clusters(out)
    say(f"Wrote {len(tables)} tables to {out}. Edit them, and build with --clusters {out}")


@clusters.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--top",
    default=defaults.TOP_SUGGESTIONS,
    type=click.IntRange(min=1),
    metavar="N",
    help="How many adverbs, and verbs, to list.",
)
@click.option(
    "--max-captions",
    default=defaults.MAX_CAPTIONS,
    type=click.IntRange(min=1),
    metavar="N",
    help="Parse no more sentences than this.",
)
@click.option("--wordnet", metavar="FOLDER", help="WordNet's database files.  [default: fetched on first use]")
@options.as_json
@options.together(options.recipe, options.clusters, options.model, options.workers, options.reading, options.speech)
def suggest(sources: tuple[str, ...], as_json: bool, **settings: Any) -> None:
    """List frequent verbs and adverbs that the vocabulary misses, each with a proposal."""
    with progress_bars() as progress:
        suggestions = adverb_mining.suggest_clusters(options.as_names(sources), **settings, progress=progress)
    if as_json:
        click.echo(suggestions.to_json(orient="records", indent=2))
        return
    parsed = suggestions.attrs["parsed"]
    read = suggestions.attrs["read"]
    say(f"Counts are for all {read:,} captions, from {parsed:,} distinct sentences. Paired: the mentions a word adds.")
    for kind, rows in suggestions.groupby("kind"):
        _show_missing(str(kind), rows)
    if suggestions.empty:
        say("The vocabulary misses no verb or adverb of these captions.")


def _show_missing(kind: str, rows: Any) -> None:
    """Print the suggestions of one kind, with an empty cell for each missing value."""
    rows = rows.drop(columns="kind").astype(object)
    if kind == "verb":
        rows = rows.drop(columns="antonym")
    rows = rows.where(rows.notna(), None)
    header = [name.title() for name in rows.columns]
    table(f"Missing {kind}s", header, rows.itertuples(index=False))


COMMANDS = [clusters]
