"""How fast the two streams are, and whether the motion stream tells speed and direction on real clips.

python benchmarks/features.py [--videos FOLDER] [--only telling,motion,appearance,import]
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

import adverb_mining
from adverb_mining import MOTION_COLUMNS, open_store
from adverb_mining.clips.clip_names import clips_in

COPIES = {
    "control": "scale=-2:240",
    "doubled": "setpts=PTS/2,fps=source_fps",
    "reversed": "reverse",
}
SPEED = MOTION_COLUMNS.index("speed_mean")
AMOUNT = MOTION_COLUMNS.index("amount_mean")
SIGNED = [MOTION_COLUMNS.index(f"{signal}_mean") for signal in ("right", "down", "expansion", "rotation")]
ENCODERS = {"facebook/dinov2-small": 20, "microsoft/xclip-base-patch32": 4}
"""With the number of clips to time each on."""


def compare_copies(video: Path, work: Path) -> dict[str, float]:
    """Set each second of a clip beside the same footage in each copy. The control changes only size and quality."""
    (work / "clips").mkdir(parents=True)
    shutil.copy(video, work / "clips" / f"original{video.suffix}")
    for name, change in COPIES.items():
        encoding = ["-an", "-preset", "ultrafast", "-crf", "26", "-threads", "1"]
        command = ["ffmpeg", "-v", "error", "-i", video, "-vf", change, *encoding, work / "clips" / f"{name}.mp4"]
        subprocess.run(command, check=True)
    store = adverb_mining.features(work / "clips", work / "store", streams="motion", views="fast", workers=1).store
    original = store.clip("original")
    control = store.clip("control")
    backwards = store.clip("reversed")[::-1]
    doubled = np.repeat(store.clip("doubled"), 2, axis=0)[: len(original)]
    fast = np.repeat(store.clip("original", "fast"), 2, axis=0)[: len(original)]

    def distances(first, second):
        return np.linalg.norm(first - second, axis=1)

    def ratio(copy, column):  # undoing the vector's compression
        return np.sinh(2 * copy[:, column]).mean() / np.sinh(2 * original[:, column]).mean()

    def direction(copy):
        return np.corrcoef(original[:, SIGNED].ravel(), copy[:, SIGNED].ravel())[0, 1]

    figures = {"seconds": len(original)}
    for name, copy in {"control": control, "doubled": doubled, "reversed": backwards}.items():
        is_further = distances(original, copy) > distances(original, control)
        figures |= {
            f"{name}: speed over the original's": ratio(copy, SPEED),
            f"{name}: amount over the original's": ratio(copy, AMOUNT),
            f"{name}: correlation of direction": direction(copy),
            f"{name}: distance": distances(original, copy).mean(),
            f"{name}: seconds further than the control": is_further.sum(),
        }
    return figures | {"fast view: distance from the doubled copy": distances(fast, doubled).mean()}


def command_seconds(*words: object) -> float:
    """Time the whole command, with its start-up and its writing."""
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "adverb_mining", *map(str, words)], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def rate(videos: list[Path], count: int, work: Path, *options: str) -> float:
    """Return seconds of video for each second of waiting."""
    with tempfile.TemporaryDirectory(dir=work) as folder:
        clips = Path(folder, "clips")
        out = Path(folder, "store")
        clips.mkdir()
        for number in range(count):
            video = videos[number % len(videos)]
            shutil.copy(video, clips / f"{number}{video.suffix}")
        waited = command_seconds("features", clips, "--out", out, *options)
        return len(open_store(out).vectors()) / waited


def grey_pictures(capture: cv2.VideoCapture, height: int) -> list[np.ndarray]:
    """Return every frame of a capture in grey, at this height."""
    pictures = []
    while True:
        _, frame = capture.read()
        if frame is None:
            return pictures
        width = round(height * frame.shape[1] / frame.shape[0])
        pictures.append(cv2.resize(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), (width, height)))


def usual_flow_rate(videos: list[Path]) -> float:
    """Time OpenCV's tutorial loop, on all cores: Farneback flow between all frames, 256 pixels high as for I3D."""
    started = time.perf_counter()
    seconds = 0.0
    for video in videos:
        capture = cv2.VideoCapture(str(video))
        pictures = grey_pictures(capture, 256)
        for before, after in pairwise(pictures):
            cv2.calcOpticalFlowFarneback(before, after, None, 0.5, 3, 15, 3, 5, 1.2, 0)
        seconds += len(pictures) / capture.get(cv2.CAP_PROP_FPS)
    return seconds / (time.perf_counter() - started)


def import_rate(count: int, work: Path) -> float:
    """Return how many clips of I3D's shape are imported a second."""
    (work / "i3d").mkdir()
    rng = np.random.default_rng(0)
    for number in range(count):
        for stream in ("rgb", "flow"):
            np.savez(work / "i3d" / f"{number}_{stream}.npz", rng.random((10, 1024), np.float32))
    return count / command_seconds("import-features", work / "i3d", "--out", work / "imported")


def main() -> None:
    """Run the parts that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "--videos", type=Path, default=Path(__file__).resolve().parents[2] / "shared" / "data" / "videos"
    )
    parser.add_argument("--only", default="telling,motion,appearance,import")
    arguments = parser.parse_args()
    videos = list(clips_in(arguments.videos).values())
    parts = arguments.only.split(",")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        if "telling" in parts:
            for video in videos:
                print(video.name)
                for name, figure in compare_copies(video, work / video.stem).items():
                    print(f"  {name}: {figure:.3g}")
        if "motion" in parts:
            ours = rate(videos, 60, work, "--streams", "motion")
            usual = usual_flow_rate(videos)
            print(f"motion, 60 clips: {ours:.0f} times real time")
            print(f"usual Farneback loop: {usual:.1f} times real time (ours is {ours / usual:.0f} times as fast)")
            with_views = rate(videos, 60, work, "--streams", "motion", "--views", "all")
            print(f"motion with all views, 60 clips: {with_views:.0f} times real time")
        if "appearance" in parts:
            for encoder, count in ENCODERS.items():
                ours = rate(videos, count, work, "--streams", "appearance", "--encoder", encoder)
                print(f"appearance by {encoder}, {count} clips: {ours:.1f} times real time")
        if "import" in parts:
            print(f"import of 3,000 clips of I3D: {import_rate(3000, work):,.0f} clips a second")


if __name__ == "__main__":
    main()
