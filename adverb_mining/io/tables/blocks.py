"""Read a text file in blocks of whole lines, none of which is ever too long to hold."""

from typing import IO

from adverb_mining.errors import InputError
from adverb_mining.io.tables.rows import Fault
from adverb_mining.io.user_file import File

MAX_LINE = 1_000_000
BLOCK_CHARACTERS = 2_000_000
LONG_LINE = "\0long line\n"
"""What stands in the place of a line that is over the limit."""
_PIECES_TO_SKIP = 100
_LINE_ENDS = ("\n", "\r")


class Blocks:
    """The text of an open file, a block or a line at a time."""

    def __init__(self, file: File, text: IO[str]) -> None:
        self._file = file
        self._text = text

    def read(self, characters: int) -> str:
        """Return whole lines of at least so many `characters`, or what is left."""
        pieces = []
        while characters > 0:
            piece = self._text.read(min(characters, MAX_LINE - 1))
            if not piece:
                break
            characters -= len(piece)
            last_start = max(map(piece.rfind, _LINE_ENDS)) + 1
            pieces.append(piece[:last_start])
            pieces.append(self.line(piece[last_start:]))
        return "".join(pieces)

    def line(self, start: str = "") -> str:
        """Return the next line, of which `start` was read already, or "" at the end of the file."""
        line = start + self._text.readline(MAX_LINE - len(start))
        if len(line) < MAX_LINE or line.endswith(_LINE_ENDS):
            return line
        for _ in range(_PIECES_TO_SKIP):
            piece = self._text.readline(MAX_LINE)
            if not piece or piece.endswith(_LINE_ENDS):
                return LONG_LINE
        size = _PIECES_TO_SKIP * MAX_LINE
        raise InputError(f"{self._file}: has a line of over {size:,} characters. Write one record on each line.")


def long_line_fault(number: int) -> Fault:
    """The fault of the line of this `number`, which is over the limit."""
    return Fault(number, f"a line of over {MAX_LINE:,} characters", "Shorten or delete it")
