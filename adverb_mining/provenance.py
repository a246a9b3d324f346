"""How a corpus's rows were made: the record that a manifest keeps of it."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class StoredRecord(BaseModel):
    """A record of a stored JSON file. Keys that this release does not know are kept."""

    model_config = ConfigDict(extra="allow", frozen=True, defer_build=True)

    def updated(self, **changes: Any) -> Self:
        """A copy with these fields changed."""
        return self.model_copy(update=changes)

    def as_dict(self) -> dict[str, Any]:
        """The record as JSON holds it, without the fields that were never given."""
        return self.model_dump(mode="json", exclude_unset=True)


class Fingerprint(StoredRecord):
    """A recipe, a parser or a judge, by its name and the hash of its content."""

    name: str
    sha256: str | None = None


class InputFile(StoredRecord):
    """A file that captions were read from, or a table in memory."""

    file: str
    sha256: str


class UnusableRecord(StoredRecord):
    """A record of an input file that was left out."""

    file: str
    record: str
    reason: str


class Stage(StoredRecord):
    """What one stage of a build kept, and what it dropped for each reason."""

    stage: str
    unit: str
    kept: int
    dropped: dict[str, int]

    @classmethod
    def of(cls, name: str, unit: str, kept: int, dropped: Mapping[str, int]) -> Self:
        """The record of a stage, without the reasons that dropped nothing."""
        counts = {reason: count for reason, count in dropped.items() if count}
        return cls(stage=name, unit=unit, kept=kept, dropped=counts)


class Origin(StoredRecord):
    """The release that published annotations come from."""

    repository: str
    commit: str
    citation: str


class Cleaning(StoredRecord):
    """The splits that `clean` read, and the recipe that judged their rows."""

    folder: str
    """The name of their folder."""
    source: str
    """The hash of its path from the cleaned folder."""
    rows_sha256: str
    """The hash of the rows that were read."""
    recipe: str


class Verification(StoredRecord):
    """How many of a corpus's rows reviewers have judged, over all the audits that were applied to it."""

    judged: int
    """The sum of the next four."""
    right: int
    corrected: int
    disputed: int
    removed: int
    reviewers: list[str]
    """A hash of each one's name, so that a reviewer of two audits counts once and an export names no one."""


class Summary(StoredRecord):
    """A corpus's line of the paper's Table 1."""

    rows: int
    clips: int
    adverbs: int
    actions: int
    pairs: int


class Provenance(StoredRecord):
    """How one corpus's rows were made. Of a table that a user brings, little of this is known."""

    sample: bool = False
    """Whether the captions are the bundled, model-written ones."""
    published: Origin | None = None
    cleaned: Cleaning | None = None
    verified: Verification | None = None
    recipe: Fingerprint | None = None
    parser: Fingerprint | None = None
    speech_judge: Fingerprint | None = None
    """For narration, the weights that judged its pairs."""
    inputs: list[InputFile] = []
    source: str | None = None
    """For a user's own corpus, the hash of its path from the dataset's folder, or of its cells if it was in memory."""
    columns: dict[str, str] = {}
    """For a user's tables, where each field was taken from."""
    unusable_records: list[UnusableRecord] = []
    skipped_files: list[str] = []
    resumed_captions: int = 0
    """How many captions an earlier run had already parsed."""
    stages: list[Stage] = []
    only_clips: str | None = None
    """The hash of the list of clips that the rows were restricted to."""
    missing_clips: int | None = None
    """How many annotated clips were not in that list."""
    stages_before_splitting: list[Stage] = []
    """Stages that the splits went through, but not the stored annotations."""
    adverbs_left_out: dict[str, int] = {}
    """The rows of each adverb that was dropped, as it or its antonym has under `min_rows`."""
    antonyms_left_out: dict[str, str] = {}
    """The antonym of each of those."""
    min_rows: int | None = None
    summary: Summary | None = None

    def of_stored_rows(self) -> Self:
        """A copy without a restriction that only the splits went through."""
        if not self.stages_before_splitting:
            return self
        return self.updated(only_clips=None, missing_clips=None, stages_before_splitting=[])

    def with_stage(self, stage: Stage) -> Self:
        """A copy with one more stage at the end."""
        return self.updated(stages=[*self.stages, stage])
