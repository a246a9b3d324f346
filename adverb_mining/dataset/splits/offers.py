"""The rows that a split is drawn from: one corpus or several pooled, less what no split of them may use."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import Annotations, ambiguous_clips, counted, is_pseudo_label, videos
from adverb_mining.dataset.filters import drop_rare_adverbs
from adverb_mining.dataset.splits.cutting import LOST_ADVERB
from adverb_mining.dataset.splits.split import LeftOutAdverb, Split, TooSmall
from adverb_mining.dataset.splits.verdict import within
from adverb_mining.schema import TEST, TRAIN, VALIDATION

POOLED = "pooled"
_PSEUDO_LABEL = "it is a model's prediction, which only the train part of seen compositions may hold"
_OTHER_KIND = "its adverb is of another kind"
_RARE_WHEN_POOLED = "its adverb or the antonym is rare in the pooled corpora"
_NO_ANTONYM = "the vocabulary has no antonym for its adverb"
_ADVERB = "clustered_adverb"


@dataclass(frozen=True)
class Offer:
    """A corpus as the tasks get it, and what was taken from it before.

    Attributes:
        corpus: The rows to draw from, sorted so that the order in which they came changes no split.
        whole: The corpus before anything was taken.
        pseudo_labels: Its rows that a model has labelled.
        unused: How many rows were taken, for each reason.
        reasons: Why each adverb was taken.
        notes: What a user has to know of any split of it.
    """

    corpus: Annotations
    whole: Annotations
    pseudo_labels: pa.Table
    unused: dict[str, int] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def require_rows(self) -> Annotations:
        """Return the corpus, or raise `TooSmall` with the reason that it has no rows."""
        if self.corpus.rows.num_rows:
            return self.corpus
        reasons = [f"{count:,} because {reason}" for reason, count in self.unused.items() if count]
        if reasons:
            raise TooSmall(f"no row of {self.corpus.corpus} can be used: {'; '.join(reasons)}")
        if self.corpus.provenance.only_clips:
            raise TooSmall(f"too few rows of {self.corpus.corpus} are of the given clips for any adverb to stay")
        raise TooSmall(f"{self.corpus.corpus} has no annotations")

    def only(self, adverbs: Collection[str], reason: str) -> "Offer":
        """The offer with only these `adverbs`, where the others are taken for this `reason`."""
        rows = self.corpus.rows
        kept = rows.filter(pc.is_in(rows[_ADVERB], pa.array(adverbs, pa.string())))
        taken = dict.fromkeys(counted(rows[_ADVERB]).keys() - set(adverbs), reason)
        unused = self.unused | {reason: len(rows) - len(kept)}
        return replace(self, corpus=replace(self.corpus, rows=kept), unused=unused, reasons=taken | self.reasons)


def offer_of(corpus: Annotations, kinds: Collection[str]) -> Offer:
    """Offer a `corpus` without its pseudo-labels and, if any `kinds` are given, with only the adverbs of those."""
    rows = corpus.rows.sort_by("row_id").combine_chunks()
    is_predicted = is_pseudo_label(rows)
    pseudo_labels = rows.filter(is_predicted)
    if pseudo_labels.num_rows:
        rows = rows.filter(pc.invert(is_predicted))
    offer = Offer(replace(corpus, rows=rows), corpus, pseudo_labels, {_PSEUDO_LABEL: len(pseudo_labels)})
    if not kinds:
        return offer
    return offer.only([adverb for adverb, kind in corpus.kinds.items() if kind in kinds], _OTHER_KIND)


def pooled_offer(corpora: Sequence[Annotations], kinds: Collection[str]) -> Offer:
    """Offer several `corpora` as one, with only these `kinds`. The antonym filter runs on them all together."""
    pool = Annotations(POOLED, pa.concat_tables(map(_with_rows_set_aside, corpora)), {}, corpora[0].provenance)
    for corpus in corpora:
        for part in filter(None, (corpus, corpus.set_aside)):
            _add_antonyms(pool, part)
            pool.kinds = part.kinds | pool.kinds
    _refuse_shared_clip_ids(pool.rows)
    offer = offer_of(pool, kinds).only(pool.antonyms, _NO_ANTONYM)
    offer = replace(offer, notes=_notes_on_unstored_rows(corpora))
    min_rows = max(corpus.provenance.min_rows or 0 for corpus in corpora)
    return offer.only(drop_rare_adverbs(offer.corpus, min_rows).antonyms, _RARE_WHEN_POOLED)


def refuse_unlike(corpora: Sequence[Annotations]) -> None:
    """Raise `TooSmall` unless the `corpora` may meet in a split, as they were made in the same way."""
    for first, second in combinations(corpora, 2):
        differences = {
            "one is the sample and the other is real": first.provenance.sample != second.provenance.sample,
            "they were made with different recipes": first.provenance.recipe != second.provenance.recipe,
            "they were made with different parsers": first.provenance.parser != second.provenance.parser,
            "they are not restricted to the same clips": first.provenance.only_clips != second.provenance.only_clips,
        }
        for difference, holds in differences.items():
            if holds:
                raise TooSmall(
                    f"{first.corpus} and {second.corpus} cannot meet in a split, as {difference}. "
                    "Build or split them together"
                )


def described(split: Split, offers: Sequence[Offer]) -> Split:
    """The `split` with what its `offers` know: kinds, unused rows, and the adverbs left out."""
    kinds: dict[str, str] = {}
    antonyms: dict[str, str] = {}
    reasons: dict[str, str] = {}
    counts: Counter[str] = Counter()
    unused = Counter(split.unused)
    notes = list(split.notes)
    for offer in offers:
        kinds |= offer.whole.kinds
        antonyms |= offer.whole.antonyms
        reasons |= offer.reasons
        counts += counted(offer.whole.rows[_ADVERB])
        unused += Counter(offer.unused)
        notes += offer.notes
    left_out = {}
    for adverb in sorted(counts.keys() - counted(split.parts[TRAIN]["clustered_adverb"]).keys()):
        left_out[adverb] = LeftOutAdverb.of(adverb, counts, antonyms, reasons.get(adverb, LOST_ADVERB))
    kinds = {adverb: kinds[adverb] for adverb in split.antonyms if adverb in kinds}
    return replace(split, kinds=kinds, unused=dict(unused), adverbs_left_out=left_out, notes=notes)


def with_pseudo_labels(split: Split, offer: Offer) -> Split:
    """The `split` with those pseudo-labels of an `offer` in train that give nothing of test or validation away."""
    rows = offer.pseudo_labels
    if not rows.num_rows:
        return split
    scored = pa.concat_tables([split.parts[TEST], split.parts[VALIDATION]])
    is_scored = pc.or_(within(videos(rows), videos(scored)), within(rows["clip_id"], scored["clip_id"]))
    added = rows.filter(pc.and_not(within(rows[_ADVERB], split.parts[TRAIN][_ADVERB]), is_scored))
    unused = Counter(split.unused) - Counter({_PSEUDO_LABEL: len(added)})
    parts = split.parts | {TRAIN: pa.concat_tables([split.parts[TRAIN], added])}
    return replace(split, parts=parts, eligible=(split.eligible or 0) + len(added), unused=dict(unused))


def _with_rows_set_aside(corpus: Annotations) -> pa.Table:
    if corpus.set_aside is None:
        return corpus.rows
    more = corpus.set_aside.rows
    return pa.concat_tables([corpus.rows, more.filter(pc.invert(within(more["row_id"], corpus.rows["row_id"])))])


def _notes_on_unstored_rows(corpora: Sequence[Annotations]) -> list[str]:
    """A dataset of the first release has only the counts of the rows that its antonym filter removed."""
    lacking = []
    for corpus in corpora:
        rows = sum(corpus.provenance.adverbs_left_out.values())
        if rows and corpus.set_aside is None and not corpus.provenance.only_clips:
            lacking.append(f"{rows:,} of {corpus.corpus}")
    if not lacking:
        return []
    return [f"it lacks rows that the antonym filter removed and did not store ({', '.join(lacking)}). Build again"]


def _add_antonyms(pool: Annotations, corpus: Annotations) -> None:
    for adverb, antonym in corpus.antonyms.items():
        if pool.antonyms.setdefault(adverb, antonym) != antonym:
            raise TooSmall(f"the corpora oppose {adverb} to both {pool.antonyms[adverb]} and {antonym}")


def _refuse_shared_clip_ids(rows: pa.Table) -> None:
    """Features and predictions go by a clip's id alone, so it must mean one video in every corpus."""
    shared = ambiguous_clips(rows.select(["clip_id", "corpus", "youtube_id"]).drop_null())
    if len(shared):
        clip = pc.min(shared["clip_id"]).as_py()
        raise TooSmall(f"the clip id {clip[:80]!r} is of different videos in two corpora. Give each clip its own id")
