"""Runs to the tables of a paper."""

from collections.abc import Sequence

from adverb_mining.baseline.metric_headings import METRIC_HEADINGS
from adverb_mining.baseline.summary.finished_runs import read_runs
from adverb_mining.baseline.summary.summarising import summarise
from adverb_mining.baseline.summary.tables import ResultTables
from adverb_mining.errors import InputError
from adverb_mining.io.path_arguments import checks_paths
from adverb_mining.resources import Source, as_paths


@checks_paths
def results(
    runs: Source | Sequence[Source],
    *,
    metric: str | None = None,
    against: str | None = None,
    without_action: bool = False,
) -> ResultTables:
    """Give each method's mean and SD over seeds on each split, beside the priors, with paired differences.

    Runs are averaged and paired only if they share their training rows, their test rows and their features.

    Args:
        runs: Runs' folders, or folders that hold runs at any depth.
        metric: Show only this one, with a column for each split: "paired_accuracy", "antonym_accuracy",
            "antonym_accuracy_macro", "map_weighted" or "map_macro".
        against: The method, or the prior such as "counts prior", that every other method is compared with. By
            default, the best method of each split is compared with all the others and with the priors.
        without_action: Give the metrics with no action label.

    Returns:
        A table for each split, which `as_text` writes as Markdown, CSV or LaTeX.

    Raises:
        InputError: If a folder holds no run, or a run is damaged.
    """
    if metric not in (None, *METRIC_HEADINGS):
        raise InputError(f"`metric` cannot be {metric!r}. Choose from {', '.join(METRIC_HEADINGS)}.")
    notes: list[str] = []
    finished = read_runs(as_paths(runs), notes)
    return summarise(finished, notes, metric=metric, against=against, without_action=without_action)
