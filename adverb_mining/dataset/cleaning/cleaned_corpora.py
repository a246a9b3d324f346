"""The annotations of a cleaned dataset, which the ids of its unlabelled rows refer to."""

from collections import Counter
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora.known import in_order
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.cleaning.caption_check import CaptionCheck
from adverb_mining.dataset.cleaning.originals import Originals
from adverb_mining.mining.shards import MiningJob
from adverb_mining.provenance import Cleaning, Stage


def clean_corpora(
    originals: Originals, captions: CaptionCheck, job: MiningJob, cleaning: Cleaning
) -> dict[str, Annotations]:
    """Return each corpus without the rows that their captions do not bear out. A row that leaks is true, and stays.

    Args:
        originals: What was read.
        captions: What the captions say of its rows.
        job: What judged them.
        cleaning: The record of this run, which each corpus's provenance gets.
    """
    labelled = originals.rows.filter(originals.rows["clustered_adverb"].is_valid())
    faulty_ids = pa.array(captions.faults.keys(), pa.string())
    corpora = {}
    for name in sorted(originals.corpora, key=in_order):
        rows = labelled.filter(pc.equal(labelled["corpus"], name))
        is_faulty = pc.is_in(rows["row_id"], faulty_ids)
        reasons = Counter(captions.faults[row_id].reason for row_id in rows["row_id"].filter(is_faulty).to_pylist())
        corpus = replace(originals.corpora[name], rows=rows.filter(pc.invert(is_faulty)))

        provenance = corpus.provenance.updated(cleaned=cleaning, summary=corpus.summary())
        if captions.count_unjudged(rows) < len(rows):  # a recipe that has seen no caption vouches for nothing
            stage = Stage.of("clean", "rows", len(corpus.rows), dict(reasons.most_common()))
            provenance = provenance.with_stage(stage)
            provenance = provenance.updated(recipe=job.recipe_fingerprint, parser=job.parser_fingerprint)
        corpora[name] = replace(corpus, provenance=provenance)
    return corpora
