"""The commands that make a dataset."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

import adverb_mining
from adverb_mining import defaults
from adverb_mining.cli import options
from adverb_mining.cli.display import progress_bars, say, table

if TYPE_CHECKING:
    from adverb_mining.dataset.dataset_folder import Dataset

_SHOWN_RECORDS = 3


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--out", required=True, metavar="FOLDER", help="Where the dataset goes.")
@click.option(
    "--min-rows",
    default=defaults.MIN_ROWS,
    type=click.IntRange(min=1),
    metavar="N",
    help="Drop a rarer adverb, and its antonym.",
)
@click.option("--replace", is_flag=True, help="Replace a corpus of the same name that came from another source.")
@options.splitting
@options.mining
def build(**settings: Any) -> None:
    """Mine, filter and split captions into a dataset.

    A SOURCE is vatex, msr-vtt or activitynet (downloaded), sample (bundled), or a file or folder of captions.
    """
    with progress_bars() as progress:
        dataset = adverb_mining.build(**settings, progress=progress)
    for corpus, record in dataset.corpora.items():
        _show_reading(corpus, record)
        _show_left_out(corpus, record)
    show_dataset(dataset)


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--out", required=True, metavar="FILE.parquet", help="Where the mentions go.")
@click.option("--keep-rejected", is_flag=True, help="Also write rejected candidates, each with its rule.")
@options.mining
def mine(**settings: Any) -> None:
    """Find the verb and adverb pairs of captions. A SOURCE is as for build."""
    with progress_bars() as progress:
        mined = adverb_mining.mine(**settings, progress=progress)
    for corpus, record in mined.corpora.items():
        _show_reading(corpus, record)
    say(f"Wrote {mined.rows:,} rows to {mined.path}")


@click.command()
@click.argument("annotations", metavar="ANNOTATIONS...", nargs=-1, required=True)
@click.option("--out", metavar="FOLDER", help="Where the splits go.  [default: the folder given]")
@options.splitting
@options.clusters
@options.reading
def split(**settings: Any) -> None:
    """Split annotations: a folder that build wrote, or Parquet or CSV files."""
    with progress_bars() as progress:
        dataset = adverb_mining.split(**settings, progress=progress)
    show_dataset(dataset)


@click.command()
@click.argument("dataset", metavar="DATASET_FOLDER")
@click.option("--out", required=True, metavar="FOLDER", help="Where the export goes.")
@click.option(
    "--format",
    type=click.Choice(defaults.EXPORT_FORMATS),
    default=defaults.EXPORT_FORMAT,
    help="csv is the layout of the authors' loader.",
)
def export(**settings: Any) -> None:
    """Write a dataset for Hugging Face datasets, or for the authors' loader."""
    exported = adverb_mining.export(**settings)
    say(f"Wrote {len(exported.splits)} splits to {exported.folder}")


@click.command()
@click.argument("sentence")
@options.together(options.recipe, options.clusters, options.model)
def explain(**settings: Any) -> None:
    """Show a sentence's parse, its pairs, and why others were rejected."""
    explanation = adverb_mining.explain(**settings)
    words = explanation.words
    table(
        "Parse",
        ["Word", "Tag", "Relation", "Head", "Cluster"],
        ((*word[:3], words[word.head].text, word.cluster) for word in words),
    )
    if not explanation.candidates:
        say()
        say("No pair: no adverb of the vocabulary belongs to a verb of the vocabulary.")
        return
    rows = (
        (
            f"{one.action} {one.adverb}",
            f"{one.clustered_action}:{one.clustered_adverb}",
            f"rejected by {one.rejected_by}" if one.rejected_by else "kept",
        )
        for one in explanation.candidates
    )
    table("Pairs", ["Words", "Clusters", "Verdict"], rows)


def _show_reading(corpus: str, record: dict[str, Any]) -> None:
    stages = {stage["stage"]: stage for stage in record["stages"]}
    say(f"{corpus}: {stages['read']['kept']:,} captions, {stages['mine']['kept']:,} mentions")
    if resumed := record.get("resumed_captions"):
        say(f"{corpus}: resumed, with {resumed:,} captions already parsed")
    for reason, count in stages["read"]["dropped"].items():
        records = [f"{one['file']}, {one['record']}" for one in record["unusable_records"] if one["reason"] == reason]
        more = "; ..." if count > _SHOWN_RECORDS else ""
        say(f"{corpus}: {count:,} unusable, {reason}: {'; '.join(records[:_SHOWN_RECORDS])}{more}")


def _show_left_out(corpus: str, record: dict[str, Any]) -> None:
    left_out = record["adverbs_left_out"]
    if rare := [f"{adverb} ({rows})" for adverb, rows in left_out.items() if rows]:
        say(f"{corpus}: left out, as the adverb or its antonym has under {record['min_rows']} rows: {', '.join(rare)}")
    if absent := [adverb for adverb, rows in left_out.items() if not rows]:
        say(f"{corpus}: no rows of {', '.join(absent)}")


def show_dataset(dataset: Dataset) -> None:
    for name, reason in dataset.skipped_splits.items():
        say(f"Skipped {name}: {reason}")
    say(f"Report: {dataset.report}")
    if dataset.splits:
        rows = (
            (name, *split["rows"].values(), sum(split["dropped"].values())) for name, split in dataset.splits.items()
        )
        table(
            f"Splits in {dataset.folder / 'splits'}",
            ["Split", "Train", "Validation", "Unlabelled", "Test", "Dropped"],
            rows,
        )
    counts = ("clips", "rows", "adverbs", "actions", "pairs")
    lines = ((name, *(record["summary"][count] for count in counts)) for name, record in dataset.corpora.items())
    table(f"Annotations in {dataset.folder / 'annotations'}", ["Dataset", *map(str.title, counts)], lines)


COMMANDS = [build, mine, split, export, explain]
