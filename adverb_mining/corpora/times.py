"""A row's span in seconds, from whichever columns give it."""

import re
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora.column_names import DURATION, END, MILLISECONDS, MOMENT, START
from adverb_mining.io.tables.columns import Column, mostly, plain_name
from adverb_mining.io.tables.lists import SPAN, parse_list
from adverb_mining.io.tables.rows import Fault, Rows
from adverb_mining.io.tables.values import parse_time, seconds, without_gaps

REACH = 10
"""The seconds before and after a single moment that make its clip, as in HowTo100M Adverbs."""
_LATEST_MOMENT = 1e8
"""A larger number is a date."""
_MOST_EMPTY_SPANS = 0.25
_RANGE = re.compile(r"([\d:.]+) *(?:-+>?|\u2013|to) *([\d:.]+)")


class Spans(NamedTuple):
    """The start and the end of each row, either of which may be null."""

    start: pa.Array
    end: pa.Array


def read_spans(rows: Rows) -> Spans:
    """Read the spans of `rows`, and record a fault for each time that is unclear."""
    if SPAN in rows.cells:
        return _from_pairs(rows)
    if MOMENT in rows.cells:
        moment = _seconds(rows, MOMENT)
        start = pc.max_element_wise(pc.subtract(moment, REACH), 0.0, skip_nulls=False)
        return Spans(start, pc.add(moment, REACH))
    start = _seconds(rows, START)
    if DURATION in rows.cells:
        return Spans(start, pc.round(pc.add(start, _seconds(rows, DURATION)), 6))
    return Spans(start, _seconds(rows, END))


def parse_span(text: str, *, first_of_several: bool = False) -> tuple[float, float] | None:
    """The times of a `text` such as `[3.2, 9.5]` or `0:03 - 0:09`, or with `first_of_several` of a list of those."""
    typed = _RANGE.fullmatch(text)
    pair = list(typed.groups()) if typed else parse_list(text)
    if first_of_several and isinstance(pair, list) and pair and isinstance(pair[0], list):
        pair = pair[0]
    if not isinstance(pair, list) or len(pair) != 2:
        return None
    start = parse_time(str(pair[0]), decimal_comma=True)
    end = parse_time(str(pair[1]), decimal_comma=True)
    return None if start is None or end is None else (start, end)


def holds_spans(column: Column) -> bool:
    """Whether the cells of a `column` are spans. DiDeMo's `[4, 4]` counts chunks of video, and is none."""
    spans = [parse_span(cell, first_of_several=True) for cell in column.sample]
    empty = [span for span in spans if span and span[0] == span[1]]
    return mostly(spans) and len(empty) <= len(spans) * _MOST_EMPTY_SPANS


def holds_moments(column: Column) -> bool:
    """Whether the cells of a `column` are times within a video."""
    return mostly(map(_is_moment, column.sample))


def _is_moment(text: str) -> bool:
    moment = parse_time(text, decimal_comma=True)
    return moment is not None and moment < _LATEST_MOMENT


def _seconds(rows: Rows, field: str) -> pa.Array:
    return _in_seconds(seconds(rows, field), rows, field)


def _in_seconds(times: pa.Array, rows: Rows, field: str) -> pa.Array:
    """Go by the unit at the end of the column's name."""
    name = plain_name(rows.columns[field].name) if field in rows.columns else ""
    return pc.divide(times, 1000.0) if name.endswith(MILLISECONDS) else times


def _from_pairs(rows: Rows) -> Spans:
    starts: list[float | None] = []
    ends: list[float | None] = []
    for number, cell in zip(rows.numbers, without_gaps(rows.get(SPAN)).to_pylist(), strict=True):
        span = parse_span(cell) if cell else None
        if cell and not span:
            rows.faults.append(Fault(number, "the span is not two clear times", "Write [start, end]", cell))
        starts.append(span[0] if span else None)
        ends.append(span[1] if span else None)
    start = _in_seconds(pa.array(starts, pa.float64()), rows, SPAN)
    return Spans(start, _in_seconds(pa.array(ends, pa.float64()), rows, SPAN))
