"""A few measures of each tick's velocity field. A tick is a twelfth of a second."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]

TICKS_PER_SECOND = 12
SIGNALS = ("right", "down", "speed", "area", "camera_right", "camera_down", "expansion", "rotation", "amount")
SPEED_BANDS = 8
DIRECTIONS = 8
REGIONS_PER_SIDE = 3
DRIFT = 0.05
"""In shorter sides a second. Around this speed, a cell goes from counting as still to counting as moving."""

_USUAL_AREA = 0.125
# Between these two speed bands, motion goes from counting as slow to counting as fast.
_SLOW_BAND = 2.5
_FAST_BAND = 4.5
_TINY = 1e-6


def measure_ticks(fields: Array) -> Array:
    """Measure velocity fields of shape [ticks, height, width, 2].

    Returns:
        A row for each tick: its SIGNALS, its histograms of speed and direction, and its regions' velocities.
    """
    ticks, height, width, _ = fields.shape
    velocity = np.ascontiguousarray(np.moveaxis(fields, 3, 0)).reshape(2, ticks, -1)
    # What most of the picture does, its median, is put down to the camera.
    camera = np.sort(velocity, axis=2)[:, :, height * width // 2]
    right, down = velocity - camera[:, :, None]
    squared_speed = right * right + down * down
    speed = np.sqrt(squared_speed)
    moving = squared_speed / (squared_speed + DRIFT**2)
    # Each cell counts by its speed, so that a hand's speed does not depend on how much of the picture it fills.
    weight = speed / (speed.sum(axis=1, keepdims=True) + DRIFT)
    weighted = np.stack([right, down, speed], axis=1) * weight[:, None]

    cell_y, cell_x = _cell_centres(height, width)
    expansion, rotation = _expansion_and_rotation(weighted, weight, cell_y, cell_x)
    measures = [
        weighted.sum(axis=2),
        moving.mean(axis=1),
        camera.T,
        expansion,
        rotation,
        speed.mean(axis=1) / _USUAL_AREA,
        *_speed_and_direction_histograms(right, down, speed, weight),
        _by_region(weighted, cell_y, cell_x),
    ]
    return np.column_stack(measures).astype(np.float32)


def _cell_centres(height: int, width: int) -> tuple[Array, Array]:
    """Return how far down and how far across each cell is, from 0 to 1."""
    rows, columns = np.indices((height, width), np.float32).reshape(2, -1) + 0.5
    return rows / height, columns / width


def _expansion_and_rotation(weighted: Array, weight: Array, cell_y: Array, cell_x: Array) -> tuple[Array, Array]:
    """Return each tick's velocity away from the centre of the motion, and clockwise around it."""
    y = _from_centre_of_motion(cell_y, weight)
    x = _from_centre_of_motion(cell_x, weight)
    radius = np.sqrt((weight * (x * x + y * y)).sum(axis=1)) + _TINY
    right = weighted[:, 0]
    down = weighted[:, 1]
    expansion = (right * x + down * y).sum(axis=1) / radius
    rotation = (down * x - right * y).sum(axis=1) / radius
    return expansion, rotation


def _from_centre_of_motion(positions: Array, weight: Array) -> Array:
    centre = weight @ positions / (weight.sum(axis=1) + _TINY)
    return positions - centre[:, None]


def _speed_and_direction_histograms(right: Array, down: Array, speed: Array, weight: Array) -> list[Array]:
    """Return the histograms of speed, of the direction of slow motion, and of the direction of fast motion."""
    band = np.clip(np.log2(speed / DRIFT + _TINY) + 1, 0, SPEED_BANDS - 1)
    direction = np.arctan2(-down, right) * (DIRECTIONS / 2 / np.pi) + DIRECTIONS
    fast_share = np.clip((band - _SLOW_BAND) / (_FAST_BAND - _SLOW_BAND), 0, 1)
    by_speed = _histograms(band, SPEED_BANDS, [weight])
    by_direction = _histograms(direction, DIRECTIONS, [weight * (1 - fast_share), weight * fast_share])
    return by_speed + by_direction


def _histograms(position: NDArray[np.floating], bins: int, weights: list[Array]) -> list[Array]:
    """Return a [ticks, bins] histogram of the cells' positions for each of the weights. The bins wrap round."""
    # Each cell is shared between its two nearest bins, so that a small change never makes a jump.
    ticks = len(position)
    lower = np.floor(position)
    upper_share = position - lower
    lower_bin = (lower - bins * np.floor(lower / bins)).astype(np.intp)
    first_bin_of_tick = bins * np.arange(ticks)[:, None]
    flat_bin = (lower_bin + first_bin_of_tick).ravel()

    def count(weight: Array) -> Array:
        """Add each cell's weight to its lower bin."""
        return np.bincount(flat_bin, weight.ravel(), ticks * bins).reshape(ticks, bins).astype(np.float32)

    histograms = []
    for weight in weights:
        in_lower_bin = count(weight * (1 - upper_share))
        in_upper_bin = np.roll(count(weight * upper_share), 1, axis=1)
        histograms.append(in_lower_bin + in_upper_bin)
    return histograms


def _by_region(weighted: Array, cell_y: Array, cell_x: Array) -> Array:
    """Return each tick's two velocities and speed in each region, one region after another."""
    region_row = (cell_y * REGIONS_PER_SIDE).astype(int)
    region_column = (cell_x * REGIONS_PER_SIDE).astype(int)
    region = region_row * REGIONS_PER_SIDE + region_column
    one_hot = np.eye(REGIONS_PER_SIDE**2, dtype=np.float32)[region]
    sums = weighted @ one_hot
    return sums.swapaxes(1, 2).reshape(len(weighted), -1)
