"""Drop annotations, and record in the corpus's provenance how many went and why."""

from collections.abc import Collection
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import Annotations, joined, opposites
from adverb_mining.provenance import Stage


def drop_contradictions(corpus: Annotations) -> Annotations:
    """Drop both rows where one clip and action has an adverb and its antonym."""
    key = ("clip_id", "clustered_action", "clustered_adverb")
    opposed = pc.is_in(
        joined(opposites(corpus.rows, corpus.antonyms), *key), joined(corpus.rows, *key).combine_chunks()
    )
    return _keep(corpus, pc.invert(opposed), "contradictions", "has the antonym too")


def keep_clips(corpus: Annotations, clips: Collection[str]) -> Annotations:
    return _keep(corpus, pc.is_in(corpus.rows["clip_id"], pa.array(clips, pa.string())), "clips", "clip is not present")


def drop_rare_adverbs(corpus: Annotations, min_rows: int) -> Annotations:
    """Drop each adverb with fewer rows, and with it its antonym."""
    counts = dict.fromkeys(sorted(corpus.antonyms), 0)
    counts |= {one["values"]: one["counts"] for one in pc.value_counts(corpus.rows["clustered_adverb"]).to_pylist()}
    kept = {one: corpus.antonyms[one] for one in counts if min(counts[one], counts[corpus.antonyms[one]]) >= min_rows}
    mask = pc.is_in(corpus.rows["clustered_adverb"], pa.array(kept.keys(), pa.string()))
    left_out = {adverb: count for adverb, count in counts.items() if adverb not in kept}
    corpus = _keep(corpus, mask, "rare adverbs", "adverb or its antonym is rare")
    provenance = corpus.provenance.updated(adverbs_left_out=left_out, min_rows=min_rows)
    return replace(corpus, antonyms=kept, provenance=provenance)


def _keep(corpus: Annotations, mask: pa.ChunkedArray, name: str, reason: str) -> Annotations:
    rows = corpus.rows.filter(mask)
    stage = Stage.of(name, "rows", len(rows), {reason: len(corpus.rows) - len(rows)})
    return replace(corpus, rows=rows, provenance=corpus.provenance.with_stage(stage))
