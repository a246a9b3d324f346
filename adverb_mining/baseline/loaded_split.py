"""A split as DataFrames, for a model and a training loop of the user's own."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from adverb_mining import defaults
from adverb_mining.baseline.evaluation import evaluate_scores
from adverb_mining.baseline.examples import metrics_of
from adverb_mining.baseline.results import Evaluation
from adverb_mining.baseline.score_arrays import ScoreArray
from adverb_mining.baseline.split_leaks import leak_notices
from adverb_mining.baseline.stores import RunStores
from adverb_mining.baseline.training_data import carved_parts
from adverb_mining.choices import chosen_names
from adverb_mining.dataset.annotations import actions_only
from adverb_mining.dataset.scoring.labels import ACTION, ADVERB, Labels
from adverb_mining.dataset.scoring.paired import PairedGroups
from adverb_mining.dataset.splits.split import Split
from adverb_mining.errors import InputError
from adverb_mining.extras import require_extra
from adverb_mining.io.reprs import FolderResult, Records, data_frame
from adverb_mining.resources import Source
from adverb_mining.schema import ANNOTATIONS, PARTS, TEST, TRAIN, UNLABELLED, VALIDATION, padded
from adverb_mining.video.store_files import VIEWS

if TYPE_CHECKING:
    from adverb_mining.baseline.clip_dataset import ClipDataset

_IDENTIFYING_COLUMNS = ("row_id", "clip_id", ACTION, ADVERB)


class LoadedSplit(FolderResult):
    """A split's rows and labels, as `load_split` returns them.

    A row's labels are its `clustered_action` and its `clustered_adverb`, and its position is its DataFrame's index.
    Columns may be added to the DataFrames. Once a part's rows or labels are changed in place, the methods refuse it.

    Attributes:
        folder: The split's folder.
        name: The split's name.
        task: Its task, such as "contrast".
        notes: What a user has to know of it, such as that its test videos are in training too.
    """

    def __init__(self, split: Split, folder: Path, carve_validation: bool) -> None:
        self.folder = folder
        self.name = split.name
        self.task = split.task
        self.notes = [*split.notes, *leak_notices(split)]
        self._labels = Labels.of(split)
        parts = split.parts | {UNLABELLED: actions_only(padded(split.parts[UNLABELLED], ANNOTATIONS))}
        self._stored = replace(split, parts=parts, hidden=None)
        self._split = self._stored
        if carve_validation and not len(parts[VALIDATION]):
            carved = carved_parts(parts, self._labels, split.name, fix="Give a larger split")
            self._split = replace(self._stored, parts=parts | carved)

    @cached_property
    def train(self) -> pd.DataFrame:
        """The labelled training rows."""
        return data_frame(self._split.parts[TRAIN])

    @cached_property
    def validation(self) -> pd.DataFrame:
        """The rows to choose epochs and settings on."""
        return data_frame(self._split.parts[VALIDATION])

    @cached_property
    def unlabelled(self) -> pd.DataFrame:
        """The action-only rows. They have no adverb and no caption, even where their file does."""
        return data_frame(self._split.parts[UNLABELLED])

    @cached_property
    def test(self) -> pd.DataFrame:
        """The test rows."""
        return data_frame(self._split.parts[TEST])

    @property
    def actions(self) -> list[str]:
        """The actions, sorted. An action's code is its position here."""
        return list(self._labels.actions)

    @property
    def adverbs(self) -> list[str]:
        """The adverbs, sorted. An adverb's code, and its column of scores, is its position here."""
        return list(self._labels.adverbs)

    @property
    def antonyms(self) -> dict[str, str]:
        """Each adverb's antonym. An unpaired adverb is its own."""
        return dict(self._labels.antonyms)

    @property
    def kinds(self) -> dict[str, str | None]:
        """Each adverb's kind: "manner", "direction" or "place", or None."""
        return {adverb: self._split.kinds.get(adverb) for adverb in self._labels.adverbs}

    def to_pandas(self) -> pd.DataFrame:
        """Return the rows of all four parts, with a first column `part`."""
        tables = []
        for part in PARTS:
            rows = padded(self._split.parts[part], ANNOTATIONS)
            tables.append(rows.add_column(0, "part", pa.repeat(part, len(rows))))
        return data_frame(pa.concat_tables(tables))

    def dataset(
        self,
        part: str,
        features: Source,
        *,
        target_features: Source | None = None,
        views: str | Iterable[str] = (),
        window: int | None = None,
        skip_missing: bool = False,
    ) -> "ClipDataset":
        """Return a part as a PyTorch Dataset. Give its `collate` to a DataLoader as the `collate_fn`.

        Args:
            part: "train", "validation", "unlabelled" or "test".
            features: A feature store, or its folder.
            target_features: The store of the target domain's clips, if it is another.
            views: The views to give besides the plain one: any of "weak", "strong" and "fast", or "all".
            window: How many seconds to keep from the middle of each clip. By default, all.
            skip_missing: Leave out the rows whose clips have no features.

        Returns:
            A Dataset, whose `rows` are the positions of the rows that it holds. A batch is a dictionary of `features`
            as [clips, seconds, width] with zeros for padding, a `mask` that is true for real seconds, the codes
            `action` and `adverb` (-100 for an unlabelled row), each clip's `row` and its `clip_id`. A further view
            adds, for instance, `weak` and `weak_mask`.

        Raises:
            InputError: The part has no rows, or the stores lack a clip or a view.
        """
        require_extra("train", "torch")
        from adverb_mining.baseline.clip_dataset import ClipDataset

        rows = self._rows(part, PARTS)
        stores = RunStores.open(features, target_features, self._split)
        stores.rows_with_features({part: rows}, skip_missing)  # refuses the missing clips
        views = chosen_names("views", views, VIEWS, always=["plain"])
        return ClipDataset(rows, part, self._labels, stores, views, window)

    def metrics(
        self, scores: Any, part: str = VALIDATION, *, rows: Any = None, skip_missing: bool = False
    ) -> dict[str, float]:
        """Return the metrics of some scores, with no intervals, quickly enough for every epoch.

        Args:
            scores: An array or a tensor of [rows, adverbs], where higher is likelier, or of [rows, actions, adverbs].
                A DataFrame has a column for each adverb, and the rows' positions as its index.
            part: The rows that were scored: "validation", "train" or "test".
            rows: The position of each scored row, as a batch's `row` gives it. By default, every row in order.
            skip_missing: Accept `rows` that leave some of the part out.

        Returns:
            Those of an `Evaluation`'s five metrics that the rows have, by name.

        Raises:
            InputError: The scores do not fit the rows, or hold NaN.
        """
        scored = self._scored(scores, part, rows, skip_missing)
        return metrics_of(scored.given_action(), PairedGroups(scored.rows, self._labels))

    def evaluate(
        self,
        scores: Any,
        part: str = VALIDATION,
        *,
        rows: Any = None,
        skip_missing: bool = False,
        name: str = "your model",
    ) -> Evaluation:
        """Return all that the function `evaluate` gives for some scores: intervals, priors, kinds, pairs and adverbs.

        Args:
            scores: As for `metrics`. With scores for every action, the result has `without_action`.
            part: The rows that were scored: "validation", "train" or "test".
            rows: The position of each scored row, as a batch's `row` gives it. By default, every row in order.
            skip_missing: Accept `rows` that leave some of the part out. The result counts them.
            name: What the result calls the model.

        Raises:
            InputError: The scores do not fit the rows, or hold NaN.
        """
        scored = self._scored(scores, part, rows, skip_missing)
        # The test part's priors count all the stored training rows, as they do for a run that carved validation.
        split = self._stored if part == TEST else self._split
        missing = len(split.parts[part]) - len(scored.rows)
        without_action = scored.without_action(split.parts[TRAIN])
        return evaluate_scores(name, scored.given_action(), split, part, scored.rows, missing, without_action)

    def _scored(self, scores: Any, part: str, positions: Any, skip_missing: bool) -> ScoreArray:
        rows = self._rows(part, (*defaults.SCORED_PARTS, TRAIN))
        return ScoreArray.read(scores, positions, rows, part, self._labels, skip_missing)

    def _rows(self, part: str, choices: tuple[str, ...]) -> pa.Table:
        """A part's rows, provided that the user's DataFrame of it still has the same ones in the same order."""
        if not isinstance(part, str) or part not in choices:
            given = repr(part) if isinstance(part, str) else f"a {type(part).__name__}"
            raise InputError(f"`part` cannot be {given}. Choose from {', '.join(choices)}.")
        rows = self._split.parts[part]
        if not len(rows):
            fix = "Load it with `carve_validation=True`" if part == VALIDATION else "Give another split or `part`"
            raise InputError(f"{self.name}: has no {part} rows. {fix}.")
        self._refuse_changes(part)
        return rows

    def __fspath__(self) -> str:
        # A step that reads the folder would silently ignore the changes.
        for part in PARTS:
            self._refuse_changes(part)
        return super().__fspath__()

    def _refuse_changes(self, part: str) -> None:
        if part in vars(self) and not _has_rows(getattr(self, part), self._split.parts[part]):
            raise InputError(
                f"{self.name}: the rows or labels of its {part} DataFrame have been changed, so positions in it no "
                "longer match the split's. Load the split again, and edit a copy."
            )

    def _facts(self) -> dict[str, Any]:
        counts = {part: len(self._split.parts[part]) for part in PARTS}
        labels = {"actions": self.actions, "adverbs": self.adverbs}
        return {"name": self.name, "task": self.task, **counts, **labels, "notes": self.notes}

    def _tables(self) -> dict[str, Records]:
        counts = {}
        for part in (TRAIN, VALIDATION, TEST):
            counts[part] = self._labels.count_pairs(self._split.parts[part]).sum(0)
        words = {"adverb": self.adverbs, "antonym": list(self.antonyms.values()), "kind": list(self.kinds.values())}
        return {"adverbs": pa.table(words | counts)}


def _has_rows(frame: pd.DataFrame, rows: pa.Table) -> bool:
    """Whether a DataFrame still has these rows, at their positions."""
    if not np.array_equal(frame.index, np.arange(len(rows))):
        return False
    for column in _IDENTIFYING_COLUMNS:
        if column in frame and column in rows.column_names and frame[column].tolist() != rows[column].to_pylist():
            return False
    return True
