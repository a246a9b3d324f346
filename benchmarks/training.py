"""Speed and peak memory of training, on the published VATEX splits with random 10 x 2048 features, batch 128.

python benchmarks/training.py SPLITS.zip [--authors CHECKOUT] [--share 0.2] [--device cuda]

SPLITS.zip is the published splits, or a folder of them. CHECKOUT is one of hazeld/PseudoAdverbs, whose own
functions are then timed beside ours. Each side runs each job in a fresh process, on the same rows and vectors.
"""

import argparse
import contextlib
import io
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

SPLITS = {
    "supervised": "without_unlabelled/seen_compositions/vatex_adverbs",
    "pseudo": "with_unlabelled/seen_compositions/vatex_adverbs_5",
}
SECONDS, HALF_WIDTH, BATCH, RATIO = 10, 1024, 128, 19


def prepare(published: Path, work: Path, share: float, for_authors: bool) -> dict[str, int]:
    """Write the splits and features, and return the rows of each timed job."""
    from adverb_mining.video.store import write_store

    if published.is_file():
        zipfile.ZipFile(published).extractall(published := work / "published")
    clip_ids, rows = set(), {}
    for job, name in SPLITS.items():
        (work / job).mkdir()
        for path in next(published.glob(f"**/{name}")).glob("*.csv"):
            table = pd.read_csv(path)
            if path.stem != "antonyms":
                # A step's cost depends on the vocabulary, so a row of every action and adverb stays.
                kept = table.index < max(round(share * len(table)), BATCH)
                if path.stem != "train" or job == "supervised":
                    kept |= ~table["clustered_action"].duplicated() | ~table["clustered_adverb"].duplicated()
                table = table[kept]
                clip_ids |= set(table["clip_id"])
            table.to_csv(work / job / path.name, index=False)
            rows[f"{job} {path.stem}"] = len(table)
    (work / "npz").mkdir()

    def random_clip(clip_id: str) -> tuple[str, dict[str, np.ndarray]]:
        vectors = chance.random((SECONDS, 2 * HALF_WIDTH), np.float32)
        if for_authors:  # not read back from the store, since a child starts with its parent's peak memory
            for stream, half in zip(("rgb", "flow"), np.split(vectors, 2, 1), strict=True):
                np.savez(work / "npz" / f"{clip_id}_{stream}.npz", half)
        return clip_id, {"plain": vectors}

    chance = np.random.default_rng(0)
    write_store(
        work / "store", map(random_clip, sorted(clip_ids)), {"appearance": HALF_WIDTH, "motion": HALF_WIDTH}, {}
    )
    return {"supervised": rows["supervised train"], "pseudo": rows["pseudo train"], "test": rows["supervised test"]}


def ours(job: str, work: Path, device: str) -> dict[str, float]:
    import torch

    from adverb_mining.baseline.clips import Features
    from adverb_mining.baseline.data import prepare
    from adverb_mining.baseline.metrics import Scored
    from adverb_mining.baseline.settings import Settings
    from adverb_mining.baseline.stores import Stores
    from adverb_mining.baseline.trainer import Trainer
    from adverb_mining.dataset.splits.split_folder import read_split

    stores = Stores.open(work / "store")
    data = prepare(read_split(work / job), stores, Settings(adverb_start=0, ratio=RATIO, select="last"))
    words = np.random.default_rng(0).standard_normal((len(data.labels.actions), 300), np.float32)
    trainer = Trainer.fresh(data, Features(stores, torch.device(device)), words)

    def evaluate() -> None:
        scores = trainer.model.scores(trainer.clips["test"], trainer.actions["test"])
        Scored(scores, data.labels.adverb_codes(data.parts["test"]), data.labels.opposite).metrics()

    jobs = {job: trainer.run_epoch} | ({"test": evaluate} if job == "supervised" else {})
    return {name: statistics.median([seconds(call) for _ in range(4)][1:]) for name, call in jobs.items()}


def authors(job: str, work: Path, device: str, checkout: Path) -> dict[str, float]:
    """Their code calls .cuda() everywhere, which on a CPU is made to do nothing. Logging is left out."""
    import torch

    sys.path.insert(0, str(checkout))
    sys.modules["torch.utils.tensorboard"] = mock.Mock()
    if device == "cpu":
        torch.Tensor.cuda = torch.nn.Module.cuda = lambda self, *_, **__: self
    import train as theirs

    ratio = RATIO * (job == "pseudo")
    options = f"--no-glove-init --unlabelled-ratio {ratio} --pseudo-label-threshold 0.6 --adaptive-threshold"
    theirs.args = theirs.parser.parse_args(options.split())
    sets = {
        phase: theirs.AdverbDataset(str(work / job), str(work / "npz"), phase=phase, unlabelled_ratio=ratio)
        for phase in ("train", "test")
    }
    loaders = {phase: torch.utils.data.DataLoader(one, BATCH, phase == "train") for phase, one in sets.items()}
    model = theirs.ActionModifiers(sets["train"], theirs.args).cuda()
    optimiser = torch.optim.Adam([one for one in model.parameters() if one.requires_grad], 1e-5, weight_decay=5e-5)
    thresholds, log = torch.full((len(sets["train"].adverbs),), 0.6).cuda(), mock.Mock()
    epoch = (model, loaders["train"], optimiser, log, 1, ratio, 1.0, False, 5, "diff", thresholds)
    found = {job: seconds(lambda: theirs.train(*epoch))}
    if job == "supervised":
        evaluator = theirs.Evaluator(sets["train"], model)
        found["test"] = seconds(lambda: theirs.test(model, loaders["test"], evaluator, log, 1))
    return found


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def in_fresh_process(side: str, work: Path) -> dict[str, float]:
    found: dict[str, float] = {}
    for job in SPLITS:
        command = [sys.executable, __file__, *sys.argv[1:], "--child", side, job, str(work)]
        quiet = os.environ | {"TQDM_DISABLE": "1", "PYTHONWARNINGS": "ignore", "PYTHONDONTWRITEBYTECODE": "1"}
        result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, env=quiet).stdout)
        found |= result | {"memory": max(result["memory"], found.get("memory", 0))}
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("splits", type=Path)
    parser.add_argument("--authors", type=Path, metavar="CHECKOUT")
    parser.add_argument("--share", type=float, default=1.0, help="of the rows; 0.2 keeps the authors' code short")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--child", nargs=3, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.child:
        side, job, work = given.child[0], given.child[1], Path(given.child[2])
        with contextlib.redirect_stdout(io.StringIO()):
            found = ours(job, work, given.device) if side == "ours" else authors(job, work, given.device, given.authors)
        unit = 1 if sys.platform == "darwin" else 1024
        print(json.dumps(found | {"memory": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9}))
        return
    with tempfile.TemporaryDirectory() as scratch:
        rows = prepare(given.splits, Path(scratch), given.share, bool(given.authors))
        sides = {side: in_fresh_process(side, Path(scratch)) for side in ("ours", *["authors"] * bool(given.authors))}
    titles = {
        "supervised": f"Supervised epoch, {rows['supervised']:,} rows (s)",
        "pseudo": f"Pseudo-adverb epoch, {rows['pseudo']:,} labelled rows, ratio {RATIO} (s)",
        "test": f"Evaluation, {rows['test']:,} rows (s)",
        "memory": "Peak resident memory (GB)",
    }
    for name, title in titles.items():
        line = f"{title:<60} ours {sides['ours'][name]:7.3f}"
        if theirs := sides.get("authors"):
            line += f"   authors' {theirs[name]:7.2f}   ratio {theirs[name] / sides['ours'][name]:5.1f}"
        print(line)


if __name__ == "__main__":
    main()
