"""CPU time of `mine` from memory and from files, with one worker, on captions of the three corpora in DATA."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import datasets
import pyarrow as pa
from captions import standard

import adverb_mining

SENTENCE = "A man slowly cuts an onion and then stirs it gently."
CALLS = 50
FIRST_CALL = f"import time, adverb_mining; adverb_mining.mine({SENTENCE!r}).to_pandas(); print(time.process_time())"


def seconds(source, **options):
    """Return the CPU time of one call with its DataFrame, and the number of mentions."""
    start = time.process_time()
    mentions = adverb_mining.mine(source, workers=1, **options).to_pandas()
    return time.process_time() - start, len(mentions)


def time_one_sentence():
    first = subprocess.run([sys.executable, "-c", FIRST_CALL], check=True, capture_output=True, text=True)
    print(f"One sentence, with Python's start and the imports: {float(first.stdout):.2f} s")
    for recipes in (["clean"], ["wide"], ["paper"], ["clean", "wide"]):
        times = [seconds([SENTENCE], recipe=recipe)[0] for recipe in recipes * CALLS]
        later = times[len(recipes) :]
        median = 1000 * statistics.median(later)
        print(f"Later calls, {' and '.join(recipes)}: median {median:.1f} ms, slowest {1000 * max(later):.1f} ms")


def time_rows(frame, folder):
    frame.to_csv(folder / "captions.csv", index=False)
    frame.to_parquet(folder / "captions.parquet")
    sources = {
        "CSV file": folder / "captions.csv",
        "Parquet file": folder / "captions.parquet",
        "DataFrame": frame,
        "Arrow table": pa.table(frame),
        "shuffled Dataset": datasets.Dataset.from_pandas(frame).shuffle(seed=0),
        "list of dicts": frame.to_dict("records"),
        "list of sentences": frame["caption"].tolist(),
    }
    for name, source in sources.items():
        elapsed, mentions = seconds(source)
        print(f"{len(frame):,} rows, {name}: {elapsed:.3f} s, {mentions:,} mentions")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    captions = standard(parser.parse_args().data)
    time_one_sentence()
    for count in (1000, 300_000):
        with tempfile.TemporaryDirectory() as scratch:
            time_rows(captions.sample(count, random_state=0, ignore_index=True), Path(scratch))
