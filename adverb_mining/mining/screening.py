"""Keep the captions that have a sentence worth parsing, each with those sentences."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from adverb_mining.mining.screen import Screen
from adverb_mining.mining.sentences import split_sentences

SENTENCES = "sentences"
_BATCH_BYTES = 2_000_000


def screened(captions: pa.Table, screen: Screen, keep_rejected: bool) -> Iterator[pa.Table]:
    """Yield the captions that pass, in order, with a further column that lists their passing sentences.

    Args:
        captions: Any number of captions.
        screen: Judges each sentence by its wording.
        keep_rejected: Whether a sentence passes though a rule objects to its verb or its adverb.
    """
    for rows in slices_by_size(pc.binary_length(captions["caption"]).to_numpy(), _BATCH_BYTES):
        batch = captions[rows]
        sentences = split_sentences(batch["caption"].combine_chunks())
        passes = screen.passes(sentences.texts, keep_rejected=keep_rejected)
        passing_rows, counts = np.unique(sentences.captions[passes], return_counts=True)
        lists = pa.LargeListArray.from_arrays(np.cumsum([0, *counts]), sentences.texts.filter(passes))
        yield batch.take(passing_rows).append_column(SENTENCES, lists)


def slices_by_size(sizes: NDArray[np.integer], limit: int) -> Iterator[slice]:
    """Cut items of these `sizes` into runs that are each as long as `limit` allows, but never empty."""
    totals = np.cumsum(sizes, dtype=np.int64)
    start = 0
    while start < len(sizes):
        room = totals[start] - sizes[start] + limit
        end = max(start + 1, int(np.searchsorted(totals, room, "right")))
        yield slice(start, end)
        start = end
