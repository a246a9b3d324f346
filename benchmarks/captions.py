"""Real captions as one CSV, for the benchmarks and for `make parser`.

DATA is a folder with `captions/{vatex,msr-vtt,activitynet,other}` and `published/datasets`.
"""

import argparse
import json
from pathlib import Path

import pandas as pd

from adverb_mining.corpora.clip_columns import TableOptions
from adverb_mining.corpora.known import STANDARD
from adverb_mining.corpora.locating import locate
from adverb_mining.corpora.sources import read_corpora

COLUMNS = ["clip_id", "caption"]


def standard(data: Path) -> pd.DataFrame:
    """Return every caption of the three corpora in `data`."""
    folders = [data / "captions" / name for name in STANDARD]
    frames = []
    for reading in read_corpora(locate(folders), TableOptions()):
        for batch in reading.batches():
            frames.append(batch.select(COLUMNS).to_pandas())
    return pd.concat(frames)


def published(data: Path) -> pd.DataFrame:
    """Return the rows of the three published adverb datasets in `data`."""
    files = sorted(data.glob("published/datasets/*/annotations.csv"))
    return pd.concat(pd.read_csv(file).assign(dataset=file.parent.name) for file in files)


def other(data: Path) -> pd.DataFrame:
    """Return the sentences of Charades, Charades-STA, QVHighlights and YouCook2 in `data`."""
    folder = data / "captions" / "other"
    charades = pd.read_csv(folder / "Charades_v1_test.csv", keep_default_na=False)
    texts = [*charades.script, *charades.descriptions.str.split(";").explode()]
    for line in (folder / "charades_sta_test.txt").read_text("utf-8").splitlines():
        texts.append(line.split("##")[1])
    texts.extend(pd.read_json(folder / "highlight_val_release.jsonl", lines=True)["query"])
    youcook = json.loads((folder / "youcookii_annotations_trainval.json").read_bytes())
    for video in youcook["database"].values():
        for step in video["annotations"]:
            texts.append(step["sentence"])
    clip_ids = [f"other{number}" for number in range(len(texts))]
    return pd.DataFrame({"clip_id": clip_ids, "caption": texts})


def everything(data: Path) -> pd.DataFrame:
    """Return every caption in `data`."""
    return pd.concat([standard(data), published(data)[COLUMNS], other(data)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    everything(arguments.data).to_csv(arguments.out, index=False)
