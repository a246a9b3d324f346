"""A split and its features to a trained model."""

from pathlib import Path
from typing import Any

from adverb_mining import defaults
from adverb_mining.baseline.run_folder import RunManifest
from adverb_mining.baseline.settings import Settings, lists_settings
from adverb_mining.baseline.stores import RunStores
from adverb_mining.baseline.threads import limited_threads
from adverb_mining.baseline.training_data import prepare_data
from adverb_mining.baseline.training_run import (
    Notify,
    Trained,
    check_run_folder,
    ignore_line,
    train_in_folder,
    with_released_start,
)
from adverb_mining.baseline.word_vectors import absolute_name
from adverb_mining.dataset.splits.split_folder import read_split
from adverb_mining.extras import require_extra
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source


@lists_settings
def train(
    split: Source,
    features: Source,
    out: Source,
    *,
    target_features: Source | None = None,
    word_vectors: Source | None = None,
    skip_missing: bool = False,
    replace: bool = False,
    device: str = defaults.DEVICE,
    threads: int = defaults.TRAINING_THREADS,
    progress: Progress = silent,
    notify: Notify = ignore_line,
    **settings: Any,
) -> Trained:
    """Train on a split, choose the checkpoint on validation, and score it on test.

    The same call resumes a run that was cut short.

    Args:
        split: The split's folder, ours or a published one.
        features: The feature store.
        out: The folder that the run goes to.
        target_features: The store of the test and action-only clips, if it is another.
        word_vectors: A GloVe text file, or a Hugging Face text encoder. By default, all-MiniLM-L6-v2.
        skip_missing: Leave out the rows whose clips have no features.
        replace: Start afresh, in place of the run that is in `out`.
        device: Where to train: "cpu", "cuda" or "cuda:N".
        threads: How many threads to compute with. More are faster only while nothing else wants their cores.
        progress: Is told of each epoch.
        notify: Gets a line for each validation, and for whatever else the user should know.
        **settings: The fields of `adverb_mining.baseline.settings.Settings`.

    Returns:
        The chosen epoch, with its validation and test metrics.

    Raises:
        InputError: If a setting or an input cannot be used, or the loss stops being finite.
        OutputError: If `out` holds a different run, or another run is training there.
    """
    given = Settings.given(settings)
    require_extra("train", "torch", "safetensors", "matplotlib")
    split_folder = Path(split).expanduser()
    folder = Path(out).expanduser()
    check_run_folder(folder, split_folder)

    if not replace:
        given = with_released_start(given, folder)
    loaded_split = read_split(split_folder)
    stores = RunStores.open(features, target_features, loaded_split)
    data = prepare_data(loaded_split, stores, given, skip_missing)
    manifest = RunManifest.of(data, split_folder, absolute_name(word_vectors))
    with limited_threads(threads):
        return train_in_folder(data, manifest, folder, replace=replace, device=device, progress=progress, notify=notify)
