"""Read a table of votes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from adverb_mining.errors import InputError
from adverb_mining.io.tables.columns import Columns
from adverb_mining.io.tables.reader import read_whole
from adverb_mining.io.tables.rows import Rows
from adverb_mining.io.tables.spreadsheet import unguarded
from adverb_mining.io.tables.values import choice

_COLUMNS = Columns(
    {
        "item": ["item_id", "task", "task_id", "question", "clip_id"],
        "voter": ["voter_id", "worker", "worker_id", "annotator", "reviewer", "rater"],
        "vote": ["label", "answer", "response"],
    },
    [["item"], ["voter"], ["vote"]],
)
_MEANINGS = {
    **dict.fromkeys(("yes", "y", "true", "t", "1", "1.0", "+1", "right"), "yes"),
    **dict.fromkeys(("no", "n", "false", "f", "0", "0.0", "-1", "-1.0", "wrong"), "no"),
    **dict.fromkeys(("unsure", "unavailable", "skip", "?"), "none"),
}


@dataclass(frozen=True)
class Votes:
    item_names: pa.Array
    voter_names: pa.Array
    items: NDArray[np.int32]
    voters: NDArray[np.int32]
    votes: NDArray[np.bool_]
    notes: list[str]


def read_votes(path: Path) -> Votes:
    rows = read_whole(path, _COLUMNS)
    meant = choice(rows, "vote", _MEANINGS, "Write yes or no, 1 or 0, or leave it empty")
    for name in ("item", "voter"):
        rows.flag(rows.get(name).is_null(), f"no {name}", "Fill it in, or delete the row")
    rows.refuse_faults()
    if (spellings := set(rows.get("vote").unique().to_pylist())) & {"0", "0.0"} and spellings & {"-1", "-1.0"}:
        raise InputError(f"{path}: has votes of both 0 and -1, so one may mean no vote. Leave those cells empty.")
    yes, no = (pc.equal(meant, word).fill_null(False).to_numpy(zero_copy_only=False) for word in ("yes", "no"))
    if not len(cast := np.flatnonzero(yes | no)):
        raise InputError(f"{path}: holds no votes. Give it one row a vote, under the header item,voter,vote.")
    items, voters = (unguarded(rows.get(name).take(cast)).dictionary_encode() for name in ("item", "voter"))
    item_codes, voter_codes, votes = items.indices.to_numpy(), voters.indices.to_numpy(), yes[cast]
    first = _first_votes(item_codes.astype(np.int64) * len(voters.dictionary) + voter_codes, votes, rows, cast)
    left_out = {"Rows that abstain": len(yes) - len(cast), "Repeats of a vote": len(cast) - len(first)}
    notes = [f"{kind} were left out: {count:,}." for kind, count in left_out.items() if count]
    return Votes(items.dictionary, voters.dictionary, item_codes[first], voter_codes[first], votes[first], notes)


def _first_votes(
    keys: NDArray[np.int64], votes: NDArray[np.bool_], rows: Rows, places: NDArray[np.intp]
) -> NDArray[np.intp]:
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    if len(changed := np.flatnonzero(votes != votes[first[group]])):
        later, earlier = places[changed[0]], places[first[group[changed[0]]]]
        voter, item = (rows.get(name)[later].as_py()[:60] for name in ("voter", "item"))
        raise InputError(
            f"{rows.file}, {rows.unit} {rows.numbers[later]}: {voter!r} voted the other way on {item!r} in "
            f"{rows.unit} {rows.numbers[earlier]}. Delete one of the two."
        )
    return first
