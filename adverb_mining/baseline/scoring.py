"""Score a run, a prior or a file of predictions on one part of a split."""

from pathlib import Path

from adverb_mining import defaults
from adverb_mining.baseline.evaluation import evaluate_scores
from adverb_mining.baseline.predictions_file import read_predictions
from adverb_mining.baseline.results import Evaluation
from adverb_mining.baseline.saved_run import SavedRun
from adverb_mining.dataset.codes import encode
from adverb_mining.dataset.scoring.labels import ACTION, Labels, codes
from adverb_mining.dataset.scoring.priors import prior_scores
from adverb_mining.dataset.splits.split import Split
from adverb_mining.dataset.splits.split_folder import read_split
from adverb_mining.errors import InputError
from adverb_mining.resources import Source
from adverb_mining.schema import TEST, TRAIN


def check_one_subject(run: Source | None, prior: str | None, predictions: Source | None) -> None:
    """Raise an error unless exactly one of a run, a prior and predictions is given."""
    given = [subject for subject in (run, prior, predictions) if subject is not None]
    if len(given) != 1:
        raise InputError("Say what to score, with one of `run`, `prior` and `predictions`.")


def read_split_to_score(folder: Path, part: str) -> Split:
    """Read the split in a folder, and refuse a part of it that cannot be scored."""
    if part not in defaults.SCORED_PARTS:
        raise InputError(f"`part` cannot be {part!r}. Choose from {', '.join(defaults.SCORED_PARTS)}.")
    split = read_split(folder)
    if not len(split.parts[part]):
        raise InputError(f"{folder}: has no {part} rows. Give another split, or another `part`.")
    return split


def score_prior(kind: str, split: Split, part: str) -> Evaluation:
    """Score one kind of prior on a part of a split."""
    rows = split.parts[part]
    scores = prior_scores(Labels.of(split), split.parts[TRAIN], rows, kind)
    return evaluate_scores(f"{kind} prior", scores, split, part, rows)


def score_predictions(path: Path, split: Split, part: str) -> Evaluation:
    """Score the file of predictions at `path` on a part of a split."""
    rows = split.parts[part]
    scores = read_predictions(path, rows, Labels.of(split).adverbs)
    return evaluate_scores(path.name, scores, split, part, rows)


def refuse_seen_videos(run: SavedRun, split: Split, folder: Path) -> None:
    """Raise an error if the run was trained or validated on test videos of the split, which is in `folder`."""
    rows = split.parts[TEST]
    seen = run.count_seen(rows)
    if seen:
        raise InputError(
            f"{folder}: {seen:,} of its {len(rows):,} test rows are of videos that {run.folder} was trained or "
            "validated on. Train on this split, or accept the leak with `allow_seen_videos=True`."
        )


def score_run(
    run: SavedRun,
    split: Split,
    part: str,
    *,
    features: Source | None,
    target_features: Source | None,
    word_vectors: Source | None,
    skip_missing: bool,
) -> Evaluation:
    """Score a run on a part of any split whose adverbs it knows.

    Args:
        run: The run.
        split: The split.
        part: The part to score.
        features: A feature store, or None for the run's own.
        target_features: The target's store, if it is another.
        word_vectors: The source of new actions' vectors, or None for the run's own.
        skip_missing: Whether to leave out the rows whose clips have no features.
    """
    adverbs = Labels.of(split).adverbs
    unknown = sorted(set(adverbs) - set(run.labels.adverbs))
    if unknown:
        raise InputError(f"{run.folder}: was not trained for the adverb {unknown[0]!r} of {split.name}. Train on it.")
    loader = run.open_features(features, target_features, split)
    present, missing = loader.stores.rows_with_features({part: split.parts[part]}, skip_missing)
    rows = present[part]
    clips = loader.of_rows(rows, part)
    action_codes, actions = encode(rows[ACTION])
    scores = run.model.scores(clips, action_codes, run.embed_actions(actions.to_pylist(), word_vectors))
    scores = scores[:, codes(adverbs, run.labels.adverbs)]
    return evaluate_scores(run.settings.method, scores, split, part, rows, missing.get(part, 0))
