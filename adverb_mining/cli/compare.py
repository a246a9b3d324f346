"""The command that compares two sets of annotations."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import click

import adverb_mining
from adverb_mining.cli import options
from adverb_mining.cli.display import progress_bars, say, say_note, table
from adverb_mining.cli.flags import with_flags

if TYPE_CHECKING:
    from adverb_mining.dataset.comparison.compared import Compared, ComparedCorpus

_LONGEST_EXAMPLE = 110


@click.command()
@click.argument("a")
@click.argument("b")
@click.option("--out", metavar="FILE", help="Write every row that only one set has, as .csv or .parquet.")
@click.option("--captions", multiple=True, metavar="SOURCE", help="What a set was built from. Can be repeated.")
@click.option("--recipe", metavar="NAME", help="Judge by this recipe a set that records none.")
@options.as_json
@options.together(options.clusters, options.model, options.workers, options.reading)
def compare(as_json: bool, **settings: Any) -> None:
    """Show what two sets of annotations share, and why they differ.

    A and B are folders that build or download published wrote, the authors' folders, or Parquet or CSV files.
    """
    with progress_bars() as progress:
        compared = adverb_mining.compare(**settings, progress=progress)
    if as_json:
        notes = [with_flags(note) for note in compared.notes]
        click.echo(json.dumps(compared.as_json() | {"notes": notes}, indent=2))
        return
    for corpus in compared.corpora:
        _show_adverbs(corpus)
        _show_reasons(corpus, having="A", lacking="B")
        _show_reasons(corpus, having="B", lacking="A")
    _show_totals(compared, title=f"A is {settings['a']}, and B is {settings['b']}")
    for note in compared.notes:
        say_note(note)
    if compared.path:
        say(f"Wrote {compared.differences.num_rows:,} rows to {compared.path}")
    elif compared.differences.num_rows:
        say("To write every differing row to a file, give --out.")
    else:
        say("No annotation differs.")


def _name(corpus: ComparedCorpus) -> str:
    if corpus.corpus_a == corpus.corpus_b:
        return corpus.corpus_a
    return f"{corpus.corpus_a} / {corpus.corpus_b}"


def _show_adverbs(corpus: ComparedCorpus) -> None:
    rows = [(adverb, *counts.values()) for adverb, counts in corpus.by_adverb.items()]
    table(f"{_name(corpus)}, by adverb", ["Adverb", "Shared", "Only in A", "Only in B"], rows)


def _show_reasons(corpus: ComparedCorpus, having: str, lacking: str) -> None:
    rows = []
    for tally in corpus.reasons:
        if tally["only_in"] != having:
            continue
        reason = tally["reason"]
        if tally["rule"]:
            reason += f" by {tally['rule']}"
        rows.append((reason, tally["rows"], _example(tally["example"])))
    if rows:
        table(f"{_name(corpus)}, only in {having}", [f"Why not in {lacking}", "Rows", "Example"], rows)


def _example(row: dict[str, str | None]) -> str:
    text = f"{row['clustered_action']} {row['clustered_adverb']}: {row['caption'] or row['clip_id']}"
    if len(text) <= _LONGEST_EXAMPLE:
        return text
    return text[: _LONGEST_EXAMPLE - len("...")] + "..."


def _show_totals(compared: Compared, title: str) -> None:
    rows = []
    repeats = 0
    for corpus in compared.corpora:
        rows.append((_name(corpus), corpus.rows_a, corpus.rows_b, corpus.shared, corpus.only_a, corpus.only_b))
        repeats += corpus.rows_a - corpus.shared - corpus.only_a
        repeats += corpus.rows_b - corpus.shared - corpus.only_b
    table(title, ["Corpus", "Rows in A", "Rows in B", "Shared", "Only in A", "Only in B"], rows)
    say()
    if repeats:
        say(f"Rows that repeat another's clip, action and adverb, and count once: {repeats:,}.")


COMMANDS = [compare]
