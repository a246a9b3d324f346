"""A trained run and clips to adverbs, descriptions and pseudo-labels."""

from collections.abc import Iterable

from adverb_mining import defaults
from adverb_mining.baseline.predictions import PredictionRequest, Predictions, make_predictions
from adverb_mining.baseline.pseudo_labels import PSEUDO_LABELS
from adverb_mining.baseline.saved_run import load_run
from adverb_mining.baseline.threads import limited_threads
from adverb_mining.errors import InputError
from adverb_mining.io.path_arguments import checks_paths
from adverb_mining.io.tables.inputs import as_input
from adverb_mining.io.tables.opening import is_table
from adverb_mining.resources import Source, TableSource


@checks_paths
def predict(
    run: Source,
    clips: str | Iterable[str] = (),
    *,
    action: str | None = None,
    rows: TableSource | None = None,
    features: Source | None = None,
    out: Source | None = None,
    top: int | None = None,
    min_confidence: float | None = None,
    word_vectors: Source | None = None,
    skip_missing: bool = False,
    device: str = defaults.DEVICE,
    threads: int = defaults.THREADS,
) -> Predictions:
    """Say how an action is done in some clips. An action that the run does not know, or none, gets known pairs.

    Args:
        run: The folder of a finished run.
        clips: One or more clip ids. With none, every clip of the store is taken.
        action: What is done in the clips.
        rows: In place of `clips` and `action`, a table with clip_id and action, on disk or in memory, or a split for
            its action-only part.
        features: The feature store. By default, the run's own.
        out: A .parquet or .csv file for the pseudo-labels.
        top: The number of predictions for each clip. By default 3, or with `out` the run's `picks`, or 1.
        min_confidence: The confidence that a pseudo-label must pass. By default, the run's thresholds.
        word_vectors: The run's word vectors, if they have moved. Only actions that it does not know need them.
        skip_missing: Leave out the rows whose clips have no features.
        device: Where PyTorch runs the model, such as "cpu" or "cuda:1". By default, a GPU if there is one.
        threads: How many threads to compute with. More are faster only while nothing else wants their cores.

    Returns:
        Each clip's best pairs, a description of each new action, and the pseudo-labels.

    Raises:
        InputError: If the options conflict, or an input cannot be used.
        OutputError: If `out` has another suffix, or is a file that `predict` did not write.
    """
    if is_table(clips):
        raise InputError("`clips` takes clip ids. Give a table as `rows`.")
    request = PredictionRequest(
        clip_ids=[clips] if isinstance(clips, str) else list(map(str, clips)),
        action=action,
        rows=None if rows is None else as_input(rows, "rows"),
        out=PSEUDO_LABELS.path(out) if out else None,
        top=top,
        min_confidence=min_confidence,
        skip_missing=skip_missing,
    )
    saved_run = load_run(run, device, word_vectors)
    with limited_threads(threads):
        return make_predictions(saved_run, saved_run.open_features(features), request)
