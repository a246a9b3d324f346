"""Score a run on one part of a split."""

from pathlib import Path

from adverb_mining import defaults
from adverb_mining.baseline.evaluation import evaluate_scores
from adverb_mining.baseline.model import score_rows
from adverb_mining.baseline.results import Evaluation
from adverb_mining.baseline.saved_run import SavedRun
from adverb_mining.baseline.split_leaks import refuse_serious_leak, serious_leak
from adverb_mining.baseline.stores import RunStores
from adverb_mining.dataset.scoring.labels import Labels, codes
from adverb_mining.dataset.splits.split import Split
from adverb_mining.dataset.splits.split_folder import read_split
from adverb_mining.errors import InputError
from adverb_mining.resources import Source, TableSource
from adverb_mining.schema import TEST, VALIDATION


def check_one_subject(run: Source | None, prior: str | None, predictions: TableSource | None, zero_shot: bool) -> None:
    """Raise an error unless exactly one of a run, a prior, predictions and zero-shot scoring is asked for."""
    given = [run is not None, prior is not None, predictions is not None, zero_shot]
    if given.count(True) != 1:
        raise InputError("Say what to score, with one of `run`, `prior`, `predictions` and `zero_shot`.")


def read_split_to_score(folder: Path, part: str) -> Split:
    """Read the split in a folder, and refuse a part of it that cannot be scored."""
    if part not in defaults.SCORED_PARTS:
        raise InputError(f"`part` cannot be {part!r}. Choose from {', '.join(defaults.SCORED_PARTS)}.")
    split = read_split(folder)
    if not len(split.parts[part]):
        raise InputError(f"{folder}: has no {part} rows. Give another split, or another `part`.")
    return split


def score_run(
    run: SavedRun,
    split: Split,
    part: str,
    *,
    features: Source | None,
    target_features: Source | None,
    skip_missing: bool,
    allow_seen_videos: bool,
) -> Evaluation:
    """Score a run on a part of any split whose adverbs it knows.

    Args:
        run: The run.
        split: The split.
        part: The part to score.
        features: A feature store, or None for the run's own.
        target_features: The target's store, if it is another.
        skip_missing: Whether to leave out the rows whose clips have no features.
        allow_seen_videos: Whether the rows may be of videos that the run has learnt from.
    """
    adverbs = Labels.of(split).adverbs
    unknown = sorted(set(adverbs) - set(run.labels.adverbs))
    if unknown:
        raise InputError(f"{run.folder}: was not trained for the adverb {unknown[0]!r} of {split.name}. Train on it.")
    loader = run.open_features(features, target_features, split)
    if not allow_seen_videos:
        _refuse_seen_videos(run, split, part, loader.stores)
    present, missing = loader.stores.rows_with_features({part: split.parts[part]}, skip_missing)
    rows = present[part]
    scores, without_action = score_rows(run.model, loader, rows, part)
    columns = codes(adverbs, run.labels.adverbs)
    return evaluate_scores(
        run.settings.method, scores[:, columns], split, part, rows, missing.get(part, 0), without_action[:, columns]
    )


def _refuse_seen_videos(run: SavedRun, split: Split, part: str, stores: RunStores) -> None:
    """Raise an error if the run has learnt from videos of a part. It may be scored on its own validation rows."""
    # A run's list of videos lacks those of its own test part.
    if part == TEST and serious_leak(split) and run.own_data(split, stores):
        refuse_serious_leak(split)
    rows = split.parts[part]
    seen = run.count_seen(rows)
    if not seen or (part == VALIDATION and run.own_data(split, stores)):
        return
    raise InputError(
        f"{split.name}: {seen:,} of its {len(rows):,} {part} rows are of videos that {run.folder} was trained or "
        f"validated on. Train on this split, or accept the leak with `allow_seen_videos=True`."
    )
