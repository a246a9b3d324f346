"""CSV and TSV, as programs, spreadsheets and people save them.

Arrow parses each block of lines. It cannot tell a stray quote or a short row from a broken file, so a block that holds
one goes through Python's csv module, which names the row.
"""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from adverb_mining.errors import InputError
from adverb_mining.io.tables import blocks
from adverb_mining.io.tables.blocks import LONG_LINE, MAX_LINE, Blocks
from adverb_mining.io.tables.columns import Columns, sampled_places
from adverb_mining.io.tables.grid import cells_of_lines
from adverb_mining.io.tables.header import LINES_TO_FIND_HEADER, Header, best_header, columns_under, unnamed_header
from adverb_mining.io.tables.lists import fill
from adverb_mining.io.tables.rows import Cells, Rows
from adverb_mining.io.user_file import File

_DELIMITERS = ",;\t|"
_BARE_QUOTE_DELIMITERS = "\t#"
"""With these, many programs write a caption's own quotes bare. HumanML3D uses the second."""
_MOST_LINES_IN_A_CELL = 20
_SCORE_BLOCKS = 8
"""A table of scores has thousands of columns, and each costs a call for each block."""


def read_delimited(file: File, wanted: Columns) -> Iterator[Rows]:
    """Yield the `wanted` fields of a CSV or TSV `file`, in batches."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    size = blocks.BLOCK_CHARACTERS * (_SCORE_BLOCKS if wanted.all_scores else 1)
    with file.open_text() as text:
        source = Blocks(file, text)
        block = source.read(size)
        table = _DelimitedTable(file, wanted, source, block)
        yield table.rows_of(block[table.header_characters :])
        for block in iter(lambda: source.read(size), ""):
            yield table.rows_of(block)


class _DelimitedTable:
    """A file's separator, header and columns, as its first block shows them."""

    def __init__(self, file: File, wanted: Columns, source: Blocks, first_block: str) -> None:
        self._file = file
        self._wanted = wanted
        self._source = source
        lines = list(islice(io.StringIO(first_block[:MAX_LINE], newline=""), LINES_TO_FIND_HEADER))
        if any("\0" in line and line != LONG_LINE for line in lines):
            raise file.undecodable("it holds null characters")
        self._delimiter, self._header = _find_header(lines, wanted, file)
        self.header_characters = sum(map(len, lines[: self._header.lines]))
        self._number = self._header.lines
        sample = lines if wanted.all_scores else _sampled_lines(first_block)
        grid = _cells_by_line(sample, self._delimiter)
        self._columns = wanted.find(columns_under(self._header, grid), file)

    def rows_of(self, block: str) -> Rows:
        """The rows of the next `block`."""
        rows = Rows(self._file, "row", np.zeros(0, np.int64), columns=self._columns)
        rows.decimal_comma = self._delimiter != ","
        rows.has_header = self._header.lines > 0
        try:
            cells = self._regular_cells(block, rows)
        except pa.ArrowInvalid:
            lines = self._typed_lines(block)
            rows.numbers = self._next_numbers(len(lines))
            cells = cells_of_lines(rows, lines, self._header)
        return fill(rows, cells, self._wanted)

    def _next_numbers(self, count: int) -> np.ndarray:
        first = self._number + 1
        self._number += count
        return np.arange(first, first + count)

    def _regular_cells(self, block: str, rows: Rows) -> dict[str, Cells]:
        """Parse a block with Arrow, or raise ArrowInvalid if any row needs a closer look."""
        content = block.encode()
        if "\0" in block or ('"' in block and not _is_well_quoted(content, self._delimiter)):
            raise pa.ArrowInvalid("the mark of a long line, or a stray quote")
        types = {}
        for name, column in self._columns.items():
            is_score = self._wanted.all_scores and name not in self._wanted.usual_names
            types[str(column.position)] = pa.float32() if is_score else pa.string()
        names = list(map(str, range(len(self._header.names))))
        table = arrow_csv.read_csv(
            pa.BufferReader(content),
            arrow_csv.ReadOptions(column_names=names, block_size=len(content) + 1, use_threads=False),
            arrow_csv.ParseOptions(delimiter=self._delimiter, newlines_in_values=True, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=types, include_columns=list(types), check_utf8=False),
        )
        cells = {name: table[str(column.position)].combine_chunks() for name, column in self._columns.items()}
        if self._may_lack_a_record(cells):
            raise pa.ArrowInvalid("an empty row or a repeated header")
        rows.numbers = self._next_numbers(len(table))
        return cells

    def _may_lack_a_record(self, cells: dict[str, pa.Array]) -> bool:
        """Whether in some row every text is empty, or is the header's."""
        suspects = []
        for name, column in self._columns.items():
            if pa.types.is_string(cells[name].type):
                hollow = pa.array(["", column.name], pa.string())
                suspects.append(np.asarray(pc.is_in(pc.utf8_trim_whitespace(cells[name]), hollow)))
                if not suspects[-1].any():
                    return False
        return bool(np.all(suspects, axis=0).any())

    def _typed_lines(self, block: str) -> list[list[str]]:
        """The cells of each row of a block. A quoted cell may run on into the next."""
        pending = deque(io.StringIO(block, newline=""))

        def next_line() -> str:
            return pending.popleft() if pending else self._source.line()

        reader = csv.reader(iter(next_line, ""), delimiter=self._delimiter, skipinitialspace=True, strict=True)
        lines = []
        while pending:
            try:
                if self._delimiter in _BARE_QUOTE_DELIMITERS:
                    lines.append(self._row_with_bare_quotes(pending))
                else:
                    lines.append(next(reader))
            except csv.Error as error:
                place = f"{self._file}, row {self._number + len(lines) + 1}"
                raise InputError(f"{place}: {error}. Close its double quotes, and double those in a cell.") from None
        return lines

    def _row_with_bare_quotes(self, pending: deque[str]) -> list[str]:
        """Take the next row of the pending lines. Its quotes count only where they are well formed."""
        lines = [pending.popleft()]
        if lines[0].startswith('"') or f'{self._delimiter}"' in lines[0]:
            while "".join(lines).count('"') % 2 and len(lines) < _MOST_LINES_IN_A_CELL:
                lines.append(pending.popleft() if pending else self._source.line())
            width = len(self._header.names)
            are_whole_rows = len(lines) > 1 and all(line.count(self._delimiter) + 1 >= width for line in lines)
            if not are_whole_rows:
                with suppress(csv.Error):
                    return next(csv.reader(lines, delimiter=self._delimiter, strict=True))
            pending.extendleft(filter(None, reversed(lines[1:])))
        return lines[0].rstrip("\r\n").split(self._delimiter)


def _sampled_lines(block: str) -> list[str]:
    lines = list(io.StringIO(block, newline=""))
    return [lines[place] for place in sampled_places(len(lines))]


def _is_well_quoted(content: bytes, delimiter: str) -> bool:
    """Whether each cell is either quoted as the standard has it, or does not begin with a quote."""
    ends = re.escape(delimiter) + r"\r\n"
    inside = r'[^"\r\n]' if delimiter in _BARE_QUOTE_DELIMITERS else '[^"]'
    cell = rf'(?:"(?:{inside}|"")*"| *(?:[^ "{ends}][^{ends}]*)?)'
    return pc.match_substring_regex(pa.scalar(content), rf"\A{cell}(?:[{ends}]{cell})*\z").as_py()


def _cells_by_line(lines: list[str], delimiter: str) -> list[list[str]]:
    """Each line's cells, read apart from the other lines so that one stray quote spoils no others."""
    if '"' not in "".join(lines):
        return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    return [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []) for line in lines]


def _find_header(lines: list[str], wanted: Columns, file: File) -> tuple[str, Header]:
    """The separator and the header that the first lines show."""
    headers = {}
    for delimiter in _DELIMITERS:
        if delimiter == "," or any(delimiter in line for line in lines):
            header = best_header(_cells_by_line(lines, delimiter), wanted)
            if header:
                headers[delimiter] = header
    if headers:
        return max(headers.items(), key=lambda item: (item[1].known, len(item[1].names)))
    delimiter = _likeliest_delimiter([line for line in lines if line.strip()])
    return delimiter, unnamed_header(_cells_by_line(lines, delimiter), wanted, file)


def _likeliest_delimiter(lines: list[str]) -> str:
    """The separator that every line has, where a comma may just as well be a caption's own."""
    for delimiter, least in (("\t", 1), ("#", 3)):
        if lines and all(line.count(delimiter) >= least for line in lines):
            return delimiter

    def usual_width(delimiter: str) -> int:
        widths = sorted(map(len, _cells_by_line(lines, delimiter)))
        return widths[(len(widths) - 1) // 2] if widths else 0

    return max(_DELIMITERS, key=usual_width)
