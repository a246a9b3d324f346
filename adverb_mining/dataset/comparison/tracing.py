"""Find where a build lost each row, by mining the row's caption with the build's recipe."""

from collections.abc import Callable
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora.reading import MAX_CAPTION
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.comparison.judging import CaptionJudge, Claim, claims_of
from adverb_mining.dataset.comparison.reasons import UNSETTLED, Reason, reasons_table
from adverb_mining.mining.runner import Runner
from adverb_mining.progress import Progress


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
        self._judge = CaptionJudge(runner, lacking.corpus, progress)
        self._recipe = runner.job.recipe
        self._vocabulary = runner.job.recipe.vocabulary
        self._screen = runner.job.miner().screen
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
        rows = claims_of(missing)
        reasons = {}
        accepted = {}
        for place, reason in enumerate(self._judge.reasons(rows)):
            if reason is None:
                accepted[place] = rows[place]
            else:
                reasons[place] = reason
        if accepted:
            clips = [row.clip_id for row in accepted.values()]
            evidence = self._gather_evidence(clips, other, own_captions())
            for place, row in accepted.items():
                reasons[place] = self._lost_after_mining(row, evidence)
        return reasons_table([reasons[place] for place in range(len(rows))])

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
        self._judge.mine(captions)
        mentions = {}
        for clip, caption in zip(known["clip_id"].to_pylist(), captions, strict=True):
            for pair in self._judge.pairs_of_caption[caption]:
                if not pair.rejected_by:
                    mentions[clip, pair.clustered_action, pair.clustered_adverb] = caption
        return _Evidence(captioned_clips, mentions, complete=own_captions is not None)

    def _lost_after_mining(self, row: Claim, evidence: _Evidence) -> Reason:
        """Say why the build lacks a row that its miner accepts."""
        clip = row.clip_id
        action = row.clustered_action
        adverb = row.clustered_adverb
        if clip not in evidence.clips:
            return Reason("clip not in the corpus")
        if evidence.complete and (clip, action, adverb) not in evidence.mentions:
            return Reason("caption not in the corpus")
        antonym = self._vocabulary.antonyms[adverb]
        is_contradicted = antonym != adverb and (clip, action, antonym) in evidence.mentions
        if self._recipe.drop_contradictions and is_contradicted:
            return Reason("contradiction", detail=evidence.mentions[clip, action, antonym])
        left_out = self._lacking.provenance.adverbs_left_out
        if adverb in left_out:
            rarer = min(adverb, antonym, key=lambda name: left_out.get(name, 0))
            return Reason("rare adverb", detail=f"rows of {rarer}: {left_out.get(rarer, 0)}")
        if self._kept_clips is not None and clip not in self._kept_clips:
            return Reason("clip left out by --only-clips")  # a stored value, so it is the same in Python
        return Reason("unknown" if evidence.complete else UNSETTLED)
