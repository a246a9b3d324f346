"""Find where a build lost each row, by mining the row's caption with the build's recipe."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora.reading import MAX_CAPTION, Reading
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.comparison.reasons import UNSETTLED, Reason, reasons_table
from adverb_mining.mining.mentions import CorpusMiner
from adverb_mining.mining.runner import Runner
from adverb_mining.mining.words import split_words
from adverb_mining.progress import Progress
from adverb_mining.schema import CAPTIONS, padded


class _MissingRow(NamedTuple):
    clip_id: str
    clustered_action: str
    clustered_adverb: str
    action: str | None
    adverb: str | None
    caption: str | None


class _MinedPair(NamedTuple):
    """A verb and an adverb that the miner found in a caption, and the rule that rejected them, if any."""

    caption: str
    clustered_action: str
    clustered_adverb: str
    action: str
    adverb: str
    rejected_by: str | None


class _Evidence(NamedTuple):
    """What is known of the clips of the rows that the miner accepts."""

    clips: set[str]
    """The clips that have a caption."""
    mentions: dict[tuple[str, str, str], str]
    """For each clip, action and adverb that the miner accepts, a caption that says so."""
    complete: bool
    """Whether this comes from the very captions that the build read."""


class RowTracer:
    """Follows rows through the stages of the build that lacks them, to the first stage that drops each.

    Args:
        lacking: The build's annotations.
        runner: Mines as the build did, but keeps the rejected pairs.
        progress: Is told of the mining.
    """

    def __init__(self, lacking: Annotations, runner: Runner, progress: Progress) -> None:
        self._lacking = lacking
        self._runner = runner
        self._progress = progress
        self._recipe = runner.job.recipe
        self._vocabulary = runner.job.recipe.vocabulary
        self._screen = runner.job.miner().screen
        self._pairs_of_caption: dict[str, list[_MinedPair]] = {}
        self._kept_clips: set[str] | None = None
        if lacking.provenance.only_clips:
            self._kept_clips = set(pc.unique(lacking.rows["clip_id"]).to_pylist())

    def reasons(self, missing: pa.Table, other: pa.Table, own_captions: Callable[[], pa.Table | None]) -> pa.Table:
        """Return the reason for each missing row.

        Args:
            missing: The rows that the build lacks.
            other: All the rows of the set that has them.
            own_captions: Gives the captions that the build read, if they are at hand. Reading them takes long,
                so it is called only if the miner accepts a missing row.
        """
        rows = [_MissingRow(**row) for row in missing.select(_MissingRow._fields).to_pylist()]
        captions = [_usable_caption(row) for row in rows]
        self._mine(captions)
        objections = self._screen.objections(captions)

        reasons = {}
        accepted = {}
        for place, (row, caption, objected) in enumerate(zip(rows, captions, objections, strict=True)):
            reason = self._lost_in_mining(row, caption, objected)
            if reason is None:
                accepted[place] = row
            else:
                reasons[place] = reason
        if accepted:
            clips = [row.clip_id for row in accepted.values()]
            evidence = self._gather_evidence(clips, other, own_captions())
            for place, row in accepted.items():
                reasons[place] = self._lost_after_mining(row, evidence)
        return reasons_table([reasons[place] for place in range(len(rows))])

    def _mine(self, captions: list[str]) -> None:
        """Find the pairs of those captions that have not been mined yet."""
        new = []
        for caption in captions:
            if caption and caption not in self._pairs_of_caption:
                self._pairs_of_caption[caption] = []
                new.append(caption)
        if not new:
            return
        batch = padded(pa.table({"caption": new}), CAPTIONS)
        reading = Reading(self._lacking.corpus, [iter([batch])])
        for mentions in CorpusMiner(reading, self._runner, self._progress).mentions():
            for mention in mentions.select(_MinedPair._fields).to_pylist():
                pair = _MinedPair(**mention)
                self._pairs_of_caption[pair.caption].append(pair)

    def _lost_in_mining(self, row: _MissingRow, caption: str, objections: Mapping[int, str]) -> Reason | None:
        """Say why the miner does not give the row, or return None if it does.

        The objections are the rules of wording that reject a word of the caption, by the word's place.
        """
        if not caption:
            return Reason("no usable caption")
        pairs = self._pairs_of_caption[caption]
        same_label = [pair for pair in pairs if _label(pair) == _label(row)]
        if same_label:
            if _first_accepted(same_label):
                return None
            return Reason("rejected", rule=same_label[0].rejected_by)

        vocabulary = self._vocabulary
        words = [word.lower() for word in split_words(caption)]
        base_forms = [vocabulary.forms.get(word, word) for word in words]
        adverbs = _spellings(row.adverb, row.clustered_adverb, words, vocabulary.adverbs)
        verbs = _spellings(row.action, row.clustered_action, base_forms, vocabulary.actions)
        same_adverb = [pair for pair in pairs if pair.adverb in adverbs]
        same_words = [pair for pair in same_adverb if pair.action in verbs]
        if same_words:
            accepted = _first_accepted(same_words)
            if accepted:
                return Reason("other clusters", detail=" ".join(_label(accepted)))
            return Reason("rejected", rule=same_words[0].rejected_by)

        if not adverbs & vocabulary.adverbs.keys():
            return Reason("adverb not in the vocabulary", detail=row.adverb)
        if not verbs & vocabulary.actions.keys():
            return Reason("verb not in the vocabulary", detail=row.action)
        # A rule of wording rejects its adverb under any parse.
        rules = [objections.get(place) for place, word in enumerate(words) if word in adverbs]
        if rules and all(rules):
            return Reason("rejected", rule=rules[0])
        if same_adverb:
            return Reason("adverb goes with another verb", detail=f"{same_adverb[0].action} {same_adverb[0].adverb}")
        return Reason("no candidate")

    def _gather_evidence(self, clips: list[str], other: pa.Table, own_captions: pa.Table | None) -> _Evidence:
        """Mine all the known captions of these clips."""
        known = own_captions
        if known is None:  # the two sets' rows still show some of each clip's captions
            columns = ["clip_id", "caption"]
            known = pa.concat_tables([other.select(columns), self._lacking.rows.select(columns)])
        known = known.filter(pc.is_in(known["clip_id"], pa.array(clips)))
        captioned_clips = set(known["clip_id"].to_pylist())

        # Rejected pairs no longer matter, so the screen can spare most of these captions the parser.
        known = known.filter(pc.less_equal(pc.utf8_length(known["caption"]), MAX_CAPTION))
        known = known.filter(self._screen.passes(known["caption"].to_pylist()))
        captions = known["caption"].to_pylist()
        self._mine(captions)
        mentions = {}
        for clip, caption in zip(known["clip_id"].to_pylist(), captions, strict=True):
            for pair in self._pairs_of_caption[caption]:
                if not pair.rejected_by:
                    mentions[clip, pair.clustered_action, pair.clustered_adverb] = caption
        return _Evidence(captioned_clips, mentions, complete=own_captions is not None)

    def _lost_after_mining(self, row: _MissingRow, evidence: _Evidence) -> Reason:
        """Say why the build lacks a row that its miner accepts."""
        clip = row.clip_id
        action, adverb = _label(row)
        if clip not in evidence.clips:
            return Reason("clip not in the corpus")
        if evidence.complete and (clip, action, adverb) not in evidence.mentions:
            return Reason("caption not in the corpus")
        antonym = self._vocabulary.antonyms[adverb]
        if self._recipe.drop_contradictions and (clip, action, antonym) in evidence.mentions:
            return Reason("contradiction", detail=evidence.mentions[clip, action, antonym])
        left_out = self._lacking.provenance.adverbs_left_out
        if adverb in left_out:
            rarer = min(adverb, antonym, key=lambda name: left_out.get(name, 0))
            return Reason("rare adverb", detail=f"rows of {rarer}: {left_out.get(rarer, 0)}")
        if self._kept_clips is not None and clip not in self._kept_clips:
            return Reason("clip left out by --only-clips")  # a stored value, so it is the same in Python
        return Reason("unknown" if evidence.complete else UNSETTLED)


def _usable_caption(row: _MissingRow) -> str:
    """The row's caption, or nothing if a build would not read it."""
    if row.caption is None or len(row.caption) > MAX_CAPTION:
        return ""
    return row.caption


def _label(row: _MissingRow | _MinedPair) -> tuple[str, str]:
    return row.clustered_action, row.clustered_adverb


def _first_accepted(pairs: list[_MinedPair]) -> _MinedPair | None:
    for pair in pairs:
        if not pair.rejected_by:
            return pair
    return None


def _spellings(own_word: str | None, cluster: str, words: list[str], cluster_of: Mapping[str, str]) -> set[str]:
    """The words that may stand for a row's action or adverb in its caption.

    That is the row's own word if the caption has it. Some tables give only clusters, so otherwise it is also
    each word of the caption that is in the row's cluster.
    """
    if own_word and own_word.lower() in words:
        return {own_word.lower()}
    spellings = {word for word in words if cluster_of.get(word) == cluster}
    spellings.add((own_word or cluster).lower())
    return spellings
