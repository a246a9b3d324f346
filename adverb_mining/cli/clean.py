"""The command that cleans splits that others made."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, Any

import click

import adverb_mining
from adverb_mining import defaults
from adverb_mining.cli import options
from adverb_mining.cli.dataset_display import show_dataset
from adverb_mining.cli.display import progress_bars, say, table

if TYPE_CHECKING:
    from adverb_mining.dataset.cleaning.cleaned_folder import Cleaned

_PARTS = ("train", "validation", "unlabelled", "test")


@click.command()
@click.argument("splits", metavar="SPLITS_FOLDER")
@click.option("--out", required=True, metavar="FOLDER", help="Where the cleaned dataset goes.")
@click.option("--task", type=click.Choice(defaults.TASKS), help="The splits' task.  [default: each split's own]")
@click.option("--replace", is_flag=True, help="Replace splits that were cleaned from another source.")
@options.together(options.seed, options.recipe, options.clusters, options.model, options.workers, options.reading)
def clean(**settings: Any) -> None:
    """Drop the wrong rows and the leaks of published splits.

    SPLITS_FOLDER is what download published wrote, one split's folder, or a folder of splits. A row stays in its part
    if the recipe finds it in its own caption. Leaks are mended outside test, and validation is carved from train.
    """
    with progress_bars() as progress:
        cleaned = adverb_mining.clean(**settings, progress=progress)
    _show_dropped(cleaned)
    show_promises(cleaned)
    say()
    show_dataset(cleaned)
    say()
    say(f"Each dropped row, with its reason: {cleaned.dropped_file}")
    say("Where test has lost rows, scores do not compare with those on the original split.")


def _show_dropped(cleaned: Cleaned) -> None:
    counts = {}
    for group in cleaned.dropped.group_by(["split", "reason", "part"]).aggregate([([], "count_all")]).to_pylist():
        counts[group["split"], group["reason"], group["part"]] = group["count_all"]
    rows = []
    for name, split in cleaned.splits.items():
        for place, reason in enumerate(split["dropped"]):
            cells = [counts.get((name, reason, part)) for part in _PARTS]
            rows.append((name if place == 0 else "", reason, *cells))
    if rows:
        table("Dropped rows", ["Split", "Reason", *map(str.title, _PARTS)], rows)


def show_promises(cleaned: Cleaned) -> None:
    """Print what the `cleaned` splits do not promise, and any fault that dropping rows outside test cannot mend."""
    waived = defaultdict(list)
    for name, split in cleaned.splits.items():
        for promise in split["not_promised"]:
            waived[promise].append(name)
    if waived:
        title = "Not promised, as it would take other rows or a smaller test (the report page has the details)"
        table(title, ["Promise", "Splits"], [(promise, ", ".join(names)) for promise, names in waived.items()])
    for name, split in cleaned.splits.items():
        for verdict in split.get("promises_broken", ()):
            say(f"{name}: still broken: {verdict['promise']} ({verdict['rows']:,} {verdict['part']} rows)")


COMMANDS = [clean]
