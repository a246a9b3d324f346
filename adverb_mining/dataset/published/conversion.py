"""Put the published release into our layout, row for row and with its faults."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePosixPath

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora.known import in_order
from adverb_mining.dataset.annotation_files import read_antonyms, read_rows
from adverb_mining.dataset.annotations import Annotations, joined, row_ids
from adverb_mining.dataset.published.release import COMMIT, REPOSITORY, Release
from adverb_mining.dataset.splits.split import SEEN, UNSEEN_COMPOSITIONS, UNSEEN_DOMAINS, Split
from adverb_mining.dataset.splits.split_folder import corpus_of, unlabelled_part
from adverb_mining.io.user_file import File
from adverb_mining.provenance import Fingerprint, Origin, Provenance
from adverb_mining.schema import ANNOTATIONS, PARTS, TEST, TRAIN, UNLABELLED, VALIDATION, conform

ORIGIN = Origin(repository=REPOSITORY, commit=COMMIT, citation="Doughty and Snoek, CVPR 2022")
_TASKS = {"seen_compositions": SEEN, "unseen_compositions": UNSEEN_COMPOSITIONS, "unseen_domains": UNSEEN_DOMAINS}
_CONTENT = [name for name in ANNOTATIONS.names if name not in ("row_id", "division", "caption_count")]
_MSR_VTT_LAST_CLIPS = {TRAIN: 6512, VALIDATION: 7009, TEST: 9999}


def convert(release: Release) -> tuple[dict[str, Annotations], list[Split]]:
    """Return the datasets and the splits. A split's row has the id and the division of its annotation."""
    folders = dict.fromkeys(str(PurePosixPath(path).parent) for path in release)
    read = cache(lambda path, corpus: read_rows(File(path), corpus)[0])  # most test files are one file
    splits = [_read_split(release, folder, read) for folder in folders if folder.startswith("splits/")]
    corpora = {}
    for folder in (folder for folder in folders if folder.startswith("datasets/")):
        corpus = corpus_of(PurePosixPath(folder).name, TEST)
        rows = _with_divisions(read(release[f"{folder}/annotations.csv"].path, corpus), corpus, splits)
        corpora[corpus] = Annotations(corpus, rows, read_antonyms(release[f"{folder}/adverbs.csv"]))
    for split in splits:
        # HowTo100M Adverbs is released only as splits.
        if (corpus := split.corpora[-1]) not in corpora and not split.parts[UNLABELLED].num_rows:
            parts = (
                _set(split.parts[part], division=pa.repeat(part, len(split.parts[part]))) for part in (TRAIN, TEST)
            )
            rows = pa.concat_tables(parts)
            corpora[corpus] = Annotations(corpus, _set(rows, row_id=row_ids(rows)), split.antonyms)
    everything = pa.concat_tables(one.rows for one in corpora.values())
    known = everything.select(["row_id", "division"]).append_column("content", _content(everything)).combine_chunks()
    for one in corpora.values():
        one.provenance = Provenance(recipe=Fingerprint(name="published"), published=ORIGIN)
    splits = sorted((_linked(split, known) for split in splits), key=_place)
    return {name: corpora[name] for name in sorted(corpora, key=in_order)}, splits


def _read_split(release: Release, folder: str, read: Callable[[Path, str], pa.Table]) -> Split:
    _, variant, kind, title = folder.split("/")
    parts = {
        part: read(file.path, corpus_of(title, part))
        if (file := release.get(f"{folder}/{part}.csv"))
        else ANNOTATIONS.empty_table()
        for part in PARTS
    }
    task, source, target = _TASKS[kind], corpus_of(title, TRAIN), corpus_of(title, TEST)
    if task == SEEN:
        name = f"{target}-seen" + (f"-{percent[1]}pct" if (percent := re.search(r"_(\d+)$", title)) else "")
    else:
        name = f"{source}-to-{target}" if task == UNSEEN_DOMAINS else f"{target}-unseen-composition"
        name += "-no-unlabelled" * (variant == "without_unlabelled")
    antonyms = read_antonyms(release[f"{folder}/antonyms.csv"])
    return Split(name, task, parts, antonyms, list(dict.fromkeys([source, target])), own_test=task == SEEN)


def _with_divisions(rows: pa.Table, corpus: str, splits: list[Split]) -> pa.Table:
    """The datasets' files do not say which division a clip is in, but the splits' do."""
    if corpus == "msr-vtt":  # they call all of these "train", but the corpus numbers its clips by division
        number = pc.replace_substring(rows["clip_id"], "video", "").cast(pa.int64())
        within = pc.make_struct(*(pc.less_equal(number, last) for last in _MSR_VTT_LAST_CLIPS.values()))
        return _set(rows, division=pc.case_when(within, *_MSR_VTT_LAST_CLIPS))
    stated = pa.concat_tables(part for split in splits if corpus in split.corpora for part in split.parts.values())
    return _set(rows, division=stated["division"].take(pc.index_in(rows["clip_id"], stated["clip_id"])))


def _linked(split: Split, known: pa.Table) -> Split:
    parts = {}
    for part, rows in split.parts.items():
        # Two rows of the unseen domains' training file are in no dataset, and keep what they have.
        found = known.take(pc.index_in(_content(rows), known["content"]))
        parts[part] = _set(rows, **{name: pc.coalesce(found[name], rows[name]) for name in ("row_id", "division")})
    return replace(split, parts=parts | {UNLABELLED: unlabelled_part(parts[UNLABELLED])}, hidden=parts[UNLABELLED])


def _content(rows: pa.Table) -> pa.ChunkedArray:
    return joined(pa.table({name: rows[name].cast(pa.string()).fill_null("") for name in _CONTENT}), *_CONTENT)


def _set(rows: pa.Table, **columns: pa.Array) -> pa.Table:
    return conform(pa.table({name: columns.get(name, rows[name]) for name in rows.column_names}), ANNOTATIONS)


def _place(split: Split) -> tuple[object, ...]:
    """Sort as a build does: by task, then by corpus, and 2pct before 10pct."""
    return list(_TASKS.values()).index(split.task), in_order(split.corpora[-1]), len(split.name), split.name
