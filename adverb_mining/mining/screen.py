"""Judge a whole shard by its wording alone, and so pick the few captions that are worth parsing.

The rules that reject a candidate here are the ones that spare its caption the parser, so the filter
cannot drift from them. A rule's rank is its number in the recipe's list, and the lowest rank that objects wins.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from adverb_mining.errors import InputError
from adverb_mining.mining.coded_captions import CodedCaptions, Mask, Places, Surroundings, coded_patterns, named_words
from adverb_mining.mining.patterns import Pattern, parse_pattern
from adverb_mining.mining.spans import FoldedCaptions, Span, SpanFinder, span_patterns
from adverb_mining.mining.words import Lexicon
from adverb_mining.vocabulary.recipe import Recipe

IDLE_PARTICLE = "idle-particle"
PARTICLE_REACH = 7
"""How many words before a particle its verb may stand."""


class CaptionWording(NamedTuple):
    """What the wording of one caption shows, by the position of a word.

    Attributes:
        objections: The first rule that objects to a verb or an adverb.
        spans: The run of words that starts there and is read as one.
        manners: The adverb that a verb carries.
    """

    objections: dict[int, str]
    spans: dict[int, Span]
    manners: dict[int, str]


class Screen:
    """A recipe's rules of wording, applied to many captions at once."""

    def __init__(self, recipe: Recipe) -> None:
        vocabulary = recipe.vocabulary
        ranks, patterns = _ranked_patterns(recipe)
        spans = span_patterns(recipe)
        named = named_words([*patterns, *(span.pattern for span in chain(*spans))])
        self._rules = recipe.rules
        self._no_objection = len(recipe.rules)
        self._lexicon = Lexicon([*vocabulary.forms, *vocabulary.adverbs, *recipe.directions, *named])
        self._span_finder = SpanFinder(spans, recipe, self._lexicon)
        self._is_verb = self._lexicon.mask(vocabulary.forms)
        self._is_adverb = self._lexicon.mask(vocabulary.adverbs)
        self._patterns = list(zip(ranks, coded_patterns(patterns, self._lexicon), strict=True))
        self._directions = _coded_directions(recipe, self._lexicon) if IDLE_PARTICLE in recipe.rules else {}

    def passes(self, texts: Sequence[str] | pa.Array, *, keep_rejected: bool = False) -> Mask:
        """Return whether each caption has a verb and an adverb that no rule objects to.

        Args:
            texts: The captions.
            keep_rejected: Whether any verb and adverb will do.
        """
        folded = self._fold(texts)
        captions = folded.captions
        says_how = self._is_adverb[captions.codes]
        says_how[list(folded.manners)] = True
        passing = np.ones(len(texts), bool)
        for is_kind in (says_how, self._is_verb[captions.codes]):
            places = np.flatnonzero(is_kind)
            places = places[passing[captions.caption_of[places]]]
            if not keep_rejected:
                places = places[self._judge(captions, places) == self._no_objection]
            passing = np.bincount(captions.caption_of[places], minlength=len(texts)) > 0
        return passing

    def objections(self, texts: Sequence[str]) -> list[dict[int, str]]:
        """Return, for each of the `texts`, the first rule that objects to each verb or adverb, by its position."""
        return [wording.objections for wording in self.wordings(texts)]

    def wordings(self, texts: Sequence[str]) -> list[CaptionWording]:
        """Return what the wording of each of the `texts` shows."""
        folded = self._fold(texts)
        locate = folded.written.locate
        is_verb_or_adverb = self._is_verb | self._is_adverb
        places = np.flatnonzero(is_verb_or_adverb[folded.captions.codes])
        ranks = self._judge(folded.captions, places)
        rejected = ranks != self._no_objection
        wordings = [CaptionWording({}, {}, {}) for _ in texts]
        objected = locate(folded.origins[places[rejected]])
        for (number, position), rank in zip(objected, ranks[rejected].tolist(), strict=True):
            wordings[number].objections[position] = self._rules[rank]
        for (number, position), span in zip(locate(list(folded.spans)), folded.spans.values(), strict=True):
            wordings[number].spans[position] = span
        carriers = locate(folded.origins[list(folded.manners)])
        for (number, position), adverb in zip(carriers, folded.manners.values(), strict=True):
            wordings[number].manners[position] = adverb
        return wordings

    def _fold(self, texts: Sequence[str] | pa.Array) -> FoldedCaptions:
        return self._span_finder.fold(CodedCaptions(self._lexicon.encode(texts)))

    def _judge(self, captions: CodedCaptions, places: Places) -> NDArray[np.int64]:
        """Return for each place the rank of the first rule that objects to it, or the number of rules."""
        surroundings = Surroundings(captions, places)
        words = surroundings.words_at(0)
        ranks = np.full(len(places), self._no_objection)
        for rank, pattern in reversed(self._patterns):  # so that the lowest rank is written last
            ranks[pattern.matches(surroundings)] = rank
        for particle, moves_that_way in self._directions.items():
            rank = self._rules.index(IDLE_PARTICLE)
            idle = np.flatnonzero((words == particle) & (ranks > rank))
            for distance in range(1, PARTICLE_REACH + 1):
                earlier_words = captions.words_at(places[idle], -distance)
                idle = idle[~moves_that_way[earlier_words]]
            ranks[idle] = rank
        return ranks


def _ranked_patterns(recipe: Recipe) -> tuple[list[int], list[Pattern]]:
    """Return the rank of the rule of every pattern in use, and those patterns."""
    ranks = []
    patterns = []
    for rank, rule in enumerate(recipe.rules):
        for text in recipe.phrases.get(rule, ()):
            for pattern in parse_pattern(text, f"phrases.toml, {rule}", recipe):
                if len(pattern.span) != 1:
                    raise InputError(f"phrases.toml, {rule}, {text!r}: put square brackets around exactly one word.")
                ranks.append(rank)
                patterns.append(pattern)
    return ranks, patterns


def _coded_directions(recipe: Recipe, lexicon: Lexicon) -> dict[int, Mask]:
    """Return, for each particle's code, a mask of the verbs after which it is a direction."""
    directions = {}
    for particle, verbs in recipe.directions.items():
        forms = [form for form, verb in recipe.vocabulary.forms.items() if verb in verbs]
        directions[lexicon.codes[particle]] = lexicon.mask(forms)
    return directions
