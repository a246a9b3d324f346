"""Read and check the split definitions."""

import re
from dataclasses import dataclass, field, fields
from pathlib import Path

from adverb_mining import resources
from adverb_mining.dataset.splits.split import SEEN, UNSEEN_COMPOSITIONS, UNSEEN_DOMAINS
from adverb_mining.errors import InputError
from adverb_mining.resources import Source

WITH_LABELLED, ALONE = "with-labelled", "alone"
_TASKS = (SEEN, UNSEEN_COMPOSITIONS, UNSEEN_DOMAINS)


@dataclass(frozen=True)
class Definition:
    task: str = ""
    name: str = ""
    source: str = ""
    test_share: float = 0.2
    validation_share: float = 0.1
    min_survival: float = 0.85
    labelled_percent: list[float] = field(default_factory=list)
    upper_bounds: dict[str, str] = field(default_factory=dict)

    def name_for(self, corpus: str) -> str:
        return self.name.replace("{source}", self.source).replace("{corpus}", corpus)


def load_definitions(folder: Source | None = None) -> list[Definition]:
    paths = sorted(Path(folder or resources.SPLITS).expanduser().glob("*.toml"))
    if not paths:
        raise InputError(f"{folder}: no split definitions here. Copy the files of {resources.SPLITS} and edit them.")
    return [_read(path) for path in paths]


def _read(path: Path) -> Definition:
    settings = resources.read_toml(path)
    known = [setting.name for setting in fields(Definition)]
    if unknown := sorted(settings.keys() - {*known}):
        raise InputError(f"{path}: {unknown[0]} is not a setting. Choose from {', '.join(known)}.")
    one = Definition(**settings)
    demands = {
        f"task to one of {', '.join(_TASKS)}": one.task in _TASKS,
        "name to letters, digits and hyphens around {corpus}": (
            isinstance(one.name, str)
            and "{corpus}" in one.name
            and _is_name(re.sub("{corpus}|{source}", "x", one.name))
        ),
        "source to a corpus, for unseen domains only": _is_name(one.source) == (one.task == UNSEEN_DOMAINS),
        "test_share, validation_share and min_survival to numbers between 0 and 1": (
            _all_between([one.test_share, one.validation_share, one.min_survival], 0, 1)
        ),
        "labelled_percent to a list of numbers between 0 and 100, for seen compositions only": (
            _all_between(one.labelled_percent, 0, 100) and (one.task == SEEN or not one.labelled_percent)
        ),
        f'each of upper_bounds to "{WITH_LABELLED}" or "{ALONE}", for the unseen tasks only': (
            isinstance(one.upper_bounds, dict)
            and all(_is_name(key) and how in (WITH_LABELLED, ALONE) for key, how in one.upper_bounds.items())
            and (one.task != SEEN or not one.upper_bounds)
        ),
    }
    if unmet := [demand for demand, met in demands.items() if not met]:
        raise InputError(f"{path}: set {unmet[0]}.")
    return one


def _is_name(text: object) -> bool:
    return isinstance(text, str) and bool(re.fullmatch(r"\w[\w-]*", text))


def _all_between(values: object, low: float, high: float) -> bool:
    return isinstance(values, list) and all(type(value) in (int, float) and low < value < high for value in values)
