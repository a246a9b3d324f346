"""The learning curve, as a table and as a picture."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from adverb_mining.baseline.settings import METRICS
from adverb_mining.io.tables.spreadsheet import write_csv

Curve = Sequence[Mapping[str, float]]


def write_table(curve: Curve, path: Path) -> None:
    columns = {f"validation_{name}" if name in METRICS else name: name for point in curve for name in point}
    write_csv(pa.table({column: [point.get(name) for point in curve] for column, name in columns.items()}), path)


def draw(curve: Curve, chosen_epoch: int, path: Path) -> None:
    from matplotlib.figure import Figure

    names = dict.fromkeys(name for point in curve for name in point)
    panels = {
        "Training": [name for name in names if name.endswith("_loss")],
        "Validation": [name for name in names if name in METRICS],
    }
    panels = {title: lines for title, lines in panels.items() if lines}
    figure = Figure(figsize=(5.5 * len(panels), 4), layout="constrained")
    for axes, (title, lines) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True):
        for name in lines:
            epochs, values = zip(*((point["epoch"], point[name]) for point in curve if name in point), strict=True)
            axes.plot(epochs, values, label=name, marker="." if len(epochs) <= 50 else None)
        axes.axvline(chosen_epoch, color="grey", linestyle=":", label="chosen epoch")
        axes.set(title=title, xlabel="epoch")
        axes.legend()
    figure.savefig(path, format="png")
