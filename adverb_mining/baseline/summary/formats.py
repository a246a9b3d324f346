"""Write results as Markdown, CSV or LaTeX. Names come from users' folders, and stay text in each."""

import io
import re

from adverb_mining.baseline.summary.grids import TextGrid, grids
from adverb_mining.baseline.summary.tables import ResultTables, figures_of
from adverb_mining.errors import InputError
from adverb_mining.io.tables.spreadsheet import write_csv

_LATEX_SPELLINGS = {letter: f"\\{letter}" for letter in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    # At the start of a row, these would be read as part of the line break before it.
    "[": "{[}",
    "*": "{*}",
}


def as_text(results: ResultTables, format: str) -> str:
    """Return the `results` in one `format`."""
    if format == "csv":
        return _csv(results)
    writers = {"markdown": _markdown, "latex": _latex}
    if format not in writers:
        raise InputError(f"`format` cannot be {format!r}. Choose from markdown, csv, latex.")
    return "\n".join(map(writers[format], grids(results)))


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _markdown(grid: TextGrid) -> str:
    figure_columns = len(grid.header) - grid.label_columns
    rule = "|" + "---|" * grid.label_columns + "---:|" * figure_columns
    rows = map(_markdown_row, grid.rows)
    return "\n".join([f"**{_markdown_text(grid.title)}**", "", _markdown_row(grid.header), rule, *rows, ""])


def _markdown_row(cells: list[str]) -> str:
    return f"| {' | '.join(map(_markdown_text, cells))} |"


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", _one_line(text))


def _latex(grid: TextGrid) -> str:
    columns = "l" * grid.label_columns + "c" * (len(grid.header) - grid.label_columns)
    rows = []
    for row in grid.rows:
        labels = map(_latex_text, row[: grid.label_columns])
        figures = [_latex_text(cell).replace("-", "$-$") for cell in row[grid.label_columns :]]
        rows.append(" & ".join([*labels, *figures]) + r" \\")
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{_latex_text(grid.title)}}}",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\hline",
        " & ".join(map(_latex_text, grid.header)) + r" \\",
        r"\hline",
        *rows,
        r"\hline",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _latex_text(text: str) -> str:
    return _one_line(text).translate(str.maketrans(_LATEX_SPELLINGS))


def _csv(results: ResultTables) -> str:
    text = io.StringIO()
    write_csv(figures_of(results.splits, results.metric), text)
    return text.getvalue()
