"""The appearance stream of one clip."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from adverb_mining.video.decoding import DisplayGeometry, Frame
from adverb_mining.video.encoder import Encoder
from adverb_mining.video.views import Augmentation

_PICTURES_AT_ONCE = 16


class AppearanceStream:
    """Turns a clip's frames into an encoder's vector for each second.

    The encoder sees its number of pictures from each second, evenly spaced: for an image model, the middle one.

    Args:
        geometry: The clip's size on a screen.
        augmentations: The change that makes each augmented view.
        fast: Whether to make the fast view too.
        encoder: The model.
    """

    def __init__(
        self, geometry: DisplayGeometry, augmentations: dict[str, Augmentation], fast: bool, encoder: Encoder
    ) -> None:
        self._augmentations = augmentations
        self._fast = fast
        self._encoder = encoder
        self._per_second = encoder.pictures_per_second

        self._height, self._width = encoder.preprocessing.size_before_crop(geometry.width, geometry.height)
        crop_height, crop_width = encoder.preprocessing.crop
        top = (self._height - crop_height) // 2
        left = (self._width - crop_width) // 2
        self._centre = np.s_[top : top + crop_height, left : left + crop_width]

        # A batch is an even number of seconds, so that it holds whole seconds of the fast view too.
        two_seconds = 2 * self._per_second
        self._batch_size = two_seconds * max(1, _PICTURES_AT_ONCE // two_seconds)
        self._batch: list[NDArray[np.uint8]] = []
        self._sampled = 0
        self._vectors: dict[str, list[NDArray[np.float32]]] = defaultdict(list)

    def add(self, frame: Frame) -> None:
        """Take the clip's next frame."""
        self._last_frame = frame
        while self._next_sample_time() < frame.end:
            self._sample(frame)

    def finish(self, end: float, seconds: int) -> dict[str, NDArray[np.float32]]:
        """Return the vectors of each view. A last second that is not whole is filled with the last frame.

        Args:
            end: When the clip ends. Only the motion stream needs it.
            seconds: How many vectors the plain view has.
        """
        wanted = seconds * self._per_second
        while self._sampled < wanted:
            self._sample(self._last_frame)
        surplus = self._sampled - wanted
        if surplus:
            del self._batch[-surplus:]
        if self._batch:
            self._encode_batch()
        return {view: np.concatenate(vectors) for view, vectors in self._vectors.items()}

    def _next_sample_time(self) -> float:
        return (self._sampled + 0.5) / self._per_second

    def _sample(self, frame: Frame) -> None:
        picture = frame.picture(self._width, self._height, "rgb24", self._encoder.preprocessing.scaling)
        self._batch.append(picture[self._centre])
        self._sampled += 1
        if len(self._batch) == self._batch_size:
            self._encode_batch()

    def _encode_batch(self) -> None:
        pictures = np.stack(self._batch)
        self._batch = []
        plain = self._encode(pictures)
        self._vectors["plain"].append(plain)
        for view, augmentation in self._augmentations.items():
            self._vectors[view].append(self._encode(augmentation.apply_to_pictures(pictures)))
        if self._fast:
            self._vectors["fast"].append(self._at_double_speed(pictures, plain))

    def _at_double_speed(self, pictures: NDArray[np.uint8], plain: NDArray[np.float32]) -> NDArray[np.float32]:
        if self._per_second == 1:
            return plain[::2]
        # An odd number of seconds is made even by repeating the last picture.
        padding = len(pictures) % (2 * self._per_second)
        every_other = np.arange(0, len(pictures) + padding, 2)
        return self._encode(pictures[np.minimum(every_other, len(pictures) - 1)])

    def _encode(self, pictures: NDArray[np.uint8]) -> NDArray[np.float32]:
        by_second = pictures.reshape(-1, self._per_second, *pictures.shape[1:])
        return self._encoder.encode(by_second)
