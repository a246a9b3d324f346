"""What two sets of annotations share, and why they differ."""

from collections.abc import Mapping
from dataclasses import replace

from adverb_mining import defaults
from adverb_mining.corpora.clip_columns import TableOptions
from adverb_mining.corpora.locating import all_files, locate
from adverb_mining.dataset.comparison.compared import DIFFERENCES_FILE, Compared
from adverb_mining.dataset.comparison.explaining import explain_differences
from adverb_mining.dataset.comparison.pairing import pair_sets
from adverb_mining.dataset.comparison.recorded_job import MiningHints
from adverb_mining.dataset.comparison.source_captions import CaptionFinder
from adverb_mining.io.output_file import write_table
from adverb_mining.io.path_arguments import checks_paths
from adverb_mining.io.tables.inputs import as_inputs, is_given
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source, TableSource


@checks_paths
def compare(
    a: TableSource,
    b: TableSource,
    out: Source | None = None,
    *,
    captions: TableSource = (),
    recipe: str | None = None,
    clusters: Source | None = None,
    model: Source | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str = defaults.ENCODING,
    workers: int | None = None,
    progress: Progress = silent,
) -> Compared:
    """Count the annotations that two sets share, and say why each set lacks the others.

    Args:
        a: A set of annotations: a dataset's folder, a folder of the authors' release, or a table on disk or in memory.
        b: The set to compare it with.
        out: A .csv or .parquet file for every annotation that only one set has.
        captions: The sources that a set was built from, if they are not the cached or the sample's.
        recipe: The recipe to judge by, for a set that records none. A build is judged by its own.
        clusters: The folder of tables that a set was built with, if not the bundled ones.
        model: The spaCy pipeline that a set was built with, if not the bundled parser.
        columns: The columns of the tables in `captions`, as for `build`.
        encoding: The encoding of their text.
        workers: How many processes may parse. The default is one for each core.
        progress: Is called with the name of a task, how much of it is done, and its total.

    Returns:
        The counts for each corpus, and each differing annotation with its reason.

    Raises:
        InputError: A set cannot be read, or the two share no corpus and no clip.
        OutputError: `out` is a file that is not an earlier result.
    """
    path = DIFFERENCES_FILE.path(out) if out else None
    sets = pair_sets(as_inputs(a, "a"), as_inputs(b, "b"))
    located = locate(captions, progress) if is_given(captions) else {}
    finder = CaptionFinder(located, TableOptions(columns, encoding), sets.differing_clips())
    inputs = [*sets.files, *all_files(located)]
    with DIFFERENCES_FILE.staged(path, inputs) as staged:
        compared = explain_differences(sets, MiningHints(recipe, clusters, model), finder, workers, progress)
        if path and staged:
            write_table(compared.differences, staged, path.suffix)
    return replace(compared, path=path)
