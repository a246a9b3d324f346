"""Mend captions that were escaped for the web, or once decoded wrongly. A garbled "doesn't" would lose its negation."""

import html
import re

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.io.tables.scanning import may_hold, raw_text

_LOST_APOSTROPHE = r"([nN])(?:\ufffd+|\\+'|''|\\u2019|%27|[?\x92\xe2])([tT])\b"
_DAMAGE = (
    "&#?[0-9A-Za-z]+;|&#[0-9]|[\u00c2\u00c3\u00e2\u201a\u0393][^\\x00-\\x7f]|[\x80-\x9f]|"
    + _LOST_APOSTROPHE.replace(r"\ufffd", "\ufffd")
)
"""An entity of HTML, the first bytes of UTF-8 as another encoding shows them, or an apostrophe that was lost."""
_ASCII_SIGNS = (b"&", b"\\", b"''", b"%27", b"?t", b"?T")


def mended(captions: pa.ChunkedArray) -> pa.ChunkedArray:
    """The `captions` as they were first written."""
    if raw_text(captions).isascii() and not may_hold(captions, *_ASCII_SIGNS):
        return captions
    damaged = pc.unique(captions.filter(pc.match_substring_regex(captions, _DAMAGE)))
    if not len(damaged):
        return captions
    texts = pa.array(map(mended_text, damaged.to_pylist()), pa.string())
    return pc.coalesce(texts.take(pc.index_in(captions, damaged)), captions)


def mended_text(text: str) -> str:
    """One `text` as it was first written."""
    import ftfy

    unescaped = html.unescape(re.sub(r"&(amp;)+", "&", text))
    return re.sub(_LOST_APOSTROPHE, r"\1'\2", ftfy.fix_encoding(unescaped))
