"""The command that turns runs into the tables of a paper."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import click

import adverb_mining
from adverb_mining.baseline.metric_headings import METRIC_HEADINGS
from adverb_mining.cli import options
from adverb_mining.cli.display import plain, say, table
from adverb_mining.cli.flags import with_flags

if TYPE_CHECKING:
    from adverb_mining.baseline.summary.tables import ResultTables

_TERMINAL = "table"


@click.command()
@click.argument("runs", metavar="RUN...", nargs=-1, required=True)
@click.option(
    "--metric", type=click.Choice(list(METRIC_HEADINGS)), help="Show only this, with a column for each split."
)
@click.option("--against", metavar="METHOD", help="Compare every method with this.  [default: the best with all]")
@click.option("--without-action", is_flag=True, help="Give the metrics with no action label.")
@click.option(
    "--format", type=click.Choice([_TERMINAL, "markdown", "csv", "latex"]), default=_TERMINAL, help="How to print."
)
@options.as_json
def results(format: str, as_json: bool, **settings: Any) -> None:
    """Tabulate runs: mean ± SD over seeds, and paired differences.

    Each RUN is a run's folder, or a folder that holds runs.
    """
    summary = adverb_mining.results(**settings)
    notes = [with_flags(note) for note in summary.notes]
    if as_json:
        click.echo(json.dumps(summary.as_dict() | {"notes": notes}, indent=2))
    elif format == _TERMINAL:
        show_tables(summary)
    else:
        for line in summary.as_text(format).splitlines():
            say(line)
    for note in notes:
        click.echo(plain(note), err=True)


def show_tables(summary: ResultTables) -> None:
    """Print the means and the differences of a `summary`."""
    from adverb_mining.baseline.summary.grids import grids

    for grid in grids(summary):
        table(grid.title, grid.header, grid.rows)


COMMANDS = [results]
