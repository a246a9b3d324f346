"""Write a split's folder, and read ours or the authors'."""

import re
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import ValidationError

from adverb_mining.dataset.annotation_files import read_antonyms, read_rows
from adverb_mining.dataset.splits.split import SEEN, UNSEEN_COMPOSITIONS, UNSEEN_DOMAINS, Split, SplitRecord
from adverb_mining.defaults import TASKS
from adverb_mining.errors import InputError
from adverb_mining.io.output_folder import read_manifest, write_json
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
from adverb_mining.vocabulary.recipe import load_recipe

RECORD = "split.json"
_OTHER_NAMES = {"validation": ("val", "valid", "dev"), "unlabelled": ("unlabeled",)}
_TASK_IN_NAME = {
    UNSEEN_COMPOSITIONS: r"unseen[\W_]?comp",
    UNSEEN_DOMAINS: r"unseen[\W_]?dom|^vatex(2|-to-)",
    SEEN: r"(?<![a-z])seen(?![a-z])",
}
_AUTHORS_FOLDER = re.compile(r"(?:(vatex)2)?(vatex|msr-?vtt|activitynet|howto100m)(?:_adverbs)?(?:_\d+)?")
_DEEPEST_SPLIT = 4
"""The authors' repository holds its splits four folders down."""


def write_split(split: Split, seed: int | None, stage: Callable[[str], Path]) -> None:
    for part, rows in split.parts.items():
        pq.write_table(rows, stage(f"splits/{split.name}/{part}.parquet"))
    write_json(
        stage(f"splits/{split.name}/{RECORD}"),
        {"format_version": FORMAT_VERSION, "seed": seed} | split.record().as_dict(),
    )


def read_split(folder: Source, task: str | None = None, *, join_back: bool = True) -> Split:
    """Read a folder with `train` and `test` as Parquet or CSV. Without a split.json, the task is inferred."""
    folder = Path(folder).expanduser()
    if task not in (None, *TASKS):
        raise InputError(f"No task is named {task!r}. Choose from {', '.join(TASKS)}.")
    read_manifest(folder.resolve().parent.parent)  # undoes a write that was cut short
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder. Give the folder that holds a split's train and test files.")
    paths = {part: _part_file(folder, part) for part in PARTS}
    if not (paths[TRAIN] and paths[TEST]):
        inside = split_folders(folder)
        fix = f"Give one split's folder, such as {inside[0]}" if inside else "Give the folder of one split"
        raise InputError(f"{folder}: no train and test files here, as Parquet or CSV. {fix}.")
    record = _read_record(folder / RECORD)
    parts = dict.fromkeys(PARTS, ANNOTATIONS.empty_table())
    for part, path in paths.items():
        if path:
            parts[part], _ = read_rows(File(path), corpus_of(folder.resolve().name, part), labelled=part != UNLABELLED)
    unlabelled = parts[UNLABELLED]
    hidden = unlabelled
    if unlabelled["clustered_adverb"].null_count:
        hidden = _join_back(unlabelled, folder) if join_back else None
    parts[UNLABELLED] = unlabelled_part(unlabelled)
    antonyms = record.antonyms or (
        read_antonyms(File(folder / "antonyms.csv"))
        if (folder / "antonyms.csv").is_file()
        else load_recipe("paper").vocabulary.antonyms
    )
    task = task or record.task or infer_task(folder.resolve(), parts)
    corpora = [corpus for rows in parts.values() for corpus in pc.unique(rows["corpus"]).to_pylist()]
    return Split(
        folder.resolve().name,
        task,
        parts,
        antonyms,
        corpora=record.corpora or list(dict.fromkeys(corpora)),
        hidden=hidden,
        eligible=record.eligible,
        dropped=record.dropped,
        min_survival=record.min_survival,
        own_test=record.own_test,
    )


def unlabelled_part(rows: pa.Table) -> pa.Table:
    """The action-only columns, and any that give the adverb away, which the checks then report."""
    leaked = [name for name in ("adverb", "clustered_adverb", "caption") if rows[name].null_count < len(rows)]
    return rows.select([*ACTIONS_ONLY.names, *leaked]) if leaked else conform(rows, ACTIONS_ONLY)


def split_folders(folder: Path) -> list[Path]:
    """Return the folder if it holds a split, and else the splits' folders inside it."""
    found, level = [], [folder] * folder.is_dir()
    for _ in range(_DEEPEST_SPLIT + 1):
        inner = []
        for one in level:
            if _part_file(one, TRAIN) and _part_file(one, TEST):
                found.append(one)
            else:
                inner += [path for path in one.glob("[!.]*") if path.is_dir()]
        level = inner
    return sorted(found)


def corpus_of(folder_name: str, part: str) -> str:
    """The corpus of rows that name none. The authors' `vatex2msrvtt` trains on one and tests on another."""
    if not (named := _AUTHORS_FOLDER.fullmatch(folder_name.lower())):
        return folder_name
    return named[1] if named[1] and part in (TRAIN, VALIDATION) else named[2].replace("msrvtt", "msr-vtt")


def _part_file(folder: Path, part: str) -> Path | None:
    # In any case, since a part that is passed over would hide its leaks.
    files = {path.name.lower(): path for path in sorted(folder.glob("*.*")) if path.is_file()}
    names = (f"{name}.{suffix}" for name in (part, *_OTHER_NAMES.get(part, ())) for suffix in ("parquet", "csv", "tsv"))
    return next((files[name] for name in names if name in files), None)


def _read_record(path: Path) -> SplitRecord:
    record = File(path).json if path.is_file() else {"format_version": FORMAT_VERSION}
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


def _join_back(unlabelled: pa.Table, folder: Path) -> pa.Table | None:
    """Return the rows of the dataset's annotations that the unlabelled rows name, if the dataset is there."""
    root = folder.resolve().parent.parent / "annotations"
    paths = [root / f"{corpus}.parquet" for corpus in pc.unique(unlabelled["corpus"]).to_pylist()]
    if not all(path.is_file() for path in paths):
        return None
    rows = pa.concat_tables(read_rows(File(path), path.stem)[0] for path in paths)
    return rows.take(pc.index_in(unlabelled["row_id"], rows["row_id"].combine_chunks()).drop_null())


def infer_task(folder: Path, parts: dict[str, pa.Table]) -> str:
    """Go by the nearest folder name that says, as the authors' do, and else by whether the pairs are shared."""
    for name in reversed(folder.parts[-3:]):
        for task, pattern in _TASK_IN_NAME.items():
            if re.search(pattern, name.lower()):
                return task
    trained, tested = (parts[part].select(["clustered_action", "clustered_adverb"]) for part in (TRAIN, TEST))
    shared = tested.join(trained, trained.column_names, join_type="left semi")
    return SEEN if 2 * shared.num_rows >= tested.num_rows else UNSEEN_COMPOSITIONS
