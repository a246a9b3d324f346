"""Score a run, a prior, a pretrained encoder, predictions or answers on a split."""

from pathlib import Path

from adverb_mining import defaults
from adverb_mining.baseline import scoring
from adverb_mining.baseline.answers_file import read_answers, score_answers
from adverb_mining.baseline.evaluation import score_prior
from adverb_mining.baseline.predictions_file import score_predictions
from adverb_mining.baseline.results import Evaluation
from adverb_mining.baseline.run_folder import RunManifest
from adverb_mining.baseline.saved_run import load_run
from adverb_mining.baseline.stores import RunStores
from adverb_mining.baseline.threads import limited_threads
from adverb_mining.dataset.questions.wording import load_wording
from adverb_mining.errors import InputError
from adverb_mining.extras import require_extra
from adverb_mining.io.path_arguments import checks_paths
from adverb_mining.io.tables.opening import open_table
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source, TableSource


@checks_paths
def evaluate(
    split: Source,
    *,
    run: Source | None = None,
    prior: str | None = None,
    predictions: TableSource | None = None,
    zero_shot: bool = False,
    features: Source | None = None,
    target_features: Source | None = None,
    word_vectors: Source | None = None,
    encoder: Source | None = None,
    wording: Source | None = None,
    part: str = defaults.SCORED_PART,
    skip_missing: bool = False,
    allow_seen_videos: bool = False,
    device: str = defaults.DEVICE,
    threads: int = defaults.THREADS,
    progress: Progress = silent,
) -> Evaluation:
    """Score one of `run`, `prior`, `predictions` and `zero_shot`, beside both priors.

    Args:
        split: A split's folder. A run's folder stands for the split that it was trained on, and that run is scored
            unless something else is given.
        run: The folder of a run to score.
        prior: A video-blind prior to score: "normalised" or "counts".
        predictions: A table, in a file or in memory. Either it has the id and the answer of each question that
            `export` wrote, or it has your own scores: clip_id, action and a column for each adverb. Scores for every
            action of each clip also get the metrics with no action label.
        zero_shot: Score the text-aligned encoder that made `features`, by each clip's cosine with the sentences.
        features: The feature store, for a run or `zero_shot`. By default, the run's own.
        target_features: The store of the test clips, if it is another.
        word_vectors: The run's word vectors, if they have moved. Only actions that it does not know need them.
        encoder: The encoder for `zero_shot`, if it has moved or the features were imported.
        wording: A file of your own wording: the one that the questions had, or that of the sentences for `zero_shot`.
        part: The rows to score: "test" or "validation".
        skip_missing: Leave out the rows that have no features, no prediction or no answer.
        allow_seen_videos: Score a run even on videos that it was trained or validated on.
        device: Where PyTorch runs the model, such as "cpu" or "cuda:1". By default, a GPU if there is one.
        threads: How many threads to compute with. More are faster only while nothing else wants their cores.
        progress: Called with a task's name, the amount done and the total.

    Returns:
        Paired accuracy and the literature's metrics with their intervals, those of the priors, and the result for each
        kind, antonym pair and adverb. `without_action` has the metrics with no action label, and `replies` counts
        the answers.

    Raises:
        InputError: If not exactly one thing is to be scored, or an input cannot be used.
    """
    folder = Path(split).expanduser()
    manifest = RunManifest.read(folder)
    if manifest is not None:
        if run is None and prior is None and predictions is None and not zero_shot:
            run = folder
        if run is not None and manifest.rows_without_features:
            skip_missing = True
        folder = Path(manifest.split)
    scoring.check_one_subject(run, prior, predictions, zero_shot)

    loaded_split = scoring.read_split_to_score(folder, part)
    if prior is not None:
        return score_prior(prior, loaded_split, part)
    if predictions is not None:
        table = open_table(predictions, "predictions")
        answers = read_answers(table)
        if answers is None:
            return score_predictions(table, loaded_split, part, skip_missing)
        return score_answers(answers, loaded_split, part, load_wording(wording), skip_missing)
    if zero_shot:
        if features is None:
            raise InputError("`zero_shot` needs `features`: a store that a model of pictures and text made.")
        stores = RunStores.open(features, target_features, loaded_split)
        require_extra("train", "torch", "transformers")
        from adverb_mining.baseline.zero_shot import score_zero_shot

        with limited_threads(threads):
            return score_zero_shot(
                stores,
                loaded_split,
                part,
                load_wording(wording),
                encoder=encoder,
                skip_missing=skip_missing,
                device=device,
                progress=progress,
            )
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
