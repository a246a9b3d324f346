"""Put the published release into our layout, row for row and with its faults.

The release has `datasets/<corpus>/` for annotations, and `splits/<variant>/<task>/<title>/` for splits.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePosixPath

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora.known import in_order
from adverb_mining.dataset.annotation_files import read_antonyms
from adverb_mining.dataset.annotation_tables import read_rows
from adverb_mining.dataset.annotations import Annotations, joined, row_ids
from adverb_mining.dataset.published.release import ORIGIN, Release
from adverb_mining.dataset.splits.split import SEEN, UNSEEN_COMPOSITIONS, UNSEEN_DOMAINS, Split
from adverb_mining.dataset.splits.split_folder import corpus_of, unlabelled_part
from adverb_mining.defaults import TASKS
from adverb_mining.provenance import Fingerprint, Provenance
from adverb_mining.schema import ANNOTATIONS, LATER_COLUMNS, PARTS, TEST, TRAIN, UNLABELLED, VALIDATION, with_columns
from adverb_mining.vocabulary.kinds import load_kinds

_TASK_OF_FOLDER = {
    "seen_compositions": SEEN,
    "unseen_compositions": UNSEEN_COMPOSITIONS,
    "unseen_domains": UNSEEN_DOMAINS,
}
_OUR_COLUMNS = ("row_id", "division", "caption_count", *LATER_COLUMNS)
_CONTENT_COLUMNS = [name for name in ANNOTATIONS.names if name not in _OUR_COLUMNS]
_TIME_DIGITS = 6
_MSR_VTT_LAST_CLIPS = {TRAIN: 6512, VALIDATION: 7009, TEST: 9999}

_RowReader = Callable[[Path, str], pa.Table]


def convert_release(release: Release) -> tuple[dict[str, Annotations], list[Split]]:
    """Return the corpora and splits of the `release`. A split's row gets the id and division of its annotation."""
    read = cache(_read_rows)  # most of the test files are copies of one file
    splits = [_read_split(release, folder, read) for folder in _folders(release, "splits/")]

    corpora = {}
    for folder in _folders(release, "datasets/"):
        name = corpus_of(PurePosixPath(folder).name, TEST)
        rows = read(release[f"{folder}/annotations.csv"].path, name)
        antonyms = read_antonyms(release[f"{folder}/adverbs.csv"])
        corpora[name] = Annotations(name, with_columns(rows, division=_divisions(rows, name, splits)), antonyms)
    for split in splits:
        # HowTo100M Adverbs is released only as splits.
        name = split.corpora[-1]
        if name not in corpora and not split.parts[UNLABELLED].num_rows:
            corpora[name] = Annotations(name, _train_and_test(split), split.antonyms)
    for corpus in corpora.values():
        corpus.provenance = Provenance(recipe=Fingerprint(name="published"), published=ORIGIN)

    annotated = _ids_by_content(corpora.values())
    splits = [_linked(split, annotated) for split in splits]
    splits.sort(key=_order_of_a_build)
    return {name: corpora[name] for name in sorted(corpora, key=in_order)}, splits


def _folders(release: Release, prefix: str) -> list[str]:
    folders = [str(PurePosixPath(path).parent) for path in release if path.startswith(prefix)]
    return list(dict.fromkeys(folders))


def _read_rows(path: Path, corpus: str) -> pa.Table:
    return read_rows(path, corpus, quiet=True)  # the checksums vouch for the columns


def _read_split(release: Release, folder: str, read: _RowReader) -> Split:
    _, variant, task_folder, title = folder.split("/")
    task = _TASK_OF_FOLDER[task_folder]
    parts = {}
    for part in PARTS:
        file = release.get(f"{folder}/{part}.csv")
        parts[part] = read(file.path, corpus_of(title, part)) if file else ANNOTATIONS.empty_table()
    source = corpus_of(title, TRAIN)
    target = corpus_of(title, TEST)
    antonyms = read_antonyms(release[f"{folder}/antonyms.csv"])
    return Split(
        name=split_name(variant, task, title),
        task=task,
        parts=parts,
        antonyms=antonyms,
        kinds=load_kinds(antonyms),
        corpora=[source] if source == target else [source, target],
        own_test=task == SEEN,
    )


def split_name(variant: str, task: str, title: str) -> str:
    """Name the authors' split of a `variant` and a `task`, whose folder has this `title`, as a build would."""
    target = corpus_of(title, TEST)
    if task == SEEN:
        percent = re.search(r"_(\d+)$", title)
        return f"{target}-seen-{percent[1]}pct" if percent else f"{target}-seen"
    suffix = "-no-unlabelled" if variant == "without_unlabelled" else ""
    if task == UNSEEN_DOMAINS:
        return f"{corpus_of(title, TRAIN)}-to-{target}{suffix}"
    return f"{target}-unseen-composition{suffix}"


def _divisions(rows: pa.Table, corpus: str, splits: list[Split]) -> pa.ChunkedArray:
    """The division of each of a corpus's rows. The datasets' files do not say it, but the splits' do."""
    if corpus == "msr-vtt":  # the splits call all of these "train", but the corpus numbers its clips by division
        number = pc.replace_substring(rows["clip_id"], "video", "").cast(pa.int64())
        within = [pc.less_equal(number, last) for last in _MSR_VTT_LAST_CLIPS.values()]
        return pc.case_when(pc.make_struct(*within), *_MSR_VTT_LAST_CLIPS)
    parts: list[pa.Table] = []
    for split in splits:
        if corpus in split.corpora:
            parts += split.parts.values()
    stated = pa.concat_tables(parts)
    return stated["division"].take(pc.index_in(rows["clip_id"], stated["clip_id"]))


def _train_and_test(split: Split) -> pa.Table:
    """The rows of a fully labelled split, as the annotations of its corpus."""
    parts = []
    for part in (TRAIN, TEST):
        rows = split.parts[part]
        parts.append(with_columns(rows, division=pa.repeat(part, len(rows))))
    rows = pa.concat_tables(parts)
    return with_columns(rows, row_id=row_ids(rows))


def _ids_by_content(corpora: Iterable[Annotations]) -> pa.Table:
    """The id and the division of every annotation, beside its content."""
    rows = pa.concat_tables([corpus.rows for corpus in corpora])
    return rows.select(["row_id", "division"]).append_column("content", row_contents(rows)).combine_chunks()


def _linked(split: Split, annotated: pa.Table) -> Split:
    """Give each row of a split the id and the division of the annotation with the same content."""
    parts = {}
    for part, rows in split.parts.items():
        matches = annotated.take(pc.index_in(row_contents(rows), annotated["content"]))
        # Two rows of the unseen domains' training file are in no dataset, and keep what they have.
        parts[part] = with_columns(
            rows,
            row_id=pc.coalesce(matches["row_id"], rows["row_id"]),
            division=pc.coalesce(matches["division"], rows["division"]),
        )
    hidden = parts[UNLABELLED]
    parts[UNLABELLED] = unlabelled_part(hidden)
    return replace(split, parts=parts, hidden=hidden)


def row_contents(rows: pa.Table) -> pa.ChunkedArray:
    """One key for all that the authors' files say of each of the `rows`."""
    # Two of their files can differ in the last digits of one row's time.
    times = {name: pc.round(rows[name], _TIME_DIGITS) for name in ("start_time", "end_time")}
    rows = with_columns(rows, **times)
    texts = {name: rows[name].cast(pa.string()).fill_null("") for name in _CONTENT_COLUMNS}
    return joined(pa.table(texts), *_CONTENT_COLUMNS)


def _order_of_a_build(split: Split) -> tuple[object, ...]:
    """Sort by task, then by corpus, and 2pct before 10pct."""
    return TASKS.index(split.task), in_order(split.corpora[-1]), len(split.name), split.name
