"""Every method on all three tasks, over several seeds, on SYNTHETIC clips. It says nothing of real video.

python benchmarks/methods.py FOLDER [--seeds 5]

The clips, features and runs stay in FOLDER, so a second call only does what is left.
"""

import argparse
import statistics
from pathlib import Path

from synthetic_clips import SOURCE, TARGET, TRAINING, render_corpus

import adverb_mining
from adverb_mining.baseline.settings import METHODS
from adverb_mining.resources import SPLITS

SEEN = f"{SOURCE.name}-seen-5pct", f"{SOURCE.name}-seen"
TASKS = {
    "Seen, 5% labels": SEEN,
    "Unseen compositions": (f"{SOURCE.name}-unseen-composition", f"{SOURCE.name}-unseen-composition-full-labels"),
    "Unseen domain": (f"{SOURCE.name}-to-{TARGET.name}", f"{SOURCE.name}-to-{TARGET.name}-source-plus-target"),
}
"""Each task's split, and that of its upper bound."""
LATE = 0.6
"""The share of the epochs after which action-only clips join, in the rows named "late"."""
ABLATIONS = {
    "pseudo-adverbs, nearest": {"pick_by": "nearest"},
    "pseudo-adverbs, fixed threshold": {"threshold": "fixed"},
    "pseudo-adverbs, no threshold": {"threshold": "none"},
}


def prepare(folder: Path) -> None:
    """Render both domains into the folder, and make their features and splits."""
    tables = []
    for domain, counts in ((SOURCE, {"train": 30, "validation": 3, "test": 8}), (TARGET, {"test": 14})):
        tables.append(render_corpus(folder / domain.name, domain, counts))
        adverb_mining.features(
            folder / domain.name / "clips", folder / domain.name / "features", streams="motion", views="all"
        )
    definitions = folder / "definitions"
    definitions.mkdir(exist_ok=True)
    for path in SPLITS.glob("*.toml"):
        (definitions / path.name).write_text(path.read_text().replace('"vatex"', f'"{SOURCE.name}"'))
    adverb_mining.split(tables, folder / "dataset", definitions=definitions)


def accuracies(folder: Path, split: str, name: str, settings: dict, seeds: int) -> str:
    """Train one row of the table on a split, and return the mean and standard deviation over the seeds."""
    settings = TRAINING | settings
    if split.endswith("pct"):  # at 5% an epoch is a single step
        settings["epochs"] = 300
    if settings.pop("late", False):
        settings["unlabelled_start"] = round(LATE * settings["epochs"])
    run_name = name.replace(", ", "-").replace(" ", "-")
    percents = []
    for seed in range(seeds):
        trained = adverb_mining.train(
            folder / "dataset" / "splits" / split,
            folder / SOURCE.name / "features",
            folder / "runs" / split / f"{run_name}-{seed}",
            target_features=folder / TARGET.name / "features",
            seed=seed,
            **settings,
        )
        percents.append(100 * trained.test.antonym_accuracy_macro)
    if seeds == 1:
        return f"{percents[0]:.1f}"
    return f"{statistics.mean(percents):.1f} ± {statistics.stdev(percents):.1f}"


def main() -> None:
    """Print the table as Markdown, a row at a time."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    given = parser.parse_args()
    prepare(given.folder)
    print(f"SYNTHETIC clips. Antonym accuracy over adverbs (%): mean ± standard deviation of {given.seeds} seeds.\n")
    print("| |", " | ".join(TASKS), "|\n|---|---|---|---|")
    for prior in ("normalised", "counts"):
        cells = []
        for split, _ in TASKS.values():
            result = adverb_mining.evaluate(given.folder / "dataset" / "splits" / split, prior=prior)
            cells.append(f"{100 * result.antonym_accuracy_macro:.1f}")
        print(f"| {prior} prior |", " | ".join(cells), "|")
    lines = {method: {"method": method} for method in METHODS}
    lines |= {f"{method}, late": {"method": method, "late": True} for method in METHODS[1:]}
    for name, settings in lines.items():
        cells = [accuracies(given.folder, split, name, settings, given.seeds) for split, _ in TASKS.values()]
        print(f"| {name} |", " | ".join(cells), "|", flush=True)
    cells = [accuracies(given.folder, bound, METHODS[0], {}, given.seeds) for _, bound in TASKS.values()]
    print("| upper bound: all labels |", " | ".join(cells), "|")
    for name, settings in ABLATIONS.items():
        print(f"| {name} | {accuracies(given.folder, SEEN[0], name, settings, given.seeds)} | | |", flush=True)


if __name__ == "__main__":
    main()
