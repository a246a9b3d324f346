"""Take a sentence or a concept's name apart into what is done and how.

Opposite adverbs have almost the same word vector, so adverbs are matched by their clusters and never embedded.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from nltk.stem.porter import PorterStemmer

from adverb_mining.vocabulary.word_lists import Vocabulary

_DETERMINERS = frozenset("a an the some his her their its my our your this that these those".split())  # noqa: SIM905
_FILLER = _DETERMINERS | frozenset(
    """someone somebody person people man men woman women boy boys girl girls he she they it who is are was were be
    being been do does doing did done of and with to very really video videos clip clips footage showing shows show
    find me while""".split()  # noqa: SIM905
)
_NEGATIONS = frozenset(["not", "never"])
_DEGREES = frozenset(["so", "too", "very"])
_MOSTLY_NOUNS = frozenset(["light", "half"])
_PREPOSITIONS = frozenset(["in", "on", "inside", "outside"])
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")

_stem = lru_cache(maxsize=1 << 16)(PorterStemmer().stem)


@dataclass(frozen=True)
class Wording:
    words: tuple[str, ...]
    """Without adverbs and filler."""
    stems: frozenset[str]
    adverbs: frozenset[str]
    """Clusters. "not slowly" gives quickly."""
    prepositions: frozenset[str]
    """Clusters of words that may be no adverbs at all, as in "stir in a pot" beside "turn on the tap"."""

    @property
    def text(self) -> str:
        return " ".join(self.words)


def plain_words(text: str) -> list[str]:
    """HorseRiding, horse_riding and "Horse riding!" are the same two words."""
    return re.findall(r"[^\W_]+", _CAMEL_HUMP.sub(" ", re.sub(r"['\u2019]s\b", "", text)).lower())


def read_wording(text: str, vocabulary: Vocabulary) -> Wording:
    every = [word for word in plain_words(re.sub(r"n['\u2019]t\b", " not", text)) if word not in _DEGREES]
    words: list[str] = []
    adverbs, prepositions = set(), set()
    for word, after in zip(every, [*every[1:], ""], strict=False):
        cluster = None if word in _MOSTLY_NOUNS else vocabulary.adverbs.get(word)
        if cluster is None:
            if word not in _FILLER:
                words.append(word)
        elif word in _PREPOSITIONS and after and after not in vocabulary.adverbs:
            prepositions.add(cluster)
        elif negations := _NEGATIONS.intersection(words[-2:]):  # "not slowly", "not walking slowly"
            words = [kept for kept in words if kept not in negations]
            adverbs.add(vocabulary.antonyms.get(cluster, cluster))
        else:
            adverbs.add(cluster)
    return Wording(tuple(words), frozenset(map(_stem, words)), frozenset(adverbs), frozenset(prepositions))


def as_actions(wording: Wording, vocabulary: Vocabulary) -> Wording:
    """Say each verb as its cluster, which is what a run's actions are named after: "stirring" is "mix"."""
    words = tuple(vocabulary.actions.get(vocabulary.forms.get(word, ""), word) for word in wording.words)
    return Wording(words, frozenset(map(_stem, words)), wording.adverbs, wording.prepositions)
