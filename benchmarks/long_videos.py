"""The splits of a corpus of a few long videos: a table of annotations, with its clips spread at random over videos."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import adverb_mining

VIDEO_COUNTS = (10, 20, 40, 80, 200, 800)
TASKS = ("seen", "unseen-composition", "contrast")


def spread(rows: pd.DataFrame, videos: int) -> pd.DataFrame:
    """The `rows` with no division, and with each clip in one of that many `videos`."""
    clip_numbers, clips = pd.factorize(rows.clip_id)
    video_of_clip = np.random.default_rng(videos).integers(videos, size=len(clips))
    names = [f"v{number}" for number in video_of_clip[clip_numbers]]
    return rows.drop(columns=["division", "row_id"]).assign(youtube_id=names)


def table_line(rows: pd.DataFrame, videos: int) -> str:
    """The sizes of train and test in each task's split, when the `rows` lie in that many `videos`."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.parquet"
        spread(rows, videos).to_parquet(path)
        splits = adverb_mining.split(path, Path(folder) / "out").splits
    cells = [str(videos)]
    for task in TASKS:
        sizes = splits[f"{rows.corpus[0]}-{task}"]["rows"]
        cells.append(f"{sizes['train']:,} and {sizes['test']:,} ({sizes['test'] / len(rows):.0%})")
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("annotations", type=Path, help="one corpus's Parquet file")
    annotations = pd.read_parquet(parser.parse_args().annotations)
    for count in VIDEO_COUNTS:
        print(table_line(annotations, count))
