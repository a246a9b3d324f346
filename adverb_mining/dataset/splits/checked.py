"""Which splits a folder holds, and what checking them has found."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from adverb_mining.dataset.part_files import split_folders
from adverb_mining.dataset.splits.verdict import Verdict
from adverb_mining.io.output_folder import read_manifest
from adverb_mining.io.reprs import Result, data_frame
from adverb_mining.io.tables.inputs import Input
from adverb_mining.io.tables.memory import MemoryTable
from adverb_mining.schema import FORMAT_VERSION

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class CheckedSplit:
    """What `check` found in one split.

    Attributes:
        name: Its path within the folder that was checked.
        folder: Its folder, or None for a split in memory.
        task: The task whose promises were checked.
        rows: The number of rows in each part.
        verdicts: The verdict on each promise.
        video_blind: The test metrics of each prior, which counts training pairs and never sees a video.
        not_checked: What could not be checked, and why.
        not_promised: The verdict on each promise that does not hold, and that the split does not make.
        from_length: The paired accuracy of a model that sees only a clip's length. It is None if the clips have no
            times, or the test part has no group.
        paired_rows: The number of test rows that count for paired accuracy, or None if the split cannot be scored.
    """

    name: str
    folder: Path | None
    task: str
    rows: dict[str, int]
    verdicts: list[Verdict]
    video_blind: dict[str, dict[str, float]]
    not_checked: list[str]
    not_promised: list[Verdict]
    from_length: float | None = None
    paired_rows: int | None = None

    @property
    def broken(self) -> list[Verdict]:
        """The verdicts on the promises that are broken."""
        return [verdict for verdict in self.verdicts if not verdict.kept]


@dataclass(frozen=True)
class Checked(Result):
    """What `check` found.

    Attributes:
        splits: The result for each split.
    """

    splits: list[CheckedSplit]

    @property
    def passed(self) -> bool:
        """Whether no promise is broken."""
        return not any(split.broken for split in self.splits)

    def as_json(self) -> dict[str, Any]:
        """The result as the command prints it in JSON."""
        splits = []
        for split in self.splits:
            folder = str(split.folder) if split.folder else None
            splits.append(asdict(split) | {"folder": folder, "passed": not split.broken})
        return {"format_version": FORMAT_VERSION, "passed": self.passed, "splits": splits}

    def to_pandas(self) -> "pd.DataFrame":
        """Return a row for each split and promise, with its verdict."""
        return data_frame(self._verdicts())

    def _verdicts(self) -> list[dict[str, Any]]:
        verdicts = []
        for split in self.splits:
            verdicts += [{"split": split.name} | vars(verdict) for verdict in split.verdicts]
        return verdicts

    def _facts(self) -> dict[str, Any]:
        splits = []
        for split in self.splits:
            splits.append({"split": split.name, "task": split.task, **split.rows, "passed": not split.broken})
        broken = [verdict for verdict in self._verdicts() if not verdict["kept"]]
        return {"passed": self.passed, "broken": broken, "splits": splits}


def splits_to_check(source: Input) -> Mapping[str, Input]:
    """Each split of a `source`, by name: the one in memory, or the folder of each."""
    return {source.name: source} if isinstance(source, MemoryTable) else folders_to_check(source)


def folders_to_check(root: Path) -> dict[str, Path]:
    """The folder of each split at or under `root`, by name."""
    # A dataset's own list counts too, so that a split whose files are gone is an error and not passed over.
    manifest = read_manifest(root) or {}
    listed = [name for name in manifest.get("splits", ()) if f"splits/{name}/split.json" in manifest["files"]]
    folders = {name: root / "splits" / name for name in listed}
    for folder in split_folders(root):
        if folder != root and folder not in folders.values():
            name = folder.relative_to(root).as_posix()
            short = name.removeprefix("splits/")
            folders[name if short in folders or (root / short).exists() else short] = folder
    return folders or {root.resolve().name: root}
