"""Find the runs of words that are read as one word of the vocabulary.

There are three passes, each over the result of the last: the vocabulary's entries of several words, then words after
a prefix that reverses them, and then a recipe's evidence in other words. Within a pass the longest match wins.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from adverb_mining.mining.coded_captions import CodedCaptions, Places, Surroundings, coded_patterns
from adverb_mining.mining.patterns import Pattern, entry_patterns, parse_pattern
from adverb_mining.mining.words import UNKNOWN, Lexicon
from adverb_mining.schema import ADVERB_EVIDENCE, VERB_EVIDENCE
from adverb_mining.vocabulary.recipe import Recipe
from adverb_mining.vocabulary.word_lists import HYPHENS


class Span(NamedTuple):
    """A run of words, and what it is read as.

    Attributes:
        length: How many words it has.
        word: The adverb or the verb form of the vocabulary that it stands for, or "" for none.
        evidence: Its kind of evidence, if it stands for an adverb.
    """

    length: int
    word: str
    evidence: str


class SpanPattern(NamedTuple):
    """A pattern, with what its bracketed words are read as."""

    pattern: Pattern
    word: str
    evidence: str = ADVERB_EVIDENCE


class SpanPatterns(NamedTuple):
    """A recipe's patterns for each pass, and those of the verbs that carry a manner."""

    entries: list[SpanPattern]
    reversals: list[SpanPattern]
    other_words: list[SpanPattern]
    manner_verbs: list[SpanPattern]


def span_patterns(recipe: Recipe) -> SpanPatterns:
    """Return the patterns of a `recipe`."""
    vocabulary = recipe.vocabulary
    found = SpanPatterns([], [], [], [])
    for entry in [*vocabulary.adverbs, *vocabulary.forms]:
        if " " in entry:
            for pattern in [*entry_patterns(entry), *_parted_patterns(entry, recipe)]:
                found.entries.append(SpanPattern(pattern, entry))
    for text in recipe.reversals:
        for pattern in parse_pattern(text, "prefixes.toml", recipe):
            found.reversals.append(SpanPattern(pattern, ""))
    for evidence, texts_of_adverb in recipe.evidence.items():
        patterns = found.manner_verbs if evidence == VERB_EVIDENCE else found.other_words
        for adverb, texts in texts_of_adverb.items():
            for text in texts:
                for pattern in parse_pattern(text, f"{recipe.name}.toml, evidence.{evidence}", recipe):
                    patterns.append(SpanPattern(pattern, adverb, evidence))
    return found


def _parted_patterns(entry: str, recipe: Recipe) -> list[Pattern]:
    """Return the patterns of a verb whose object parts it from its particle: "picks the box up"."""
    verb, _, particle = entry.partition(" ")
    if entry not in recipe.vocabulary.forms or particle not in recipe.lists["particle"]:
        return []
    # Before anything else the particle is a preposition: "turns the pancake on the pan".
    ends_object = "EDGE|$punctuation|$conjunction|$preposition|$particle|$adverb"
    patterns = []
    for words in (f"!{ends_object}", f"$starts_noun !{ends_object}? !{ends_object}? !{ends_object}"):
        patterns += parse_pattern(f"[{verb} {words} {particle}] {ends_object}", "verbs.toml", recipe)
    return patterns


class FoldedCaptions:
    """Coded captions in which each span is one word.

    Attributes:
        written: The captions as they were written.
        captions: The same with the spans folded.
        origins: For each place in `captions`, the place of its first word in `written`.
        spans: The spans, by that place.
        manners: The adverb that each verb which carries a manner stands for, by its place in `captions`.
    """

    def __init__(self, written: CodedCaptions) -> None:
        self.written = written
        self.captions = written
        self.origins: Places = np.arange(len(written.codes))
        self.spans: dict[int, Span] = {}
        self.manners: dict[int, str] = {}

    def fold(self, matches: dict[range, SpanPattern], lexicon: Lexicon) -> None:
        """Make one word of the places of each of the `matches`, with its code in the `lexicon`."""
        if not matches:
            return
        codes = self.captions.codes.copy()
        kept = np.ones(len(codes), bool)
        for places, match in matches.items():
            origins = self.origins[places.start : places.stop + 1].tolist()
            for inner in origins[:-1]:
                self.spans.pop(inner, None)
            self.spans[origins[0]] = Span(origins[-1] - origins[0], match.word, match.evidence)
            codes[places.start] = lexicon.codes.get(match.word, UNKNOWN)
            kept[places.start + 1 : places.stop] = False
        self.captions = CodedCaptions(codes[kept])
        self.origins = self.origins[kept]


class _Matcher:
    """The patterns of one pass."""

    def __init__(self, patterns: list[SpanPattern], lexicon: Lexicon) -> None:
        self._patterns = patterns
        self._coded = coded_patterns([each.pattern for each in patterns], lexicon)
        self._is_anchor = lexicon.mask([])
        for coded in self._coded:
            self._is_anchor |= coded.anchor

    def longest_matches(self, captions: CodedCaptions) -> dict[range, SpanPattern]:
        """Return the places of each match in the `captions` that overlaps no longer one, nor an earlier as long."""
        matches = sorted(self._matches(captions), key=lambda match: (-len(match[0]), match[0].start))
        taken: set[int] = set()
        longest = {}
        for places, pattern in matches:
            if taken.isdisjoint(places):
                taken.update(places)
                longest[places] = pattern
        return longest

    def _matches(self, captions: CodedCaptions) -> Iterator[tuple[range, SpanPattern]]:
        if not self._patterns:
            return
        anchors = np.flatnonzero(self._is_anchor[captions.codes])
        if not len(anchors):
            return
        surroundings = Surroundings(captions, anchors)
        for pattern, coded in zip(self._patterns, self._coded, strict=True):
            for anchor in anchors[coded.matches(surroundings)].tolist():
                places = range(anchor + coded.span.start, anchor + coded.span.stop)
                # "*" and "!word" fit the edge of a caption too, which no span may take in.
                if places.start > 0 and _lies_in_one_caption(places, captions):
                    yield places, pattern


def _lies_in_one_caption(places: range, captions: CodedCaptions) -> bool:
    numbers = captions.caption_of[places.start - 1 : places.stop]
    return len(numbers) > len(places) and numbers[0] == numbers[-1]


class SpanFinder:
    """Folds the spans of many captions at once."""

    def __init__(self, patterns: SpanPatterns, recipe: Recipe, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._word_of = {code: word for word, code in lexicon.codes.items()}
        self._adverbs = _by_closed_form(recipe.vocabulary.adverbs)
        self._forms = _by_closed_form(recipe.vocabulary.forms)
        self._entries = _Matcher(patterns.entries, lexicon)
        self._reversals = _Matcher(patterns.reversals, lexicon)
        self._other_words = _Matcher(patterns.other_words, lexicon)
        self._manner_verbs = _Matcher(patterns.manner_verbs, lexicon)

    def fold(self, written: CodedCaptions) -> FoldedCaptions:
        """Return the captions as they are `written`, with each span as one word."""
        folded = FoldedCaptions(written)
        folded.fold(self._entries.longest_matches(folded.captions), self._lexicon)
        folded.fold(self._reversed_words(folded.captions), self._lexicon)
        folded.fold(self._other_words.longest_matches(folded.captions), self._lexicon)
        for places, match in self._manner_verbs.longest_matches(folded.captions).items():
            folded.manners[places.start] = match.word
        return folded

    def _reversed_words(self, captions: CodedCaptions) -> dict[range, SpanPattern]:
        """Match each prefix with its word, and read the two as the vocabulary's word for both, if it has one."""
        matches = self._reversals.longest_matches(captions)
        for places, match in matches.items():
            words = [self._word_of.get(code, "") for code in captions.codes[places].tolist()]
            same_kind = self._adverbs if _closed(words[-1]) in self._adverbs else self._forms
            matches[places] = match._replace(word=same_kind.get(_closed("".join(words)), ""))
        return matches


_SEPARATORS = str.maketrans("", "", f" {HYPHENS}")


def _closed(words: str) -> str:
    return words.translate(_SEPARATORS)


def _by_closed_form(entries: Iterable[str]) -> dict[str, str]:
    return {_closed(entry): entry for entry in entries}
