"""The tables that `evaluate` and `train` print."""

from __future__ import annotations

from typing import TYPE_CHECKING

from adverb_mining.baseline.metric_headings import METRIC_HEADINGS
from adverb_mining.cli.display import say, say_note, table
from adverb_mining.defaults import PAIRED_ACCURACY, PRIORS

if TYPE_CHECKING:
    from adverb_mining.baseline.results import Evaluation, MetricEstimates, ReplyCounts

NO_GROUP = "No paired accuracy: no action has {part} rows of both an adverb and its antonym in one corpus."
_LONGEST_REPLY = 120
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
    if result.replies:
        _show_replies(result.replies)
    _show_metrics(result)
    if any(metrics.kind for metrics in result.by_kind):
        _show_kinds(result)


def show_details(result: Evaluation) -> None:
    """Print a `result` for each antonym pair and each adverb."""
    if result.paired_groups:
        _show_pairs(result)
    _show_adverbs(result)


def _show_replies(replies: ReplyCounts) -> None:
    say(
        f"Of {replies.questions:,} replies, {replies.chose_a:,} chose A, {replies.chose_b:,} chose B, and "
        f"{replies.unreadable:,} could not be read. The two orders disagree on {replies.rows_disagreeing:,} of "
        f"{replies.questions // 2:,} rows, which count as ties."
    )
    if replies.rows_unanswered:
        say(f"Left out {replies.rows_unanswered:,} rows that lack an answer.")
    if replies.unreadable:
        rows = [[reply.count, reply.id, repr(reply.reply[:_LONGEST_REPLY])] for reply in replies.commonest_unreadable]
        table("The commonest unreadable replies. Their rows count as ties", ["Count", "Such as for", "Reply"], rows)
        say_note("If you edited the questions' wording, give the same `wording`.")


def _headings(estimates: MetricEstimates) -> dict[str, str]:
    """The heading of each metric to show. Answers to questions have no mAP."""
    if estimates.map_macro is not None:
        return METRIC_HEADINGS
    return {metric: heading for metric, heading in METRIC_HEADINGS.items() if not metric.startswith("map_")}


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
    left_out = f" ({result.rows_without_features:,} more were left out)" if result.rows_without_features else ""
    title = f"{result.split}: {result.rows:,} {result.part} rows{left_out}, with 95% intervals"
    table(title, ["", *_headings(result).values()], rows)


def _show_kinds(result: Evaluation) -> None:
    rows = []
    for metrics in result.by_kind:
        rows.append([metrics.kind or _NO_KIND, metrics.rows, metrics.paired_rows, *_metric_cells(metrics)])
    table("By kind of adverb", ["Kind", "Rows", "In groups", *_headings(result).values()], rows)


def _show_pairs(result: Evaluation) -> None:
    header = ["Adverb", "Antonym", "Kind", "Rows", "In groups", "Groups", "Paired accuracy", "95% interval"]
    rows = []
    for pair in result.by_pair:
        counts = [pair.rows, pair.paired_rows, pair.paired_groups]
        rows.append([pair.adverb, pair.antonym, pair.kind, *counts, pair.paired_accuracy, _span(pair.interval)])
    table("Paired accuracy by antonym pair", header, rows)


def _show_adverbs(result: Evaluation) -> None:
    prior_headings = [f"{kind.title()} prior" for kind in PRIORS]
    header = ["Adverb", "Antonym", "Rows", "Accuracy", "95% interval", *prior_headings]
    has_precision = result.map_macro is not None
    if has_precision:
        header.append("AP")
    rows = []
    for metrics in result.by_adverb:
        interval = _span(metrics.interval) if metrics.antonym else None
        row = [metrics.adverb, metrics.antonym or _UNPAIRED, metrics.rows, metrics.antonym_accuracy, interval]
        row += metrics.prior_accuracy.values()
        if has_precision:
            row.append(metrics.average_precision)
        rows.append(row)
    table("Antonym accuracy by adverb", header, rows)


def _span(interval: tuple[float, float] | None) -> str:
    if interval is None:
        return _NO_FIGURE
    low, high = interval
    return f"{low:.3f} to {high:.3f}"


def _metric_cells(estimates: MetricEstimates, sign: str = "") -> list[str]:
    cells = []
    for metric in _headings(estimates):
        value = getattr(estimates, metric)
        interval = estimates.intervals[metric]
        if interval is None:
            cells.append(_NO_FIGURE if metric == PAIRED_ACCURACY else _UNPAIRED)
            continue
        low, high = interval
        half_width = max(value - low, high - value)
        cells.append(f"{value:{sign}.3f} ±{half_width:.3f}")
    return cells
