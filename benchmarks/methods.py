"""Every method on every task, over several seeds, on recorded human motion that is drawn as figures.

python benchmarks/methods.py FOLDER --joints joints.npz [--streams motion] [--methods A,B] [--seeds 5] [--short]

Without --joints the clips are SYNTHETIC discs. A seed decides both the split and the training. The clips, features
and runs stay in FOLDER, so a second call only does what is left.
"""

import argparse
import shutil
import statistics
from pathlib import Path

import pandas as pd
import performances
import pyarrow.parquet as pq
import synthetic_clips
from sklearn.metrics import average_precision_score

import adverb_mining
from adverb_mining.baseline.models import DEFAULT_METHOD, METHODS, model_class
from adverb_mining.resources import SPLITS

TASKS = {
    "All labels": "{source}-seen",
    "20% labels": "{source}-seen-20pct",
    "5% labels": "{source}-seen-5pct",
    "Unseen compositions": "{source}-unseen-composition",
    "Unseen domain": "{source}-to-{target}",
}
METRICS = {"antonym_accuracy_macro": "Accuracy over adverbs", "paired_accuracy": "Paired accuracy"}
SEMI_SUPERVISED = ("pseudo-adverbs", "pseudo-label", "fixmatch", "tcl")
"""The methods that cannot run without action-only clips."""
SLOW = ("cls", "reg", "regada")
SHORT = ", short"
"""After a method's name, this asks for a tenth of its epochs at ten times its rate."""


def film_performances(joints: Path, folder: Path) -> list[Path]:
    """Film every take with the steady camera and the test takes with the other, and return the two tables."""
    recorded = performances.Performances(joints)
    takes = recorded.takes[recorded.takes["style"].isin(performances.ADVERBS)]
    tables = []
    for camera, its_takes in ((performances.STEADY, takes), (performances.HAND_HELD, takes[takes["split"] == "test"])):
        recorded.film(its_takes, camera, folder / "clips")
        tables.append(folder / f"{camera.name}.csv")
        performances.annotations(its_takes, camera).to_csv(tables[-1], index=False)
    pd.DataFrame(performances.ANTONYMS.items(), columns=["adverb", "antonym"]).to_csv(
        folder / "antonyms.csv", index=False
    )
    return tables


def render_discs(folder: Path) -> list[Path]:
    """Render the discs of both domains, and return the two tables."""
    source = synthetic_clips.SOURCE
    target = synthetic_clips.TARGET
    return [
        synthetic_clips.render_corpus(
            folder / "clips" / source.name, source, {"train": 30, "validation": 3, "test": 8}
        ),
        synthetic_clips.render_corpus(folder / "clips" / target.name, target, {"test": 14}),
    ]


def make_splits(tables: list[Path], folder: Path, seed: int) -> dict[str, Path]:
    """Split the source's and the target's tables, and return the folder of each task's split."""
    source, target = [pd.read_csv(table)["corpus"][0] for table in tables]
    definitions = folder / "definitions"
    definitions.mkdir(exist_ok=True)
    for path in SPLITS.glob("*.toml"):
        (definitions / path.name).write_text(path.read_text().replace('"vatex"', f'"{source}"'))
    dataset = folder / f"dataset-{seed}"
    if not dataset.exists():
        adverb_mining.split(tables, dataset, definitions=definitions, seed=seed)
    return {task: dataset / "splits" / name.format(source=source, target=target) for task, name in TASKS.items()}


def run_folder(store: Path, split: Path, row: str, seed: int) -> Path:
    """Return where the run of one row of the table goes."""
    return store.with_name(f"runs-{store.name}") / split.name / f"{row.replace(', ', '-')}-{seed}"


def settings_of(row: str) -> dict:
    """Return the settings of one row of the table."""
    method = row.removesuffix(SHORT)
    if method == row:
        return {"method": method}
    usual = model_class(method).defaults
    return {"method": method, "epochs": usual["epochs"] // 10, "learning_rate": usual["learning_rate"] * 10}


def without_action_only(split: Path) -> Path:
    """Return a copy of a split whose action-only part is empty."""
    copy = split.with_name(f"{split.name}-labelled-only")
    if not copy.exists():
        shutil.copytree(split, copy)
        pq.write_table(pq.read_table(split / "unlabelled.parquet").slice(0, 0), copy / "unlabelled.parquet")
    return copy


def measure(splits: list[dict[str, Path]], store: Path, methods: list[str]) -> pd.DataFrame:
    """Train each method on each seed's splits, and return a row of test figures in percent for each run."""
    rows = []
    for seed, seed_splits in enumerate(splits):
        for task, split in seed_splits.items():
            results = {"normalised prior": adverb_mining.evaluate(split, prior="normalised")}
            for method in methods:
                if task != "All labels" or method not in SEMI_SUPERVISED:
                    out = run_folder(store, split, method, seed)
                    results[method] = adverb_mining.train(split, store, out, seed=seed, **settings_of(method)).test
                if method == DEFAULT_METHOD:
                    labelled = without_action_only(split)
                    trained = adverb_mining.train(labelled, store, run_folder(store, labelled, method, seed), seed=seed)
                    results[f"{method}, no action-only clips"] = trained.test
            for method, result in results.items():
                figures = {metric: 100 * getattr(result, metric) for metric in METRICS}
                rows.append({"method": method, "task": task, "seed": seed, **figures})
    return pd.DataFrame(rows)


def print_table(figures: pd.DataFrame, metric: str) -> None:
    """Print one metric as Markdown, with a row for each method."""
    print(f"\n| {METRICS[metric]} |", " | ".join(TASKS), "| Mean |")
    print("|---" * (len(TASKS) + 2) + "|")
    for method, runs in figures.groupby("method", sort=False):
        by_task = runs.groupby("task")[metric]
        cells = dict.fromkeys([*TASKS, "Mean"], "")
        for task, values in by_task:
            cells[task] = f"{values.mean():.1f}"
            if len(values) > 1:
                cells[task] += f" ± {values.std():.1f}"
        if by_task.ngroups == len(TASKS):
            cells["Mean"] = f"{by_task.mean().mean():.1f}"
        print(f"| {method} |", " | ".join(cells.values()), "|")


def print_search(figures: pd.DataFrame, split: Path, store: Path) -> None:
    """Print the mAP of a search for each action and adverb among the test clips, by the best run with all labels."""
    runs = figures[(figures["task"] == "All labels") & (figures["seed"] == 0)]
    method = runs.loc[runs["antonym_accuracy_macro"].idxmax(), "method"]
    index = adverb_mining.search_index(run=run_folder(store, split, method, 0))
    test = pd.read_parquet(split / "test.parquet").set_index("clip_id")
    precisions = []
    shares = []
    for (action, adverb), wanted in test.groupby(["clustered_action", "clustered_adverb"]):
        ranked = index.search(f"{action.replace('-', ' ')} {adverb}").clips.to_pandas().set_index("clip_id")
        is_wanted = test.index.isin(wanted.index)
        precisions.append(average_precision_score(is_wanted, ranked.loc[test.index, "score"]))
        shares.append(is_wanted.mean())
    print(
        f"\nSearch with {method}: mAP {statistics.mean(precisions):.3f} over {len(precisions)} sentences and "
        f"{len(test)} test clips, of which {statistics.mean(shares):.3f} fit a sentence."
    )


def main() -> None:
    """Print the tables as Markdown."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--joints", type=Path, help="the recorded performances")
    parser.add_argument("--streams", default="motion")
    parser.add_argument("--methods", default=",".join(METHODS))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--short", action="store_true", help=f"a tenth of the epochs for {', '.join(SLOW)}")
    given = parser.parse_args()
    folder = given.folder
    methods = given.methods.split(",")
    if given.short:
        methods = [method + SHORT if method in SLOW else method for method in methods]
    tables = film_performances(given.joints, folder) if given.joints else render_discs(folder)
    store = folder / given.streams.replace(",", "-")
    needs_views = {"fixmatch", "tcl"} & set(methods)
    if not store.exists():
        adverb_mining.features(folder / "clips", store, streams=given.streams, views="all" if needs_views else ())
    splits = [make_splits(tables, folder, seed) for seed in range(given.seeds)]
    figures = measure(splits, store, methods)
    print("Recorded motion, drawn as figures." if given.joints else "SYNTHETIC clips.", end=" ")
    print(f"Percent on test: mean ± standard deviation of {given.seeds} seeds.")
    for metric in METRICS:
        print_table(figures, metric)
    print_search(figures, splits[0]["All labels"], store)


if __name__ == "__main__":
    main()
