"""The manifest of a dataset folder: how each corpus was made, and which splits were drawn from them."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError

from adverb_mining.dataset.scoring.blind import BlindScores, blind_scores
from adverb_mining.dataset.scoring.labels import rows_by_kind
from adverb_mining.dataset.splits.split import Split, SplitRecord
from adverb_mining.dataset.splits.verdict import Verdict
from adverb_mining.dataset.verdict_column import is_right
from adverb_mining.errors import InputError, OutputError
from adverb_mining.io.output_folder import MANIFEST
from adverb_mining.provenance import Cleaning, Fingerprint, Origin, Provenance, StoredRecord, Verification
from adverb_mining.schema import TEST

BUILT = "a dataset of your own"
PUBLISHED = "the published release"
CLEANED = "cleaned splits"
VERIFIED = "the verdicts of an audit"


class BrokenPromise(StoredRecord):
    """The stored verdict on a promise that a published split breaks."""

    promise: str
    kept: bool
    rows: int
    part: str
    detail: str
    examples: list[str]


class SplitEntry(SplitRecord):
    """A split's record, with the seed that drew it, the result of its checks, and what is known of its test part."""

    seed: int | None = None
    promises_kept: list[str] = Field(default_factory=list)
    promises_broken: list[BrokenPromise] = Field(default_factory=list)
    video_blind: BlindScores | None = None
    test_rows_by_kind: dict[str, int] = Field(default_factory=dict)
    """The first release stored neither of these two."""
    test_rows_judged_right: int | None = None
    """Only a split of a verified dataset has this."""

    @classmethod
    def of(cls, split: Split, verdicts: list[Verdict], seed: int | None) -> Self:
        """Return the entry of a `split` that got these `verdicts`. A published split has no `seed`."""
        kept = [verdict.promise for verdict in verdicts if verdict.kept]
        broken = [BrokenPromise(**asdict(verdict)) for verdict in verdicts if not verdict.kept]
        entry = cls(
            **dict(split.record()),
            seed=seed,
            promises_kept=kept,
            video_blind=blind_scores(split),
            test_rows_by_kind=rows_by_kind(split.parts[TEST], split.kinds),
        )
        test = split.parts[TEST]
        if test["verdict"].null_count < len(test):
            entry = entry.updated(test_rows_judged_right=len(test.filter(is_right(test))))
        if broken:
            return entry.updated(promises_broken=broken)
        return entry


class SkippedSplit(StoredRecord):
    """A split that could not be made, and why."""

    corpora: list[str]
    reason: str


class AppliedAudit(StoredRecord):
    """The audit and the dataset that a verified dataset was made of, each as the hash of its path from there."""

    audit: str
    source: str


class DatasetManifest(StoredRecord):
    """What a dataset folder holds."""

    published: Origin | None = None
    """Only the folder of the authors' release has this."""
    cleaned: Cleaning | None = None
    """Only a folder that `clean` wrote has this."""
    applied: AppliedAudit | None = None
    """Only a folder that `audit apply` wrote has this. It keeps the two above from its source."""
    recipe: Fingerprint | None = None
    parser: Fingerprint | None = None
    seed: int | None = None
    """The recipe, the parser and the seed are those of the last run."""
    corpora: dict[str, Provenance] = Field(default_factory=dict)
    splits: dict[str, SplitEntry] = Field(default_factory=dict)
    skipped_splits: dict[str, SkippedSplit] = Field(default_factory=dict)
    files: dict[str, str] = Field(default_factory=dict)
    """The SHA-256 of each file that we wrote. The folder fills it in when it is published."""

    @classmethod
    def parse(cls, stored: Mapping[str, Any], folder: Path) -> Self:
        """Return the manifest that is `stored` in a `folder`, or raise an error that names the damaged key."""
        try:
            return cls.model_validate(stored)
        except ValidationError as error:
            key = ".".join(map(str, error.errors()[0]["loc"]))
            raise InputError(
                f"{folder / MANIFEST}: {key} is not as adverb-mining wrote it. Restore it, or build elsewhere."
            ) from None

    @property
    def is_verified(self) -> bool:
        """Whether an audit was applied to any corpus."""
        return any(corpus.verified for corpus in self.corpora.values())

    def verification(self) -> Verification:
        """Return how many rows of all corpora together were judged, and by whom."""
        records = [corpus.verified for corpus in self.corpora.values() if corpus.verified]
        return Verification(
            judged=sum(record.judged for record in records),
            right=sum(record.right for record in records),
            corrected=sum(record.corrected for record in records),
            disputed=sum(record.disputed for record in records),
            removed=sum(record.removed for record in records),
            reviewers=sorted(set().union(*(record.reviewers for record in records))),
        )

    def how_checked(self) -> str:
        """Say whether the rows were checked against the video, for the card and the report."""
        if not self.is_verified:
            return "The rows follow what captions say, and have not been checked against the video."
        total = self.verification()
        rows = "1 row was" if total.judged == 1 else f"{total.judged:,} rows were"
        reviewers = "1 reviewer" if len(total.reviewers) == 1 else f"{len(total.reviewers):,} reviewers"
        return (
            f"{rows} judged by {reviewers}: {total.right:,} right, {total.corrected:,} corrected, "
            f"{total.disputed:,} disputed and {total.removed:,} removed as wrong. "
            "Any other row follows what its caption says."
        )


def refuse_other_contents(
    stored: Mapping[str, Any] | None, folder: Path, contents: str, keeps_rows: bool = False
) -> DatasetManifest:
    """Return the manifest of a folder that is about to be written, and refuse one that holds other contents.

    Args:
        stored: What the folder's manifest holds, if it has one.
        folder: The folder.
        contents: What will be written: BUILT, PUBLISHED or CLEANED. Their splits have the same names, so one would
            pass for another.
        keeps_rows: Whether its annotations stay as they are, and are only split again.
    """
    earlier = DatasetManifest.parse(stored or {}, folder)
    held = BUILT
    if earlier.published:
        held = PUBLISHED
    if earlier.cleaned:
        held = CLEANED
    is_cleaned_since = earlier.cleaned and not earlier.applied
    if earlier.is_verified and not keeps_rows and not is_cleaned_since:
        held = VERIFIED
    if stored and held != contents:
        raise OutputError(f"{folder}: holds {held}, which would be lost. Give another `out`.")
    return earlier
