"""Judge a whole shard by its wording alone, and so pick the few captions that are worth parsing.

The rules that reject a candidate here are the ones that spare its caption the parser, so the filter
cannot drift from them. A rule's rank is its number in the recipe's list, and the lowest rank that objects wins.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adverb_mining.mining.patterns import Pattern, Slot, parse_pattern
from adverb_mining.mining.words import EDGE, Lexicon
from adverb_mining.vocabulary.recipe import Recipe

IDLE_PARTICLE = "idle-particle"
PARTICLE_REACH = 7
"""How many words before a particle its verb may stand."""

Codes = NDArray[np.int32]
Places = NDArray[np.intp]
Mask = NDArray[np.bool_]


class _CodedCaptions:
    """The words of many captions as one array of codes. A place is an index into that array."""

    def __init__(self, codes: Codes) -> None:
        self.codes = codes
        self.caption_of = np.cumsum(codes == EDGE) - 1

    def words_at(self, places: Places, offset: int) -> Codes:
        """Return the code at that `offset` from each of the `places`, or EDGE if it lies beyond the caption."""
        neighbours = np.clip(places + offset, 0, len(self.codes) - 1)
        same_caption = self.caption_of[neighbours] == self.caption_of[places]
        return np.where(same_caption, self.codes[neighbours], EDGE)

    def positions(self, places: Places) -> Places:
        """Return the position of each of the `places` among the words of its caption."""
        first_words = np.flatnonzero(self.codes == EDGE) + 1
        return places - first_words[self.caption_of[places]]


class _CodedPattern(NamedTuple):
    """A pattern with its rule's rank, and each slot as a mask over the codes."""

    rank: int
    judged: Mask
    context: dict[int, Mask]


class Screen:
    """A recipe's rules of wording, applied to many captions at once."""

    def __init__(self, recipe: Recipe) -> None:
        vocabulary = recipe.vocabulary
        patterns = _ranked_patterns(recipe)
        self._rules = recipe.rules
        self._no_objection = len(recipe.rules)
        self._lexicon = Lexicon([*vocabulary.forms, *vocabulary.adverbs, *recipe.directions, *_named_words(patterns)])
        self._is_verb = self._lexicon.mask(vocabulary.forms)
        self._is_adverb = self._lexicon.mask(vocabulary.adverbs)
        self._patterns = _coded_patterns(patterns, self._lexicon)
        self._directions = _coded_directions(recipe, self._lexicon) if IDLE_PARTICLE in recipe.rules else {}

    def passes(self, texts: Sequence[str], *, keep_rejected: bool = False) -> Mask:
        """Return whether each caption has a verb and an adverb that no rule objects to.

        Args:
            texts: The captions.
            keep_rejected: Whether any verb and adverb will do.
        """
        captions = _CodedCaptions(self._lexicon.encode(texts))
        passing = np.ones(len(texts), bool)
        for is_kind in (self._is_adverb, self._is_verb):
            places = np.flatnonzero(is_kind[captions.codes])
            places = places[passing[captions.caption_of[places]]]
            if not keep_rejected:
                places = places[self._judge(captions, places) == self._no_objection]
            passing = np.bincount(captions.caption_of[places], minlength=len(texts)) > 0
        return passing

    def objections(self, texts: Sequence[str]) -> list[dict[int, str]]:
        """Return, for each of the `texts`, the first rule that objects to each verb or adverb, by its position."""
        captions = _CodedCaptions(self._lexicon.encode(texts))
        is_verb_or_adverb = self._is_verb | self._is_adverb
        places = np.flatnonzero(is_verb_or_adverb[captions.codes])
        ranks = self._judge(captions, places)
        rejected = ranks != self._no_objection
        numbers = captions.caption_of[places[rejected]].tolist()
        positions = captions.positions(places[rejected]).tolist()
        objections: list[dict[int, str]] = [{} for _ in texts]
        for number, position, rank in zip(numbers, positions, ranks[rejected].tolist(), strict=True):
            objections[number][position] = self._rules[rank]
        return objections

    def _judge(self, captions: _CodedCaptions, places: Places) -> NDArray[np.int64]:
        """Return for each place the rank of the first rule that objects to it, or the number of rules."""
        words = captions.codes[places]
        distinct_words = np.unique(words)
        ranks = np.full(len(places), self._no_objection)
        for pattern in self._patterns:
            if not pattern.judged[distinct_words].any():
                continue
            matching = np.flatnonzero(pattern.judged[words] & (ranks > pattern.rank))
            for offset, fits in pattern.context.items():
                neighbours = captions.words_at(places[matching], offset)
                matching = matching[fits[neighbours]]
            ranks[matching] = pattern.rank
        for particle, moves_that_way in self._directions.items():
            rank = self._rules.index(IDLE_PARTICLE)
            idle = np.flatnonzero((words == particle) & (ranks > rank))
            for distance in range(1, PARTICLE_REACH + 1):
                earlier_words = captions.words_at(places[idle], -distance)
                idle = idle[~moves_that_way[earlier_words]]
            ranks[idle] = rank
        return ranks


def _ranked_patterns(recipe: Recipe) -> list[tuple[int, Pattern]]:
    """Return every pattern of the rules in use, each with its rule's rank."""
    patterns = []
    for rank, rule in enumerate(recipe.rules):
        for text in recipe.phrases.get(rule, ()):
            for pattern in parse_pattern(text, rule, recipe):
                patterns.append((rank, pattern))
    return patterns


def _named_words(patterns: list[tuple[int, Pattern]]) -> set[str]:
    words: set[str] = set()
    for _, pattern in patterns:
        words |= pattern.judged.words
        for slot in pattern.context.values():
            words |= slot.words
    return words


def _coded_patterns(patterns: list[tuple[int, Pattern]], lexicon: Lexicon) -> list[_CodedPattern]:
    @cache  # many patterns share a slot
    def mask_of(slot: Slot) -> Mask:
        """Return, for each code, whether it fits the `slot`."""
        mask = lexicon.mask(slot.words)
        mask[EDGE] = slot.edge
        return ~mask if slot.negated else mask

    coded = []
    for rank, pattern in patterns:
        context = {offset: mask_of(slot) for offset, slot in pattern.context.items()}
        coded.append(_CodedPattern(rank, mask_of(pattern.judged), context))
    return coded


def _coded_directions(recipe: Recipe, lexicon: Lexicon) -> dict[int, Mask]:
    """Return, for each particle's code, a mask of the verbs after which it is a direction."""
    directions = {}
    for particle, verbs in recipe.directions.items():
        forms = [form for form, verb in recipe.vocabulary.forms.items() if verb in verbs]
        directions[lexicon.codes[particle]] = lexicon.mask(forms)
    return directions
