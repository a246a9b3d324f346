"""Many captions as one array of word codes, and the patterns that are matched against it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from adverb_mining.mining.patterns import Pattern, Slot
from adverb_mining.mining.words import EDGE, Lexicon

Codes = NDArray[np.int32]
Places = NDArray[np.intp]
Mask = NDArray[np.bool_]


class CodedCaptions:
    """The words of many captions as one array of codes. A place is an index into that array."""

    def __init__(self, codes: Codes) -> None:
        self.codes = codes
        self.caption_of = np.cumsum(codes == EDGE) - 1

    def words_at(self, places: Places, offset: int) -> Codes:
        """Return the code at that `offset` from each of the `places`, or EDGE if it lies beyond the caption."""
        neighbours = places + offset
        same_caption = self.caption_of.take(neighbours, mode="clip") == self.caption_of[places]
        return np.where(same_caption, self.codes.take(neighbours, mode="clip"), EDGE)

    def locate(self, places: Sequence[int] | Places) -> Iterator[tuple[int, int]]:
        """Yield, for each of the `places`, the number of its caption and its position among that caption's words."""
        numbers = self.caption_of[np.asarray(places, np.intp)]
        first_words = np.flatnonzero(self.codes == EDGE) + 1
        positions = np.asarray(places, np.intp) - first_words[numbers]
        return zip(numbers.tolist(), positions.tolist(), strict=True)


class Surroundings:
    """The words at and around some `places` of the `captions`. Answers are kept, as many patterns ask alike."""

    def __init__(self, captions: CodedCaptions, places: Places) -> None:
        self.words_at = cache(partial(captions.words_at, places))
        self._fitting: dict[int, Places] = {}

    def fitting(self, slot: Mask) -> Places:
        """Return the numbers of the places whose own word fits a `slot`."""
        if id(slot) not in self._fitting:
            self._fitting[id(slot)] = slot.take(self.words_at(0)).nonzero()[0]
        return self._fitting[id(slot)]


class CodedPattern(NamedTuple):
    """A pattern with each slot as a mask over the codes."""

    anchor: Mask
    context: dict[int, Mask]
    span: range

    def matches(self, places: Surroundings) -> Places:
        """Return the numbers of those `places` at which the pattern's anchor stands."""
        matching = places.fitting(self.anchor)
        for offset, fits in self.context.items():
            if not len(matching):
                break
            matching = matching[fits.take(places.words_at(offset).take(matching))]
        return matching


def named_words(patterns: Iterable[Pattern]) -> set[str]:
    """Return every word that the `patterns` name."""
    slots = set()
    for pattern in patterns:
        slots.update([pattern.anchor, *pattern.context.values()])
    return set().union(*(slot.words for slot in slots))


def coded_patterns(patterns: Iterable[Pattern], lexicon: Lexicon) -> list[CodedPattern]:
    """Return the `patterns` in the codes of a `lexicon`."""

    @cache  # many patterns share a slot
    def mask_of(slot: Slot) -> Mask:
        mask = lexicon.mask(slot.words)
        mask[EDGE] = slot.edge
        return ~mask if slot.negated else mask

    coded = []
    for pattern in patterns:
        # The slot that fewest words fit goes first, and leaves the others little to look at.
        slots = sorted(pattern.context.items(), key=lambda item: (item[1].negated, len(item[1].words)))
        context = {offset: mask_of(slot) for offset, slot in slots}
        coded.append(CodedPattern(mask_of(pattern.anchor), context, pattern.span))
    return coded
