"""Render synthetic clips whose motion really is quick or slow, upwards or downwards, continuous or periodic.

Every clip has all three qualities, and is labelled with only one of them, as a caption would. Each action and adverb
has the same number of clips in each division, so counting labels tells nothing.
"""

import itertools
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np

ACTIONS = ("slide", "spin", "wave", "grow", "stretch", "shake")
ANTONYMS = (("quickly", "slowly"), ("upwards", "downwards"), ("continuously", "periodically"))
SIDE = 96
RATE = 16
SECONDS = 3


class Domain(NamedTuple):
    """How the clips of one corpus look. Lengths are in pixels, and speeds in pixels a second."""

    name: str
    radius: tuple[float, float]
    slow: tuple[float, float]
    quick: tuple[float, float]
    camera_drift: float
    noise: float


SOURCE = Domain("synthetic", (14, 19), (7, 12), (22, 32), 0, 0)
TARGET = Domain("synthetic-shifted", (10, 14), (11, 17), (30, 42), 4, 5)


def render_corpus(folder: Path, domain: Domain, clips_a_pair: dict[str, int], actions: Sequence[str] = ACTIONS) -> Path:
    """Write the clips to `folder/clips`, and return the file of their annotations."""
    rows = []
    for division, count in clips_a_pair.items():
        for action, adverb, _ in itertools.product(actions, itertools.chain(*ANTONYMS), range(count)):
            clip_id = f"{domain.name}-{len(rows):04}"
            rows.append(
                {"clip_id": clip_id, "corpus": domain.name, "action": action, "adverb": adverb, "split": division}
            )
    text = ",".join(rows[0]) + "\n"
    for row in rows:
        text += ",".join(row.values()) + "\n"
    table = folder / "annotations.csv"
    if any(folder.glob("*")) and not (table.is_file() and table.read_text() == text):
        raise SystemExit(f"{folder}: holds other files. Give a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    table.write_text(text)
    (folder / "clips").mkdir(exist_ok=True)
    for row in rows:
        path = folder / "clips" / f"{row['clip_id']}.mp4"
        if not path.exists():
            write_clip(path, domain, row["action"], row["adverb"])
    return table


def write_clip(path: Path, domain: Domain, action: str, adverb: str) -> None:
    """Render one clip. Its file's name decides all that is random in it."""
    rng = np.random.default_rng(zlib.crc32(path.stem.encode()))
    qualities = {adverb if adverb in pair else pair[rng.integers(2)] for pair in ANTONYMS}
    write_grey_clip(path, pictures(domain, action, qualities, rng), RATE)


def write_grey_clip(path: Path, frames: list[np.ndarray], rate: int) -> None:
    """Write square grey frames as a clip, which appears only once it is whole."""
    side = len(frames[0])
    partial = path.with_name(f".{path.stem}.part")
    with av.open(str(partial), "w", format="mp4") as container:
        stream = container.add_stream("mpeg4", rate, {"threads": "1"}, width=side, height=side, bit_rate=300_000)
        for picture in frames:
            planes = np.vstack([picture, np.full((side // 2, side), 128, np.uint8)])  # grey, in YUV
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, format="yuv420p")))
        container.mux(stream.encode())
    partial.replace(path)


def pictures(domain: Domain, action: str, qualities: set[str], rng: np.random.Generator) -> list[np.ndarray]:
    """Return the frames of a textured disc that crosses a textured ground, and comes back in at the other edge."""
    time = np.arange(RATE * SECONDS) / RATE
    moving = np.ones(len(time))
    if "periodically" in qualities:
        moving = (time / rng.uniform(0.8, 1.2) + rng.random()) % 1 < 0.55
    clock = np.cumsum(moving) / RATE
    speed = rng.uniform(*(domain.quick if "quickly" in qualities else domain.slow))
    travel = speed * (clock - clock[-1] / 2) * (-1 if "upwards" in qualities else 1)
    middle = SIDE * rng.uniform(0.35, 0.65, 2)
    drift = domain.camera_drift * rng.uniform(-1, 1, 2)
    radius = rng.uniform(*domain.radius)
    phase = rng.uniform(0, 2 * np.pi)
    ground = texture(SIDE, 40, 130, rng)
    skin = texture(64, 90, 255, rng)
    disc = cv2.merge([skin, cv2.circle(np.zeros((64, 64), np.float32), (32, 32), 31, 1, -1)])
    noise = domain.noise * rng.standard_normal((2 * SIDE, SIDE), np.float32)
    frames = []
    for now, time_moved, down in zip(time, clock, travel, strict=True):
        shape, aside = _pose(action, time_moved, phase)
        shape *= radius / 32
        place = np.array([middle[0] + aside, SIDE / 2]) - shape @ [32, 32]
        drawn = cv2.warpAffine(disc, np.column_stack([shape, place]), (SIDE, SIDE))
        drawn = shifted(drawn, drift * now + [0, middle[1] - SIDE / 2 + down])
        behind = shifted(ground, drift * now) + noise[rng.integers(SIDE) :][:SIDE]
        frames.append(cv2.convertScaleAbs(behind + (drawn[..., 0] - behind) * drawn[..., 1]))
    return frames


def _pose(action: str, time: float, phase: float) -> tuple[np.ndarray, float]:
    """Return how the action has changed the disc's shape, and how far aside it has moved it."""
    turn = 1.2 * time if action == "spin" else 0
    wide = {"grow": 0.7 + 0.25 * time, "stretch": 0.7 + 0.4 * time}.get(action, 1)
    high = wide if action == "grow" else 1
    aside = {"wave": 4 * np.sin(3 * time + phase), "shake": np.sin(14 * time + phase)}.get(action, 0)
    return np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]]) * [wide, high], aside


def shifted(picture: np.ndarray, by: np.ndarray) -> np.ndarray:
    """Return the picture moved right and down. What leaves at one edge comes back at the other."""
    return cv2.warpAffine(picture, np.column_stack([np.eye(2), by]), picture.shape[:2], borderMode=cv2.BORDER_WRAP)


def texture(side: int, darkest: float, lightest: float, rng: np.random.Generator) -> np.ndarray:
    """Return a square of random blotches."""
    return cv2.resize(rng.uniform(darkest, lightest, (side // 6, side // 6)).astype(np.float32), (side, side))
