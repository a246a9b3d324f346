"""The learning curve, as a table and as a picture."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from adverb_mining.baseline.settings import VALIDATION_METRICS
from adverb_mining.io.tables.spreadsheet import write_csv

CurvePoint = dict[str, float]
"""One epoch's number, its losses and, if it was validated, its metrics."""
_PANEL_WIDTH = 5.5
_PANEL_HEIGHT = 4
_MAX_MARKERS = 50


def is_loss(name: str) -> bool:
    """Return whether the value of a point with this name is a loss."""
    return name.endswith("_loss")


def write_curve(curve: Sequence[CurvePoint], path: Path) -> None:
    """Write the curve to `path` as CSV, with a row for each epoch."""
    columns = {}
    for name in _names(curve):
        heading = f"validation_{name}" if name in VALIDATION_METRICS else name
        columns[heading] = [point.get(name) for point in curve]
    write_csv(pa.table(columns), path)


def draw_curve(curve: Sequence[CurvePoint], chosen_epoch: int, path: Path) -> None:
    """Draw the curve to `path` as a PNG, with a line at the chosen epoch."""
    from matplotlib.figure import Figure

    names = _names(curve)
    panels = {"Training": [name for name in names if is_loss(name)]}
    metrics = [name for name in names if name in VALIDATION_METRICS]
    if metrics:
        panels["Validation"] = metrics

    figure = Figure(figsize=(_PANEL_WIDTH * len(panels), _PANEL_HEIGHT), layout="constrained")
    for number, title in enumerate(panels, 1):
        axes = figure.add_subplot(1, len(panels), number)
        for name in panels[title]:
            values = {point["epoch"]: point[name] for point in curve if name in point}
            marker = "." if len(values) <= _MAX_MARKERS else None
            axes.plot(list(values), list(values.values()), label=name, marker=marker)
        axes.axvline(chosen_epoch, color="grey", linestyle=":", label="chosen epoch")
        axes.set(title=title, xlabel="epoch")
        axes.legend()
    figure.savefig(path, format="png")


def _names(curve: Sequence[CurvePoint]) -> list[str]:
    """Return the names of the points' values, in the order that they first appear."""
    merged: CurvePoint = {}
    for point in curve:
        merged.update(point)
    return list(merged)
