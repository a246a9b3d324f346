"""The tables that `evaluate` and `train` print."""

from __future__ import annotations

from typing import TYPE_CHECKING

from adverb_mining.baseline.metric_headings import METRIC_HEADINGS
from adverb_mining.cli.display import say, table
from adverb_mining.defaults import PAIRED_ACCURACY, PRIORS

if TYPE_CHECKING:
    from adverb_mining.baseline.results import Evaluation, MetricEstimates

NO_GROUP = "No paired accuracy: no action has {part} rows of both an adverb and its antonym in one corpus."
_HEADINGS = list(METRIC_HEADINGS.values())
_UNPAIRED = "unpaired"
_NO_FIGURE = "no group"
_NO_KIND = "no kind"


def show_summary(result: Evaluation) -> None:
    """Print a `result`'s paired accuracy, and then all its metrics beside the priors and by kind."""
    if result.paired_accuracy is None:
        say(NO_GROUP.format(part=result.part))
    else:
        groups = "1 group" if result.paired_groups == 1 else f"{result.paired_groups:,} groups"
        say(
            f"Paired accuracy {result.paired_accuracy:.3f} (95% interval {_span(result.intervals[PAIRED_ACCURACY])}), "
            f"on {result.paired_rows:,} {result.part} rows in {groups}. Without the video it is 0.500."
        )
    _show_metrics(result)
    if any(metrics.kind for metrics in result.by_kind):
        _show_kinds(result)


def show_details(result: Evaluation) -> None:
    """Print a `result` for each antonym pair and each adverb."""
    if result.paired_groups:
        _show_pairs(result)
    _show_adverbs(result)


def _show_metrics(result: Evaluation) -> None:
    priors = {f"{kind} prior": estimates for kind, estimates in result.priors.items()}
    rows = []
    for name, estimates in {result.subject: result, **priors}.items():
        rows.append([name, *_metric_cells(estimates)])
    if result.subject not in priors:
        for kind, gain in result.gains.items():
            rows.append([f"gain over {kind}", *_metric_cells(gain, sign="+")])
    if result.without_action is not None:
        rows.append([f"{result.subject}, no action label", *_metric_cells(result.without_action)])
    left_out = f" ({result.rows_without_features:,} more have no features)" if result.rows_without_features else ""
    title = f"{result.split}: {result.rows:,} {result.part} rows{left_out}, with 95% intervals"
    table(title, ["", *_HEADINGS], rows)


def _show_kinds(result: Evaluation) -> None:
    rows = []
    for metrics in result.by_kind:
        rows.append([metrics.kind or _NO_KIND, metrics.rows, metrics.paired_rows, *_metric_cells(metrics)])
    table("By kind of adverb", ["Kind", "Rows", "In groups", *_HEADINGS], rows)


def _show_pairs(result: Evaluation) -> None:
    header = ["Adverb", "Antonym", "Kind", "Rows", "In groups", "Groups", "Paired accuracy", "95% interval"]
    rows = []
    for pair in result.by_pair:
        counts = [pair.rows, pair.paired_rows, pair.paired_groups]
        rows.append([pair.adverb, pair.antonym, pair.kind, *counts, pair.paired_accuracy, _span(pair.interval)])
    table("Paired accuracy by antonym pair", header, rows)


def _show_adverbs(result: Evaluation) -> None:
    prior_headings = [f"{kind.title()} prior" for kind in PRIORS]
    header = ["Adverb", "Antonym", "Rows", "Accuracy", "95% interval", *prior_headings, "AP"]
    rows = []
    for metrics in result.by_adverb:
        interval = _span(metrics.interval) if metrics.antonym else None
        row = [metrics.adverb, metrics.antonym or _UNPAIRED, metrics.rows, metrics.antonym_accuracy, interval]
        rows.append([*row, *metrics.prior_accuracy.values(), metrics.average_precision])
    table("Antonym accuracy by adverb", header, rows)


def _span(interval: tuple[float, float] | None) -> str:
    if interval is None:
        return _NO_FIGURE
    low, high = interval
    return f"{low:.3f} to {high:.3f}"


def _metric_cells(estimates: MetricEstimates, sign: str = "") -> list[str]:
    cells = []
    for metric in METRIC_HEADINGS:
        value = getattr(estimates, metric)
        interval = estimates.intervals[metric]
        if interval is None:
            cells.append(_NO_FIGURE if metric == PAIRED_ACCURACY else _UNPAIRED)
            continue
        low, high = interval
        half_width = max(value - low, high - value)
        cells.append(f"{value:{sign}.3f} ±{half_width:.3f}")
    return cells
