"""The command that turns votes into labels."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

import click

import adverb_mining
from adverb_mining import defaults
from adverb_mining.cli import options
from adverb_mining.cli.display import say, say_note, table

if TYPE_CHECKING:
    import pyarrow as pa

_SHOWN_VOTERS = 20


@click.command()
@click.argument("votes", metavar="VOTES.csv")
@click.option("--out", required=True, metavar="LABELS.csv", help="Where item, label and probability go.")
@click.option("--voters-out", metavar="FILE.csv", help="Also write each voter's reliability.")
@click.option(
    "--method",
    type=click.Choice(defaults.CONSENSUS_METHODS),
    default=defaults.CONSENSUS_METHOD,
    help="em starts from the spectral estimate and refines it.",
)
@options.encoding
def consensus(**settings: Any) -> None:
    """Label items from yes/no votes, trusting each voter as far as the votes warrant.

    VOTES.csv has one row a vote, with the columns item, voter and vote. No true answers are needed.
    """
    agreed = adverb_mining.audit_consensus(**settings)
    _show_voters(agreed.voters)
    for note in agreed.notes:
        say_note(note)
    counts = Counter(agreed.labels["label"].to_pylist())
    tally = ", ".join(f"{count:,} {label}" for label, count in counts.most_common())
    say(f"Wrote {len(agreed.labels):,} labels to {settings['out']}: {tally}")


def _show_voters(voters: pa.Table) -> None:
    """Print the voters, or the two ends of a long list. Print nothing if no voter has a reliability."""
    rated = voters.drop_null()
    if not len(rated):
        return
    title = "Voters"
    shown = voters
    if len(voters) > _SHOWN_VOTERS:
        title = f"The most and least reliable of {len(voters):,} voters (--voters-out lists all)"
        shown = rated
    if len(shown) > _SHOWN_VOTERS:
        half = _SHOWN_VOTERS // 2
        shown = shown.take([*range(half), *range(len(shown) - half, len(shown))])
    rows = [list(voter.values()) for voter in shown.to_pylist()]
    table(title, ["Voter", "Votes", "Balanced accuracy"], rows)
    say()
