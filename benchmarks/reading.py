"""CPU time and peak memory of reading alone, for each format. The made-up files are written to FOLDER once."""

import argparse
import multiprocessing
import re
import time
from pathlib import Path

import numpy as np
import pandas as pd

from adverb_mining.corpora.clip_columns import TableOptions
from adverb_mining.corpora.locating import locate
from adverb_mining.corpora.sources import read_corpora
from adverb_mining.dataset.annotation_tables import read_rows
from adverb_mining.searching.score_table import read_scores

CAPTIONS_A_CLIP = 10
CUES_A_FILE = 100
ROWS_A_FILE = 50


def write_files(folder, scale):
    folder.mkdir(parents=True)
    numbers = pd.Series(np.arange(int(1_000_000 * scale)))
    clips = numbers // CAPTIONS_A_CLIP
    table = pd.DataFrame({"clip_id": "clip" + clips.astype(str), "video_id": "video" + (clips // 5).astype(str)})
    table["start"] = clips % 5 * 10.5
    table["end"] = table.start + 8
    table["caption"] = "A man slowly stirs the soup in kitchen " + numbers.astype(str)
    table.to_csv(folder / "captions.csv", index=False)
    table.assign(caption=table.caption + ', and says "done"').to_csv(folder / "captions-quoted.csv", index=False)
    table.to_json(folder / "captions.jsonl", orient="records", lines=True)
    table.to_json(folder / "captions.json", orient="records")
    table.to_parquet(folder / "captions.parquet")
    lists = table.caption.to_numpy().reshape(-1, CAPTIONS_A_CLIP).tolist()
    table[::CAPTIONS_A_CLIP].assign(caption=lists).to_parquet(folder / "captions-lists.parquet")
    table.assign(action="stir", adverb="slowly").to_csv(folder / "annotations.csv", index=False)
    write_folders(folder, scale)
    scores = np.random.default_rng(0).random((int(30_000 * scale), 1000), np.float32).round(4)
    frame = pd.DataFrame(scores).add_prefix("concept ")
    frame.insert(0, "clip_id", "clip" + frame.index.astype(str))
    frame.to_csv(folder / "scores.csv", index=False)
    frame.to_parquet(folder / "scores.parquet")


def write_folders(folder, scale):
    (folder / "tables").mkdir()
    for video in range(int(3000 * scale)):
        rows = [f"video{video},{row},{row + 1},A man slowly stirs the soup\n" for row in range(ROWS_A_FILE)]
        (folder / "tables" / f"video{video}.csv").write_text("video_id,start,end,caption\n" + "".join(rows))
    (folder / "subtitles").mkdir()
    cues = []
    for cue in range(CUES_A_FILE):
        minute = f"{cue // 60:02}:{cue % 60:02}"
        cues.append(f"{cue + 1}\n{minute}:01,000 --> {minute}:04,500\nNow stir the soup slowly, {cue} times.\n\n")
    for video in range(int(1000 * scale)):
        (folder / "subtitles" / f"video{video}.en.srt").write_text("".join(cues))


def count_rows(path):
    if path.stem == "scores":
        return len(read_scores(path).clip_ids)
    if path.stem == "annotations":
        return len(read_rows(path, "made-up"))
    (reading,) = read_corpora(locate(path), TableOptions())
    return sum(map(len, reading.batches()))


def measure(path):
    start = time.process_time()
    rows = count_rows(path)
    seconds = time.process_time() - start
    kilobytes = int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1])
    print(f"{path.name:24} {rows:>10,} rows {seconds:6.2f} s {kilobytes // 1024:6} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=1, help="1 is a million captions")
    parser.add_argument("--only", default="*", help="a pattern of the files' names")
    arguments = parser.parse_args()
    if not arguments.folder.exists():
        write_files(arguments.folder, arguments.scale)
    for path in sorted(arguments.folder.glob(arguments.only)):
        process = multiprocessing.get_context("spawn").Process(target=measure, args=[path])
        process.start()
        process.join()


if __name__ == "__main__":
    main()
