"""Apply an audit to a dataset, and write the result as a dataset of its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from adverb_mining.audit.applying.audited_dataset import read_audited
from adverb_mining.audit.applying.edits import decide_edits
from adverb_mining.audit.applying.matching import Matched, match
from adverb_mining.audit.applying.verified_corpora import verify_corpus
from adverb_mining.audit.applying.verified_splits import verify_splits
from adverb_mining.audit.corrections import known_labels
from adverb_mining.audit.findings import Findings
from adverb_mining.audit.verdicts import UNANSWERED
from adverb_mining.corpora.clip_columns import NO_OPTIONS
from adverb_mining.dataset.cleaning.cleaned_folder import DROPPED_FILE, Cleaned
from adverb_mining.dataset.dataset_folder import CHANGES_FILE, KIND, publish_dataset, stage_corpus
from adverb_mining.dataset.manifest import AppliedAudit, DatasetManifest, SplitEntry
from adverb_mining.dataset.replacing import refuse_overlap, source_digest
from adverb_mining.dataset.splits.split_folder import write_split
from adverb_mining.errors import OutputError
from adverb_mining.io.output_folder import check_writable, read_manifest, updating
from adverb_mining.io.tables.inputs import Input
from adverb_mining.io.tables.memory import content_digest
from adverb_mining.io.tables.spreadsheet import write_csv
from adverb_mining.progress import Progress

_KEPT_FROM_SOURCE = ("published", "cleaned", "recipe", "parser", "seed")


@dataclass(frozen=True)
class Verified(Cleaned):
    """What `audit_apply` wrote. It has all that `Cleaned` has, with the rows that each split lost in `dropped`.

    Attributes:
        judged: The number of the dataset's rows that were judged right or wrong, by this audit or an earlier one.
        reviewers: The number of reviewers who judged them.
        summary: Those numbers in a sentence, as the card and the report page give them.
        changes: Each row that this audit corrected or removed, with its "verdict", "right_action" and "right_adverb",
            the reasons "removed_because" and "not_corrected_because", and its "row_id" and "new_row_id".
        notes: Sentences on the answers that could not be used.
    """

    judged: int
    reviewers: int
    summary: str
    changes: pa.Table
    notes: list[str]

    @property
    def changes_file(self) -> Path:
        """The path of the CSV file that lists the corrected and the removed rows."""
        return self.folder / CHANGES_FILE

    def _facts(self) -> dict[str, Any]:
        return super()._facts() | {"judged": self.judged, "changes": self.changes, "notes": self.notes}


def apply_audit(findings: Findings, source: Input, folder: Path, verified_test: bool, progress: Progress) -> Verified:
    """Write a dataset with the verdicts of an audit, in place of what that audit gave before.

    Args:
        findings: The audit's verdicts.
        source: The dataset's folder, or a table.
        folder: Where the verified dataset goes.
        verified_test: Whether test keeps only the rows that were judged right.
        progress: Is told of each split.
    """
    if isinstance(source, Path):
        digest = source_digest(source, folder)
    else:
        digest = content_digest(source.tables, NO_OPTIONS.annotation_columns(labelled=False))
    applied = AppliedAudit(audit=source_digest(findings.audit.folder, folder), source=digest)
    refuse_overlap(folder, source)
    check_writable(folder, KIND)
    _refuse_another_result(read_manifest(folder), folder, applied)

    dataset = read_audited(source, progress)
    labels = known_labels(dataset.corpora)
    antonyms = dataset.antonyms()
    matched = match(findings, dataset, labels)
    edits = decide_edits(matched, labels, antonyms)
    corpora = {corpus.corpus: verify_corpus(corpus, edits, matched, antonyms) for corpus in dataset.corpora}
    verified = verify_splits(dataset, edits, verified_test, progress)
    changes = edits.changes(pa.concat_tables(dataset.tables()))

    with updating(folder, KIND) as update:
        _refuse_another_result(update.earlier, folder, applied)  # another run may have finished in the meantime
        for corpus in corpora.values():
            stage_corpus(update, corpus)
        entries = {}
        for split in verified.splits:
            seed = dataset.manifest.splits[split.name].seed
            write_split(split, seed, update.stage)
            entries[split.name] = SplitEntry.of(split, verified.verdicts[split.name], seed)
        write_csv(changes, update.stage(CHANGES_FILE), for_excel=True)
        write_csv(verified.dropped, update.stage(DROPPED_FILE), for_excel=True)
        provenances = {name: corpus.provenance for name, corpus in corpora.items()}
        written = DatasetManifest(corpora=provenances, splits=entries, skipped_splits=verified.skipped)
        origin = {name: getattr(dataset.manifest, name) for name in _KEPT_FROM_SOURCE}
        skipped = dataset.manifest.skipped_splits | verified.skipped
        whole = written.updated(**origin, applied=applied, skipped_splits=skipped)
        result = publish_dataset(update, whole, written, corpora)
    verification = whole.verification()
    return Verified(
        **vars(result),
        dropped=verified.dropped,
        judged=verification.judged,
        reviewers=len(verification.reviewers),
        summary=whole.how_checked(),
        changes=changes,
        notes=_notes(findings, matched),
    )


def _refuse_another_result(stored: Mapping[str, Any] | None, folder: Path, applied: AppliedAudit) -> None:
    if not stored:
        return
    earlier = DatasetManifest.parse(stored, folder).applied
    if earlier is None or earlier.source != applied.source:
        raise OutputError(f"{folder}: holds another dataset, which would be lost. Give another `out`.")
    if earlier.audit != applied.audit:
        raise OutputError(
            f"{folder}: holds the verdicts of another audit, which would be lost. "
            "To have both, give this folder as the dataset, and another `out`."
        )


def _notes(findings: Findings, matched: Matched) -> list[str]:
    notes = findings.verdicts.notes + findings.notes
    unanswered = (findings.verdicts.of_rows == UNANSWERED).sum()
    if unanswered:
        notes.append(f"Unfinished: {unanswered:,} rows of the audit have no answer yet.")
    if matched.missing:
        notes.append(f"{matched.missing:,} answered rows of the audit are not in this dataset, and are passed over.")
    return notes
