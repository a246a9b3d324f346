"""The command that fetches the published release."""

import shlex
from typing import Any

import click

import adverb_mining
from adverb_mining import defaults
from adverb_mining.cli.dataset_display import show_dataset
from adverb_mining.cli.display import progress_bars, say


@click.command()
@click.argument("source", metavar="[LOCAL_COPY]", required=False)
@click.option("--out", default=defaults.PUBLISHED_FOLDER, metavar="FOLDER", help="Where the converted release goes.")
def published(**settings: Any) -> None:
    """Fetch Doughty and Snoek's datasets and splits, and convert them row for row.

    With LOCAL_COPY, a clone, folder or zip of hazeld/PseudoAdverbs, nothing is downloaded.
    """
    with progress_bars() as progress:
        dataset = adverb_mining.download_published(**settings, progress=progress)
    show_dataset(dataset)
    folder = shlex.quote(str(dataset.folder))
    say()
    say(f"The splits keep their faults. To list them: adverb-mining check {folder}")
    say(f"To mend them: adverb-mining clean {folder} --out cleaned")


DOWNLOADS = [published]
