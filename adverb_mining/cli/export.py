"""The command that exports a dataset."""

from typing import Any

import click

import adverb_mining
from adverb_mining import defaults
from adverb_mining.cli.display import say


@click.command()
@click.argument("dataset", metavar="DATASET_FOLDER")
@click.option("--out", required=True, metavar="FOLDER", help="Where the export goes.")
@click.option(
    "--format",
    type=click.Choice(defaults.EXPORT_FORMATS),
    default=defaults.EXPORT_FORMAT,
    help="csv is the layout of PseudoAdverbs and ReGaDa, and air that of air-cvpr23. questions is for testing a "
    "video-language model.",
)
@click.option("--wording", metavar="FILE", help="Your own English for the questions, as in wording.toml.")
@click.option("--url", metavar="ADDRESS", help="The dataset's page, for Croissant.  [default: the card]")
@click.option(
    "--creator",
    multiple=True,
    metavar="NAME",
    help="Who made it: a person, or {an organisation}. Repeat it for several.",
)
@click.option("--date-published", metavar="YYYY-MM-DD", help="When it is published.  [default: today]")
@click.option(
    "--license",
    metavar="ID",
    help="An SPDX id, a Hugging Face id or an address.  [default: the one that all the captions share]",
)
def export(**settings: Any) -> None:
    """Write a dataset or some splits for Hugging Face datasets, for the papers' code, or as questions."""
    exported = adverb_mining.export(**settings)
    say(f"Wrote {len(exported.splits)} splits to {exported.folder}")


COMMANDS = [export]
