"""Check the promises of splits, whoever made them."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from adverb_mining import defaults
from adverb_mining.corpora.clip_columns import TableOptions
from adverb_mining.dataset.scoring.blind import blind_scores
from adverb_mining.dataset.scoring.priors import evaluate_prior
from adverb_mining.dataset.splits.checked import Checked, CheckedSplit, splits_to_check
from adverb_mining.dataset.splits.promises import check_promises, unchecked
from adverb_mining.dataset.splits.split import Split
from adverb_mining.dataset.splits.split_folder import read_split
from adverb_mining.dataset.splits.waivers import without_waived
from adverb_mining.errors import InputError
from adverb_mining.io.tables.inputs import Input, as_input
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import TableSource


def check(
    folder: TableSource,
    *,
    task: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str = defaults.ENCODING,
    progress: Progress = silent,
) -> Checked:
    """Run a build's checks on one split, or on every split under a folder. A broken promise raises nothing.

    Args:
        folder: A split's folder, a dataset, or any folder with splits up to four levels down. Or a split in
            memory: a DatasetDict, or a dict such as {"train": table, "test": table}.
        task: Whose promises to check, in place of the task that the split records or that its name suggests.
        columns: The columns of the parts' tables, as for `build`.
        encoding: The encoding of their text.
        progress: Called with a task's name, the amount done and the total.

    Returns:
        The verdict on each promise of each split, and what it gives to models that never see the video.
    """
    options = TableOptions(columns, encoding)
    folders = splits_to_check(as_input(folder, "split"))
    splits = []
    for name, path in folders.items():
        splits.append(_check_split(read_split(path, task, for_checks=True, options=options), name, path))
        progress("Checking", len(splits), len(folders))
    return Checked(splits)


def _check_split(split: Split, name: str, source: Input) -> CheckedSplit:
    folder = source if isinstance(source, Path) else None
    not_checked = unchecked(split)
    try:
        scores = {prior: evaluate_prior(split, prior) for prior in defaults.PRIORS}
    except InputError as error:  # such as an adverb with no antonym, which does not stop the other checks
        scores = {}
        not_checked.append(f"the video-blind scores: {error}")
    verdicts, waived = without_waived(check_promises(split), split.not_promised)
    checked = CheckedSplit(name, folder, split.task, split.record().rows, verdicts, scores, not_checked, waived)
    blind = blind_scores(split)
    if blind is None:
        return checked
    return replace(checked, from_length=blind.from_length, paired_rows=blind.paired_rows)
