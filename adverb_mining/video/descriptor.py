"""The motion vector: a summary of each second's ticks, and the names of its values.

Speeds are compressed with asinh, which keeps their sign and turns a doubling into a step of about the same size
for anything faster than a drift. Shares are compressed with a square root.
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from adverb_mining.video.tick_measures import (
    DIRECTIONS,
    DRIFT,
    REGIONS_PER_SIDE,
    SIGNALS,
    SPEED_BANDS,
    TICKS_PER_SECOND,
    Array,
)

_CONTEXT_SECONDS = 3
_HIGHEST_HERTZ = 4
_STEADINESS = ("straightness", "straightness_right", "straightness_down", "pauses", "unevenness", "jerk", "turning")
_SPEED_FLOOR = DRIFT / 5
"""Added to a speed before dividing by it, so that stillness gives ratios of 0."""

# Where things stand among a tick's measures.
_SUBJECT_VELOCITY = slice(0, 2)
_SUBJECT_SPEED = 2
_SUBJECT_SIGNALS = slice(0, 3)
_CAMERA_VELOCITY = slice(4, 6)
_CONTEXT_SIGNALS = slice(0, 6)
_HISTOGRAM_BINS = SPEED_BANDS + 2 * DIRECTIONS


def _column_names() -> tuple[str, ...]:
    names = []
    for summary, signal in product(("mean", "spread", "least", "most", "trend"), SIGNALS):
        names.append(f"{signal}_{summary}")
    for hertz, signal in product(range(1, _HIGHEST_HERTZ + 1), SIGNALS[_SUBJECT_SIGNALS]):
        names.append(f"{signal}_{hertz}hz")
    for band in range(SPEED_BANDS):
        names.append(f"speed_band_{band}")
    for pace, degrees in product(("slow", "fast"), range(0, 360, 360 // DIRECTIONS)):
        names.append(f"{pace}_towards_{degrees}")
    for region, signal in product(range(REGIONS_PER_SIDE**2), SIGNALS[_SUBJECT_SIGNALS]):
        names.append(f"region_{region}_{signal}")
    names.extend(_STEADINESS)
    for summary, signal in product(("mean", "spread"), SIGNALS[_CONTEXT_SIGNALS]):
        names.append(f"context_{signal}_{summary}")
    for name in _STEADINESS:
        names.append(f"context_{name}")
    return (*names, "top_speed", "context_top_speed")


COLUMNS = _column_names()
MOTION_COLUMNS = COLUMNS
"""The name of each value of the motion stream, in the order of a store's columns."""


def summarise(measures: Array, seconds: int) -> Array:
    """Turn the measures of a clip's ticks into its motion vectors, of shape [seconds, len(COLUMNS)]."""
    second = _windows(measures, seconds, 1)
    context = _windows(measures, seconds, _CONTEXT_SECONDS)
    signals = _compress(second[:, :, : len(SIGNALS)])
    context_signals = _compress(context[:, :, _CONTEXT_SIGNALS])
    mean = signals.mean(axis=1)
    deviations = signals - mean[:, None]
    shares_and_regions = second[:, :, len(SIGNALS) :].mean(axis=1)
    shares, regions = np.split(shares_and_regions, [_HISTOGRAM_BINS], axis=1)
    columns = [
        mean,
        signals.std(axis=1),
        signals.min(axis=1),
        signals.max(axis=1),
        _trend(deviations),
        _rhythm(deviations[:, :, _SUBJECT_SIGNALS]),
        2 * np.sqrt(shares),
        _compress(regions),
        *_steadiness(second),
        context_signals.mean(axis=1),
        context_signals.std(axis=1),
        *_steadiness(context),
        _top_speed(second),
        _top_speed(context),
    ]
    return np.column_stack(columns).astype(np.float32)


def _windows(measures: Array, seconds: int, span: int) -> Array:
    """Return the ticks of `span` seconds around each second. At the clip's ends a window slides inwards."""
    length = min(span * TICKS_PER_SECOND, len(measures))
    first_seconds = np.arange(seconds) - span // 2
    starts = np.clip(first_seconds * TICKS_PER_SECOND, 0, len(measures) - length)
    return measures[starts[:, None] + np.arange(length)]


def _compress(speeds: Array) -> Array:
    return np.arcsinh(speeds / DRIFT) / 2


def _trend(deviations: Array) -> Array:
    """Return how much each signal rises during each second."""
    ramp = np.linspace(-2, 2, deviations.shape[1])
    return (deviations * ramp[:, None]).mean(axis=1)


def _rhythm(deviations: Array) -> NDArray[np.floating]:
    """Return each signal's amplitude at each whole frequency from 1 Hz."""
    spectrum = np.fft.rfft(deviations, TICKS_PER_SECOND, axis=1)
    amplitudes = np.abs(spectrum[:, 1 : _HIGHEST_HERTZ + 1]) * (2 / TICKS_PER_SECOND)
    return amplitudes.reshape(len(deviations), -1)


def _travel(windows: Array) -> Array:
    """Return the subject's velocity with the camera's put back."""
    # A subject that fills the picture looks like a pan.
    return windows[:, :, _SUBJECT_VELOCITY] + windows[:, :, _CAMERA_VELOCITY]


def _top_speed(windows: Array) -> Array:
    return _compress(np.linalg.norm(_travel(windows), axis=2).max(axis=1))


def _steadiness(windows: Array) -> list[Array]:
    """Return _STEADINESS: ratios from 0 to about 2, which say how the motion varies whatever its speed."""
    travel = _travel(windows)
    pace = np.linalg.norm(travel, axis=2)
    speed = windows[:, :, _SUBJECT_SPEED] + np.linalg.norm(windows[:, :, _CAMERA_VELOCITY], axis=2)
    mean_pace = pace.mean(axis=1) + _SPEED_FLOOR
    mean_speed = speed.mean(axis=1) + _SPEED_FLOOR
    mean_travel = travel.mean(axis=1)
    heading = travel / (pace[:, :, None] + _SPEED_FLOOR)

    straightness = 2 * np.linalg.norm(mean_travel, axis=1) / mean_pace
    straightness_by_axis = 2 * np.abs(mean_travel) / (np.abs(travel).mean(axis=1) + _SPEED_FLOOR)
    pauses = 2 * np.clip(1 - 2 * speed / mean_speed[:, None], 0, 1).mean(axis=1)
    unevenness = speed.std(axis=1) / mean_speed
    jerk = _mean_change(travel) / mean_pace
    turning = 2 * _mean_change(heading)
    return [straightness, straightness_by_axis, pauses, unevenness, jerk, turning]


def _mean_change(vectors: Array) -> Array:
    """Return how far a vector moves from one tick to the next, on average over each window."""
    steps = max(vectors.shape[1] - 1, 1)
    return np.linalg.norm(np.diff(vectors, axis=1), axis=2).sum(axis=1) / steps
