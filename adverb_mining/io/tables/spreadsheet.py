"""Write a CSV in which text stays text when a spreadsheet opens it."""

from pathlib import Path
from typing import TextIO

import pyarrow as pa
import pyarrow.compute as pc


def write_csv(table: pa.Table, path: Path | TextIO, *, for_excel: bool = False) -> None:
    """Write a table as CSV, with an apostrophe before any text that a spreadsheet would run as a formula.

    Args:
        table: The rows.
        path: Where they go.
        for_excel: Whether to add the byte-order mark that Excel needs to read UTF-8, and to guard ids too.
    """
    columns = []
    for column in table.columns:
        is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
        columns.append(_guarded(column.cast(pa.string()), for_excel) if is_text else column)
    frame = pa.table(columns, table.column_names).to_pandas(integer_object_nulls=True)
    frame.to_csv(path, index=False, encoding="utf-8-sig" if for_excel else "utf-8", lineterminator="\r\n")


def _guarded(cells: pa.ChunkedArray, guard_ids: bool) -> pa.ChunkedArray:
    risky = pc.match_substring_regex(cells, r"^\s*[=+\-@]|^[\t\r]")
    if not guard_ids:  # a YouTube id can begin with "-": it calls nothing, and programs look files up by it
        risky = pc.and_not(risky, pc.match_substring_regex(cells, r"^-[\w.-]*$"))
    return pc.if_else(risky, pc.binary_join_element_wise("'", cells, ""), cells)


def unguarded(cells: pa.Array) -> pa.Array:
    """Return `cells` without the apostrophe that `write_csv` adds."""
    if not pc.any(pc.starts_with(cells, "'")).as_py():
        return cells
    return pc.replace_substring_regex(cells, r"^'(\s*[=+\-@])", r"\1")
