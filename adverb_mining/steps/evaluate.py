"""Score a run, a prior or a file of predictions on a split."""

from pathlib import Path

from adverb_mining import defaults
from adverb_mining.baseline import scoring
from adverb_mining.baseline.evaluation import score_prior
from adverb_mining.baseline.predictions_file import score_predictions
from adverb_mining.baseline.results import Evaluation
from adverb_mining.baseline.run_folder import RunManifest
from adverb_mining.baseline.saved_run import load_run
from adverb_mining.baseline.threads import limited_threads
from adverb_mining.resources import Source


def evaluate(
    split: Source,
    *,
    run: Source | None = None,
    prior: str | None = None,
    predictions: Source | None = None,
    features: Source | None = None,
    target_features: Source | None = None,
    word_vectors: Source | None = None,
    part: str = defaults.SCORED_PART,
    skip_missing: bool = False,
    allow_seen_videos: bool = False,
    device: str = defaults.DEVICE,
    threads: int = defaults.THREADS,
) -> Evaluation:
    """Score one of `run`, `prior` and `predictions`, beside both priors. Only a run needs features.

    Args:
        split: A split's folder. A run's folder stands for the split that it was trained on, and that run is scored
            unless something else is given.
        run: The folder of a run to score.
        prior: A video-blind prior to score: "normalised" or "counts".
        predictions: A table of your own scores, with clip_id, action and a column for each adverb. With a row
            for every action of each clip, it also gets the metrics with no action label.
        features: The feature store. By default, the run's own.
        target_features: The store of the test clips, if it is another.
        word_vectors: The run's word vectors, if they have moved. Only actions that it does not know need them.
        part: The rows to score: "test" or "validation".
        skip_missing: Leave out the rows whose clips have no features.
        allow_seen_videos: Score a run even on videos that it was trained or validated on.
        device: Where PyTorch runs the model, such as "cpu" or "cuda:1". By default, a GPU if there is one.
        threads: How many threads to compute with. More are faster only while nothing else wants their cores.

    Returns:
        Paired accuracy and the literature's metrics with their intervals, those of the priors, and the result for each
        kind, antonym pair and adverb. `without_action` has the metrics with no action label.

    Raises:
        InputError: If not exactly one thing is to be scored, or an input cannot be used.
    """
    folder = Path(split).expanduser()
    manifest = RunManifest.read(folder)
    if manifest is not None:
        if not (run or prior or predictions):
            run = folder
        if manifest.rows_without_features:
            skip_missing = True
        folder = Path(manifest.split)
    scoring.check_one_subject(run, prior, predictions)

    loaded_split = scoring.read_split_to_score(folder, part)
    if prior is not None:
        return score_prior(prior, loaded_split, part)
    if predictions is not None:
        return score_predictions(Path(predictions).expanduser(), loaded_split, part)
    saved_run = load_run(run or folder, device, word_vectors)
    with limited_threads(threads):
        return scoring.score_run(
            saved_run,
            loaded_split,
            part,
            features=features,
            target_features=target_features,
            skip_missing=skip_missing,
            allow_seen_videos=allow_seen_videos,
        )
