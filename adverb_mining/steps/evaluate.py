"""Score a run, a prior or a file of predictions on a split."""

from pathlib import Path

import pyarrow as pa

from adverb_mining.baseline.evaluation import Evaluation, assess
from adverb_mining.baseline.labels import ACTION, Labels, codes
from adverb_mining.baseline.predictions_file import read_predictions
from adverb_mining.baseline.priors import prior_scores
from adverb_mining.baseline.runs import KIND, Run, load_run
from adverb_mining.dataset.codes import encode
from adverb_mining.dataset.splits.split import Split
from adverb_mining.dataset.splits.split_folder import read_split
from adverb_mining.errors import InputError
from adverb_mining.io.output_folder import read_manifest
from adverb_mining.resources import Source
from adverb_mining.schema import TEST, TRAIN, VALIDATION


def evaluate(
    split: Source,
    *,
    run: Source | None = None,
    prior: str | None = None,
    predictions: Source | None = None,
    features: Source | None = None,
    target_features: Source | None = None,
    word_vectors: Source | None = None,
    part: str = TEST,
    skip_missing: bool = False,
    allow_seen_videos: bool = False,
    device: str = "cpu",
) -> Evaluation:
    """Score one of `run`, `prior` and `predictions`, beside both priors. Only a run needs features and torch.

    `split` can be a run's folder, which is then scored on its own split. `features` defaults to the run's own.
    Test rows of videos that the run trained on are an error, unless `allow_seen_videos` is set.
    """
    folder = Path(split).expanduser()
    if manifest := read_manifest(folder, KIND):
        run = run or (None if prior or predictions else folder)
        folder, skip_missing = Path(manifest["split"]), skip_missing or bool(manifest["rows_without_features"])
    if sum(given is not None for given in (run, prior, predictions)) != 1:
        raise InputError("Say what to score, with one of --run RUN, --prior normalised|counts and --predictions FILE.")
    if part not in (TEST, VALIDATION):
        raise InputError(f"--part cannot be {part!r}. Choose from {TEST}, {VALIDATION}.")
    found = read_split(folder, join_back=False)
    rows, labels = found.parts[part], Labels.of(found)
    if not len(rows):
        raise InputError(f"{folder}: has no {part} rows. Give another split, or another --part.")
    if prior is not None:
        return assess(f"{prior} prior", prior_scores(labels, found.parts[TRAIN], rows, prior), found, part, rows)
    if predictions is not None:
        path = Path(predictions).expanduser()
        return assess(path.name, read_predictions(path, rows, labels.adverbs), found, part, rows)
    trained = load_run(run or folder, device)
    if part == TEST and not allow_seen_videos and (seen := trained.saw(rows)):
        raise InputError(
            f"{folder}: {seen:,} of its {len(rows):,} test rows are of videos that {trained.folder} was trained or "
            "validated on. Train on this split, or accept the leak with --allow-seen-videos."
        )
    return _evaluate_run(trained, found, part, features, target_features, word_vectors, skip_missing)


def _evaluate_run(
    run: Run,
    split: Split,
    part: str,
    features: Source | None,
    target_features: Source | None,
    word_vectors: Source | None,
    skip_missing: bool,
) -> Evaluation:
    adverbs = Labels.of(split).adverbs
    if unknown := sorted(set(adverbs) - set(run.labels.adverbs)):
        raise InputError(f"{run.folder}: was not trained for the adverb {unknown[0]!r} of {split.name}. Train on it.")
    source = run.features(features, target_features, split)
    present, missing = source.stores.present({part: split.parts[part]}, skip_missing)
    rows: pa.Table = present[part]
    action, actions = encode(rows[ACTION])
    scores = run.model.scores(source.of_rows(rows, part), action, run.words(actions.to_pylist(), word_vectors))
    scores = scores[:, codes(adverbs, run.labels.adverbs)]
    return assess(run.settings.method, scores, split, part, rows, missing.get(part, 0))
