"""Film recorded human motion as figures: ten actions, performed by three actors in named manners.

The motion is Bandai Namco Research's Motiondataset-2 (Kobayashi et al., 2023; CC BY-NC 4.0), as 16 joints at 15
frames a second. The clips are recorded motion, drawn as figures, and not footage of people.
"""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import pandas as pd
from synthetic_clips import shifted, texture, write_grey_clip

ADVERBS = {"active": "energetically", "exhausted": "wearily", "youthful": "youthfully", "elderly": "frailly"}
"""The adverb of each style that has an opposite."""
ANTONYMS = {"energetically": "wearily", "youthfully": "frailly"}
RATE = 15
FRAMES = 2 * RATE
"""A take's length gives its style away, so every clip has this one."""
SIDE = 128
TAKES_A_VIDEO = 4
"""Takes with neighbouring numbers look alike. This many count as one video, so every split keeps them in one part."""
DIVISIONS = {"train": 0.6, "validation": 0.1, "test": 0.3}

_FOCAL_LENGTH = 1.6 * SIDE
_AIM_HEIGHT = 100
_FRACTION_BITS = 4  # OpenCV draws between pixels in fixed point


class Bone(NamedTuple):
    """The two joints of a bone, and its thickness in centimetres."""

    start: str
    end: str
    thickness: float


def _limbs(side: str) -> list[Bone]:
    return [
        Bone("Neck", f"UpperArm_{side}", 12),
        Bone(f"UpperArm_{side}", f"LowerArm_{side}", 10),
        Bone(f"LowerArm_{side}", f"Hand_{side}", 8),
        Bone("Hips", f"UpperLeg_{side}", 16),
        Bone(f"UpperLeg_{side}", f"LowerLeg_{side}", 15),
        Bone(f"LowerLeg_{side}", f"Foot_{side}", 11),
    ]


_BONES = [Bone("Hips", "Chest", 26), Bone("Chest", "Neck", 28), Bone("Neck", "Head", 19), *_limbs("L"), *_limbs("R")]


class Camera(NamedTuple):
    """How the clips of one corpus are filmed. Each clip draws its own viewpoint, from any side.

    Attributes:
        name: The corpus's name.
        elevation: The range of the angle above the ground, in degrees.
        distance: The range of the distance to the figure, in centimetres.
        shake: How far a hand-held picture wanders, in pixels.
        noise: The sensor's noise, in grey levels.
    """

    name: str
    elevation: tuple[float, float]
    distance: tuple[float, float]
    shake: float
    noise: float


STEADY = Camera("steady", (0, 20), (400, 550), 0, 0)
HAND_HELD = Camera("hand-held", (20, 45), (500, 700), 1.5, 4)


class Performances:
    """The takes in a joints.npz file.

    Attributes:
        takes: A row for each take, with its action, style, video and division.
    """

    def __init__(self, path: Path) -> None:
        stored = np.load(path)
        self._joint_names = list(stored["joint_names"])
        self._joints = stored["joints"].transpose(2, 0, 1)
        takes = pd.DataFrame({name: stored[name] for name in ("clip_id", "action", "style", "take", "frames")})
        takes["first_frame"] = takes["frames"].cumsum() - takes["frames"]
        block = (takes["take"] - 1) // TAKES_A_VIDEO
        takes["video_id"] = takes["action"] + "_" + takes["style"] + "_" + block.astype(str)
        # Each division is one run of an action's takes in a style, so few neighbours fall on two sides.
        blocks = block.groupby([takes["action"], takes["style"]]).transform("max") + 1
        limits = np.cumsum([0, *DIVISIONS.values()])
        takes["split"] = pd.cut((block + 0.5) / blocks, limits, labels=list(DIVISIONS))
        self.takes = takes

    def film(self, takes: pd.DataFrame, camera: Camera, folder: Path) -> None:
        """Write a clip of each of the takes into the folder, unless it is there."""
        folder.mkdir(parents=True, exist_ok=True)
        for take in takes.itertuples():
            path = folder / f"{camera.name}_{take.clip_id}.mp4"
            if not path.exists():
                rng = np.random.default_rng(zlib.crc32(path.stem.encode()))
                poses = self._joints[take.first_frame + _fixed_length(take.frames, rng)]
                write_grey_clip(path, list(self._pictures(poses, camera, rng)), RATE)

    def _pictures(self, poses: np.ndarray, camera: Camera, rng: np.random.Generator) -> Iterator[np.ndarray]:
        points, depths = _project(poses, camera, rng)
        ground = texture(SIDE, 30, 110, rng)
        shades = rng.uniform(140, 255, len(_BONES))
        wander = camera.shake * np.cumsum(rng.standard_normal((FRAMES, 2)), axis=0) / 3
        number_of = self._joint_names.index
        ends = np.array([(number_of(bone.start), number_of(bone.end)) for bone in _BONES])
        for frame in range(FRAMES):
            picture = cv2.convertScaleAbs(shifted(ground, wander[frame]))
            places = np.rint((points[frame] + wander[frame]) * 2**_FRACTION_BITS).astype(int)
            bone_depths = depths[frame][ends].mean(axis=1)
            for bone in np.argsort(-bone_depths):
                start, end = places[ends[bone]].tolist()
                thickness = max(1, round(_BONES[bone].thickness * _FOCAL_LENGTH / bone_depths[bone]))
                cv2.line(picture, start, end, shades[bone], thickness, cv2.LINE_AA, _FRACTION_BITS)
            if camera.noise:
                picture = cv2.convertScaleAbs(picture + camera.noise * rng.standard_normal(picture.shape, np.float32))
            yield picture


def annotations(takes: pd.DataFrame, camera: Camera) -> pd.DataFrame:
    """Return the table that `split` reads, for these takes as this camera filmed them."""
    table = takes[["video_id", "action", "split"]].copy()
    table["clip_id"] = camera.name + "_" + takes["clip_id"]
    table["adverb"] = takes["style"].map(ADVERBS)
    table["corpus"] = camera.name
    return table


def _fixed_length(frames: int, rng: np.random.Generator) -> np.ndarray:
    """Return FRAMES frames of a take: a random stretch of a long one, or a short one played to and fro."""
    if frames >= FRAMES:
        return rng.integers(frames - FRAMES + 1) + np.arange(FRAMES)
    to_and_fro = np.concatenate([np.arange(frames), np.arange(frames - 2, 0, -1)])
    return np.resize(to_and_fro, FRAMES)


def _project(poses: np.ndarray, camera: Camera, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return each joint's place in the picture and its depth, from a viewpoint that faces the middle of the path."""
    azimuth = rng.uniform(0, 2 * np.pi)
    elevation = np.radians(rng.uniform(*camera.elevation))
    distance = rng.uniform(*camera.distance)
    aim = poses[:, 0].mean(axis=0)
    aim[1] = _AIM_HEIGHT
    back = np.array([np.sin(azimuth) * np.cos(elevation), np.sin(elevation), np.cos(azimuth) * np.cos(elevation)])
    right = np.array([np.cos(azimuth), 0, -np.sin(azimuth)])
    down = np.cross(right, back)
    offsets = poses - aim
    depths = np.maximum(distance - offsets @ back, 100)  # a runner never passes through the lens
    points = SIDE / 2 + _FOCAL_LENGTH * (offsets @ np.column_stack([right, down])) / depths[..., None]
    return points, depths
