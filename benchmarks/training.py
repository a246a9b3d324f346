"""Speed and peak memory of training, on the published VATEX splits with random 10 x 2048 features, batch 128.

python benchmarks/training.py SPLITS.zip [--authors CHECKOUT] [--share 0.2] [--device cuda] [--threads N]

SPLITS.zip is the published splits, or a folder of them. CHECKOUT is one of hazeld/PseudoAdverbs, whose own
functions are then timed beside ours. Each side runs each job in a fresh process, on the same rows and vectors.
"""

import argparse
import contextlib
import io
import json
import os
import re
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
METHODS = {"supervised": "action-modifiers", "pseudo": "pseudo-adverbs"}
SECONDS = 10
HALF_WIDTH = 1024
BATCH = 128
RATIO = 19


def prepare(published: Path, work: Path, share: float, for_authors: bool) -> dict[str, int]:
    """Write the splits and features, and return the rows of each timed job."""
    from adverb_mining import write_store

    if published.is_file():
        zipfile.ZipFile(published).extractall(work / "published")
        published = work / "published"
    clip_ids = set()
    rows = {}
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
    rng = np.random.default_rng(0)

    def random_clip(clip_id: str) -> tuple[str, dict[str, np.ndarray]]:
        """Return random vectors for a clip, and save them for the authors' code too."""
        vectors = rng.random((SECONDS, 2 * HALF_WIDTH), np.float32)
        if for_authors:  # not read back from the store, since a child starts with its parent's peak memory
            for stream, half in zip(("rgb", "flow"), np.split(vectors, 2, 1), strict=True):
                np.savez(work / "npz" / f"{clip_id}_{stream}.npz", half)
        return clip_id, {"plain": vectors}

    write_store(
        work / "store", map(random_clip, sorted(clip_ids)), {"appearance": HALF_WIDTH, "motion": HALF_WIDTH}, {}
    )
    return {"supervised": rows["supervised train"], "pseudo": rows["pseudo train"], "test": rows["supervised test"]}


def ours(job: str, work: Path, device: str, threads: int) -> dict[str, float]:
    """Time our epoch, and our evaluation if the job is the supervised one."""
    from adverb_mining.baseline.model import ModelSpec
    from adverb_mining.baseline.models import model_class
    from adverb_mining.baseline.networks.trainer import Trainer
    from adverb_mining.baseline.settings import Settings
    from adverb_mining.baseline.stores import RunStores
    from adverb_mining.baseline.threads import limited_threads
    from adverb_mining.baseline.training_data import prepare_data
    from adverb_mining.dataset.scoring.metrics import ScoredRows
    from adverb_mining.dataset.splits.split_folder import read_split

    settings = Settings(method=METHODS[job], adverb_start=0, unlabelled_start=0, ratio=RATIO, select="last")
    data = prepare_data(read_split(work / job), RunStores.open(work / "store"), settings)
    words = work / "words.txt"
    write_words(data.labels.actions, words)
    model = model_class(settings.method)(ModelSpec(data.settings, data.labels, 2 * HALF_WIDTH, str(words), device))
    trainer = Trainer(model, data.examples(), [], None)
    test = data.parts["test"]
    clips = data.loader.of_rows(test, "test")

    def evaluate() -> None:
        """Score the test part, without intervals."""
        scores = model.scores(clips, test["clustered_action"].to_pylist())
        ScoredRows(scores, data.labels.adverb_codes(test), data.labels.opposite).metrics()

    with limited_threads(threads):
        results = {job: median_seconds(trainer.run_epoch)}
        if job == "supervised":
            results["test"] = median_seconds(evaluate)
    return results


def write_words(actions: list[str], path: Path) -> None:
    """Write a random vector for each of the actions' words, as a GloVe file."""
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        for word in re.findall(r"[a-z]+", " ".join(actions)):
            print(word, *rng.standard_normal(300), file=file)


def authors(job: str, work: Path, device: str, checkout: Path) -> dict[str, float]:
    """Time the authors' functions, without their logging. On a CPU their calls of .cuda() are made to do nothing."""
    import torch

    sys.path.insert(0, str(checkout))
    sys.modules["torch.utils.tensorboard"] = mock.Mock()
    if device == "cpu":
        torch.Tensor.cuda = torch.nn.Module.cuda = lambda self, *_, **__: self
    import train as theirs

    ratio = RATIO if job == "pseudo" else 0
    options = f"--no-glove-init --unlabelled-ratio {ratio} --pseudo-label-threshold 0.6 --adaptive-threshold"
    theirs.args = theirs.parser.parse_args(options.split())
    datasets = {}
    loaders = {}
    for phase in ("train", "test"):
        datasets[phase] = theirs.AdverbDataset(str(work / job), str(work / "npz"), phase=phase, unlabelled_ratio=ratio)
        loaders[phase] = torch.utils.data.DataLoader(datasets[phase], BATCH, shuffle=phase == "train")
    model = theirs.ActionModifiers(datasets["train"], theirs.args).cuda()
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.Adam(parameters, 1e-5, weight_decay=5e-5)
    thresholds = torch.full((len(datasets["train"].adverbs),), 0.6).cuda()
    log = mock.Mock()
    epoch = (model, loaders["train"], optimiser, log, 1, ratio, 1.0, False, 5, "diff", thresholds)
    results = {job: seconds(lambda: theirs.train(*epoch))}
    if job == "supervised":
        evaluator = theirs.Evaluator(datasets["train"], model)
        results["test"] = seconds(lambda: theirs.test(model, loaders["test"], evaluator, log, 1))
    return results


def seconds(call: Callable[[], object]) -> float:
    """Return how long a call takes."""
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def median_seconds(call: Callable[[], object]) -> float:
    """Return the median time of three calls after a first."""
    call()
    return statistics.median(seconds(call) for _ in range(3))


def run_child(given: argparse.Namespace) -> None:
    """Time one side's job in this process, and print its times and peak memory as JSON."""
    side, job, work = given.child
    with contextlib.redirect_stdout(io.StringIO()):
        if side == "ours":
            results = ours(job, Path(work), given.device, given.threads)
        else:
            results = authors(job, Path(work), given.device, given.authors)
    unit = 1 if sys.platform == "darwin" else 1024
    results["memory"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9
    print(json.dumps(results))


def in_fresh_process(side: str, work: Path) -> dict[str, float]:
    """Return one side's times, and its peak memory over the jobs."""
    results: dict[str, float] = {}
    for job in SPLITS:
        command = [sys.executable, __file__, *sys.argv[1:], "--child", side, job, str(work)]
        quiet = os.environ | {"TQDM_DISABLE": "1", "PYTHONWARNINGS": "ignore", "PYTHONDONTWRITEBYTECODE": "1"}
        result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, env=quiet).stdout)
        results |= result | {"memory": max(result["memory"], results.get("memory", 0))}
    return results


def main() -> None:
    """Print each job's time, beside the authors' if their code is given."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("splits", type=Path)
    parser.add_argument("--authors", type=Path, metavar="CHECKOUT")
    parser.add_argument("--share", type=float, default=1.0, help="of the rows; 0.2 keeps the authors' code short")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=int, default=1, help="ours; the authors' code takes every core")
    parser.add_argument("--child", nargs=3, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.child:
        run_child(given)
        return
    with tempfile.TemporaryDirectory() as scratch:
        rows = prepare(given.splits, Path(scratch), given.share, bool(given.authors))
        our_results = in_fresh_process("ours", Path(scratch))
        their_results = in_fresh_process("authors", Path(scratch)) if given.authors else {}
    titles = {
        "supervised": f"Supervised epoch, {rows['supervised']:,} rows (s)",
        "pseudo": f"Pseudo-adverb epoch, {rows['pseudo']:,} labelled rows, ratio {RATIO} (s)",
        "test": f"Evaluation, {rows['test']:,} rows (s)",
        "memory": "Peak resident memory (GB)",
    }
    for name, title in titles.items():
        line = f"{title:<60} ours {our_results[name]:7.3f}"
        if their_results:
            line += f"   authors' {their_results[name]:7.2f}   ratio {their_results[name] / our_results[name]:5.1f}"
        print(line)


if __name__ == "__main__":
    main()
