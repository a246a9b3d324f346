"""How an encoder wants its pictures, read from its preprocessor_config.json.

FFmpeg scales the frames as they are decoded, which is far cheaper than the model's own processor.
"""

from typing import Any

_PILLOW_BICUBIC = 3
_ROUNDING_SLACK = 1e-6


class Preprocessing:
    """The scaling, centre crop and normalisation of a model's image processor.

    Attributes:
        scaling: FFmpeg's name for the method of scaling.
        crop: The height and width that the model is shown.
        rescale_factor: What pixel values from 0 to 255 are multiplied by.
        mean: What is subtracted from them after that, for each channel or for all.
        std: What they are then divided by.
    """

    def __init__(self, config: dict[str, Any]) -> None:
        self.scaling = "BICUBIC" if config.get("resample") == _PILLOW_BICUBIC else "BILINEAR"
        self._read_sizes(config)
        self.rescale_factor = 1
        if config.get("do_rescale", True):
            self.rescale_factor = config.get("rescale_factor", 1 / 255)
        self.mean = 0
        self.std = 1
        if config.get("do_normalize", True):
            self.mean = config["image_mean"]
            self.std = config["image_std"]

    def _read_sizes(self, config: dict[str, Any]) -> None:
        size = config["size"]
        crop = size
        if config.get("do_center_crop", True) and config.get("crop_size"):
            crop = config["crop_size"]
        self.crop = _height_and_width(crop)

        kept_share = config.get("crop_pct")
        if kept_share and crop is size:
            self._resized = _height_and_width(int(self.crop[0] / kept_share))
        else:
            self._resized = _height_and_width(size)

        by_shorter_side = "shortest_edge" in size if isinstance(size, dict) else config.get("do_center_crop")
        self._keeps_shape = bool(by_shorter_side or kept_share)

    def size_before_crop(self, width: float, height: float) -> tuple[int, int]:
        """Return the height and width to scale to, for a picture of this width and height."""
        new_height, new_width = self._resized
        if self._keeps_shape:
            scale = new_height / min(width, height)
            new_height = int(height * scale + _ROUNDING_SLACK)
            new_width = int(width * scale + _ROUNDING_SLACK)
        crop_height, crop_width = self.crop
        return max(new_height, crop_height), max(new_width, crop_width)


def _height_and_width(size: int | dict[str, int]) -> tuple[int, int]:
    if isinstance(size, int):
        return size, size
    if "height" in size:
        return size["height"], size["width"]
    return size["shortest_edge"], size["shortest_edge"]
