"""Judge whether a recipe finds a row's action and adverb in the row's own caption, and say why not."""

from collections.abc import Mapping
from typing import NamedTuple

import pyarrow as pa

from adverb_mining.corpora.reading import MAX_CAPTION, Reading
from adverb_mining.dataset.comparison.reasons import Reason
from adverb_mining.mining.mentions import CorpusMiner
from adverb_mining.mining.runner import Runner
from adverb_mining.mining.sentences import split_sentences
from adverb_mining.mining.words import split_words
from adverb_mining.progress import Progress
from adverb_mining.schema import CAPTIONS, padded

NO_CAPTION = "no usable caption"
UNKNOWN_ADVERB = "adverb not in the vocabulary"
UNKNOWN_VERB = "verb not in the vocabulary"


class Claim(NamedTuple):
    """What a row says that its caption says."""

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


def claims_of(rows: pa.Table) -> list[Claim]:
    """Return the claim of each of the `rows`."""
    return [Claim(**row) for row in rows.select(Claim._fields).to_pylist()]


class CaptionJudge:
    """Mines each caption once, and compares what it finds with what rows claim.

    Args:
        runner: Mines with the recipe, and keeps the rejected pairs.
        name: What the progress bar calls the captions.
        progress: Is told of the mining.
    """

    def __init__(self, runner: Runner, name: str, progress: Progress) -> None:
        self.pairs_of_caption: dict[str, list[_MinedPair]] = {}
        self._runner = runner
        self._name = name
        self._progress = progress
        self._vocabulary = runner.job.recipe.vocabulary
        self._screen = runner.job.miner().screen

    def reasons(self, claims: list[Claim]) -> list[Reason | None]:
        """Return why the recipe does not find each of the `claims`, or None where it does."""
        captions = list(map(_usable_caption, claims))
        self.mine(captions)
        return list(map(self._lost_in_mining, claims, captions, self._objections(captions)))

    def _objections(self, captions: list[str]) -> list[list[tuple[str, str | None]]]:
        """Return the words of each caption, each with the rule of wording that rejects it in its sentence, if any."""
        sentences = split_sentences(captions)
        texts = sentences.texts.to_pylist()
        judged: list[list[tuple[str, str | None]]] = [[] for _ in captions]
        for number, text, objections in zip(sentences.captions, texts, self._screen.objections(texts), strict=True):
            for position, word in enumerate(split_words(text)):
                judged[number].append((word.lower(), objections.get(position)))
        return judged

    def mine(self, captions: list[str]) -> None:
        """Find the pairs of those `captions` that have not been mined yet."""
        new = []
        for caption in captions:
            if caption and caption not in self.pairs_of_caption:
                self.pairs_of_caption[caption] = []
                new.append(caption)
        if not new:
            return
        batch = padded(pa.table({"caption": new}), CAPTIONS)
        reading = Reading(self._name, [iter([batch])])
        for mentions in CorpusMiner(reading, self._runner, self._progress).mentions():
            for mention in mentions.select(_MinedPair._fields).to_pylist():
                pair = _MinedPair(**mention)
                self.pairs_of_caption[pair.caption].append(pair)

    def _lost_in_mining(self, row: Claim, caption: str, judged: list[tuple[str, str | None]]) -> Reason | None:
        """Say why the miner does not give the row, or return None if it does.

        `judged` has each word of the caption, with the rule of wording that rejects it.
        """
        if not caption:
            return Reason(NO_CAPTION)
        pairs = self.pairs_of_caption[caption]
        same_label = [pair for pair in pairs if _label(pair) == _label(row)]
        if same_label:
            if _first_accepted(same_label):
                return None
            return Reason("rejected", rule=same_label[0].rejected_by)

        vocabulary = self._vocabulary
        words = [word for word, _ in judged]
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
            return Reason(UNKNOWN_ADVERB, detail=row.adverb)
        if not verbs & vocabulary.actions.keys():
            return Reason(UNKNOWN_VERB, detail=row.action)
        # A rule of wording rejects its adverb under any parse.
        rules = [rule for word, rule in judged if word in adverbs]
        if rules and all(rules):
            return Reason("rejected", rule=rules[0])
        if same_adverb:
            return Reason("adverb goes with another verb", detail=f"{same_adverb[0].action} {same_adverb[0].adverb}")
        return Reason("no candidate")


def _usable_caption(row: Claim) -> str:
    """The row's caption, or nothing if a build would not read it."""
    if row.caption is None or len(row.caption) > MAX_CAPTION:
        return ""
    return row.caption


def _label(row: Claim | _MinedPair) -> tuple[str, str]:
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
