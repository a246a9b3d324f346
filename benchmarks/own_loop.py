"""What a training loop of one's own costs, on a made-up split and store in FOLDER.

metrics  seconds for `metrics` and `evaluate` on the validation part
loader   clips a second from a DataLoader, with no workers
workers  seconds to the first batch, and each worker's private memory, with a Dataset that holds the store
"""

import argparse
import pickle
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from torch.utils.data import DataLoader

import adverb_mining

ACTIONS = [f"action {number}" for number in range(100)]
ADVERBS = ["quickly", "slowly", "upwards", "downwards", "indoor", "outdoor"]
WORKERS = 2


def make_inputs(folder, clips, width):
    """A third of the clips go to each part. A clip lasts 5 to 15 seconds."""
    rng = np.random.default_rng(0)
    ids = [f"clip-{number}" for number in range(clips)]
    labels = {"action": rng.choice(ACTIONS, clips), "adverb": rng.choice(ADVERBS, clips)}
    rows = pd.DataFrame({"clip_id": ids, "youtube_id": ids} | labels)
    (folder / "split").mkdir(parents=True)
    for start, part in enumerate(["train", "validation", "test"]):
        rows[start::3].to_csv(folder / "split" / f"{part}.csv", index=False)
    seconds = rng.standard_normal((15, width), np.float32)
    vectors = ((clip_id, {"plain": seconds[: rng.integers(5, 16)]}) for clip_id in ids)
    adverb_mining.write_store(folder / "store", vectors, {"random": width}, {})


def time_metrics(folder):
    split = adverb_mining.load_split(folder / "split")
    scores = np.random.default_rng(0).random((len(split.validation), len(split.adverbs)))
    for method in (split.metrics, split.evaluate):
        method(scores)
        start = time.process_time()
        method(scores)
        print(f"{method.__name__}: {time.process_time() - start:.3f} s for {len(scores):,} rows")


def time_loader(folder):
    dataset = adverb_mining.load_split(folder / "split").dataset("train", folder / "store")
    loader = DataLoader(dataset, batch_size=128, shuffle=True, collate_fn=dataset.collate)
    for epoch in (1, 2):
        start = time.process_time()
        for _ in loader:
            pass
        print(f"epoch {epoch}: {len(dataset) / (time.process_time() - start):,.0f} clips a second")


class FirstSeconds:
    """A Dataset as a user writes one."""

    def __init__(self, store):
        self.store = store

    def __len__(self):
        return len(self.store)

    def __getitem__(self, index):
        return self.store.clip(self.store.clip_ids[index])[0].copy()


def time_workers(folder):
    store = adverb_mining.open_store(folder / "store")
    print(f"store: {store.vectors().nbytes / 1e6:,.0f} MB, and {len(pickle.dumps(store)):,} bytes as a pickle")
    start = time.perf_counter()
    batches = iter(DataLoader(FirstSeconds(store), 128, num_workers=WORKERS, multiprocessing_context="spawn"))
    for _ in range(WORKERS):
        next(batches)
    print(f"a first batch from each of {WORKERS} spawned workers: {time.perf_counter() - start:.1f} s")
    for worker in psutil.Process().children():
        if "spawn_main" in " ".join(worker.cmdline()):
            print(f"worker: {worker.memory_full_info().uss / 1e6:,.0f} MB, {sum(worker.cpu_times()):.1f} CPU seconds")


def main():
    jobs = {"metrics": time_metrics, "loader": time_loader, "workers": time_workers}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--clips", type=int, default=30_000)
    parser.add_argument("--width", type=int, default=1024)
    arguments = parser.parse_args()
    if not (arguments.folder / "store").exists():
        make_inputs(arguments.folder, arguments.clips, arguments.width)
    jobs[arguments.job](arguments.folder)


if __name__ == "__main__":
    main()
