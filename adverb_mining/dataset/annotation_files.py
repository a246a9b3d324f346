"""Write a corpus's annotations, and find and read those of folders and files."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from adverb_mining.corpora.clip_columns import NO_OPTIONS, TableOptions
from adverb_mining.corpora.sources import slug
from adverb_mining.dataset.annotation_tables import metadata_of, read_rows
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.part_files import holds_split, part_files
from adverb_mining.dataset.spelling import with_one_spelling
from adverb_mining.errors import InputError
from adverb_mining.io.output_folder import read_manifest
from adverb_mining.io.tables.columns import Columns
from adverb_mining.io.tables.inputs import Input, on_disk
from adverb_mining.io.tables.memory import MemoryTable
from adverb_mining.io.tables.opening import open_table
from adverb_mining.io.tables.reader import read_whole
from adverb_mining.io.user_file import File
from adverb_mining.provenance import Provenance
from adverb_mining.resources import Source
from adverb_mining.schema import ANNOTATIONS, TEST
from adverb_mining.vocabulary.kinds import load_kinds
from adverb_mining.vocabulary.recipe import bundled_antonyms, load_recipe

_ANTONYMS_KEY = b"adverb_mining.antonyms"
_KINDS_KEY = b"adverb_mining.kinds"
_ANTONYM_COLUMNS = Columns({"adverb": (), "antonym": ()}, [["adverb"], ["antonym"]])
CORPUS_NAME = re.compile(r"\w[\w. -]{0,99}")
_PLACES = ("annotations/*.parquet", "annotations.csv", "*/annotations.csv", "datasets/*/annotations.csv", "*.parquet")
"""Where a folder may keep its annotations: as a dataset does, as the authors do, or loose."""


def annotations_name(corpus: str) -> str:
    """Return where a `corpus` has its annotations, inside a dataset's folder."""
    return f"annotations/{corpus}.parquet"


def set_aside_name(corpus: str) -> str:
    """Return where a `corpus` has the rows that the antonym filter removed, inside a dataset's folder."""
    return f"set-aside/{corpus}.parquet"


def read_set_aside(dataset: Path, corpus: str, clusters: Source | None = None) -> Annotations | None:
    """Read the rows that a `dataset` has set aside of a `corpus`, if any, with the antonyms of `clusters` if given."""
    path = dataset / set_aside_name(corpus)
    return read_annotations([path], clusters)[0] if path.is_file() else None


def write_annotations(annotations: Annotations, path: Path) -> None:
    """Write `annotations` to `path` as Parquet, with their antonyms and kinds in its metadata."""
    metadata = ANNOTATIONS.metadata | vocabulary_as_metadata(annotations)
    pq.write_table(annotations.rows.replace_schema_metadata(metadata), path)


def vocabulary_as_metadata(annotations: Annotations) -> dict[bytes, str]:
    """Return the antonyms and the kinds of some `annotations`, as their Parquet file holds them."""
    metadata = {_ANTONYMS_KEY: json.dumps(annotations.antonyms)}
    if annotations.kinds:
        metadata[_KINDS_KEY] = json.dumps(annotations.kinds)
    return metadata


def read_annotations(
    paths: Sequence[Input], clusters: Source | None = None, options: TableOptions = NO_OPTIONS
) -> list[Annotations]:
    """Read datasets' folders, the authors' folders, and tables. Each corpus may come only once.

    Args:
        paths: The folders, files and tables in memory.
        clusters: A folder of tables whose antonyms and kinds replace those that the annotations carry.
        options: What the user has said of the columns and the encoding.
    """
    corpora: dict[str, Annotations] = {}
    for path in all_annotation_files(paths):
        for annotations in _corpora_in(path, clusters, options):
            name = annotations.corpus
            if name in corpora:
                raise InputError(f"{path}: the corpus {name} was already read from another file. Give only one.")
            if not CORPUS_NAME.fullmatch(name):
                raise InputError(f"{path}: {name!r} cannot name a corpus. Use letters, digits and hyphens.")
            corpora[name] = annotations
    adverbs = set().union(*(corpus.antonyms for corpus in corpora.values()))
    tables = with_one_spelling([corpus.rows for corpus in corpora.values()], adverbs)
    return [replace(corpus, rows=rows) for corpus, rows in zip(corpora.values(), tables, strict=True)]


def _corpora_in(path: Input, clusters: Source | None, options: TableOptions) -> list[Annotations]:
    rows = read_rows(path, corpus_name(path), options)
    antonyms = _antonyms_of(path, rows, clusters)
    stored_kinds = None if clusters else metadata_of(open_table(path)).get(_KINDS_KEY)
    kinds = json.loads(stored_kinds) if stored_kinds else load_kinds(antonyms, clusters)
    names = sorted(pc.unique(rows["corpus"]).to_pylist())
    if len(names) == 1:
        return [Annotations(names[0], rows, antonyms, kinds=kinds)]
    if not names:  # an empty file of ours has no row to name its corpus, but is named exactly after it
        names = [path.stem if _ANTONYMS_KEY in metadata_of(open_table(path)) else corpus_name(path)]
    return [Annotations(name, rows.filter(pc.equal(rows["corpus"], name)), antonyms, kinds=kinds) for name in names]


def all_annotation_files(paths: Sequence[Input]) -> list[Input]:
    """The files of annotations that several `paths` stand for."""
    files: list[Input] = []
    for path in paths:
        files += annotation_files(path)
    return files


def annotation_files(path: Input) -> Sequence[Input]:
    """The files of annotations in the folder `path`, or else the file or the table in memory itself."""
    if isinstance(path, MemoryTable) or not path.is_dir():
        return [path]
    read_manifest(path)  # undoes a write that was cut short
    for pattern in _PLACES:
        files = sorted(file for file in path.glob(pattern) if not file.name.startswith("."))
        if files and not (pattern == _PLACES[-1] and holds_split(path)):
            return files
    tests = part_files(path)[TEST].used
    if tests:
        raise InputError(f"{path}: holds a split, not annotations. Give its dataset, or one part such as {tests[0]}.")
    raise InputError(f"{path}: no annotations here. Give a dataset's folder, or a table such as a CSV file.")


def recorded_provenance(files: Sequence[Input]) -> dict[str, Provenance]:
    """How each corpus was made, for those of the `files` that lie in a dataset's folder."""
    recorded = {}
    for file in on_disk(files):
        manifest = read_manifest(file.resolve().parent.parent) or {}
        record = manifest.get("corpora", {}).get(file.name.removesuffix(".parquet"))
        if record is not None:
            recorded[file.stem] = Provenance(**record)
    return recorded


def corpus_name(path: Input) -> str:
    """The corpus of the file at `path`, for rows that name none. The authors' `VATEX_Adverbs/` is vatex."""
    text = open_table(path).stem
    if isinstance(path, Path) and text == "annotations":
        text = path.resolve().parent.name
    return slug(text).removesuffix("-adverbs") or "annotations"


def read_antonyms(file: File) -> dict[str, str]:
    """Read a `file` of `adverb,antonym`, as the authors have it. One direction of a pair is enough."""
    rows = read_whole(file, _ANTONYM_COLUMNS)
    stated = {}
    for adverb, antonym in zip(rows.get("adverb").to_pylist(), rows.get("antonym").to_pylist(), strict=True):
        if adverb and antonym:
            stated[adverb] = antonym
    return {antonym: adverb for adverb, antonym in stated.items()} | stated


def _antonyms_of(path: Input, rows: pa.Table, clusters: Source | None) -> dict[str, str]:
    if not clusters:
        stored = metadata_of(open_table(path)).get(_ANTONYMS_KEY)
        if stored:
            return json.loads(stored)
    if not clusters and isinstance(path, Path):
        for name in ("adverbs.csv", "antonyms.csv"):
            beside = path.with_name(name)
            if beside.is_file() and beside != path and "antonym" in File(beside).head.lower():
                return read_antonyms(File(beside))
    return usual_antonyms(rows, clusters)


def usual_antonyms(rows: pa.Table, clusters: Source | None = None) -> dict[str, str]:
    """The antonyms for `rows` that come with none, from the bundled tables or those of `clusters`."""
    antonyms = load_recipe("paper", clusters).vocabulary.antonyms
    unknown = set(pc.unique(rows["clustered_adverb"]).to_pylist()) - antonyms.keys()
    if unknown:  # the rows may be of the pairs that only a recipe has
        for adverb, antonym in bundled_antonyms(clusters).items():
            if adverb in unknown or antonym in unknown:
                antonyms.setdefault(adverb, antonym)
    return antonyms
