"""Cut captions into sentences, a whole column at a time, and find the sentence that holds a row's pair."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.mining.marking import irregular_forms
from adverb_mining.mining.sentence_ends import Offsets, sentence_offsets, strings_between
from adverb_mining.mining.words import split_words
from adverb_mining.vocabulary.inflection import form_table

PAIR_FIELDS = ("action", "adverb", "rejected_by")
"""Findings of one caption that agree in these count once, whichever sentences they are in."""
_SPACES_AND_BULLETS = " \t\r\n\u00a0\u2028\u2029-*+#>\u2013\u2014\u2022\u25aa\u25cf\u25e6"
_NEGATIONS = {"not", "n't", "nt", "never", "without"}


class Sentences(NamedTuple):
    """The sentences of some captions, in order.

    Attributes:
        texts: Each sentence, without the spaces and bullets around it.
        captions: The number of each one's caption.
    """

    texts: pa.Array
    captions: Offsets


def split_sentences(captions: pa.Array | Sequence[str | None]) -> Sentences:
    """Return the sentences of the `captions`. An empty or missing caption has none."""
    column = pa.array(captions, pa.large_string()).cast(pa.large_string()).fill_null("")
    _, offset_buffer, text_buffer = column.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64)[column.offset : column.offset + len(column) + 1]
    text = text_buffer[offsets[0] : offsets[-1]].to_pybytes()
    caption_offsets = offsets - offsets[0]
    offsets = sentence_offsets(text, caption_offsets)
    texts = pc.utf8_trim(strings_between(text, offsets), _SPACES_AND_BULLETS)
    numbers = np.searchsorted(caption_offsets, offsets[:-1], "right") - 1
    has_text = pc.binary_length(texts).to_numpy() > 0
    return Sentences(texts.filter(has_text), numbers[has_text])


def sentences_of_each(captions: pa.Array | Sequence[str | None]) -> list[list[str]]:
    """Return a list of sentences for each of the `captions`."""
    sentences = split_sentences(captions)
    lists: list[list[str]] = [[] for _ in captions]
    for number, text in zip(sentences.captions.tolist(), sentences.texts.to_pylist(), strict=True):
        lists[number].append(text)
    return lists


def words_before(sentence: str, caption: str, sentences: list[str]) -> int:
    """Return how many words of a `caption` come before a `sentence`, which is one of its `sentences`."""
    end = 0
    for passed in sentences[: sentences.index(sentence) + 1]:
        end = caption.index(passed, end) + len(passed)
    return len(split_words(caption[:end])) - len(split_words(sentence))


def sentences_with_pairs(
    captions: Sequence[str | None], verbs: Sequence[str | None], adverbs: Sequence[str | None]
) -> list[str | None]:
    """Return, for each stored row, the sentence of its caption that holds its pair.

    Where no one sentence holds both words, as in some rows of other people's datasets, it is the whole caption.

    Args:
        captions: Each row's caption.
        verbs: Each row's own verb, in its base form.
        adverbs: Each row's own adverb, which may be several words, or a verb such as "sprints".
    """
    forms_of = cache(lambda word: form_table([word], irregular_forms()))
    rows_of_caption = defaultdict(list)
    for row, caption in enumerate(captions):
        rows_of_caption[caption].append(row)
    shown = list(captions)
    for rows, sentences in zip(rows_of_caption.values(), sentences_of_each(list(rows_of_caption)), strict=True):
        if len(sentences) < 2:
            continue
        words = [split_words(sentence.lower()) for sentence in sentences]
        for row in rows:
            pair = split_words(f"{verbs[row] or ''} {adverbs[row] or ''}".lower())
            number = _likeliest(words, [forms_of(word) for word in pair if word.isalnum()])
            if number is not None:
                shown[row] = sentences[number]
    return shown


def _likeliest(sentences: list[list[str]], pair: list[dict[str, str]]) -> int | None:
    """Return the number of the sentence that has a form of each word of the pair: with no negation, and closest."""
    doubts = {}
    for number, words in enumerate(sentences):
        if pair and not any(forms.keys().isdisjoint(words) for forms in pair):
            verbs = [place for place, word in enumerate(words) if word in pair[0]]
            adverbs = [place for place, word in enumerate(words) if word in pair[-1]]
            distance = min(abs(verb - adverb) for verb, adverb in product(verbs, adverbs))
            doubts[number] = (not _NEGATIONS.isdisjoint(words), distance)
    return min(doubts, key=doubts.__getitem__, default=None)
