"""Why a set of annotations lacks rows that another has."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora.reading import MAX_CAPTION, Reading
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.comparison.differences import LABEL
from adverb_mining.mining.mentions import CorpusMiner
from adverb_mining.mining.runner import Runner
from adverb_mining.mining.words import split_words
from adverb_mining.progress import Progress
from adverb_mining.schema import CAPTIONS, padded

UNSETTLED = "caption absent, or contradicted"
Row = dict[str, Any]


class Reason(NamedTuple):
    reason: str
    rule: str | None = None
    detail: str | None = None


REASONS = pa.schema((name, pa.string()) for name in Reason._fields)


def reasons_from_rows(missing: pa.Table, lacking: Annotations) -> pa.Table:
    """All that can be said of a set whose recipe is not known."""
    has = {name: pc.is_in(missing[name], pc.unique(lacking.rows[name])) for name in ("clip_id", "clustered_adverb")}
    causes = {
        "has no row of the adverb": pc.invert(has["clustered_adverb"]),
        "has the clip with other labels": has["clip_id"],
    }
    reasons = pc.case_when(pc.make_struct(*causes.values()), *causes, "has no row of the clip")
    return padded(pa.table({"reason": reasons}), REASONS)


class Explainer:
    """Mines the missing rows' captions with the recipe of the set that lacks them, and follows each to its end."""

    def __init__(self, lacking: Annotations, runner: Runner, progress: Progress) -> None:
        self._lacking, self._runner, self._progress = lacking, runner, progress
        self._recipe = runner.job.recipe
        self._vocabulary = runner.job.recipe.vocabulary
        self._screen = runner.job.miner().screen
        self._candidates: dict[str, list[Row]] = {}

    def reasons(self, missing: pa.Table, other: pa.Table, own_captions: Callable[[], pa.Table | None]) -> pa.Table:
        """`other` is the whole set that has the rows. `own_captions` is called only if the miner accepts one."""
        rows = missing.select([*LABEL, "action", "adverb", "caption"]).to_pylist()
        texts = [text if len(text := row["caption"] or "") <= MAX_CAPTION else "" for row in rows]
        self._mine(texts)
        reasons = [
            self._lost_in_mining(row, objections) if text else Reason("no usable caption")
            for row, text, objections in zip(rows, texts, self._screen.objections(texts), strict=True)
        ]
        if accepted := [row for row, reason in zip(rows, reasons, strict=True) if reason is None]:
            later = iter(self._lost_later(accepted, other, own_captions()))
            reasons = [reason or next(later) for reason in reasons]
        return pa.table([list(column) for column in zip(*reasons, strict=True)], REASONS)

    def _mine(self, texts: list[str]) -> None:
        """Find the candidates of those captions that have not been mined yet."""
        if new := [text for text in dict.fromkeys(texts) if text and text not in self._candidates]:
            self._candidates |= {text: [] for text in new}
            reading = Reading(self._lacking.corpus, [iter([padded(pa.table({"caption": new}), CAPTIONS)])])
            for table in CorpusMiner(reading, self._runner, self._progress).mentions():
                for found in table.select([*LABEL[1:], "action", "adverb", "caption", "rejected_by"]).to_pylist():
                    self._candidates[found.pop("caption")].append(found)

    def _lost_in_mining(self, row: Row, objections: dict[int, str]) -> Reason | None:
        """Return None if the miner accepts the row."""
        candidates = self._candidates[row["caption"]]
        words = [word.lower() for word in split_words(row["caption"])]
        adverbs = self._spellings(row, "adverb", self._vocabulary.adverbs, words)
        verbs = self._spellings(
            row, "action", self._vocabulary.actions, [self._vocabulary.forms.get(w, w) for w in words]
        )
        same_words = [one for one in candidates if one["adverb"] in adverbs and one["action"] in verbs]
        same_label = [one for one in candidates if _clusters(one) == _clusters(row)]
        if found := same_label or same_words:
            kept = next((one for one in found if not one["rejected_by"]), None)
            if kept is None:
                return Reason("rejected", found[0]["rejected_by"])
            return None if same_label else Reason("other clusters", detail=" ".join(_clusters(kept)))
        if not adverbs & self._vocabulary.adverbs.keys():
            return Reason("adverb not in the vocabulary", detail=row["adverb"])
        if not verbs & self._vocabulary.actions.keys():
            return Reason("verb not in the vocabulary", detail=row["action"])
        # A rule of wording rejects its adverb under any parse.
        rules = [objections.get(place) for place, word in enumerate(words) if word in adverbs]
        if rules and all(rules):
            return Reason("rejected", rules[0])
        if elsewhere := [one for one in candidates if one["adverb"] in adverbs]:
            return Reason("adverb goes with another verb", detail=f"{elsewhere[0]['action']} {elsewhere[0]['adverb']}")
        return Reason("no candidate")

    @staticmethod
    def _spellings(row: Row, kind: str, cluster_of: dict[str, str], words: list[str]) -> set[str]:
        """The row's own word, and the caption's words of its cluster, for a table that gives only clusters."""
        cluster = row[f"clustered_{kind}"]
        if row[kind] and row[kind].lower() in words:
            return {row[kind].lower()}
        return {(row[kind] or cluster).lower(), *(word for word in words if cluster_of.get(word) == cluster)}

    def _lost_later(self, accepted: list[Row], other: pa.Table, own_captions: pa.Table | None) -> list[Reason]:
        known = own_captions
        if known is None:  # the two sets' rows still show some of each clip's captions
            known = pa.concat_tables(rows.select(["clip_id", "caption"]) for rows in (other, self._lacking.rows))
        known = known.filter(pc.is_in(known["clip_id"], pa.array([row["clip_id"] for row in accepted])))
        clips = set(known["clip_id"].to_pylist())
        # Rejected candidates no longer matter, so the screen can spare most of these captions the parser.
        known = known.filter(pc.less_equal(pc.utf8_length(known["caption"]), MAX_CAPTION))
        known = known.filter(self._screen.passes(known["caption"].to_pylist()))
        self._mine(texts := known["caption"].to_pylist())
        mentions = {
            (clip, *_clusters(one)): text
            for clip, text in zip(known["clip_id"].to_pylist(), texts, strict=True)
            for one in self._candidates[text]
            if not one["rejected_by"]
        }
        provenance = self._lacking.provenance
        left_out = provenance.adverbs_left_out
        annotated = set(pc.unique(self._lacking.rows["clip_id"]).to_pylist()) if provenance.only_clips else None

        def reason(clip: str, action: str, adverb: str) -> Reason:
            if clip not in clips:
                return Reason("clip not in the corpus")
            if own_captions is not None and (clip, action, adverb) not in mentions:
                return Reason("caption not in the corpus")
            antonym = self._vocabulary.antonyms[adverb]
            if self._recipe.drop_contradictions and (clip, action, antonym) in mentions:
                return Reason("contradiction", detail=mentions[clip, action, antonym])
            if adverb in left_out:
                rarer = min(adverb, antonym, key=lambda one: left_out.get(one, 0))
                return Reason("rare adverb", detail=f"rows of {rarer}: {left_out.get(rarer, 0)}")
            if annotated is not None and clip not in annotated:
                return Reason("clip left out by --only-clips")
            return Reason(UNSETTLED if own_captions is None else "unknown")

        return [reason(row["clip_id"], *_clusters(row)) for row in accepted]


def _clusters(row: Row) -> tuple[str, str]:
    return row["clustered_action"], row["clustered_adverb"]
