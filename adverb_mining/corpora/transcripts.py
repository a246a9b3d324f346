"""Tell a table of transcribed speech from one of written captions."""

import logging
import re
from collections import Counter
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora.column_names import CAPTION, END, START, VIDEO
from adverb_mining.corpora.reading import Reading

_SPEECH_COLUMN = re.compile(r"(?i)transcri|subtitle|speech|(?<![a-z])asr(?![a-z])")
_HOWTO100M_COLUMNS = {CAPTION: "'text'", START: "'start'", END: "'end'", VIDEO: "the file's name"}
_WORD = re.compile(r"[a-z']+")
_TALK = {
    *("you", "you're", "you'll", "you've", "i'm", "i'll", "i've", "we're", "we'll", "we've", "let's", "gonna"),
    *("wanna", "okay", "ok", "alright", "yeah", "um", "uh"),
}
"""Words of someone who talks to a listener. Captions written in the first person have "I", and recipes "your"."""
_LEAST_SHARE = 0.01
_FEWEST_DISTINCT = 3
_SAMPLE_CAPTIONS = 1000
_SAMPLE_CHARACTERS = 300
_log = logging.getLogger(__name__)


def noting_speech(batches: Iterator[pa.Table], reading: Reading) -> Iterator[pa.Table]:
    """Yield the `batches` of a user's tables, and note in the `reading` whether they begin as speech."""
    counts: Counter[str] = Counter()
    sampled = 0
    for batch in batches:
        if sampled < _SAMPLE_CAPTIONS:
            captions = batch["caption"][: _SAMPLE_CAPTIONS - sampled]
            sampled += len(captions)
            counts.update(_opening_words(captions))
            reading.is_spoken = _is_named_as_speech(reading.columns) or _is_talk(counts)
        yield batch
    if reading.is_spoken:
        _log.info("%s: taken for transcribed speech. If it is written, give `speech=False`.", reading.corpus)
    elif sampled:
        _log.info("%s: taken for written captions. If it is transcribed speech, give `speech`.", reading.corpus)


def _is_named_as_speech(columns: dict[str, str]) -> bool:
    is_howto100m = _HOWTO100M_COLUMNS.items() <= columns.items()
    return is_howto100m or bool(_SPEECH_COLUMN.search(columns[CAPTION]))


def _opening_words(captions: pa.ChunkedArray) -> list[str]:
    openings = pc.utf8_slice_codeunits(captions, 0, _SAMPLE_CHARACTERS).to_pylist()
    return _WORD.findall(" ".join(openings).lower().replace("\u2019", "'"))


def _is_talk(counts: Counter[str]) -> bool:
    talk = [counts[word] for word in _TALK if word in counts]
    return len(talk) >= _FEWEST_DISTINCT and sum(talk) >= _LEAST_SHARE * counts.total()
