"""A split in memory, and the record that is stored of it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import pyarrow as pa
from pydantic import Field, field_validator

from adverb_mining.defaults import TASKS
from adverb_mining.provenance import StoredRecord
from adverb_mining.vocabulary.antonyms import only_paired

SEEN, UNSEEN_COMPOSITIONS, UNSEEN_DOMAINS, UPPER_BOUND, CONTRAST = TASKS
MIN_SURVIVAL = 0.85


class TooSmall(Exception):
    """The corpus cannot give this split. The message says why."""


class LeftOutAdverb(StoredRecord):
    """An adverb that the corpora have and that a split leaves out, with their rows of it and of its antonym."""

    rows: int
    antonym: str
    antonym_rows: int
    reason: str

    @classmethod
    def of(cls, adverb: str, counts: Counter[str], antonyms: Mapping[str, str], reason: str) -> Self:
        """Describe an `adverb` by the corpora's `counts` of rows and their `antonyms`, with the `reason` it is out."""
        antonym = only_paired(antonyms).get(adverb, "")
        return cls(rows=counts[adverb], antonym=antonym, antonym_rows=counts[antonym], reason=reason)


class SplitRecord(StoredRecord):
    """What split.json and the manifest say of a split. The fields are those of `Split`, and any may be missing."""

    task: str | None = None
    corpora: list[str] = Field(default_factory=list)
    rows: dict[str, int] = Field(default_factory=dict)
    """The number of rows in each part."""
    eligible: int | None = None
    dropped: dict[str, int] = Field(default_factory=dict)
    min_survival: float = MIN_SURVIVAL
    own_test: bool = False
    antonyms: dict[str, str] = Field(default_factory=dict)
    kinds: dict[str, str] = Field(default_factory=dict)
    unused: dict[str, int] = Field(default_factory=dict)
    adverbs_left_out: dict[str, LeftOutAdverb] = Field(default_factory=dict)
    notes: list[str] = Field(default_factory=list)
    not_promised: dict[str, str] = Field(default_factory=dict)

    @field_validator("task")
    @classmethod
    def _check_task(cls, task: str | None) -> str | None:
        if task is not None and task not in TASKS:
            raise ValueError(f"choose from {', '.join(TASKS)}")
        return task


@dataclass
class Split:
    """The train, validation, unlabelled and test rows of one task."""

    name: str
    task: str
    parts: dict[str, pa.Table]
    """All four parts, by name. The unlabelled part has the columns that its file has."""
    antonyms: dict[str, str]
    corpora: list[str] = field(default_factory=list)
    hidden: pa.Table | None = None
    """The unlabelled rows with their adverbs, where those are known."""
    eligible: int | None = None
    """The number of rows that the split was drawn from."""
    dropped: dict[str, int] = field(default_factory=dict)
    """The number of eligible rows that are in no part, for each reason."""
    min_survival: float = MIN_SURVIVAL
    """The share of the eligible rows that the split promises to keep."""
    own_test: bool = False
    """Whether the test part is the corpus's own test division."""
    kinds: dict[str, str] = field(default_factory=dict)
    """The kind of each adverb that has one."""
    unused: dict[str, int] = field(default_factory=dict)
    """The number of the corpora's rows that the task has no use for, for each reason. They are not eligible."""
    adverbs_left_out: dict[str, LeftOutAdverb] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """What a user has to know of it, such as that its test part is small."""
    not_promised: dict[str, str] = field(default_factory=dict)
    """The promises that a cleaned or verified split does not make, each with the way in which it does not hold."""
    was_searched: bool = False
    """Whether a search has found it, so that drawing again would gain little."""
    unread_files: list[str] = field(default_factory=list)
    """The tables of its folder that are no part."""

    def record(self) -> SplitRecord:
        """Return what is stored of the split beside its rows."""
        return SplitRecord(
            task=self.task,
            corpora=self.corpora,
            rows={part: rows.num_rows for part, rows in self.parts.items()},
            eligible=self.eligible,
            dropped=self.dropped,
            min_survival=self.min_survival,
            own_test=self.own_test,
            antonyms=self.antonyms,
            kinds=self.kinds,
            unused=self.unused,
            adverbs_left_out=self.adverbs_left_out,
            notes=self.notes,
            not_promised=self.not_promised,
        )
