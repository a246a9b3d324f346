"""Drop annotations, and record in the corpus's provenance how many went and why."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import Annotations, counted, joined, opposites
from adverb_mining.errors import InputError
from adverb_mining.provenance import Stage


def drop_contradictions(corpus: Annotations) -> Annotations:
    """Drop both rows of a `corpus` where one clip and action has an adverb and its antonym."""
    key = ("clip_id", "clustered_action", "clustered_adverb")
    opposed = joined(opposites(corpus.rows, corpus.antonyms), *key)
    is_contradicted = pc.is_in(opposed, joined(corpus.rows, *key).combine_chunks())
    return _keep(corpus, pc.invert(is_contradicted), "contradictions", "has the antonym too")


def keep_clips(corpus: Annotations, clips: Collection[str]) -> Annotations:
    """Keep the rows of a `corpus` that are of these `clips`."""
    is_present = pc.is_in(corpus.rows["clip_id"], pa.array(clips, pa.string()))
    if corpus.set_aside:
        corpus = replace(corpus, set_aside=keep_clips(corpus.set_aside, clips))
    return _keep(corpus, is_present, "clips", "clip is not present")


def drop_rare_adverbs(corpus: Annotations, min_rows: int) -> Annotations:
    """Set aside each adverb of a `corpus` that has under `min_rows` rows, and with it its antonym."""
    counts = counted(corpus.rows["clustered_adverb"])
    kept = {}
    left_out = {}
    for adverb, antonym in sorted(corpus.antonyms.items()):
        if min(counts[adverb], counts[antonym]) >= min_rows:
            kept[adverb] = antonym
        else:
            left_out[adverb] = counts[adverb]
    is_kept = pc.is_in(corpus.rows["clustered_adverb"], pa.array(kept.keys(), pa.string()))
    antonyms = {adverb: corpus.antonyms[adverb] for adverb in left_out}
    set_aside = _set_aside(corpus, corpus.rows.filter(pc.invert(is_kept)), antonyms)
    corpus = _keep(corpus, is_kept, "rare adverbs", "adverb or its antonym is rare")
    provenance = corpus.provenance.updated(adverbs_left_out=left_out, antonyms_left_out=antonyms, min_rows=min_rows)
    return replace(corpus, antonyms=kept, provenance=provenance, set_aside=set_aside)


def _set_aside(corpus: Annotations, rows: pa.Table, antonyms: dict[str, str]) -> Annotations | None:
    """These rows of these adverbs, together with any that the corpus had set aside before."""
    kinds = corpus.kinds
    if corpus.set_aside:
        rows = pa.concat_tables([corpus.set_aside.rows, rows])
        antonyms = corpus.set_aside.antonyms | antonyms
        kinds = corpus.set_aside.kinds | kinds
    return Annotations(corpus.corpus, rows, antonyms, kinds=kinds) if rows.num_rows else None


def refuse_if_empty(corpora: Sequence[Annotations], min_rows: int) -> None:
    """Raise an error that says what to try, if no row of the `corpora` has passed the filter of `min_rows`."""
    if any(corpus.rows.num_rows for corpus in corpora):
        return
    names = ", ".join(corpus.corpus for corpus in corpora)
    counts = []
    for corpus in corpora:
        counts += [f"{adverb} {rows:,}" for adverb, rows in corpus.provenance.adverbs_left_out.items() if rows]
    if not counts:
        raise InputError(
            f"{names}: no rows, as no caption has a verb with an adverb of the vocabulary. Check that the captions "
            "are English and in the right column, or try 'adverb-mining clusters suggest' for words to add."
        )
    lower = "a lower `min_rows`, " if min_rows > 1 else ""
    raise InputError(
        f"{names}: no rows are left, as no adverb and its antonym both have {min_rows} ({', '.join(counts)}). "
        f"Try more captions, {lower}or 'adverb-mining mine', which keeps every pair."
    )


def _keep(corpus: Annotations, mask: pa.ChunkedArray, name: str, reason: str) -> Annotations:
    rows = corpus.rows.filter(mask)
    stage = Stage.of(name, "rows", len(rows), {reason: len(corpus.rows) - len(rows)})
    return replace(corpus, rows=rows, provenance=corpus.provenance.with_stage(stage))
