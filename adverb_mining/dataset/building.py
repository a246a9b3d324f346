"""From the readings of corpora to their annotations."""

from collections.abc import Sequence
from pathlib import Path

from adverb_mining import resources
from adverb_mining.corpora.reading import Reading
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.merge import gathered, merge_mentions
from adverb_mining.dataset.replacing import refuse_namesake, source_digest
from adverb_mining.io.tables.memory import MemoryTable
from adverb_mining.mining.mentions import CorpusMiner
from adverb_mining.mining.runner import Runner
from adverb_mining.progress import Progress
from adverb_mining.provenance import Provenance
from adverb_mining.schema import MENTIONS, conform


def annotate(
    readings: Sequence[Reading], runner: Runner, kinds: dict[str, str], folder: Path, replace: bool, progress: Progress
) -> list[Annotations]:
    """Mine each corpus, and merge its mentions.

    Args:
        readings: The corpora.
        runner: What parses their captions.
        kinds: The kind of each adverb.
        folder: The dataset that they will go to.
        replace: Whether they may replace corpora of the same names from other sources there.
        progress: Called with a task's name, the amount done and the total.
    """
    if not replace:
        for reading in readings:
            refuse_namesake(folder, reading.corpus, _with_source(reading.provenance(), reading, folder))
    corpora = []
    for reading in readings:
        miner = CorpusMiner(reading, runner, progress)
        mentions = gathered(conform(batch, MENTIONS) for batch in miner.mentions())
        provenance = _with_source(miner.provenance(), reading, folder)
        corpus = merge_mentions(reading.corpus, mentions, runner.job.recipe, provenance)
        if not replace:
            refuse_namesake(folder, corpus.corpus, provenance, corpus)
        corpus.kinds = kinds
        corpora.append(corpus)
    return corpora


def _with_source(provenance: Provenance, reading: Reading, folder: Path) -> Provenance:
    provenance = provenance.updated(sample=reading.source == resources.SAMPLE / reading.corpus)
    if isinstance(reading.source, MemoryTable):  # it has no place, so only its content makes it the same source
        return provenance.updated(source=provenance.inputs[0].sha256)
    if reading.source and not reading.is_known:
        return provenance.updated(source=source_digest(reading.source, folder))
    return provenance
