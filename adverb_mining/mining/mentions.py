"""Stream a corpus's captions into batches of mentions."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from adverb_mining.corpora.reading import Reading
from adverb_mining.mining.moments import around_the_moment
from adverb_mining.mining.runner import Runner
from adverb_mining.mining.screening import SENTENCES, screened, slices_by_size
from adverb_mining.mining.sentences import PAIR_FIELDS, sentences_of_each, words_before
from adverb_mining.mining.shards import BYTES_WORTH_WORKERS, SHARD_BYTES, MiningJob
from adverb_mining.progress import Progress
from adverb_mining.provenance import Fingerprint, Provenance, Stage
from adverb_mining.schema import CANDIDATES, MENTIONS, SOURCE_ROW, conform, with_columns

BLOCK_BYTES = 48_000_000
"""How much of the screened captions is held, merged and sorted together. It bounds the memory."""
_MENTION_BATCH_BYTES = 16_000_000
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
        """Yield the mentions in batches, in the order of their captions. Those from memory have source rows."""
        schema = CANDIDATES if self._runner.job.keep_rejected else MENTIONS
        for captions in self._screened_blocks():
            for mentions in self._mine_block(captions):
                has_source_rows = SOURCE_ROW.name in mentions.column_names
                yield conform(mentions, schema.append(SOURCE_ROW) if has_source_rows else schema)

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
        job = self._job()
        provenance = self._reading.provenance().updated(
            recipe=job.recipe_fingerprint, parser=job.parser_fingerprint, stages=stages
        )
        if job.speech_judge:
            provenance = provenance.updated(speech_judge=Fingerprint(name="bundled", sha256=job.speech_judge))
        resumed = self._runner.resumed - self._resumed_before
        if resumed:
            provenance = provenance.updated(resumed_captions=resumed)
        return provenance

    def _job(self) -> MiningJob:
        """Return the job for this corpus. Ask once its first captions are read."""
        job = self._runner.job
        return job.for_speech() if self._reading.is_spoken else job

    def _screened_blocks(self) -> Iterator[pa.Table]:
        """Yield the captions that pass the screen, in blocks."""
        job = self._runner.job
        screen = job.miner().screen
        task = f"Reading {self._reading.corpus}"
        block: list[pa.Table] = []
        block_bytes = 0
        sentence_bytes = 0
        for batch in self._reading.batches():
            for passed in screened(batch, screen, job.keep_rejected):
                block.append(passed)
                block_bytes += passed.nbytes
                sentence_bytes += passed[SENTENCES].nbytes
                if sentence_bytes >= BYTES_WORTH_WORKERS:
                    self._runner.start_workers()
                if block_bytes >= BLOCK_BYTES:
                    yield pa.concat_tables(block)
                    block = []
                    block_bytes = 0
            self._progress(task, self._reading.captions, None)
        self._progress(task, self._reading.captions, self._reading.captions)
        if any(map(len, block)):
            yield pa.concat_tables(block)

    def _mine_block(self, captions: pa.Table) -> Iterator[pa.Table]:
        """Yield a row for each finding of each caption. A sentence that recurs is parsed once."""
        captions = captions.combine_chunks()
        findings = self._findings(captions[SENTENCES])
        caption_rows = findings["caption_row"].to_numpy()
        accepted = np.asarray(findings["rejected_by"].is_null())
        self._screened_captions += len(captions)
        self._captions_with_mentions += len(np.unique(caption_rows[accepted]))
        self._mentions += int(accepted.sum())

        # Every mention repeats its caption, and a long one may have hundreds.
        sizes = pc.binary_length(captions["caption"]).to_numpy()[caption_rows]
        for rows in slices_by_size(sizes, _MENTION_BATCH_BYTES):
            mentions = captions.drop_columns(SENTENCES).take(caption_rows[rows])
            for name in findings.column_names:
                mentions = mentions.append_column(name, findings[name][rows])
            if "word_times" in mentions.column_names:
                mentions = around_the_moment(_with_positions_in_captions(mentions))
            yield mentions

    def _findings(self, sentence_lists: pa.ChunkedArray) -> pa.Table:
        """Return the distinct findings of each list of sentences, with the list's row and the sentence."""
        sentences = pc.list_flatten(sentence_lists)
        texts = _distinct_texts(sentences)
        findings, text_of_finding = self._parse(texts)
        sentence_rows, finding_rows = _join_on_text(pc.index_in(sentences, texts).to_numpy(), text_of_finding)
        findings = findings.take(finding_rows).append_column("sentence", sentences.take(sentence_rows))
        findings = findings.append_column("caption_row", pc.list_parent_indices(sentence_lists).take(sentence_rows))
        return _first_of_each(findings, ["caption_row", *PAIR_FIELDS])

    def _parse(self, texts: pa.Array) -> tuple[pa.Table, NDArray[np.int64]]:
        """Return the findings of the texts in order, and the number of each finding's text."""
        task = f"Parsing {self._reading.corpus}"
        parsed_before = self._parsed_texts
        spans = list(slices_by_size(pc.binary_length(texts).to_numpy(), SHARD_BYTES))
        shards = (texts[span].to_pylist() for span in spans)
        tables = []
        text_numbers = []
        for span, shard_findings in zip(spans, self._runner.map(self._job(), shards), strict=True):
            rows = []
            for number, finding in shard_findings:
                rows.append(finding._asdict())
                text_numbers.append(span.start + number)
            tables.append(pa.Table.from_pylist(rows, _FINDINGS))
            self._parsed_texts = parsed_before + span.stop
            self._progress(task, self._parsed_texts, parsed_before + len(texts))
        return pa.concat_tables(tables), np.array(text_numbers, np.int64)


def _first_of_each(table: pa.Table, key: list[str]) -> pa.Table:
    """Return the first row of a table for each value of the `key` columns, in the table's order."""
    numbered = table.append_column("row", pa.array(np.arange(len(table))))
    firsts = numbered.group_by(key, use_threads=False).aggregate([("row", "min")])
    return table.take(np.sort(firsts["row_min"].to_numpy()))


def _with_positions_in_captions(mentions: pa.Table) -> pa.Table:
    """Return the mentions with each verb's position counted from the start of its caption, not of its sentence."""
    captions = mentions["caption"].to_pylist()
    skipped = list(map(words_before, mentions["sentence"].to_pylist(), captions, sentences_of_each(captions)))
    return with_columns(mentions, position=pc.add(mentions["position"], pa.array(skipped, pa.int32())))


def _distinct_texts(sentences: pa.ChunkedArray) -> pa.Array:
    """Return each of the sentences once, the longest first."""
    # Sorting makes the shards, and so every sum in the parser, independent of the input's order.
    # Sentences of one length also finish their parses together.
    texts = pc.unique(sentences)
    table = pa.table({"text": texts, "length": pc.binary_length(texts)})
    table = table.sort_by([("length", "descending"), ("text", "ascending")])
    return table["text"].combine_chunks()


def _join_on_text(
    text_of_sentence: NDArray[np.int32], text_of_finding: NDArray[np.int64]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Pair each sentence with each finding of its text, and return the row of each pair's sentence and finding."""
    # The findings are in the order of the texts, so those of one sentence are a range.
    first_finding = np.searchsorted(text_of_finding, text_of_sentence)
    counts = np.searchsorted(text_of_finding, text_of_sentence, "right") - first_finding
    sentence_rows = np.repeat(np.arange(len(counts)), counts)
    first_pair = np.cumsum(counts) - counts
    rank_in_sentence = np.arange(len(sentence_rows)) - first_pair[sentence_rows]
    return sentence_rows, first_finding[sentence_rows] + rank_in_sentence
