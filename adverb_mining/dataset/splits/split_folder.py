"""Write a split's folder, and read ours or the authors'."""

import json
import logging
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import ValidationError

from adverb_mining.corpora.clip_columns import NO_OPTIONS, TableOptions
from adverb_mining.dataset.annotation_files import annotations_name, read_antonyms, set_aside_name, usual_antonyms
from adverb_mining.dataset.annotation_tables import metadata_of, read_rows
from adverb_mining.dataset.annotations import joined
from adverb_mining.dataset.part_files import (
    ANTONYMS,
    held_parts,
    holds_split,
    part_files,
    split_folders,
    tables_in,
    withholds_test,
)
from adverb_mining.dataset.spelling import with_one_spelling
from adverb_mining.dataset.splits.split import CONTRAST, SEEN, UNSEEN_COMPOSITIONS, UNSEEN_DOMAINS, Split, SplitRecord
from adverb_mining.defaults import TASKS
from adverb_mining.errors import InputError, first_few
from adverb_mining.io.output_folder import read_manifest, write_json
from adverb_mining.io.tables.columns import MissingColumns
from adverb_mining.io.tables.memory import MemoryTable
from adverb_mining.io.user_file import File
from adverb_mining.io.versions import refuse_later_version
from adverb_mining.resources import Source
from adverb_mining.schema import (
    ACTIONS_ONLY,
    ANNOTATIONS,
    FORMAT_VERSION,
    PARTS,
    TEST,
    TRAIN,
    UNLABELLED,
    VALIDATION,
    conform,
)
from adverb_mining.vocabulary.kinds import load_kinds

_log = logging.getLogger(__name__)
RECORD = "split.json"
_RECORD_KEY = b"adverb_mining.split"
_LISTED_SPLITS = 60
_TASK_IN_NAME = {
    UNSEEN_COMPOSITIONS: r"unseen[\W_]?comp",
    UNSEEN_DOMAINS: r"unseen[\W_]?dom|^vatex(2|-to-)",
    CONTRAST: r"contrast$",
    SEEN: r"(?<![a-z])seen(?![a-z])",
}
_AUTHORS_FOLDER = re.compile(r"(?:(vatex)2)?(vatex|msr-?vtt|activitynet|howto100m)(?:_adverbs)?(?:_\d+)?")


def write_split(split: Split, seed: int | None, stage: Callable[[str], Path]) -> None:
    """Write the parts and the record of a `split` that was drawn with this `seed`, each where `stage` says."""
    for part, rows in split.parts.items():
        pq.write_table(rows, stage(f"splits/{split.name}/{part}.parquet"))
    record = {"format_version": FORMAT_VERSION, "seed": seed} | split.record().as_dict()
    write_json(stage(f"splits/{split.name}/{RECORD}"), record)


def record_as_metadata(split: Split) -> dict[bytes, str]:
    """Return the record of a `split` as metadata, for Parquet files that have no split.json beside them."""
    return {_RECORD_KEY: json.dumps({"format_version": FORMAT_VERSION} | split.record().as_dict())}


def read_split(
    folder: Source | MemoryTable,
    task: str | None = None,
    *,
    for_checks: bool = False,
    options: TableOptions = NO_OPTIONS,
) -> Split:
    """Read a folder that holds the tables `train` and `test`.

    Args:
        folder: The split's folder, or its parts in memory.
        task: Its task. By default it is the one that split.json records, or else it is inferred.
        for_checks: Whether to look up the unlabelled rows' adverbs in the dataset, and to read further files that
            begin with a part's name. Training must do neither.
        options: What the user has said of the columns and the encoding.
    """
    if task not in (None, *TASKS):
        raise InputError(f"No task is named {task!r}. Choose from {', '.join(TASKS)}.")
    if isinstance(folder, MemoryTable):
        name = folder.name
        path = None
        record = SplitRecord()
        parts, unread = _read_held_parts(folder, options)
        antonyms = {}
    else:
        path = Path(folder).expanduser()
        name = path.resolve().name
        _require_split(path)
        record = _read_record(path / RECORD)
        antonyms = record.antonyms or _read_antonyms(path)
        parts, unread = _read_parts(path, options, for_checks)
    antonyms = antonyms or usual_antonyms(pa.concat_tables(parts.values()))
    parts = dict(zip(parts, with_one_spelling(list(parts.values()), antonyms), strict=True))
    hidden = parts[UNLABELLED]
    if hidden["clustered_adverb"].null_count:
        hidden = _join_back(hidden, path) if for_checks and path else None
    parts[UNLABELLED] = unlabelled_part(parts[UNLABELLED])
    return Split(
        name,
        task or record.task or infer_task(path.resolve() if path else Path(name), parts),
        parts,
        antonyms,
        corpora=record.corpora or _corpora_in(parts),
        hidden=hidden,
        eligible=record.eligible,
        dropped=record.dropped,
        min_survival=record.min_survival,
        own_test=record.own_test,
        kinds=record.kinds or load_kinds(antonyms),
        unused=record.unused,
        adverbs_left_out=record.adverbs_left_out,
        notes=record.notes,
        not_promised=record.not_promised,
        unread_files=unread,
    )


def unlabelled_part(rows: pa.Table) -> pa.Table:
    """The action-only columns of `rows`, and any that give the adverb away, which the checks then report."""
    leaked = [
        name for name in ("adverb", "clustered_adverb", "caption", "evidence") if rows[name].null_count < len(rows)
    ]
    return rows.select([*ACTIONS_ONLY.names, *leaked]) if leaked else conform(rows, ACTIONS_ONLY)


def corpus_of(folder_name: str, part: str) -> str:
    """The corpus of a `part` whose rows name none, by `folder_name`. The authors' `vatex2msrvtt` has two."""
    named = _AUTHORS_FOLDER.fullmatch(folder_name.lower())
    if not named:
        return folder_name
    source, target = named.groups()
    if source and part in (TRAIN, VALIDATION):
        return source
    return target.replace("msrvtt", "msr-vtt")


def _require_split(folder: Path) -> None:
    read_manifest(folder.resolve().parent.parent)  # undoes a write that was cut short
    if not folder.is_dir():
        raise InputError(
            f"{folder}: not a folder. Give the folder that holds a split's train and test files, and unpack any "
            "archive first."
        )
    if not holds_split(folder) and not withholds_test(folder):
        raise InputError(f"{folder}: no train and test files here, in any format of table. {_splits_to_give(folder)}.")


def _splits_to_give(folder: Path) -> str:
    inside = split_folders(folder)
    if not inside:
        return "Give the folder of one split"
    parent = os.path.commonpath([split.parent for split in inside])
    names = [split.relative_to(parent).as_posix() for split in inside]
    return f"Give one split's folder, such as {inside[0]}. {parent} holds {first_few(names, _LISTED_SPLITS)}"


def _read_parts(folder: Path, options: TableOptions, every_file: bool) -> tuple[dict[str, pa.Table], list[str]]:
    """The rows of each part, and the names of the folder's tables that were not read."""
    parts = {}
    unread = [path for path in tables_in(folder) if path.name not in (RECORD, ANTONYMS)]
    for part, files in part_files(folder).items():
        corpus = corpus_of(folder.resolve().name, part)
        read = partial(read_rows, corpus=corpus, options=options, labelled=part != UNLABELLED)
        rows = pa.concat_tables(map(read, files.used)) if files.used else ANNOTATIONS.empty_table()
        unread = [path for path in unread if path not in files.used]
        for path in files.others if every_file else ():
            with suppress(MissingColumns):
                rows = _with_new_clips(rows, read(path))
                unread.remove(path)
        parts[part] = rows
    names = [path.name for path in unread]
    if names and not every_file:
        _log.info("%s: not read, as no part of the split: %s", folder, ", ".join(names))
    return parts, names


def _read_held_parts(split: MemoryTable, options: TableOptions) -> tuple[dict[str, pa.Table], list[str]]:
    """As `_read_parts`, for a split in memory."""
    tables = held_parts(split)
    if TRAIN not in tables or TEST not in tables:
        raise InputError(
            f"{split}: not a split. Give a split's folder, a DatasetDict, or a dict with a table for each of train and "
            "test, and for validation and unlabelled if there are any."
        )
    parts = dict.fromkeys(PARTS, ANNOTATIONS.empty_table())
    for part, table in tables.items():
        parts[part] = read_rows(table, split.name, options, labelled=part != UNLABELLED)
    return parts, [table.name for table in split.parts if table not in tables.values()]


def _with_new_clips(rows: pa.Table, more: pa.Table) -> pa.Table:
    """A second file may be a copy of the first, or predictions for it, so only its other clips count."""
    is_new = pc.invert(pc.is_in(more["clip_id"], pc.unique(rows["clip_id"])))
    return pa.concat_tables([rows, more.filter(is_new)])


def _read_antonyms(folder: Path) -> dict[str, str]:
    return read_antonyms(File(folder / ANTONYMS)) if (folder / ANTONYMS).is_file() else {}


def _corpora_in(parts: dict[str, pa.Table]) -> list[str]:
    corpora = []
    for rows in parts.values():
        corpora += pc.unique(rows["corpus"]).to_pylist()
    return list(dict.fromkeys(corpora))


def _read_record(path: Path) -> SplitRecord:
    record = File(path).json if path.is_file() else _record_in_metadata(path.parent)
    if not isinstance(record, dict) or not isinstance(record.get("format_version"), int):
        raise InputError(f"{path}: not a record that adverb-mining wrote. Restore it, or move it away.")
    refuse_later_version(record["format_version"], path)
    try:
        return SplitRecord.model_validate(record, strict=True)
    except ValidationError as error:
        key = error.errors()[0]["loc"][0]
        raise InputError(
            f"{path}: {key} is not as adverb-mining wrote it. Restore it, or move the file away."
        ) from None


def _record_in_metadata(folder: Path) -> Any:
    stored = metadata_of(File(part_files(folder)[TRAIN].used[0])).get(_RECORD_KEY)
    return json.loads(stored) if stored else {"format_version": FORMAT_VERSION}


def _join_back(unlabelled: pa.Table, folder: Path) -> pa.Table | None:
    """Return the rows of the dataset's annotations that the unlabelled rows name, if the dataset is there."""
    dataset = folder.resolve().parent.parent
    tables = []
    for corpus in pc.unique(unlabelled["corpus"]).to_pylist():
        if not (dataset / annotations_name(corpus)).is_file():
            return None
        for name in (annotations_name(corpus), set_aside_name(corpus)):
            if (dataset / name).is_file():
                tables.append(read_rows(dataset / name, corpus))
    rows = pa.concat_tables(tables)
    places = pc.index_in(joined(unlabelled, "corpus", "row_id"), joined(rows, "corpus", "row_id").combine_chunks())
    return rows.take(places.drop_null())


def infer_task(folder: Path, parts: dict[str, pa.Table]) -> str:
    """The task that the nearest name in the path of a `folder` gives, or else that the pairs of its `parts` show."""
    for name in reversed(folder.parts[-3:]):
        for task, pattern in _TASK_IN_NAME.items():
            if re.search(pattern, name.lower()):
                return task
    pair = ["clustered_action", "clustered_adverb"]
    trained = parts[TRAIN].select(pair)
    tested = parts[TEST].select(pair)
    shared = tested.join(trained, pair, join_type="left semi")
    return SEEN if 2 * shared.num_rows >= tested.num_rows else UNSEEN_COMPOSITIONS
