"""Sample the columns that are empty where a table begins, as when several corpora were put one below the other."""

from collections.abc import Sequence
from contextlib import suppress

from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import SAMPLE_ROWS, Column, Columns
from adverb_mining.io.tables.reader import read_batches
from adverb_mining.io.user_file import File

_SAMPLED_THROUGHOUT = (".json", ".xlsx")
"""These are in memory whole, so their readers sample all of them."""


def sample_late_cells(columns: Sequence[Column], all_columns: Sequence[Column], file: File) -> None:
    """Read on through a file, and give each column that has no sample the first cells that it has.

    Args:
        columns: The columns whose contents matter.
        all_columns: The table's columns. If all their samples are short, they already span the file.
        file: The table.
    """
    fullest = max(all_columns, key=lambda column: len(column.sample), default=None)
    if fullest is None or len(fullest.sample) <= SAMPLE_ROWS // 2 or file.suffix in _SAMPLED_THROUGHOUT:
        return
    empty = {}
    for column in columns:
        if not column.sample and not column.was_searched and column.name:
            column.was_searched = True
            empty[column.name] = column
    if not empty:
        return
    # A CSV block in which some row has no cell at all takes the slow way, so a full column is read too.
    names = [*empty, fullest.name]
    wanted = Columns(dict.fromkeys(names, ()), [names], chosen={name: name for name in names})
    with suppress(InputError):  # the reading proper names any fault of the file
        for rows in read_batches(file, wanted):
            for name, column in empty.items():
                lacking = SAMPLE_ROWS - len(column.sample)
                column.sample += rows.get(name).drop_null()[:lacking].to_pylist()
