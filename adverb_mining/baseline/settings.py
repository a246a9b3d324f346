"""The settings of a training run, each defined once with its range and its meaning. Each model has its defaults.

The command's options are made from these fields, so this module imports nothing heavy.
"""

import inspect
import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from adverb_mining import defaults
from adverb_mining.baseline.models import DEFAULT_METHOD, METHODS
from adverb_mining.defaults import METRICS, PAIRED_ACCURACY
from adverb_mining.errors import InputError

VALIDATION_METRICS = (PAIRED_ACCURACY, *METRICS)
LAST = "last"
"""The choice of `select` that keeps the last epoch."""
_OF_EVERY_METHOD = ("method", "seed", "window")
Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class SettingSpec:
    """What one setting means, and the values that it can take."""

    name: str
    kind: type
    default: Any
    meaning: str
    derived: str = ""
    """For a default of None, the words for the value that takes its place."""
    choices: tuple[str, ...] = ()
    low: float = 0
    high: float = math.inf

    def check(self, value: Any) -> None:
        """Raise an error unless the setting can take this value."""
        if value is None and self.default is None:
            return
        if self.choices:
            if value not in self.choices:
                raise InputError(f"`{self.name}` cannot be {value!r}. Choose from {', '.join(self.choices)}.")
            return
        has_right_type = isinstance(value, int) or (self.kind is float and isinstance(value, float))
        if has_right_type and math.isfinite(value) and self.low <= value <= self.high:
            return
        number = "a whole number" if self.kind is int else "a number"
        span = f"at least {self.low}" if self.high == math.inf else f"from {self.low} to {self.high}"
        raise InputError(f"`{self.name}` cannot be {value!r}. Give {number}, {span}.")

    def parameter(self) -> inspect.Parameter:
        """Return the setting as a keyword of a function's signature."""
        annotation = self.kind | None if self.default is None else self.kind
        return inspect.Parameter(self.name, inspect.Parameter.KEYWORD_ONLY, default=self.default, annotation=annotation)

    def documentation(self) -> str:
        """Return the setting as a line of a docstring."""
        line = f"{self.name}: {self.meaning}"
        if self.choices:
            line += f" One of {', '.join(self.choices)}."
        return f"{line} Default: {self.derived or self.default}."


def _setting(meaning: str, *, default: Any = None, **details: Any) -> Any:
    if default is None:
        details.setdefault("derived", "the method's")
    return field(default=default, metadata={"meaning": meaning, **details})


@dataclass(frozen=True)
class Settings:
    """The settings of a training run. `help(adverb_mining.train)` lists them.

    A setting is None until the method's model fills in its default, and stays so if the method does not take it.
    """

    method: str = _setting(
        "The training method. Give several to compare them.", choices=METHODS, derived=DEFAULT_METHOD
    )
    seed: int = _setting("Decides every random choice.", default=defaults.SEED, high=2**32 - 1)
    epochs: int = _setting("Passes over the labelled rows.", low=1)
    batch_size: int = _setting("Labelled rows in each step.", low=1)
    learning_rate: float = _setting("Adam's learning rate.")
    rate_cut: float = _setting("Multiplies the rate once the adverbs start.")
    weight_decay: float = _setting("Adam's L2 penalty.")
    margin: float = _setting("The margin of both triplet losses.")
    dropout: float = _setting("The dropout on the video's side.", high=0.9)
    dimension: int = _setting("The size of a clip's embedding, a multiple of 4.", low=4, high=2048)
    window: int = _setting("Use only this many seconds, from the middle of each clip.", derived="the whole clip", low=1)
    standardise: bool = _setting("Give each feature mean 0 and variance 1 over the labelled clips.")
    adverb_start: int = _setting("Epochs that train on actions alone.", derived="a fifth of the epochs")
    unlabelled_start: int = _setting(
        "Epochs before action-only clips join.", derived="an epoch after the adverbs; later with no threshold"
    )
    ratio: int = _setting(
        "Action-only clips for each labelled one.", derived="the split's; 1 if unseen", low=1, high=10_000
    )
    unlabelled_weight: float = _setting("The weight of the action-only clips' losses.")
    picks: int = _setting("Pseudo-labels for each clip, k.", low=1)
    pick_by: str = _setting(
        "Pick the adverbs with the largest margin over their antonym, or the nearest.", choices=("margin", "nearest")
    )
    threshold: str = _setting(
        "The kind of threshold on a pseudo-label's confidence.", choices=("adaptive", "fixed", "none")
    )
    tau: float = _setting("The base threshold.", high=1)
    smoothing: float = _setting("The exponent of adaptive thresholds, lambda.")
    simulate_views: bool = _setting("Make FixMatch's and TCL's views from the plain features.")
    select: str = _setting("The validation metric that chooses the checkpoint.", choices=(*VALIDATION_METRICS, LAST))
    validate_every: int = _setting("Epochs between validations.", low=1)

    def __post_init__(self) -> None:
        for spec in setting_specs():
            spec.check(getattr(self, spec.name))

    @classmethod
    def given(cls, values: Mapping[str, Any]) -> "Settings":
        """Return the settings with these values. A value of None leaves its setting at the default."""
        known = [spec.name for spec in setting_specs()]
        unknown = sorted(values.keys() - set(known))
        if unknown:
            raise InputError(f"No setting is named {unknown[0]!r}. Choose from {', '.join(known)}.")
        return cls(**{name: value for name, value in values.items() if value is not None})

    def as_dict(self) -> dict[str, Any]:
        """Return the settings that have a value, and those that every method takes."""
        return {name: value for name, value in vars(self).items() if value is not None or name in _OF_EVERY_METHOD}

    def beyond(self, taken: Collection[str]) -> list[str]:
        """Return the names of the settings that have a value, but for those `taken` and those of every method."""
        return [name for name in self.as_dict() if name not in taken and name not in _OF_EVERY_METHOD]


def setting_specs() -> list[SettingSpec]:
    """Return the description of every setting, in the order of the fields."""
    specs = []
    for setting in fields(Settings):
        kind: Any = setting.type
        specs.append(SettingSpec(setting.name, kind, setting.default, **setting.metadata))
    return specs


def lists_settings(function: Function) -> Function:
    """Show every setting in place of `**settings`, in a function's signature and in its docstring."""
    specs = setting_specs()
    signature = inspect.signature(function)
    parameters = dict(signature.parameters)
    del parameters["settings"]
    for spec in specs:
        parameters.setdefault(spec.name, spec.parameter())
    function.__signature__ = signature.replace(parameters=list(parameters.values()))  # type: ignore[attr-defined]

    def documented(line: re.Match[str]) -> str:
        """Return a line for each setting, indented as the line that they replace."""
        return "\n".join(line["indent"] + spec.documentation() for spec in specs)

    function.__doc__ = re.sub(r"(?P<indent> +)\*\*settings: .*", documented, function.__doc__ or "")
    return function
