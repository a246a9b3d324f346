"""Time the commands that match rows with files, on a folder of many small files. Nothing is decoded.

python benchmarks/large_folder.py WORK_FOLDER [FILES]
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import adverb_mining
from adverb_mining.clips.clip_names import clips_in

SUBFOLDERS = 100


def prepare(work: Path, count: int) -> None:
    """Write videos in subfolders, their annotations, their feature files, and a folder of clips with its ledger."""
    names = [f"take{number}" for number in range(count)]
    places = [f"day{number % SUBFOLDERS}/{name}" for number, name in enumerate(names)]
    for kind in ("videos", "arrays"):
        for number in range(SUBFOLDERS):
            (work / kind / f"day{number}").mkdir(parents=True)
    (work / "clips").mkdir()
    ledger = []
    for name, place in zip(names, places, strict=True):
        (work / "videos" / f"{place}.mp4").write_text("video")
        (work / "clips" / f"{name}.mp4").write_text("video")
        np.save(work / "arrays" / f"{place}.npy", np.ones((1, 2), np.float32))
        entry = {"id": name, "video": f"{place}.mp4", "start": 0.0, "end": 1.0, "state": "done", "attempts": 1}
        ledger.append(json.dumps({"format_version": 1, "file": f"{name}.mp4", "size": 5} | entry) + "\n")
    (work / "clips" / ".clips-ledger.jsonl").write_text("".join(ledger))
    rows = pd.DataFrame({"clip_id": names, "youtube_id": [f"{place}.mp4" for place in places]})
    adverbs = np.resize(["slowly", "quickly"], count)
    rows = rows.assign(start_time=0, end_time=1, action="walk", adverb=adverbs)
    rows.to_csv(work / "rows.csv", index=False)
    rows.assign(youtube_id="/mnt/old/" + rows["youtube_id"]).to_csv(work / "moved.csv", index=False)


def main(work: Path, count: int) -> None:
    """Print the processor time of each job."""
    if not work.exists():
        prepare(work, count)
    rows = work / "rows.csv"
    videos = work / "videos"
    jobs = {
        "--from, nothing cut yet": lambda: adverb_mining.download_clips(rows, work / "empty", from_=videos, limit=0),
        "--from, another machine's paths": lambda: adverb_mining.download_clips(
            work / "moved.csv", work / "moved", from_=videos, limit=0
        ),
        "--from, first run on an earlier release's clips": lambda: adverb_mining.download_clips(
            rows, work / "clips", from_=videos
        ),
        "--from, all done": lambda: adverb_mining.download_clips(rows, work / "clips", from_=videos),
        "--only-clips, own videos": lambda: adverb_mining.split(rows, work / "dataset", only_clips=videos),
        "--only-clips, our clips": lambda: adverb_mining.split(rows, work / "dataset", only_clips=work / "clips"),
        "features, finding the clips": lambda: clips_in(videos),
        "import-features": lambda: adverb_mining.import_features(work / "arrays", work / "store", replace=True),
    }
    for name, job in jobs.items():
        began = time.process_time()
        job()
        print(f"{name}: {time.process_time() - began:.1f} s", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 100_000)
