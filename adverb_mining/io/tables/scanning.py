"""Look through a column's bytes at once, which is many times faster than matching each cell."""

import pyarrow as pa


def raw_text(cells: pa.Array | pa.ChunkedArray) -> bytes:
    """The UTF-8 of all the `cells` of a column of text, joined. That of a slice has its neighbours' too."""
    chunks = cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]
    return b"".join(chunk.buffers()[2] or b"" for chunk in chunks)


def may_hold(cells: pa.Array | pa.ChunkedArray, *parts: bytes) -> bool:
    """False if it is certain that none of the `cells` of a column of text holds any of these `parts`."""
    text = raw_text(cells)
    return any(part[-1:] in text and part[:1] in text and part in text for part in parts)
