"""The motion stream of one clip."""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from adverb_mining.video.decoding import DisplayGeometry, Frame
from adverb_mining.video.descriptor import summarise
from adverb_mining.video.flow import Field, Flow
from adverb_mining.video.tick_measures import TICKS_PER_SECOND, Array, measure_ticks
from adverb_mining.video.views import Augmentation

_TICKS_AT_ONCE = 4 * TICKS_PER_SECOND


class MotionStream:
    """Turns a clip's frames into a motion vector for each second.

    Flow is found once, for all views. Only a few seconds of it are in memory at a time.

    Args:
        geometry: The clip's size on a screen.
        augmentations: The change that makes each augmented view.
        fast: Whether to make the fast view too.
    """

    def __init__(self, geometry: DisplayGeometry, augmentations: dict[str, Augmentation], fast: bool) -> None:
        self._flow = Flow(geometry)
        self._augmentations = augmentations
        self._fast = fast
        self._batch: list[Field] = []
        self._measures: dict[str, list[Array]] = defaultdict(list)

    def add(self, frame: Frame) -> None:
        """Take the clip's next frame."""
        self._take(self._flow.add(frame))

    def finish(self, end: float, seconds: int) -> dict[str, Array]:
        """Return the vectors of each view.

        Args:
            end: When the clip ends, in seconds.
            seconds: How many vectors the plain view has.
        """
        self._take(self._flow.finish(end))
        if self._batch:
            self._measure_batch()
        vectors = {}
        for view, measures in self._measures.items():
            rows = math.ceil(seconds / 2) if view == "fast" else seconds
            vectors[view] = summarise(np.concatenate(measures), rows)
        return vectors

    def _take(self, fields: Iterable[Field]) -> None:
        for field in fields:
            self._batch.append(field)
            if len(self._batch) == _TICKS_AT_ONCE:
                self._measure_batch()

    def _measure_batch(self) -> None:
        fields = np.stack(self._batch)
        self._batch = []
        self._measures["plain"].append(measure_ticks(fields))
        for view, augmentation in self._augmentations.items():
            self._measures[view].append(measure_ticks(augmentation.apply_to_fields(fields)))
        if self._fast:
            self._measures["fast"].append(measure_ticks(_at_double_speed(fields)))


def _at_double_speed(fields: Array) -> Array:
    """Add the fields in pairs, since at double speed one tick covers the ground of two."""
    first = np.arange(0, len(fields), 2)
    second = np.minimum(first + 1, len(fields) - 1)
    return fields[first] + fields[second]
