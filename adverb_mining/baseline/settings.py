"""The settings of a training run, each defined once with its default, its range and its meaning.

The command's options are made from these fields, so this module imports nothing heavy.
"""

import inspect
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

from adverb_mining import defaults
from adverb_mining.defaults import METRICS, PAIRED_ACCURACY, PAPER_METRIC
from adverb_mining.errors import InputError

ACTION_MODIFIERS = "action-modifiers"
PSEUDO_ADVERBS = "pseudo-adverbs"
PSEUDO_LABEL = "pseudo-label"
FIXMATCH = "fixmatch"
TCL = "tcl"
METHODS = (ACTION_MODIFIERS, PSEUDO_ADVERBS, PSEUDO_LABEL, FIXMATCH, TCL)

VALIDATION_METRICS = (PAIRED_ACCURACY, *METRICS)
LAST = "last"
"""The choice of `select` that keeps the last epoch."""
HEADS = 4
"""The number of attention heads."""

_PICKS_AND_THRESHOLD = {PSEUDO_ADVERBS: (5, "adaptive"), PSEUDO_LABEL: (1, "none"), FIXMATCH: (1, "fixed")}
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


def _setting(default: Any, meaning: str, **details: Any) -> Any:
    return field(default=default, metadata={"meaning": meaning, **details})


@dataclass(frozen=True)
class Settings:
    """The settings of a training run. `help(adverb_mining.train)` lists them.

    A default of None depends on the split or on other settings, and `completed` fills it in.
    """

    method: str = _setting(
        None,
        "The training method.",
        choices=METHODS,
        derived="pseudo-adverbs, or action-modifiers with no action-only rows",
    )
    seed: int = _setting(defaults.SEED, "Decides every random choice.", high=2**32 - 1)
    epochs: int = _setting(1000, "Passes over the labelled rows.", low=1)
    batch_size: int = _setting(128, "Labelled rows in each step.", low=1)
    learning_rate: float = _setting(1e-4, "Adam's learning rate.")
    rate_cut: float = _setting(0.1, "Multiplies the rate once the adverbs start. The paper's text has 1.")
    weight_decay: float = _setting(5e-5, "Adam's L2 penalty.")
    margin: float = _setting(0.5, "The margin of both triplet losses. The paper's text has 1.")
    dropout: float = _setting(0.1, "The dropout on the attention weights.", high=0.9)
    dimension: int = _setting(300, f"The size of the joint space, a multiple of {HEADS}.", low=HEADS, high=2048)
    window: int = _setting(
        None, "Use only this many seconds, from the middle of each clip.", derived="the whole clip", low=1
    )
    standardise: bool = _setting(False, "Give each feature mean 0 and variance 1 over the labelled clips.")
    adverb_start: int = _setting(None, "Epochs that train on actions alone.", derived="a fifth of the epochs")
    unlabelled_start: int = _setting(
        None, "Epochs before action-only clips join.", derived="an epoch after the adverbs; later with no threshold"
    )
    ratio: int = _setting(
        None, "Action-only clips for each labelled one.", derived="the split's; 1 if unseen", low=1, high=10_000
    )
    unlabelled_weight: float = _setting(1.0, "The weight of the action-only clips' losses.")
    picks: int = _setting(None, "Pseudo-labels for each clip, k.", derived="5 for pseudo-adverbs, else 1", low=1)
    pick_by: str = _setting(
        "margin",
        "Pick the adverbs with the largest margin over their antonym, or the nearest.",
        choices=("margin", "nearest"),
    )
    threshold: str = _setting(
        None,
        "The kind of threshold on a pseudo-label's confidence.",
        choices=("adaptive", "fixed", "none"),
        derived="the method's",
    )
    tau: float = _setting(0.6, "The base threshold.", high=1)
    smoothing: float = _setting(0.1, "The exponent of adaptive thresholds, lambda.")
    simulate_views: bool = _setting(False, "Make FixMatch's and TCL's views from the plain features.")
    select: str = _setting(
        PAPER_METRIC, "The validation metric that chooses the checkpoint.", choices=(*VALIDATION_METRICS, LAST)
    )
    validate_every: int = _setting(None, "Epochs between validations.", derived="a fiftieth of the epochs", low=1)

    def __post_init__(self) -> None:
        for spec in setting_specs():
            spec.check(getattr(self, spec.name))
        if self.dimension % HEADS:
            raise InputError(f"`dimension` cannot be {self.dimension}. Give a multiple of {HEADS}.")

    @classmethod
    def given(cls, values: Mapping[str, Any]) -> "Settings":
        """Return the settings with these values. A value of None leaves its setting at the default."""
        known = [spec.name for spec in setting_specs()]
        unknown = sorted(values.keys() - set(known))
        if unknown:
            raise InputError(f"No setting is named {unknown[0]!r}. Choose from {', '.join(known)}.")
        return cls(**{name: value for name, value in values.items() if value is not None})

    def completed(self, has_unlabelled: bool, ratio: int, antonym_pairs: int) -> "Settings":
        """Return a copy with the defaults that depend on the split filled in.

        Args:
            has_unlabelled: Whether the split has action-only rows.
            ratio: The split's action-only rows for each labelled one.
            antonym_pairs: The number of pairs of antonyms in the split.
        """
        usual_method = PSEUDO_ADVERBS if has_unlabelled else ACTION_MODIFIERS
        method = self.method or usual_method
        usual_picks, usual_threshold = _PICKS_AND_THRESHOLD.get(method, (1, "fixed"))
        threshold = self.threshold or usual_threshold
        adverb_start = self.epochs // 5 if self.adverb_start is None else self.adverb_start
        # In the adverbs' first epoch every modifier is still the identity, so every clip would get the same picks.
        wait = 1
        if threshold == "none":  # nothing holds back the picks of adverbs that have hardly been trained
            wait = max(1, self.epochs // 10)
        unlabelled_start = adverb_start + wait if self.unlabelled_start is None else self.unlabelled_start

        if adverb_start >= self.epochs:
            raise InputError(f"`adverb_start` cannot be {adverb_start}. Make it less than `epochs`.")
        is_given = self.unlabelled_start is not None
        if is_given and method != ACTION_MODIFIERS and not adverb_start <= unlabelled_start < self.epochs:
            raise InputError(
                f"`unlabelled_start` cannot be {unlabelled_start}. "
                "Make it at least `adverb_start` and less than `epochs`."
            )
        return replace(
            self,
            method=method,
            picks=min(self.picks or usual_picks, antonym_pairs),  # one more would be the antonym of another pick
            threshold=threshold,
            adverb_start=adverb_start,
            unlabelled_start=unlabelled_start,
            ratio=self.ratio or ratio,
            validate_every=self.validate_every or max(1, self.epochs // 50),
        )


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
        parameters[spec.name] = spec.parameter()
    function.__signature__ = signature.replace(parameters=list(parameters.values()))  # type: ignore[attr-defined]

    def documented(line: re.Match[str]) -> str:
        """Return a line for each setting, indented as the line that they replace."""
        return "\n".join(line["indent"] + spec.documentation() for spec in specs)

    function.__doc__ = re.sub(r"(?P<indent> +)\*\*settings: .*", documented, function.__doc__ or "")
    return function
