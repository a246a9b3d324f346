"""Annotations to splits."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from adverb_mining import defaults
from adverb_mining.corpora.clip_columns import TableOptions
from adverb_mining.dataset.dataset_folder import KIND, Dataset, write_dataset
from adverb_mining.dataset.resplitting import after_restriction, read_for_splitting
from adverb_mining.dataset.splits.plan import SplitPlan
from adverb_mining.errors import InputError
from adverb_mining.io.output_folder import check_writable, read_manifest
from adverb_mining.io.path_arguments import checks_paths
from adverb_mining.io.tables.inputs import as_inputs
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source, TableSource
from adverb_mining.video.present_clips import present_clips


@checks_paths
def split(
    annotations: TableSource,
    out: Source | None = None,
    *,
    only_clips: Source | None = None,
    clusters: Source | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str = defaults.ENCODING,
    kinds: str | Iterable[str] = (),
    definitions: Source | None = None,
    seed: int = defaults.SEED,
    progress: Progress = silent,
) -> Dataset:
    """Split annotations, and write the splits to a dataset's folder.

    Args:
        annotations: A dataset's folder, the authors' files, or any tables of clips, actions and adverbs,
            as files or in memory. A dict such as {"kitchen": table} names the corpus of rows that name none.
        out: Where the splits go, with the annotations that their row ids refer to. By default, the dataset given.
        only_clips: A clips folder or feature store. Other clips stay out of the splits.
            The result counts each corpus's missing clips, as "missing_clips".
        clusters: A folder of tables, for the antonyms and kinds where the annotations do not carry them.
        columns: The columns of the tables, as for `build`.
        encoding: The encoding of their text.
        kinds: Any of manner, direction and place, as a list or with commas. The splits then hold only such adverbs.
        definitions: A folder of split definitions to use in place of the bundled ones.
        seed: Decides every random choice.
        progress: Called with a task's name, the amount done and the total.

    Returns:
        What this run wrote.
    """
    paths = as_inputs(annotations, "annotations")
    if out:
        folder = Path(out).expanduser()
    elif len(paths) == 1 and isinstance(paths[0], Path) and read_manifest(paths[0]):
        folder = paths[0]
    else:
        raise InputError(f"{paths[0]}: not a dataset's folder. Say where the splits go, with `out`.")
    check_writable(folder, KIND)
    plan = SplitPlan.of(definitions, seed, kinds)
    corpora, in_place = read_for_splitting(paths, folder, clusters, TableOptions(columns, encoding))
    if only_clips:
        corpora = [after_restriction(corpus, in_place) for corpus in present_clips(only_clips).restrict(corpora)]
    return write_dataset(folder, corpora, plan, progress, in_place)
