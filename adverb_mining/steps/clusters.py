"""Start a vocabulary of one's own, and find what it misses."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

import pandas as pd

from adverb_mining import resources
from adverb_mining.corpora import sources as corpus_sources
from adverb_mining.errors import InputError, OutputError
from adverb_mining.io.executors import Workers
from adverb_mining.io.output_file import atomic_file
from adverb_mining.mining.shards import make_job, start_worker
from adverb_mining.mining.suggestions.census import ADVERB, VERB, Use, sample, unknown_uses
from adverb_mining.mining.suggestions.proposals import Proposal, Proposer
from adverb_mining.mining.suggestions.wordnet import open_wordnet
from adverb_mining.mining.syntax import Lists
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source

_SHARD = 1000
_WORTH_WORKERS = 4000


def copy_clusters(out: Source) -> list[Path]:
    """Write the bundled tables to the folder `out`, to edit and then pass as `clusters`. No edit is overwritten."""
    folder, bundled = Path(out).expanduser(), resources.CLUSTERS
    tables = {folder / path.relative_to(bundled): path.read_bytes() for path in sorted(bundled.rglob("*.toml"))}
    for path, content in tables.items():
        if path.exists() and not (path.is_file() and path.read_bytes() == content):
            raise OutputError(f"{path}: differs from the bundled table, and would be lost. Give another --out.")
    for path, content in tables.items():
        with atomic_file(path) as staged:
            staged.write_bytes(content)
    return list(tables)


def suggest_clusters(
    sources: Source | Iterable[Source],
    *,
    top: int = 25,
    max_captions: int = 40_000,
    wordnet: Source | None = None,
    recipe: str = "clean",
    clusters: Source | None = None,
    model: Source | None = None,
    columns: Mapping[str, str] | None = None,
    workers: int | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Return the `top` most frequent adverbs, and verbs, that the vocabulary misses.

    The columns are kind, word, count, paired (the uses that would give a mention), cluster, antonym, reason and
    example. At most `max_captions` distinct captions are parsed, and `attrs` says how many were read and parsed.
    `wordnet` is a folder of WordNet's database files. Without it, WordNet is fetched on first use.
    """
    if min(top, max_captions) < 1:
        raise InputError(f"top is {top} and max_captions is {max_captions}. Give 1 or more for each.")
    job = make_job(recipe, clusters, model)
    readings = corpus_sources.read(corpus_sources.locate(sources, progress), columns)
    proposer = Proposer(open_wordnet(Path(wordnet).expanduser() if wordnet else None, progress), job.recipe.vocabulary)
    captions, read = sample((batch for reading in readings for batch in reading.batches()), job, max_captions)
    found: list[Use] = []
    with Workers(workers) as pool:
        if len(captions) > _WORTH_WORKERS:
            pool.start(partial(start_worker, job))
        shards = [
            pool.submit(unknown_uses, job, captions[start : start + _SHARD])
            for start in range(0, len(captions), _SHARD)
        ]
        for done, result in enumerate(shards, 1):
            found += result()
            progress("Parsing", min(done * _SHARD, len(captions)), len(captions))
    not_worth_adding = Lists(job.recipe)["not_worth_suggesting"]
    uses = [use._replace(word=proposer.lemma(use.word)) if use.kind == VERB else use for use in found]
    uses = [use for use in uses if use.word not in not_worth_adding and use.word not in job.recipe.vocabulary.actions]
    table = _tally(uses, top)
    adverbs = {use.word for use in uses if use.kind == ADVERB}
    proposals = [
        proposer.for_verb(word) if kind == VERB else proposer.for_adverb(word, adverbs)
        for kind, word in zip(table.kind, table.word, strict=True)
    ]
    table = pd.concat(
        [table.drop(columns="example"), pd.DataFrame(proposals, columns=Proposal._fields), table.example], axis=1
    )
    table.attrs = {"read": read, "parsed": len(captions)}
    return table


def _tally(uses: list[Use], top: int) -> pd.DataFrame:
    # The uses are in order of length, so the example is a short caption, and one with a pair if there is any.
    frame = pd.DataFrame(uses, columns=Use._fields).sort_values("paired", ascending=False, kind="stable")
    table = frame.groupby(["kind", "word"], as_index=False).agg(
        count=("word", "size"), paired=("paired", "sum"), example=("caption", "first")
    )
    table = table.sort_values(["kind", "paired", "count", "word"], ascending=[True, False, False, True])
    return table.groupby("kind").head(top).reset_index(drop=True)
