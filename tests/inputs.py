"""Small inputs for tests."""

import csv
import json
import random

import pyarrow as pa

from adverb_mining.corpora.clip_columns import TableOptions
from adverb_mining.corpora.locating import locate
from adverb_mining.corpora.sources import read_corpora
from adverb_mining.schema import ANNOTATIONS, padded

SUBJECTS = ["A man", "A woman", "The chef", "A child", "Someone"]
ACTIONS = ["cuts the bread", "folds a shirt", "opens the box", "pours the milk", "washes a cup", "turns the wheel"]
ADVERBS = ["slowly", "quickly", "gently", "firmly"]


def read(source, encoding="utf-8-sig", **columns):
    """Return the one corpus of a source as a reading and its rows."""
    (reading,) = read_corpora(locate(source), TableOptions(columns, encoding))
    return reading, pa.concat_tables(reading.batches()).to_pylist()


def saved(folder, name, content):
    """Write text, bytes, or any other value as JSON."""
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def write_table(path, rows, header=("clip_id", "caption")):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def made_up(count, adverbs=ADVERBS, seed=0):
    """Distinct captions, each of its own clip and with one pair."""
    rng = random.Random(seed)
    return [
        (
            f"clip{number}",
            f"{rng.choice(SUBJECTS)} {rng.choice(adverbs)} {rng.choice(ACTIONS)} in room {number}.",
        )
        for number in range(count)
    ]


def annotations(rows):
    """A table of annotations from dicts that give only the columns that matter."""
    rows = [{"row_id": f"row{number:07}", "corpus": "made-up"} | row for number, row in enumerate(rows)]
    return padded(pa.Table.from_pylist(rows), ANNOTATIONS) if rows else ANNOTATIONS.empty_table()


def contents(folder):
    """Every visible file of a folder, with its bytes."""
    files = (path for path in folder.rglob("*") if path.is_file() and ".adverb-mining" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
