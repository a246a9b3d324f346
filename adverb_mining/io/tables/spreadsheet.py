"""Write a CSV in which text stays text when a spreadsheet opens it."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc


def write_csv(table: pa.Table, path: Path, *, for_excel: bool = False) -> None:
    """`for_excel` adds the byte-order mark that Excel needs to read UTF-8, and guards ids too."""
    columns = [_as_text(column, for_excel) if pa.types.is_string(column.type) else column for column in table.columns]
    frame = pa.table(columns, table.column_names).to_pandas(integer_object_nulls=True)
    frame.to_csv(path, index=False, encoding="utf-8-sig" if for_excel else "utf-8", lineterminator="\r\n")


def _as_text(cells: pa.ChunkedArray, guard_ids: bool) -> pa.ChunkedArray:
    risky = pc.match_substring_regex(cells, r"^\s*[=+\-@]|^[\t\r]")
    if not guard_ids:  # a YouTube id can begin with "-": it calls nothing, and programs look files up by it
        risky = pc.and_not(risky, pc.match_substring_regex(cells, r"^-[\w.-]*$"))
    return pc.if_else(risky, pc.binary_join_element_wise("'", cells, ""), cells)


def unguarded(cells: pa.Array) -> pa.Array:
    """Undo `write_csv`'s apostrophe."""
    return pc.replace_substring_regex(cells, r"^'(\s*[=+\-@])", r"\1")
