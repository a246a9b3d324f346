"""The changes that make a clip's weak and strong views.

None of them may change an adverb, so nothing is mirrored, turned, reversed or played at another speed.
Each is drawn once for a clip, and applies to all its frames and to both streams.
"""

import hashlib
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

# The ranges that the draws come from.
_KEPT_SIDE = {"weak": (0.88, 0.97), "strong": (0.72, 0.88)}
_HIDDEN_SIDE = (0.2, 0.3)
_COLOUR_FACTOR = (0.6, 1.4)

_MID_GREY = 128


@dataclass(frozen=True)
class Square:
    """A part of a picture, in shares of its height and width."""

    top: float
    left: float
    side: float

    def slices(self, height: int, width: int) -> tuple[slice, slice]:
        """Return the square's rows and columns in a picture of this height and width."""
        rows = slice(round(self.top * height), round((self.top + self.side) * height))
        columns = slice(round(self.left * width), round((self.left + self.side) * width))
        return rows, columns


@dataclass(frozen=True)
class Augmentation:
    """A crop, and for the strong view also a blank patch and a change of colour."""

    kept: Square
    hidden: Square | None = None
    colour: tuple[float, float, float] | None = None
    """Factors for brightness, contrast and saturation."""

    def apply_to_fields(self, fields: NDArray[np.float32]) -> NDArray[np.float32]:
        """Return a changed copy of velocity fields, of shape [ticks, height, width, 2]."""
        # The values stay as they are, since a closer view must not look quicker.
        rows, columns = self.kept.slices(*fields.shape[1:3])
        cropped = fields[:, rows, columns].copy()
        self._hide(cropped, 0)
        return cropped

    def apply_to_pictures(self, pictures: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """Return a changed copy of pictures, of shape [pictures, height, width, 3], at the same size."""
        height, width = pictures.shape[1:3]
        kept = self.kept.slices(height, width)
        changed = [cv2.resize(picture[kept], (width, height)) for picture in pictures]
        if self.colour:
            matrix = _colour_matrix(*self.colour)
            changed = [cv2.transform(picture, matrix) for picture in changed]
        stacked = np.stack(changed)
        self._hide(stacked, _MID_GREY)
        return stacked

    def _hide(self, frames: NDArray[Any], blank: int) -> None:
        if self.hidden:
            rows, columns = self.hidden.slices(*frames.shape[1:3])
            frames[:, rows, columns] = blank


def _colour_matrix(brightness: float, contrast: float, saturation: float) -> NDArray[np.float64]:
    """Return the 3 by 4 affine map that changes a pixel's red, green and blue by these factors."""
    channel_mix = saturation * np.eye(3) + (1 - saturation) / 3
    offset = np.full(3, _MID_GREY * (1 - contrast))
    return brightness * np.column_stack([contrast * channel_mix, offset])


def draw_augmentations(views: tuple[str, ...], clip_id: str, seed: int) -> dict[str, Augmentation]:
    """Return the augmentation of each of the views that has one, drawn from the clip's id and the seed."""
    return {view: _draw_augmentation(view, clip_id, seed) for view in views if view in _KEPT_SIDE}


def _draw_augmentation(view: str, clip_id: str, seed: int) -> Augmentation:
    # The draw depends on nothing else, so order, workers and resuming do not change it.
    digest = hashlib.sha256(ascii((view, clip_id, seed)).encode()).digest()
    rng = np.random.default_rng(list(digest))
    if view == "weak":
        return Augmentation(_draw_square(rng, _KEPT_SIDE[view]))
    brightness, contrast, saturation = rng.uniform(*_COLOUR_FACTOR, 3)
    kept = _draw_square(rng, _KEPT_SIDE[view])
    hidden = _draw_square(rng, _HIDDEN_SIDE)
    return Augmentation(kept, hidden, (brightness, contrast, saturation))


def _draw_square(rng: np.random.Generator, side_range: tuple[float, float]) -> Square:
    side = rng.uniform(*side_range)
    top = rng.uniform(0, 1 - side)
    left = rng.uniform(0, 1 - side)
    return Square(top, left, side)
