"""The runs that one call of `train` asks for: their methods, their settings and their folders."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from adverb_mining.baseline import run_folder
from adverb_mining.baseline.models import ACTION_MODIFIERS, DEFAULT_METHOD, PSEUDO_ADVERBS, model_class
from adverb_mining.baseline.run_folder import RunManifest
from adverb_mining.baseline.run_monitor import Notify
from adverb_mining.baseline.settings import Settings
from adverb_mining.dataset.splits.split import Split
from adverb_mining.errors import InputError, OutputError
from adverb_mining.io.output_folder import check_writable
from adverb_mining.schema import UNLABELLED

MAX_SEEDS = 1000


@dataclass(frozen=True)
class RunPlan:
    """What the user asked for, checked as far as it can be without the split.

    Attributes:
        out: The folder of the run, or of the runs.
        given: The settings, without the method.
        methods: The methods that were named, which may be none.
        seeds: The number of seeds, if one was given.
    """

    out: Path
    given: Settings
    methods: list[str]
    seeds: int | None

    @classmethod
    def of(
        cls, out: Path, method: str | Iterable[str] | None, seeds: int | None, settings: Mapping[str, Any]
    ) -> "RunPlan":
        """Return the plan for runs in `out`, of each `method`, with this many `seeds` and these other `settings`."""
        given = Settings.given(settings)
        if seeds is not None and not (isinstance(seeds, int) and 1 <= seeds <= MAX_SEEDS):
            raise InputError(f"`seeds` cannot be {seeds!r}. Give a whole number, from 1 to {MAX_SEEDS}.")
        methods = _method_names(method)
        taken: set[str] = set()
        for name in methods:
            taken.update(model_class(name).defaults)
        unused = given.beyond(taken)
        if methods and unused:
            raise InputError(
                f"`{unused[0]}` is not a setting of {' or '.join(methods)}. Leave it out, or give another `method`."
            )
        return cls(out, given, methods, seeds)

    @property
    def is_comparison(self) -> bool:
        """Whether each run gets a folder of its own, inside `out`."""
        return self.seeds is not None or len(self.methods) > 1

    def check_out(self, split_folder: Path) -> None:
        """Refuse a folder that the runs could not go to, such as the split's own folder."""
        if self.out.resolve() == split_folder.resolve():
            raise OutputError(f"{self.out}: is also the input. Give another `out`.")
        check_writable(self.out, run_folder.KIND)
        if self.is_comparison and RunManifest.read(self.out):
            raise OutputError(f"{self.out}: holds a single run. Give another `out` for several.")

    def runs(self, split: Split, resume: bool, notify: Notify) -> dict[Path, Settings]:
        """Return each run's folder and given settings. Every method has one seed done before any has two.

        Args:
            split: The split that they train on.
            resume: Whether a run that is in `out` goes on.
            notify: Is told if a setting has chosen the method.
        """
        earlier = RunManifest.read(self.out) if resume else None
        if earlier is not None and earlier.has_first_defaults:
            return {self.out: self._with_first_defaults(split, earlier)}
        runs = {}
        methods = self.methods or [self._default_method(split, notify)]
        for seed in range(self.given.seed, self.given.seed + (self.seeds or 1)):
            for method in methods:
                folder = self.out / method / f"seed-{seed}" if self.is_comparison else self.out
                of_others: dict[str, Any] = dict.fromkeys(self.given.beyond(model_class(method).defaults))
                runs[folder] = replace(self.given, method=method, seed=seed, **of_others)
        return runs

    def _default_method(self, split: Split, notify: Notify) -> str:
        unused = self.given.beyond(model_class(DEFAULT_METHOD).defaults)
        if not unused:
            return DEFAULT_METHOD
        method = _papers_method(split)
        notify(f"The default method, {DEFAULT_METHOD}, has no `{unused[0]}`, so this trains {method}.")
        return method

    def _with_first_defaults(self, split: Split, earlier: RunManifest) -> Settings:
        """The default method was the paper's, and action-only clips could join in the adverbs' first epoch."""
        given = replace(self.given, method=self.methods[0] if self.methods else _papers_method(split))
        start = earlier.settings.get("unlabelled_start")
        if given.unlabelled_start is None and start == earlier.settings.get("adverb_start"):
            return replace(given, unlabelled_start=start)
        return given


def _papers_method(split: Split) -> str:
    return PSEUDO_ADVERBS if len(split.parts[UNLABELLED]) else ACTION_MODIFIERS


def _method_names(method: str | Iterable[str] | None) -> list[str]:
    """Return each method once. A name may be several, with commas between them."""
    names = []
    for listed in [method] if isinstance(method, str) else method or []:
        for name in str(listed).split(","):
            names.append(Settings(method=name.strip()).method)
    return list(dict.fromkeys(names))
