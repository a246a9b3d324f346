"""The further captions of rows that several captions support. A row holds only one, and the report searches all."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from adverb_mining.errors import InputError


def other_captions_name(corpus: str) -> str:
    """Return where a `corpus` has its other captions, inside a dataset's folder."""
    return f"other-captions/{corpus}.parquet"


def read_other_captions(dataset: Path, corpus: str) -> pa.Table | None:
    """Read the row_id and caption of each other caption that a `dataset` has of a `corpus`, if it has any."""
    path = dataset / other_captions_name(corpus)
    if not path.is_file():
        return None
    try:
        return pq.read_table(path, columns=["row_id", "caption"])
    except pa.ArrowException:
        raise InputError(f"{path}: is damaged. Delete it, or build {corpus} again.") from None
