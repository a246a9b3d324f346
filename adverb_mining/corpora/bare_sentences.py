"""Tell the sentences that a caller gives from the names of files and corpora."""

import difflib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from io import IOBase
from typing import Any

from adverb_mining.corpora.column_names import CAPTION, CLIP_NAMES
from adverb_mining.corpora.locating import SAMPLE, is_download
from adverb_mining.io.tables.columns import mostly
from adverb_mining.io.tables.memory import HeldColumn, MemoryTable
from adverb_mining.io.tables.memory_cells import as_column, cells_of, is_from, is_gap
from adverb_mining.io.tables.opening import in_memory, is_table
from adverb_mining.io.tables.reader import READERS
from adverb_mining.io.tables.rows import python_values
from adverb_mining.resources import TableSource

_NAME = "sentences"
_MOST_TYPED = 100
"""A longer list of sentences comes from data, in which "test" or "n/a" is a caption whatever folders there are."""
_WORDS_IN_A_FILE_NAME = 5
_WORDS_IN_A_FOLDER_NAME = 3
_SUFFIX_LETTERS = [sorted(suffix[1:]) for suffix in (*READERS, ".srt", ".vtt", ".json3", ".zip", ".gz")]
_SUFFIX = re.compile(r"\S\.(?!(?:com|org|net)$)([A-Za-z][A-Za-z0-9]*)$")
_ROOTED = re.compile(r"(~|\.\.?|[A-Za-z]:)?[/\\]\S")
_SLASH = re.compile(r"[/\\]")
_SENTENCE_ENDS = (".", "!", "?")
_SLASHED_WORDS = ("n/a", "and/or")


def with_sentences(sources: TableSource) -> TableSource | MemoryTable:
    """Return some `sources` with their sentences gathered into one table, in which each keeps its position."""
    if isinstance(sources, str):
        sources = [sources]
    if is_table(sources) or isinstance(sources, bytes | IOBase) or not isinstance(sources, Iterable):
        return sources
    if not isinstance(sources, Sequence | Iterator | set) and hasattr(sources, "__getitem__"):
        return _of_column(sources)
    listed = list(sources)
    texts = [source for source in listed if isinstance(source, str)]
    if not any(map(_is_sentence, texts)) and not all(map(is_gap, listed)):
        return listed
    is_data = len(texts) > _MOST_TYPED and mostly(map(_is_sentence, texts[:_MOST_TYPED]))
    is_name = _is_surely_a_name if is_data else _is_a_name
    others = []
    for position, source in enumerate(listed):
        if is_name(source) if isinstance(source, str) else not is_gap(source):
            others.append(source)
            listed[position] = None
    return [*others, MemoryTable(_NAME, type(sources).__name__, [HeldColumn(CAPTION, listed)])]


def _of_column(column: Any) -> TableSource | MemoryTable:
    """A Series or an array holds either sentences or paths."""
    if getattr(column, "ndim", 1) != 1:
        return column
    values = as_column(column)
    first = python_values(cells_of(values, 0, _MOST_TYPED))
    if first and all(isinstance(cell, str) and _is_a_name(cell) for cell in first):
        return python_values(cells_of(values, 0, len(values)))
    if is_from(column, "pandas", "Series"):
        return in_memory(column if column.name in CLIP_NAMES[CAPTION] else column.rename(CAPTION), _NAME)
    return MemoryTable(_NAME, type(column).__name__, [HeldColumn(CAPTION, values)])


def _is_sentence(text: str) -> bool:
    """One word alone is a mistyped corpus or folder, unless it ends as a sentence does or stands among sentences."""
    is_bare_word = len(text.split()) == 1 and not text.endswith(_SENTENCE_ENDS)
    return not is_bare_word and not _is_a_name(text)


def _is_surely_a_name(text: str) -> bool:
    """Whether it is a corpus, or ends as a file of captions does, even with its letters out of order."""
    suffix = _SUFFIX.search(text[-10:]) if "." in text[-9:-1] else None
    if not suffix or sorted(suffix[1].lower()) not in _SUFFIX_LETTERS:
        return is_download(text)
    return len(_SLASH.split(text)[-1].split()) <= _WORDS_IN_A_FILE_NAME or _exists(text)


def _is_a_name(text: str) -> bool:
    """Whether it names a corpus, a file or a folder, or looks as if it was meant to."""
    if text == SAMPLE or _is_surely_a_name(text) or _exists(text) or _ROOTED.match(text):
        return True
    words = len(text.split())
    first, *rest = _SLASH.split(text)
    if rest and text.lower() not in _SLASHED_WORDS and (words <= 2 or os.path.isdir(first)):  # noqa: PTH112
        return True
    if not 0 < words <= _WORDS_IN_A_FOLDER_NAME or text.endswith(_SENTENCE_ENDS):
        return False
    suffix = _SUFFIX.search(text)
    if suffix and (words == 1 or len(suffix[1]) <= len("json")):
        return True
    folders = [entry.name for entry in os.scandir() if entry.is_dir()]
    return words > 1 and bool(difflib.get_close_matches(text, folders, cutoff=0.85))


def _exists(text: str) -> bool:
    """Unlike pathlib's, this raises nothing for a text that is too long to be a path."""
    return os.path.exists(text)  # noqa: PTH110
