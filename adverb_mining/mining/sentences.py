"""Cut captions into sentences, a whole column at a time, and find the sentence that holds a row's pair."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.mining.sentence_ends import Offsets, sentence_offsets, strings_between
from adverb_mining.mining.words import split_words
from adverb_mining.vocabulary.inflection import form_table
from adverb_mining.vocabulary.word_lists import read_word_lists, table_path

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
    irregular = read_word_lists(table_path(None, "forms.toml"))
    shown = list(captions)
    for row, sentences in enumerate(sentences_of_each(captions)):
        if len(sentences) < 2:
            continue
        doubts = {}
        for sentence in sentences:
            doubt = _doubt(sentence, verbs[row] or "", adverbs[row] or "", irregular)
            if doubt is not None:
                doubts[sentence] = doubt
        shown[row] = min(doubts, key=doubts.__getitem__, default=captions[row])
    return shown


def _doubt(sentence: str, verb: str, adverb: str, irregular: Mapping[str, Sequence[str]]) -> tuple[bool, int] | None:
    """Return whether a sentence has a negation and how far apart its pair is, or None if it lacks the pair."""
    words = split_words(sentence.lower())
    places = []
    for wanted in filter(str.isalnum, split_words(f"{verb} {adverb}".lower())):
        forms = form_table([wanted], irregular)
        places.append([place for place, word in enumerate(words) if word in forms])
    if not places or not all(places):
        return None
    distance = min(abs(first - last) for first, last in product(places[0], places[-1]))
    return not _NEGATIONS.isdisjoint(words), distance
