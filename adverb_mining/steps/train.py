"""A split and its features to a trained model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from adverb_mining import defaults
from adverb_mining.baseline.run_folder import RunManifest
from adverb_mining.baseline.run_monitor import Notify, ignore_line
from adverb_mining.baseline.run_plan import RunPlan
from adverb_mining.baseline.settings import lists_settings
from adverb_mining.baseline.split_leaks import leak_notices, refuse_serious_leak
from adverb_mining.baseline.stores import RunStores
from adverb_mining.baseline.threads import limited_threads
from adverb_mining.baseline.training_data import prepare_data
from adverb_mining.baseline.training_run import Trained, check_same_run, train_in_folder
from adverb_mining.baseline.word_vectors import absolute_name
from adverb_mining.dataset.splits.split_folder import read_split
from adverb_mining.extras import require_extra
from adverb_mining.io.path_arguments import checks_paths
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source


@lists_settings
@checks_paths
def train(
    split: Source,
    features: Source,
    out: Source,
    *,
    method: str | Sequence[str] | None = None,
    seeds: int | None = None,
    target_features: Source | None = None,
    word_vectors: Source | None = None,
    skip_missing: bool = False,
    allow_seen_videos: bool = False,
    replace: bool = False,
    device: str = defaults.DEVICE,
    threads: int = defaults.THREADS,
    progress: Progress = silent,
    notify: Notify = ignore_line,
    **settings: Any,
) -> Trained | list[Trained]:
    """Train on a split, and score the result on its test part.

    The same call resumes what was cut short. With several methods, each takes those of the settings that it has.

    Args:
        split: The split's folder, ours or a published one.
        features: The feature store.
        out: The folder that the run goes to. Several runs go to METHOD/seed-N inside it.
        seeds: Train each method with this many seeds, counting up from `seed`.
        target_features: The store of the test and action-only clips, if it is another.
        word_vectors: A GloVe text file, or a Hugging Face text encoder, for a method that reads words and for `search`.
            By default, all-MiniLM-L6-v2.
        skip_missing: Leave out the rows whose clips have no features.
        allow_seen_videos: Train even if the test part has more training videos than any published split has.
        replace: Start afresh, in place of the run that is in `out`.
        device: Where PyTorch trains, such as "cpu" or "cuda:1". By default, a GPU if there is one.
        threads: How many threads to compute with. More are faster only while nothing else wants their cores.
        progress: Is told of each epoch.
        notify: Gets a line for each validation, and for whatever else the user should know.
        **settings: The fields of `adverb_mining.baseline.settings.Settings`.

    Returns:
        The run, with its validation and test metrics. With `seeds` or several methods, a list of the runs.

    Raises:
        InputError: If a setting or an input cannot be used, or the loss stops being finite.
        OutputError: If `out` holds a different run, or another run is training there.
    """
    plan = RunPlan.of(Path(out).expanduser(), method, seeds, settings)
    require_extra("train", "safetensors")
    split_folder = Path(split).expanduser()
    plan.check_out(split_folder)
    loaded_split = read_split(split_folder)
    if not allow_seen_videos:
        refuse_serious_leak(loaded_split)
    for line in leak_notices(loaded_split):
        notify(line)
    stores = RunStores.open(features, target_features, loaded_split)
    vectors_hash = stores.vectors_hash(loaded_split)

    # Whatever would stop a later run is refused before the first one starts.
    runs = []
    for folder, given in plan.runs(loaded_split, not replace, notify).items():
        data = prepare_data(loaded_split, stores, given, skip_missing)
        manifest = RunManifest.of(data, split_folder, absolute_name(word_vectors), vectors_hash)
        if not replace:
            check_same_run(folder, manifest)
        runs.append((data, manifest, folder))

    with limited_threads(threads):
        trained = [
            train_in_folder(*run, replace=replace, device=device, progress=progress, notify=notify) for run in runs
        ]
    return trained if plan.is_comparison else trained[0]
