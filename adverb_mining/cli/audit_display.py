"""Print an audit's report, and what applying it has done."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import TYPE_CHECKING, Any

from adverb_mining.cli.clean import show_promises
from adverb_mining.cli.display import say, say_note, table

if TYPE_CHECKING:
    from adverb_mining.audit.agreement import ReviewerAgreement
    from adverb_mining.audit.applying.verified_folder import Verified
    from adverb_mining.audit.precision import Precision
    from adverb_mining.audit.report import AuditReport, Remark

_SHOWN_REMARKS = 20
_SHOWN_CORRECTIONS = 5


def show_report(report: AuditReport) -> None:
    """Print a report's tables, and then its overall precision and its notes."""
    _show_adverbs(report.adverbs)
    if len(report.corpora) > 1:
        _show_groups("By corpus", "Corpus", report.corpora)
    if len(report.reviewers) > 1:
        _show_reviewers(report)
        _show_agreement(report.agreement)
    _show_remarks(report.remarks)
    _show_overall(report)
    for note in report.notes:
        say_note(note)


def show_verified(verified: Verified) -> None:
    """Print the splits of a `verified` dataset, and then what the audit has changed and what it could not."""
    _show_verified_splits(verified)
    show_promises(verified)
    say()
    for name, reason in verified.skipped_splits.items():
        say(f"Skipped {name}: {reason}")
    _show_changes(verified.changes.to_pylist())
    for note in verified.notes:
        say_note(note)
    say(verified.summary)
    say(f"Each corrected or removed row: {verified.changes_file}")
    if len(verified.dropped):
        say(f"Each row that a split lost, with its reason: {verified.dropped_file}")
        say("Where test has changed, scores do not compare with those on the original split.")
    say(f"Report: {verified.report}")


def _show_verified_splits(verified: Verified) -> None:
    lost = Counter(verified.dropped["split"].to_pylist())
    rows = []
    for name, split in verified.splits.items():
        rows.append([name, *split["rows"].values(), split["test_rows_judged_right"], lost[name]])
    if rows:
        header = ["Split", "Train", "Validation", "Unlabelled", "Test", "Right in test", "Lost"]
        table(f"Splits in {verified.folder / 'splits'}", header, rows)


def _show_changes(changes: list[dict[str, Any]]) -> None:
    """Say why rows were removed, and name the corrections that were not made."""
    reasons = Counter(change["removed_because"] for change in changes if change["removed_because"])
    for reason, count in reasons.most_common():
        say(f"Rows removed: {count:,}, each because {reason}")
    refused = defaultdict(list)
    for change in changes:
        if change["not_corrected_because"]:
            correction = f" to {change['right_action']} {change['right_adverb']}" if change["right_action"] else ""
            refused[change["not_corrected_because"]].append(change["clip_id"] + correction)
    for reason, corrections in refused.items():
        more = ", ..." if len(corrections) > _SHOWN_CORRECTIONS else ""
        examples = ", ".join(corrections[:_SHOWN_CORRECTIONS])
        say(f"Corrections not made because {reason}: {len(corrections):,} ({examples}{more})")


def _show_adverbs(adverbs: dict[str, Precision]) -> None:
    sampled = {adverb: figures for adverb, figures in adverbs.items() if figures.sampled}
    _show_groups("By adverb", "Adverb", sampled)
    unsampled = [adverb for adverb in adverbs if adverb not in sampled]
    if unsampled:
        say(f"Not in the sample: {', '.join(unsampled)}. A sample drawn with --stratify has every adverb.")


def _show_groups(title: str, heading: str, groups: dict[str, Precision]) -> None:
    rows = []
    for name, figures in groups.items():
        unjudged = [figures.counts["unsure"], figures.counts["unavailable"]]
        rows.append([name, figures.population, figures.judged, *unjudged, *_precision_cells(figures)])
    table(title, [heading, "Rows", "Judged", "Unsure", "Unavailable", "Precision", "95% interval"], rows)


def _show_reviewers(report: AuditReport) -> None:
    header = ["Reviewer", "Judged", "Precision", "95% interval"]
    if report.reliability:
        header.append("Reliability")
    rows = []
    for name, figures in report.reviewers.items():
        row: list[Any] = [name, figures.judged, *_precision_cells(figures)]
        if report.reliability:
            row.append(report.reliability.get(name))
        rows.append(row)
    table("By reviewer", header, rows)


def _show_agreement(agreement: ReviewerAgreement | None) -> None:
    if agreement is None or not agreement.rows:
        say("Agreement: unknown, as no row was judged by two reviewers.")
        return
    rows = []
    for pair in agreement.pairs:
        rows.append([" and ".join(pair.reviewers), pair.rows, f"{pair.observed:.1%}", pair.kappa])
    if rows:
        table("Agreement on right or wrong", ["Reviewers", "Rows", "Same", "Cohen's kappa"], rows)
    alpha = _alpha_text(agreement.alpha)
    with_fault = _alpha_text(agreement.alpha_with_fault)
    say(f"Krippendorff's alpha over {agreement.rows:,} rows: {alpha}, and {with_fault} with the kind of fault")


def _show_remarks(remarks: list[Remark]) -> None:
    rows = []
    for remark in remarks[:_SHOWN_REMARKS]:
        answer = remark.answer
        correction = " ".join(filter(None, [answer.action, answer.adverb]))
        rows.append([remark.clip_id, remark.pair, remark.reviewer, answer.choice, correction, answer.note])
    if rows:
        table("Corrections and notes", ["Clip", "Pair", "Reviewer", "Answer", "Correction", "Note"], rows)
    if len(remarks) > len(rows):
        say(f"And {len(remarks) - len(rows):,} more. --out and --json give them all.")


def _show_overall(report: AuditReport) -> None:
    overall = report.overall
    say()
    if overall.precision is None:
        say("Precision: unknown, as no row was judged right or wrong.")
    else:
        weighting = ", weighted by adverb" if report.stratified else ""
        of_part = f" of {report.part}" if report.part else ""
        say(f"Precision{of_part}: {overall.precision:.1%} (95% interval {_interval_text(overall)}){weighting}")
    method = f", by {report.method}" if len(report.reviewers) > 1 else ""
    tally = ", ".join(f"{count:,} {verdict}" for verdict, count in overall.counts.items() if count)
    say(f"{overall.sampled:,} of {overall.population:,} rows{method}: {tally}")


def _precision_cells(figures: Precision) -> list[str]:
    if figures.precision is None:
        return ["", ""]
    return [f"{figures.precision:6.1%}", _interval_text(figures)]


def _interval_text(figures: Precision) -> str:
    return f"{figures.low:.1%} to {figures.high:.1%}"


def _alpha_text(alpha: float | None) -> str:
    return "undefined (all alike)" if alpha is None else f"{alpha:.3f}"
