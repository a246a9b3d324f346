"""Annotations to splits."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pyarrow.compute as pc

from adverb_mining import defaults
from adverb_mining.corpora.clip_columns import TableOptions
from adverb_mining.corpora.locating import as_list
from adverb_mining.dataset.annotation_files import annotation_files, read_annotations, recorded_provenance
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.dataset_folder import KIND, Dataset, annotations_name, write_dataset
from adverb_mining.dataset.filters import drop_rare_adverbs
from adverb_mining.dataset.splits.definitions import load_definitions
from adverb_mining.errors import InputError, OutputError
from adverb_mining.io.output_folder import check_writable, read_manifest
from adverb_mining.progress import Progress, silent
from adverb_mining.provenance import Provenance
from adverb_mining.resources import Source
from adverb_mining.video.present_clips import present_clips


def split(
    annotations: Source | Iterable[Source],
    out: Source | None = None,
    *,
    only_clips: Source | None = None,
    clusters: Source | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str = defaults.ENCODING,
    definitions: Source | None = None,
    seed: int = defaults.SEED,
    progress: Progress = silent,
) -> Dataset:
    """Split annotations, and write the splits to a dataset's folder.

    Args:
        annotations: A dataset's folder, the authors' files, or any tables of clips, actions and adverbs.
        out: Where the splits go, with the annotations that their row ids refer to. By default, the dataset given.
        only_clips: A clips folder or feature store. Other clips stay out of the splits.
        clusters: A folder of tables, for the antonyms where the annotations do not carry them.
        columns: The columns of the tables, as for `build`.
        encoding: The encoding of their text.
        definitions: A folder of split definitions to use in place of the bundled ones.
        seed: Decides every random choice.
        progress: Called with a task's name, the amount done and the total.

    Returns:
        What this run wrote.
    """
    paths = [Path(path).expanduser() for path in as_list(annotations)]
    manifests = [read_manifest(path) for path in paths]
    if out is None and not (len(paths) == 1 and manifests[0]):
        raise InputError(f"{paths[0]}: not a dataset's folder. Say where the splits go, with `out`.")
    folder = Path(out or paths[0]).expanduser()
    check_writable(folder, KIND)
    wanted = load_definitions(definitions)
    files = [file for path in paths for file in annotation_files(path)]
    corpora = read_annotations(files, clusters, TableOptions(columns, encoding))
    recorded = recorded_provenance(files)
    in_place = set()
    for corpus in corpora:
        _check_antonyms(corpus)
        corpus.provenance = recorded.get(corpus.corpus, Provenance())
        if corpus.provenance.stages_before_splitting:
            corpus.provenance = corpus.provenance.updated(only_clips=None, stages_before_splitting=[])
        if (target := folder / annotations_name(corpus.corpus)).exists():
            if not any(map(target.samefile, files)) and not read_annotations([target])[0].rows.equals(corpus.rows):
                raise OutputError(f"{target}: holds other annotations, which would be lost. Give another `out`.")
            in_place.add(corpus.corpus)
    if only_clips:
        corpora = [
            _restricted(*both, in_place)
            for both in zip(corpora, present_clips(only_clips).restrict(corpora), strict=True)
        ]
    return write_dataset(folder, corpora, wanted, seed, progress, in_place)


def _restricted(whole: Annotations, present: Annotations, in_place: set[str]) -> Annotations:
    corpus = drop_rare_adverbs(present, whole.provenance.min_rows or defaults.MIN_ROWS)
    if corpus.corpus in in_place:  # its file stays whole, so the provenance of that file does too
        corpus.provenance = whole.provenance.updated(
            only_clips=present.provenance.only_clips, stages_before_splitting=corpus.provenance.stages[-2:]
        )
    return corpus


def _check_antonyms(corpus: Annotations) -> None:
    if alone := sorted(set(pc.unique(corpus.rows["clustered_adverb"]).to_pylist()) - corpus.antonyms.keys()):
        raise InputError(f"{corpus.corpus}: the adverb {alone[0]!r} has no antonym. Give your tables with `clusters`.")
