"""Mining ten million distinct captions, and splitting a million annotations.

The captions are the real ones, repeated with a numbered ending that makes each distinct.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from captions import standard
from timing import COMMAND, measure

from adverb_mining.vocabulary.recipe import load_recipe

MILLION = 1_000_000
ROWS_A_VIDEO = 3


def write_captions(real: pd.Series, count: int, path: Path) -> None:
    """Write `count` distinct captions to `path`, made from the `real` ones."""
    for start in range(0, count, len(real)):
        end = min(start + len(real), count)
        numbers = pd.Series(range(start, end)).astype("str")
        texts = real[: len(numbers)] + " " + numbers
        pd.DataFrame({"clip_id": numbers, "caption": texts}).to_csv(path, index=False, mode="a", header=start == 0)


def write_annotations(count: int, path: Path) -> None:
    """Write `count` random annotations to `path`, with long-tailed actions and adverbs."""
    rng = np.random.RandomState(0)
    vocabulary = load_recipe().vocabulary
    rows = pd.DataFrame({"clip_id": np.arange(count).astype(str), "caption": "A made-up caption of a usual length."})
    for column, words in (("clustered_action", vocabulary.actions), ("clustered_adverb", vocabulary.adverbs)):
        names = sorted(set(words.values()))
        weights = 1 / np.arange(1, len(names) + 1)
        rows[column] = rng.choice(names, count, p=weights / weights.sum())
    rows["youtube_id"] = rng.randint(count // ROWS_A_VIDEO, size=count).astype(str)
    rows.to_parquet(path)


def time_mining(real: pd.Series, millions: float, work: Path) -> None:
    """Print the cost of mining that many `millions` of captions, made from the `real` ones in the folder `work`."""
    path = work / f"{millions}.csv"
    write_captions(real, int(millions * MILLION), path)
    cost = measure(*COMMAND, "mine", path, "--out", work / "mentions.parquet")
    rate = f"{cost.seconds / millions:.1f} s a million"
    memory = f"{cost.largest_process_mb:,.0f} MB a process"
    print(f"mine {millions:g} million: {cost.seconds:.0f} s, {rate}, {memory}", flush=True)


def time_splitting(work: Path) -> None:
    """Print the cost of splitting a million annotations in the folder `work`."""
    write_annotations(MILLION, work / "million.parquet")
    cost = measure(*COMMAND, "split", work / "million.parquet", "--out", work / "out")
    splits = list(work.glob("out/splits/*"))
    print(f"split 1 million into {len(splits)} splits: {cost.seconds:.0f} s, {cost.largest_process_mb:,.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--millions", type=float, nargs="*", default=[1, 10])
    arguments = parser.parse_args()
    shuffled = standard(arguments.data).caption.sample(frac=1, random_state=0, ignore_index=True)
    real = shuffled.str.replace("\n", " ")
    with tempfile.TemporaryDirectory() as folder:
        for millions in arguments.millions:
            time_mining(real, millions, Path(folder))
        time_splitting(Path(folder))
