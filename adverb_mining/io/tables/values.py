"""Turn cells into numbers, times and choices."""

import re
from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.io.tables.rows import Rows

_NUMBER = r"^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf(inity)?)$"
_TIME = re.compile(r"([+-]?)(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?|[.,]\d+) ?s?", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2},\d{3}")
_GAPS = pa.array(["na", "n/a", "#n/a", "nan", "null", "none", "-"])


def _without_gaps(cells: pa.Array) -> pa.Array:
    lower = pc.utf8_lower(cells)
    return pc.if_else(pc.is_in(lower, _GAPS), None, lower)


def numbers(rows: Rows, name: str) -> pa.Array:
    """Read numbers as spreadsheets write them, and infinities. Anything else is null, for the caller to judge."""
    cells = pc.replace_substring(pc.utf8_lower(rows.get(name)), "\u2212", "-")
    if rows.decimal_comma:
        cells = pc.replace_substring(cells, ",", ".")
    return pc.if_else(pc.match_substring_regex(cells, _NUMBER), cells, None).cast(pa.float64())


def seconds(rows: Rows, name: str) -> pa.Array:
    """Read 83.5, 83,5 and 00:01:23.5, and record a fault for anything else."""
    cells = _without_gaps(rows.get(name))
    try:
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        times = pa.array([cell and _seconds(cell, rows.decimal_comma) for cell in cells.to_pylist()], pa.float64())
    unread = pc.and_(times.is_null(), cells.is_valid())
    rows.flag(unread, f"{name} is not a clear time", "Write seconds, as 1283.5, or 00:21:23.5", cells)
    return times


def _seconds(text: str, decimal_comma: bool) -> float | None:
    parts = _TIME.fullmatch(text)
    # Where commas separate the cells too, 1,234 may be a thousand or one.
    if not parts or (_GROUPED.fullmatch(text) and not decimal_comma):
        return None
    sign, hours, minutes, rest = parts.groups(default="0")
    total = round(3600 * float(hours) + 60 * float(minutes) + float(rest.replace(",", ".")), 9)
    return -total if sign == "-" else total


def choice(rows: Rows, name: str, meanings: Mapping[str, str], fix: str) -> pa.Array:
    """Give each cell its meaning, in any case, and record a fault for one that has none."""
    cells = _without_gaps(rows.get(name))
    meant = pa.array(meanings.values()).take(pc.index_in(cells, pa.array(meanings.keys())))
    rows.flag(pc.and_(meant.is_null(), cells.is_valid()), f"unknown {name}", fix, cells)
    return meant
