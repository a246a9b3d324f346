"""Optical flow as velocities at a steady rate, whatever the clip's size and frame rate."""

import math
from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from adverb_mining.video.decoding import DisplayGeometry, Frame
from adverb_mining.video.tick_measures import TICKS_PER_SECOND

Field = NDArray[np.float32]
"""[_CELLS, _CELLS, 2]: each cell's rightward and downward velocity, in shorter sides of the picture a second."""

_CELLS = 32
_SHORTER_SIDE = 128
_MIN_SIDE = 32  # OpenCV's flow needs room for a few patches
_MAX_SIDE = 320  # a panorama should cost no more than a film
_HALF_SCALE_ABOVE = 96  # if both sides are longer than this, flow is found at half the size
_SHORTEST_STEP = 1 / 33  # every frame at 30 a second, since flow loses quick hands at 15
_HELD_SECONDS = 0.25
_NOISE_BLUR = (5, 5)
_NOISE_GREY_LEVELS = 1
_CUT_GREY_LEVELS = 20
_STILL = np.zeros((_CELLS, _CELLS, 2), np.float32)


class Flow:
    """Turns a clip's frames into one field a tick, which is the mean velocity during that tick."""

    def __init__(self, geometry: DisplayGeometry) -> None:
        shorter_side = min(geometry.width, geometry.height)
        proportions = np.array([geometry.width, geometry.height]) / shorter_side
        size = np.clip(np.round(proportions * min(shorter_side, _SHORTER_SIDE)), _MIN_SIDE, _MAX_SIDE)
        self._width = int(size[0])
        self._height = int(size[1])
        self._sides_per_pixel = (proportions / size).astype(np.float32)
        grid = np.meshgrid(np.arange(self._width), np.arange(self._height))
        self._pixel_positions = np.dstack(grid).astype(np.float32)
        self._estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._estimator.setFinestScale(1 if size.min() > _HALF_SCALE_ABOVE else 0)

        self._picture: NDArray[np.uint8] | None = None
        self._velocity = _STILL
        self._tick_so_far = _STILL
        self._time = 0.0
        self._finished_ticks = 0

    def add(self, frame: Frame) -> Iterator[Field]:
        """Take the clip's next frame, and yield the ticks that it completes."""
        step = frame.start - self._time
        before = self._picture
        if before is not None and step < _SHORTEST_STEP:
            return
        self._picture = frame.picture(self._width, self._height, "gray")
        if before is None:
            return
        shift = self._shift(before, self._picture)
        if shift is not None:
            self._velocity = shift * (self._sides_per_pixel / np.float32(step))
        yield from self._advance(frame.start)

    def finish(self, end: float) -> Iterator[Field]:
        """Yield the last ticks, up to the clip's end in seconds."""
        # The motion is taken to go on, unless the last frame is held for long.
        if end - self._time > _HELD_SECONDS:
            self._velocity = _STILL
        ticks = math.ceil(max(end * TICKS_PER_SECOND - 0.5, 1))
        yield from self._advance(ticks / TICKS_PER_SECOND)

    def _shift(self, before: NDArray[np.uint8], after: NDArray[np.uint8]) -> Field | None:
        """Return how many pixels each cell moved, or None at a cut between shots, which is not motion."""
        change = cv2.absdiff(before, after)
        shift = self._estimator.calc(before, after, None)
        if self._is_cut(before, after, shift, cv2.mean(change)[0]):
            return None
        # Flow is a guess on blank walls and black bars, so it counts only where the picture changed.
        changed = cv2.compare(cv2.blur(change, _NOISE_BLUR), _NOISE_GREY_LEVELS, cv2.CMP_GT)
        return cv2.resize(cv2.copyTo(shift, changed), (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)

    def _is_cut(
        self, before: NDArray[np.uint8], after: NDArray[np.uint8], shift: NDArray[np.float32], mean_change: float
    ) -> bool:
        """Whether the picture changed much, and the flow leaves most of that unexplained."""
        if mean_change <= _CUT_GREY_LEVELS:
            return False
        destinations = self._pixel_positions + shift
        moved_back = cv2.remap(after, destinations, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        unexplained = cv2.mean(cv2.absdiff(before, moved_back))[0]
        return unexplained > max(_CUT_GREY_LEVELS, mean_change / 2)

    def _advance(self, until: float) -> Iterator[Field]:
        """Go on at the present velocity, and yield each tick that ends on the way."""
        while self._end_of_tick() <= until:
            self._accumulate(self._end_of_tick())
            yield self._tick_so_far
            self._tick_so_far = _STILL
            self._finished_ticks += 1
        self._accumulate(until)

    def _end_of_tick(self) -> float:
        return (self._finished_ticks + 1) / TICKS_PER_SECOND

    def _accumulate(self, until: float) -> None:
        share_of_tick = (until - self._time) * TICKS_PER_SECOND
        self._tick_so_far = self._tick_so_far + self._velocity * share_of_tick
        self._time = until
