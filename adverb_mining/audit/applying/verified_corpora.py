"""The annotations of a verified dataset, with the record of how many rows were judged."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.audit.answers import RIGHT
from adverb_mining.audit.applying.edits import Edits
from adverb_mining.audit.applying.matching import Matched
from adverb_mining.audit.verdicts import DISPUTED
from adverb_mining.dataset.annotations import Annotations, counted
from adverb_mining.dataset.splits.verdict import within
from adverb_mining.dataset.verdict_column import CORRECTED, JUDGED_WRONG, is_corrected
from adverb_mining.provenance import Stage, Verification
from adverb_mining.schema import ANNOTATIONS, with_columns

_MADE_RARE = "corrected to an adverb that is set aside"
_NAME_DIGITS = 12


def verify_corpus(corpus: Annotations, edits: Edits, matched: Matched, antonyms: Mapping[str, str]) -> Annotations:
    """Return a corpus without its wrong rows, and with its corrections and verdicts.

    Args:
        corpus: The corpus, with the rows that it has set aside.
        edits: What becomes of each row.
        matched: Who judged each row.
        antonyms: The antonyms of the whole dataset.
    """
    set_aside = corpus.set_aside or Annotations(corpus.corpus, ANNOTATIONS.empty_table(), {}, kinds=corpus.kinds)
    rows, removed = _edited(corpus.rows, edits)
    rare_rows, _ = _edited(set_aside.rows, edits)
    verification = _verification(corpus, pa.concat_tables([corpus.rows, set_aside.rows]), edits, matched)

    # A corrected row goes where the corpus has the other rows of its new adverb.
    rare_adverbs = pa.array(antonyms.keys() - corpus.antonyms.keys(), pa.string())
    leaves = pc.and_(is_corrected(rows), within(rows["clustered_adverb"], rare_adverbs))
    joins = pc.and_not(is_corrected(rare_rows), within(rare_rows["clustered_adverb"], rare_adverbs))
    verified = replace(corpus, rows=pa.concat_tables([rows.filter(pc.invert(leaves)), rare_rows.filter(joins)]))
    rare_rows = pa.concat_tables([rare_rows.filter(pc.invert(joins)), rows.filter(leaves)])
    if corpus.set_aside or len(rare_rows):
        rare_antonyms = {adverb: antonyms[adverb] for adverb in sorted(rare_adverbs.to_pylist())}
        verified.set_aside = replace(set_aside, rows=rare_rows, antonyms=rare_antonyms | set_aside.antonyms)
    if corpus.other_captions:
        verified.other_captions = _captions_of_staying_rows(corpus.other_captions, [corpus.rows, set_aside.rows], edits)

    gains = counted(rare_rows["clustered_adverb"])
    gains.subtract(counted(set_aside.rows["clustered_adverb"]))
    left_out = {adverb: count + gains[adverb] for adverb, count in corpus.provenance.adverbs_left_out.items()}
    stage = Stage.of("audit", "rows", len(verified.rows), {**removed, _MADE_RARE: len(rows.filter(leaves))})
    verified.provenance = corpus.provenance.with_stage(stage).updated(
        verified=verification, adverbs_left_out=left_out, summary=verified.summary()
    )
    return verified


def _edited(rows: pa.Table, edits: Edits) -> tuple[pa.Table, Counter[str]]:
    """The rows that stay, as they will be, and the number that go for each reason."""
    reasons = edits.of(rows)["removed_because"]
    return edits.relabelled(rows.filter(reasons.is_null())), counted(reasons.drop_null())


def _captions_of_staying_rows(captions: pa.Table, tables: Iterable[pa.Table], edits: Edits) -> pa.Table:
    """The further captions of the rows that stay, each under the id that its row now has."""
    rows = pa.concat_tables(tables)
    rows = rows.filter(edits.of(rows)["removed_because"].is_null())
    new_ids = edits.relabelled(rows)["row_id"].take(pc.index_in(captions["row_id"], rows["row_id"].combine_chunks()))
    return with_columns(captions, row_id=new_ids).filter(new_ids.is_valid())


def _verification(corpus: Annotations, rows: pa.Table, edits: Edits, matched: Matched) -> Verification:
    """The record of all audits so far, which may have judged more than these `rows`. A row that two did counts once."""
    edited, reasons = _edited(rows, edits)
    verdicts = counted(edited["verdict"])
    removed = reasons[JUDGED_WRONG]
    reviewers: set[str] = set()
    for key, judgement in matched.judgements.items():
        if key.corpus == corpus.corpus:
            reviewers.update(map(_hashed, judgement.reviewers))
    earlier = corpus.provenance.verified
    if earlier:
        removed += earlier.removed
        reviewers.update(earlier.reviewers)
        verdicts.update({RIGHT: earlier.right, CORRECTED: earlier.corrected, DISPUTED: earlier.disputed})
        verdicts.subtract(counted(rows["verdict"].drop_null()))
    return Verification(
        judged=verdicts[RIGHT] + verdicts[CORRECTED] + verdicts[DISPUTED] + removed,
        right=verdicts[RIGHT],
        corrected=verdicts[CORRECTED],
        disputed=verdicts[DISPUTED],
        removed=removed,
        reviewers=sorted(reviewers),
    )


def _hashed(reviewer: str) -> str:
    return hashlib.sha256(reviewer.encode()).hexdigest()[:_NAME_DIGITS]
