"""Cut captions into words, and code a shard of them as one array of numbers."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

UNKNOWN = 0
"""The code of a word that no table lists."""
EDGE = 1
"""The code of the gap between two captions."""
_FIRST_WORD_CODE = 2
_CODE_BYTES = 4
_CACHED_RUNS = 1 << 17

# Cuts as spaCy does, so "don't" and "dont" both end in a word of negation.
_WORD = re.compile(
    r"(?:do|does|did|is|are|was|were|ca|wo|ai|has|have|had|could|should|would)(?=nt\b)|can(?=not\b)"
    r"|[^\W_]+(?=n't\b)|n't\b|'(?:s|re|ve|ll|d|m)\b|\d+(?:[.,:]\d+)+|[^\W_]+|\.{2,}|\S",
    re.IGNORECASE,
)
_APOSTROPHES = "\u2019\u2018\u02bc\u00b4`"
_INVISIBLE = "\u200b\u00ad\ufeff"
_PLAIN_SPELLING = str.maketrans(_APOSTROPHES, "'" * len(_APOSTROPHES), _INVISIBLE)


def split_words(text: str) -> list[str]:
    """Return the words and punctuation marks of a `text`."""
    return list(chain.from_iterable(map(_words_of_run, text.split())))


@lru_cache(_CACHED_RUNS)  # most runs of letters and punctuation recur
def _words_of_run(run: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(run.translate(_PLAIN_SPELLING)))


class Lexicon:
    """A numbering of the words that the vocabulary or a rule names."""

    def __init__(self, words: Iterable[str]) -> None:
        self.codes = {word: code for code, word in enumerate(sorted(set(words)), _FIRST_WORD_CODE)}
        # Most runs of letters and punctuation recur, so each is cut and coded once.
        self._cached_encode_run = lru_cache(_CACHED_RUNS)(self._encode_run)

    def encode(self, texts: Sequence[str] | pa.Array) -> NDArray[np.int32]:
        """Return the code of every word of the `texts`, with an EDGE before and after each text."""
        runs_of_text = pc.ascii_split_whitespace(pa.array(texts, pa.large_string()))
        runs = runs_of_text.flatten().dictionary_encode()
        coded_runs = pa.array(map(self._cached_encode_run, runs.dictionary.to_pylist()), pa.large_binary())
        packed = coded_runs.take(runs.indices)
        _, offsets, codes = packed.buffers()
        run_starts = np.frombuffer(offsets, np.int64, len(packed) + 1) // _CODE_BYTES
        edges = run_starts[runs_of_text.offsets.to_numpy()]
        return np.insert(np.frombuffer(codes, "<i4", edges[-1]), edges, EDGE)

    def mask(self, words: Iterable[str]) -> NDArray[np.bool_]:
        """Return, for each code, whether it is one of the `words`."""
        codes = [self.codes[word] for word in words]
        mask = np.zeros(_FIRST_WORD_CODE + len(self.codes), bool)
        mask[codes] = True
        return mask

    def _encode_run(self, run: str) -> bytes:
        """Return the packed codes of a run of characters that has no space in it."""
        packed = [_pack(self.codes.get(word.lower(), UNKNOWN)) for word in split_words(run)]
        return b"".join(packed)


def _pack(code: int) -> bytes:
    return code.to_bytes(_CODE_BYTES, "little")
