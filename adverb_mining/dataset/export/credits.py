"""Whose work each corpus of an export is, and under which terms."""

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora.corpus import Corpus
from adverb_mining.dataset.credit import known_corpus
from adverb_mining.dataset.manifest import DatasetManifest
from adverb_mining.provenance import Provenance

ID_COLUMNS = ["corpus", "clip_id", "youtube_id"]
_SAMPLE_LICENCE = "MIT"


class CorpusCredit(NamedTuple):
    """A line that credits a corpus, and the terms that cover all of its rows, if those are known."""

    line: str
    terms: str | None


def corpus_credits(manifest: DatasetManifest, tables: list[pa.Table]) -> list[CorpusCredit]:
    """Return the credit of each corpus in the `manifest`. The ids in the `tables` tell which corpus it really is."""
    ids = pa.concat_tables([table.select(ID_COLUMNS) for table in tables])
    credits = []
    for name, provenance in manifest.corpora.items():
        corpus = known_corpus(name, provenance, ids.filter(pc.field("corpus") == name))
        credits.append(CorpusCredit(f"{name}: {_credit(corpus, provenance)}", _terms(corpus, provenance)))
    return credits


def _terms(corpus: Corpus | None, provenance: Provenance) -> str | None:
    if provenance.sample:
        return _SAMPLE_LICENCE
    # The captions' licence does not cover annotations that someone else made of them.
    is_mined_here = provenance.inputs and not provenance.published and not provenance.cleaned
    return corpus.licence if corpus and is_mined_here else None


def _credit(corpus: Corpus | None, provenance: Provenance) -> str:
    credit = _source_credit(corpus, provenance)
    if provenance.cleaned:
        credit += ". The annotations and splits are their authors' work, less the rows that adverb-mining clean drops"
    if provenance.verified and provenance.verified.judged:
        credit += ". Rows that an audit found wrong were corrected or removed"
    return credit


def _source_credit(corpus: Corpus | None, provenance: Provenance) -> str:
    if provenance.sample:
        return "model-written sample captions with made-up ids, not the real corpus"
    if provenance.published:
        origin = provenance.published
        return f"annotations of {origin.citation}, from {origin.repository}; their terms apply"
    if corpus:
        return f"captions of {corpus.title} ({corpus.citation}); licence: {corpus.licence}"
    return "captions supplied by whoever built this dataset, under their own terms"
