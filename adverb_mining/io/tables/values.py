"""Turn cells into ids, numbers, times and choices."""

import re
from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.io.tables.rows import Rows
from adverb_mining.io.tables.scanning import may_hold
from adverb_mining.io.tables.spreadsheet import unguarded

_NUMBER = r"^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf(inity)?)$"
_CLOCK = re.compile(r"([+-]?)(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?|[.,]\d+) ?s?", re.ASCII)
_DOTTED_CLOCK = re.compile(r"(\d\d)\.(\d\d)\.(\d\d\.\d+)")
"""As LSMDC writes a time."""
_GROUPED = re.compile(r"[1-9]\d{0,2},\d{3}")
_GAPS = ("na", "n/a", "#n/a", "nan", "null", "none", "-", "\u2212")
_DESTROYED = r"^(#[^a-z1-9 ]+[?!]|#N/[AD]|#NV|##+|Err:\d+|-?\d[eE]\+\d+|-?\d[.,]\d+[eE](\+\d+|1\d))$"
"""What a spreadsheet makes of an id, in any language, that begins with "-" or "=", or that is a long number."""
DESTROYED_ID = "a spreadsheet has replaced the {}"


def without_gaps(cells: pa.Array) -> pa.Array:
    """The `cells` in lower case, with null for the words that mark a gap, such as "N/A"."""
    lower = pc.utf8_lower(cells)
    return pc.if_else(pc.is_in(lower, pa.array(_GAPS)), None, lower)


def is_destroyed(cells: pa.Array) -> pa.Array:
    """Which `cells` hold what a spreadsheet has put in the place of an id. Many ids become the same one."""
    return pc.match_substring_regex(cells.cast(pa.binary()), _DESTROYED).fill_null(False)


def identifiers(rows: Rows, name: str) -> pa.Array:
    """Read the field `name` of `rows` as ids, and record a fault for one that is missing or destroyed."""
    cells = unguarded(rows.get(name))
    rows.flag(cells.is_null(), f"no {name}", "Fill it in, or delete the row")
    flag_destroyed(rows, name, cells)
    return cells


def flag_destroyed(rows: Rows, name: str, cells: pa.Array) -> None:
    """Record a fault in `rows` for each of the `cells` of the field `name` that a spreadsheet has destroyed."""
    if may_hold(cells, b"#", b"Err:", b"+", b"E1", b"e1"):
        rows.flag(is_destroyed(cells), DESTROYED_ID.format(name), "Start again from the original file", cells)


def numbers(rows: Rows, name: str) -> pa.Array:
    """Read the field `name` of `rows` as numbers or infinities. Anything else is null, for the caller to judge."""
    if not pa.types.is_string(rows.get(name).type):
        return rows.get(name)
    cells = pc.replace_substring(pc.utf8_lower(rows.get(name)), "\u2212", "-")
    if rows.decimal_comma:
        cells = pc.replace_substring(cells, ",", ".")
    return pc.if_else(pc.match_substring_regex(cells, _NUMBER), cells, None).cast(pa.float64())


def seconds(rows: Rows, name: str) -> pa.Array:
    """Read the field `name` of `rows` as 83.5, 83,5 or 00:01:23.5, and record a fault for anything else."""
    if name not in rows.cells:
        return pa.nulls(len(rows), pa.float64())
    cells = rows.get(name)
    if may_hold(cells, b"n", b"N", b"-", "\u2212".encode()):
        cells = without_gaps(cells)
    try:
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        times = pa.array([parse_time(cell or "", rows.decimal_comma) for cell in cells.to_pylist()], pa.float64())
    unread = pc.and_(times.is_null(), cells.is_valid())
    rows.flag(unread, f"{name} is not a clear time", "Write seconds, as 1283.5, or 00:21:23.5", cells)
    return times


def parse_time(text: str, decimal_comma: bool = False) -> float | None:
    """The seconds that `text` gives, or None. Without `decimal_comma`, "1,234" may be a thousand or one."""
    dotted = _DOTTED_CLOCK.fullmatch(text)
    clock = _CLOCK.fullmatch(":".join(dotted.groups()) if dotted else text)
    if not clock or (_GROUPED.fullmatch(text) and not decimal_comma):
        return None
    sign, hours, minutes, rest = clock.groups(default="0")
    total = round(3600 * float(hours) + 60 * float(minutes) + float(rest.replace(",", ".")), 9)
    return -total if sign == "-" else total


def choice(rows: Rows, name: str, meanings: Mapping[str, str], fix: str) -> pa.Array:
    """Give each cell of the field `name` of `rows` one of the `meanings`, in any case, or a fault with this `fix`."""
    cells = without_gaps(rows.get(name))
    meant = pa.array(meanings.values()).take(pc.index_in(cells, pa.array(meanings.keys())))
    rows.flag(pc.and_(meant.is_null(), cells.is_valid()), f"unknown {name}", fix, cells)
    return meant
