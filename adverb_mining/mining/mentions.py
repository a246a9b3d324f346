"""Stream a corpus's captions into batches of mentions."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from adverb_mining.corpora.reading import Reading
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
_FINDINGS = pa.schema(
    [
        ("action", pa.string()),
        ("adverb", pa.string()),
        ("clustered_action", pa.string()),
        ("clustered_adverb", pa.string()),
        ("rejected_by", pa.string()),
        ("position", pa.int32()),
        ("evidence", pa.string()),
    ]
)


class CorpusMiner:
    """Mines one corpus, and counts what each stage keeps."""

    def __init__(self, reading: Reading, runner: Runner, progress: Progress) -> None:
        self._reading = reading
        self._runner = runner
        self._progress = progress
        self._resumed_before = runner.resumed
        self._screened_captions = 0
        self._parsed_texts = 0
        self._captions_with_mentions = 0
        self._mentions = 0

    def mentions(self) -> Iterator[pa.Table]:
        """Yield the mentions in batches, in the order of their captions."""
        schema = CANDIDATES if self._runner.job.keep_rejected else MENTIONS
        for captions in self._screened_blocks():
            yield conform(self._mine_block(captions), schema)

    def provenance(self) -> Provenance:
        """Return how the mentions were made. Ask once they have all been taken."""
        read = self._reading.captions
        screened = self._screened_captions
        with_mentions = self._captions_with_mentions
        stages = [
            Stage.of("read", "captions", read, self._reading.unusable),
            Stage.of("screen", "captions", screened, {"no pair is possible": read - screened}),
            Stage.of("parse", "captions", with_mentions, {"no pair holds": screened - with_mentions}),
            Stage.of("mine", "mentions", self._mentions, {}),
        ]
        job = self._runner.job
        provenance = self._reading.provenance().updated(
            recipe=job.recipe_fingerprint, parser=job.parser_fingerprint, stages=stages
        )
        resumed = self._runner.resumed - self._resumed_before
        if resumed:
            provenance = provenance.updated(resumed_captions=resumed)
        return provenance

    def _screened_blocks(self) -> Iterator[pa.Table]:
        """Yield the captions that pass the screen, in blocks."""
        job = self._runner.job
        screen = job.miner().screen
        task = f"Reading {self._reading.corpus}"
        block: list[pa.RecordBatch] = []
        captions_in_block = 0
        captions_read = 0
        for batch in self._batches():
            passes = screen.passes(batch["caption"].to_pylist(), keep_rejected=job.keep_rejected)
            passed = batch.filter(passes)
            block.append(passed)
            captions_in_block += passed.num_rows
            captions_read += batch.num_rows
            self._progress(task, captions_read, None)
            if captions_in_block >= _WORTH_WORKERS:
                self._runner.start_workers()
            if captions_in_block >= BLOCK_CAPTIONS:
                yield pa.Table.from_batches(block)
                block = []
                captions_in_block = 0
        self._progress(task, captions_read, captions_read)
        if captions_in_block:
            yield pa.Table.from_batches(block)

    def _batches(self) -> Iterator[pa.RecordBatch]:
        for table in self._reading.batches():
            yield from table.to_batches(_SCREEN_BATCH)

    def _mine_block(self, captions: pa.Table) -> pa.Table:
        """Return a row for each finding of each caption. A text that recurs is parsed once."""
        texts = _distinct_texts(captions)
        findings, text_of_finding = self._parse(texts)
        text_of_caption = pc.index_in(captions["caption"], texts).to_numpy()
        caption_rows, finding_rows = _join_on_text(text_of_caption, text_of_finding)
        mentions = captions.take(caption_rows)
        for name in findings.column_names:
            mentions = mentions.append_column(name, findings[name].take(finding_rows))

        accepted = np.asarray(mentions["rejected_by"].is_null())
        self._screened_captions += len(captions)
        self._captions_with_mentions += len(np.unique(caption_rows[accepted]))
        self._mentions += int(accepted.sum())

        if "word_times" in mentions.column_names:
            mentions = around_the_moment(mentions)
        return mentions

    def _parse(self, texts: pa.Array) -> tuple[pa.Table, NDArray[np.int64]]:
        """Return the findings of the texts in order, and the number of each finding's text."""
        task = f"Parsing {self._reading.corpus}"
        total = self._parsed_texts + len(texts)
        starts = range(0, len(texts), SHARD_CAPTIONS)
        shards = (texts[start : start + SHARD_CAPTIONS].to_pylist() for start in starts)
        tables = []
        text_numbers = []
        for start, shard_findings in zip(starts, self._runner.map(shards), strict=True):
            rows = []
            for number, finding in shard_findings:
                rows.append(finding._asdict())
                text_numbers.append(start + number)
            tables.append(pa.Table.from_pylist(rows, _FINDINGS))
            self._parsed_texts = min(self._parsed_texts + SHARD_CAPTIONS, total)
            self._progress(task, self._parsed_texts, total)
        return pa.concat_tables(tables), np.array(text_numbers, np.int64)


def _distinct_texts(captions: pa.Table) -> pa.Array:
    """Return each text of the captions once, the longest first."""
    # Sorting makes the shards, and so every sum in the parser, independent of the input's order.
    # Captions of one length also finish their parses together.
    texts = pc.unique(captions["caption"])
    table = pa.table({"text": texts, "length": pc.binary_length(texts)})
    table = table.sort_by([("length", "descending"), ("text", "ascending")])
    return table["text"].combine_chunks()


def _join_on_text(
    text_of_caption: NDArray[np.int32], text_of_finding: NDArray[np.int64]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Pair each caption with each finding of its text, and return the row of each pair's caption and finding."""
    # The findings are in the order of the texts, so those of one caption are a range.
    first_finding = np.searchsorted(text_of_finding, text_of_caption)
    counts = np.searchsorted(text_of_finding, text_of_caption, "right") - first_finding
    caption_rows = np.repeat(np.arange(len(counts)), counts)
    first_pair = np.cumsum(counts) - counts
    rank_in_caption = np.arange(len(caption_rows)) - first_pair[caption_rows]
    return caption_rows, first_finding[caption_rows] + rank_in_caption
