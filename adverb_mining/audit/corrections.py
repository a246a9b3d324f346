"""Turn the words that reviewers typed into a dataset's labels, and find the correction that they agree on."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

import pyarrow.compute as pc

from adverb_mining.audit.answers import WRONG_ACTION, WRONG_ADVERB, Answer
from adverb_mining.audit.audit_manifest import KnownLabels
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.spelling import folded
from adverb_mining.vocabulary.recipe import load_recipe
from adverb_mining.vocabulary.word_lists import Vocabulary

_RECIPES = ("clean", "wide")
"""The bundled vocabularies, the smaller first."""


class LabelPair(NamedTuple):
    """An action and an adverb."""

    action: str
    adverb: str


def known_labels(corpora: Iterable[Annotations]) -> KnownLabels:
    """Return the labels of some `corpora`, with those of their vocabulary that no row has."""
    actions: set[str] = set()
    adverbs: set[str] = set()
    for corpus in corpora:
        for annotations in filter(None, (corpus, corpus.set_aside)):
            actions.update(pc.unique(annotations.rows["clustered_action"]).to_pylist())
            adverbs.update(pc.unique(annotations.rows["clustered_adverb"]).to_pylist(), annotations.antonyms)
    # A dataset stores no list of its actions. If all that it has are bundled ones, so is its vocabulary.
    for recipe in _RECIPES:
        bundled_actions = set(_vocabulary(recipe).actions.values())
        if actions <= bundled_actions:
            actions = bundled_actions
            break
    return KnownLabels(sorted(actions), sorted(adverbs))


class Corrector:
    """Reads corrections in terms of some `labels`: "chopping" is the action cut, and "fast" the adverb quickly."""

    def __init__(self, labels: KnownLabels) -> None:
        self._actions: dict[str, str] = {}
        self._adverbs: dict[str, str] = {}
        for vocabulary in map(_vocabulary, _RECIPES):
            self._actions |= _label_of_word(labels.actions, vocabulary.action_of_each_form())
            self._adverbs |= _label_of_word(labels.adverbs, vocabulary.adverbs)

    def agreed(self, pair: LabelPair, verdict: str, answers: Iterable[Answer]) -> LabelPair | None:
        """Return the correction of a row, if most of those who say how the row is wrong give the same one.

        Args:
            pair: The row's labels.
            verdict: Its verdict. The correction must change the word that this finds wrong.
            answers: Every reviewer's answer to it.
        """
        proposals: Counter[LabelPair] = Counter()
        objections = 0
        for answer in answers:
            if answer.choice not in (WRONG_ACTION, WRONG_ADVERB):
                continue
            if answer.choice != verdict:
                objections += 1
                continue
            proposal = self._corrected(pair, answer)
            is_mended = proposal.action != pair.action if verdict == WRONG_ACTION else proposal.adverb != pair.adverb
            if is_mended:
                proposals[proposal] += 1
        for proposal, votes in proposals.items():
            if 2 * votes > proposals.total() + objections:
                return proposal
        return None

    def _corrected(self, pair: LabelPair, answer: Answer) -> LabelPair:
        action = _label(answer.action, self._actions) if answer.action else pair.action
        adverb = _label(answer.adverb, self._adverbs) if answer.adverb else pair.adverb
        return LabelPair(action, adverb)


def _label(word: str, label_of_word: Mapping[str, str]) -> str:
    """A word that stands for no label is kept as it was typed."""
    return label_of_word.get(folded(word.rstrip(".")), word)


@cache
def _vocabulary(recipe: str) -> Vocabulary:
    return load_recipe(recipe).vocabulary


def _label_of_word(labels: list[str], cluster_of_word: Mapping[str, str]) -> dict[str, str]:
    """Each label under its own name, and under the words of the bundled cluster of that name."""
    own_names = {folded(label): label for label in labels}
    synonyms = {}
    for word, cluster in cluster_of_word.items():
        if folded(cluster) in own_names:
            synonyms[folded(word)] = own_names[folded(cluster)]
    return synonyms | own_names
