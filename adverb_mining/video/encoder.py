"""A frozen image or video model of transformers, as a function from a second's pictures to a vector."""

import json
import threading
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from adverb_mining.errors import AdverbMiningError
from adverb_mining.video.devices import choose_device
from adverb_mining.video.encoder_files import EncoderFiles
from adverb_mining.video.preprocessing import Preprocessing
from adverb_mining.video.pretrained import load_model, refusing_failure

_loading_lock = threading.Lock()


class Encoder:
    """A pretrained model, loaded on a device and tried on one blank second.

    Attributes:
        preprocessing: How its pictures must be scaled and cropped.
        pictures_per_second: How many pictures it is shown of each second. An image model is shown one.
    """

    def __init__(self, files: EncoderFiles, device: str | None) -> None:
        self._device = choose_device(device)
        folder = files.folder()
        fix = "Give `encoder` an image or video model of transformers"
        with refusing_failure(f"{files.name}: cannot be used as an encoder", fix):
            self._load_preprocessing(folder)
            self._load_model(folder)
            blank_second = np.zeros((1, self.pictures_per_second, *self.preprocessing.crop, 3), np.uint8)
            self.encode(blank_second)

    def _load_preprocessing(self, folder: Path) -> None:
        config = json.loads((folder / "preprocessor_config.json").read_bytes())
        self.preprocessing = Preprocessing(config)
        # Folding the rescaling into these two saves a pass over the pixels.
        factor = self.preprocessing.rescale_factor
        self._mean = torch.tensor(self.preprocessing.mean, device=self._device) / factor
        self._std = torch.tensor(self.preprocessing.std, device=self._device) / factor

    def _load_model(self, folder: Path) -> None:
        model, self._can_use_pooler = load_model(folder)
        vision_config = getattr(model.config, "vision_config", model.config)
        num_frames = getattr(vision_config, "num_frames", None)
        self._takes_video = num_frames is not None
        self.pictures_per_second: int = num_frames or 1
        self._model = model.to(self._device)

    @torch.inference_mode()
    def encode(self, pictures: NDArray[np.uint8]) -> NDArray[np.float32]:
        """Turn pictures of shape [seconds, pictures a second, height, width, 3] into one vector a second."""
        try:
            pixels = (torch.from_numpy(pictures).to(self._device) - self._mean) / self._std
            pixels = pixels.movedim(-1, -3)
            if not self._takes_video:
                pixels = pixels[:, 0]
            return self._vectors(pixels).flatten(1).cpu().numpy()
        except torch.OutOfMemoryError:
            raise AdverbMiningError("The GPU's memory is full. Run again to resume, with fewer `workers`.") from None

    def _vectors(self, pixels: Any) -> Any:
        # Models of pictures and text together give vectors in the space that they share with text.
        for projection in ("get_video_features", "get_image_features"):
            if hasattr(self._model, projection):
                return getattr(self._model, projection)(pixel_values=pixels).pooler_output
        output = self._model(pixel_values=pixels)
        if self._can_use_pooler and output.get("pooler_output") is not None:
            return output.pooler_output
        states = output.last_hidden_state
        if states.ndim == 3:  # a transformer's tokens
            return states.mean(dim=1)
        return states.mean(dim=(2, 3))  # a convolutional network's grid


def load_encoder(files: EncoderFiles, device: str | None) -> Encoder:
    """Return the encoder in these files, on this device."""
    # Each process keeps its last encoder, and the threads of a Dask worker share it.
    with _loading_lock:
        return _cached_encoder(files, device)


@lru_cache(maxsize=1)
def _cached_encoder(files: EncoderFiles, device: str | None) -> Encoder:
    return Encoder(files, device)
