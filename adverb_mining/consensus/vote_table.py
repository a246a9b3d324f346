"""Read a user's table of votes."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import Columns
from adverb_mining.io.tables.reader import read_whole
from adverb_mining.io.tables.rows import Rows
from adverb_mining.io.tables.values import choice, identifiers
from adverb_mining.io.user_file import File

_COLUMNS = Columns(
    {
        "item": ["item_id", "task", "task_id", "question", "clip_id"],
        "voter": ["voter_id", "worker", "worker_id", "annotator", "reviewer", "rater"],
        "vote": ["label", "answer", "response"],
    },
    [["item"], ["voter"], ["vote"]],
)
_ZEROS = ("0", "0.0")
_MINUS_ONES = ("-1", "-1.0")
_MEANINGS = {
    **dict.fromkeys(("yes", "y", "true", "t", "1", "1.0", "+1", "right"), "yes"),
    **dict.fromkeys(("no", "n", "false", "f", *_ZEROS, *_MINUS_ONES, "wrong"), "no"),
    **dict.fromkeys(("unsure", "unavailable", "skip", "?"), "none"),
}


@dataclass(frozen=True)
class VoteTable:
    """The votes of a file, without abstentions or repeats.

    Attributes:
        item_names: The items, in the order of their first votes.
        voter_names: The voters, in the order of their first votes.
        items: For each vote, its position in `item_names`.
        voters: For each vote, its position in `voter_names`.
        votes: For each vote, whether it is yes.
        notes: Sentences that count the rows that were left out.
    """

    item_names: pa.Array
    voter_names: pa.Array
    items: NDArray[np.int32]
    voters: NDArray[np.int32]
    votes: NDArray[np.bool_]
    notes: list[str]


def read_votes(file: File) -> VoteTable:
    """Read the table in `file`, which has one row for each vote."""
    rows = read_whole(file, _COLUMNS)
    rows.report()
    meanings = _checked_meanings(rows, file)
    is_yes = _equals(meanings, "yes")
    voting_rows = np.flatnonzero(is_yes | _equals(meanings, "no"))
    if not len(voting_rows):
        raise InputError(f"{file}: holds no votes. Give it one row a vote, under the header item,voter,vote.")

    items = rows.get("item").take(voting_rows).dictionary_encode()
    voters = rows.get("voter").take(voting_rows).dictionary_encode()
    item_codes = items.indices.to_numpy()
    voter_codes = voters.indices.to_numpy()
    votes = is_yes[voting_rows]

    pair_codes = item_codes.astype(np.int64) * len(voters.dictionary) + voter_codes
    _, kept, pair_of_vote = np.unique(pair_codes, return_index=True, return_inverse=True)
    first_of_pair = kept[pair_of_vote]
    reversals = np.flatnonzero(votes != votes[first_of_pair])
    if len(reversals):
        reversal = reversals[0]
        raise _reversal_error(rows, earlier=voting_rows[first_of_pair[reversal]], later=voting_rows[reversal])

    return VoteTable(
        item_names=items.dictionary,
        voter_names=voters.dictionary,
        items=item_codes[kept],
        voters=voter_codes[kept],
        votes=votes[kept],
        notes=_notes(abstentions=len(is_yes) - len(votes), repeats=len(votes) - len(kept)),
    )


def _checked_meanings(rows: Rows, file: File) -> pa.Array:
    """Return what each row's vote means, or raise an error for the first faulty row."""
    meanings = choice(rows, "vote", _MEANINGS, "Write yes or no, 1 or 0, or leave it empty")
    for name in ("item", "voter"):
        rows.cells[name] = identifiers(rows, name)
    rows.refuse_faults()
    spellings = set(rows.get("vote").unique().to_pylist())
    if spellings.intersection(_ZEROS) and spellings.intersection(_MINUS_ONES):
        raise InputError(f"{file}: has votes of both 0 and -1, so one may mean no vote. Leave those cells empty.")
    return meanings


def _equals(cells: pa.Array, word: str) -> NDArray[np.bool_]:
    return pc.equal(cells, word).fill_null(False).to_numpy(zero_copy_only=False)


def _reversal_error(rows: Rows, earlier: int, later: int) -> InputError:
    """The error for two rows in which one voter votes both ways on one item."""
    voter = rows.get("voter")[later].as_py()
    item = rows.get("item")[later].as_py()
    return InputError(
        f"{rows.file}, {rows.place(rows.numbers[later])}: {voter[:60]!r} voted the other way on {item[:60]!r} in "
        f"{rows.place(rows.numbers[earlier])}. Delete one of the two."
    )


def _notes(abstentions: int, repeats: int) -> list[str]:
    notes = []
    if abstentions:
        notes.append(f"Rows that abstain were left out: {abstentions:,}.")
    if repeats:
        notes.append(f"Repeats of a vote were left out: {repeats:,}.")
    return notes
