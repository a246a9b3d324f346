"""Read the splits that are to be cleaned, with every row whole and under an id of its own."""

import hashlib
from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora.clip_columns import TableOptions
from adverb_mining.corpora.sources import slug
from adverb_mining.dataset.annotation_files import CORPUS_NAME, annotations_name, read_annotations, recorded_provenance
from adverb_mining.dataset.annotations import Annotations, translated
from adverb_mining.dataset.cleaning.naming import name_splits
from adverb_mining.dataset.dataset_folder import KIND, read_dataset_manifest
from adverb_mining.dataset.published.conversion import row_contents
from adverb_mining.dataset.splits.checked import splits_to_check
from adverb_mining.dataset.splits.split import Split
from adverb_mining.dataset.splits.split_folder import read_split
from adverb_mining.io.output_folder import read_manifest
from adverb_mining.io.tables.inputs import Input
from adverb_mining.io.tables.memory import MemoryTable
from adverb_mining.io.tables.opening import open_table
from adverb_mining.progress import Progress
from adverb_mining.provenance import Provenance
from adverb_mining.schema import ANNOTATIONS, UNLABELLED, padded, with_columns


@dataclass(frozen=True)
class Originals:
    """What is to be cleaned.

    Attributes:
        splits: The splits. Their unlabelled parts have all columns, with the adverbs and captions that are known.
        rows: Each distinct row of the splits and of their dataset's annotations, once.
        corpora: The antonyms, kinds and provenance of each corpus. Their rows are in `rows`.
    """

    splits: list[Split]
    rows: pa.Table
    corpora: dict[str, Annotations]

    def digest(self) -> str:
        """Return a hash of the rows, and of the parts that they are in."""
        digest = hashlib.sha256("\n".join(row_contents(self.rows).to_pylist()).encode())
        for split in self.splits:
            for part, rows in split.parts.items():
                digest.update("\n".join([split.name, part, *rows["row_id"].to_pylist()]).encode())
        return digest.hexdigest()


def read_originals(root: Input, task: str | None, options: TableOptions, progress: Progress) -> Originals:
    """Read the split in a folder, or all those under it.

    Args:
        root: The folder, or a split in memory.
        task: The splits' task, if it is not the one that they record or that their names suggest.
        options: What the user has said of the columns and the encoding.
        progress: Is told of each split.
    """
    folders = list(splits_to_check(root).values())
    pool = _RowPool()
    corpora = {}
    for corpus in _dataset_annotations(root):
        pool.add(corpus.rows)
        corpora[corpus.corpus] = replace(corpus, rows=ANNOTATIONS.empty_table())

    splits = {}
    for folder in folders:
        split = read_split(folder, task, for_checks=True, options=options)
        parts = split.parts | {UNLABELLED: with_hidden_columns(split)}
        parts = {part: pool.add(_with_usable_corpus(rows)) for part, rows in parts.items()}
        splits[folder] = replace(split, parts=parts, corpora=_usable_names(split.corpora), hidden=None)
        _describe_corpora(splits[folder], folder, corpora)
        progress("Reading splits", len(splits), len(folders))

    tasks = {open_table(folder).path: split.task for folder, split in splits.items()}
    names = name_splits(tasks, open_table(root).path)
    named = [replace(split, name=name) for split, name in zip(splits.values(), names, strict=True)]
    return Originals(named, pool.rows(), corpora)


class _RowPool:
    """Collects distinct rows. Each file numbers its own, so two files may give one id to different rows."""

    def __init__(self) -> None:
        self._content_of_id: dict[str, str] = {}
        self._tables = [ANNOTATIONS.empty_table()]

    def add(self, rows: pa.Table) -> pa.Table:
        """Take in the `rows`, and return them with a new id wherever another row has theirs."""
        ids: dict[str, bool] = {}  # whether each is new to the pool
        for own_id, content in zip(rows["row_id"].to_pylist(), row_contents(rows).to_pylist(), strict=True):
            row_id = own_id
            repeat = 1
            while row_id in ids or self._content_of_id.get(row_id, content) != content:
                repeat += 1
                row_id = f"{own_id}-{repeat}"
            ids[row_id] = row_id not in self._content_of_id
            self._content_of_id[row_id] = content
        rows = with_columns(rows, row_id=pa.array(ids.keys(), pa.string())).cast(ANNOTATIONS)
        self._tables.append(rows.filter(pa.array(ids.values(), pa.bool_())))
        return rows

    def rows(self) -> pa.Table:
        """Return every row that was added, once."""
        return pa.concat_tables(self._tables)


def _dataset_annotations(root: Input) -> list[Annotations]:
    """The corpora of a dataset's folder, which may have rows that are in no split. Any other folder has none."""
    if isinstance(root, MemoryTable) or not read_manifest(root, KIND):
        return []
    provenances = read_dataset_manifest(root).corpora
    paths = [root / annotations_name(name) for name in provenances]
    corpora = read_annotations([path for path in paths if path.is_file()])
    return [replace(corpus, provenance=provenances.get(corpus.corpus, Provenance())) for corpus in corpora]


def with_hidden_columns(split: Split) -> pa.Table:
    """The unlabelled rows of a `split`, each with its adverb and caption if its file or its dataset has them."""
    rows = padded(split.parts[UNLABELLED], ANNOTATIONS)
    if split.hidden is None:
        return rows
    known = pa.concat_tables([split.hidden, rows])
    return known.take(pc.index_in(rows["row_id"], known["row_id"].combine_chunks()))


def usable_name(corpus: str) -> str:
    """A name for a `corpus` that can name a file, as it may itself be named after any folder or cell."""
    if CORPUS_NAME.fullmatch(corpus):
        return corpus
    return slug(corpus) or "annotations"


def _usable_names(corpora: list[str]) -> list[str]:
    return list(dict.fromkeys(map(usable_name, corpora)))


def _with_usable_corpus(rows: pa.Table) -> pa.Table:
    names = {name: usable_name(name) for name in pc.unique(rows["corpus"]).to_pylist()}
    return with_columns(rows, corpus=translated(rows["corpus"], names))


def _describe_corpora(split: Split, folder: Input, corpora: dict[str, Annotations]) -> None:
    """Add to `corpora` what a split says of those that its rows are of."""
    rows = pa.concat_tables(split.parts.values())
    for name in pc.unique(rows["corpus"]).to_pylist():
        if name not in corpora:
            corpora[name] = Annotations(name, ANNOTATIONS.empty_table(), {}, provenance_beside(name, folder))
        corpus = corpora[name]
        adverbs = pc.unique(rows["clustered_adverb"].filter(pc.equal(rows["corpus"], name))).to_pylist()
        for adverb, antonym in split.antonyms.items():
            if adverb in adverbs or antonym in adverbs:
                corpus.antonyms.setdefault(adverb, antonym)
        kinds = {adverb: kind for adverb, kind in split.kinds.items() if adverb in corpus.antonyms}
        corpus.kinds = kinds | corpus.kinds


def provenance_beside(corpus: str, folder: Input) -> Provenance:
    """Whose work a `corpus` is and who judged it, if the split's `folder` lies in a dataset, but not its sizes."""
    if isinstance(folder, MemoryTable):
        return Provenance()
    path = folder.resolve().parent.parent / annotations_name(corpus)
    recorded = recorded_provenance([path]).get(corpus)
    if recorded is None:
        return Provenance()
    return Provenance(
        sample=recorded.sample,
        published=recorded.published,
        cleaned=recorded.cleaned,
        verified=recorded.verified,
        recipe=recorded.recipe,
    )
