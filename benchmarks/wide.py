"""What the recipe `wide` adds to `clean`, and how precise that is.

DATA is a folder with `captions/`, `descriptions/kit-ml.json` and `air/train_df.csv`.
`wide` was tuned on half of the videos. The labelled rows were drawn from the other half, by --draw.
"""

import argparse
import hashlib
import tempfile
from pathlib import Path

import pandas as pd
from mining import LABELS, caption_hash
from scipy.stats import binomtest

import adverb_mining
from adverb_mining.corpora.clip_columns import TableOptions
from adverb_mining.corpora.known import STANDARD
from adverb_mining.corpora.locating import locate
from adverb_mining.corpora.sources import read_corpora
from adverb_mining.vocabulary.kinds import load_kinds
from adverb_mining.vocabulary.recipe import load_recipe

PAIR = ["clustered_action", "clustered_adverb"]
ROW = ["corpus", "clip_id", *PAIR]
SAMPLE_ROWS = 500
CLUSTER_IN_AIR = {"vigorously": "quickly"}


def is_held_out(videos: pd.Series) -> pd.Series:
    """Return which of the `videos` had no part in the tuning."""
    return videos.map(lambda video: hashlib.sha256(video.encode()).digest()[0] % 2 == 1)


def sources(data: Path) -> list[Path]:
    """Return the three corpora, KIT-ML and YouCook2 in `data`."""
    standard = [data / "captions" / name for name in STANDARD]
    return [*standard, data / "descriptions/kit-ml.json", data / "captions/other/youcookii_annotations_trainval.json"]


def mentions(captions: list[Path], recipe: str, work: Path) -> pd.DataFrame:
    """Return what a `recipe` finds in the `captions`, by way of a file in `work`."""
    return pd.read_parquet(adverb_mining.mine(captions, work / "mentions.parquet", recipe=recipe).path)


def with_interval(hits: int, total: int) -> str:
    """Return the share that `hits` are of a `total`, with Wilson's 95% interval."""
    low, high = binomtest(int(hits), total).proportion_ci(method="wilson")
    return f"{hits / total:.3f} ({low:.3f} to {high:.3f}) of {total:,}"


def print_gain(clean: pd.DataFrame, wide: pd.DataFrame) -> None:
    """Print how many more mentions of the manner clusters of `clean` there are under `wide`, in the three corpora."""
    kinds = load_kinds(load_recipe("clean").vocabulary.antonyms)
    before = clean[clean.corpus.isin(STANDARD) & (clean.clustered_adverb.map(kinds) == "manner")]
    after = wide[wide.corpus.isin(STANDARD) & (wide.clustered_adverb.map(kinds) == "manner")]
    print(f"manner mentions: clean {len(before):,}, wide {len(after):,}, {len(after) / len(before) - 1:.0%} more")
    print("  by evidence:", after.evidence.value_counts().to_dict())


def print_air(data: Path, work: Path) -> None:
    """Print how often each recipe finds the reviewed adverb in the rows of Adverbs in Recipes in `data`."""
    rows = pd.read_csv(data / "air/train_df.csv")
    rows["clip_id"] = "row" + rows.index.astype(str)
    rows[["clip_id", "sentence"]].to_csv(work / "air.csv", index=False)
    held_out = is_held_out(rows.youtube_id)
    for recipe in ("clean", "wide"):
        mined = mentions([work / "air.csv"], recipe, work)
        word = (rows.clip_id + rows.adverb_pre_mapping).isin(mined.clip_id + mined.adverb)
        clusters = rows.clustered_adverb.replace(CLUSTER_IN_AIR)
        cluster = (rows.clip_id + clusters).isin(mined.clip_id + mined.clustered_adverb)
        print(f"Adverbs in Recipes, {recipe}: the word in {with_interval(word.sum(), len(rows))}")
        print(f"  held out {with_interval(word[held_out].sum(), held_out.sum())}; the cluster in {cluster.mean():.3f}")


def rows_of_wide_alone(clean: pd.DataFrame, wide: pd.DataFrame) -> pd.DataFrame:
    """Return one mention of each held-out row that `wide` has and `clean` has not."""
    rows = wide.drop_duplicates(ROW).merge(clean[ROW].drop_duplicates(), how="left", indicator=True)
    is_mirrored = (rows.corpus == "kit-ml") & rows.clip_id.str.startswith("M")
    rows = rows[(rows["_merge"] == "left_only") & is_held_out(rows.youtube_id) & ~is_mirrored]
    return rows.assign(caption_hash=rows.caption.map(caption_hash))


def draw(rows: pd.DataFrame, data: Path, out: Path) -> None:
    """Write to `out` a sample of those `rows` whose caption no tuning video in `data` has too."""
    tuned_on = set()
    for reading in read_corpora(locate(sources(data)), TableOptions()):
        for batch in reading.batches():
            captions = batch.select(["youtube_id", "caption"]).to_pandas()
            videos = captions.youtube_id.str.removeprefix("M") if reading.corpus == "kit-ml" else captions.youtube_id
            tuned_on.update(captions.caption[~is_held_out(videos)])
    sample = rows[~rows.caption.isin(tuned_on)].sample(SAMPLE_ROWS, random_state=0)
    sample[[*ROW, "caption_hash", "evidence", "action", "adverb", "caption"]].to_csv(out, index=False)


def print_precision(wide: pd.DataFrame) -> None:
    """Print the precision of the labelled rows, and how many of them are still among the mentions of `wide`."""
    labels = pd.read_csv(LABELS / "wide.csv")
    found = wide.assign(caption_hash=wide.caption.map(caption_hash))[["caption_hash", *PAIR]].drop_duplicates()
    print(f"{len(labels.merge(found))} of the {len(labels)} labelled rows are still found")
    for name, group in [("all", labels), *labels.groupby("evidence"), *labels.groupby("corpus")]:
        right = with_interval((group.grade == "right").sum(), len(group))
        lenient = with_interval((group.grade != "wrong").sum(), len(group))
        print(f"  {name:12} right {right}; with the doubtful {lenient}")


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--draw", type=Path, metavar="CSV", help="write a sample to label, and stop")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        clean = mentions(sources(options.data), "clean", work)
        wide = mentions(sources(options.data), "wide", work)
        if options.draw:
            draw(rows_of_wide_alone(clean, wide), options.data, options.draw)
            return
        print_gain(clean, wide)
        print_air(options.data, work)
        print_precision(wide)


if __name__ == "__main__":
    main()
