"""The commands that make a feature store."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

import click

import adverb_mining
from adverb_mining import defaults
from adverb_mining.cli import options
from adverb_mining.cli.display import progress_bars, say

if TYPE_CHECKING:
    from adverb_mining.video.run_report import StoredFeatures

_store_options = options.together(
    click.option("--out", required=True, metavar="FOLDER", help="The feature store, which is made or added to."),
    click.option("--replace", is_flag=True, help="Discard the clips that the store has, instead of adding to them."),
)


@click.command()
@click.argument("clips", metavar="CLIPS_FOLDER")
@_store_options
@click.option("--streams", default=",".join(defaults.STREAMS), metavar="NAMES", help="motion alone needs no download.")
@click.option("--views", default="", metavar="NAMES", help="Also weak and strong (FixMatch), fast (TCL), or all.")
@click.option(
    "--encoder",
    default=defaults.ENCODER,
    metavar="NAME_OR_FOLDER",
    help="The appearance stream's image or video model.",
)
@options.device
@options.together(options.seed, options.workers, options.scheduler)
def features(**settings: Any) -> None:
    """Turn a folder of clips into one vector a second. Run it again to resume, or to add new clips."""
    # Each worker would print its own bars and notes over ours. Faults in loading a model are raised, not printed.
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    with progress_bars() as progress:
        result = adverb_mining.features(**settings, progress=progress)
    _show(result, "extracted")


@click.command()
@click.argument("sources", metavar="PATH...", nargs=-1, required=True)
@_store_options
@click.option("--streams", metavar="NAMES", help="appearance (_rgb), motion (_flow) or both.  [default: those found]")
@click.option(
    "--extra-axis",
    type=click.Choice(defaults.EXTRA_AXES),
    default=defaults.EXTRA_AXIS,
    help="For an axis after time: the authors train on its mean, and test on its first entry.",
)
def import_features(**settings: Any) -> None:
    """Store features made elsewhere: I3D or S3D files of the papers, or a .npy file for each clip."""
    with progress_bars() as progress:
        result = adverb_mining.import_features(**settings, progress=progress)
    _show(result, "imported")


def _show(result: StoredFeatures, verb: str) -> None:
    for fault in result.broken.values():
        say(f"Skipped {fault}")
    counts = {verb: result.added, "already done": result.resumed, "skipped": len(result.broken)}
    counts["removed as outdated"] = len(result.removed)
    say("Clips: " + ", ".join(f"{count:,} {name}" for name, count in counts.items() if count))
    store = result.store
    streams = " + ".join(f"{name} {width:,}" for name, width in store.streams.items())
    noun = "clip" if len(store) == 1 else "clips"
    say(
        f"{store.folder} holds {len(store):,} {noun}: "
        f"{len(store.vectors()):,} seconds of {streams} values, with the views {', '.join(store.views)}"
    )


COMMANDS = [features, import_features]
