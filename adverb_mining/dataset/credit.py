"""Which known corpus a dataset's rows really come from. A name proves nothing: anyone may call a file vatex.csv."""

import re

import pyarrow as pa

from adverb_mining.corpora.corpus import Corpus
from adverb_mining.corpora.known import CORPORA
from adverb_mining.corpora.youtube import ids_on_youtube
from adverb_mining.provenance import Provenance

_SAMPLED_ROWS = 200


def known_corpus(name: str, provenance: Provenance, rows: pa.Table | None) -> Corpus | None:
    """Return the corpus to credit, or None if the captions are the user's own.

    Args:
        name: The corpus's name in the dataset.
        provenance: How its rows were made.
        rows: Its annotations, if they are at hand.
    """
    corpus = CORPORA.get(name)
    if corpus is None or provenance.source:  # only a user's own table or narration has a source
        return None
    if rows is None or not rows.num_rows:
        return corpus if provenance.inputs else None
    # Annotations that a user brings, or a user's captions in the corpus's layout, are told by their ids.
    sampled = rows.take(list(range(0, rows.num_rows, rows.num_rows // _SAMPLED_ROWS + 1)))
    clip_ids = sampled["clip_id"].to_pylist()
    named_alike = [clip_id for clip_id in clip_ids if re.fullmatch(corpus.clip_ids, clip_id)]
    if len(named_alike) < len(clip_ids) / 2:
        return None
    videos = set(sampled["youtube_id"].drop_null().to_pylist())
    if corpus.on_youtube and len(ids_on_youtube(videos)) < len(videos) / 2:
        return None
    return corpus
