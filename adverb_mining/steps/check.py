"""Check the promises of splits, whoever made them."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from adverb_mining.baseline.priors import PRIORS, evaluate_prior
from adverb_mining.dataset.splits.promises import Verdict, check_promises, unchecked
from adverb_mining.dataset.splits.split_folder import read_split, split_folders
from adverb_mining.errors import InputError
from adverb_mining.io.output_folder import read_manifest
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source
from adverb_mining.schema import FORMAT_VERSION


@dataclass(frozen=True)
class CheckedSplit:
    name: str
    folder: Path
    task: str
    rows: dict[str, int]
    verdicts: list[Verdict]
    video_blind: dict[str, dict[str, float]]
    """The test metrics of each prior, which counts training pairs and never sees a video."""
    not_checked: list[str]

    @property
    def broken(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if not verdict.kept]


@dataclass(frozen=True)
class Checked:
    splits: list[CheckedSplit]

    @property
    def passed(self) -> bool:
        return not any(split.broken for split in self.splits)

    def as_json(self) -> dict[str, Any]:
        splits = [asdict(one) | {"folder": str(one.folder), "passed": not one.broken} for one in self.splits]
        return {"format_version": FORMAT_VERSION, "passed": self.passed, "splits": splits}


def check(folder: Source, *, task: str | None = None, progress: Progress = silent) -> Checked:
    """Run `build`'s checks on one split's folder, or on every split under a folder. A broken promise raises nothing.

    Args:
        task: Whose promises to check, in place of the task that the split records or that its name suggests.
    """
    root = Path(folder).expanduser()
    listed = [root / "splits" / name for name in _listed_splits(root)]
    folders = list(dict.fromkeys([*listed, *split_folders(root)])) or [root]
    splits = []
    for one in folders:
        splits.append(_check_one(one, one.relative_to(root).as_posix().removeprefix("splits/"), task))
        progress("Checking", len(splits), len(folders))
    return Checked(splits)


def _listed_splits(root: Path) -> list[str]:
    """A dataset's own list, so that a split whose files are gone is an error and not passed over."""
    manifest = read_manifest(root) or {}
    return [name for name in manifest.get("splits", ()) if f"splits/{name}/split.json" in manifest["files"]]


def _check_one(folder: Path, name: str, task: str | None) -> CheckedSplit:
    split = read_split(folder, task)
    skipped, scores = unchecked(split), {}
    try:
        scores = {str(kind): evaluate_prior(split, kind) for kind in PRIORS}
    except InputError as error:  # such as an adverb with no antonym, which does not stop the other checks
        skipped.append(f"the video-blind scores: {error}")
    name = split.name if name == "." else name
    return CheckedSplit(name, folder, split.task, split.record().rows, check_promises(split), scores, skipped)
