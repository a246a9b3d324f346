"""The commands that make a dataset."""

from typing import Any

import click

import adverb_mining
from adverb_mining import defaults
from adverb_mining.cli import options
from adverb_mining.cli.dataset_display import show_dataset, show_rare_adverbs, show_reading
from adverb_mining.cli.display import progress_bars, say, table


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
    for corpus, provenance in dataset.corpora.items():
        show_reading(corpus, provenance)
        show_rare_adverbs(corpus, provenance)
    show_dataset(dataset)


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--out", required=True, metavar="FILE.parquet", help="Where the mentions go.")
@click.option("--keep-rejected", is_flag=True, help="Also write rejected candidates, each with its rule.")
@options.mining
def mine(sources: tuple[str, ...], **settings: Any) -> None:
    """Find the verb and adverb pairs of captions. A SOURCE is as for build."""
    with progress_bars() as progress:
        mined = adverb_mining.mine(options.as_names(sources), **settings, progress=progress)
    for corpus, provenance in mined.corpora.items():
        show_reading(corpus, provenance)
    say(f"Wrote {mined.rows:,} rows to {mined.path}")


@click.command()
@click.argument("annotations", metavar="ANNOTATIONS...", nargs=-1, required=True)
@click.option("--out", metavar="FOLDER", help="Where the splits go.  [default: the folder given]")
@options.splitting
@options.clusters
@options.reading
def split(**settings: Any) -> None:
    """Split annotations: a folder that build wrote, or tables."""
    with progress_bars() as progress:
        dataset = adverb_mining.split(**settings, progress=progress)
    show_dataset(dataset)


@click.command()
@click.argument("sentence")
@options.together(options.recipe, options.clusters, options.model)
@click.option("--speech", is_flag=True, help="Take the sentence for transcribed speech.")
def explain(**settings: Any) -> None:
    """Show a sentence's parse, its pairs, and why others were rejected."""
    explanation = adverb_mining.explain(**settings)
    parse = []
    for word in explanation.words:
        parse.append((word.text, word.tag, word.relation, explanation.words[word.head].text, word.cluster))
    table("Parse", ["Word", "Tag", "Relation", "Head", "Cluster"], parse)
    if not explanation.candidates:
        say()
        say("No pair: no adverb of the vocabulary belongs to a verb of the vocabulary.")
        return
    pairs = []
    for pair in explanation.candidates:
        verdict = f"rejected by {pair.rejected_by}" if pair.rejected_by else "kept"
        clusters = f"{pair.clustered_action}:{pair.clustered_adverb}"
        pairs.append((f"{pair.action} {pair.adverb}", clusters, verdict, pair.evidence))
    table("Pairs", ["Words", "Clusters", "Verdict", "Evidence"], pairs)


COMMANDS = [build, mine, split, explain]
