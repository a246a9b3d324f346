"""The manifest of an audit: what its sample was drawn from, and how."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from adverb_mining import defaults
from adverb_mining.errors import InputError
from adverb_mining.io.output_folder import MANIFEST


@dataclass(frozen=True)
class Design:
    """How a sample is drawn. The fields are the options of `audit_sample`, and the manifest records them."""

    count: int | None = None
    margin: float | None = None
    expected_precision: float = defaults.EXPECTED_PRECISION
    stratify: bool = False
    allocation: str | None = None
    seed: int = defaults.SEED

    def __post_init__(self) -> None:
        if self.count is not None and self.margin is not None:
            raise InputError("Both `count` and `margin` set the size of the sample. Give one.")
        if self.count is not None and self.count < 1:
            raise InputError(f"`count` is {self.count}. Give 1 or more.")
        if self.margin is not None and not 0 < self.margin < 0.5:
            raise InputError(f"`margin` is {self.margin:g}. Give a fraction under 0.5, such as 0.05 for five points.")
        if not 0 < self.expected_precision < 1:
            raise InputError(f"`expected_precision` is {self.expected_precision:g}. Give a fraction, such as 0.9.")
        if self.allocation is None:
            return
        if self.allocation not in defaults.ALLOCATIONS:
            choices = ", ".join(defaults.ALLOCATIONS)
            raise InputError(f"No allocation is named {self.allocation!r}. Choose from {choices}.")
        if not self.stratify:
            raise InputError("`allocation` shares out a stratified sample. Add `stratify=True`.")


@dataclass(frozen=True)
class SampledPart:
    """The part of a split that a sample was drawn from."""

    split: str
    part: str

    def __str__(self) -> str:
        return f"the {self.part} part of {self.split}"


@dataclass(frozen=True)
class KnownLabels:
    """The actions and adverbs that a row of a dataset may be corrected to, in alphabetical order."""

    actions: list[str]
    adverbs: list[str]


# These are not pydantic's records, since importing it would slow every command of an audit.
@dataclass(frozen=True)
class AuditManifest:
    """What an audit's folder records beside its sample.

    Attributes:
        design: How the sample was drawn.
        rows: Its number of rows.
        population: For each corpus that was sampled, the number of its rows of each adverb.
        part: The part that those rows are of, or None for all the annotations.
        labels: The dataset's labels. The first release stored none.
    """

    design: Design
    rows: int
    population: dict[str, dict[str, int]]
    part: SampledPart | None
    labels: KnownLabels | None

    @classmethod
    def parse(cls, stored: Mapping[str, Any], folder: Path) -> Self:
        """Return the manifest that is `stored` in a `folder`, or raise an error if it is damaged."""
        try:
            return cls(
                design=Design(**stored["design"]),
                rows=stored["rows"],
                population={corpus: dict(sizes) for corpus, sizes in stored["population"].items()},
                part=SampledPart(**stored["part"]) if stored.get("part") else None,
                labels=KnownLabels(**stored["labels"]) if stored.get("labels") else None,
            )
        except (AttributeError, KeyError, TypeError, ValueError):
            raise InputError(
                f"{folder / MANIFEST}: is not as adverb-mining wrote it. "
                "Restore it, or run the same 'adverb-mining audit sample' again."
            ) from None
