"""Write annotations, and read ours, the authors' or a user's."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from adverb_mining.corpora import user_table
from adverb_mining.dataset.annotations import Annotations, row_ids
from adverb_mining.errors import InputError
from adverb_mining.io.output_folder import read_manifest
from adverb_mining.io.tables.columns import Columns
from adverb_mining.io.tables.reader import read_whole
from adverb_mining.io.tables.rows import Rows
from adverb_mining.io.tables.spreadsheet import unguarded
from adverb_mining.io.tables.values import seconds
from adverb_mining.io.user_file import File
from adverb_mining.io.versions import refuse_later_version
from adverb_mining.provenance import Provenance
from adverb_mining.resources import Source
from adverb_mining.schema import ACTIONS_ONLY, ANNOTATIONS, TEST, conform, padded
from adverb_mining.vocabulary.recipe import load_recipe

_ANTONYMS = b"adverb_mining.antonyms"
_FIELDS = dict.fromkeys((*ANNOTATIONS.names, "weak_timestamp", "rejected_by"), ()) | {
    "clip_id": ("id",),
    "youtube_id": ("video_id", "vid_id", "url"),
    "start_time": user_table.USUAL_NAMES["start_time"],
    "end_time": user_table.USUAL_NAMES["end_time"],
    "split": ("division",),
    "caption": ("sentence",),  # ReGaDa's name
    "action": ("verb",),
}
_AROUND_WEAK_TIMESTAMP = 10.0


def write_annotations(annotations: Annotations, path: Path) -> None:
    metadata = ANNOTATIONS.metadata | {_ANTONYMS: json.dumps(annotations.antonyms)}
    pq.write_table(annotations.rows.replace_schema_metadata(metadata), path)


def metadata_of(file: File) -> dict[bytes, bytes]:
    """Return a Parquet file's metadata, and refuse one that a later version wrote."""
    if file.suffix != ".parquet":
        return {}
    try:
        with file.open() as raw:
            metadata = pq.read_schema(raw).metadata or {}
    except (pa.ArrowException, OSError):
        return {}
    refuse_later_version(int(metadata.get(b"adverb_mining.version", 0)), file)
    return metadata


def read_rows(file: File, corpus: str, *, labelled: bool = True) -> tuple[pa.Table, set[str]]:
    """Return a file's rows in our layout, row for row, and which of the columns hold anything."""
    needed = ["clip_id", "clustered_action", *["clustered_adverb"] * labelled]
    if (table := _as_we_wrote_it(file, needed)) is not None:
        return table, {name for name in table.column_names if table[name].null_count < len(table)}
    required = [["clip_id"], ["clustered_action", "action"], *[["clustered_adverb", "adverb"]] * labelled]
    rows = read_whole(file, Columns(_FIELDS, required))
    if file.suffix == ".csv":
        rows.cells = {name: unguarded(column) for name, column in rows.cells.items()}
    division = _division(rows)
    cells = {name: rows.get(name) for name in ANNOTATIONS.names}
    for word in ("action", "adverb"):
        cells[f"clustered_{word}"] = rows.cells.get(f"clustered_{word}", cells[word])
    for name in needed:
        rows.flag(cells[name].is_null(), f"no {name}", "Fill it in, or delete the row")
    for name in ("clip_id", "youtube_id"):
        # Excel does this to an id that begins with "-", and all such rows would pass for one video.
        lost = pc.equal(cells[name], "#NAME?").fill_null(False)
        rows.flag(lost, f"a spreadsheet has replaced the {name}", "Start again from the original file", cells[name])
    cells |= _spans(rows) | {"division": division, "corpus": cells["corpus"].fill_null(corpus)}
    cells["caption_count"] = seconds(rows, "caption_count").cast(pa.int32(), safe=False)
    rows.refuse_faults()
    table = pa.table(cells).filter(rows.get("rejected_by").is_null())
    if table["row_id"].null_count or len(pc.unique(table["row_id"])) < len(table):
        filled = table.set_column(
            table.schema.get_field_index("clustered_adverb"),
            "clustered_adverb",
            table["clustered_adverb"].fill_null(""),
        )
        table = table.set_column(0, "row_id", row_ids(filled))
    return conform(table, ANNOTATIONS), {name for name, column in rows.cells.items() if column.null_count < len(column)}


def _as_we_wrote_it(file: File, needed: list[str]) -> pa.Table | None:
    """Our own sound Parquet needs no trip through text. Anything else is left to the reader that names faults."""
    if b"adverb_mining.table" not in metadata_of(file):
        return None
    try:
        with file.open() as raw:
            table = pq.ParquetFile(raw).read(use_threads=False)
    except (pa.ArrowException, OSError):
        return None
    if table.schema not in (ANNOTATIONS, ACTIONS_ONLY):
        return None
    table = padded(table, ANNOTATIONS)
    whole = not any(table[name].null_count for name in ("row_id", "corpus", *needed))
    return table if whole and len(pc.unique(table["row_id"])) == len(table) else None


def _division(rows: Rows) -> pa.Array:
    if "split" in rows.cells:  # ActivityNet's val_1 and val_2 are its test division
        rows.cells["split"] = pc.replace_substring_regex(rows.cells["split"], r"(?i)^val_?[12]$", TEST)
    division = user_table.division(rows)
    # The commands that read annotations have no --split-column to suggest.
    rows.faults = [fault._replace(fix="Write train, validation or test, or delete the column") for fault in rows.faults]
    return division


def _spans(rows: Rows) -> dict[str, pa.Array]:
    if "weak_timestamp" in rows.cells and "start_time" not in rows.cells:  # HowTo100M Adverbs
        moment = seconds(rows, "weak_timestamp")
        start = pc.max_element_wise(pc.subtract(moment, _AROUND_WEAK_TIMESTAMP), 0.0, skip_nulls=False)
        return {"start_time": start, "end_time": pc.add(moment, _AROUND_WEAK_TIMESTAMP)}
    return {name: seconds(rows, name) for name in ("start_time", "end_time")}


def read_antonyms(file: File) -> dict[str, str]:
    """Read the authors' table of `adverb,antonym`."""
    rows = read_whole(file, Columns({"adverb": (), "antonym": ()}, [["adverb"], ["antonym"]]))
    pairs = [
        pair for pair in zip(*(rows.get(name).to_pylist() for name in ("adverb", "antonym")), strict=True) if all(pair)
    ]
    return {antonym: adverb for adverb, antonym in pairs} | dict(pairs)


def read_annotations(paths: Sequence[Path], clusters: Source | None = None) -> list[Annotations]:
    """Read build folders, the authors' dataset folders, and files. Each corpus may come only once."""
    found: dict[str, Annotations] = {}
    for path in (file for given in paths for file in annotation_files(given)):
        rows, _ = read_rows(File(path), corpus_name(path))
        antonyms = _antonyms_of(path, clusters)
        # An empty file of ours has no row to name its corpus, but is named exactly after it.
        if_empty = path.stem if _ANTONYMS in metadata_of(File(path)) else corpus_name(path)
        for corpus in sorted(pc.unique(rows["corpus"]).to_pylist()) or [if_empty]:
            if corpus in found:
                raise InputError(f"{path}: the corpus {corpus} was already read from another file. Give only one.")
            if not re.fullmatch(r"\w[\w. -]{0,99}", corpus):
                raise InputError(f"{path}: {corpus!r} cannot name a corpus. Use letters, digits and hyphens.")
            found[corpus] = Annotations(corpus, rows.filter(pc.equal(rows["corpus"], corpus)), antonyms)
    return list(found.values())


def annotation_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    read_manifest(path)  # undoes a write that was cut short
    for pattern in (
        "annotations/*.parquet",
        "annotations.csv",
        "*/annotations.csv",
        "datasets/*/annotations.csv",
        "*.parquet",
    ):
        if files := sorted(file for file in path.glob(pattern) if not file.name.startswith(".")):
            if {"train", "test"} <= {file.stem for file in files}:
                break
            return files
    if parts := sorted(path.glob("test.*")):
        raise InputError(f"{path}: holds a split, not annotations. Give its dataset, or one part such as {parts[0]}.")
    raise InputError(f"{path}: no annotations here. Give a folder that `build` wrote, or a Parquet or CSV file.")


def recorded_provenance(files: Sequence[Path]) -> dict[str, Provenance]:
    """How each corpus was made, for those of the files that lie in a dataset's folder."""
    return {
        name: Provenance(**record)
        for file in files
        for name, record in (read_manifest(file.resolve().parent.parent) or {}).get("corpora", {}).items()
        if file.name == f"{name}.parquet"
    }


def corpus_name(path: Path) -> str:
    """The authors' `VATEX_Adverbs/annotations.csv` is the corpus vatex."""
    stem = Path(File(path).name).stem
    text = path.resolve().parent.name if stem == "annotations" else stem
    return re.sub(r"[\W_]+", "-", text.lower()).strip("-").removesuffix("-adverbs") or "annotations"


def _antonyms_of(path: Path, clusters: Source | None) -> dict[str, str]:
    if not clusters:
        if stored := metadata_of(File(path)).get(_ANTONYMS):
            return json.loads(stored)
        for name in ("adverbs.csv", "antonyms.csv"):
            if (beside := path.with_name(name)).is_file() and beside != path and "antonym" in File(beside).head:
                return read_antonyms(File(beside))
    return load_recipe("paper", clusters).vocabulary.antonyms
