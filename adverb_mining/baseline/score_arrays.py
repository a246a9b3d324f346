"""Read an array or a tensor of a user's scores, and line it up with a part's rows."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from adverb_mining.dataset.codes import Codes
from adverb_mining.dataset.scoring.labels import Labels
from adverb_mining.dataset.scoring.metrics import Floats
from adverb_mining.errors import InputError


@dataclass(frozen=True)
class ScoreArray:
    """Some rows of a part in their own order, and their scores as [rows, adverbs] or [rows, actions, adverbs]."""

    rows: pa.Table
    scores: Floats
    labels: Labels

    @classmethod
    def read(cls, scores: Any, positions: Any, rows: pa.Table, part: str, labels: Labels, skip_missing: bool) -> Self:
        """Check what a user has given.

        Args:
            scores: An array, a tensor or a DataFrame.
            positions: The position among `rows` of each line of the scores, or None if they are in order.
            rows: All the rows of the part.
            part: Its name.
            labels: The split's actions and adverbs.
            skip_missing: Whether the positions may leave rows out.
        """
        if isinstance(scores, pd.DataFrame):
            if positions is None:
                positions = scores.index
            scores = _in_order_of(scores, labels.adverbs)
        values = _as_array(scores, "scores")
        if positions is None:
            _check_shape(values, len(rows), labels, f"{part} rows")
            positions = np.arange(len(rows))
        else:
            positions = _checked_positions(positions, len(rows), part, skip_missing)
            _check_shape(values, len(positions), labels, "positions in `rows`")
        _check_values(values, positions)
        order = np.argsort(positions)
        return cls(rows.take(positions[order]), values[order], labels)

    def given_action(self) -> Floats:
        """Return each row's scores for its own action."""
        if self.scores.ndim == 2:
            return self.scores.astype(np.float64)
        return self.scores[np.arange(len(self.rows)), self.labels.action_codes(self.rows)].astype(np.float64)

    def without_action(self, training: pa.Table) -> Floats | None:
        """Return each row's best scores over the actions of these rows and of the `training` rows, if it has all."""
        if self.scores.ndim == 2:
            return None
        actions = np.union1d(self.labels.action_codes(training), self.labels.action_codes(self.rows))
        return self.scores[:, actions].max(1).astype(np.float64)


def _in_order_of(scores: pd.DataFrame, adverbs: list[str]) -> NDArray[Any]:
    if sorted(map(str, scores.columns)) != adverbs:
        raise InputError(
            "A DataFrame of `scores` needs a column named after each of the split's adverbs, and no other. Give a "
            "table with clip_id and action to the function evaluate, as `predictions`."
        )
    return scores[adverbs].to_numpy()


def _as_array(values: Any, keyword: str) -> NDArray[Any]:
    if hasattr(values, "detach"):  # a tensor, which torch need not be imported to tell
        values = values.detach().cpu()
        if values.is_floating_point() and values.element_size() < 4:
            values = values.float()  # NumPy has no bfloat16
    fault = InputError(f"`{keyword}` is not one array of numbers. Join batches with torch.cat or numpy.concatenate.")
    try:
        array = np.asarray(values)
    except (ValueError, TypeError, RuntimeError):
        raise fault from None
    if array.dtype.kind not in "biuf":
        raise fault
    return array


def _checked_positions(given: Any, row_count: int, part: str, skip_missing: bool) -> Codes:
    positions = _as_array(given, "rows")
    is_list = positions.ndim == 1 and positions.size and positions.dtype.kind in "iu"
    if not is_list or positions.min() < 0 or positions.max() >= row_count:
        raise InputError(f"`rows` must list positions among the {part} rows, from 0 to {row_count - 1:,}.")
    repeats = len(positions) - len(np.unique(positions))
    if repeats:
        raise InputError(f"`rows` repeats {repeats:,} positions. Score each row once.")
    if len(positions) < row_count and not skip_missing:
        raise InputError(
            f"There are scores for {len(positions):,} of the {row_count:,} {part} rows. Check that `part` is right "
            "and that no batch was dropped, or leave the others out with `skip_missing=True`."
        )
    return positions


def _check_shape(scores: NDArray[Any], row_count: int, labels: Labels, counted: str) -> None:
    by_adverb = (row_count, len(labels.adverbs))
    by_pair = (row_count, len(labels.actions), len(labels.adverbs))
    if scores.shape in (by_adverb, by_pair):
        return
    fix = f"Give {by_adverb} for rows and adverbs, or {by_pair} for rows, actions and adverbs"
    if scores.shape[1:] in (by_adverb[1:], by_pair[1:]):
        fix = "Name the `part` that was scored, and give the position of each scored row in `rows`"
    raise InputError(f"`scores` has the shape {scores.shape}, and there are {row_count:,} {counted}. {fix}.")


def _check_values(scores: NDArray[Any], positions: Codes) -> None:
    """Minus infinity is sound: it is how a model rules an adverb out."""
    is_sound = (scores < np.inf).reshape(len(scores), -1).all(1)
    if not is_sound.all():
        faulty = positions[~is_sound]
        raise InputError(
            f"`scores` has NaN or infinity for {len(faulty):,} rows, such as row {faulty[0]}. "
            "Check the features, and whether training has diverged."
        )
