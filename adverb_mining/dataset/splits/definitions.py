"""Read and check the split definitions: the TOML files that say which splits to make."""

import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from adverb_mining import resources
from adverb_mining.dataset.splits.split import CONTRAST, MIN_SURVIVAL, SEEN, UNSEEN_COMPOSITIONS, UNSEEN_DOMAINS
from adverb_mining.errors import InputError
from adverb_mining.resources import Source

WITH_LABELLED = "with-labelled"
ALONE = "alone"
_BASE_TASKS = (SEEN, UNSEEN_COMPOSITIONS, UNSEEN_DOMAINS, CONTRAST)
_NAME = re.compile(r"\w[\w-]*")

Share = Annotated[float, Field(gt=0, lt=1, description="a number between 0 and 1")]
Percent = Annotated[float, Field(gt=0, lt=100)]


class Definition(BaseModel):
    """The settings of one file, which define a base split for each corpus, with its fractions and upper bounds.

    Each description ends the message "set NAME to ...".
    """

    model_config = ConfigDict(frozen=True, defer_build=True)

    task: str = Field(description=f"one of {', '.join(_BASE_TASKS)}")
    name: str = Field(description="letters, digits and hyphens around {corpus}")
    source: str = Field(default="", description="a corpus, for unseen domains only")
    pooled: bool = Field(default=False, description="true or false, and not for unseen domains")
    test_share: Share = 0.2
    validation_share: Share = 0.1
    min_survival: Share = MIN_SURVIVAL
    labelled_percent: list[Percent] = Field(
        default=[], description="a list of numbers between 0 and 100, for seen compositions only"
    )
    upper_bounds: dict[str, str] = Field(
        default={}, description=f'a table of names, each "{WITH_LABELLED}" or "{ALONE}", for the unseen tasks only'
    )

    def name_for(self, corpus: str) -> str:
        """Return the name of the base split for this `corpus`."""
        return self.name.replace("{source}", self.source).replace("{corpus}", corpus)

    @field_validator("task")
    @classmethod
    def _check_task(cls, task: str) -> str:
        if task not in _BASE_TASKS:
            raise ValueError("not a task")
        return task

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        example = name.replace("{corpus}", "corpus").replace("{source}", "source")
        if "{corpus}" not in name or not _NAME.fullmatch(example):
            raise ValueError("not a name for each corpus's folder")
        return name

    @field_validator("upper_bounds")
    @classmethod
    def _check_upper_bounds(cls, upper_bounds: dict[str, str]) -> dict[str, str]:
        for suffix, training in upper_bounds.items():
            if not _NAME.fullmatch(suffix) or training not in (WITH_LABELLED, ALONE):
                raise ValueError("not an upper bound")
        return upper_bounds

    @model_validator(mode="after")
    def _check_settings_suit_task(self) -> Self:
        has_source = _NAME.fullmatch(self.source) is not None
        if has_source != (self.task == UNSEEN_DOMAINS):
            raise _unsuitable("source")
        if self.labelled_percent and self.task != SEEN:
            raise _unsuitable("labelled_percent")
        if self.upper_bounds and self.task in (SEEN, CONTRAST):
            raise _unsuitable("upper_bounds")
        if self.pooled and self.task == UNSEEN_DOMAINS:
            raise _unsuitable("pooled")
        return self


def _unsuitable(setting: str) -> ValueError:
    return ValueError(f"set {setting} to {Definition.model_fields[setting].description}")


def load_definitions(folder: Source | None = None) -> list[Definition]:
    """Read the definitions in a `folder`, or the bundled ones, in the order of their files' names."""
    paths = sorted(Path(folder or resources.SPLITS).expanduser().glob("*.toml"))
    if not paths:
        raise InputError(f"{folder}: no split definitions here. Copy the files of {resources.SPLITS} and edit them.")
    return [resources.read_settings(path, Definition) for path in paths]
