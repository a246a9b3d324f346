"""Splits that others made, to a dataset without their wrong rows and their leaks."""

from collections.abc import Mapping
from pathlib import Path

from adverb_mining import defaults
from adverb_mining.corpora.clip_columns import TableOptions
from adverb_mining.dataset.cleaning.caption_check import check_captions
from adverb_mining.dataset.cleaning.cleaned_corpora import clean_corpora
from adverb_mining.dataset.cleaning.cleaned_folder import Cleaned, CleanedFolder
from adverb_mining.dataset.cleaning.cleaned_splits import clean_splits
from adverb_mining.dataset.cleaning.originals import read_originals
from adverb_mining.io.path_arguments import checks_paths
from adverb_mining.io.tables.inputs import as_input
from adverb_mining.mining.shards import make_job
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source, TableSource


@checks_paths
def clean(
    splits: TableSource,
    out: Source,
    *,
    task: str | None = None,
    recipe: str = defaults.RECIPE,
    clusters: Source | None = None,
    model: Source | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str = defaults.ENCODING,
    seed: int = defaults.SEED,
    replace: bool = False,
    workers: int | None = None,
    progress: Progress = silent,
) -> Cleaned:
    """Drop the rows of splits that their own captions do not bear out, mend the leaks, and carve validation.

    Every other row keeps its part, its labels and its clip's id, so the features of the original splits still serve.

    Args:
        splits: What `download_published` wrote, a split's folder, or any folder with splits up to four levels down.
            Or a split in memory, as for `check`.
        out: The folder for the cleaned dataset.
        task: The splits' task, in place of the one that each records or that its name suggests.
        recipe: The recipe that must find a row's action and adverb in its caption.
        clusters: A folder of tables that replace the bundled ones.
        model: A spaCy pipeline to use in place of the bundled parser.
        columns: The columns of the parts' tables, as for `build`.
        encoding: The encoding of their text.
        seed: Decides which training videos go to validation.
        replace: Whether to replace splits in `out` that were cleaned from another source.
        workers: How many processes may parse. The default is one for each core.
        progress: Is called with the name of a task, how much of it is done, and its total.

    Returns:
        The cleaned dataset, and each dropped row with its reason.

    Raises:
        InputError: A split cannot be read, or none has both training and test rows left.
        OutputError: `out` overlaps the input, or holds a build, the release or the cleaned splits of another source.
    """
    source = as_input(splits, "split")
    folder = CleanedFolder(Path(out).expanduser(), source, replace)
    job = make_job(recipe, clusters, model, keep_rejected=True)
    originals = read_originals(source, task, TableOptions(columns, encoding), progress)
    cleaning = folder.record(originals, job.recipe.name)
    captions = check_captions(originals.rows, job, workers, progress)
    cleaned = clean_splits(originals.splits, captions, seed, progress)
    return folder.write(cleaned, clean_corpora(originals, captions, job, cleaning), cleaning, seed)
