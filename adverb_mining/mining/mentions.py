"""Stream a corpus's captions into batches of mentions."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from adverb_mining.corpora.reading import Reading
from adverb_mining.mining.miner import Finding
from adverb_mining.mining.moments import around_the_moment
from adverb_mining.mining.runner import Runner
from adverb_mining.progress import Progress
from adverb_mining.provenance import Provenance, Stage
from adverb_mining.schema import CANDIDATES, MENTIONS, conform

SHARD_CAPTIONS = 500
BLOCK_CAPTIONS = 300_000
"""How many screened captions are held, merged and sorted together. It bounds the memory."""
_WORTH_WORKERS = 4000
_SCREEN_BATCH = 20_000
_FINDINGS = pa.schema((name, pa.int32() if name == "position" else pa.string()) for name in Finding._fields)


class CorpusMiner:
    """Mines one corpus, and counts what each stage keeps."""

    def __init__(self, reading: Reading, runner: Runner, progress: Progress) -> None:
        self._reading = reading
        self._runner = runner
        self._progress = progress
        self._counts: Counter[str] = Counter()
        self._resumed_before = runner.resumed

    def mentions(self) -> Iterator[pa.Table]:
        """Yield the mentions in batches, in the order of their captions."""
        schema = CANDIDATES if self._runner.job.keep_rejected else MENTIONS
        for captions in _screened_blocks(self._reading, self._runner, self._progress):
            yield conform(self._mine_block(captions), schema)

    def provenance(self) -> Provenance:
        """How the mentions were made. Ask once they have all been taken."""
        read = self._reading.captions
        screened = self._counts["screened"]
        fruitful = self._counts["fruitful"]
        stages = [
            Stage.of("read", "captions", read, self._reading.unusable),
            Stage.of("screen", "captions", screened, {"no pair is possible": read - screened}),
            Stage.of("parse", "captions", fruitful, {"no pair holds": screened - fruitful}),
            Stage.of("mine", "mentions", self._counts["mentions"], {}),
        ]
        job = self._runner.job
        provenance = self._reading.provenance().updated(
            recipe=job.recipe_fingerprint, parser=job.parser_fingerprint, stages=stages
        )
        resumed = self._runner.resumed - self._resumed_before
        return provenance.updated(resumed_captions=resumed) if resumed else provenance

    def _mine_block(self, captions: pa.Table) -> pa.Table:
        counts = self._counts
        # Sorting makes the shards, and so every sum in the parser, independent of the input's order.
        # Captions of one length also finish their parses together.
        texts = pa.table({"text": pc.unique(captions["caption"])})
        texts = texts.append_column("length", pc.binary_length(texts["text"]))
        texts = texts.sort_by([("length", "descending"), ("text", "ascending")])["text"].combine_chunks()
        counts["queued"] += len(texts)
        numbers, findings = [], []
        starts = range(0, len(texts), SHARD_CAPTIONS)
        shards = (texts[start : start + SHARD_CAPTIONS].to_pylist() for start in starts)
        for start, found in zip(starts, self._runner.map(shards), strict=True):
            numbers.append(start + np.array([number for number, _ in found], np.int64))
            findings.append(pa.Table.from_pylist([finding._asdict() for _, finding in found], _FINDINGS))
            counts["parsed"] = min(counts["parsed"] + SHARD_CAPTIONS, counts["queued"])
            self._progress(f"Parsing {self._reading.corpus}", counts["parsed"], counts["queued"])
        caption_rows, finding_rows = _matches(
            pc.index_in(captions["caption"], texts).to_numpy(), np.concatenate(numbers)
        )
        left, right = captions.take(caption_rows), pa.concat_tables(findings).take(finding_rows)
        accepted = np.asarray(right["rejected_by"].is_null())
        counts.update(
            screened=len(captions),
            fruitful=len(np.unique(caption_rows[accepted])),
            mentions=int(accepted.sum()),
        )
        mentions = pa.table(left.columns + right.columns, left.column_names + right.column_names)
        if "word_times" in mentions.column_names:
            mentions = around_the_moment(mentions)
        return mentions


def _screened_blocks(reading: Reading, runner: Runner, progress: Progress) -> Iterator[pa.Table]:
    screen = runner.job.miner().screen
    block: list[pa.RecordBatch] = []
    read = held = 0
    for batch in (part for table in reading.batches() for part in table.to_batches(_SCREEN_BATCH)):
        block.append(batch.filter(screen.passes(batch["caption"].to_pylist(), keep_rejected=runner.job.keep_rejected)))
        read, held = read + batch.num_rows, held + block[-1].num_rows
        progress(f"Reading {reading.corpus}", read, None)
        if held >= _WORTH_WORKERS:
            runner.spread()
        if held >= BLOCK_CAPTIONS:
            yield pa.Table.from_batches(block)
            block, held = [], 0
    progress(f"Reading {reading.corpus}", read, read)
    if held:
        yield pa.Table.from_batches(block)


def _matches(
    text_of_caption: NDArray[np.int32], text_of_finding: NDArray[np.int64]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Pair each caption with each finding of its text. The findings are in the order of the texts."""
    first = np.searchsorted(text_of_finding, text_of_caption)
    counts = np.searchsorted(text_of_finding, text_of_caption, "right") - first
    captions = np.repeat(np.arange(len(counts)), counts)
    return captions, np.arange(len(captions)) + (first - (np.cumsum(counts) - counts))[captions]
