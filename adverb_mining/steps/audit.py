"""Audit annotations: draw a sample, review it in a browser or a spreadsheet, report, and apply the verdicts.

Each function imports what only it needs, so that none waits for another's libraries.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from adverb_mining import defaults
from adverb_mining.audit.answer_log import read_answers
from adverb_mining.audit.audit_folder import KIND, read_audit
from adverb_mining.audit.audit_manifest import Design
from adverb_mining.io.output_folder import check_writable
from adverb_mining.io.path_arguments import checks_paths
from adverb_mining.io.tables.inputs import as_input, as_inputs
from adverb_mining.io.tables.opening import open_table
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source, TableSource

if TYPE_CHECKING:
    from adverb_mining.audit.applying.verified_folder import Verified
    from adverb_mining.audit.new_audit import Sampled
    from adverb_mining.audit.report import AuditReport
    from adverb_mining.audit.server import Review
    from adverb_mining.audit.sheet import Imported, Sheet


@checks_paths
def audit_sample(
    annotations: TableSource,
    out: Source,
    *,
    count: int | None = None,
    margin: float | None = None,
    expected_precision: float = defaults.EXPECTED_PRECISION,
    stratify: bool = False,
    allocation: str | None = None,
    corpus: str | None = None,
    split: str | None = None,
    part: str | None = None,
    seed: int = defaults.SEED,
) -> Sampled:
    """Draw a sample of annotations to audit.

    Drawing more rows into the same folder, with the same design and seed, keeps its answers.

    Args:
        annotations: A folder that `build` wrote, a folder of the published release, or tables on disk or in memory.
        out: The folder for the sample, and later for the answers.
        count: The number of rows to draw. If neither this nor `margin` is given, it is 200, or all of a part.
        margin: Draw the fewest rows whose 95% interval would have this half-width, such as 0.05.
        expected_precision: The precision that the margin assumes. 0.5 is the worst case.
        stratify: Draw from each adverb separately, so that rare ones are seen.
        allocation: With `stratify`, how an adverb's share follows its size: "equal" (the default), "square-root" or
            "proportional".
        corpus: Draw from this corpus only.
        split: Draw from one part of the split of this name, in place of all the annotations.
        part: That part: "test" (the default), "train", "validation" or "unlabelled".
        seed: Decides the draw, and the order of review.

    Returns:
        The size of the sample, and the margin to expect.

    Raises:
        OutputError: The new sample would drop a row that has been answered.
    """
    from adverb_mining.audit.new_audit import draw_audit, read_frame

    design = Design(count, margin, expected_precision, stratify, allocation, seed)
    folder = Path(out).expanduser()
    check_writable(folder, KIND)
    return draw_audit(read_frame(as_inputs(annotations, "annotations"), split, part, corpus), design, folder)


@checks_paths
def audit_review(
    audit: Source,
    *,
    reviewer: str | None = None,
    clips: Source | None = None,
    port: int = defaults.PORT,
    show_captions: bool = False,
) -> Review:
    """Start the review page in the background, on the loopback address.

    Args:
        audit: The folder that `audit_sample` wrote.
        reviewer: Whose answers these are. Without it, the page asks for a name.
        clips: A folder of video files. Videos that it lacks play from YouTube.
        port: The port to listen on, or 0 for a free one that is the same each time.
        show_captions: Show each row's caption without being asked. It may sway the reviewer.

    Returns:
        The running page, to use in a `with` block or to close.

    Raises:
        InputError: The port is busy, or the reviewer's file of answers is damaged.
    """
    from adverb_mining.audit.review import ReviewBackend
    from adverb_mining.audit.server import start_review

    clips_folder = Path(clips).expanduser() if clips else None
    backend = ReviewBackend(read_audit(audit), clips_folder, show_captions)
    return start_review(backend, reviewer, port)


@checks_paths
def audit_export(audit: Source, out: Source, *, reviewer: str | None = None, show_captions: bool = False) -> Sheet:
    """Write the sample as a CSV with columns for the answer, the right words and a note, to fill in with a spreadsheet.

    Args:
        audit: The folder that `audit_sample` wrote.
        out: The CSV file to write.
        reviewer: Fill in what this reviewer has answered so far. Without it, those columns are empty.
        show_captions: Add each row's caption, which may sway the reviewer.

    Returns:
        The sheet's path and its number of rows.

    Raises:
        OutputError: `out` is some other file, or a sheet whose answers would be lost.
    """
    from adverb_mining.audit.sheet import export_sheet

    sample = read_audit(audit)
    answers = {} if reviewer is None else read_answers(sample.folder, reviewer)
    return export_sheet(sample, answers, out, show_captions)


@checks_paths
def audit_import(
    audit: Source, sheet: TableSource, *, reviewer: str, replace: bool = False, encoding: str = defaults.ENCODING
) -> Imported:
    """Record the answers of a filled-in sheet. An empty cell changes nothing.

    Args:
        audit: The folder that `audit_sample` wrote.
        sheet: A table with the columns item and answer, on disk or in memory, such as the one from `audit_export`.
        reviewer: Whose answers these are.
        replace: Let the sheet change this reviewer's earlier answers.
        encoding: The encoding of a sheet that is saved as text.

    Returns:
        How many answers were added, changed and already there.

    Raises:
        InputError: A row is faulty, or would change an answer without `replace`. Nothing is recorded then.
    """
    from adverb_mining.audit.sheet import import_sheet

    return import_sheet(read_audit(audit), open_table(sheet, "sheet", encoding), reviewer, replace)


@checks_paths
def audit_report(audit: Source, *, out: Source | None = None) -> AuditReport:
    """Estimate precision with 95% intervals, and measure the reviewers' agreement.

    Args:
        audit: The folder that `audit_sample` wrote.
        out: A CSV file for each row's verdict, weight, answers, corrections and notes.

    Returns:
        The precision overall and by adverb, corpus and reviewer, with each row's verdict.

    Raises:
        InputError: No row of the sample has an answer.
    """
    from adverb_mining.audit.report import make_report, write_verdicts

    report = make_report(read_audit(audit))
    if out is not None:
        write_verdicts(report, out)
    return report


@checks_paths
def audit_apply(
    audit: Source, dataset: TableSource, out: Source, *, verified_test: bool = False, progress: Progress = silent
) -> Verified:
    """Write a dataset without the rows that were judged wrong, with the corrections made and each row's verdict.

    No row changes its part. Every promise is checked again, and a contrast test is balanced again.

    Args:
        audit: The folder that `audit_sample` wrote, with its answers.
        dataset: The folder or the table that the sample was drawn from, or a later build that has the same rows.
        out: The folder for the verified dataset.
        verified_test: Keep in each test part only the rows that were judged right.
        progress: Called with a task's name, the amount done and the total.

    Returns:
        The verified dataset, with each row that was corrected or removed.

    Raises:
        InputError: The dataset has none of the answered rows, or `verified_test` leaves no split.
        OutputError: `out` overlaps the dataset, or holds anything but an earlier result of this audit and dataset.
    """
    from adverb_mining.audit.applying.verified_folder import apply_audit
    from adverb_mining.audit.findings import read_findings

    findings = read_findings(read_audit(audit))
    return apply_audit(findings, as_input(dataset, "annotations"), Path(out).expanduser(), verified_test, progress)
