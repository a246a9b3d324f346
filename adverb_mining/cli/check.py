"""The command that checks the promises of splits, whoever made them."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import click

import adverb_mining
from adverb_mining import defaults
from adverb_mining.cli import options
from adverb_mining.cli.display import plain, progress_bars, say, say_note, table
from adverb_mining.cli.evaluation_display import NO_GROUP

if TYPE_CHECKING:
    from adverb_mining.dataset.splits.checked import CheckedSplit

_METRICS = {
    "antonym_accuracy_macro": "Accuracy by adverb",
    "antonym_accuracy": "Accuracy by row",
    "map_weighted": "Weighted mAP",
    "map_macro": "Macro mAP",
}
_INDENT = " " * 12


@click.command()
@click.argument("folder", metavar="SPLIT_FOLDER")
@click.option("--task", type=click.Choice(defaults.TASKS), help="Whose promises to check.  [default: the split's own]")
@options.as_json
@options.reading
@click.pass_context
def check(context: click.Context, as_json: bool, **settings: Any) -> None:
    """Check a split for leaks, and exit with 1 if it breaks a promise.

    SPLIT_FOLDER holds train and test as tables. For a folder of splits, all are checked.
    """
    with progress_bars() as progress:
        checked = adverb_mining.check(**settings, progress=progress)
    if as_json:
        click.echo(json.dumps(checked.as_json(), indent=2))
    elif len(checked.splits) == 1:
        _show_one_split(checked.splits[0])
    else:
        _show_splits(checked.splits)
    context.exit(0 if checked.passed else 1)


def _show_one_split(split: CheckedSplit) -> None:
    sizes = ", ".join(f"{part} {rows:,}" for part, rows in split.rows.items())
    say(f"{split.name} ({split.task}): {sizes}")
    say()
    for verdict in split.verdicts:
        if verdict.kept:
            click.echo(f"  {click.style('kept', fg='green')}    {plain(verdict.promise)}")
    _show_faults(split)
    if split.video_blind:
        _show_priors(split)
    say()
    if split.broken:
        say(f"Promises broken: {len(split.broken)} of {len(split.verdicts)}.")
    else:
        say(f"All {len(split.verdicts)} promises{_caveat([split])} are kept.")


def _show_faults(split: CheckedSplit) -> None:
    """Print the promises that are broken or not made, and what could not be checked."""
    for verdict in split.broken:
        click.echo(f"  {click.style('BROKEN', fg='red', bold=True)}  {plain(verdict.promise)}")
        evidence = []
        if verdict.rows:
            evidence.append(f"{verdict.rows:,} of {split.rows[verdict.part]:,} {verdict.part} rows")
        if verdict.detail:
            evidence.append(verdict.detail)
        say(_INDENT + ": ".join(evidence))
        for example in verdict.examples:
            say(f"{_INDENT}e.g. {example}")
    for verdict in split.not_promised:
        say(f"  Not promised: {verdict.promise} ({verdict.detail})")
    for promise in split.not_checked:
        say_note(f"  Not checked: {promise}")


def _show_priors(split: CheckedSplit) -> None:
    rows = []
    for prior, scores in split.video_blind.items():
        cells = [scores.get(metric) for metric in _METRICS]  # unpaired adverbs have no accuracy
        rows.append((prior, *cells))
    title = "Without the video, by counting training pairs (chance accuracy is 0.5)"
    table(title, ["Prior", *_METRICS.values()], rows)
    say()
    if not split.paired_rows:
        say(NO_GROUP.format(part="test"))
        return
    say(f"Paired accuracy rests on {split.paired_rows:,} test rows. The action alone gets 0.500.")
    if split.from_length is None:
        say("The clip's length is not scored: too few of the clips have times.")
    else:
        say(f"The clip's length alone gets {split.from_length:.3f}.")


def _show_splits(splits: list[CheckedSplit]) -> None:
    rows = []
    for split in splits:
        if split.broken or split.not_checked or split.not_promised:
            say(split.name)
            _show_faults(split)
        broken = len(split.broken)
        kept = len(split.verdicts) - broken
        accuracies = [scores.get(defaults.PAPER_METRIC) for scores in split.video_blind.values()]
        from_action = max((accuracy for accuracy in accuracies if accuracy is not None), default=None)
        rows.append((split.name, split.rows["test"], kept, broken, from_action, split.from_length))
    header = ["Split", "Test", "Kept", "Broken", "From action", "From length"]
    table("Promises, and what a model gets without the video (chance is 0.5)", header, rows)
    say()
    say("From action: the better prior's accuracy by adverb. From length: paired accuracy, if the clips have times.")
    say()
    faulty = [split for split in splits if split.broken]
    if faulty:
        say(f"Splits that break a promise: {len(faulty)} of {len(splits)}.")
    else:
        say(f"Every promise{_caveat(splits)} is kept.")


def _caveat(splits: list[CheckedSplit]) -> str:
    if any(split.not_checked for split in splits):
        return " that could be checked"
    return " made" if any(split.not_promised for split in splits) else ""


COMMANDS = [check]
